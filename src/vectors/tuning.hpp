// The thresholds of vector search and GEMV. None of them changes a search's answer.
#pragma once

#include <cstdint>

namespace plesio::detail::vectors::tuning {

// With less than this, a direct scan beats the filter.
inline constexpr std::int64_t filter_queries_native = 3;  // Unless the rows have a sketch already.
inline constexpr std::int64_t filter_queries_portable = 8;
inline constexpr std::int64_t filter_rows_per_neighbor = 8;
inline constexpr std::int64_t filter_values = 1 << 22;  // Queries x rows x dimensions.

// Measuring one survivor costs as much as filtering this many rows on tensor cores.
inline constexpr double survivor_cost = 550;

// The portable back end's tile. On a host, the sketches of its rows stay in the last cache.
inline constexpr std::int64_t host_tile_queries = 4096;
inline constexpr std::int64_t host_tile_values = 1 << 20;
inline constexpr std::int64_t device_tile_queries = 4096;
inline constexpr std::int64_t device_tile_rows = 16384;

// The native GEMV of a row-major matrix: elements in flight per thread, and threads per block. From
// a size on, half as many threads take two rounds each.
inline constexpr int gemv_round = 8;
inline constexpr int gemv_threads = 256;
inline constexpr std::int64_t gemv_elements_for_two_rounds = 3 << 20;

// Of a column-major matrix, a block reads whole cache lines unless that leaves fewer blocks.
inline constexpr int gemv_fewest_strips = 32;

// A range search starts with room for this many matches, and runs again if there are more.
inline constexpr std::int64_t guessed_matches_per_query = 256;
inline constexpr std::int64_t most_guessed_matches = 1 << 22;

// Host memory goes to a device in pages, and each page through pinned memory in chunks.
inline constexpr std::int64_t upload_page_bytes = 16 << 20;
inline constexpr std::int64_t upload_chunk_bytes = 2 << 20;

}  // namespace plesio::detail::vectors::tuning
