// A search as kernels see it: what counts as a neighbor, and where neighbors go.
#pragma once

#include <plesio/detail/search/candidate.hpp>
#include <plesio/detail/search/queries.hpp>
#include "tree/wide_distance.hpp"

namespace plesio::detail {

/// The results of `knn` and `ball_query`. Other searches have only `counts`.
template <class Scalar>
struct ResultRows {
  PLESIO_INLINE void set(int32_t row, int32_t column, const Candidate<Scalar>& neighbor,
                         const Shift& shift = {}) const {
    indices.set(row, column, neighbor.is_real() ? neighbor.index : -1);
    if (distances.given()) distances.set(row, column, neighbor.key);
    if (shifts.given()) shifts.set(row, column, shift);
  }

  PLESIO_INLINE void set_count(int32_t row, int64_t count) const {
    if (counts.given()) counts.set(row, 0, count);
  }

  /// Gives a row content that no search could have found.
  PLESIO_INLINE void spoil(int32_t row, int32_t columns) const {
    for (int32_t j = 0; j < columns; ++j) set(row, j, {largest<int32_t>, not_a_number<Scalar>});
    set_count(row, -1);
  }

  Table<int32_t, int64_t> indices;
  Table<Scalar, Scalar> distances;
  Table<int32_t, int64_t> counts;
  Table<Shift, Shift> shifts;
};

/// The results of `radius_search`, once its matches have been counted.
template <class Scalar>
struct MatchLists {
  int64_t* offsets = nullptr;
  int32_t* indices = nullptr;
  Scalar* squared_distances = nullptr;  // Null unless wanted.
  Shift* shifts = nullptr;              // Null without a periodic cell.
  int64_t total = 0;
};

template <class Scalar>
struct SearchParameters : QuerySet<Scalar> {
  PLESIO_INLINE Reach<Scalar> reach(const Query<Scalar>& query,
                                    const Candidate<Scalar>& worst) const {
    return {query.limit, worst, by_index};
  }

  PLESIO_INLINE Scalar distance(int32_t cloud, int32_t query_index, int32_t index) const {
    const Cloud<Scalar> from = this->queries[cloud];
    const Cloud<Scalar> to = this->points[cloud];
    if (!this->metric.is_wide()) return squared_distance(from.load(query_index), to.load(index));
    return distance_between(this->metric, from[query_index], to[index]);
  }

  /// Candidates found in index order have no distance yet.
  PLESIO_INLINE bool lacks_distances() const { return by_index && rows.distances.given(); }

  PLESIO_INLINE void write(int32_t row, int32_t column, int32_t cloud, int32_t query_index,
                           Candidate<Scalar> neighbor) const {
    if (lacks_distances() && neighbor.is_real()) {
      neighbor.key = distance(cloud, query_index, neighbor.index);
    }
    rows.set(row, column, neighbor);
  }

  /// Whether the nearest of some points is the only one of them that can be a neighbor.
  PLESIO_INLINE bool wants_nearest_only() const {
    return kept == 1 && !by_index && !this->exclude_self;
  }

  /// Where a query's matches go; null while they are only counted.
  PLESIO_INLINE int32_t* list_of(const Query<Scalar>& query) const {
    return lists.indices != nullptr && query.has_row() ? lists.indices + lists.offsets[query.row]
                                                       : nullptr;
  }

  int32_t kept = 0;  // The smaller of k and the size of a cloud.
  bool by_index = false;
  bool takes_all = false;  // Counts or lists every match, and keeps no best ones.
  int64_t at_most = largest<int64_t>;
  ResultRows<Scalar> rows;
  MatchLists<Scalar> lists;
};

}  // namespace plesio::detail
