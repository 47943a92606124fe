// The native kernels that measure pairs exactly and keep the best.
#pragma once

#include "vectors/cuda/filter.hpp"

namespace plesio::detail::vectors {

/// The buffers of the warps that select. A direct scan of fewer queries than warps cuts each
/// query's rows into parts, and merges the parts' lists afterwards.
template <class Scalar>
struct SelectBuffers {
  SelectBuffers(Carver& carver, const DeviceTraits& device, const TileShape& shape);

  int warps;
  int most_parts;
  uint32_t capacity;          // Of each warp's buffer.
  Entry<Scalar>* spilled;     // [warp][capacity], if that is too much for shared memory.
  Entry<Scalar>* part_lists;  // [warp][k]
  int32_t* overflowed;        // How many queries need a direct scan, and then their slots.
};

/// Measures every pair. For Half, float and double.
template <class Value>
void scan_rows(const CudaDevice& device, const Pairs<Value>& pairs,
               const SelectBuffers<Widened<Value>>& buffers);

/// Measures the survivors, and every row for a query whose survivors did not fit.
template <class Value>
void rerank(const CudaDevice& device, const Pairs<Value>& pairs, const Survivors& survivors,
            const SelectBuffers<Widened<Value>>& buffers);

}  // namespace plesio::detail::vectors
