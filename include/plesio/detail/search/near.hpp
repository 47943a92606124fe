// What a cursor looks for. A query type has `bound(box)`, which never exceeds the key of a point in
// the box, and `order(box, bound)`, by which boxes are visited if the order is coarse.
#pragma once

#include <plesio/detail/search/norms.hpp>

namespace plesio::detail {

template <class Scalar>
struct NearPoint {
  PLESIO_INLINE Scalar key(const Point<Scalar>& p) const { return squared_distance(point, p); }
  PLESIO_INLINE Scalar bound(const Box<Scalar>& box) const { return squared_distance(box, point); }
  PLESIO_INLINE Scalar order(const Box<Scalar>& /*box*/, Scalar bound) const { return bound; }

  Point<Scalar> point;
};

/// Near any of the queries of a packet, which lie in `region`.
template <class Scalar, class N = L2>
struct NearBox {
  PLESIO_INLINE Scalar bound(const Box<Scalar>& box) const { return distance_in<N>(box, region); }

  PLESIO_INLINE Scalar order(const Box<Scalar>& box, Scalar /*bound*/) const {
    return distance_in<N>(box, region.center());
  }

  Box<Scalar> region;
};

}  // namespace plesio::detail
