// The winding number of a surface with a long rim, such as a soup of triangles. A distant node
// counts as one dipole at its center of area, after Barill and others, "Fast Winding Numbers",
// 2018.
#pragma once

#include <plesio/detail/shapes/simplex_distance.hpp>
#include "shapes/one_by_one.hpp"
#include "shapes/rows.hpp"
#include "shapes/turns.hpp"

namespace plesio::detail::shapes {

struct Dipole {
  Position center;
  Position normal;  // Times the area.
  double area = 0;
};

/// An item is a node of `level`. Dipoles are numbered as the lanes of the tree's families are.
template <class Scalar>
struct FitDipoles {
  PLESIO_INLINE Dipole child(int32_t which) const {
    if (level != 0) return dipoles[int64_t{tree.family(level - 1, 0)} * fanout + which];
    const Shape<double> shape = tree.shape(which).widened();
    const Position edge = minus(shape.at[1], shape.at[0]);
    const Position normal = tree.kind == Kind::segments
                                ? Position{edge.y, -edge.x, 0}
                                : times(0.5, cross(edge, minus(shape.at[2], shape.at[0])));
    Position sum;
    for (int i = 0; i < shape.corners(); ++i) sum = plus(sum, shape.at[i]);
    const double size = largest_component(normal);
    const double area =
        size == 0 ? 0 : product(size, std::sqrt(squared_norm(times(1 / size, normal))));
    return {times(1.0 / shape.corners(), sum), normal, area};
  }

  PLESIO_INLINE void operator()(int64_t node) const {
    const auto first = static_cast<int32_t>(node * fanout);
    const int32_t last = level == 0 ? tree.size - 1 : node_at(tree.size - 1, level - 1);
    Dipole all{child(first).center};
    for (int i = 0; i < smaller(fanout, last - first + 1); ++i) {
      const Dipole own = child(first + i);
      all.area = plus(all.area, own.area);
      all.normal = plus(all.normal, own.normal);
      if (own.area != 0)
        all.center = plus(all.center, times(own.area / all.area, minus(own.center, all.center)));
    }
    dipoles[int64_t{tree.family(level, 0)} * fanout + node] = all;
  }

  ShapeTree<Scalar> tree;
  Dipole* dipoles;
  int level;
};

template <class Scalar>
struct SumDipoles {
  using Query = ShapeQuery<Scalar>;
  using Found = double;

  static constexpr int resident_warps = 16;

  /// The cursor measures each node once. A distant one is added to its lane's sum, and not entered.
  template <LaneModel Lanes>
  struct Opening {
    static constexpr double least_diagonals = 4;

    PLESIO_INLINE Scalar bound(const typename ShapeTree<Scalar>::Node& node) const {
      const Dipole dipole = dipoles[int64_t{node.family} * fanout + node.lane];
      const Box<Scalar> box = node.boxes[node.lane];
      if (box.low[0] > box.high[0]) return infinity<Scalar>;
      const Position diagonal =
          by_axis([&](int c) { return minus<double>(box.high[c], box.low[c]); });
      const Position r = minus(dipole.center, p);
      const double squared = squared_norm(r);
      if (!(squared > square(least_diagonals) * squared_norm(diagonal))) return 0;
      const double length = std::sqrt(squared);
      const double facing = dot(times(1 / length, r), dipole.normal);
      sums[node.lane] = plus(sums[node.lane], is_plane ? facing / length : facing / (2 * squared));
      return infinity<Scalar>;
    }
    const Dipole* dipoles;
    Position p;
    bool is_plane;
    PerLane<Lanes, double>& sums;  // In radians of a turn.
  };

  PLESIO_INLINE static Query prepare(const ShapeSearch<Scalar>& /*search*/, const Query& query) {
    return query;
  }

  template <LaneModel Lanes>
  PLESIO_INLINE Found find(const Lanes& lanes, const ShapeSearch<Scalar>& search,
                           const Query& query) const {
    if (!lanes.uniform(query.can_match)) return 0;
    const ShapeTree<Scalar>& tree = search.tree;
    const Position p = vector_cast<double>(query.point());
    PerLane<Lanes, double> far = {};
    PerLane<Lanes, Turns> near = {};
    auto cursor = cursor_in<Order::position>(
        lanes, tree, Opening<Lanes>{dipoles, p, tree.kind == Kind::segments, far});
    for (int32_t which = 0; (which = cursor.next_leaf(Reach<Scalar>::within(0))) != no_leaf;) {
      const Leaf<Scalar> leaf = tree.leaf(which);
      each_in(lanes, leaf.own,
              [&](int lane) { add_angle(near[lane], leaf.shape(lane, tree.kind).widened(), p); });
    }
    // Integers add up alike in any order.
    constexpr double unit = 0x1p-32;
    return unit * static_cast<double>(lanes.sum([&](int lane) {
             return static_cast<int64_t>(plus(near[lane].value(), far[lane] / 6.283185307179586) /
                                         unit);
           }));
  }

  /// The angle of a segment, or half the solid angle of a triangle.
  PLESIO_INLINE static void add_angle(Turns& turns, const Shape<double>& shape, const Position& p) {
    const auto toward = [&](int corner) {
      const Position v = minus(shape.at[corner], p);
      return times(per_length(1.0, std::sqrt(squared_norm(v))), v);
    };
    const Position a = toward(0);
    const Position b = toward(1);
    const Position c = toward(2);
    const bool is_plane = shape.kind == Kind::segments;
    const double y = is_plane ? cross(a, b).z : dot(a, cross(b, c));
    turns.add(is_plane ? dot(a, b) : plus(plus(1.0, dot(a, b)), plus(dot(b, c), dot(c, a))), y,
              y > 0);
  }

  PLESIO_INLINE void write(const ShapeSearch<Scalar>& /*search*/, const Query& query,
                           Found turns) const {
    values[query.row] = static_cast<Scalar>(turns);
  }

  const Dipole* dipoles;
  Column<Scalar> values;
};

}  // namespace plesio::detail::shapes
