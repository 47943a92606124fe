// A warp's particles with radii descend a SiteTree together, in groups of eight. A lane tests one
// child of a node, or two sites of a leaf, against the box of its group. It then walks the few runs
// that pass, in its usual order.
#pragma once

#include <plesio/detail/lanes/warp_intrinsics.hpp>
#include "grid/rows.hpp"

namespace plesio::detail::pairs {

/// Over `Lanes` consecutive lanes.
template <int Lanes, class Real>
__device__ __forceinline__ Real most_of(Real value) {
#pragma unroll
  for (int distance = Lanes / 2; distance > 0; distance /= 2)
    value = greater(value, __shfl_xor_sync(all_lanes, value, distance));
  return value;
}

/// Around the positions of `Lanes` consecutive lanes.
template <class Real, int Lanes>
struct LaneBox {
  __device__ __forceinline__ LaneBox(const StructureTree<Real>& tree, const Vector3<Real>& own) {
    const auto middle = [&](Real x) { return most_of<Lanes>(x) / 2 - most_of<Lanes>(-x) / 2; };
    // The margins cover the roundings that a box adds to a point's.
    const auto half = [&](Real offset) { return tree.padded(most_of<Lanes>(std::fabs(offset))); };
    center = {middle(own.x), middle(own.y), middle(own.z)};
    extent.half = {half(own.x - center.x), half(own.y - center.y), half(own.z - center.z)};
  }

  Vector3<Real> center;
  BoxExtent<Real> extent;
};

/// The search of one image. All lanes make every call together.
template <class Real>
class TreePacket {
  using Tree = SiteTree<Real>;
  using Run = typename LeafCursor<Real>::Leaf;
  static constexpr int group = Tree::fanout;

 public:
  /// `own` is this lane's particle in that image, and `rule` its padded reach.
  __device__ __forceinline__ TreePacket(const StructureTree<Real>& tree, const Vector3<Real>& own,
                                        const ReachRule<Real>& rule)
      : tree_(tree),
        own_(own),
        own_rule_(rule),
        box_(tree, own),
        box_rule_{most_of<group>(rule.base), rule.slope, most_of<group>(rule.least)} {}

  /// Calls `visit(begin, end, band)`. Runs wait, so that all groups test theirs at the same time.
  template <class Visit>
  __device__ __forceinline__ void run(const SortedParticles<Real>& sorted, const Visit& visit) {
    constexpr int capacity = 40;
    LeafCursor<Real> cursor = tree_.leaves();
    for (bool has_more = true; has_more;) {
      Run runs[capacity];
      int count = 0;
      do {
        auto leaves = cursor.open(children_near(sorted.tree.nodes[cursor.node()]));
        while (!leaves.is_empty()) {
          const auto [begin, end, sizes] = cursor.pop(leaves);
          if (const uint32_t near = sites_near(sorted.sites.sized + begin, end - begin); near != 0)
            runs[count++] = {begin + lowest_bit(near), begin + highest_bit(near) + 1, sizes};
        }
        has_more = cursor.advance();
      } while (has_more && !any_lane(count > capacity - Tree::fanout));
#pragma unroll 1
      for (int k = 0; k < count; ++k)
        visit(runs[k].begin, runs[k].end, tree_.band(own_rule_(runs[k].sizes)));
    }
  }

 private:
  /// A box may hold a crowd that no particle reaches. So once the boxes have led far, particles
  /// test for themselves.
  __device__ __forceinline__ uint32_t children_near(const typename Tree::Node& node) {
    const int child = lane_id() % group;
    const uint32_t children = warp_or(
        children_left_ > 0
            ? node.is_near(child, box_.center, box_.extent, box_rule_(node.sizes[child])) << child
            : node.near(own_, NoExtent{}, own_rule_));
    children_left_ -= children_left_ > 0 ? bit_count(children) : 0;
    return children;
  }

  /// A bit for each of `count` sites that may be within reach of this lane's group.
  __device__ __forceinline__ uint32_t sites_near(const SizedSite<Real>* sites, int count) const {
    const auto gap = [&](Real coordinate, int c) {
      return greater<Real>(box_.extent.off(std::fabs(coordinate - box_.center[c]), c), 0);
    };
    uint32_t near = 0;
#pragma unroll
    for (int first = 0; first < Tree::leaf_size; first += group) {
      const SizedSite<Real> site = sites[first + lane_id() % group];
      const Real x = gap(site.x, 0), y = gap(site.y, 1), z = gap(site.z, 2);
      const uint32_t votes = ballot(x * x + (y * y + z * z) <= square(box_rule_(site.size)));
      near |= (votes >> (lane_id() / group * group) & ((1U << group) - 1)) << first;
    }
    return near & ((1U << count) - 1);
  }

  const StructureTree<Real>& tree_;
  Vector3<Real> own_;
  ReachRule<Real> own_rule_;
  LaneBox<Real, group> box_;
  ReachRule<Real> box_rule_;
  int children_left_ = 250;  // An ordinary search enters some 200.
};

/// See WalkAlone. A warp that is not whole, or whose tasks differ in kind, falls back on that.
struct WalkAsPacket {
  template <class Real, class Sink>
  __device__ __forceinline__ static void run(const SortedParticles<Real>& sorted,
                                             Walk<Real, false>& walk, Sink& sink) {
    const auto& filter = walk.filter();
    const Vector3<Real> self{filter.self().x, filter.self().y, filter.self().z};
    const bool is_far = !is_finite(squared_norm(self));  // Sums with a box's side could overflow.
    if (__activemask() != all_lanes ||
        any_lane(is_far | (uniform(walk.structure()) != walk.structure()) | filter.is_blurred() |
                 (walk.row() < sorted.rules.first_row))) {
      return walk.run(sink);
    }
    const StructureTree<Real> tree(sorted, uniform(walk.structure()));
    const auto search = [&](const Vector3<Real>& own, Image image) {
      TreePacket<Real>(tree, own, tree.padded(filter.radius_rule()))
          .run(sorted, [&](int32_t begin, int32_t end, Real band) {
            // In another image, `own` has been rounded twice more than a Walk's.
            walk.search_run(begin, end, {own, image, 2 * band}, sink);
          });
    };
    if constexpr (std::is_same_v<Real, float>) {
      search(self, home_image);  // A periodic tree is in double.
    } else {
      const LaneBox<Real, warp_size> all(tree, self);
      const Real radius = tree.padded(most_of<warp_size>(filter.reach_into(0)));
      tree.for_each_image(all.center, all.extent, radius,
                          [&](const Vector3<Real>& to, Image image) {
                            search(plus(self, minus(to, all.center)), image);
                          });
    }
  }
};

}  // namespace plesio::detail::pairs
