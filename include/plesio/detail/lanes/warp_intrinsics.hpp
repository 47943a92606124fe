// Warp-wide building blocks. Every lane of a full warp must call them together.
#pragma once

#include <algorithm>

#include <plesio/detail/numeric.hpp>

#if defined(__CUDACC__)

namespace plesio::detail {

inline constexpr int warp_size = 32;
inline constexpr uint32_t all_lanes = 0xffffffff;

/// For launch bounds, which ptxas ignores with a warning if a multiprocessor cannot hold them.
constexpr int blocks_that_fit(int blocks, [[maybe_unused]] int warps) {
#if __CUDA_ARCH__ == 750
  return std::min({blocks, 16, 32 / warps});
#elif __CUDA_ARCH__ == 860 || __CUDA_ARCH__ == 870
  return std::min({blocks, 16, 48 / warps});
#else
  return blocks;
#endif
}

/// Lets a check that follows in the stream run beside this kernel. See `CudaDevice::check_each`.
__device__ __forceinline__ void let_checks_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

__device__ __forceinline__ int lane_id() {
  return static_cast<int>(threadIdx.x % warp_size);
}

/// The warp's number in its block.
__device__ __forceinline__ int warp_id() {
  return static_cast<int>(threadIdx.x / warp_size);
}

__device__ __forceinline__ uint32_t ballot(bool vote) {
  return __ballot_sync(all_lanes, vote);
}

__device__ __forceinline__ bool any_lane(bool vote) {
  return __any_sync(all_lanes, vote) != 0;
}

template <class T>
__device__ __forceinline__ T from_lane(T value, int lane) {
  return __shfl_sync(all_lanes, value, lane);
}

/// For a value that all lanes share. Once the compiler knows that, it drops its checks for
/// divergence from every loop that the value steers.
template <class T>
__device__ __forceinline__ T uniform(T value) {
  return from_lane(value, 0);
}

__device__ __forceinline__ bool has_this_lane(uint32_t mask) {
  return (mask >> lane_id() & 1) != 0;
}

/// How many lanes of `mask` come before this one.
__device__ __forceinline__ int rank_in(uint32_t mask) {
  return __popc(mask & ((1U << lane_id()) - 1));
}

template <class T>
__device__ __forceinline__ T warp_min(T value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<T, uint32_t> || std::is_same_v<T, int32_t>) {
    return __reduce_min_sync(all_lanes, value);
  } else if constexpr (std::is_same_v<T, float>) {
    // Signed integers order as floats do once the other bits of negative ones are flipped.
    const auto flip = [](int32_t bits) { return bits ^ (bits >> 31 & largest<int32_t>); };
    return __int_as_float(flip(warp_min(flip(__float_as_int(value)))));
  } else if constexpr (std::is_same_v<T, uint64_t>) {
    const auto high = static_cast<uint32_t>(value >> 32);
    const uint32_t least = warp_min(high);
    return uint64_t{least} << 32 | warp_min(high == least ? static_cast<uint32_t>(value) : ~0U);
  } else
#endif
  {
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
      value = smaller(value, __shfl_xor_sync(all_lanes, value, distance));
    }
    return value;
  }
}

template <class T>
__device__ __forceinline__ T warp_max(T value) {
  if constexpr (std::is_integral_v<T>) {
    return ~warp_min(static_cast<T>(~value));
  } else {
    return -warp_min(-value);
  }
}

template <class T>
__device__ __forceinline__ T warp_sum(T value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<T, int32_t>) {
    return __reduce_add_sync(all_lanes, value);
  } else
#endif
  {
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
      value += __shfl_xor_sync(all_lanes, value, distance);
    }
    return value;
  }
}

__device__ __forceinline__ uint32_t warp_or(uint32_t bits) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(all_lanes, bits);
#else
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    bits |= __shfl_xor_sync(all_lanes, bits, distance);
  }
  return bits;
#endif
}

/// The sum over this lane and those before it.
__device__ __forceinline__ int32_t warp_running_sum(int32_t value) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const int32_t earlier = __shfl_up_sync(all_lanes, value, distance);
    value += lane_id() >= distance ? earlier : 0;
  }
  return value;
}

}  // namespace plesio::detail

#endif
