// When a ball holds much of its cloud, the first points in index order fill a query's row long
// before a tree could. Only the device knows whether that is so, so a sample of the queries tries,
// and if most succeed, all try. A query that meets too few points gives up and is left to the tree.
#pragma once

#include "tree/parameters.hpp"

namespace plesio::detail {

struct PrefixScanCounts {
  int32_t sample_successes;
  int32_t unfinished;
};

template <class Scalar, class Atomics>
struct PrefixScan {
  static constexpr int32_t sample_size = 128;
  static constexpr int64_t points_per_hit = 128;  // Where a scan and the tree cost about the same.

  /// Whether the query's row is complete.
  template <class Emit>
  PLESIO_INLINE bool scan(const Query<Scalar>& query, int32_t& hits, const Emit& emit) const {
    constexpr int grace = 8;  // The hits for which it gets credit in advance.
    if (!query.can_match()) return true;
    const Cloud<Scalar> cloud = search.points[query.cloud];
    constexpr int group = 8;  // Loads in flight.
    for (int64_t base = 0; base < cloud.size && hits < search.kept; base += group) {
      if (base >= (hits + grace) * points_per_hit) return false;
      Scalar distances[group];
      for (int i = 0; i < group; ++i) {
        const auto index = static_cast<int32_t>(smaller<int64_t>(base + i, cloud.size - 1));
        distances[i] = squared_distance(query.point, cloud.load(index));
      }
      PLESIO_UNROLL
      for (int i = 0; i < group; ++i) {
        const auto index = static_cast<int32_t>(base + i);
        if (distances[i] <= query.limit && index < cloud.size && hits < search.kept &&
            !search.excludes(query.point.index, index)) {
          emit(hits++, Candidate<Scalar>{index, distances[i]});
        }
      }
    }
    return true;
  }

  /// It has no early exit, which would make each load wait for the one before.
  PLESIO_INLINE bool is_promising(const Query<Scalar>& query) const {
    constexpr int32_t tried = 2 * points_per_hit;
    const Cloud<Scalar> cloud = search.points[query.cloud];
    if (!query.can_match() || cloud.size <= tried) return true;
    int32_t hits = 0;
    for (int32_t base = 0; base < tried; base += 32) {
      PLESIO_UNROLL
      for (int i = 0; i < 32; ++i) {
        hits += squared_distance(query.point, cloud.load(base + i)) <= query.limit;
      }
    }
    // The tree is quick, too, unless a ball holds many times the neighbors wanted.
    const int64_t in_ball = int64_t{hits} * cloud.size / tried;
    return hits >= smaller(search.kept, 3) && in_ball >= int64_t{16} * search.kept;
  }

  PLESIO_INLINE void try_sample(int64_t sample) const {
    const auto position = static_cast<int32_t>(sample * search.queries.rows / sample_size);
    if (is_promising(search.query(position))) Atomics::add(&counts->sample_successes, 1);
  }

  PLESIO_INLINE void try_query(int32_t row) const {
    finished[row] = false;
    if (counts->sample_successes < sample_size / 2) {
      if (row == 0) counts->unfinished = search.queries.rows;
      return;
    }
    const auto emit = [&](int32_t j, const Candidate<Scalar>& hit) {
      search.rows.set(row, j, hit);
    };
    int32_t hits = 0;
    if (!scan(search.query(row), hits, emit)) {
      Atomics::add(&counts->unfinished, 1);
      return;
    }
    for (int32_t j = hits; j < search.kept; ++j) emit(j, Candidate<Scalar>::none());
    search.rows.set_count(row, hits);
    finished[row] = true;
  }

  PLESIO_INLINE void operator()(int64_t item) const {
    is_sample ? try_sample(item) : try_query(static_cast<int32_t>(item));
  }

  SearchParameters<Scalar> search;
  PrefixScanCounts* counts;
  bool* finished;
  bool is_sample;
};

/// Writes the rows that it can, and says which in `finished`.
template <class Device, class Scalar>
void scan_prefixes(const Device& device, const SearchParameters<Scalar>& search,
                   PrefixScanCounts* counts, bool* finished) {
  using Step = PrefixScan<Scalar, typename Device::Atomics>;
  device.clear(counts, sizeof(PrefixScanCounts));
  device.for_each("plesio::sample_prefixes", Step::sample_size,
                  Step{search, counts, finished, true});
  device.for_each("plesio::scan_prefixes", search.queries.rows,
                  Step{search, counts, finished, false});
}

}  // namespace plesio::detail
