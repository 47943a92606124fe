#pragma once

#include "core/cuda/lanes.cuh"
#include "core/cuda/warp.cuh"
#include "vectors/pairs.hpp"

namespace plesio::detail::vectors {

/// The k best entries that a warp is offered. They are appended to a buffer, in shared or global
/// memory, which is sorted and cut only when it fills.
template <class Scalar>
class WarpSelection {
 public:
  /// Takes only entries before `bound`. The capacity must be at least k + 32.
  __device__ WarpSelection(Entry<Scalar>* buffer, uint32_t capacity, uint32_t k,
                           Entry<Scalar> bound)
      : buffer_(buffer), capacity_(capacity), k_(k), bound_(bound) {}

  __device__ Scalar worst_key() const { return bound_.key; }

  /// Starts from a list that `store` wrote.
  __device__ void resume(const Entry<Scalar>* list) {
    for (uint32_t j = lane_id(); j < k_; j += warp_size) buffer_[j] = list[j];
    size_ = k_;
  }

  /// One entry from each lane.
  __device__ __forceinline__ void offer(const Entry<Scalar>& entry) {
    const bool takes = entry < bound_;
    const uint32_t votes = ballot(takes);
    if (votes == 0) return;
    if (takes) buffer_[size_ + rank_in(votes)] = entry;
    size_ += __popc(votes);
    if (size_ + warp_size > capacity_) cut();
  }

  /// Writes k entries, best first.
  __device__ void store(Entry<Scalar>* list) {
    cut();
    for (uint32_t j = lane_id(); j < k_; j += warp_size) {
      list[j] = j < size_ ? buffer_[j] : Entry<Scalar>::padding();
    }
    __syncwarp();
  }

 private:
  __device__ __forceinline__ void cut() {
    __syncwarp();
    warp_sort(buffer_, size_);
    if (size_ >= k_) {
      size_ = k_;
      bound_ = buffer_[k_ - 1];
    }
    __syncwarp();
  }

  Entry<Scalar>* buffer_;
  uint32_t capacity_;
  uint32_t k_;
  uint32_t size_ = 0;
  Entry<Scalar> bound_;
};

}  // namespace plesio::detail::vectors
