#pragma once

#include <plesio/detail/array.hpp>

namespace plesio {

/// The caller's own Views as the results of `knn` or `ball_query`, in any layout:
///
///     plesio::knn(exec, points, queries, k, plesio::NeighborViews{.indices = mine});
///
/// With queries [cloud][point][coordinate], a View may have [cloud][point] in place of [query].
struct NeighborViews {
  /// [query][k] of 32- or 64-bit integers.
  detail::Array indices = {};
  /// Optional: [query][k] in the points' precision.
  detail::Array squared_distances = {};
  /// Optional: [query] of 32- or 64-bit integers.
  detail::Array counts = {};
  /// Optional: one 32-bit integer, as a rank-0 View. See `plesio::check_status`.
  detail::Array status = {};
  /// Optional: [query][k] of `Shift`. They are zero unless the index has a periodic Cell.
  detail::Array shifts = {};
};

}  // namespace plesio
