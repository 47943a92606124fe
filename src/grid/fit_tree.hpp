// Fits a SiteTree over sorted sites, from the bottom up.
#pragma once

#include <plesio/detail/grid/grid.hpp>
#include "grid/grid_plan.hpp"
#include "runtime/scratch.hpp"

namespace plesio::detail::pairs {

/// An item is one child of one of the nodes from `first_node` on, which all have the same depth.
template <class Real, bool OnHost>
struct FitChildren {
  using Tree = SiteTree<Real>;

  struct Extent {
    PLESIO_INLINE void join(const Vector3<Real>& from, const Vector3<Real>& to, Real more) {
      PLESIO_UNROLL
      for (int c = 0; c < 3; ++c) {
        low[c] = smaller(low[c], from[c]);
        high[c] = larger(high[c], to[c]);
      }
      const auto set = [](Real types) { return static_cast<uint32_t>(types); };
      sizes = has_types ? static_cast<Real>(set(sizes) | set(more)) : larger(sizes, more);
    }

    bool has_types;
    Real low[3] = {largest<Real>, largest<Real>, largest<Real>};
    Real high[3] = {-largest<Real>, -largest<Real>, -largest<Real>};
    Real sizes = 0;
  };

  PLESIO_INLINE void operator()(int64_t item) const {
    const int64_t number = first_node + item / Tree::fanout;
    const int64_t child = item % Tree::fanout;
    const bool is_leaf = first_node == tree.first_bottom;
    const int64_t below = number * Tree::fanout + 1 + child;
    Extent extent{has_types};
    if (item < children) extent = is_leaf ? of_leaf(item) : of_node(below);
    if (WrapsBound* bounds = tree.shift_margins.bounds; bounds != nullptr) {
      // A child that does not exist repeats the last.
      const int64_t own = smaller(item, children - 1);
      bounds[below - 1] = is_leaf ? wraps_in_leaf(own) : wraps_in_node(below - item + own);
    }
    typename Tree::Node& node = tree.nodes[number];
    PLESIO_UNROLL
    for (int c = 0; c < 3; ++c) {
      node.low[c][child] = extent.low[c];
      node.high[c][child] = extent.high[c];
    }
    node.sizes[child] = extent.sizes;
  }

  PLESIO_INLINE Extent of_leaf(int64_t leaf) const {
    Extent extent{has_types};
    const int64_t end = smaller<int64_t>((leaf + 1) * Tree::leaf_size, count);
    for (int64_t place = leaf * Tree::leaf_size; place < end; ++place) {
      const Site<Real> site = sites.template load<OnHost>(place);
      const Vector3<Real> position{site.x, site.y, site.z};
      const Real size = sites.sizes != nullptr   ? sites.sizes[place]
                        : sites.sized != nullptr ? sites.sized[place].size
                                                 : 0;
      extent.join(position, position,
                  has_types ? static_cast<Real>(Tree::bit_of(static_cast<int>(size))) : size);
    }
    return extent;
  }

  PLESIO_INLINE Extent of_node(int64_t number) const {
    const typename Tree::Node& node = tree.nodes[number];
    Extent extent{has_types};
    for (int k = 0; k < Tree::fanout; ++k) {
      extent.join({node.low[0][k], node.low[1][k], node.low[2][k]},
                  {node.high[0][k], node.high[1][k], node.high[2][k]}, node.sizes[k]);
    }
    return extent;
  }

  PLESIO_INLINE WrapsBound wraps_in_leaf(int64_t leaf) const {
    const int64_t begin = leaf * Tree::leaf_size;
    WrapsBound bound{wraps[sites.index_at(begin)], 0};
    for (int64_t place = begin + 1; place < smaller<int64_t>(begin + Tree::leaf_size, count);
         ++place)
      bound.join({wraps[sites.index_at(place)], 0});
    return bound;
  }

  PLESIO_INLINE WrapsBound wraps_in_node(int64_t number) const {
    const WrapsBound* bounds = tree.shift_margins.bounds + number * Tree::fanout;
    WrapsBound bound = bounds[0];
    for (int k = 1; k < Tree::fanout; ++k) bound.join(bounds[k]);
    return bound;
  }

  Tree tree;
  Sites<Real> sites;
  const Shift* wraps;
  bool has_types;
  int32_t count;
  int64_t first_node;
  int64_t children;
};

template <class Real, class AnyDevice>
SiteTree<Real> fit_tree(const AnyDevice& device, const SortedParticles<Real>& sorted,
                        const GridPlan& plan, Scratch& scratch) {
  using Tree = SiteTree<Real>;
  const auto count = static_cast<int32_t>(sorted.tasks);
  Tree tree{.root_bits = Tree::leaf_bits,
            .relative_margin = static_cast<Real>(plan.relative_margin),
            .shift_margins = plan.shift_margins};
  while (int64_t{Tree::fanout} << tree.root_bits < count) {
    tree.root_bits += Tree::fanout_bits;
    tree.first_bottom = tree.first_bottom * Tree::fanout + 1;
  }
  int64_t children = divide_up(count, Tree::leaf_size);
  scratch.carve([&](Carver& carver) {
    const int64_t nodes = tree.first_bottom + divide_up(children, Tree::fanout);
    ShiftMargins& margins = tree.shift_margins;
    tree.nodes = carver.take<typename Tree::Node>(nodes);
    margins.bounds = carver.take<WrapsBound>(margins.per_step != 0 ? nodes * Tree::fanout : 0);
  });
  for (int64_t first = tree.first_bottom;; first /= Tree::fanout) {
    const int64_t nodes = divide_up(children, Tree::fanout);
    device.for_each("plesio::pairs::fit_tree", nodes * Tree::fanout,
                    FitChildren<Real, AnyDevice::is_host>{
                        tree, sorted.sites, sorted.rules.snapshot.wraps,
                        sorted.rules.reach.types != 0, count, first, children});
    if (first == 0) return tree;
    children = nodes;
  }
}

}  // namespace plesio::detail::pairs
