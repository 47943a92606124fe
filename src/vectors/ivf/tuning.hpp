// The thresholds of k-means and the inverted indexes. None of them changes a result.
#pragma once

#include <cstdint>

namespace plesio::detail::ivf::limits {

// Vectors that are encoded, moved or copied at once.
inline constexpr std::int64_t host_page_rows = 1 << 14;
inline constexpr std::int64_t device_page_rows = 1 << 18;

// Up to this many queries x lists x dimensions, a device ranks all centroids side by side,
inline constexpr double ranked_values = 1 << 24;
// or up to this many if it can sort them instead.
inline constexpr double ranked_beside_sort_values = 1 << 21;
// It sorts them up to this many,
inline constexpr double sorted_values = 1 << 29;
// and beyond that if there are no more lists than this for each probe.
inline constexpr std::int64_t sorted_lists_per_probe = 8;

// A query's lists are cut into parts so that there are this many tasks for each processor,
inline constexpr std::int64_t device_tasks_per_processor = 8;
// as long as a part keeps this many codes, which pay for its look-up table,
inline constexpr std::int64_t fewest_part_codes = 1024;
// and so that no part of a single long list has more than this many.
inline constexpr std::int64_t most_part_codes = 1 << 16;

// The native filter decodes whole lists, which pays from this many queries for each list on,
inline constexpr std::int64_t filter_queries_per_list = 12;
// unless it must measure a large share of the probed codes. The scan's tables grow with the
// dimensions, so this counts codes x dimensions, with 128 dimensions at least.
inline constexpr std::int64_t filter_values_per_neighbor = 48 << 7;
// A filter's thresholds come from this share of the probed lists, but no more than their square
// root,
inline constexpr std::int64_t least_probes_per_seed = 8;
// and from at least this many for each neighbor.
inline constexpr std::int64_t seed_rows_per_neighbor = 16;

// Of whole vectors, the native filter reads half as many bytes as a scan. That pays for its
// launches from this many probed components on.
inline constexpr double flat_filter_values = 3 << 26;
// The portable one sketches the lists anew, which pays from this many queries for each on.
inline constexpr double sketch_queries_per_list = 1.5;

}  // namespace plesio::detail::ivf::limits
