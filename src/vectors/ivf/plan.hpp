// The choices of one search.
#pragma once

#include "vectors/ivf/ivf.hpp"

namespace plesio::detail::ivf {

struct SearchPlan {
  int32_t k = 0;  // The candidates that a scan keeps: no more than the probed lists can hold.
  bool probes_directly = false;
  int parts = 1;
  int32_t fewest_part_blocks = 1;
  bool filters = false;
  int32_t seed_probes = 0;  // The first lists, which the filter leaves to a scan.
};

/// Throws Error if a forced method is not available.
SearchPlan plan_search(const DeviceTraits& device, const Search& search);

/// The filter takes residuals as up to this many groups of four components. Each subquantizer's
/// last group is filled with zeros.
inline constexpr int most_filtered_quads = 64;

PLESIO_INLINE int quads_per_subquantizer(const IvfShape& shape) {
  return (shape.width() + 3) / 4;
}

/// A back end's kernels for one tile of queries, and their buffers:
///
///     Scanner(carver, device, search, plan, queries)
///     run(device, scan, best)                      each query's k best, sorted
///     select(device, from, count, queries, k, to)  the same among `count` given entries for each
template <class AnyDevice>
class Scanner;

}  // namespace plesio::detail::ivf
