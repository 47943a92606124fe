// The plain types of farthest point sampling. They need no Kokkos header.
#pragma once

#include <plesio/detail/array.hpp>
#include <plesio/options.hpp>

namespace plesio {

/// Bad `counts` and `starts` are treated as bad lengths are; see `plesio::batch`.
struct SamplingOptions {
  /// Optional: [cloud] of integers from 0 to the call's `count`. Cloud c gets at most `counts(c)`.
  detail::Array counts = {};
  /// Optional: [cloud] of integers. Cloud c begins with its point `starts(c)`, and not with point
  /// 0.
  detail::Array starts = {};
  Backend backend = Backend::automatic;
  /// `tree` skips what a pick cannot affect, in up to 3 dimensions. The picks are the same.
  Method method = Method::automatic;
  /// Where temporaries come from. Without one, the call may allocate, and wait for the device.
  Workspace* workspace = nullptr;
};

/// The caller's own Views as the results of `farthest_points`, in any layout.
struct SampleViews {
  /// [cloud][count] of 32- or 64-bit integers. For a single cloud, [count] will do.
  detail::Array indices = {};
  /// Optional: [cloud] of 32- or 64-bit integers. For a single cloud, a rank-0 View will do.
  detail::Array counts = {};
  /// Optional: one 32-bit integer, as a rank-0 View. See `plesio::check_status`.
  detail::Array status = {};
};

}  // namespace plesio
