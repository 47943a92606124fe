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

  const float* biases;
  const int64_t* ids;
  AllowedIds allowed;
  int32_t* survivors;
};

/// Float vectors, whose sketches the index keeps.
struct KeptSketches : WholeRows {
  struct Fetched {};

  __device__ static Fetched fetch(int32_t /*row*/, int /*line*/, int /*chunk*/) { return {}; }

  __device__ __forceinline__ void put(Chunk* to, int32_t row, int chunk,
                                      Fetched /*nothing*/) const {
    start_copy(to, reinterpret_cast<const Chunk*>(sketches.values + row * sketches.stride) + chunk);
  }

  Sketches<Half> sketches;
};

/// Half vectors, which are moved into the frame on their way.
struct HalfRows : WholeRows {
  static constexpr int width = sizeof(Chunk) / sizeof(Half);

  struct Fetched {
    Pack<Half, width> values;
    float squared_norm;
  };

  __device__ __forceinline__ Fetched fetch(int32_t row, int /*line*/, int chunk) const {
    return {load(rows + int64_t{row} * sketcher.dimensions, chunk),
            squared_norms != nullptr ? squared_norms[row] : 1};
  }

  /// A wild row's biases let it pass whatever its sketch is, as long as that is finite.
  __device__ __forceinline__ void put(Chunk* to, int32_t /*row*/, int chunk,
                                      const Fetched& row) const {
    const Pack<float, width> center = load(sketcher.frame, chunk);
    auto placed = sketcher.placed(row.values.values, row.squared_norm);
    placed.center = center.values;
    const auto bounded = [&](int i) { return fminf(fmaxf(placed(i), -0x1.8p15F), 0x1.8p15F); };
    __half2 sketch[width / 2];
    PLESIO_UNROLL
    for (int i = 0; i < width / 2; ++i)
      sketch[i] = __floats2half2_rn(bounded(2 * i), bounded(2 * i + 1));
    Chunk bits;
    memcpy(&bits, sketch, sizeof bits);
    *to = bits;
  }

  /// Zeros past the last component.
  template <class T>
  __device__ __forceinline__ Pack<T, width> load(const T* row, int chunk) const {
    const int first = chunk * width;
    if (sketcher.dimensions % width == 0 && first < sketcher.dimensions) {
      return Pack<T, width>::at(row + first);
    }
    Pack<T, width> pack;
    PLESIO_UNROLL
    for (int i = 0; i < width; ++i)
      pack.values[i] = first + i < sketcher.dimensions ? row[first + i] : T{};
    return pack;
  }

  const Half* rows;
  const float* squared_norms;
  Sketcher<float, Half> sketcher;
};

}  // namespace plesio::detail::ivf
