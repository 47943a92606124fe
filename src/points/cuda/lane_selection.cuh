// The best k of one query per lane, in registers.
//
// Inserting candidates one by one would make a warp pay for its busiest lane at every tile. Lanes
// instead note which points passed a cheap filter, and once one of them has enough, all measure a
// batch exactly and merge it through a sorting network.
#pragma once

#include "core/cuda/networks.cuh"
#include "core/cuda/warp.cuh"
#include "points/cuda/packed_entry.cuh"
#include "points/job.hpp"

namespace plesio::detail {

/// Some of 32 consecutive points: bit j of `mask` is the point at `base + j`.
struct alignas(8) Candidates {
  int32_t base;
  uint32_t mask;
};

/// Keeps up to K neighbors. All lanes call every member together.
template <class Scalar, int K>
class LaneSelection {
 public:
  static constexpr int batch = K < 8 ? K : 8;
  /// Waiting for several batches evens out the lanes, for a slightly staler bound.
  static constexpr int most_pending = K == 1 ? 1 : K < 64 ? 2 * batch : 3 * batch;
  static constexpr int columns = batch;  // Written at a time.

  union Storage {
    Candidates stack[most_pending][warp_size];
    Entry<Scalar> rows[warp_size][columns + 1];
  };

  /// The places below `kept` neighbors hold a least entry, so the worst kept is always the last.
  __device__ LaneSelection(const Search<Scalar>& search, const Query<Scalar>& query,
                           Storage& storage)
      : search_(search), query_(query), storage_(storage), top_(&storage.stack[0][lane_id()]) {
#pragma unroll
    for (int j = 0; j < K; ++j) {
      best_[j] = Packed::of(j < K - search.kept ? Entry<Scalar>{0, 0} : Entry<Scalar>::none());
    }
  }

  __device__ __forceinline__ Reach<Scalar> reach() const {
    return {query_.limit, best_[K - 1].unpacked()};
  }

  __device__ __forceinline__ bool is_full() const {
    return best_[K - 1].unpacked().is_real();
  }

  /// There is room as long as no lane is left with `most_pending`.
  __device__ __forceinline__ void note(const Candidates& candidates) {
    if (candidates.mask == 0) return;
    *top_ = candidates;
    top_ += warp_size;
    pending_ += __popc(candidates.mask);
  }

  __device__ __forceinline__ bool some_lane_has(int count) const {
    return any_lane(pending_ >= count);
  }

  /// `fetch(position)` returns a noted point.
  template <Norm N, class Fetch>
  __device__ __forceinline__ void merge_batch(const Fetch& fetch) {
    Packed entries[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      if (i < pending_ && current_.mask == 0) current_ = *(top_ -= warp_size);
      const bool is_pending = current_.mask != 0;
      // A lane with nothing pending measures the first point of its last tile, to save a branch.
      const int slot = highest_bit(current_.mask | 1);
      current_.mask &= ~(1U << slot);
      const Point<Scalar> p = fetch(current_.base + slot);
      const Scalar distance = distance_in<N>(query_.point, p);
      const bool counts =
          is_pending & (distance <= query_.limit) & !search_.excludes(query_.point.index, p.index);
      entries[i] = Packed::of(counts ? search_.entry(distance, p.index) : Entry<Scalar>::none());
    }
    pending_ = larger(pending_ - batch, 0);
    keep_smallest(best_, entries);
  }

  __device__ __forceinline__ void write_rows(int32_t cloud) {
    const int skipped = K - search_.kept;
    int32_t count = -skipped;
#pragma unroll
    for (int j = 0; j < K; ++j) count += best_[j].unpacked().is_real();
    if (query_.has_row()) search_.rows.set_count(query_.row, count);
    if (search_.lacks_distances() && query_.can_match()) measure_best(cloud);

    const Rows<Scalar>& rows = search_.rows;
    const auto fits = [](const auto& table) { return table.takes_fours() || !table.given(); };
    if (K >= 4 && skipped % 4 == 0 && fits(rows.indices) && fits(rows.distances) &&
        !rows.shifts.given()) {
      if (query_.has_row()) write_own_row(skipped);
    } else {
      write_rows_together(skipped);
    }
  }

 private:
  using Packed = PackedEntry<Scalar>;

  __device__ __forceinline__ void write_own_row(int skipped) const {
    const Rows<Scalar>& rows = search_.rows;
#pragma unroll
    for (int first = 0; first + 4 <= K; first += 4) {
      if (first < skipped) continue;
      int32_t indices[4];
      Scalar distances[4];
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        const Entry<Scalar> entry = best_[first + j].unpacked();
        indices[j] = entry.is_real() ? entry.index : -1;
        distances[j] = entry.rank;
      }
      rows.indices.set_four(query_.row, first - skipped, indices);
      if (rows.distances.given()) rows.distances.set_four(query_.row, first - skipped, distances);
    }
  }

  /// Rows pass through shared memory, so that neighboring lanes write neighboring words.
  __device__ __forceinline__ void write_rows_together(int skipped) {
#pragma unroll
    for (int first = 0; first < K; first += columns) {
      if (first + columns <= skipped) continue;
      __syncwarp();
#pragma unroll
      for (int j = 0; j < columns; ++j) storage_.rows[lane_id()][j] = best_[first + j].unpacked();
      __syncwarp();
      const int j = lane_id() % columns;
#pragma unroll 1
      for (int step = 0; step < columns; ++step) {
        const int lane = (step * warp_size + lane_id()) / columns;
        const int32_t row = from_lane(query_.row, lane);
        if (row >= 0 && first + j >= skipped) {
          search_.rows.set(row, first + j - skipped, storage_.rows[lane][j]);
        }
      }
    }
  }

  __device__ __forceinline__ void measure_best(int32_t c) {
    const Cloud<Scalar> cloud = search_.points[c];
#pragma unroll
    for (Packed& packed : best_) {
      Entry<Scalar> entry = packed.unpacked();
      const Point<Scalar> p = cloud.load(entry.is_real() ? entry.index : 0);
      if (entry.is_real()) entry.rank = squared_distance(query_.point, p);
      packed = Packed::of(entry);
    }
  }

  const Search<Scalar>& search_;
  const Query<Scalar>& query_;
  Storage& storage_;
  Candidates* top_;
  Packed best_[K];
  Candidates current_ = {0, 0};
  int pending_ = 0;
};

}  // namespace plesio::detail
