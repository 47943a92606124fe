// Lanes on the native path. It needs no Kokkos header.
#pragma once

#include <plesio/detail/lanes/lanes.hpp>
#include <plesio/detail/lanes/warp_intrinsics.hpp>

#if defined(__CUDACC__)

namespace plesio::detail {

struct WarpLanes {
  static constexpr int held = 1;
  static constexpr bool is_serial = false;
  static constexpr bool has_cheap_votes = true;
  static constexpr bool is_native = true;

  template <class Body>
  __device__ __forceinline__ void each(const Body& body) const {
    body(lane_id());
  }

  __device__ __forceinline__ void sync() const { __syncwarp(); }

  template <class Test>
  __device__ __forceinline__ uint32_t vote(const Test& test) const {
    return ballot(test(lane_id()));
  }

  template <class Test>
  __device__ __forceinline__ bool any(const Test& test) const {
    return any_lane(test(lane_id()));
  }

  template <class Value>
  __device__ __forceinline__ auto min(const Value& value) const -> decltype(value(0)) {
    return warp_min(value(lane_id()));
  }

  template <class Value>
  __device__ __forceinline__ auto max(const Value& value) const -> decltype(value(0)) {
    return warp_max(value(lane_id()));
  }

  template <class Value>
  __device__ __forceinline__ auto sum(const Value& value) const -> decltype(value(0)) {
    return warp_sum(value(lane_id()));
  }

  template <class Value>
  __device__ __forceinline__ auto from(int lane, const Value& value) const -> decltype(value(0)) {
    return map_numbers(value(lane_id()), [&](auto number) { return from_lane(number, lane); });
  }

  template <class Source, class Value>
  __device__ __forceinline__ auto shuffle(const Source& source, const Value& value) const
      -> LaneValues<decltype(value(0)), held> {
    return {{from(source(lane_id()), value)}};
  }

  __device__ __forceinline__ static uint32_t count_up(uint32_t* counter, uint32_t by) {
    return atomicAdd_block(counter, by);
  }

  __device__ __forceinline__ int32_t uniform(int32_t value) const { return from_lane(value, 0); }
  __device__ __forceinline__ bool uniform(bool value) const { return any_lane(value); }
};

template <class Kernel>
inline constexpr int threads_of = Kernel::occupancy.warps_per_block* warp_size;

template <class Kernel>
inline constexpr int resident_blocks_of = blocks_that_fit(Kernel::occupancy.resident_warps /
                                                              Kernel::occupancy.warps_per_block,
                                                          Kernel::occupancy.warps_per_block);

template <class Kernel>
__global__ void __launch_bounds__(threads_of<Kernel>, resident_blocks_of<Kernel>)
    run_on_warps(const __grid_constant__ Kernel kernel, const Workers workers) {
  constexpr int warps = Kernel::occupancy.warps_per_block;
  __shared__ typename Kernel::Storage storage[warps];
  extern __shared__ __align__(16) std::byte scratch_of_warps[];
  let_checks_start();
  const int warp = uniform(warp_id());
  run_worker(kernel, WarpLanes{}, storage[warp], scratch_of_warps + warp * workers.bytes, workers,
             int64_t{blockIdx.x} * warps + warp);
}

template <class Kernel>
cudaError_t launch_on_warps(cudaStream_t stream, const Kernel& kernel, const Workers& workers) {
  constexpr int64_t warps = Kernel::occupancy.warps_per_block;
  if (workers.count == 0) return cudaSuccess;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(divide_up(workers.count, warps)));
  config.blockDim = dim3(threads_of<Kernel>);
  if (workers.spill == nullptr) {
    config.dynamicSmemBytes = workers.bytes * smaller(workers.count, warps);
  }
  config.stream = stream;
  return cudaLaunchKernelEx(&config, run_on_warps<Kernel>, kernel, workers);
}

}  // namespace plesio::detail

#endif
