// Decides which other ranks each query, or each particle of a halo, must visit.
#pragma once

#include <plesio/detail/search/queries.hpp>
#include <plesio/detail/table.hpp>
#include "distributed/entries.hpp"
#include "distributed/rank_search.hpp"

namespace plesio::detail::mpi {

/// A query that lies in another rank's domain, or has found too few neighbors at home, has a radius
/// that reaches far too many ranks. It first goes to the nearest alone, and then in a second round
/// to those that its new radius reaches.
template <class Scalar>
struct Router {
  /// Calls `visit(rank)` for each destination. Returns whether the query needs a second round.
  template <class Visit>
  PLESIO_INLINE bool operator()(int32_t row, const Visit& visit) const {
    if (is_second_round && asked[row] < 0) return false;
    const int32_t skipped = is_second_round ? asked[row] : -1;
    const bool may_defer = asked != nullptr && !is_second_round;
    if (may_defer) asked[row] = -1;

    const Scalar reach = radius_of(row);
    if (!is_finite(queries[0][row], queries.dimensions) || reach < 0) return false;
    const RankSearch<Scalar> query(rank_tree, metric, queries, row);
    if (may_defer) {
      int reached = 0;
      query.each_rank_within(reach, [&](int32_t) { return ++reached < 2; });
      if (reached == 0) return false;
      if (const int32_t first = reached > 1 ? first_to_ask(query, reach) : -1; first >= 0) {
        visit(asked[row] = first);
        return true;
      }
    }
    const int32_t end = end_of_useful_ranks(row);
    query.each_rank_within(reach, [&](int32_t rank) {
      if (rank < end && rank != skipped) visit(rank);
      return true;
    });
    return false;
  }

  /// The caller's radius or, if that is less, one that is surely above the last distance of
  /// a full row: an equal distance may still win. Negative for a query that can match nothing.
  PLESIO_INLINE Scalar radius_of(int32_t row) const {
    const double given = radii.given() ? radii.get(row) : radius;
    if (limit(row) < 0) return -1;
    const auto rounded = static_cast<Scalar>(smaller<double>(given, largest<Scalar>));
    const Scalar own = rule.is_key && rounded != largest<Scalar> ? radius_above(rounded) : rounded;
    if (!is_full(row) || found.by_index) return own;
    return smaller(own, radius_above(found.entries.distances[last_of(row)]));
  }

  /// The same as the largest key that counts, exactly.
  PLESIO_INLINE Scalar limit(int32_t row) const {
    const Scalar own = limit_of<Scalar>(radii.given() ? radii.get(row) : radius, rule);
    return !is_full(row) || found.by_index ? own
                                           : smaller(own, found.entries.distances[last_of(row)]);
  }

  PLESIO_INLINE Scalar radius_above(Scalar key) const {
    return (metric.norm == Norm::l2 ? std::sqrt(key) : key) * Scalar{1 + 0x1p-20} +
           underflow_of<Scalar>;
  }

  /// Where only the rank can decide, those after the owner of a full row's last entry lose.
  PLESIO_INLINE int32_t end_of_useful_ranks(int32_t row) const {
    const bool is_settled =
        is_full(row) && (found.by_index || found.entries.distances[last_of(row)] == 0);
    return is_settled ? found.entries.ranks[last_of(row)] : largest<int32_t>;
  }

  /// -1 for a query that is at home.
  PLESIO_INLINE static int32_t first_to_ask(const RankSearch<Scalar>& query, Scalar reach) {
    const double own = reach == largest<Scalar> ? infinity<double> : query.squared_gap_to_own();
    if (own == 0) return -1;
    const NearestRank other = query.nearest_other();
    return other.squared_gap < own ? other.rank : -1;
  }

  PLESIO_INLINE bool is_full(int32_t row) const {
    return found.counts != nullptr && found.counts[row] == found.k;
  }

  PLESIO_INLINE int64_t last_of(int32_t row) const { return (row + int64_t{1}) * found.k - 1; }

  RankTree rank_tree;
  Clouds<Scalar> queries;
  double radius = 0;
  Table<float, double> radii;  // If given, in place of `radius`.
  RadiusRule rule;
  PointMetric<Scalar> metric;
  EntryRows<Scalar> found;   // So far. Empty for a search that wants all matches.
  int32_t* asked = nullptr;  // For the nearest: each query's only rank of the first round, or -1.
  bool is_second_round = false;
};

}  // namespace plesio::detail::mpi
