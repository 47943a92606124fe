// The native kernels that scan lists with look-up tables, and keep the best.
#pragma once

#include "vectors/ivf/cuda/filter.hpp"

namespace plesio::detail::ivf {

/// A block of threads takes one task: one part of one query's lists. What does not fit in shared
/// memory lies here instead. If that is the table, a block takes several tasks in turn.
struct ScanBuffers {
  ScanBuffers(Carver& carver, const CudaDevice& device, const IvfShape& shape,
              const SearchPlan& plan, int64_t queries);

  int64_t blocks;
  int warps;
  uint32_t capacity;     // Of each warp's selection.
  Neighbor* selections;  // [block][warp][capacity]
  float* tables;         // [block][entry]
  Neighbor* part_lists;  // [task][k]
};

/// Writes each query's k best. Given `redo`, only for the queries that overflowed there.
void scan_lists(const CudaDevice& device, const Scan& scan, const ScanBuffers& buffers,
                const Survivors& redo, Neighbor* best);

/// Writes the k best of each query's `count` entries.
void select_best(const CudaDevice& device, const Neighbor* from, int64_t count, int64_t queries,
                 int32_t k, const ScanBuffers& buffers, Neighbor* best);

/// The same of its survivors, unless they overflowed.
void select_survivors(const CudaDevice& device, const MeasuredSurvivors& survivors, int64_t queries,
                      int32_t k, const ScanBuffers& buffers, Neighbor* best);

}  // namespace plesio::detail::ivf
