// Feeds a TileStream with one ListTile: scattered queries, and rows from a Source.
//
//     slots                            the vectors of one entry of the directory
//     line(), chunk()                  a thread copies this chunk of every 32nd line from that on
//     fetch(entry, line, chunk)        starts the loads that `put` needs, a step before it
//     put(to, entry, chunk, fetched)   writes 8 components of a sketch, or starts to copy them,
//                                      to a shared address, unless the entry is -1
//     announce(own, next, step, depth) asks the L2 cache for what later steps of those entries need
//     bias(entry, line)                its address
//     id(entry, line), allowed
//     weight(bound)                    turns a bias into the units of a query's products
//     shift(bound, probe)              what a probe adds to all its sums, at least and at most
//     keep(place, item, entry, slot)   records a survivor
//
// Loads into registers hold up the next barrier, so they should find their data in the cache.
#pragma once

#include "vectors/cuda/tile_stream.cuh"
#include "vectors/ivf/list_tiles.hpp"

namespace plesio::detail::ivf {

struct ListSweep {
  GroupedProbes grouped;
  Sketches<Half> queries;    // [slot]
  const QueryBound* bounds;  // [slot]
  int stages;
};

struct Interval {
  float low = 0;
  float high = 0;
};

/// The item on a line of queries, or -1. Adjacent items go to different warps, since the first of a
/// list have most of its survivors.
__device__ __forceinline__ int32_t item_on(const ListSweep& sweep, const ListTile& tile, int line) {
  const int place = line / 64 * 64 + line % 16 * 4 + line % 64 / 16;
  return place < tile.places.size() ? sweep.grouped.items[tile.places.begin + place] : -1;
}

/// It passes no threshold and raises no maximum, whatever its weight.
static __device__ float absent_bias = not_a_number<float>;

template <class Source>
class ListLoader {
  static constexpr int lines_at_once = tile_threads / chunks_per_step;
  static constexpr uint32_t bytes_at_once = tile_threads * sizeof(Chunk);
  static constexpr int own_rows = tile_rows / lines_at_once;
  static constexpr int own_queries = tile_queries / lines_at_once;

 public:
  __device__ __forceinline__ ListLoader(const ListSweep& sweep, const Source& source,
                                        const ListTile& tile, const Ring& ring)
      : sweep_(sweep),
        source_(source),
        tile_(tile),
        ring_(ring),
        position_(tile.positions.begin),
        loads_queries_(ring.count % depth() == 0 ? ring.count : largest<int>) {
    if (const int ahead = static_cast<int>(threadIdx.x) * 32;
        ahead < tile.positions.size() / Source::slots) {
      prefetch_to_l2(directory() + position_ / Source::slots + ahead);
    }
    find_entries(entries_, position_);
    find_entries(next_entries_, position_ + uint32_t{tile_rows});
    PLESIO_UNROLL
    for (int i = 0; i < own_queries; ++i) slots_[i] = slot_on(query_line() + i * lines_at_once);
    PLESIO_UNROLL
    for (int i = 0; i < Sums::queries; ++i) {
      const int32_t slot = slot_on(Sums::query_of(threadIdx.x, i));
      weights_[i] = source.weight(sweep.bounds[larger(slot, 0)]);
    }
    fetch();
  }

  __device__ __forceinline__ int depth() const { return sweep_.queries.width / half_sketch_step; }

  __device__ __forceinline__ float weigh(int i, float bias) const { return bias * weights_[i]; }

  __device__ __forceinline__ void load_next() {
    if (position_ < tile_.positions.end) {
      load_rows();
      source_.announce(entries_, next_entries_, step_, depth());
      if (loads_queries_ > 0) load_queries();
      stage_ = stage_ + 1 == ring_.count ? 0 : stage_ + 1;
      if (++step_ == depth()) next_rows();
      fetch();
    }
    commit_copies();
  }

 private:
  __device__ static int query_line() { return static_cast<int>(threadIdx.x) / chunks_per_step; }
  __device__ static int query_chunk() { return static_cast<int>(threadIdx.x) % chunks_per_step; }

