// ListFilter's kernels, for any Source.
#pragma once

#include "vectors/cuda/group_maxima.cuh"
#include "vectors/cuda/support.cuh"
#include "vectors/cuda/survivor_queue.cuh"
#include "vectors/ivf/cuda/list_filter.hpp"
#include "vectors/ivf/cuda/list_loader.cuh"

namespace plesio::detail::ivf {

extern __shared__ __align__(1024) std::byte list_memory[];

/// Only the device knows how many tiles there are, so a block takes one after another.
template <class Body>
__device__ __forceinline__ void for_each_tile(const ListTiles& from, const Ring& ring,
                                              const Body& body) {
  auto& shared_next = *static_cast<int32_t*>(ring.spare);
  const int32_t count = *from.count;
  for (auto own = static_cast<int32_t>(blockIdx.x); own < count; own = shared_next) {
    const int32_t next = threadIdx.x == 0 ? gridDim.x + atomicAdd(from.taken, 1) : 0;
    body(ListTile(from.tiles[own]));
    __syncthreads();
    if (threadIdx.x == 0) shared_next = next;
    __syncthreads();
  }
}

template <class Source, class Visit>
__device__ __forceinline__ void stream_list(const ListSweep& sweep, const Source& source,
                                            const ListTile& tile, const Ring& ring, Visit&& visit) {
  ListLoader<Source> loader(sweep, source, tile, ring);
  TileStream(ring, loader)
      .run(tile.places.size(), static_cast<int>(divide_up(tile.positions.size(), tile_rows)),
           loader.depth(), visit);
}

/// The queries whose sums a thread holds.
struct OwnProbes {
  template <class Source>
  __device__ __forceinline__ OwnProbes(const ListSweep& sweep, const Source& source,
                                       const ListTile& tile) {
    const ProbedRows& probed = sweep.grouped.probed;
    PLESIO_UNROLL
    for (int i = 0; i < Sums::queries; ++i) {
      const int32_t item = item_on(sweep, tile, Sums::query_of(threadIdx.x, i));
      slots[i] = item < 0 ? -1 : probed.slot_of(item);
      if (item >= 0) shifts[i] = source.shift(sweep.bounds[slots[i]], probed.probes[item]);
    }
  }

  int32_t slots[Sums::queries];  // Or -1.
  Interval shifts[Sums::queries];
};

template <class Source>
__global__ void __launch_bounds__(tile_threads, 1)
    sample_lists_kernel(const __grid_constant__ ListSweep sweep,
                        const __grid_constant__ Source source, uint32_t* maxima, int groups,
                        int tiles_per_set, bool halves_lists) {
  const Ring ring(list_memory, sweep.stages);
  for_each_tile(sweep.grouped.seeds, ring, [&](ListTile tile) {
    if (halves_lists) tile.positions.end -= tile.positions.size() / (2 * tile_rows) * tile_rows;
    const int parts_before = tile.positions.begin / (halves_lists ? 2 * tile_rows : tile_rows);
    const OwnProbes own(sweep, source, tile);
    GroupMaxima most;
    stream_list(sweep, source, tile, ring, [&](int part, Sums& sums) {
      most.add(sums);
      if ((part + 1) % tiles_per_set != 0 && (part + 1) * tile_rows < tile.positions.size()) return;
      const int set =
          (tile.list + (parts_before + part) / tiles_per_set) % (groups / groups_per_block);
      PLESIO_UNROLL
      for (int i = 0; i < Sums::queries; ++i) {
        if (own.slots[i] < 0) continue;
        most.join(i, maxima + int64_t{own.slots[i]} * groups + set * groups_per_block,
                  [&](float sum) { return __fadd_rd(sum, own.shifts[i].low); });
      }
      most.clear();
    });
  });
}

struct SetListThresholds {
  __device__ void operator()(const RowLanes& lanes, int64_t slot) const {
    const QueryBound bound = queries.bounds[slot];
    float threshold = infinity<float>;
    if (!bound.is_wild()) {
      threshold = bound.threshold_for_key(queries.limit);
      if (k > 0) {
        const float reached = reached_by(k, maxima + slot * groups, groups);
        threshold = fmaxf(threshold, bound.threshold_for_product(reached));
      }
    }
    if (!lanes.leads()) return;
    thresholds[slot] = threshold;
    survivors.counts[slot] = bound.is_wild() ? survivors.capacity + 1 : 0;
  }

  ListFilter::Queries queries;
  int32_t k;
  const uint32_t* maxima;
  int groups;
  float* thresholds;
  Survivors survivors;
};

template <class Source>
struct ListedRows {
  __device__ int64_t slot_of(int query) const {
    return sweep.grouped.probed.slot_of(item_on(sweep, tile, query));
  }

  __device__ void keep(int64_t place, int query, int part, int row) const {
    const int32_t position = tile.positions.begin + part * tile_rows + row;
    source.keep(place, item_on(sweep, tile, query),
                sweep.grouped.probed.directory[tile.first_entry + position / Source::slots],
                position % Source::slots);
  }

  const ListSweep& sweep;
  const Source& source;
  const ListTile& tile;
  const Survivors& survivors;
};

template <class Source>
__global__ void __launch_bounds__(tile_threads, 1)
    filter_lists_kernel(const __grid_constant__ ListSweep sweep,
                        const __grid_constant__ Source source, const float* thresholds,
                        const __grid_constant__ Survivors survivors) {
  const Ring ring(list_memory, sweep.stages);
  for_each_tile(sweep.grouped.all, ring, [&](const ListTile& tile) {
    const OwnProbes own(sweep, source, tile);
    float threshold[Sums::queries];
    PLESIO_UNROLL
    for (int i = 0; i < Sums::queries; ++i) {
      threshold[i] = own.slots[i] < 0 ? infinity<float>
                                      : __fsub_rd(thresholds[own.slots[i]], own.shifts[i].high);
    }
    SurvivorQueue queue(ring, ListedRows<Source>{sweep, source, tile, survivors});
    stream_list(sweep, source, tile, ring,
                [&](int part, Sums& sums) { queue.take(part, sums, threshold); });
    queue.flush();
  });
}

template <class Source>
void ListFilter::run(const CudaDevice& device, const GroupedProbes& grouped, const Queries& queries,
                     const Source& lower, const Source& upper, const Survivors& survivors) const {
  const auto sweep = [&](const char* label, auto kernel, const auto&... arguments) {
    const int stages = Ring::stages_for(device, label, kernel, queries.sketches.width);
    device.launch(label, kernel,
                  smaller<int64_t>(grouper_.most_tiles(), device.traits().processors), tile_threads,
                  Ring::bytes(stages), ListSweep{grouped, queries.sketches, queries.bounds, stages},
                  arguments...);
  };
  if (k_ > 0) {
    device.clear(maxima_, sizeof(uint32_t) * queries.count * groups_);
    sweep("plesio::sample_lists", sample_lists_kernel<Source>, lower, maxima_, groups_,
          tiles_per_set_, halves_lists_);
  }
  for_each_row(device, "plesio::set_thresholds", queries.count,
               SetListThresholds{queries, k_, maxima_, groups_, thresholds_, survivors});
  sweep("plesio::filter_lists", filter_lists_kernel<Source>, upper, thresholds_, survivors);
}

}  // namespace plesio::detail::ivf
