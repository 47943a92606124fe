// Finds the runs of sites that may hold neighbors in a SiteTree: by image, then by place. Of a
// grid, only the periods and the margins count.
#pragma once

#include <cstdint>
#include <type_traits>

#include <plesio/detail/grid/filter.hpp>

namespace plesio::detail::pairs {

/// The tree over one structure.
template <class Real>
class StructureTree {
 public:
  PLESIO_INLINE StructureTree(const SortedParticles<Real>& sorted, int structure)
      : tree_(sorted.tree),
        grid_(sorted.grids[structure]),
        begin_(sorted.rules.snapshot.starts[structure]),
        end_(structure + 1 < sorted.rules.snapshot.structures
                 ? sorted.rules.snapshot.starts[structure + 1]
                 : static_cast<std::int32_t>(sorted.tasks)) {}

  /// With its margins.
  PLESIO_INLINE Real padded(Real reach) const {
    return reach + (grid_.bin_margin + tree_.relative_margin * reach);
  }

  PLESIO_INLINE ReachRule<Real> padded(const ReachRule<Real>& rule) const {
    return {padded(rule.base), rule.slope + tree_.relative_margin * rule.slope, padded(rule.least)};
  }

  /// A Probe's, for a padded reach.
  PLESIO_INLINE Real band(Real radius) const {
    return 2 * radius * (grid_.margin + tree_.relative_margin * radius);
  }

  PLESIO_INLINE LeafCursor<Real> leaves() const { return {tree_, begin_, end_}; }

  /// Calls `body(self in that image, image)` for each image within `radius` of the extent.
  template <class Extent, class Body>
  PLESIO_INLINE void for_each_image(const Vector3<Real>& self, const Extent& extent, Real radius,
                                    const Body& body) const {
    grid_.z.for_each_image(self.z, extent.plus(radius, 2), [&](int k, Real z) {
      const Real sheared = self.y - steps(k, grid_.zy);
      grid_.y.for_each_image(sheared, extent.plus(radius, 1), [&](int j, Real y) {
        const Real tilted = self.x - steps(k, grid_.zx) - steps(j, grid_.yx);
        grid_.x.for_each_image(tilted, extent.plus(radius, 0), [&](int i, Real x) {
          body(Vector3<Real>{x, y, z}, home_image + k * grid_.z.image_step +
                                           j * grid_.y.image_step + i * grid_.x.image_step);
        });
      });
    });
  }

 private:
  const SiteTree<Real>& tree_;
  const Grid<Real>& grid_;
  std::int32_t begin_, end_;
};

/// Those of a node's `children` that a blurred particle still reaches with their ShiftMargins.
template <class Real, class Filter>
PLESIO_INLINE std::uint32_t sharpen(const SortedParticles<Real>& sorted, const Filter& filter,
                                    const Probe<Real>& probe, std::uint32_t number,
                                    std::uint32_t children) {
  const SiteTree<Real>& tree = sorted.tree;
  const typename SiteTree<Real>::Node& node = tree.nodes[number];
  const Snapshot& snapshot = sorted.rules.snapshot;
  const Shift plain = plus(snapshot.to_given(filter.structure(), shift_of(probe.image)),
                           snapshot.wraps[filter.self().index]);
  PLESIO_UNROLL_BY(1)
  for (std::uint32_t rest = children; rest != 0; rest &= rest - 1) {
    const int child = lowest_bit(rest);
    const Real reach = sorted.rules.reach.types != 0 ? filter.reach_to_types(node.sizes[child])
                                                     : filter.radius_rule()(node.sizes[child]);
    const Real margin = tree.shift_margins.of(std::int64_t{number} * tree.fanout + child, plain) +
                        tree.relative_margin * reach;
    if (!node.is_near(child, probe.position, NoExtent{}, reach + margin)) children ^= 1U << child;
  }
  return children;
}

/// As `RunFinder::run`.
template <class Real, class Seeker, class Visit>
PLESIO_INLINE void find_runs_in_tree(const SortedParticles<Real>& sorted, const Seeker& seeker,
                                     const Visit& visit) {
  const StructureTree<Real> tree(sorted, seeker.structure());
  const auto extent = seeker.extent();
  const ReachRule<Real> to_radius = tree.padded(seeker.radius_rule());
  const auto to_types = [&](Real set) { return tree.padded(seeker.reach_to_types(set)); };
  const bool has_types = sorted.rules.reach.types != 0;
  // Only a tree in double has ShiftMargins, and only a single particle heeds them.
  constexpr bool may_sharpen =
      std::is_same_v<Real, double> && std::is_same_v<decltype(seeker.extent()), NoExtent>;
  [[maybe_unused]] bool is_blurred = false;
  if constexpr (may_sharpen) is_blurred = seeker.is_blurred();

  const auto search_image = [&](const Vector3<Real>& from, Image image) {
    const auto near = [&](std::uint32_t number) {
      const typename SiteTree<Real>::Node& node = sorted.tree.nodes[number];
      const std::uint32_t children =
          has_types ? node.near(from, extent, to_types) : node.near(from, extent, to_radius);
      if constexpr (may_sharpen) {
        if (is_blurred) return sharpen(sorted, seeker, {from, image}, number, children);
      }
      return children;
    };
    tree.leaves().run(near, [&](const typename LeafCursor<Real>::Leaf& leaf) {
      const Real radius = has_types ? to_types(leaf.sizes) : to_radius(leaf.sizes);
      visit(leaf.begin, leaf.end, Probe<Real>{from, image, tree.band(radius)}, radius);
    });
  };
  const auto& self = seeker.self();
  tree.for_each_image({self.x, self.y, self.z}, extent, tree.padded(seeker.reach_into(0)),
                      search_image);
}

}  // namespace plesio::detail::pairs
