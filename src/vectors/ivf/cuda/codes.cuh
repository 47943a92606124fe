// Codes as the filters see them.
//
// A code's key is base + term + t·r; see scan.hpp. Here t and the longest residual R are both
// scaled to a length of 2¹⁰, which makes the product of the sketches of -t and r, less factor times
// the base and the term, the closeness of sketch.hpp. With e = (dimensions + 32) * 2⁻²¹, it is off
// by less than factor times
//
//     2⁻¹⁰ |t| R                         for rounding both to half,
//     e (2 |t| R + (|q - c| + R)²)       for all sums in float, the scan's own included.
//
// The second bounds the magnitudes of all that is summed, since a term is at most R² + 2 |c - m| R
// and |c - m| <= |t| / 2 + |q - c|. It covers the key with terms, the key without, and the true
// distance, which is not negative. An inner product has no term, and adds its base in one step.
#pragma once

#include "vectors/ivf/cuda/filter.hpp"
#include "vectors/ivf/cuda/list_loader.cuh"

namespace plesio::detail::ivf {

/// The members are those of a Source; see list_loader.cuh.
struct Codes {
  __device__ const float* bias(int32_t block, int slot) const {
    return terms + block * terms_stride + slot;
  }

  __device__ int64_t id(int32_t block, int slot) const { return blocks.ids(block)[slot]; }

  __device__ static float weight(const QueryBound& bound) {
    return static_cast<float>(-bound.factor);
  }

  __device__ Interval shift(const QueryBound& bound, const Probe& probe) const {
    const double base = probe.base;
    const double error = is_distance ? error_rate * square<double>(sqrtf(probe.base) + longest)
                                     : 0x1p-22 * fabs(base);
    // A list however far must pass the lowest threshold.
    return {__double2float_rd(bound.factor * (-base - error)),
            __double2float_ru(larger(bound.factor * (-base + error), -0x1p120))};
  }

  /// Until it is measured, a survivor holds its place in the blocks, and its item as its key.
  __device__ void keep(int64_t place, int32_t item, int32_t block, int slot) const {
    entries[place] = Neighbor{int64_t{block} * block_slots + slot, bit_cast<float>(item)};
  }

  Blocks blocks;
  AllowedIds allowed;
  const Quad* codebooks;
  int quads_each;
  const float* terms;
  int64_t terms_stride;
  bool is_distance;
  double error_rate;
  float longest;
  Neighbor* entries;
};

/// A Source, whose codebooks are [quad][symbol]. A warp decodes the same two quads of a block's 32
/// codes, so its look-ups stay within two small tables.
struct DecodedCodes : Codes {
  static constexpr int slots = block_slots;

  /// For each quad, the words that hold its symbol.
  struct Fetched {
    uint32_t low[2];
    uint32_t high[2];
  };

  __device__ static int line() { return lane_id(); }
  __device__ static int chunk() { return warp_id(); }

  __device__ __forceinline__ int first_bit(int quad) const {
    const int subquantizer =
        smaller(quads_each == 1 ? quad : quad / quads_each, blocks.symbols - 1);
    return (subquantizer ^ (line() & blocks.swizzle)) * blocks.bits;
  }

  __device__ __forceinline__ Fetched fetch(int32_t block, int slot, int chunk) const {
    Fetched words{};
    PLESIO_UNROLL
    for (int i = 0; i < 2; ++i) {
      const uint32_t bit = first_bit(2 * chunk + i);
      const uint32_t* word = blocks.row(block, static_cast<int>(bit / 32)) + slot;
      words.low[i] = word[0];
      if (bit % 32 + blocks.bits > 32) words.high[i] = word[block_slots];
    }
    return words;
  }

  __device__ __forceinline__ void put(uint32_t to, int32_t /*block*/, int chunk,
                                      const Fetched& words) const {
    PLESIO_UNROLL
    for (int i = 0; i < 2; ++i) {
      const int quad = 2 * chunk + i;
      const uint32_t symbol =
          __funnelshift_r(words.low[i], words.high[i], first_bit(quad)) & ((1U << blocks.bits) - 1);
      start_copy(static_cast<Quad*>(__cvta_shared_to_generic(to)) + i,
                 codebooks + ((quad << blocks.bits) + symbol));
    }
  }

  /// A warp asks for a block of the next tile, a line for each lane.
  template <class Entries>
  __device__ __forceinline__ void announce(const Entries& /*own*/, const Entries& next, int step,
                                           int /*depth*/) const {
    const int word = step * warp_size + lane_id();
    int32_t block = -1;
    PLESIO_UNROLL
    for (int i = 0; i < 4; ++i) block = chunk() == i ? next[i] : block;
    block = from_lane(block, 0);
    if (block >= 0 && word < blocks.code_words) prefetch_to_l2(blocks.row(block, word));
  }
};

}  // namespace plesio::detail::ivf
