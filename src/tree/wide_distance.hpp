#pragma once

#include <plesio/detail/search/clouds.hpp>
#include <plesio/detail/search/metric.hpp>
#include "runtime/distance.hpp"

namespace plesio::detail {

/// In any number of dimensions. It is compact and not fast.
template <class Scalar>
PLESIO_INLINE Scalar distance_between(const PointMetric<Scalar>& metric, Coordinates<Scalar> a,
                                      Coordinates<Scalar> b) {
  struct AnyNorm {
    PLESIO_INLINE Scalar join(Scalar u, Scalar v) const {
      return norm == Norm::linf ? LInf::join(u, v) : u + v;
    }

    Norm norm;
  } const any{metric.norm};
  Scalar total[1];
  const auto add = [&](int64_t c, Scalar* sum) {
    const Scalar apart = Form<L1, true>::shortest(separation(a[c], b[c]), metric.period(c));
    *sum = any.join(*sum, any.norm == Norm::l2 ? square(apart) : apart);
  };
  sum_in_order(metric.dimensions, total, add, any);
  return total[0];
}

}  // namespace plesio::detail
