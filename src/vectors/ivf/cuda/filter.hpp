// The native filter for large batches: finds, on tensor cores, the codes that may improve on each
// query's best so far, and measures only those.
#pragma once

#include "runtime/cuda/device.hpp"
#include "vectors/ivf/groups.hpp"
#include "vectors/ivf/plan.hpp"
#include "vectors/ivf/scan.hpp"

namespace plesio::detail::ivf {

/// The codes that passed, in no order. A count above the capacity asks for a full scan.
struct Survivors {
  PLESIO_INLINE bool overflowed(int64_t query) const { return counts[query] > capacity; }

  int32_t* counts = nullptr;    // [query]
  Neighbor* entries = nullptr;  // [query][capacity]
  int32_t capacity = 0;
};

/// Four components in half precision.
using Quad = uint2;

/// A code passes if product * unscale + term <= limit - base.
struct QueryTest {
  float unscale;
  float limit;
};

/// Some blocks of one list, and the places of the probes of that list once they are grouped.
struct ListTile {
  int32_t first_entry;
  int32_t size;  // From the first of these blocks to the list's end.
  RowRange probes;
};

class ListFilter {
 public:
  ListFilter(Carver& carver, const CudaDevice& device, const Search& search, const SearchPlan& plan,
             int64_t queries);

  /// Goes through the probes after the plan's seeds. `best` holds the k best of those.
  Survivors run(const CudaDevice& device, const Scan& scan, const Neighbor* best) const;

 private:
  const IvfStore& store_;
  int32_t seed_probes_;
  int quads_;
  int64_t most_tiles_;
  Quad* codebooks_;  // [symbol][quad]
  Quad* queries_;    // [query][quad]
  QueryTest* tests_;
  Grouper grouper_;
  ListTile* tiles_;
  int32_t* tile_count_;
  Survivors survivors_;
};

}  // namespace plesio::detail::ivf
