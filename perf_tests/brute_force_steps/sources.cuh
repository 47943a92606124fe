// Three ways for a block to get at the points. Each `scan` calls `visit(points, first, count)` on
// consecutive runs of the cloud, in all threads of the block together.
#pragma once

#include <plesio/detail/numeric.hpp>
#include "runtime/cuda/async_copy.cuh"

namespace plesio::perf {

/// Points padded to 16 bytes, so that one instruction moves one.
struct Cloud {
  const float4* points;
  int count;
};

PLESIO_INLINE int tile_size(int threads) {
  return detail::smaller(4 * threads, 1024);
}

__device__ __forceinline__ float4* tile_buffer(int buffer) {
  extern __shared__ float4 tiles[];
  return tiles + buffer * tile_size(blockDim.x);
}

/// The points in the tile that starts at `first`: zero or less past the end of the cloud.
__device__ __forceinline__ int tile_count(const Cloud& cloud, int first) {
  return detail::smaller(tile_size(blockDim.x), cloud.count - first);
}

/// Every thread reads global memory for itself.
struct Naive {
  static constexpr const char* name = "naive";
  static constexpr int buffers = 0;

  template <class Visit>
  __device__ static void scan(const Cloud& cloud, const Visit& visit) {
    visit(cloud.points, 0, cloud.count);
  }
};

/// The block loads a tile into shared memory, then works on it.
struct Tiled {
  static constexpr const char* name = "tiled";
  static constexpr int buffers = 1;

  template <class Visit>
  __device__ static void scan(const Cloud& cloud, const Visit& visit) {
    float4* tile = tile_buffer(0);
    for (int first = 0; first < cloud.count; first += tile_size(blockDim.x)) {
      const int count = tile_count(cloud, first);
      for (int i = threadIdx.x; i < count; i += blockDim.x) tile[i] = cloud.points[first + i];
      __syncthreads();
      visit(tile, first, count);
      __syncthreads();
    }
  }
};

/// cp.async fetches the next tile while the block works on this one.
struct DoubleBuffered {
  static constexpr const char* name = "cp.async";
  static constexpr int buffers = 2;

  template <class Visit>
  __device__ static void scan(const Cloud& cloud, const Visit& visit) {
    const int step = tile_size(blockDim.x);
    start_tile(cloud, 0, tile_buffer(0));
    for (int first = 0, buffer = 0; first < cloud.count; first += step, buffer ^= 1) {
      detail::finish_copies();
      // Past this barrier the tile is whole, and nobody reads the other buffer any more.
      __syncthreads();
      start_tile(cloud, first + step, tile_buffer(buffer ^ 1));
      visit(tile_buffer(buffer), first, tile_count(cloud, first));
    }
  }

  __device__ static void start_tile(const Cloud& cloud, int first, float4* tile) {
    const int count = tile_count(cloud, first);
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
      detail::start_copy(tile + i, cloud.points + first + i);
    }
  }
};

}  // namespace plesio::perf
