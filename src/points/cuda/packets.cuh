// A thread per query: each warp takes a packet of 32 consecutive queries.
#pragma once

#include "core/cuda/device.hpp"
#include "core/cuda/streaming.cuh"
#include "points/cuda/packet_sources.cuh"
#include "points/cuda/packets.hpp"

namespace plesio::detail {

// Packets differ in cost, and a block holds its place until its last warp is done.
inline constexpr int packet_warps = 2;

/// Per multiprocessor. It caps the registers: the list's own, and about 64 more.
template <class Scalar, int K>
inline constexpr int resident_blocks = std::is_same_v<Scalar, float> ? (K == 1    ? 20
                                                                        : K == 8  ? 12
                                                                        : K == 16 ? 10
                                                                        : K == 32 ? 8
                                                                                  : 4)
                                                                     : (K == 1    ? 12
                                                                        : K <= 16 ? 6
                                                                                  : 4);

template <class Scalar, int K, class Source>
__device__ __forceinline__ bool select_from(Source& source, LaneSelection<Scalar, K>& selection) {
  for (bool has_more = true; has_more;) {
    Candidates candidates{0, 0};
    has_more = source.next(selection.reach(), candidates);
    selection.note(candidates);
    const int enough = has_more ? selection.most_pending : 1;
    if (!selection.some_lane_has(enough)) continue;
    do {
      selection.template merge_batch<Source::norm>(
          [&](int32_t position) { return source.fetch(position); });
    } while (selection.some_lane_has(enough));
    source.tighten(selection.reach());
  }
  return source.is_complete();
}

/// Lists the queries of the lanes that `leaves` as stragglers.
__device__ __forceinline__ void leave_behind(const Stragglers& stragglers, int64_t position,
                                             bool leaves) {
  const uint32_t lanes = ballot(leaves);
  int32_t start = 0;
  if (lane_id() == 0) start = atomicAdd(stragglers.count, __popc(lanes));
  start = from_lane(start, 0);
  if (leaves) stragglers.positions[start + rank_in(lanes)] = static_cast<int32_t>(position);
  __syncwarp();
}

/// The open search finds only zero shifts. Where they lie packed, packet p clears rows 32p to
/// 32p + 31, whichever queries it searches, and so writes one stretch of memory.
class PackedShifts {
 public:
  /// Takes the shifts out of `search`, if they are packed and aligned.
  template <class Scalar>
  explicit PackedShifts(Search<Scalar>& search)
      : words_(static_cast<int32_t*>(search.rows.shifts.packed(search.kept))),
        row_words_(int64_t{3} * search.kept),
        rows_(search.queries.rows) {
    if (reinterpret_cast<uintptr_t>(words_) % sizeof(int4) != 0) words_ = nullptr;
    if (words_ != nullptr) search.rows.shifts = {};
  }

  __device__ __forceinline__ void clear(int32_t packet) const {
    if (words_ == nullptr) return;
    const int64_t first_row = int64_t{packet} * packet_size;
    int32_t* words = words_ + first_row * row_words_;
    const auto size =
        static_cast<int>(clamp<int64_t>(rows_ - first_row, 0, packet_size) * row_words_);
    for (int i = lane_id(); i < size / 4; i += warp_size) {
      store_past_cache(reinterpret_cast<int4*>(words) + i, int4{});
    }
    if (lane_id() < size % 4) words[size - 1 - lane_id()] = 0;
    __syncwarp();
  }

 private:
  int32_t* words_;
  int64_t row_words_;
  int32_t rows_;
};

template <class Scalar, int K, class Source>
__global__ void __launch_bounds__(packet_warps* warp_size,
                                  blocks_that_fit(resident_blocks<Scalar, K>, packet_warps))
    search_packets(const __grid_constant__ Job<Scalar> job, const PackedShifts shifts) {
  __shared__ typename Source::Storage tiles[packet_warps];
  __shared__ typename LaneSelection<Scalar, K>::Storage queues[packet_warps];

  const int warp = uniform(warp_id());
  const auto packet = static_cast<int32_t>(blockIdx.x * packet_warps + warp);
  const int64_t position = int64_t{packet} * packet_size + lane_id();
  shifts.clear(packet);
  // Each round serves the waiting lanes of one cloud. Lanes whose guess fell short wait on.
  uint32_t waiting = ballot(position < job.search.queries.rows);
  bool may_guess = K > 1;
  while (any_lane(waiting != 0)) {
    Query<Scalar> query = has_this_lane(waiting)
                              ? job.search.query(static_cast<int32_t>(position), job.sorted_queries)
                              : Query<Scalar>::idle();
    const uint32_t matching = ballot(query.can_match());
    const int32_t cloud = from_lane(query.cloud, highest_bit(matching | 1));
    waiting = matching & ballot(query.cloud != cloud);
    if (has_this_lane(waiting)) query = Query<Scalar>::idle();

    LaneSelection<Scalar, K> selection(job.search, query, queues[warp]);
    if (matching != 0) {
      Source source(job, query, cloud, packet, tiles[warp]);
      const uint32_t guessing = any_lane(may_guess) ? source.guess_limit(query.limit) : 0;
      if (!select_from(source, selection)) {
        leave_behind(job.stragglers, position, query.has_row());
        continue;
      }
      const uint32_t short_of_neighbors = guessing & ballot(!selection.is_full());
      if (has_this_lane(short_of_neighbors)) query.row = -1;
      waiting |= short_of_neighbors;
      may_guess = K > 1 && short_of_neighbors == 0;
    }
    selection.write_rows(cloud);
    __syncwarp();
  }
}

template <class Scalar>
void launch_packet_kernel(const CudaDevice& device, Job<Scalar> job,
                          void (*kernel)(Job<Scalar>, PackedShifts)) {
  const PackedShifts shifts(job.search);
  device.launch(job.tree.points != nullptr ? "plesio::search_tree" : "plesio::scan_points", kernel,
                divide_up(job.search.queries.rows, packet_warps * packet_size),
                packet_warps * warp_size, 0, job, shifts);
}

template <class Scalar, int K>
void launch_packets(const CudaDevice& device, const Job<Scalar>& job) {
  launch_packet_kernel(device, job,
                       job.tree.points != nullptr
                           ? search_packets<Scalar, K, TreeLeaves<Scalar, K>>
                           : search_packets<Scalar, K, CloudTiles<Scalar, Norm::l2>>);
}

}  // namespace plesio::detail
