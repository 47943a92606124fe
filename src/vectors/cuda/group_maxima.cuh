// How a sample proves a threshold. Its rows fall into groups, and each query keeps its largest sum
// in each: the k-th largest of those is reached by k rows.
#pragma once

#include "vectors/cuda/tile_product.cuh"

namespace plesio::detail::vectors {

/// Keeps the order of floats as that of unsigned integers, all above 0.
__device__ __forceinline__ uint32_t ordered(float value) {
  const uint32_t bits = __float_as_uint(value);
  return bits >> 31 != 0 ? ~bits : bits | 1U << 31;
}

__device__ __forceinline__ float from_ordered(uint32_t bits) {
  return __uint_as_float(bits >> 31 != 0 ? bits & ~(1U << 31) : ~bits);
}

/// A block fills this many groups at a time, by the row's place in the tile, so that neighboring
/// rows, which are often alike, fall into different ones.
inline constexpr int groups_per_block = 32;

/// Enough that few of the k best share a group, in at most `sets` such sets.
inline int groups_for(int64_t k, int64_t sets) {
  return static_cast<int>(groups_per_block *
                          smaller(divide_up(3 * (k + 1), groups_per_block), sets));
}

/// A thread's share of a set.
class GroupMaxima {
 public:
  __device__ __forceinline__ GroupMaxima() { clear(); }

  __device__ __forceinline__ void clear() {
    PLESIO_UNROLL
    for (int i = 0; i < Sums::queries * own; ++i) most_[i / own][i % own] = -infinity<float>;
  }

  __device__ __forceinline__ void add(Sums& sums) {
    PLESIO_UNROLL
    for (int i = 0; i < Sums::queries; ++i) {
      PLESIO_UNROLL
      for (int j = 0; j < Sums::rows; ++j) most_[i][j % own] = fmaxf(most_[i][j % own], sums(i, j));
    }
  }

  /// Joins `value(maximum)` to the groups of the thread's i-th query that start at `first`.
  template <class Value>
  __device__ __forceinline__ void join(int i, uint32_t* first, const Value& value) const {
    PLESIO_UNROLL
    for (int g = 0; g < own; ++g)
      atomicMax(first + 4 * g + lane_id() % 4, ordered(value(most_[i][g])));
  }

 private:
  static constexpr int own = groups_per_block / 4;

  float most_[Sums::queries][own];
};

/// A value that `rank` of the groups reach, as a rule cut to its leading bits; else NaN. A whole
/// warp calls it.
__device__ inline float reached_by(int64_t rank, const uint32_t* values, int groups) {
  // The first 64 groups stay in registers. Zero stands for one that is missing.
  const uint32_t first = values[lane_id()];
  const uint32_t second = groups > warp_size ? values[warp_size + lane_id()] : 0;
  if (rank == 1 && groups == warp_size) return from_ordered(warp_max(first));
  uint32_t found = 0;
  for (uint32_t bit = 1U << 31; bit >= 1U << 7; bit /= 2) {
    const auto reaching = [&](uint32_t value) { return __popc(ballot(value >= (found | bit))); };
    int count = reaching(first) + reaching(second);
    for (int g = 2 * warp_size + lane_id(); g < groups; g += warp_size)
      count += reaching(values[g]);
    if (count >= rank) found |= bit;
  }
  return from_ordered(found);
}

}  // namespace plesio::detail::vectors
