#pragma once

#include "vectors/rows.hpp"

namespace plesio::detail::vectors {

/// One of a query's lists. A query with fewer lists than probes gets empty ones.
struct alignas(16) Probe {
  int32_t list = 0;
  int32_t size = 0;
  int32_t first_entry = 0;  // In the directory.
  float base = 0;           // The key of the list's centroid.
};

/// Lays each query's lists end to end, and numbers their vectors through. An item is one probe of
/// one query.
struct ProbedRows {
  PLESIO_INLINE bool given() const { return probes != nullptr; }

  PLESIO_INLINE int32_t slot_of(int32_t item) const { return item / per_query; }

  PLESIO_INLINE RowRange numbers_of(int64_t item) const {
    return {starts[item], starts[item] + probes[item].size};
  }

  PLESIO_INLINE int32_t count(int64_t slot) const {
    return numbers_of((slot + 1) * per_query - 1).end;
  }

  /// For a directory whose entries are rows.
  PLESIO_INLINE int32_t row(int64_t slot, int32_t number) const {
    const int32_t* own = starts + slot * per_query;
    const int32_t p =
        partition_point(1, per_query, [&](int32_t i) { return own[i] <= number; }) - 1;
    return directory[probes[slot * per_query + p].first_entry + (number - own[p])];
  }

  const Probe* probes = nullptr;    // [slot][per_query], best first.
  const int32_t* starts = nullptr;  // Likewise: the number of each list's first vector.
  int32_t per_query = 0;
  const int32_t* directory = nullptr;
};

}  // namespace plesio::detail::vectors
