// The points of a call, as its kernels see them. They name a point by its position in the tree.
#pragma once

#include <plesio/detail/search/wide.hpp>
#include "clusters/tiling.hpp"

namespace plesio::detail::clusters {

/// No position, label or edge.
inline constexpr int32_t none = -1;

/// A point where the caller has it, and the cell that it was moved from.
template <class Scalar>
struct Site {
  Point<Scalar> point;
  Shift cell;
};

template <class Scalar>
struct Node {
  PLESIO_INLINE bool holds(int32_t leaf) const { return node_at(leaf * fanout, level) == number; }

  /// In its first 3 coordinates.
  PLESIO_INLINE Scalar squared_diagonal() const {
    return squared_norm(box.high[0] - box.low[0], box.high[1] - box.low[1],
                        box.high[2] - box.low[2]);
  }

  Box<Scalar> box;
  int level;
  int32_t number;
};

template <class Scalar>
struct SortedPoints {
  PLESIO_INLINE int32_t leaves() const { return nodes_over(present); }

  PLESIO_INLINE uint32_t present_in(int32_t leaf) const {
    return positions_within(leaf * fanout, 0, present - 1);
  }

  PLESIO_INLINE int32_t count_in(const Node<Scalar>& node) const {
    const int bits = fanout_bits * (node.level + 1);
    return static_cast<int32_t>(
        smaller(int64_t{1} << bits, present - (int64_t{node.number} << bits)));
  }

  /// The size of an array with a value for each node, and a node's place in it.
  PLESIO_INLINE int32_t node_slots() const { return tree.level_start(max_levels); }
  PLESIO_INLINE int32_t slot(int level, int32_t node) const {
    return tree.level_start(level) + node;
  }

  PLESIO_INLINE int32_t index(int64_t position) const { return tree.points[position].index; }

  /// The further coordinates of a point, and the further sides of a node.
  PLESIO_INLINE const Scalar* further(int32_t position) const {
    return tree.further == 0 ? nullptr : tree.further_in(position / fanout) + position % fanout;
  }
  PLESIO_INLINE const Interval<Scalar>* further(int level, int32_t node) const {
    return tree.further == 0 ? nullptr : tree.further_under(level, node / fanout) + node % fanout;
  }

  Tree<Scalar> tree;
  Cloud<Scalar> given = {};
  int32_t present = 0;                          // The finite points, which come first.
  const SiteBox<Scalar>* site_boxes = nullptr;  // By slot, if the tiling wraps.
};

template <class Scalar>
struct Space {
  PLESIO_INLINE Site<Scalar> site(const SortedPoints<Scalar>& set, int32_t position) const {
    const Point<Scalar> p = set.tree.points[position];
    if (!tiling.wraps || !p.is_present()) return {p, {}};
    const Point<Scalar> given = set.given.load(p.index);
    return {given, tiling.cell.cell_of(given)};
  }

  /// The contract's, to an image of the tree.
  PLESIO_INLINE Scalar distance(const Site<Scalar>& from, const Site<Scalar>& to,
                                const Shift& image) const {
    return squared_norm(plus(minus(position_of(to.point), position_of(from.point)),
                             tiling.translation(minus(plus(image, from.cell), to.cell))));
  }

  /// Between two points, within one image.
  PLESIO_INLINE Scalar distance(int32_t a, int32_t b) const {
    const Point<Scalar> p = points.tree.points[a];
    const Point<Scalar> q = points.tree.points[b];
    if (tiling.wraps) return distance(site(points, a), site(points, b), {});
    if (!metric.is_wide()) return squared_distance(p, q);
    return metric.distance([&](int c) {
      return separation(coordinate(c, p, points.further(a)), coordinate(c, q, points.further(b)));
    });
  }

  SortedPoints<Scalar> points;
  SortedPoints<Scalar> queries;  // The same, but for a histogram of two sets.
  PointMetric<Scalar> metric;
  Tiling<Scalar> tiling;
};

}  // namespace plesio::detail::clusters
