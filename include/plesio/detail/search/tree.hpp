// An implicit 32-ary tree of tight boxes over sorted points.
//
// Leaf i, at level 0, is the 32 points from position 32 i; node i has the children 32 i to 32 i +
// 31 one level down. A batch has one tree: a cloud's points keep the positions that its rows had,
// and a search stays within them.
//
// Coordinates after the third are "further" ones. They lie apart, 32 siblings to a row.
#pragma once

#include <plesio/detail/search/geometry.hpp>

namespace plesio::detail {

inline constexpr int fanout_bits = 5;
inline constexpr int fanout = 1 << fanout_bits;
inline constexpr int max_levels = 6;
inline constexpr int most_tree_dimensions = 16;

PLESIO_INLINE constexpr int32_t nodes_over(int32_t children) {
  return static_cast<int32_t>(divide_up(children, fanout));
}

/// The node at `level` that holds a position.
PLESIO_INLINE int32_t node_at(int32_t position, int level) {
  return position >> fanout_bits >> (fanout_bits * level);
}

/// The highest level at which two positions lie in different nodes; 0 if they share a leaf.
PLESIO_INLINE int level_apart(int32_t first, int32_t last) {
  return larger((bit_width(static_cast<uint32_t>(first ^ last)) - 1) / fanout_bits - 1, 0);
}

/// Whether a node holds any of the positions from `first` to `last`.
PLESIO_INLINE bool overlaps(int level, int32_t node, int32_t first, int32_t last) {
  return (node_at(first, level) <= node) & (node <= node_at(last, level));
}

/// Bit j says whether `base + j` is from `first` to `last`.
PLESIO_INLINE uint32_t positions_within(int32_t base, int32_t first, int32_t last) {
  if (last < base || first - base >= fanout) return 0;
  return ~0U << larger(first - base, 0) & ~0U >> (fanout - 1 - smaller(last - base, fanout - 1));
}

/// At least count * (1 + 1/32 + 1/32² + ...).
PLESIO_INLINE int32_t series_sum_of(int32_t count) {
  return count + count / (fanout - 1) + 1;
}

/// Levels shrink geometrically, so where each starts has a closed form.
PLESIO_INLINE int32_t start_in_series(int32_t series_sum, int level) {
  return series_sum - (series_sum >> (fanout_bits * level)) + 2 * level;
}

template <class Scalar>
struct Tree {
  static_assert(fanout == lane_count);

  PLESIO_INLINE int32_t level_start(int level) const { return start_in_series(series_sum, level); }
  PLESIO_INLINE Box<Scalar>& box(int level, int32_t node) const {
    return boxes[level_start(level) + node];
  }

  /// [coordinate - 3][point of the leaf]
  PLESIO_INLINE Scalar* further_in(int32_t leaf) const {
    return further_coordinates + int64_t{leaf} * further * fanout;
  }

  /// [coordinate - 3][child], of the children at `level`.
  PLESIO_INLINE Interval<Scalar>* further_under(int level, int32_t parent) const {
    return further_sides +
           int64_t{level_start(level + 1) - level_start(1) + parent} * further * fanout;
  }

  /// The tree whose leaves are this one's nodes at level 1, and whose positions are this one's
  /// leaves.
  PLESIO_INLINE Tree without_leaves() const {
    return {nullptr, &box(1, 0), series_sum >> fanout_bits, further, nullptr, further_under(1, 0)};
  }

  Point<Scalar>* points = nullptr;  // Padded with absent points to whole leaves.
  Box<Scalar>* boxes = nullptr;     // With room to read 32 from any of them on.
  int32_t series_sum = 0;           // Of the leaves.
  int32_t further = 0;              // If any, with zeros that make the dimensions a multiple of 4.
  Scalar* further_coordinates = nullptr;
  Interval<Scalar>* further_sides = nullptr;
};

}  // namespace plesio::detail
