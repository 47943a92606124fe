// One query's walks of the RankTree.
#pragma once

#include "distributed/rank_tree.hpp"

namespace plesio::detail::mpi {

/// Covers the distance between points whose squared distance underflows.
template <class Scalar>
inline constexpr Scalar underflow_of = std::is_same_v<Scalar, float> ? 0x1p-73 : 0x1p-535;

struct NearestRank {
  double squared_gap = infinity<double>;
  int32_t rank = -1;
};

/// Its gaps are squared under every norm.
template <class Scalar>
class RankSearch {
 public:
  PLESIO_INLINE RankSearch(const RankTree& tree, const PointMetric<Scalar>& metric,
                           const Clouds<Scalar>& queries, int32_t row)
      : tree_(tree),
        metric_(metric),
        coordinates_(queries[0][row]),
        axes_(smaller(queries.dimensions, +most_tree_dimensions)),
        point_(widened(queries.point(row))),
        place_(tree.periodicity.window_of(point_)) {}

  /// Calls `visit(rank)`, until it returns false, for each other rank that may have a point within
  /// `radius` of the query by the contract's arithmetic.
  template <class Visit>
  PLESIO_INLINE void each_rank_within(double radius, const Visit& visit) const {
    const double limit = square(radius * (1 + tree_.periodicity.relative_slack) + slack());
    for (int32_t at = 0; at < tree_.others_end;) {
      const RankNode& node = tree_.nodes[at];
      const bool misses = squared_gap(at) > limit;
      if (!misses && node.rank >= 0 && !visit(node.rank)) return;
      at = misses ? node.after_miss : node.after_hit;
    }
  }

  PLESIO_INLINE NearestRank nearest_other() const { return nearest(0, tree_.others_end); }

  PLESIO_INLINE double squared_gap_to_own() const {
    return nearest(tree_.others_end, tree_.own_end).squared_gap;
  }

 private:
  /// As in ImageFinder. Outside a cell, differences round relative to themselves, which needs none.
  PLESIO_INLINE double slack() const {
    if (!tree_.is_periodic) return underflow_of<Scalar>;
    constexpr double roundings = std::is_same_v<Scalar, float> ? 0x1p-20 : 0x1p-49;
    const double size = std::fabs(point_.x) + std::fabs(point_.y) + std::fabs(point_.z);
    return roundings * (3 * size + place_.magnitude + tree_.nodes[0].box.magnitude) +
           underflow_of<Scalar>;
  }

  /// A lower bound.
  PLESIO_INLINE double squared_gap(int32_t at) const {
    if (metric_.is_wide() && !tree_.is_periodic) return squared_wide_gap(at);
    return squared_euclidean_gap(tree_.nodes[at].box) / (metric_.norm == Norm::linf ? 3 : 1);
  }

  /// Gaps along the axes of an oblique cell do not add up, so the widest one counts.
  PLESIO_INLINE double squared_euclidean_gap(const Window& box) const {
    double open = 0;
    double periodic = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double at = place_.low[axis];
      if (!tree_.periodicity.is_periodic(axis)) {
        open += square(gap(box.low[axis], box.high[axis], at, at));
        continue;
      }
      const double half = (box.high[axis] - box.low[axis]) / 2;
      const double from_middle = at - (box.low[axis] + half);
      const double cells = larger(0.0, std::fabs(from_middle - std::rint(from_middle)) - half);
      const double squared = square(cells * tree_.periodicity.widths[axis]);
      periodic = tree_.is_oblique ? larger(periodic, squared) : periodic + squared;
    }
    return open + periodic;
  }

  /// Outside a cell, the sides of boxes are coordinates of points, so each axis can take the steps
  /// of the metric itself.
  PLESIO_INLINE double squared_wide_gap(int32_t at) const {
    const Window& box = tree_.nodes[at].box;
    const Norm norm = metric_.norm;
    double total = 0;
    for (int c = 0; c < axes_; ++c) {
      const Interval<Scalar> side{
          static_cast<Scalar>(c < 3 ? box.low[c] : tree_.further[at].sides[c - 3].low),
          static_cast<Scalar>(c < 3 ? box.high[c] : tree_.further[at].sides[c - 3].high)};
      const Scalar x = metric_.reduced(c, coordinates_[c]);
      const double apart =
          Form<L2, true>::shortest(separation(Interval<Scalar>{x, x}, side), metric_.period(c));
      total = norm == Norm::linf ? larger(total, apart)
                                 : total + (norm == Norm::l2 ? square(apart) : apart);
    }
    return norm == Norm::l2 ? total : square(total);
  }

  PLESIO_INLINE NearestRank nearest(int32_t begin, int32_t end) const {
    NearestRank best;
    for (int32_t at = begin; at < end && best.squared_gap > 0;) {
      const RankNode& node = tree_.nodes[at];
      const double squared = squared_gap(at);
      const bool is_nearer = squared < best.squared_gap;
      if (is_nearer && node.rank >= 0) best = {squared, node.rank};
      at = is_nearer ? at + 1 : node.after_miss;
    }
    return best;
  }

  const RankTree& tree_;
  const PointMetric<Scalar>& metric_;
  Coordinates<Scalar> coordinates_;
  int axes_;
  Point<double> point_;
  Window place_;
};

}  // namespace plesio::detail::mpi
