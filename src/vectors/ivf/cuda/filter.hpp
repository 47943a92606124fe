// The native filter of IVF-PQ, for large batches: codes are decoded to half on their way to the
// tensor cores, and only those that pass are measured.
#pragma once

#include <optional>

#include "vectors/ivf/cuda/list_filter.hpp"
#include "vectors/ivf/plan.hpp"
#include "vectors/ivf/scan.hpp"

namespace plesio::detail::ivf {

/// Four components in half precision. Each subquantizer's last quad is filled with zeros.
using Quad = uint2;

/// The `rows` of these survivors are null.
struct MeasuredSurvivors : Survivors {
  Neighbor* entries = nullptr;  // [query][capacity]
  bool follow_seeds = false;    // They come from the lists after those that were scanned.
};

/// A code passes if its product plus `weight` times its term is above the threshold.
struct ProbeTest {
  float weight;
  float threshold;
};

/// Codes that fit in registers have a kernel of their own; see narrow_filter.cuh.
class CodeFilter {
 public:
  CodeFilter(Carver& carver, const Search& search, const SearchPlan& plan, int64_t queries);

  /// How many of each query's first lists must be scanned for `run`, into `best`.
  int32_t seed_probes() const { return seed_probes_; }

  MeasuredSurvivors run(const CudaDevice& device, const Scan& scan, const Neighbor* best) const;

 private:
  const IvfStore& store_;
  std::optional<ListFilter> wide_;
  std::optional<ProbeGrouper> narrow_;
  int32_t seed_probes_ = 0;
  ProbeTest* tests_ = nullptr;  // [item]

  Sketches<Half> queries_;
  QueryBound* bounds_;
  Quad* codebooks_;
  float* terms_;  // [block][slot] if the index should have them and has none; else 32 zeros.
  int32_t* starts_;
  MeasuredSurvivors survivors_;
};

}  // namespace plesio::detail::ivf
