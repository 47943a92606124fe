// The choices of one search of IVF-PQ.
#pragma once

#include "vectors/ivf/ivf.hpp"

namespace plesio::detail::ivf {

struct SearchPlan {
  int32_t k = 0;  // The candidates that a scan keeps: no more than the probed lists can hold.
  int parts = 1;
  int32_t fewest_part_blocks = 1;
  bool filters = false;
};

/// Throws Error if a forced method is not available.
SearchPlan plan_search(const DeviceTraits& device, const Search& search);

/// How many terms the filter must compute, because the index keeps none.
int64_t missing_terms(const IvfStore& store);

/// A back end's kernels for one tile of queries, and their buffers:
///
///     Scanner(carver, device, search, plan, queries)
///     run(device, scan, best)                      each query's k best, sorted
///     select(device, from, count, queries, k, to)  the same among `count` given entries for each
template <class AnyDevice>
class Scanner;

}  // namespace plesio::detail::ivf
