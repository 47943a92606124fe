// For reaches of many scales, or below a grid's margin: an implicit 8-ary tree over sites that are
// sorted along a curve. Each box knows its largest radius, or its types, so a particle finds all
// its neighbors in one descent.
#pragma once

#include <cmath>
#include <cstdint>

#include <plesio/detail/grid/shift_margins.hpp>
#include <plesio/detail/lattice.hpp>
#include <plesio/detail/numeric.hpp>

namespace plesio::detail::pairs {

/// The children of node n are the nodes from 8 n + 1 on, or below a bottom node, leaves of sites.
template <class Real>
struct SiteTree {
  static constexpr int fanout_bits = 3;
  static constexpr int fanout = 1 << fanout_bits;
  static constexpr int leaf_bits = 4;
  static constexpr int leaf_size = 1 << leaf_bits;

  /// A set of types is a whole number that a float holds exactly. Several may share a bit.
  PLESIO_INLINE static std::uint32_t bit_of(int type) { return 1U << type % 24; }

  /// By child.
  struct alignas(16) Node {
    /// Whether a child is within `radius` of the `extent` around a point.
    template <class Extent>
    PLESIO_INLINE bool is_near(int child, const Vector3<Real>& from, const Extent& extent,
                               Real radius) const {
      // Twice the gap, in a form without a branch, so that a CPU tests all children at once.
      const auto gap = [&](int c) {
        const Real outside =
            extent.off(greater(low[c][child] - from[c], from[c] - high[c][child]), c);
        return outside + std::fabs(outside);
      };
      const Real x = gap(0), y = gap(1), z = gap(2);
      return x * x + (y * y + z * z) <= square(2 * radius);
    }

    /// Those within `radius(sizes)`.
    template <class Extent, class Radius>
    PLESIO_INLINE std::uint32_t near(const Vector3<Real>& from, const Extent& extent,
                                     const Radius& radius) const {
      return mask_where<fanout>(
          [&](int child) { return is_near(child, from, extent, radius(sizes[child])); });
    }

    Real low[3][fanout];
    Real high[3][fanout];
    /// The largest radius, or the set of types.
    Real sizes[fanout];
  };

  /// Null if the grids serve.
  Node* nodes;
  std::int32_t first_bottom;
  /// Each child of the root has 2^this places.
  int root_bits;
  /// What the grids' margin grows by, for each length of reach.
  Real relative_margin;
  ShiftMargins shift_margins;
};

/// A search starts from a point, or from a box with these half sides.
struct NoExtent {
  template <class Real>
  PLESIO_INLINE Real plus(Real length, int /*axis*/) const {
    return length;
  }
  template <class Real>
  PLESIO_INLINE Real off(Real length, int /*axis*/) const {
    return length;
  }
};

template <class Real>
struct BoxExtent {
  PLESIO_INLINE Real plus(Real length, int axis) const { return length + half[axis]; }
  PLESIO_INLINE Real off(Real length, int axis) const { return length - half[axis]; }

  Vector3<Real> half;
};

/// Finds the leaves that may hold a neighbor, in ascending order.
template <class Real>
class LeafCursor {
  using Tree = SiteTree<Real>;

 public:
  /// Only the places from `begin` up to `end` count.
  PLESIO_INLINE LeafCursor(const Tree& tree, std::int32_t begin, std::int32_t end)
      : tree_(tree), begin_(begin), end_(end), bits_(tree.root_bits) {}

  /// Consecutive places.
  struct Leaf {
    std::int32_t begin, end;
    Real sizes;
  };

  /// A bottom node's number, and then a bit for each of its leaves that is left.
  struct Leaves {
    PLESIO_INLINE bool is_empty() const { return (bits & all_children) == 0; }

    std::uint32_t bits = 0;
  };

  PLESIO_INLINE std::uint32_t node() const { return node_; }

  /// Takes the children of `node()` that are near, and returns those that are leaves.
  PLESIO_INLINE Leaves open(std::uint32_t near) {
    near &= children_in_range();
    const bool is_bottom = bits_ == Tree::leaf_bits;
    pending_ = is_bottom ? 0 : near;
    return {is_bottom ? (first_ >> bottom_bits) << Tree::fanout | near : 0};
  }

  /// Moves to the next node to open, if there is one.
  PLESIO_INLINE bool advance() {
    while (pending_ == 0) {
      if (above_ == 0) return false;
      node_ = (node_ - 1) >> Tree::fanout_bits;
      bits_ += Tree::fanout_bits;
      first_ &= ~0U << Tree::fanout_bits << bits_;
      pending_ = above_ & all_children;
      above_ >>= Tree::fanout;
    }
    const int child = lowest_bit(pending_);
    above_ = above_ << Tree::fanout | (pending_ & (pending_ - 1));
    node_ = node_ * Tree::fanout + 1 + child;
    first_ += child << bits_;
    bits_ -= Tree::fanout_bits;
    return true;
  }

  PLESIO_INLINE Leaf pop(Leaves& leaves) const {
    const std::uint32_t bottom = leaves.bits >> Tree::fanout;
    const int child = lowest_bit(leaves.bits);
    const std::uint32_t first = (bottom * Tree::fanout + child) * Tree::leaf_size;
    leaves.bits &= leaves.bits - 1;
    return {static_cast<std::int32_t>(larger(first, begin_)),
            static_cast<std::int32_t>(smaller(first + Tree::leaf_size, end_)),
            tree_.nodes[tree_.first_bottom + bottom].sizes[child]};
  }

  /// Calls `visit(leaf)` for each that `near(node())` leads to. Opening nodes and visiting leaves
  /// are separate loops, so that a GPU's threads stay in step.
  template <class Near, class Visit>
  PLESIO_INLINE void run(const Near& near, const Visit& visit) {
    constexpr int capacity = 16;
    for (bool has_more = true; has_more;) {
      std::uint32_t found[capacity];
      int count = 0;
      PLESIO_UNROLL_BY(1)
      do {
        if (const Leaves leaves = open(near(node_)); !leaves.is_empty())
          found[count++] = leaves.bits;
        has_more = advance();
      } while (has_more && count < capacity);

      Leaves leaves;
      PLESIO_UNROLL_BY(1)
      for (int next = 0; !leaves.is_empty() || next < count;) {
        if (leaves.is_empty()) leaves = {found[next++]};
        visit(pop(leaves));
      }
    }
  }

 private:
  static constexpr int bottom_bits = Tree::leaf_bits + Tree::fanout_bits;
  static constexpr std::uint32_t all_children = (1U << Tree::fanout) - 1;

  PLESIO_INLINE std::uint32_t children_in_range() const {
    const std::uint32_t before = (larger(begin_, first_) - first_) >> bits_;
    const std::uint32_t last =
        smaller<std::uint32_t>((end_ - 1 - first_) >> bits_, Tree::fanout - 1);
    return (all_children << before) & ((2U << last) - 1);
  }

  const Tree& tree_;
  std::uint32_t begin_, end_;
  std::uint32_t node_ = 0;
  std::uint32_t first_ = 0;  // The node's first place.
  int bits_;                 // Each of its children has 2^this places.
  std::uint32_t pending_ = 0;
  std::uint64_t above_ = 0;  // The pending children of each ancestor: there are at most eight.
};

}  // namespace plesio::detail::pairs
