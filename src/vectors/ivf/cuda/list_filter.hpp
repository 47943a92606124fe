// The native filter of both kinds of inverted index: flat search's two sweeps on tensor cores, over
// one list and its queries at a time. The sample is each query's first lists.
#pragma once

#include "vectors/cuda/filter.hpp"
#include "vectors/ivf/list_tiles.hpp"

namespace plesio::detail::ivf {

/// Their `rows` are left to whoever records them.
Survivors carve_survivors(Carver& carver, const IvfLists& lists, int64_t queries, int32_t probes,
                          int32_t k);

class ListFilter {
 public:
  /// With k = 0, it lists all within a limit.
  ListFilter(Carver& carver, const IvfLists& lists, int64_t queries, int32_t probes, int32_t k);

  const ProbeGrouper& grouper() const { return grouper_; }

  struct Queries {
    int64_t count;
    Sketches<Half> sketches;
    const QueryBound* bounds;
    double limit = infinity<double>;  // The largest key that counts.
  };

  /// The two Sources differ in their biases; see list_loader.cuh. It is defined in list_filter.cuh.
  template <class Source>
  void run(const CudaDevice& device, const GroupedProbes& grouped, const Queries& queries,
           const Source& lower, const Source& upper, const Survivors& survivors) const;

 private:
  int32_t k_;
  int32_t seed_rows_;
  int groups_;
  bool halves_lists_;  // A whole one would be a far larger sample than is needed.
  int tiles_per_set_;  // A block fills one set of 32 groups from this many tiles of rows.
  ProbeGrouper grouper_;
  uint32_t* maxima_;  // [slot][groups_]
  float* thresholds_;
};

}  // namespace plesio::detail::ivf
