// What an audit checks of a search, and how it spoils rows.
#pragma once

#include "points/audit.hpp"
#include "points/search.hpp"

namespace plesio::detail {

template <class Scalar>
struct AuditedRows {
  PLESIO_INLINE int32_t faults(int32_t c) const {
    return query_faults == nullptr ? 0 : query_faults[c];
  }

  PLESIO_INLINE void spoil(int32_t c, int32_t worker, int32_t workers) const {
    const int64_t first = c == 0 ? 0 : queries.span(c).begin;
    for (int64_t row = first + worker; row < queries.next_row(c); row += workers) {
      rows.spoil(static_cast<int32_t>(row), k);
    }
  }

  Clouds<Scalar> queries;
  const int32_t* query_faults;
  Rows<Scalar> rows;
  int32_t k;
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
  Rows<Scalar> rows;
  int32_t k;
  bool spoils;
  Reporter<Atomics> report;
};

}  // namespace plesio::detail
