// Where a line enters and leaves a shape. Whether it does is decided exactly, but for a sphere.
//
// A simplex is convex, so its passage spans those of its faces. Where the line meets a face in an
// edge, or lies in its plane, the edges answer for it, and likewise the corners for an edge. So all
// shapes that share an edge or a corner report the same t there.
#pragma once

#include <plesio/detail/shapes/determinant.hpp>

namespace plesio::detail::shapes {

struct Passage {
  struct End {
    double t;
    double weights[4];
    uint32_t corners;  // A mask, of the face, edge or corner on which it lies.
  };

  PLESIO_INLINE void add(const End& end) {
    if (!exists || end.t < enter.t) enter = end;
    if (!exists || end.t > exit.t) exit = end;
    exists = true;
  }

  End enter = {};
  End exit = {};
  bool exists = false;
};

/// For a line that crosses the plane of a triangle.
PLESIO_INLINE double time_to_plane(const Position& a, const Position& b, const Position& c,
                                   const Position& origin, const Position& direction,
                                   double tolerance) {
  return ratio(determinant({origin, a}, {a, b}, {a, c}, tolerance),
               determinant({{}, direction}, {a, b}, {a, c}, tolerance));
}

/// The share of the corner opposite the edge from `a` to `b`. A distant origin makes it
/// ill-conditioned, so more accuracy would mostly take exact arithmetic.
PLESIO_INLINE Scaled share_across(const Position& a, const Position& b, const Position& origin,
                                  const Position& direction) {
  return determinant({{}, direction}, {origin, a}, {a, b}, 0x1p-26);
}

class PassageFinder {
 public:
  PLESIO_INLINE PassageFinder(const Shape<double>& shape, const Position& origin,
                              const Position& direction, double tolerance)
      : shape_(shape), origin_(origin), line_{{}, direction}, tolerance_(tolerance) {}

  PLESIO_INLINE Passage find() {
    if (shape_.kind == Kind::boxes) add_box();
    if (shape_.kind == Kind::spheres) add_sphere();
    if (shape_.kind == Kind::segments) edges_ = 1;
    const int faces = shape_.kind == Kind::tetrahedra ? 4 : shape_.kind == Kind::triangles ? 1 : 0;
    PLESIO_UNROLL_BY(1)
    for (int face = 0; face < faces; ++face) add_face(face);
    for (; edges_ != 0; edges_ &= edges_ - 1) {
      const int i = lowest_bit(edges_) / 4;
      const int j = lowest_bit(edges_) % 4 + 1;
      const bool is_reversed = comes_before(shape_.at[j], shape_.at[i]);
      add_edge(is_reversed ? j : i, is_reversed ? i : j);
    }
    for (; corners_ != 0; corners_ &= corners_ - 1) add_corner(lowest_bit(corners_));
    return passage_;
  }

 private:
  PLESIO_INLINE Arrow to(int corner) const { return {origin_, shape_.at[corner]}; }
  PLESIO_INLINE Arrow edge(int i, int j) const { return {shape_.at[i], shape_.at[j]}; }

  /// Of `v` on the coordinate plane across an axis: on which side of the line it points.
  PLESIO_INLINE Scaled turn(const Arrow& v, int axis) const {
    return determinant_out_of_line(axis_arrow(axis), line_, v, tolerance_);
  }

  PLESIO_INLINE double time_at(double coordinate, int axis) const {
    return quotient(minus(coordinate, origin_[axis]), line_.to[axis]);
  }

  PLESIO_INLINE void add(double t, const Proportions& proportions, uint32_t corners) {
    Passage::End end{t, {}, corners};
    proportions.normalize(end.weights);
    passage_.add(end);
  }

  PLESIO_INLINE void add_face(int first) {
    const auto corner = [&](int i) { return (first + i % 3) % 4; };
    Proportions found;
    uint32_t touched = 0;
    PLESIO_UNROLL_BY(1)
    for (int k = 0; k < 3; ++k) {
      const int i = corner(k + 1);
      const int j = corner(k + 2);
      found.set(corner(k), share_across(shape_.at[i], shape_.at[j], origin_, line_.to));
      if (found.is_outside()) return;
      if (found.shares[corner(k)].sign() == 0)
        touched |= 1U << (4 * smaller(i, j) + larger(i, j) - 1);
    }
    edges_ |= touched;
    if (touched != 0) return;
    const Position* at = shape_.at;
    add(time_to_plane(at[corner(0)], at[corner(1)], at[corner(2)], origin_, line_.to, tolerance_),
        found, 15U ^ 1U << (first + 3) % 4);
  }

