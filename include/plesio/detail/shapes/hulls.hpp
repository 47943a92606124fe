// Whether two boxes or simplices have a point in common, exactly.
//
// If not, a plane lies between them that is parallel to two of their edges. With the coordinate
// axes among the edges, that holds for degenerate shapes too.
#pragma once

#include <plesio/detail/shapes/determinant.hpp>

namespace plesio::detail::shapes {

struct Hull {
  PLESIO_INLINE int corners() const {
    if (shape.kind != Kind::boxes) return shape.corners();
    return is_same(shape.at[0], shape.at[1]) ? 1 : 8;
  }

  PLESIO_INLINE Position corner(int i) const {
    if (shape.kind != Kind::boxes) return shape.at[i];
    return by_axis([&](int c) { return shape.at[i >> c & 1][c]; });
  }

  /// A box has none but the axes.
  PLESIO_INLINE int edges() const { return shape.corners() * (shape.corners() - 1) / 2; }

  PLESIO_INLINE Arrow edge(int i) const {
    const int to = i < 1 ? 1 : i < 3 ? 2 : 3;
    return {shape.at[i - to * (to - 1) / 2], shape.at[to]};
  }

  /// A quick test that neighbors in a mesh pass.
  PLESIO_INLINE bool plainly_holds(const Position& p) const {
    if (shape.kind == Kind::boxes) return touch(shape.bounds(), box_between(p, p));
    bool is_corner = false;
    for (const Position& own : shape.at) is_corner |= is_same(own, p);
    return is_corner;
  }

  Shape<double> shape;
};

PLESIO_INLINE bool is_parted_by(const Arrow& u, const Arrow& v, const Hull& a, const Hull& b) {
  int side = 0;
  for (int i = 0; i < a.corners(); ++i) {
    for (int j = 0; j < b.corners(); ++j) {
      const int own = determinant(u, v, {a.corner(i), b.corner(j)}).sign();
      if (own == 0 || own == -side) return false;
      side = own;
    }
  }
  return true;
}

PLESIO_RARE bool hulls_meet(const Hull a, const Hull b) {
  if (!touch(a.shape.bounds(), b.shape.bounds())) return false;
  for (int i = 0; i < 4; ++i) {
    if (a.plainly_holds(b.shape.at[i]) || b.plainly_holds(a.shape.at[i])) return true;
  }
  const int edges = a.edges() + b.edges();
  const auto direction = [&](int i) {
    return i < a.edges() ? a.edge(i) : i < edges ? b.edge(i - a.edges()) : axis_arrow(i - edges);
  };
  for (int i = 0; i < edges; ++i) {
    for (int j = i + 1; j < edges + 3; ++j) {
      if (is_parted_by(direction(i), direction(j), a, b)) return false;
    }
  }
  return true;
}

}  // namespace plesio::detail::shapes
