// Fits the bounds of the tree's nodes, a level at a time.
#pragma once

#include <plesio/detail/shapes/tree.hpp>
#include "shapes/copies.hpp"

namespace plesio::detail::shapes {

/// Along the first lane's normal, so that the orientation of faces does not matter.
template <LaneModel Lanes, class Normals>
PLESIO_INLINE auto mean_axis(const Lanes& lanes, const Normals& normal) {
  using Vector = decltype(normal(0));
  using Scalar = decltype(Vector::x);
  const auto own = per_lane(lanes, normal);
  const Vector first =
      by_axis([&](int c) { return lanes.from(0, [&](int lane) { return own[lane][c]; }); });
  const auto signs =
      per_lane(lanes, [&](int lane) { return dot(own[lane], first) < 0 ? Scalar{-1} : Scalar{1}; });
  const Vector sum = by_axis(
      [&](int c) { return lanes.sum([&](int lane) { return signs[lane] * own[lane][c]; }); });
  const Scalar size = largest_component(sum);
  if (!is_within(sum, largest<Scalar>) || size == 0) return Vector{0, 0, 1};
  const Vector axis = by_axis([&](int c) { return sum[c] / size; });
  return times(1 / std::sqrt(squared_norm(axis)), axis);
}

/// Around `part(lane, i)` for each i below `Parts`, which are cylinders or points.
template <int Parts, LaneModel Lanes, class Scalar, class Part>
PLESIO_INLINE Cylinder<Scalar> cylinder_around(const Lanes& lanes, const Box<Scalar>& box,
                                               const Vector3<Scalar>& axis, const Part& part) {
  Vector3<Scalar> center = by_axis([&](int c) { return box.low[c] / 2 + box.high[c] / 2; });
  const auto most = [&](const auto& reach) {
    return lanes.max([&](int lane) {
      Scalar own = reach(part(lane, 0));
      for (int i = 1; i < Parts; ++i) own = greater(own, reach(part(lane, i)));
      return own;
    });
  };
  const auto length = [](const Vector3<Scalar>& v) { return rough_root(squared_norm(v)); };
  const auto reach_along = [&](Scalar sign) {
    return most([&]<class Own>(const Own& own) {
      if constexpr (std::is_same_v<Own, Vector3<Scalar>>) {
        return sign * dot(minus(own, center), axis);
      } else {
        return sign * dot(minus(own.center, center), axis) +
               own.half_height * absolute(dot(own.axis, axis)) +
               own.radius * length(cross(own.axis, axis));
      }
    });
  };
  center = plus(center, times((reach_along(1) - reach_along(-1)) / 2, axis));

  const Scalar half_height = greater(reach_along(1), reach_along(-1));
  const Scalar radius = most([&]<class Own>(const Own& own) {
    if constexpr (std::is_same_v<Own, Vector3<Scalar>>) {
      return length(cross(minus(own, center), axis));
    } else {
      return length(cross(minus(own.center, center), axis)) + own.radius +
             own.half_height * length(cross(own.axis, axis));
    }
  });
  const Scalar room =
      (half_height + radius) * by_precision<Scalar>(0x1p-16, 0x1p-45) + shortest<Scalar>;
  return {center, axis, half_height + room, radius + room};
}

/// An item is a node of `level`. See Occupancy.
template <class Scalar>
struct FitNodes {
  struct Storage {};

  static constexpr Occupancy occupancy{.warps_per_block = 4, .loops = false};

  PLESIO_INLINE int64_t items() const { return node_at(tree.size - 1, level) + 1; }

  template <LaneModel Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& /*storage*/, std::byte* /*memory*/,
                                int64_t item) const {
    if (item >= items()) return;
    const auto node = static_cast<int32_t>(item);
    const int32_t family = tree.family(level, node >> fanout_bits);
    if (level == 1) mark_copies(lanes, tree, node);
    const Box<Scalar> box =
        level == 0 ? around_shapes(lanes, tree.leaf(node)) : around_children(lanes, node);
    on_lane(lanes, 0, [&] { tree.boxes[family].set(node % fanout, box); });
    if (!tree.is_mesh()) return;
    const Cylinder<Scalar> cylinder = level == 0 ? around_triangles(lanes, box, tree.leaf(node))
                                                 : around_cylinders(lanes, box, node);
    on_lane(lanes, 0, [&] { tree.cylinders[family].set(node % fanout, cylinder); });
  }

  /// The last one repeats.
  PLESIO_INLINE int child(int32_t node, int lane) const {
    return smaller(lane, node_at(tree.size - 1, level - 1) - node * fanout);
  }

  template <LaneModel Lanes>
  PLESIO_INLINE Box<Scalar> around_shapes(const Lanes& lanes, const Leaf<Scalar>& leaf) const {
    const LeafBounds<Lanes, Scalar> boxes(lanes, tree, leaf);
    return join_boxes(lanes, [&](int lane) {
      Box<Scalar> own = boxes[lane];
      own.least_index = leaf.indices[lane];
      return own;
    });
  }

  template <LaneModel Lanes>
  PLESIO_INLINE Box<Scalar> around_children(const Lanes& lanes, int32_t node) const {
    const SiblingBoxes<Scalar>& children = tree.boxes[tree.family(level - 1, node)];
    return join_boxes(lanes, [&](int lane) { return children[child(node, lane)]; });
  }

  template <LaneModel Lanes>
  PLESIO_INLINE static Cylinder<Scalar> around_triangles(const Lanes& lanes, const Box<Scalar>& box,
                                                         const Leaf<Scalar>& leaf) {
    const auto corner = [&](int lane, int i) { return leaf.vectors[i][lane]; };
    const auto normal = [&](int lane) {
      return cross(minus(corner(lane, 1), corner(lane, 0)),
                   minus(corner(lane, 2), corner(lane, 0)));
    };
    return cylinder_around<3>(lanes, box, mean_axis(lanes, normal), corner);
  }

  template <LaneModel Lanes>
  PLESIO_INLINE Cylinder<Scalar> around_cylinders(const Lanes& lanes, const Box<Scalar>& box,
                                                  int32_t node) const {
    const SiblingCylinders<Scalar>& children = tree.cylinders[tree.family(level - 1, node)];
    const auto own = per_lane(lanes, [&](int lane) { return children[child(node, lane)]; });
    return cylinder_around<1>(lanes, box,
                              mean_axis(lanes, [&](int lane) { return own[lane].axis; }),
                              [&](int lane, int) { return own[lane]; });
  }

  ShapeTree<Scalar> tree;
  int level;
};

}  // namespace plesio::detail::shapes
