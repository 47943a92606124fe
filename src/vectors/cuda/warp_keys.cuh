// The exact keys of 32 rows at once, at the speed of memory.
#pragma once

#include "vectors/cuda/support.cuh"
#include "vectors/pairs.hpp"

namespace plesio::detail::vectors {

/// Eight lanes share eight rows. Each keeps four of the contract's 32 partial sums for all of them,
/// so that it has eight four-wide loads in flight.
template <class Value>
class WarpKeys {
  using Scalar = Widened<Value>;

  static constexpr int width = 4;
  static constexpr int team = warp_size / width;

 public:
  __device__ WarpKeys(const Pairs<Value>& pairs, int32_t q)
      : pairs_(pairs),
        query_(pairs.queries[q]),
        is_aligned_(pairs.dimensions % width == 0 && Pack<Scalar, width>::fits(query_, 0) &&
                    Pack<Value, width>::fits(pairs.rows.data, pairs.rows.stride)) {}

  /// Every lane names a row, and the first `count` get its sum of squared differences or of
  /// products.
  __device__ __forceinline__ Scalar sum_for(int32_t row, int32_t count) const {
    return count <= warp_size / team ? sum_for_few(row) : sum_for_all(row);
  }

 private:
  /// Each team takes one row.
  __device__ __forceinline__ Scalar sum_for_few(int32_t row) const {
    const Value* const rows[] = {pairs_.rows[from_lane(row, lane_id() / team)]};
    Scalar sums[1];
    add_own_terms(sums, rows);
    return from_lane(sum_lanes(sums[0], team), lane_id() * team);
  }

  __device__ __forceinline__ Scalar sum_for_all(int32_t row) const {
    const Value* rows[team];
    PLESIO_UNROLL
    for (int j = 0; j < team; ++j)
      rows[j] = pairs_.rows[from_lane(row, lane_id() / team * team + j)];
    Scalar sums[team];
    add_own_terms(sums, rows);
    sum_lanes_of_each<team>(sums);
    return sums[0];
  }

  /// This lane's four partial sums of each row, added up.
  template <int Count>
  __device__ __forceinline__ void add_own_terms(Scalar (&sums)[Count],
                                                const Value* const (&rows)[Count]) const {
    Scalar partial[Count][width] = {};
    if (is_aligned_) {
      add_terms<true>(partial, rows);
    } else {
      add_terms<false>(partial, rows);
    }
    PLESIO_UNROLL
    for (int j = 0; j < Count; ++j) {
      sums[j] = (partial[j][0] + partial[j][1]) + (partial[j][2] + partial[j][3]);
    }
  }

  /// Zeros past the last component add nothing to a sum.
  template <bool Aligned, class T>
  __device__ __forceinline__ Pack<T, width> load(const T* row, int c) const {
    if constexpr (Aligned) {
      return Pack<T, width>::at(row + c);
    } else {
      Pack<T, width> pack;
      PLESIO_UNROLL
      for (int i = 0; i < width; ++i) pack.values[i] = c + i < pairs_.dimensions ? row[c + i] : T{};
      return pack;
    }
  }

  template <bool Aligned, int Count>
  __device__ __forceinline__ void add_terms(Scalar (&partial)[Count][width],
                                            const Value* const (&rows)[Count]) const {
    const bool differences = pairs_.metric == Metric::squared_l2;
#pragma unroll(Count == 1 ? 4 : 1)
    for (int c = lane_id() % team * width; c < pairs_.dimensions; c += warp_size) {
      const auto query = load<Aligned>(query_, c);
      Pack<Value, width> packs[Count];
      PLESIO_UNROLL
      for (int j = 0; j < Count; ++j) packs[j] = load<Aligned>(rows[j], c);
      PLESIO_UNROLL
      for (int j = 0; j < Count; ++j) {
        PLESIO_UNROLL
        for (int i = 0; i < width; ++i) {
          const Scalar a = query.values[i];
          const Scalar b = widen(packs[j].values[i]);
          partial[j][i] += differences ? square(a - b) : product(a, b);
        }
      }
    }
  }

  const Pairs<Value>& pairs_;
  const Scalar* query_;
  bool is_aligned_;
};

}  // namespace plesio::detail::vectors
