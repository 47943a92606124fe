// The filter for a few neighbors among codes of up to 256 components. Each warp decodes one block
// of a list into registers, once, and multiplies it with all queries that probe the list, where a
// ListFilter would decode it for each sweep and each tile of queries. Its codebooks are
// [symbol][quad].
#pragma once

#include "vectors/ivf/cuda/codes.cuh"

namespace plesio::detail::ivf {

inline constexpr int most_narrow_quads = 64;
inline constexpr int narrow_threads = 8 * warp_size;

/// From the k best of a scan of each query's first lists, which pass nothing.
struct SetTests {
  __device__ void operator()(int64_t item) const {
    const int64_t query = probed.slot_of(static_cast<int32_t>(item));
    const QueryBound bound = bounds[query];
    if (item % probed.per_query == 0)
      survivors.counts[query] = bound.is_wild() ? survivors.capacity + 1 : 0;
    const bool is_done = bound.is_wild() || item % probed.per_query < seed_probes;
    const float threshold =
        is_done ? infinity<float> : bound.threshold_for_key(best[query * k + k - 1].key);
    tests[item] = {codes.weight(bound),
                   __fsub_rd(threshold, codes.shift(bound, probed.probes[item]).high)};
  }

  Codes codes;
  ProbedRows probed;
  const QueryBound* bounds;
  const Neighbor* best;
  int32_t k;
  int32_t seed_probes;
  ProbeTest* tests;
  Survivors survivors;
};

struct NarrowPass {
  Codes codes;
  GroupedProbes grouped;
  const uint4* queries;
  const ProbeTest* tests;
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
  __device__ __forceinline__ void load(const NarrowPass& pass, RowRange places) {
    const int chunk = threadIdx.x % chunks;
#pragma unroll 4
    for (int i = threadIdx.x / chunks; i < places.size(); i += narrow_threads / chunks) {
      const int64_t query = pass.grouped.probed.slot_of(pass.grouped.items[places.begin + i]);
      start_copy(&values[i][chunk], pass.queries + query * chunks + chunk);
    }
    const int i = threadIdx.x;
    if (i >= capacity) return;
    ProbeTest test{0, not_a_number<float>};
    if (i < places.size()) {
      const int32_t item = items[i] = pass.grouped.items[places.begin + i];
      const ProbeTest own = pass.tests[item];
      if (__ldcg(pass.survivors.counts + pass.grouped.probed.slot_of(item)) <=
          pass.survivors.capacity)
        test = own;
    }
    tests[i] = test;
  }

  // The padding puts the 64 bytes that two adjacent queries give at once into different banks.
  uint4 values[capacity][chunks + 4];
  alignas(16) ProbeTest tests[capacity];
  int32_t items[capacity];
};

/// A lane's share of a block: of four slots, two adjacent quads out of every eight.
template <int Quads>
class DecodedBlock {
  static constexpr int slots = 4;
  static constexpr int steps = Quads / 4;

 public:
  __device__ __forceinline__ DecodedBlock(const NarrowPass& pass, int32_t block, int32_t size)
      : block_(block) {
    const Blocks& blocks = pass.codes.blocks;
    PLESIO_UNROLL
    for (int step = 0; step < steps; ++step) {
      const int quad = step / 2 * 8 + lane_id() % 4 * 2 + step % 2;
      const int m = smaller(quad / pass.codes.quads_each, blocks.symbols - 1);
      PLESIO_UNROLL
      for (int i = 0; i < slots; ++i) {
        quads_[i][step] = pass.codes.codebooks[blocks.symbol(block, slot(i), m) * Quads + quad];
      }
    }
    PLESIO_UNROLL
    for (int i = 0; i < slots; ++i) {
      terms_[i] = slot(i) < size ? *pass.codes.bias(block, slot(i)) : not_a_number<float>;
    }
  }

  /// Tests the eight staged queries from `first` on.
  __device__ __forceinline__ void test(const NarrowPass& pass, const StagedQueries<Quads>& staged,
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
      const ProbeTest test = staged.tests[own + e % 2];
      if (fmaf(terms_[e / 2], test.weight, sums[e / 4][e % 4]) > test.threshold) passed |= 1U << e;
    }
#pragma unroll 1
    for (; passed != 0; passed &= passed - 1) {
      const int e = lowest_bit(passed);
      keep(pass, staged.items[own + e % 2], slot(e / 2));
    }
    __syncwarp();
  }

 private:
  __device__ static int slot(int i) {
    return lane_id() / 4 + 8 * i;
  }

  __device__ __forceinline__ void keep(const NarrowPass& pass, int32_t item, int slot) const {
    const Codes& codes = pass.codes;
    if (codes.allowed.restricts() && !codes.allowed.contains(codes.id(block_, slot))) return;
    const int64_t query = pass.grouped.probed.slot_of(item);
    const int32_t place = atomicAdd(pass.survivors.counts + query, 1);
    if (place < pass.survivors.capacity)
      codes.keep(query * pass.survivors.capacity + place, item, block_, slot);
  }

  int32_t block_;
  Quad quads_[slots][steps];
  float terms_[slots];
};

template <int Quads>
__global__ void __launch_bounds__(narrow_threads, 64 / Quads)
    filter_narrow_kernel(const __grid_constant__ NarrowPass pass) {
  using Staged = StagedQueries<Quads>;
  __shared__ Staged staged;
  const ListTiles& all = pass.grouped.all;
  for (uint32_t which = blockIdx.x; which < *all.count; which += gridDim.x) {
    const ListTile tile = all.tiles[which];
    RowRange places = tile.places.slice(0, Staged::capacity);
    staged.load(pass, places);

    const int32_t size = tile.positions.size() - warp_id() * block_slots;
    const int32_t entry =
        tile.first_entry + tile.positions.begin / block_slots + (size > 0 ? warp_id() : 0);
    const DecodedBlock<Quads> block(pass, pass.grouped.probed.directory[entry], size);
    while (true) {
      finish_copies();
      __syncthreads();
      for (int first = 0; size > 0 && first < places.size(); first += 8)
        block.test(pass, staged, first);
      __syncthreads();
      if (places.end == tile.places.end) break;
      places = RowRange{places.end, tile.places.end}.slice(0, Staged::capacity);
      staged.load(pass, places);
    }
  }
}

}  // namespace plesio::detail::ivf
