// The k best entries that a warp is offered. A scan of a few blocks spends most of its time waiting
// for sorts in memory, so up to 32 are kept in registers instead.
#pragma once

#include "vectors/cuda/warp_selection.cuh"

namespace plesio::detail::vectors {

/// The 32 best so far, sorted across the lanes.
template <class Scalar>
class SortedLanes {
  using Neighbor = Entry<Scalar>;

 public:
  __device__ __forceinline__ Neighbor at(int lane) const { return shuffled(own, lane); }

  /// Takes the entries of the lanes in `votes`. The others' must be padding.
  __device__ __forceinline__ void take(uint32_t votes, const Neighbor& entry) {
    constexpr int most_insertions = 10;
    if (__popc(votes) > most_insertions) return merge(entry);
#pragma unroll 1
    for (; votes != 0; votes &= votes - 1) insert(shuffled(entry, lowest_bit(votes)));
  }

  Neighbor own = Neighbor::padding();

 private:
  __device__ __forceinline__ static Neighbor shuffled(const Neighbor& entry, int lane) {
    return {from_lane(entry.key, lane), from_lane(entry.id, lane)};
  }

  __device__ __forceinline__ static Neighbor pick(bool first, const Neighbor& a,
                                                  const Neighbor& b) {
    return {first ? a.key : b.key, first ? a.id : b.id};
  }

  /// One step of a sorting network: the lower of two lanes gets the better entry.
  __device__ __forceinline__ static Neighbor exchanged(const Neighbor& entry, int flip) {
    const int partner = lane_id() ^ flip;
    const Neighbor other = shuffled(entry, partner);
    return pick(lane_id() < partner ? other < entry : entry < other, other, entry);
  }

  __device__ __forceinline__ void insert(const Neighbor& entry) {
    const Neighbor before = at(lane_id() - 1);
    own = pick(entry < own, pick(lane_id() > 0 && entry < before, before, entry), own);
  }

  __device__ __forceinline__ void merge(Neighbor batch) {
#pragma unroll 1
    for (int size = 2; size <= warp_size; size *= 2) {
      batch = exchanged(batch, size - 1);
      for (int flip = size / 4; flip > 0; flip /= 2) batch = exchanged(batch, flip);
    }
    batch = shuffled(batch, warp_size - 1 - lane_id());
    own = pick(batch < own, batch, own);
#pragma unroll 1
    for (int flip = warp_size / 2; flip > 0; flip /= 2) own = exchanged(own, flip);
  }
};

/// WarpSelection, which needs no buffer if k is at most 32.
template <class Scalar>
class Selection {
  using Neighbor = Entry<Scalar>;

 public:
  __device__ Selection(Neighbor* buffer, uint32_t capacity, int32_t k, Neighbor bound)
      : k_(k), bound_(bound), long_list_(buffer, capacity, k, bound) {}

  __device__ Scalar worst_key() const { return is_short() ? bound_.key : long_list_.worst_key(); }

  __device__ void resume(const Neighbor* list) {
    if (!is_short()) return long_list_.resume(list);
    if (lane_id() < k_) short_list_.own = list[lane_id()];
  }

  __device__ __forceinline__ void offer(const Neighbor& entry) {
    if (!is_short()) return long_list_.offer(entry);
    const bool takes = entry < bound_;
    const uint32_t votes = ballot(takes);
    if (votes == 0) return;
    short_list_.take(votes, takes ? entry : Neighbor::padding());
    if (const Neighbor worst = short_list_.at(k_ - 1); worst < bound_) bound_ = worst;
  }

  /// Loads each entry while the one before is offered.
  template <class At>
  __device__ __forceinline__ void offer_all(uint32_t count, const At& at) {
    const auto load = [&](uint32_t first) {
      return first + lane_id() < count ? at(first + lane_id()) : Neighbor::padding();
    };
    Neighbor next = load(0);
    for (uint32_t first = 0; first < count; first += warp_size) {
      const Neighbor entry = next;
      next = load(first + warp_size);
      offer(entry);
    }
  }

  __device__ void store(Neighbor* list) {
    if (!is_short()) return long_list_.store(list);
    if (lane_id() < k_) list[lane_id()] = short_list_.own;
  }

 private:
  __device__ bool is_short() const { return k_ <= warp_size; }

  int32_t k_;
  Neighbor bound_;
  SortedLanes<Scalar> short_list_;
  WarpSelection<Scalar> long_list_;
};

}  // namespace plesio::detail::vectors
