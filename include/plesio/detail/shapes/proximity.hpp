// Distances and overlaps for shapes of any kind.
//
// `offset` is the translation of a box or a sphere to its periodic image. As for points, it is
// added to each difference of the caller's own coordinates. In open space it is zero, and changes
// nothing.
#pragma once

#include <plesio/detail/shapes/location.hpp>

namespace plesio::detail::shapes {

template <class Scalar>
PLESIO_INLINE Scalar squared_gap(const Box<Scalar>& box, const Vector3<Scalar>& p,
                                 const Vector3<Scalar>& offset) {
  return squared_norm(by_axis([&](int c) {
    return gap<Scalar>(plus(minus(box.low[c], p[c]), offset[c]),
                       plus(minus(box.high[c], p[c]), offset[c]), 0, 0);
  }));
}

/// A key is never less than the distance to the shape's own box, which is what a tree relies on.
template <class Scalar>
PLESIO_RARE Nearest<Scalar> nearest_in(const Shape<Scalar> shape, const Vector3<Scalar> p,
                                       const Vector3<Scalar> offset) {
  const Scalar to_box = squared_gap(shape.bounds(), p, offset);
  Nearest<Scalar> nearest{0, {}};
  if (shape.kind == Kind::spheres) {
    const Scalar to_center = square_root(squared_norm(plus(minus(shape.at[0], p), offset)));
    nearest.key = square(larger<Scalar>(0, minus(to_center, shape.radius())));
  } else if (shape.kind != Kind::boxes) {
    const bool may_hold = shape.kind == Kind::tetrahedra && is_at_most<Scalar>(to_box, 0);
    if (may_hold) nearest = locate_in(shape, p);
    if (!may_hold || nearest.key != 0) nearest = nearest_on_faces(shape, p);
  }
  nearest.key = is_below(nearest.key, to_box) ? to_box : nearest.key;
  return nearest;
}

/// Where `nearest_in` lies.
template <class Scalar>
PLESIO_INLINE Vector3<Scalar> nearest_point(const Shape<Scalar>& shape,
                                            const Nearest<Scalar>& nearest,
                                            const Vector3<Scalar>& p,
                                            const Vector3<Scalar>& offset) {
  if (is_at_most<Scalar>(nearest.key, 0)) return p;
  if (shape.kind == Kind::spheres) {
    const Vector3<Scalar> inward = plus(minus(shape.at[0], p), offset);
    const Scalar share = per_length(shape.radius(), square_root(squared_norm(inward)));
    return minus(plus(shape.at[0], offset), times(share, inward));
  }
  Vector3<Scalar> point = p;
  if (shape.kind != Kind::boxes) {
    point = {};
    PLESIO_UNROLL
    for (int i = 0; i < 4; ++i) point = plus(point, times(nearest.weights[i], shape.at[i]));
  }
  const Box<Scalar> box = shape.bounds();
  return by_axis([&](int c) {
    return clamp(point[c], plus(box.low[c], offset[c]), plus(box.high[c], offset[c]));
  });
}

template <class Scalar>
PLESIO_RARE bool unlike_shapes_overlap(const Shape<Scalar> query, const Shape<Scalar> shape,
                                       const Vector3<Scalar> offset) {
  if (query.kind == Kind::spheres)
    return is_at_most(nearest_in(shape, query.at[0], offset).key, square(query.radius()));
  if (shape.kind == Kind::spheres)
    return is_at_most(nearest_in(query, shape.at[0], times(Scalar{-1}, offset)).key,
                      square(shape.radius()));
  if (query.kind == Kind::boxes && is_same(query.at[0], query.at[1]))
    return holds(shape, query.at[0]);
  return hulls_meet({query.widened()}, {shape.widened()});
}

/// It is symmetric, and in open space it is exact unless a sphere takes part.
template <class Scalar>
PLESIO_INLINE bool overlap(const Shape<Scalar>& query, const Shape<Scalar>& shape,
                           const Vector3<Scalar>& offset) {
  if (query.kind != shape.kind || shape.corners() != 0)
    return unlike_shapes_overlap(query, shape, offset);
  const auto from_query = [&](int own, int other) {
    return plus(minus(shape.at[own], query.at[other]), offset);
  };
  if (shape.kind == Kind::spheres)
    return is_at_most(squared_norm(from_query(0, 0)), square(plus(query.radius(), shape.radius())));
  return touch(box_between(from_query(0, 1), from_query(1, 0)), Box<Scalar>{});
}

}  // namespace plesio::detail::shapes
