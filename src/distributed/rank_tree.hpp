// Where the ranks' points lie: a few boxes for each rank, under a binary tree of boxes.
//
// Boxes are in the coordinates of Periodicity::along. Along a periodic axis a box stands for all of
// its images, so a search for ranks never counts images, and unwrapped points cost nothing extra.
#pragma once

#include <vector>

#include "distributed/collective.hpp"
#include "runtime/scratch.hpp"
#include "tree/periodic/wrap.hpp"

namespace plesio::detail::mpi {

/// A rank's points are boxed in a grid with this many parts along each axis.
inline constexpr int parts_per_axis = 4;
inline constexpr int most_boxes = parts_per_axis * parts_per_axis * parts_per_axis;

/// Covers the distance between points whose squared distance underflows.
template <class Scalar>
inline constexpr Scalar underflow_of = std::is_same_v<Scalar, float> ? 0x1p-73 : 0x1p-535;

template <class Scalar>
PLESIO_INLINE Point<double> widened(const Point<Scalar>& p) {
  return {p.x, p.y, p.z, p.index};
}

/// Nodes are in preorder, and each says where a walk goes on, so walks need no stack.
struct AtlasNode {
  Window box;
  int32_t rank;  // -1 for a box around other boxes.
  int32_t after_miss;
  int32_t after_hit;  // Past the rank's other boxes.
};

struct NearestRank {
  double squared_gap = infinity<double>;
  int32_t rank = -1;
};

struct RankTree {
  PLESIO_INLINE bool has_others() const { return others_end != 0; }

  /// Calls `visit(rank)`, until it returns false, for each other rank that may have a point within
  /// `radius` of the query by the contract's arithmetic.
  template <class Scalar, class Visit>
  PLESIO_INLINE void each_rank_within(const Point<Scalar>& query, double radius,
                                      const Visit& visit) const {
    const Window place = periodicity.window_of(widened(query));
    const double limit =
        square(radius * (1 + ImageFinder<Scalar>::relative_slack) + slack(query, place));
    for (int32_t at = 0; at < others_end;) {
      const AtlasNode& node = nodes[at];
      const bool misses = squared_gap(place, node.box) > limit;
      if (!misses && node.rank >= 0 && !visit(node.rank)) return;
      at = misses ? node.after_miss : node.after_hit;
    }
  }

  template <class Scalar>
  PLESIO_INLINE NearestRank nearest_other(const Point<Scalar>& query) const {
    return nearest(periodicity.window_of(widened(query)), 0, others_end);
  }

  template <class Scalar>
  PLESIO_INLINE double squared_gap_to_own(const Point<Scalar>& query) const {
    return nearest(periodicity.window_of(widened(query)), others_end, own_end).squared_gap;
  }

  /// As in ImageFinder. In open space differences round relative to themselves, which needs none.
  template <class Scalar>
  PLESIO_INLINE double slack(const Point<Scalar>& query, const Window& place) const {
    if (!is_periodic) return underflow_of<Scalar>;
    constexpr double roundings = std::is_same_v<Scalar, float> ? 0x1p-20 : 0x1p-49;
    const Point<double> p = widened(query);
    const double size = std::fabs(p.x) + std::fabs(p.y) + std::fabs(p.z);
    return roundings * (3 * size + place.magnitude + nodes[0].box.magnitude) + underflow_of<Scalar>;
  }

  /// A lower bound. Gaps along the axes of a skewed cell do not add up, so the widest one counts.
  PLESIO_INLINE double squared_gap(const Window& place, const Window& box) const {
    double open = 0;
    double periodic = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double at = place.low[axis];
      if (!periodicity.is_periodic(axis)) {
        open += square(gap(box.low[axis], box.high[axis], at, at));
        continue;
      }
      const double half = (box.high[axis] - box.low[axis]) / 2;
      const double from_middle = at - (box.low[axis] + half);
      const double cells = larger(0.0, std::fabs(from_middle - std::rint(from_middle)) - half);
      const double squared = square(cells * periodicity.widths[axis]);
      periodic = is_skewed ? larger(periodic, squared) : periodic + squared;
    }
    return open + periodic;
  }

  PLESIO_INLINE NearestRank nearest(const Window& place, int32_t begin, int32_t end) const {
    NearestRank best;
    for (int32_t at = begin; at < end && best.squared_gap > 0;) {
      const AtlasNode& node = nodes[at];
      const double squared = squared_gap(place, node.box);
      const bool is_nearer = squared < best.squared_gap;
      if (is_nearer && node.rank >= 0) best = {squared, node.rank};
      at = is_nearer ? at + 1 : node.after_miss;
    }
    return best;
  }

  Periodicity<double> periodicity;
  bool is_periodic = false;
  bool is_skewed = false;
  const AtlasNode* nodes = nullptr;
  int32_t others_end = 0;  // This rank's own boxes come after those of the others.
  int32_t own_end = 0;
};

/// Drops the empty boxes of a grid, and joins those that together nearly fill a box. A block or a
/// slab of many points ends up as one.
std::vector<Window> simplify(std::vector<Window> boxes, const Window& hull);

/// Collective. The nodes are carved from `scratch`.
RankTree gather_rank_tree(Collective& ranks, const Device& device, Scratch& scratch,
                          const CellGeometry& cell, const std::vector<Window>& own_boxes);

}  // namespace plesio::detail::mpi