  PLESIO_INLINE void add_edge(int i, int j) {
    if (determinant_out_of_line(line_, to(i), edge(i, j)).sign() != 0) return;
    for (int axis = 2; axis >= 0; --axis) {
      const Scaled across = turn(edge(i, j), axis);
      if (across.sign() == 0) continue;
      Proportions found;
      found.set(i, turn(to(j), axis));
      found.set(j, -turn(to(i), axis));
      if (found.is_outside()) return;
      if (found.shares[i].sign() == 0 || found.shares[j].sign() == 0) break;
      const Scaled ahead = determinant_out_of_line(axis_arrow(axis), to(i), edge(i, j), tolerance_);
      return add(ratio(ahead, across), found, 1U << i | 1U << j);
    }
    corners_ |= 1U << i | 1U << j;
  }

  PLESIO_INLINE void add_corner(int i) {
    for (int axis = 0; axis < 3; ++axis) {
      if (turn(to(i), axis).sign() != 0) return;
    }
    const int axis = longest_axis(line_.to);
    Passage::End end{time_at(shape_.at[i][axis], axis), {}, 1U << i};
    end.weights[i] = 1;
    passage_.add(end);
  }

  /// The line misses a box if, seen along some axis, all corners lie on one side of it.
  PLESIO_INLINE void add_box() {
    const Position& d = line_.to;
    const auto side = [&](int axis, bool is_far) {
      return shape_.at[(d[axis] < 0) != is_far ? 1 : 0][axis];
    };
    double enter = -largest<double>;
    double exit = largest<double>;
    for (int i = 0; i < 3; ++i) {
      if (d[i] == 0) {
        if (origin_[i] < side(i, false) || origin_[i] > side(i, true)) return;
        continue;
      }
      enter = larger(enter, time_at(side(i, false), i));
      exit = smaller(exit, time_at(side(i, true), i));
    }
    if (!(plus(enter, product(0x1p-48, absolute(enter))) < exit)) {
      for (int pair = 0; pair < 6; ++pair) {
        const int i = pair % 3;
        const int j = (i + 1 + pair / 3) % 3;
        const Position corner = by_axis([&](int c) { return side(c, c == j); });
        const int left_before_entered = ((d[i] < 0) == (d[j] < 0)) == (pair < 3) ? -1 : 1;
        if (d[i] != 0 && d[j] != 0 &&
            turn({origin_, corner}, 3 - i - j).sign() == left_before_entered)
          return;
      }
    }
    passage_.add({enter});
    passage_.add({exit});
  }

  /// From the point of the line that is nearest to the center, which does not cancel.
  PLESIO_INLINE void add_sphere() {
    const double speed = largest_component(line_.to);
    const Position d = by_axis([&](int c) { return quotient(line_.to[c], speed); });
    const Position inward = minus(shape_.at[0], origin_);
    const double middle = quotient(dot(inward, d), squared_norm(d));
    const double room =
        minus(square(shape_.radius()), squared_norm(minus(inward, times(middle, d))));
    if (room < 0) return;
    const double half = square_root(quotient(room, squared_norm(d)));
    passage_.add({quotient(minus(middle, half), speed)});
    passage_.add({quotient(plus(middle, half), speed)});
  }

  const Shape<double>& shape_;
  Position origin_;
  Arrow line_;
  double tolerance_;
  uint32_t edges_ = 0;  // Those to look at: bit 4 i + j - 1 for the corners i < j.
  uint32_t corners_ = 0;
  Passage passage_;
};

PLESIO_RARE Passage passage_through(const Shape<double> shape, const Position origin,
                                    const Position direction, double tolerance) {
  return PassageFinder(shape, origin, direction, tolerance).find();
}

}  // namespace plesio::detail::shapes
