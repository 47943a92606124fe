// The sites of a segment's runs, one after another and 32 at a time. They are copied ahead, since a
// multiprocessor has room for too few warps to hide the latency of memory.
#pragma once

#include "grid/cuda/pencil_segment.cuh"
#include "grid/tuning.hpp"
#include "runtime/cuda/async_copy.cuh"

namespace plesio::detail::pairs {

/// All lanes call every member but `image` together.
class CandidateStream {
  static constexpr int most_runs = 19;
  static constexpr int longest_run = 1 << 24;
  static constexpr int ahead = 2;
  static_assert((ahead + 1) * warp_size <= tuning::fewest_in_warps, "copies run on past the end");

 public:
  struct alignas(16) Center {
    float x, y, z;
    Image image;
  };

  struct alignas(8) Span {
    int32_t end;     // In the stream.
    int32_t offset;  // From a number in the stream to a place.
  };

  /// One more run follows the last. It has the first sites of all, out of everyone's reach.
  struct Storage {
    Site<float> sites[ahead][warp_size];
    Center centers[most_runs + 1];
    Span spans[most_runs + 1];
  };

  struct Candidate {
    Vector3<float> from_center;
    int32_t index;
    uint32_t run;
  };

  __device__ __forceinline__ static bool can_hold(const NearbyRun& own) {
    return __popc(ballot(own.size > 0)) <= most_runs && !any_lane(own.size > longest_run);
  }

  /// Each lane gives one run.
  __device__ __forceinline__ CandidateStream(const Site<float>* sites, const NearbyRun& own,
                                             Storage& storage)
      : sites_(sites), storage_(storage), own_end_(warp_running_sum(own.size)) {
    left_ = from_lane(own_end_, warp_size - 1);
    const uint32_t runs = ballot(own.size > 0);
    __syncwarp();
    if (own.size > 0) {
      storage.centers[rank_in(runs)] = {own.center.x, own.center.y, own.center.z, own.image};
      storage.spans[rank_in(runs)] = {own_end_, own.begin - (own_end_ - own.size)};
    }
    if (lane_id() == 0) {
      storage.centers[__popc(runs)] = {infinity<float>, 0, 0, 0};
      storage.spans[__popc(runs)] = {largest<int32_t>, -left_};
    }
    __syncwarp();
    span_ = storage.spans[0];
#pragma unroll
    for (int turn = 0; turn < ahead; ++turn) copy_next(turn);
  }

  __device__ __forceinline__ ~CandidateStream() {
    await_copies<0>();
  }

  /// Where the sites of this lane's run end in the stream.
  __device__ __forceinline__ int32_t own_end() const {
    return own_end_;
  }

  __device__ __forceinline__ bool has_next() const {
    return left_ > 0;
  }

  __device__ __forceinline__ Candidate next() {
    await_copies<ahead - 1>();
    __syncwarp();
    const Site<float> site = storage_.sites[turn_][lane_id()];
    const uint32_t run = runs_ >> 8 * (ahead - 1) & 0xff;
    const Center center = storage_.centers[run];
    const Candidate candidate{
        minus<float>({site.x, site.y, site.z}, {center.x, center.y, center.z}), site.index, run};
    copy_next(turn_);
    turn_ = turn_ + 1 == ahead ? 0 : turn_ + 1;
    left_ -= warp_size;
    return candidate;
  }

  __device__ __forceinline__ Image image(uint32_t run) const {
    return storage_.centers[run].image;
  }

 private:
  __device__ __forceinline__ void copy_next(int turn) {
    while (copied_ >= span_.end) span_ = storage_.spans[++run_];
    start_copy(&storage_.sites[turn][lane_id()], sites_ + (copied_ + span_.offset));
    commit_copies();
    runs_ = runs_ * 256 + run_;
    copied_ += warp_size;
  }

  const Site<float>* sites_;
  Storage& storage_;
  int32_t own_end_;
  int32_t left_;
  int turn_ = 0;

  // What this lane copies next, and a byte for the run of each earlier copy.
  int32_t copied_ = lane_id();
  uint32_t run_ = 0;
  Span span_;
  uint32_t runs_ = 0;
};

}  // namespace plesio::detail::pairs
