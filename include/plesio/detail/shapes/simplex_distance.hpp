// The point of a segment or a triangle that is nearest to a query, without branches.
//
// Each formula gives the distance to some point of the shape, within a dozen roundings of the
// distance plus the shape's size, however thin the shape. None multiplies more than two lengths.
#pragma once

#include <plesio/detail/shapes/shape.hpp>

namespace plesio::detail::shapes {

template <class Scalar>
struct Nearest {
  /// The nearer of two, or the first.
  PLESIO_INLINE static Nearest of(const Nearest& a, const Nearest& b) {
    const bool is_b = is_below(b.key, a.key);
    return {is_b ? b.key : a.key,
            {is_b ? b.weights[0] : a.weights[0], is_b ? b.weights[1] : a.weights[1],
             is_b ? b.weights[2] : a.weights[2], is_b ? b.weights[3] : a.weights[3]}};
  }

  Scalar key;  // The squared distance.
  Scalar weights[4];
};

/// `a / squared_length`, or nearly zero for a length of zero.
template <class Scalar>
PLESIO_INLINE Scalar per_length(Scalar a, Scalar squared_length) {
  return quotient(a, is_below<Scalar>(0, squared_length) ? squared_length : 1);
}

/// It works from the middle, so shapes that share an edge or a corner get the same bits from it.
template <class Scalar>
struct EdgeProjection {
  static constexpr Scalar half = 0.5;

  PLESIO_INLINE EdgeProjection(const Vector3<Scalar>& a, const Vector3<Scalar>& b,
                               const Vector3<Scalar>& p)
      : edge(minus(b, a)), squared_length(squared_norm(edge)) {
    const Vector3<Scalar> to_a = minus(a, p);
    const Vector3<Scalar> to_b = minus(b, p);
    const Vector3<Scalar> to_middle = times(half, plus(to_a, to_b));
    const Scalar step = -per_length(dot(to_middle, edge), squared_length);
    to_line = plus(to_middle, times(step, edge));
    along = plus(step, half);
    const Scalar keys[3] = {squared_norm(to_a), squared_norm(to_b), squared_norm(to_line)};
    key = step <= -half ? keys[0] : step >= half ? keys[1] : keys[2];
  }

  /// Of b.
  PLESIO_INLINE Scalar weight() const { return clamp<Scalar>(along, 0, 1); }
  PLESIO_INLINE Nearest<Scalar> nearest() const {
    return {key, {minus<Scalar>(1, weight()), weight()}};
  }

