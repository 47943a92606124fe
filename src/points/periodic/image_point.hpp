#pragma once

#include <plesio/detail/lattice.hpp>
#include "points/geometry.hpp"

namespace plesio::detail {

template <class Scalar>
PLESIO_INLINE Vector3<Scalar> position_of(const Point<Scalar>& p) {
  return {p.x, p.y, p.z};
}

PLESIO_INLINE bool is_zero(const Shift& shift) {
  return (shift.x | shift.y | shift.z) == 0;
}

/// A query that looks into one image of the points.
template <class Scalar>
struct ImagePoint {
  /// The contract's displacement. It is monotonic, so it takes the corners of a box to bounds on
  /// the displacements of all that is inside.
  PLESIO_INLINE Vector3<Scalar> towards(const Vector3<Scalar>& position) const {
    return plus(minus(position, query), translation);
  }

  /// The displacements to what a box holds.
  PLESIO_INLINE Box<Scalar> towards(const Box<Scalar>& box) const {
    const Vector3<Scalar> low = towards(Vector3<Scalar>{box.low[0], box.low[1], box.low[2]});
    const Vector3<Scalar> high = towards(Vector3<Scalar>{box.high[0], box.high[1], box.high[2]});
    return {{low.x, low.y, low.z}, {high.x, high.y, high.z}, box.least_index};
  }

  Vector3<Scalar> query;
  Vector3<Scalar> translation;
};

template <class Scalar>
PLESIO_INLINE Scalar squared_distance(const Point<Scalar>& p, const ImagePoint<Scalar>& from) {
  return squared_norm(from.towards(position_of(p)));
}

template <class Scalar>
PLESIO_INLINE Scalar squared_distance(const Box<Scalar>& box, const ImagePoint<Scalar>& from) {
  return squared_distance(from.towards(box), Point<Scalar>{});
}

}  // namespace plesio::detail
