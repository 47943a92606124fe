// The blocks that sample one cloud, and how their warps learn each other's candidates.
#pragma once

#include <cuda/atomic>

#include "runtime/cuda/transaction_barrier.cuh"
#include "tree/cuda/farthest_candidates.cuh"
#include "tree/sampling/tuning.hpp"

namespace plesio::detail {

/// Where a group posts its candidates: in each block's shared memory, or for a grid in global
/// memory. Rounds alternate between two sides, since a warp may post before another has read.
template <class Scalar>
struct alignas(128) Board {
  static constexpr int places = most_grid_blocks;

  FarthestCandidate<Scalar> sides[2][places];
  uint64_t arrivals[2];  // A cluster's barrier for each side; in a grid, the first counts blocks.
};

/// All threads of the group call every member together.
template <class Scalar>
class SamplingGroup {
 public:
  /// `boards`, one for each group of a grid, start as zeros.
  __device__ SamplingGroup(const GroupPlan& plan, Board<Scalar>& shared, Board<Scalar>* boards)
      : plan_(plan),
        shared_(shared),
        boards_(boards),
        block_(static_cast<int>(blockIdx.x % plan.blocks)) {
#if __CUDA_ARCH__ >= 900
    if (plan.venue != Venue::cluster) return;
    if (threadIdx.x < 2) start_barrier(&shared.arrivals[threadIdx.x], 1);
    sync_cluster();
#endif
  }

  __device__ __forceinline__ int32_t number() const {
    return static_cast<int32_t>(blockIdx.x / plan_.blocks);
  }
  __device__ __forceinline__ int32_t threads() const {
    return plan_.blocks * plan_.threads;
  }
  __device__ __forceinline__ int32_t thread() const {
    return block_ * plan_.threads + static_cast<int>(threadIdx.x);
  }

  /// Takes each thread's candidate, and returns those of 32 parts that hold all points between
  /// them. Every warp gets the same, one in each lane.
  __device__ __forceinline__ FarthestCandidate<Scalar> exchange(
      const FarthestCandidate<Scalar>& own) {
    const FarthestCandidate<Scalar> farthest = own.of_warp();
    ++round_;
    if (plan_.venue == Venue::cluster) return meet_in_cluster(farthest);
    return plan_.venue == Venue::block ? meet_in_block(farthest) : meet_in_grid(farthest);
  }

  /// A block's shared memory must be ready before, and must last until, others write to it.
  __device__ __forceinline__ void sync_cluster() const {
#if __CUDA_ARCH__ >= 900
    if (plan_.venue != Venue::cluster) return;
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
#endif
  }

 private:
  __device__ __forceinline__ int side() const {
    return static_cast<int>(round_ % 2);
  }
  __device__ __forceinline__ int warps() const {
    return threads() / warp_size;
  }

  /// Lanes leave together, or the compiler would guard every later shuffle against divergence.
  template <class Test>
  __device__ __forceinline__ static void wait_until(const Test& test) {
    while (any_lane(!test())) {
    }
  }

  __device__ __forceinline__ static FarthestCandidate<Scalar> read(
      const FarthestCandidate<Scalar>* posted, int count) {
    FarthestCandidate<Scalar> farthest =
        lane_id() < count ? posted[lane_id()] : FarthestCandidate<Scalar>::none();
#pragma unroll 1
    for (int i = lane_id() + warp_size; i < count; i += warp_size) farthest.join(posted[i]);
    return farthest;
  }

  __device__ __forceinline__ FarthestCandidate<Scalar> meet_in_block(
      const FarthestCandidate<Scalar>& farthest) const {
    if (lane_id() == 0) shared_.sides[side()][warp_id()] = farthest;
    __syncthreads();
    return read(shared_.sides[side()], plan_.threads / warp_size);
  }

  /// Lane b sends its warp's candidate to block b, whose barrier counts the bytes. That is one
  /// trip, where a store and a cluster barrier would be three.
  __device__ __forceinline__ FarthestCandidate<Scalar> meet_in_cluster(
      const FarthestCandidate<Scalar>& farthest) const {
#if __CUDA_ARCH__ >= 900
    uint64_t* barrier = &shared_.arrivals[side()];
    if (lane_id() < plan_.blocks) {
      struct Words {
        uint32_t of[sizeof(farthest) / 16][4];
      };
      const auto words = bit_cast<Words>(farthest);
      auto* place = static_cast<uint32_t*>(
          __cluster_map_shared_rank(&shared_.sides[side()][thread() / warp_size], lane_id()));
      auto* remote_barrier = static_cast<uint64_t*>(__cluster_map_shared_rank(barrier, lane_id()));
#pragma unroll
      for (int i = 0; i < sizeof(farthest) / 16; ++i)
        send_words(place + 4 * i, words.of[i], remote_barrier);
    }
    if (threadIdx.x == 0) arrive_and_expect(barrier, warps() * sizeof(farthest));
    const auto phase = static_cast<uint32_t>((round_ - 1) / 2 % 2);
    wait_until([&] { return has_passed(barrier, phase); });
#endif
    return read(shared_.sides[side()], warps());
  }

  __device__ __forceinline__ FarthestCandidate<Scalar> meet_in_grid(
      const FarthestCandidate<Scalar>& farthest) const {
    Board<Scalar>& board = boards_[number()];
    const bool by_warps = warps() <= Board<Scalar>::places / 2;
    if (by_warps) {
      if (lane_id() == 0) board.sides[side()][thread() / warp_size] = farthest;
      __syncthreads();
    } else {
      const FarthestCandidate<Scalar> of_block = meet_in_block(farthest).of_warp();
      if (threadIdx.x == 0) board.sides[side()][block_] = of_block;
    }
    if (uniform(warp_id()) == 0) {
      const cuda::atomic_ref<uint64_t, cuda::thread_scope_device> arrivals(board.arrivals[0]);
      if (lane_id() == 0) arrivals.fetch_add(1, cuda::memory_order_release);
      wait_until(
          [&] { return arrivals.load(cuda::memory_order_acquire) >= round_ * plan_.blocks; });
    }
    __syncthreads();
    return read(board.sides[side()], by_warps ? warps() : plan_.blocks);
  }

  const GroupPlan& plan_;
  Board<Scalar>& shared_;
  Board<Scalar>* boards_;
  int block_;
  uint64_t round_ = 0;
};

}  // namespace plesio::detail
