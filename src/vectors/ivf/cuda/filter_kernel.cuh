// Each warp decodes one block of a list into registers, once, and multiplies it with all queries
// that probe the list. Products are compared where they are; only survivors are written.
#pragma once

#include <plesio/detail/lanes/warp_intrinsics.hpp>
#include "runtime/cuda/async_copy.cuh"
#include "runtime/cuda/mma.cuh"
#include "vectors/ivf/cuda/filter.hpp"

namespace plesio::detail::ivf {

inline constexpr int filter_warps = 8;
inline constexpr int filter_threads = filter_warps * warp_size;

/// Probes after the seeds, numbered through all queries.
struct LaterProbes {
  __device__ int32_t query(int32_t item) const { return item / per_query; }

  __device__ const Probe& operator[](int32_t item) const {
    return first[int64_t{query(item)} * stride + item % per_query];
  }

  const Probe* first;
  int32_t per_query;
  int32_t stride;
};

struct FilterPass {
  Scan scan;
  LaterProbes probes;
  Groups groups;
  const ListTile* tiles;
  const int32_t* tile_count;
  const Quad* codebooks;
  const Quad* queries;
  const QueryTest* tests;
  Survivors survivors;
};

/// Adds 16 residuals by 8 queries by 16 components. A lane holds the same four components of the
/// residuals lane / 4 and lane / 4 + 8 and of the query lane / 4; their order does not matter. It
/// gets those residuals' sums for the queries 2 * (lane % 4) and the next.
__device__ __forceinline__ void add_products(float (&sums)[4], Quad upper, Quad lower, Quad query) {
  add_product(sums, {upper.x, lower.x, upper.y, lower.y}, query.x, query.y);
}

/// Some of a list's queries, in shared memory.
template <int Quads>
struct StagedQueries {
  static constexpr int capacity = 4096 / Quads;
  static constexpr int chunks = Quads / 2;

  /// Starts the copies. Places past the end, and queries that have overflowed, pass nothing.
  __device__ __forceinline__ void load(const FilterPass& pass, RowRange places) {
    const int chunk = threadIdx.x % chunks;
#pragma unroll 4
    for (int i = threadIdx.x / chunks; i < places.size(); i += filter_threads / chunks) {
      const int64_t query = pass.probes.query(pass.groups.item(places.begin + i));
      start_copy(&values[i][chunk],
                 reinterpret_cast<const uint4*>(pass.queries) + query * chunks + chunk);
    }
    const int i = threadIdx.x;
    if (i >= capacity) return;
    QueryTest test{0, not_a_number<float>};
    if (i < places.size()) {
      const int32_t item = pass.groups.item(places.begin + i);
      const int32_t query = queries[i] = pass.probes.query(item);
      const float base = bases[i] = pass.probes[item].base;
      const QueryTest own = pass.tests[query];
      if (__ldcg(pass.survivors.counts + query) <= pass.survivors.capacity) {
        test = QueryTest{own.unscale, own.limit - base + fabsf(base) * 0x1p-20F};
      }
    }
    tests[i] = test;
  }

  // The padding puts the 64 bytes that two adjacent queries give at once into different banks.
  uint4 values[capacity][chunks + 4];
  alignas(16) QueryTest tests[capacity];
  float bases[capacity];
  int32_t queries[capacity];
};

/// A lane's share of a block: of four slots, two adjacent quads out of every eight.
template <int Quads>
class DecodedBlock {
  static constexpr int slots = 4;
  static constexpr int steps = Quads / 4;

