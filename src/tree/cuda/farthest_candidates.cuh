// A group of points' candidate for the next pick of farthest point sampling.
#pragma once

#include <plesio/detail/lanes/warp_intrinsics.hpp>
#include "tree/sampling/job.hpp"

namespace plesio::detail {

/// The largest of a warp's clearances, by way of their bits.
template <class Scalar>
__device__ __forceinline__ Scalar largest_clearance(Scalar clearance) {
  if constexpr (std::is_same_v<Scalar, float>) {
#if __CUDA_ARCH__ >= 800
    return __int_as_float(__reduce_max_sync(all_lanes, __float_as_int(clearance)));
#else
    return warp_max(clearance);
#endif
  } else {
    constexpr uint64_t sign = uint64_t{1} << 63;
    return bit_cast<Scalar>(warp_max(bit_cast<uint64_t>(clearance) ^ sign) ^ sign);
  }
}

template <class Scalar>
struct alignas(16) FarthestCandidate {
  __device__ __forceinline__ static FarthestCandidate none() {
    return {no_clearance<Scalar>, 0, largest<int32_t>, 0};
  }

  /// Takes in a point whose index is above all before it.
  __device__ __forceinline__ void append(Scalar other_clearance, int32_t other_index) {
    runner_up = fmax(runner_up, fmin(clearance, other_clearance));
    if (other_clearance > clearance) index = other_index;
    clearance = fmax(clearance, other_clearance);
  }

  __device__ __forceinline__ void join(const FarthestCandidate other) {
    if (other.clearance == clearance) index = smaller(index, other.index);
    append(other.clearance, other.index);
    runner_up = fmax(runner_up, other.runner_up);
    finite += other.finite;
  }

  /// The join of all lanes' candidates.
  __device__ __forceinline__ FarthestCandidate of_warp() const {
    const Scalar most = largest_clearance(clearance);
    const int32_t first = warp_min(clearance == most ? index : largest<int32_t>);
    return {most, largest_clearance(index == first ? runner_up : fmax(clearance, runner_up)), first,
            warp_sum(finite)};
  }

  Scalar clearance;  // The largest in the group.
  Scalar runner_up;  // No other point of the group has a larger one. At least zero.
  int32_t index;     // The first point that has the largest.
  int32_t finite;    // How many points of the group are.
};

}  // namespace plesio::detail
