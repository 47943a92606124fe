// What a flat search streams through the tensor cores: consecutive queries and consecutive rows.
#pragma once

#include "vectors/cuda/tile_stream.cuh"

namespace plesio::detail::vectors {

/// How one launch divides the pairs among its blocks.
struct Sweep {
  Filter<Half> with;
  RowRange queries;
  RowRange rows;
  const float* biases;  // From the first of `rows` on.
  int row_step;         // Takes every row_step-th row of a cloud.
  int splits;           // Blocks that share a tile of queries, and take its rows' tiles in turn.
  int stages;
};

/// One block's share of a sweep.
struct Assignment {
  __device__ explicit Assignment(const Sweep& sweep) : splits(sweep.splits) {
    // Blocks that run together have different queries, and read the same rows from the L2 cache.
    const int query_tiles = static_cast<int>(gridDim.x) / splits;
    int tile = static_cast<int>(blockIdx.x) % query_tiles;
    split = static_cast<int>(blockIdx.x) / query_tiles;
    queries = sweep.queries;
    rows = sweep.rows;
    if (const Segment* segments = sweep.with.segments) {
      // Each cloud starts a new tile, and these numbers leave room for that.
      const RowRange clouds = sweep.with.clouds;
      const auto first_tile = [&](int32_t cloud) {
        const int32_t first = segments[cloud].queries.within(sweep.queries).begin;
        return (first - sweep.queries.begin) / tile_queries + (cloud - clouds.begin);
      };
      const int32_t cloud = partition_point(clouds.begin + 1, clouds.end,
                                            [&](int32_t c) { return first_tile(c) <= tile; }) -
                            1;
      tile -= first_tile(cloud);
      queries = tile < 0 ? RowRange{} : segments[cloud].queries.within(sweep.queries);
      rows = segments[cloud].rows.within(sweep.rows);
    }
    queries = queries.slice(int64_t{larger(tile, 0)} * tile_queries, tile_queries);
    taken = static_cast<int32_t>(divide_up(rows.size(), sweep.row_step));
    tiles = queries.empty()
                ? 0
                : static_cast<int>(divide_up(divide_up(taken, tile_rows) - split, splits));
  }

  /// How many of the rows that the sweep takes come before the block's given tile.
  __device__ int32_t start_of(int tile) const { return (split + tile * splits) * tile_rows; }

  RowRange queries;
  RowRange rows;
  int32_t taken;
  int split;
  int splits;
  int tiles;
};

static __device__ float no_row_bias = -infinity<float>;

/// Copies a block's operands to shared memory, a step at a time. This competes with the products
/// for issue slots, so each thread keeps its addresses ready.
class TileLoader {
 public:
  __device__ TileLoader(const Sweep& sweep, const Assignment& mine, const Ring& ring)
      : sweep_(sweep),
        depth_(sweep.with.rows.width / half_sketch_step),
        stages_(shared_address(ring.stages) + Stage::place(line(), chunk()) * sizeof(Chunk)),
        biases_(shared_address(ring.biases + threadIdx.x)),
        queries_left_(mine.queries.size() - line()),
        rows_left_(mine.taken - mine.start_of(0)),
        loads_queries_(sweep.stages % depth_ == 0 ? sweep.stages : largest<int>) {
    const int64_t first_query = mine.queries.begin - sweep.queries.begin;
    const int64_t first_row =
        mine.rows.begin - sweep.rows.begin + mine.start_of(0) * sweep.row_step;
    const auto own_chunk = [](const Sketches<Half>& sketches, int64_t slot) {
      return reinterpret_cast<const Chunk*>(&sketches.at(slot, 0)) + chunk();
    };
    queries_ = own_chunk(sweep.with.queries, first_query + line());
    rows_ = own_chunk(sweep.with.rows, first_row + line() * sweep.row_step);
    bias_ = sweep.biases + first_row + threadIdx.x * sweep.row_step;
  }

  /// Starts the next step's copies, if there is one, as one group.
  __device__ __forceinline__ void load_next() {
    if (rows_left_ > 0) {
      const uint32_t stage = stages_ + stage_ * sizeof(Stage);
      const int line_chunks = depth_ * chunks_per_step;
      copy_lines<tile_rows>(stage + offsetof(Stage, rows), rows_, line_chunks * sweep_.row_step,
                            rows_left_ - line());
      if (loads_queries_ > 0) {
        copy_lines<tile_queries>(stage + offsetof(Stage, queries), queries_, line_chunks,
                                 queries_left_);
        if (loads_queries_ != largest<int>) --loads_queries_;
      }
      if (step_ == 0 && threadIdx.x < tile_rows) {
        const bool has_row = static_cast<int>(threadIdx.x) < rows_left_;
        start_copy_if(true, biases_ + stage_ * tile_rows * sizeof(float),
                      has_row ? bias_ : &no_row_bias);
      }
      stage_ = stage_ + 1 == sweep_.stages ? 0 : stage_ + 1;
      if (++step_ == depth_) {
        const int64_t skipped = int64_t{sweep_.splits} * tile_rows * sweep_.row_step;
        step_ = 0;
        rows_left_ -= sweep_.splits * tile_rows;
        rows_ += skipped * line_chunks;
        bias_ += skipped;
      }
    }
    __pipeline_commit();
  }

  __device__ __forceinline__ static float weigh(int /*query*/, float bias) { return bias; }

 private:
  static constexpr int lines_at_once = tile_threads / chunks_per_step;

  __device__ static int line() { return static_cast<int>(threadIdx.x) / chunks_per_step; }
  __device__ static int chunk() { return static_cast<int>(threadIdx.x) % chunks_per_step; }

  template <int Lines>
  __device__ __forceinline__ void copy_lines(uint32_t to, const Chunk* from, int stride,
                                             int32_t left) const {
    from += step_ * chunks_per_step;
    PLESIO_UNROLL
    for (int more = 0; more < Lines; more += lines_at_once) {
      start_copy_if(more < left, to + more * chunks_per_step * sizeof(Chunk),
                    from + int64_t{more} * stride);
    }
  }

  const Sweep& sweep_;
  int depth_;  // Steps per tile.
  uint32_t stages_;
  uint32_t biases_;
  const Chunk* queries_;
  const Chunk* rows_;
  const float* bias_;
  int32_t queries_left_;
  int32_t rows_left_;
  int loads_queries_;  // How often yet. If each stage always gets the same step, its queries stay.
  int step_ = 0;
  int stage_ = 0;
};

/// Runs a TileStream over the block's share.
template <class Visit>
__device__ __forceinline__ void stream_share(const Sweep& sweep, const Assignment& mine,
                                             const Ring& ring, Visit&& visit) {
  TileLoader loader(sweep, mine, ring);
  TileStream stream(ring, loader);
  const int depth = sweep.with.rows.width / half_sketch_step;
  if (stream.can_take_turns(mine.queries.size(), depth))
    return stream.run_by_turns(mine.tiles, visit);
  stream.run(mine.queries.size(), mine.tiles, depth, visit);
}

}  // namespace plesio::detail::vectors
