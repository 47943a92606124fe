// What a surface encloses, from its crossings with a ray along the last axis.
//
// The ray starts an infinitely small step from the point, along that axis first, then along x and
// then along y, so it meets no edge. Strips that hang from the rim would close an open surface
// without crossing the ray. Its winding number is therefore the crossings less the strips' angle.
#pragma once

#include <plesio/detail/shapes/packets.hpp>
#include "shapes/rim.hpp"
#include "shapes/rows.hpp"
#include "shapes/turns.hpp"

namespace plesio::detail::shapes {

/// 1 if the ray is to the left of the edge, seen from above, and -1 if to the right.
PLESIO_INLINE int side_of_edge(const Position& a, const Position& b, const Position& p) {
  const int side = determinant(axis_arrow(2), {p, a}, {p, b}).sign();
  if (side != 0) return side;
  return a.y != b.y ? (a.y > b.y ? 1 : -1) : (b.x > a.x ? 1 : 0) - (b.x < a.x ? 1 : 0);
}

/// 1 if the ray leaves through the shape, and -1 if it enters.
PLESIO_RARE int crossing_of(const Shape<double> shape, const Position p) {
  const Position* at = shape.at;
  if (shape.kind == Kind::segments) {
    const int side = (at[0].x > p.x ? 1 : 0) - (at[1].x > p.x ? 1 : 0);
    return side != 0 && determinant(axis_arrow(2), {p, at[0]}, {p, at[1]}).sign() == side ? side
                                                                                          : 0;
  }
  const int side = side_of_edge(at[0], at[1], p);
  if (side_of_edge(at[1], at[2], p) != side || side_of_edge(at[2], at[0], p) != side) return 0;
  return determinant({p, at[0]}, {at[0], at[1]}, {at[0], at[2]}).sign() == side ? side : 0;
}

/// (|v| - z, x, y) for the vector v to a corner, up to a positive factor.
PLESIO_INLINE Position seen_from_above(const Position& corner, const Position& p) {
  const Position v = minus(corner, p);
  const double aside = larger(absolute(v.x), absolute(v.y));
  if (aside == 0) return v.z > 0 ? Position{0, -1, 0} : Position{1, 0, 0};
  const double size = largest_component(v);
  const Position u{v.x / size, v.y / size, v.z / size};
  const double length = std::sqrt(squared_norm(u));
  if (u.z <= 0) return {minus(length, u.z), u.x, u.y};
  const Position flat{v.x / aside, v.y / aside, 0};
  return {dot(flat, u) / plus(length, u.z), flat.x, flat.y};
}

template <class Scalar>
PLESIO_RARE double turns_of_strips(const ShapeTree<Scalar> tree, const Rim rim, const Position p) {
  Turns turns;
  for (int64_t i = 0; i < rim.size; ++i) {
    const Edge<Scalar> edge(tree, rim.edges[i] / 2);
    const bool runs_back = rim.edges[i] % 2 != 0;
    const Position first = vector_cast<double>(edge.first);
    if (tree.kind == Kind::segments) {
      turns.add(minus(p.y, first.y), minus(first.x, p.x), (first.x > p.x) != runs_back);
      continue;
    }
    const Position second = vector_cast<double>(edge.second);
    const int side = side_of_edge(first, second, p);
    const Position a = seen_from_above(first, p);
    const Position b = seen_from_above(second, p);
    if (side != 0) turns.add(dot(a, b), cross(a, b).x, (side < 0) != runs_back);
  }
  return turns.value();
}

/// The visitor of `contains` if it has `flags`, of `signed_distance` if it has squared distances,
/// and otherwise of `winding_number`.
template <class Scalar>
struct CountCrossings {
  struct State {
    int32_t crossings;
    bool is_on_surface;
  };

  static constexpr bool has_own_region = true;

  PLESIO_INLINE static State begin(const ShapeQuery<Scalar>& /*query*/) { return {}; }

  PLESIO_INLINE static Box<Scalar> region(const ShapeQuery<Scalar>& query,
                                          const ShapeTree<Scalar>& tree) {
    const Vector3<Scalar>& p = query.point();
    return box_between(
        p, by_axis([&](int c) { return c == tree.dimensions - 1 ? 2 * farthest<Scalar> : p[c]; }));
  }

  PLESIO_INLINE static Next visit(State& state, const ShapeQuery<Scalar>& query,
                                  const ShapeTree<Scalar>& tree, int32_t position,
                                  const Image<Scalar>& /*image*/) {
    const Shape<Scalar> shape = tree.shape(position);
    const Vector3<Scalar>& p = query.point();
    state.crossings += crossing_of(shape.widened(), vector_cast<double>(p));
    if (touch(shape.bounds(), box_between(p, p)) && holds(shape, p)) state.is_on_surface = true;
    return Next::go_on;
  }

  PLESIO_INLINE void end(const State& state, const ShapeQuery<Scalar>& query,
                         const ShapeTree<Scalar>& tree) const {
    // A closed surface with a rim has faces that point the wrong way, and only their number tells.
    const bool is_inside = (rim.size == 0 ? state.crossings : state.crossings % 2) != 0;
    if (flags.values != nullptr) {
      flags[query.row] = is_inside || state.is_on_surface;
    } else if (squared_distances != nullptr) {
      const Scalar distance = std::sqrt(squared_distances[query.row]);
      values[query.row] = state.is_on_surface ? 0 : is_inside ? -distance : distance;
    } else {
      const bool has_strips = rim.size != 0 && query.can_match;
      const double strips =
          has_strips ? turns_of_strips(tree, rim, vector_cast<double>(query.point())) : 0;
      values[query.row] = static_cast<Scalar>(state.crossings + strips);
    }
  }

  Rim rim;
  Column<bool> flags;
  Column<Scalar> values;
  const Scalar* squared_distances = nullptr;
};

}  // namespace plesio::detail::shapes
