// Warp reductions over entries. Ranks are never negative, so their bits order as they do.
#pragma once

#include "core/cuda/warp.cuh"
#include "core/entry.hpp"

namespace plesio::detail {

/// The lane of `lanes`, which must not be empty, that holds the least entry.
template <class Scalar>
__device__ __forceinline__ int lane_of_least(const Entry<Scalar>& entry, uint32_t lanes) {
  const bool takes_part = (lanes >> lane_id() & 1) != 0;
  const Bits<Scalar> rank = takes_part ? bit_cast<Bits<Scalar>>(entry.rank) : largest<Bits<Scalar>>;
  const bool has_least_rank = rank == warp_min(rank) && takes_part;
  const uint32_t index = has_least_rank ? entry.index : largest<uint32_t>;
  return 31 - __clz(static_cast<int>(ballot(index == warp_min(index))));
}

/// An entry that no lane's exceeds. Its rank and index may come from different lanes.
template <class Scalar>
__device__ __forceinline__ Entry<Scalar> upper_bound(const Entry<Scalar>& entry) {
  return {warp_max(entry.index), bit_cast<Scalar>(warp_max(bit_cast<Bits<Scalar>>(entry.rank)))};
}

}  // namespace plesio::detail
