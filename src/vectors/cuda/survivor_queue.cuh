#pragma once

#include "vectors/cuda/tile_stream.cuh"

namespace plesio::detail::vectors {

/// Holds a warp's survivors in shared memory. A place in a query's list costs a round trip to
/// global memory, for which the whole block would wait at its next barrier.
class SurvivorQueue {
 public:
  /// Some of one thread's rows, for one of its queries.
  struct Record {
    uint32_t rows;
    uint32_t tile : 25, query : 2, lane : 5;
  };

  static constexpr size_t block_bytes = tile_threads * sizeof(Record);

  __device__ SurvivorQueue(const Sweep& sweep, const Assignment& mine, const Survivors& survivors,
                           void* shared)
      : sweep_(sweep),
        mine_(mine),
        survivors_(survivors),
        records_(static_cast<Record*>(shared) + warp_id() * warp_size) {}

  /// `votes` are the lanes whose `rows` are not empty.
  __device__ __forceinline__ void push(uint32_t votes, uint32_t rows, int tile, int query) {
    if (size_ + __popc(votes) > warp_size) flush();
    if (rows != 0) {
      records_[size_ + rank_in(votes)] = {rows, static_cast<uint32_t>(tile),
                                          static_cast<uint32_t>(query),
                                          static_cast<uint32_t>(lane_id())};
    }
    size_ += __popc(votes);
  }

  __device__ __forceinline__ void flush() {
    __syncwarp();
    if (lane_id() < size_) write(records_[lane_id()]);
    __syncwarp();
    size_ = 0;
  }

 private:
  __device__ __forceinline__ void write(const Record record) const {
    const int thread = warp_id() * warp_size + record.lane;
    const int64_t slot =
        mine_.queries.begin - sweep_.queries.begin + Sums::query_of(thread, record.query);
    const int32_t first_row = mine_.rows.begin + mine_.start_of(record.tile);
    int32_t place = atomicAdd(survivors_.counts + slot, __popc(record.rows));
#pragma unroll 1
    for (uint32_t rest = record.rows; rest != 0 && place < survivors_.capacity; rest &= rest - 1) {
      survivors_.rows[slot * survivors_.capacity + place++] =
          first_row + Sums::row_of(thread, lowest_bit(rest));
    }
  }

  const Sweep& sweep_;
  const Assignment& mine_;
  const Survivors& survivors_;
  Record* records_;
  int size_ = 0;
};

}  // namespace plesio::detail::vectors
