// A warp behind the interface of the portable Lanes, for kernels that both back ends share.
#pragma once

#include <cstddef>

#include "core/cuda/device.hpp"
#include "core/cuda/warp.cuh"
#include "core/sort_network.hpp"

namespace plesio::detail {

struct WarpLanes {
  template <class Index, class Body>
  __device__ __forceinline__ void each(Index count, const Body& body) const {
    __syncwarp();
    for (Index i = lane_id(); i < count; i += warp_size) body(i);
    __syncwarp();
  }

  template <class Body>
  __device__ __forceinline__ void each_in(uint32_t mask, const Body& body) const {
    __syncwarp();
    if (has_this_lane(mask)) body(lane_id());
    __syncwarp();
  }

  template <class Test>
  __device__ __forceinline__ uint32_t vote(int count, const Test& test) const {
    return ballot(lane_id() < count && test(lane_id()));
  }

  template <class Make>
  __device__ __forceinline__ uint32_t min(int count, const Make& value) const {
    return warp_min(lane_id() < count ? value(lane_id()) : ~0U);
  }

  __device__ __forceinline__ std::byte* scratch() const {
    extern __shared__ __align__(16) std::byte shared[];
    return shared;
  }
};

/// Sorts `count` values in shared or global memory.
template <class Values>
__device__ void warp_sort(Values values, uint32_t count) {
  __syncwarp();
  sort_values(WarpLanes{}, values, count);
}

template <class Kernel>
__global__ void __launch_bounds__(warp_size) lanes_kernel(const __grid_constant__ Kernel kernel) {
  kernel(WarpLanes{}, blockIdx.x, gridDim.x);
}

/// Runs `kernel(lanes, worker, workers)` once for each worker.
template <class Kernel>
void launch_lanes(const CudaDevice& device, const char* label, int64_t workers,
                  size_t scratch_bytes, const Kernel& kernel) {
  device.launch(label, lanes_kernel<Kernel>, workers, warp_size, scratch_bytes, kernel);
}

}  // namespace plesio::detail
