// The thresholds of k-means and IVF-PQ. None of them changes a result.
#pragma once

#include <cstdint>

namespace plesio::detail::ivf::limits {

// Vectors that are encoded, moved or copied at once.
inline constexpr std::int64_t host_page_rows = 1 << 14;
inline constexpr std::int64_t device_page_rows = 1 << 18;

// Up to this many queries x lists x dimensions, a device measures all centroids side by side.
inline constexpr std::int64_t direct_probing_values = 1 << 24;

// A query's lists are cut into parts so that there are this many tasks for each processor,
inline constexpr std::int64_t device_tasks_per_processor = 8;
// as long as a part keeps this many codes, which pay for its look-up table,
inline constexpr std::int64_t fewest_part_codes = 1024;
// and so that no part of a single long list has more than this many.
inline constexpr std::int64_t most_part_codes = 1 << 16;

// The native filter decodes each list once, which pays from this many queries for each list on.
inline constexpr std::int64_t filter_queries_per_list = 12;
// Its thresholds come from a scan of this many codes for each neighbor.
inline constexpr std::int64_t seed_codes_per_neighbor = 16;

}  // namespace plesio::detail::ivf::limits
