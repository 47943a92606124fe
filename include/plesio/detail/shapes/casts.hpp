// Searches for the shapes that a ray hits.
#pragma once

#include <plesio/detail/shapes/least.hpp>
#include <plesio/detail/shapes/ray.hpp>

namespace plesio::detail::shapes {

template <class Scalar>
struct PreparedRay : Ray<Scalar> {
  PLESIO_INLINE static PreparedRay of(const Ray<Scalar>& ray) {
    return {ray, Slabs<Scalar>::of(ray), Shear<Scalar>::of(ray)};
  }

  Slabs<Scalar> slabs;
  Shear<Scalar> shear;
};

template <class Scalar>
PLESIO_INLINE ShearedTriangle<Scalar> sheared(const Shear<Scalar>& shear, const Leaf<Scalar>& leaf,
                                              int lane) {
  return shear([&](int corner, int axis) { return leaf.vectors[corner].rows[axis][lane]; });
}

/// The key is t.
template <class Scalar, bool PrunesTies = true>
struct AlongRay {
  static constexpr bool prunes_ties = PrunesTies;

  PLESIO_INLINE Scalar bound(const typename ShapeTree<Scalar>::Node& node) const {
#if defined(PLESIO_DEVICE_PASS)
    return slabs.enter(node.boxes[node.lane]);
#else
    // A CPU chooses among rows more cheaply than among values.
    return slabs.enter_sides(
        [&](bool is_high, int c) { return node.boxes.sides[is_high][c][node.lane]; });
#endif
  }

  /// The triangles of a mesh that the line may cross.
  template <LaneModel Lanes>
  PLESIO_INLINE uint32_t crossed(const Lanes& lanes, const Leaf<Scalar>& leaf) const {
    const Shear<Scalar> shear = ray.shear;
    return lanes.vote([&](int lane) { return sheared(shear, leaf, lane).guess() != Guess::no; });
  }

  /// Rays share few leaves. So a CPU asks for all triangles under a node that it may need, at once.
  template <LaneModel Lanes>
  PLESIO_INLINE void prefetch_leaves(const Lanes& lanes, int32_t parent, Scalar limit) const {
    const auto leaves = tree.children(0, parent);
    each_in(lanes, lanes.vote([&](int lane) { return bound(leaves[lane]) <= limit; }),
            [&](int lane) { lanes.prefetch_all(tree.vectors_in(parent * fanout + lane), 3); });
  }

  template <LaneModel Lanes>
  PLESIO_INLINE auto keys(const Lanes& lanes, const Leaf<Scalar>& leaf,
                          const Reach<Scalar>& reach) const {
    const auto key = [&](int lane) { return hit_on<Scalar>(leaf.shape(lane, tree.kind), ray).t; };
    if (tree.is_mesh()) return keys_in<Scalar>(lanes, leaf.own & crossed(lanes, leaf), key);
    return keys_behind_boxes(
        lanes, tree, leaf, reach, [&](const Box<Scalar>& box) { return slabs.enter(box); }, key);
  }

  const ShapeTree<Scalar>& tree;
  const PreparedRay<Scalar>& ray;
  Slabs<Scalar> slabs = ray.slabs;  // In registers.
};

struct FirstHit {
  int32_t position = -1;
  bool is_clear = false;  // A miss, or in the interior of a triangle that is plainly the first.
};

/// Most rays need no exact t until their hit is known: intervals tell which triangle that is.
template <LaneModel Lanes, class Scalar>
PLESIO_INLINE FirstHit clear_first_hit(const Lanes& lanes, const ShapeTree<Scalar>& tree,
                                       const PreparedRay<Scalar>& ray, bool takes_any) {
  const AlongRay<Scalar, false> along{tree, ray};
  auto cursor = cursor_in<Order::stacked>(lanes, tree, along);
  Interval<Scalar> best{ray.t_max, ray.t_max};
  int32_t position = -1;
  [[maybe_unused]] int32_t parent = -1;
  for (int32_t which = 0;
       (which = cursor.next_leaf(Reach<Scalar>::within(best.high))) != no_leaf;) {
    if constexpr (Transposes<Lanes>) {
      if (parent != which / fanout) along.prefetch_leaves(lanes, which / fanout, best.high);
      parent = which / fanout;
    }
    const Leaf<Scalar> leaf = tree.leaf(which);
    for (uint32_t rest = along.crossed(lanes, leaf); rest != 0; rest &= rest - 1) {
      const int32_t own = which * fanout + lowest_bit(rest);
      if (own >= tree.size) break;
      const ShearedTriangle<Scalar> triangle = sheared(ray.shear, leaf, own % fanout);
      const Interval<Scalar> t = triangle.times(ray.shear.pace);
      const bool is_bounded = is_finite(t.low) & is_finite(t.high);
      if (lanes.uniform(is_bounded & ((t.low > best.high) | (t.high < ray.t_min)))) continue;
      if (!lanes.uniform(is_bounded & (triangle.guess() == Guess::yes) & (t.low > ray.t_min) &
                         (t.high < best.low)))
        return {};
      best = t;
      position = own;
    }
    if (takes_any && position >= 0) break;
  }
  return {position, true};
}

template <LaneModel Lanes, class Scalar>
PLESIO_INLINE FirstHit first_hit(const Lanes& lanes, const ShapeTree<Scalar>& tree,
                                 const PreparedRay<Scalar>& ray, bool takes_any = false) {
  if (tree.is_mesh()) {
    if (const FirstHit hit = clear_first_hit(lanes, tree, ray, takes_any); hit.is_clear) return hit;
  }
  return {least_shape(lanes, AlongRay<Scalar>{tree, ray}, ray.t_max, takes_any).position};
}

template <class Scalar>
PLESIO_INLINE Hit<Scalar> hit_at(const ShapeTree<Scalar>& tree, const Ray<Scalar>& ray,
                                 const FirstHit& found) {
  if (found.position < 0) return {};
  return found.is_clear ? hit_on_face(tree.shape(found.position, Kind::triangles), ray)
                        : hit_on(tree.shape(found.position), ray);
}

}  // namespace plesio::detail::shapes
