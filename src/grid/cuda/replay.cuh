// Fills the parts of split rows from their cached masks. Sets differ widely in size, so each lane
// takes one entry and looks for its set.
#pragma once

#include <plesio/detail/lanes/warp_intrinsics.hpp>
#include "grid/rows.hpp"
#include "runtime/cuda/device.hpp"

namespace plesio::detail::pairs {

inline constexpr int replaying_warps = 4;

/// What `pairs.pop()` would give after `rank` calls.
__device__ __forceinline__ int32_t place_at(HitMask pairs, int rank) {
  int32_t place = pairs.last - (HitMask::most - 1);
#pragma unroll
  for (int half = HitMask::most / 2; half > 0; half /= 2) {
    const int in_half = __popc(pairs.bits >> (HitMask::most - half));
    if (rank >= in_half) {
      rank -= in_half;
      pairs.bits <<= half;
      place += half;
    }
  }
  return place;
}

/// Stores the lanes' sets after the `written` entries of a slot, and returns its entries then. No
/// empty set may precede one with pairs.
__device__ __forceinline__ uint32_t write_sets(const Slot& slot, uint32_t written,
                                               const int32_t* indices, HitMask own) {
  const uint32_t own_end = written + warp_running_sum(own.count());
  const uint32_t own_begin = own_end - own.count();
  const uint32_t end = from_lane(own_end, warp_size - 1);
  int last_begun = -1;
#pragma unroll 1
  for (uint32_t first = written; first < end; first += warp_size) {
    const uint32_t begins = warp_or(own_begin - first < warp_size ? 1U << (own_begin - first) : 0);
    const int set = last_begun + __popc(begins << (warp_size - 1 - lane_id()));
    last_begun += __popc(begins);
    const uint32_t entry = first + lane_id();
    const int32_t place = place_at({from_lane(own.bits, set), from_lane(own.last, set)},
                                   static_cast<int>(entry - from_lane(own_begin, set)));
    if (entry < end) slot.store(entry, indices[place], home_image);
  }
  return end;
}

/// A warp looks up 32 tasks at once, and then takes them in turn.
template <class Real>
__global__ void __launch_bounds__(replaying_warps* warp_size)
    replay_kernel(const __grid_constant__ SortedParticles<Real> sorted,
                  const __grid_constant__ RowJob job) {
  __shared__ Slot all_slots[replaying_warps][warp_size];
  const int warp = uniform(warp_id());
  auto& slots = all_slots[warp];

  const int64_t first = (int64_t{blockIdx.x} * replaying_warps + warp) * warp_size;
  const int64_t own = first + lane_id();
  const bool is_whole = own < sorted.tasks && job.cached.is_whole(own);
  const int own_size = is_whole ? job.cached.sizes[own] : 0;
  slots[lane_id()] = is_whole ? replayed_slot(sorted, job, own) : Slot{};
  __syncwarp();

  const HitMask* sets = job.cached.sets_of(first);
  const auto load = [&](int task, int size, int from) {
    const int k = from + lane_id();
    return k < size ? sets[task * job.cached.depth + k] : HitMask{0, 0};
  };
  int next_size = from_lane(own_size, 0);
  HitMask next = load(0, next_size, 0);
#pragma unroll 1
  for (int task = 0; task < warp_size; ++task) {
    const int size = next_size;
    HitMask pairs = next;
    next_size = task + 1 < warp_size ? from_lane(own_size, task + 1) : 0;
    next = load(task + 1, next_size, 0);

    Slot slot = slots[task];
    slot.images = nullptr;  // Spares each store its test.
    uint32_t written = 0;
#pragma unroll 1
    for (int done = 0; done < size; done += warp_size) {
      if (done != 0) pairs = load(task, size, done);
      written = write_sets(slot, written, sorted.sites.indices, pairs);
    }
    slot.pad(written + lane_id(), warp_size);
  }
}

template <class Real>
void replay_rows(const CudaDevice& device, const SortedParticles<Real>& sorted, const RowJob& job) {
  constexpr int threads = replaying_warps * warp_size;
  device.launch("plesio::pairs::replay_rows", replay_kernel<Real>, divide_up(sorted.tasks, threads),
                threads, 0, sorted, job);
}

}  // namespace plesio::detail::pairs
