// Whole vectors as the Sources of a ListFilter; see list_loader.cuh.
#pragma once

#include <cuda_fp16.h>

#include "vectors/cuda/support.cuh"
#include "vectors/ivf/cuda/list_loader.cuh"

namespace plesio::detail::ivf {

/// Eight adjacent threads read 128 adjacent bytes of a row.
struct WholeRows {
  static constexpr int slots = 1;

  __device__ static int line() { return static_cast<int>(threadIdx.x) / chunks_per_step; }
  __device__ static int chunk() { return static_cast<int>(threadIdx.x) % chunks_per_step; }

  __device__ const float* bias(int32_t row, int /*line*/) const { return biases + row; }
  __device__ int64_t id(int32_t row, int /*line*/) const { return ids[row]; }
  __device__ static float weight(const QueryBound& /*bound*/) { return 1; }
  __device__ static Interval shift(const QueryBound& /*bound*/, const Probe& /*probe*/) {
    return {};
  }

  __device__ void keep(int64_t place, int32_t /*item*/, int32_t row, int /*slot*/) const {
    survivors[place] = row;
  }

  __device__ const Half* address(int32_t row) const {
    return rows + uint64_t{static_cast<uint32_t>(row)} * stride;
  }

  /// Scattered rows come faster in longer pieces, so every fourth step asks for the next four.
  template <class Rows>
  __device__ __forceinline__ void announce(const Rows& own, const Rows& next, int step,
                                           int depth) const {
    const bool is_last = step + 4 >= depth;
    const int wanted = (is_last ? 0 : step + 4) + chunk() % 4;
    if (step % 4 != 0 || wanted >= depth) return;
    PLESIO_UNROLL
    for (int i = 0; i < 2; ++i) {
      const auto of = [&](const Rows& rows) { return chunk() < 4 ? rows[i] : rows[i + 2]; };
      prefetch_to_l2(address(larger(is_last ? of(next) : of(own), 0)) + wanted * half_sketch_step);
    }
  }

  const Half* rows;
  uint32_t stride;
  const float* biases;
  const int64_t* ids;
  AllowedIds allowed;
  int32_t* survivors;
};

/// Float vectors, whose sketches the index keeps.
struct KeptSketches : WholeRows {
  struct Fetched {};

  __device__ static Fetched fetch(int32_t /*row*/, int /*line*/, int /*chunk*/) { return {}; }

  __device__ __forceinline__ void put(uint32_t to, int32_t row, int chunk,
                                      Fetched /*nothing*/) const {
    start_copy_if(row >= 0, to, reinterpret_cast<const Chunk*>(address(row)) + chunk);
  }
};

/// Half vectors, which are moved into the frame on their way. Past their last component a sketch
/// may hold anything finite, since the queries' hold zeros.
template <bool HasWholeChunks>
struct HalfRows : WholeRows {
  static constexpr int width = sizeof(Chunk) / sizeof(Half);

  struct Fetched {
    Chunk values;
    float squared_norm;
  };

  __device__ __forceinline__ Fetched fetch(int32_t row, int /*line*/, int chunk) const {
    Fetched fetched{.squared_norm = 1};
    load(&fetched.values, address(row), chunk);
    if (squared_norms != nullptr) fetched.squared_norm = squared_norms[row];
    return fetched;
  }

  /// A wild row's biases let it pass whatever its sketch is, as long as that is finite.
  __device__ __forceinline__ void put(uint32_t to, int32_t /*row*/, int chunk,
                                      const Fetched& row) const {
    Half values[width];
    float center[width];
    memcpy(values, &row.values, sizeof values);
    load(center, sketcher.frame, chunk);
    auto placed = sketcher.placed(values, row.squared_norm);
    placed.center = center;
    const __half2 most = __float2half2_rn(0x1.8p15F);
    __half2_raw sketch[width / 2];
    PLESIO_UNROLL
    for (int i = 0; i < width / 2; ++i) {
      const __half2 pair = __floats2half2_rn(placed(2 * i), placed(2 * i + 1));
      sketch[i] = __hmin2(__hmax2(pair, __hneg2(most)), most);
    }
    Chunk bits;
    memcpy(&bits, sketch, sizeof bits);
    *static_cast<Chunk*>(__cvta_shared_to_generic(to)) = bits;
  }

  template <class T>
  __device__ __forceinline__ void load(void* to, const T* row, int chunk) const {
    // Through the read-only cache, so that the compiler may share loads across stores.
    using Word = std::conditional_t<HasWholeChunks, uint4,
                                    std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>>;
    constexpr int each = sizeof(Word) / sizeof(T);
    const int first =
        HasWholeChunks ? smaller(chunk * width, sketcher.dimensions - width) : chunk * width;
    Word words[width / each];
    PLESIO_UNROLL
    for (int i = 0; i < width / each; ++i) {
      const int c = smaller(first + i * each, sketcher.dimensions - each);
      words[i] = __ldg(reinterpret_cast<const Word*>(row + c));
    }
    memcpy(to, words, sizeof words);
  }

  const float* squared_norms;
  Sketcher<float, Half> sketcher;
};

}  // namespace plesio::detail::ivf