  __device__ __forceinline__ int32_t slot_on(int line) const {
    const int32_t item = item_on(sweep_, tile_, line);
    return item < 0 ? -1 : sweep_.grouped.probed.slot_of(item);
  }

  __device__ __forceinline__ const int32_t* directory() const {
    return sweep_.grouped.probed.directory + tile_.first_entry;
  }

  __device__ __forceinline__ void find_entries(int32_t (&entries)[own_rows], uint32_t first) const {
    PLESIO_UNROLL
    for (int i = 0; i < own_rows; ++i) {
      const uint32_t position = first + Source::line() + i * lines_at_once;
      entries[i] = position < tile_.positions.end ? directory()[position / Source::slots] : -1;
    }
  }

  __device__ __forceinline__ static uint32_t place_in(const Chunk* lines, int line, int chunk) {
    return shared_address(lines + Stage::place(line, chunk));
  }

  /// Entries are looked up a tile ahead, so that no copy waits for its address.
  __device__ __forceinline__ void next_rows() {
    step_ = 0;
    position_ += smaller(+tile_rows, tile_.positions.end - position_);
    PLESIO_UNROLL
    for (int i = 0; i < own_rows; ++i) entries_[i] = next_entries_[i];
    find_entries(next_entries_, position_ + uint32_t{tile_rows});
  }

  __device__ __forceinline__ int chunk() const { return step_ * chunks_per_step + Source::chunk(); }

  __device__ __forceinline__ void fetch() {
    PLESIO_UNROLL
    for (int i = 0; i < own_rows; ++i) {
      // Without a branch, the four loads overlap.
      fetched_[i] = source_.fetch(larger(entries_[i], 0), Source::line(), chunk());
    }
  }

  __device__ __forceinline__ void load_rows() const {
    const uint32_t rows = place_in(ring_.stages[stage_].rows, Source::line(), Source::chunk());
    int32_t biased = -1;  // The threads of the first chunks each take one bias.
    PLESIO_UNROLL
    for (int i = 0; i < own_rows; ++i) {
      if (Source::chunk() == i) biased = entries_[i];
      source_.put(rows + i * bytes_at_once, entries_[i], chunk(), fetched_[i]);
    }
    if (step_ != 0 || Source::chunk() >= own_rows) return;
    const AllowedIds& allowed = source_.allowed;
    const bool counts = biased >= 0 && (!allowed.restricts() ||
                                        allowed.contains(source_.id(biased, Source::line())));
    start_copy(ring_.biases + stage_ * tile_rows + Source::chunk() * lines_at_once + Source::line(),
               counts ? source_.bias(biased, Source::line()) : &absent_bias);
  }

  __device__ __forceinline__ void load_queries() {
    const uint32_t lines = place_in(ring_.stages[stage_].queries, query_line(), query_chunk());
    const uint32_t stride = depth() * chunks_per_step;
    const Chunk* first = reinterpret_cast<const Chunk*>(sweep_.queries.values) +
                         step_ * chunks_per_step + query_chunk();
    PLESIO_UNROLL
    for (int i = 0; i < own_queries; ++i) {
      start_copy_if(slots_[i] >= 0, lines + i * bytes_at_once,
                    first + uint64_t{static_cast<uint32_t>(slots_[i])} * stride);
    }
    if (loads_queries_ != largest<int>) --loads_queries_;
  }

  const ListSweep& sweep_;
  const Source& source_;
  const ListTile& tile_;
  const Ring& ring_;
  int32_t position_;
  int loads_queries_;  // How often yet. If each stage always gets the same step, its queries stay.
  int step_ = 0;
  int stage_ = 0;
  int32_t entries_[own_rows];
  int32_t next_entries_[own_rows];
  typename Source::Fetched fetched_[own_rows] = {};
  int32_t slots_[own_queries];
  float weights_[Sums::queries];
};

}  // namespace plesio::detail::ivf
