// The native filter of IVF-PQ, for large batches: codes are decoded to half on their way to the
// tensor cores, and only those that pass are measured.
#pragma once

#include "vectors/ivf/cuda/list_filter.hpp"
#include "vectors/ivf/plan.hpp"
#include "vectors/ivf/scan.hpp"

namespace plesio::detail::ivf {

/// Four components in half precision. Each subquantizer's last quad is filled with zeros.
using Quad = uint2;

/// The `rows` of these survivors are null.
struct MeasuredSurvivors : Survivors {
  Neighbor* entries = nullptr;  // [query][capacity]
};

class CodeFilter {
 public:
  CodeFilter(Carver& carver, const Search& search, const SearchPlan& plan, int64_t queries);

  MeasuredSurvivors run(const CudaDevice& device, const Scan& scan) const;

 private:
  const IvfStore& store_;
  ListFilter filter_;
  Sketches<Half> queries_;
  QueryBound* bounds_;
  Quad* codebooks_;  // [quad][symbol]
  float* terms_;     // [block][slot] if the index should have them and has none; else 32 zeros.
  int32_t* starts_;
  Neighbor* entries_;
};

}  // namespace plesio::detail::ivf
