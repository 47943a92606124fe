// What the shared steps of this topic need from the native back end.
#pragma once

#include <plesio/detail/lanes/warp_intrinsics.hpp>
#include "runtime/cuda/launch.cuh"
#include "vectors/lanes.hpp"

namespace plesio::detail::vectors {

/// The sum over each `width` adjacent lanes, as a balanced tree of adjacent pairs.
template <class Scalar>
__device__ __forceinline__ Scalar sum_lanes(Scalar value, int width = warp_size) {
  for (int distance = 1; distance < width; distance *= 2) {
    value += __shfl_xor_sync(all_lanes, value, distance);
  }
  return value;
}

/// The same for many values at once. Each level of the tree also halves the values that a lane
/// holds, and so `sums[j]` ends as the sum of value j * Width + lane % Width.
template <int Width, class Scalar, int Count>
__device__ __forceinline__ void sum_lanes_of_each(Scalar (&sums)[Count]) {
  PLESIO_UNROLL
  for (int distance = 1; distance < Width; distance *= 2) {
    const bool odd = (lane_id() & distance) != 0;
    PLESIO_UNROLL
    for (int j = 0; j < Count / 2; ++j) {
      if (j >= Count / 2 / distance) break;
      const Scalar kept = odd ? sums[2 * j + 1] : sums[2 * j];
      const Scalar given = odd ? sums[2 * j] : sums[2 * j + 1];
      sums[j] = kept + __shfl_xor_sync(all_lanes, given, distance);
    }
  }
}

/// Elements that one instruction loads, from an address that is a multiple of their size or of 16.
template <class T, int Count>
struct alignas(sizeof(T) * Count < 16 ? sizeof(T) * Count : 16) Pack {
  /// Whether packs can start at `data` and at every multiple of `stride` after it.
  __host__ __device__ static bool fits(const T* data, int64_t stride) {
    return (reinterpret_cast<uintptr_t>(data) | stride * sizeof(T)) % alignof(Pack) == 0;
  }

  __device__ __forceinline__ static Pack at(const T* data) {
    using Word = std::conditional_t<alignof(Pack) == 16, uint4, uint2>;
    if constexpr (Count == 1) {
      return {{*data}};
    } else {
      Word words[sizeof(Pack) / sizeof(Word)];
      PLESIO_UNROLL
      for (size_t i = 0; i < sizeof(Pack) / sizeof(Word); ++i) {
        words[i] = reinterpret_cast<const Word*>(data)[i];
      }
      Pack pack;
      memcpy(&pack, words, sizeof pack);
      return pack;
    }
  }

  T values[Count];
};

/// See lanes.hpp. Lane l takes the components l, l + 32, ...
struct RowLanes {
  __device__ __forceinline__ bool leads() const { return lane_id() == 0; }

  template <class Body>
  __device__ __forceinline__ void each(int64_t count, const Body& body) const {
    for (int64_t c = lane_id(); c < count; c += warp_size) body(c);
  }

  template <class Term>
  __device__ __forceinline__ auto sum(int64_t count, const Term& term) const {
    decltype(term(int64_t{})) partial = 0;
#pragma unroll 4
    for (int64_t c = lane_id(); c < count; c += warp_size) partial += term(c);
    return sum_lanes(partial);
  }

  template <class Term>
  __device__ __forceinline__ void offsets(int64_t count, const Term& term, int32_t* to) const {
    int32_t before = 0;
    for (int64_t c = lane_id(); c - lane_id() < count; c += warp_size) {
      const int32_t own = c < count ? term(c) : 0;
      const int32_t after = before + warp_running_sum(own);
      if (c < count) to[c] = after - own;
      before = from_lane(after, warp_size - 1);
    }
  }
};

inline constexpr int step_warps = step_threads / warp_size;

template <class Step>
__global__ void __launch_bounds__(step_threads)
    for_each_row_kernel(int64_t count, const __grid_constant__ Step step) {
  const int64_t row = int64_t{blockIdx.x} * step_warps + warp_id();
  if (row < count) step(RowLanes{}, row);
}

template <class Step>
void for_each_row(const CudaDevice& device, const char* label, int64_t count, const Step& step) {
  device.launch(label, for_each_row_kernel<Step>, divide_up(count, step_warps), step_threads, 0,
                count, step);
}

}  // namespace plesio::detail::vectors
