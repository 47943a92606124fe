// What an audit checks of a search, and how it spoils rows.
#pragma once

#include <plesio/detail/search/images.hpp>
#include "api/points/audit.hpp"
#include "tree/parameters.hpp"

namespace plesio::detail {

template <class Scalar>
struct AuditedRows {
  PLESIO_INLINE int32_t faults(int32_t c) const {
    const bool overflows = checks_scale && scale(queries[c]).fault == too_wide;
    return (overflows ? queries_too_wide : 0) | (query_faults == nullptr ? 0 : query_faults[c]);
  }

  PLESIO_INLINE void spoil(int32_t c, int32_t worker, int32_t workers) const {
    const int64_t first = c == 0 ? 0 : queries.span(c).begin;
    for (int64_t row = first + worker; row < queries.next_row(c); row += workers) {
      rows.spoil(static_cast<int32_t>(row), k);
    }
  }

  Clouds<Scalar> queries;
  const int32_t* query_faults;
  ResultRows<Scalar> rows;
  int32_t k;
  bool checks_scale;
  ScaleCheck<Scalar> scale;
};

template <class Scalar, class Atomics>
struct AuditRadii {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto row = static_cast<int32_t>(item);
    if (radii.get(row) >= 0) return;
    report(bad_radii);
    if (spoils) rows.spoil(row, k);
  }

  Table<float, double> radii;
  ResultRows<Scalar> rows;
  int32_t k;
  bool spoils;
  Reporter<Atomics> report;
};

/// For a search that takes all matches. Its kernel leaves such queries out.
template <class Scalar, class Atomics>
struct AuditImages {
  PLESIO_INLINE void operator()(int64_t item) const {
    const Query<Scalar> query = search.query(static_cast<int32_t>(item));
    if (!has_images(query, sorted_points)) return;
    const ImageFinder<Scalar> finder(periodicity, query.point, search.metric.norm);
    if (!ImageSteps(finder, query.limit).is_refused()) return;
    report(too_many_images);
    if (spoils) search.rows.spoil(query.row, 0);
  }

  SearchParameters<Scalar> search;
  Periodicity<Scalar> periodicity;
  const Point<Scalar>* sorted_points;
  bool spoils;
  Reporter<Atomics> report;
};

}  // namespace plesio::detail
