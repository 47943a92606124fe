// A CPU's filter: products of sketches stay in registers, and only those that pass are heard of.
#pragma once

#include <functional>

#include <plesio/detail/numeric.hpp>

namespace plesio::detail::vectors {

inline constexpr int panel_queries = 64;

/// The floats that a panel of this many queries takes, for each dimension.
inline int64_t panel_width(int64_t queries) {
  return queries <= 16 ? 16 : queries <= 32 ? 32 : panel_queries;
}

/// A few queries against many rows. The sketches of both are packed and row-major.
struct PanelFilter {
  const float* queries;
  int query_count;
  const float* rows;
  const float* upper_biases;
  int64_t row_count;
  int64_t depth;
  float* panel;       // Room for the queries, transposed.
  float* thresholds;  // [panel_queries], infinite past the last query.
  /// Gets each pair whose product plus bias is above its query's threshold, and returns a new one.
  const std::function<float(int query, int64_t row)>& visit;
};

void filter_by_simd(const PanelFilter& filter);

}  // namespace plesio::detail::vectors
