#pragma once

#include "vectors/cuda/tile_stream.cuh"

namespace plesio::detail::vectors {

/// Holds a warp's survivors in shared memory. A place in a query's list costs a round trip to
/// global memory, for which the whole block would wait at its next barrier.
///
/// A Sink has the `survivors`, `slot_of(query)` for a query of the block, and
/// `keep(place, query, tile, row of the tile)`.
template <class Sink>
class SurvivorQueue {
 public:
  __device__ SurvivorQueue(const Ring& ring, const Sink& sink)
      : sink_(sink), records_(static_cast<Record*>(ring.spare) + warp_id() * warp_size) {}

  /// Takes the pairs whose sums are above their query's threshold.
  __device__ __forceinline__ void take(int tile, Sums& sums,
                                       const float (&threshold)[Sums::queries]) {
    // Warps that flush at the same tile wait for global memory together.
    constexpr int tiles_per_flush = 16;
    uint32_t votes[Sums::queries];
    PLESIO_UNROLL
    for (int i = 0; i < Sums::queries; ++i) {
      float most = sums(i, 0);
      PLESIO_UNROLL
      for (int j = 1; j < Sums::rows; ++j) most = fmaxf(most, sums(i, j));
      votes[i] = ballot(most > threshold[i]);
    }
    PLESIO_UNROLL
    for (int i = 0; i < Sums::queries; ++i) {
      if (votes[i] == 0) continue;
      uint32_t rows = 0;  // Padding may give NaN, whose sign a subtraction of floats clears here.
      PLESIO_UNROLL
      for (int j = Sums::rows - 1; j >= 0; --j) rows = append_sign(rows, threshold[i] - sums(i, j));
      push(votes[i], rows, tile, i);
    }
    if (tile % tiles_per_flush == tiles_per_flush - 1) flush();
  }

  __device__ __forceinline__ void flush() {
    __syncwarp();
    if (lane_id() < size_) write(records_[lane_id()]);
    __syncwarp();
    size_ = 0;
  }

 private:
  /// Some of one thread's rows, for one of its queries.
  struct Record {
    uint32_t rows;
    uint32_t tile : 25, query : 2, lane : 5;
  };

  /// Of the lanes in `votes`.
  __device__ __forceinline__ void push(uint32_t votes, uint32_t rows, int tile, int query) {
    if (size_ + __popc(votes) > warp_size) flush();
    if (has_this_lane(votes)) {
      records_[size_ + rank_in(votes)] = {rows, static_cast<uint32_t>(tile),
                                          static_cast<uint32_t>(query),
                                          static_cast<uint32_t>(lane_id())};
    }
    size_ += __popc(votes);
  }

  __device__ __forceinline__ void write(const Record record) const {
    const int thread = warp_id() * warp_size + record.lane;
    const int query = Sums::query_of(thread, record.query);
    const int64_t slot = sink_.slot_of(query);
    const Survivors& survivors = sink_.survivors;
    int32_t place = atomicAdd(survivors.counts + slot, __popc(record.rows));
#pragma unroll 1
    for (uint32_t rest = record.rows; rest != 0 && place < survivors.capacity; rest &= rest - 1) {
      sink_.keep(slot * survivors.capacity + place++, query, record.tile,
                 Sums::row_of(thread, lowest_bit(rest)));
    }
  }

  Sink sink_;
  Record* records_;
  int size_ = 0;
};

}  // namespace plesio::detail::vectors
