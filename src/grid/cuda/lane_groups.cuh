// Sinks for a group of lanes that walk one task together, when tasks are too few to fill the GPU.
#pragma once

#include <plesio/detail/lanes/warp_intrinsics.hpp>
#include "grid/rows.hpp"

namespace plesio::detail::pairs {

template <int Lanes>
struct LaneGroup {
  static constexpr int lanes = Lanes;

  __device__ __forceinline__ static uint32_t members() {
    return all_lanes >> (warp_size - Lanes) << (lane_id() / Lanes * Lanes);
  }
};

template <int Lanes>
class GroupCounter : public LaneGroup<Lanes> {
 public:
  /// So few tasks cache no masks.
  __device__ explicit GroupCounter(const MaskRecorder& /*recorder*/) {}

  __device__ __forceinline__ void add(const HitMask& pairs) { own_ += pairs.count(); }

  __device__ __forceinline__ int64_t finish() const {
    int64_t count = own_;
    for (int distance = Lanes / 2; distance > 0; distance /= 2) {
      count += __shfl_xor_sync(this->members(), count, distance);
    }
    return count;
  }

 private:
  int64_t own_ = 0;
};

template <int Lanes>
class GroupWriter : public LaneGroup<Lanes> {
  using Batch = Candidates<false>;

 public:
  __device__ explicit GroupWriter(const Slot& slot) : slot_(slot) {}

  /// Gives each lane the entries after those of the lanes before it.
  __device__ __forceinline__ void reserve(int found) {
    int through = found;
#pragma unroll
    for (int distance = 1; distance < Lanes; distance *= 2) {
      const int earlier = __shfl_up_sync(this->members(), through, distance, Lanes);
      through += lane_id() % Lanes >= distance ? earlier : 0;
    }
    next_ = count_ + through - found;
    count_ += __shfl_sync(this->members(), through, Lanes - 1, Lanes);
  }

  /// A filtered batch has its pairs first.
  __device__ __forceinline__ void take(const Batch& batch, Image image) {
#pragma unroll
    for (int k = 0; k < Batch::size; ++k) {
      if (batch.is_pair[k]) slot_.store(next_ + k, batch.index[k], image);
    }
    next_ += Batch::size;
  }

  __device__ __forceinline__ int64_t finish() const {
    slot_.pad(count_ + lane_id() % Lanes, Lanes);
    return count_;
  }

 private:
  Slot slot_;
  int64_t count_ = 0;
  int64_t next_ = 0;
};

}  // namespace plesio::detail::pairs