 public:
  __device__ __forceinline__ DecodedBlock(const FilterPass& pass, int32_t block, int32_t size)
      : block_(block) {
    const Blocks& blocks = pass.scan.blocks;
    const int per_subquantizer = quads_per_subquantizer(pass.scan.shape);
    PLESIO_UNROLL
    for (int step = 0; step < steps; ++step) {
      const int quad = step / 2 * 8 + lane_id() % 4 * 2 + step % 2;
      const int m = smaller(quad / per_subquantizer, blocks.symbols - 1);
      PLESIO_UNROLL
      for (int i = 0; i < slots; ++i) {
        quads_[i][step] = pass.codebooks[blocks.symbol(block, slot(i), m) * Quads + quad];
      }
    }
    PLESIO_UNROLL
    for (int i = 0; i < slots; ++i) {
      terms_[i] = slot(i) < size ? pass.scan.with_term(0, block, slot(i)) : not_a_number<float>;
    }
  }

  /// Tests the eight staged queries from `first` on.
  __device__ __forceinline__ void test(const FilterPass& pass, const StagedQueries<Quads>& staged,
                                       int first) const {
    float sums[2][4] = {};
    PLESIO_UNROLL
    for (int step = 0; step < steps; step += 2) {
      const uint4 two = staged.values[first + lane_id() / 4][2 * step + lane_id() % 4];
      PLESIO_UNROLL
      for (int half = 0; half < 2; ++half) {
        const Quad(&upper)[steps] = quads_[2 * half];
        const Quad(&lower)[steps] = quads_[2 * half + 1];
        add_products(sums[half], upper[step], lower[step], {two.x, two.y});
        add_products(sums[half], upper[step + 1], lower[step + 1], {two.z, two.w});
      }
    }

    const int own = first + lane_id() % 4 * 2;
    uint32_t passed = 0;
    PLESIO_UNROLL
    for (int e = 0; e < 2 * slots; ++e) {
      const QueryTest test = staged.tests[own + e % 2];
      if (fmaf(sums[e / 4][e % 4], test.unscale, terms_[e / 2]) <= test.limit) passed |= 1U << e;
    }
#pragma unroll 1
    for (; passed != 0; passed &= passed - 1) {
      const int e = lowest_bit(passed);
      keep(pass, staged.queries[own + e % 2], staged.bases[own + e % 2], slot(e / 2));
    }
    __syncwarp();
  }

 private:
  __device__ static int slot(int i) {
    return lane_id() / 4 + 8 * i;
  }

  /// Until it is measured, a survivor holds its probe's base and its place in the blocks.
  __device__ __forceinline__ void keep(const FilterPass& pass, int64_t query, float base,
                                       int slot) const {
    const AllowedIds& allowed = pass.scan.allowed;
    if (allowed.restricts() && !allowed.contains(pass.scan.blocks.ids(block_)[slot])) return;
    const Survivors& survivors = pass.survivors;
    const int32_t place = atomicAdd(survivors.counts + query, 1);
    if (place >= survivors.capacity) return;
    survivors.entries[query * survivors.capacity + place] =
        Neighbor{int64_t{block_} * block_slots + slot, base};
  }

  int32_t block_;
  Quad quads_[slots][steps];
  float terms_[slots];
};

template <int Quads>
__global__ void __launch_bounds__(filter_threads, 64 / Quads)
    filter_lists_kernel(const __grid_constant__ FilterPass pass) {
  using Staged = StagedQueries<Quads>;
  __shared__ Staged staged;
  if (static_cast<int32_t>(blockIdx.x) >= *pass.tile_count) return;
  const ListTile tile = pass.tiles[blockIdx.x];
  RowRange places = tile.probes.slice(0, Staged::capacity);
  staged.load(pass, places);

  const int32_t size = tile.size - warp_id() * block_slots;
  const DecodedBlock<Quads> block(
      pass, pass.scan.directory[tile.first_entry + (size > 0 ? warp_id() : 0)], size);
  while (true) {
    finish_copies();
    __syncthreads();
    for (int first = 0; size > 0 && first < places.size(); first += 8) {
      block.test(pass, staged, first);
    }
    if (places.end == tile.probes.end) return;
    places = RowRange{places.end, tile.probes.end}.slice(0, Staged::capacity);
    __syncthreads();
    staged.load(pass, places);
  }
}

}  // namespace plesio::detail::ivf