  Vector3<Scalar> edge;
  Scalar squared_length;
  Vector3<Scalar> to_line;
  Scalar along;  // Of the line's nearest point: 0 at a, and 1 at b.
  Scalar key;
};

/// Across the face it projects twice, along an edge and then along the height over that edge.
/// Unlike a normal, that stays accurate on a sliver. The key is at least the distance to its box.
template <class Scalar>
PLESIO_INLINE Nearest<Scalar> nearest_on_triangle(const Vector3<Scalar>& a,
                                                  const Vector3<Scalar>& b,
                                                  const Vector3<Scalar>& c,
                                                  const Vector3<Scalar>& p) {
  const EdgeProjection<Scalar> base(a, b, p);
  const Vector3<Scalar> side = minus(c, a);
  const Scalar foot = per_length(dot(side, base.edge), base.squared_length);
  const Vector3<Scalar> height = minus(side, times(foot, base.edge));
  const Scalar squared_height = squared_norm(height);
  const Scalar of_c = -per_length(dot(base.to_line, height), squared_height);
  const Scalar of_b = minus(base.along, product(of_c, foot));
  const Scalar of_a = minus(minus<Scalar>(1, of_b), of_c);

  // Over a face at right angles to an axis, as all are in 2D, the box has the exact distance.
  const auto is_level = [&](int axis) { return (base.edge[axis] == 0) & (side[axis] == 0); };
  const bool leaves_to_box = (is_level(0) | is_level(1) | is_level(2)) &
                             is_below<Scalar>(0, base.squared_length) &
                             is_below(product(Scalar{0x1p-12}, squared_norm(side)), squared_height);
  const Scalar to_plane = squared_norm(plus(base.to_line, times(of_c, height)));
  const bool is_over = (of_a >= 0) & (of_b >= 0) & (of_c >= 0);
  const Scalar key = leaves_to_box ? 0 : to_plane;

  // Of the two edges that meet at c, only one can be nearer than c.
  const bool is_by_b = (of_a < 0) & ((of_b >= 0) | (dot(minus(c, p), minus(c, b)) > 0));
  const EdgeProjection<Scalar> other(
      {is_by_b ? b.x : a.x, is_by_b ? b.y : a.y, is_by_b ? b.z : a.z}, c, p);
  const Scalar rest = minus<Scalar>(1, other.weight());
  using Best = Nearest<Scalar>;
  Best best =
      Best::of(Best::of(base.nearest(),
                        {other.key, {is_by_b ? 0 : rest, is_by_b ? rest : 0, other.weight(), 0}}),
               {is_over ? key : infinity<Scalar>, {of_a, of_b, of_c, 0}});
  const Box<Scalar> box = Shape<Scalar>{Kind::triangles, {a, b, c, a}}.bounds();
  best.key = greater(best.key, squared_distance(box, Point<Scalar>{p.x, p.y, p.z, 0}));
  return best;
}

/// Whether the key of a triangle surely exceeds `distance` squared: then all its corners are
/// further away than that, along the direction to its center.
template <class Scalar>
PLESIO_INLINE bool is_beyond(const Shape<Scalar>& triangle, const Vector3<Scalar>& p,
                             Scalar distance) {
  const Vector3<Scalar> a = minus(triangle.at[0], p);
  const Vector3<Scalar> b = minus(triangle.at[1], p);
  const Vector3<Scalar> c = minus(triangle.at[2], p);
  const Vector3<Scalar> toward = times(Scalar{0.25}, plus(plus(a, b), c));
  const Scalar size =
      greater(largest_component(a), greater(largest_component(b), largest_component(c)));
  const Scalar room = size * by_precision<Scalar>(0x1p-17, 0x1p-46) + shortest<Scalar>;
  const Scalar least =
      lesser(rough_dot(a, toward), lesser(rough_dot(b, toward), rough_dot(c, toward)));
  return least > (distance + room) * (rough_root(rough_dot(toward, toward)) + shortest<Scalar>);
}

/// No less than the key of a triangle: that of its nearest corner, with room for any rounding.
template <class Scalar>
PLESIO_INLINE Scalar key_at_most(const Shape<Scalar>& triangle, const Vector3<Scalar>& p) {
  const auto keys =
      by_axis([&](int corner) { return squared_norm(minus(triangle.at[corner], p)); });
  return lesser(keys.x, lesser(keys.y, keys.z)) +
         greater(keys.x, greater(keys.y, keys.z)) * by_precision<Scalar>(0x1p-15, 0x1p-44) +
         square(shortest<Scalar>);
}

/// On a segment, a triangle, or the faces of a tetrahedron.
template <class Scalar>
PLESIO_RARE Nearest<Scalar> nearest_on_faces(const Shape<Scalar> shape, const Vector3<Scalar> p) {
  const Vector3<Scalar>* at = shape.at;
  if (shape.kind == Kind::segments) return EdgeProjection<Scalar>(at[0], at[1], p).nearest();
  Nearest<Scalar> best{infinity<Scalar>, {}};
  PLESIO_UNROLL_BY(1)
  for (int face = 0; face < (shape.kind == Kind::triangles ? 1 : 4); ++face) {
    const auto own = nearest_on_triangle(at[face], at[(face + 1) % 4], at[(face + 2) % 4], p);
    if (!is_below(own.key, best.key)) continue;
    best.key = own.key;
    for (int i = 0; i < 4; ++i) best.weights[(face + i) % 4] = own.weights[i];
  }
  return best;
}

}  // namespace plesio::detail::shapes
