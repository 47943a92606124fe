// Finds the pairs of a warp's 32 consecutive particles, in a plain system, in the order of a Walk.
#pragma once

#include "grid/cuda/candidate_stream.cuh"
#include "grid/cuda/tensor_filter.cuh"

namespace plesio::detail::pairs {

/// A sink has `indices()`, room for those of the next block's candidates, and `take(masks)`, which
/// gets a lane's pairs among them and may overwrite the filter's storage. All lanes call `run`
/// together.
template <class Sink, bool Half>
class WarpSearch {
  static constexpr int block = TensorFilter::block;
  static constexpr int most_segments = 3;

 public:
  struct Storage {
    CandidateStream::Storage stream;
    uint8_t runs[block];  // Of the staged candidates.
  };

  __device__ __forceinline__ WarpSearch(const SortedParticles<float>& sorted, int32_t place,
                                        const Site<float>& own, TensorFilter::Storage& tested,
                                        Storage& storage, Sink& sink)
      : sorted_(sorted),
        place_(place),
        own_(own),
        tested_(tested),
        storage_(storage),
        sink_(sink) {}

  /// Searches for the lanes in `waiting`. Returns those that are better served by a Walk each.
  __device__ __forceinline__ uint32_t run(uint32_t waiting) {
    const Grid<float>& grid = sorted_.first_grid;
    const uint64_t pencil = grid.pencil_key(grid.y.bin_of(own_.y), grid.z.bin_of(own_.z));
    uint32_t later_starts = ballot(pencil != __shfl_up_sync(all_lanes, pencil, 1));
    if (__popc(later_starts) >= most_segments) return waiting;
    uint32_t left = 0;
    for (; any_lane(waiting != 0); later_starts &= later_starts - 1) {
      const uint32_t members = waiting & ~later_starts & (later_starts - 1);
      if (any_lane(members != 0) && !search_segment(members)) left |= members;
      waiting ^= members;
    }
    return left;
  }

 private:
  __device__ __forceinline__ bool search_segment(uint32_t members) {
    const bool is_member = has_this_lane(members);
    const PencilSegment segment(own_, is_member);
    TensorFilter filter(sorted_, segment, tested_);
    NearbyRun run;
    if (any_lane(!filter.is_sharp()) || !segment.find_runs(sorted_, run) ||
        !CandidateStream::can_hold(run)) {
      return false;
    }
    CandidateStream stream(sorted_.sites.whole, run, storage_.stream);
    filter.take_particles(filter.scaled(minus({own_.x, own_.y, own_.z}, segment.center())),
                          is_member);

    // A half list has no use for the candidates up to its least row. In a full one, each particle
    // is its own candidate.
    const int32_t least_row = Half ? warp_min(is_member ? own_.index : largest<int32_t>) : 0;
    uint32_t until_own = Half ? 0 : place_ + offset_of_home(run, stream, members);
    int own_slot = -1;
    int staged = 0;
    do {
      CandidateStream::Candidate candidate{};
      int slot = -1;
      const auto stage = [&](int at) {
        filter.stage(at, filter.scaled(candidate.from_center));
        storage_.runs[at] = candidate.run;
        sink_.indices()[at] = candidate.index;
      };
      while (any_lane(staged < block && stream.has_next())) {
        candidate = stream.next();
        const bool is_kept = (!Half || candidate.index > least_row) &
                             filter.reaches(filter.scaled(candidate.from_center));
        const uint32_t kept = ballot(is_kept);
        slot = is_kept ? staged + rank_in(kept) : -1;
        if (static_cast<uint32_t>(slot) < block) stage(slot);
        staged += __popc(kept);
        if constexpr (!Half) {
          const int its_slot = from_lane(slot, static_cast<int>(until_own));
          if (until_own < warp_size) own_slot = its_slot;
          until_own -= warp_size;
        }
      }
      if (any_lane(staged == 0)) break;
      for (int at = staged + lane_id(); at < block; at += warp_size) filter.stage_nothing(at);
      test_block(filter, stream, staged, own_slot);
      if (slot >= block) stage(slot - block);
      staged -= block;
      own_slot = larger(own_slot - block, -1);
    } while (any_lane(staged >= 0));
    return true;
  }

  /// From the places of the segment itself to their numbers in the stream.
  __device__ __forceinline__ int32_t offset_of_home(const NearbyRun& run,
                                                    const CandidateStream& stream,
                                                    uint32_t members) const {
    const uint32_t within = from_lane(place_, highest_bit(members)) - run.begin;
    const int home = highest_bit(ballot(run.image == home_image && within < run.size));
    return from_lane(stream.own_end() - run.size - run.begin, home);
  }

  __device__ __forceinline__ void test_block(const TensorFilter& filter,
                                             const CandidateStream& stream, int staged,
                                             uint32_t own_slot) {
    const int32_t* indices = sink_.indices();
    int32_t rows[4];
#pragma unroll
    for (int m = 0; m < 4 && Half; ++m)
      rows[m] = from_lane(own_.index, filter.particle_of(lane_id(), m));
    // A slot with nothing staged has a stale index, but a positive sum.
    const uint32_t doubts = filter.test([&](int32_t sum, int m, int slot) {
      return Half ? __viaddmax_s32(rows[m], -indices[slot], sum) : sum;
    });
    filter.settle(doubts, [&](int particle, int word) {
      const int32_t i = from_lane(own_.index, particle);
      const int slot = word * warp_size + lane_id();
      return ballot(
          slot < staged && (!Half || indices[slot] > i) &&
          sorted_.rules.accepts(0, i, indices[slot], stream.image(storage_.runs[slot]), false));
    });

    auto& masks = tested_.masks;
    if (!Half && own_slot < block)
      masks[own_slot / warp_size][lane_id()] &= ~(0x80000000U >> own_slot % warp_size);
    uint32_t own[TensorFilter::words];
#pragma unroll
    for (int word = 0; word < TensorFilter::words; ++word) own[word] = masks[word][lane_id()];
    sink_.take(own);
    __syncwarp();
  }

  const SortedParticles<float>& sorted_;
  int32_t place_;
  Site<float> own_;
  TensorFilter::Storage& tested_;
  Storage& storage_;
  Sink& sink_;
};

}  // namespace plesio::detail::pairs
