// Streams tiles of row sketches past a block's queries, through a ring of stages in shared memory.
#pragma once

#include "vectors/cuda/copies.cuh"
#include "vectors/cuda/filter.hpp"
#include "vectors/cuda/tile_product.cuh"

namespace plesio::detail::vectors {

/// A block's shared memory: the stages, the biases of each one's rows, and a word pair for each
/// thread.
struct Ring {
  static constexpr int most_stages = 4;

  static constexpr size_t bytes(int count) {
    return count * (sizeof(Stage) + tile_rows * sizeof(float)) + tile_threads * sizeof(uint2);
  }

  /// The stages for sketches of this width on this device. It lets `kernel` have that memory.
  template <class Kernel>
  static int stages_for(const CudaDevice& device, const char* label, Kernel kernel, int width) {
    const size_t room = device.most_shared_bytes();
    int count = most_stages;
    while (bytes(count) > room) --count;
    device.allow_shared_bytes(label, reinterpret_cast<const void*>(kernel), bytes(count));
    // With as many stages as steps, the queries stay in shared memory.
    return width == 3 * half_sketch_step ? smaller(count, 3) : count;
  }

  __device__ Ring(void* shared, int count)
      : stages(static_cast<Stage*>(shared)),
        biases(reinterpret_cast<float*>(stages + count)),
        spare(biases + count * tile_rows),
        count(count) {}

  Stage* stages;
  float* biases;  // [stage][row], filled with a tile's first step.
  void* spare;
  int count;
};

/// A Loader has `load_next()`, which starts the next step's copies as one group, and
/// `weigh(i, bias)`, which gives a row's bias in the units of the thread's i-th query.
template <class Loader>
class TileStream {
 public:
  __device__ TileStream(const Ring& ring, Loader& loader) : ring_(ring), loader_(loader) {}

  /// Calls `visit(tile, sums)` in whole warps, with each pair's product plus its row's bias. Places
  /// past the last row hold -infinity or NaN, and those past the last query anything.
  template <class Visit>
  __device__ __forceinline__ void run(int queries, int tiles, int depth, Visit&& visit) {
    const int ahead = ring_.count - 1;
    const bool has_queries = !is_second() || both_have(queries);
    const auto prefetch = [&] {
      if (ahead > 0) loader_.load_next();
    };
    for (int i = 0; i < ahead; ++i) loader_.load_next();

    int stage = 0;
    for (int tile = 0; tile < tiles; ++tile) {
      if (!has_queries) {
        for (int step = 0; step < depth; ++step) {
          await_stage(ahead);
          prefetch();
        }
        continue;
      }
      Sums sums;
      await_stage(ahead);
      start_from_biases(sums, stage);
      for (int step = 0;;) {
        multiply<1>(ring_.stages + stage, sums, prefetch);
        stage = stage == ahead ? 0 : stage + 1;
        if (++step == depth) break;
        await_stage(ahead);
      }
      visit(tile, sums);
    }
  }

  /// Whether the ring holds two whole tiles, and both warpgroups have work.
  __device__ __forceinline__ bool can_take_turns(int queries, int depth) const {
    return depth == 2 && ring_.count == 4 && both_have(queries);
  }

  /// `run` with one barrier for each tile, which the second warpgroup passes before its visit and
  /// the first after it. So one multiplies while the other visits.
  template <class Visit>
  __device__ __forceinline__ void run_by_turns(int tiles, Visit&& visit) {
    const auto load_tile = [&] {
      loader_.load_next();
      loader_.load_next();
    };
    const bool visits_late = is_second();
    load_tile();
    for (int tile = 0; tile < tiles; ++tile) {
      Sums sums;
      if (!visits_late || tile == 0) await_stage(1);
      start_from_biases(sums, tile % 2 * 2);
      multiply<2>(ring_.stages + tile % 2 * 2, sums, load_tile);
      if (visits_late && tile + 1 < tiles) await_stage(1);
      visit(tile, sums);
    }
  }

 private:
  __device__ __forceinline__ static bool is_second() {
    return uniform(threadIdx.x) >= warpgroup_threads;
  }

  __device__ __forceinline__ static bool both_have(int queries) {
    return Sums::query_of(warpgroup_threads, 0) < uniform(queries);
  }

  /// Warpgroups with and without queries meet here from different places in the code.
  __device__ __forceinline__ static void block_barrier() {
    asm volatile("barrier.sync 0;" ::: "memory");
  }

  /// The barrier also tells that every warp is done with the stage before, which is loaded next.
  __device__ __forceinline__ void await_stage(int ahead) {
    if (ahead == 0) {
      block_barrier();
      loader_.load_next();
    }
    if (ahead == 3) {
      __pipeline_wait_prior(2);
    } else if (ahead == 2) {
      __pipeline_wait_prior(1);
    } else {
      __pipeline_wait_prior(0);
    }
    publish_copies();
    block_barrier();
  }

  __device__ __forceinline__ void start_from_biases(Sums& sums, int stage) const {
    PLESIO_UNROLL
    for (int j = 0; j < Sums::rows; j += 2) {
      const float2 bias = *reinterpret_cast<const float2*>(ring_.biases + stage * tile_rows +
                                                           Sums::row_of(threadIdx.x, j));
      PLESIO_UNROLL
      for (int i = 0; i < Sums::queries; ++i) {
        sums(i, j) = loader_.weigh(i, bias.x);
        sums(i, j + 1) = loader_.weigh(i, bias.y);
      }
    }
  }

  const Ring& ring_;
  Loader& loader_;
};

}  // namespace plesio::detail::vectors
