#pragma once

#include <plesio/detail/search/clouds.hpp>
#include "runtime/distance.hpp"

namespace plesio::detail {

/// In any number of dimensions.
template <class Scalar>
PLESIO_INLINE Scalar squared_distance(Coordinates<Scalar> a, Coordinates<Scalar> b,
                                      int32_t dimensions) {
  Scalar total[1];
  sum_in_order(dimensions, total, [&](int64_t c, Scalar* sum) { *sum += square(a[c] - b[c]); });
  return total[0];
}

}  // namespace plesio::detail
