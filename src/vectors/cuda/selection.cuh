#pragma once

#include <plesio/detail/lanes/warp.hpp>
#include "select/top_k.hpp"
#include "vectors/pairs.hpp"

namespace plesio::detail::vectors {

static __device__ const WarpLanes this_warp;

/// A TopK for native kernels, in which each thread speaks for its own lane.
template <class Scalar>
class Selection {
  using Neighbor = Entry<Scalar>;

 public:
  __device__ Selection(Neighbor* buffer, uint32_t capacity, int32_t k, Neighbor bound)
      : best_(this_warp, k, {buffer, capacity, false}, bound) {}

  __device__ Scalar worst_key() const { return best_.worst().key; }

  /// Starts from a list that `store` wrote.
  __device__ void resume(const Neighbor* list) {
    best_.resume([&](uint32_t j) { return list[j]; });
  }

  __device__ __forceinline__ void offer(const Neighbor& entry) {
    best_.add(ballot(entry < best_.worst()), [&](int) { return entry; });
  }

  /// Loads each entry while the one before is offered.
  template <class At>
  __device__ __forceinline__ void offer_all(uint32_t count, const At& at) {
    const auto load = [&](uint32_t first) {
      return first + lane_id() < count ? at(first + lane_id()) : Neighbor::none();
    };
    Neighbor next = load(0);
    for (uint32_t first = 0; first < count; first += warp_size) {
      const Neighbor entry = next;
      next = load(first + warp_size);
      offer(entry);
    }
  }

  /// Writes k entries, best first.
  __device__ void store(Neighbor* list) {
    best_.finish([&](uint32_t j, const Neighbor& entry) { list[j] = entry; });
  }

 private:
  TopK<WarpLanes, Neighbor> best_;
};

}  // namespace plesio::detail::vectors
