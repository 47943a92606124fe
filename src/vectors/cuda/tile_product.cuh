// The tensor-core product of a block's tile: 256 queries by 128 rows, 64 components at a time.
//
// Hopper's `wgmma` and the older `mma` read the same shared memory and leave the same sums in the
// same threads, so only `multiply` differs between them.
#pragma once

#include <plesio/detail/lanes/warp_intrinsics.hpp>
#include "runtime/cuda/mma.cuh"
#include "vectors/sketch.hpp"

namespace plesio::detail::vectors {

inline constexpr int tile_queries = 256;
inline constexpr int tile_rows = 128;
inline constexpr int tile_threads = 256;
inline constexpr int warpgroup_threads = 128;

/// 16 bytes: 8 components of a sketch.
using Chunk = uint4;
inline constexpr int chunks_per_step = half_sketch_step * sizeof(Half) / sizeof(Chunk);

/// One step's components. The chunks of each line are permuted, as in `wgmma`'s 128-byte swizzle,
/// so that a column of 8 lines falls into distinct banks.
struct alignas(1024) Stage {
  __device__ __forceinline__ static int place(int line, int chunk) {
    return line * chunks_per_step + (chunk ^ (line & 7));
  }

  Chunk queries[tile_queries * chunks_per_step];
  Chunk rows[tile_rows * chunks_per_step];
};

/// A thread's share of the tile: 4 queries by 32 rows. Four adjacent lanes share their queries.
struct Sums {
  static constexpr int queries = 4;
  static constexpr int rows = 32;

  __device__ __forceinline__ static int query_of(int thread, int i) {
    const int warp = thread / warp_size;
    return warp / 4 * 128 + i / 2 * 64 + warp % 4 * 16 + i % 2 * 8 + thread % warp_size / 4;
  }

  __device__ __forceinline__ static int row_of(int thread, int j) {
    return j / 2 * 8 + thread % 4 * 2 + j % 2;
  }

  __device__ __forceinline__ float& operator()(int i, int j) {
    return fragments[i / 2][j / 2][i % 2 * 2 + j % 2];
  }

  float fragments[2][16][4];  // Of 16 queries by 8 rows each.
};

#if defined(__CUDA_ARCH_FEAT_SM90_ALL)

/// Lets `wgmma` see what this thread has copied to shared memory, after the next barrier.
__device__ __forceinline__ void publish_copies() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ __forceinline__ uint64_t describe_matrix(const Chunk* start) {
  constexpr uint64_t unused_leading_offset = uint64_t{1} << 16;
  constexpr uint64_t eight_line_stride = uint64_t{8 * chunks_per_step} << 32;
  constexpr uint64_t swizzle_128_bytes = uint64_t{1} << 62;
  return (shared_address(start) & 0x3ffff) >> 4 | unused_leading_offset | eight_line_stride |
         swizzle_128_bytes;
}

#define PLESIO_FRAGMENT(n) "+f"(d[n][0]), "+f"(d[n][1]), "+f"(d[n][2]), "+f"(d[n][3])
#define PLESIO_FRAGMENTS(n) \
  PLESIO_FRAGMENT(n), PLESIO_FRAGMENT(n + 1), PLESIO_FRAGMENT(n + 2), PLESIO_FRAGMENT(n + 3)
#define PLESIO_ALL_FRAGMENTS \
  PLESIO_FRAGMENTS(0), PLESIO_FRAGMENTS(4), PLESIO_FRAGMENTS(8), PLESIO_FRAGMENTS(12)

/// Starts 64 queries by 128 rows by 16 components.
__device__ __forceinline__ void start_product(float (&d)[16][4], uint64_t a, uint64_t b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
      "}, %64, %65, 1, 1, 1, 0, 0;"
      : PLESIO_ALL_FRAGMENTS
      : "l"(a), "l"(b));
}

/// Keeps the compiler from moving uses of the sums across the fences of an asynchronous product.
__device__ __forceinline__ void pin(float (&d)[16][4]) {
  asm volatile("" : PLESIO_ALL_FRAGMENTS::"memory");
}

#undef PLESIO_ALL_FRAGMENTS
#undef PLESIO_FRAGMENTS
#undef PLESIO_FRAGMENT

/// Adds the products of `Count` stages to `sums`, and runs `meanwhile` during them.
template <int Count, class Meanwhile>
__device__ __forceinline__ void multiply(const Stage* stages, Sums& sums, Meanwhile&& meanwhile) {
  const int first_query = static_cast<int>(threadIdx.x) / warpgroup_threads * 128;
  pin(sums.fragments[0]);
  pin(sums.fragments[1]);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  PLESIO_UNROLL
  for (int step = 0; step < Count; ++step) {
    const uint64_t a = describe_matrix(stages[step].queries + first_query * chunks_per_step);
    const uint64_t b = describe_matrix(stages[step].rows);
    PLESIO_UNROLL
    for (int chunk = 0; chunk < chunks_per_step; chunk += 2) {
      start_product(sums.fragments[0], a + chunk, b + chunk);
      start_product(sums.fragments[1], a + chunk + 64 * chunks_per_step, b + chunk);
    }
  }
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  meanwhile();
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  pin(sums.fragments[0]);
  pin(sums.fragments[1]);
}

#else

__device__ __forceinline__ void publish_copies() {}

/// Loads 16 lines by 16 components as four 8 x 8 matrices: down the lines first, then across.
__device__ __forceinline__ void load_lines(uint32_t (&to)[4], const Chunk* lines, int first_line,
                                           int chunk) {
  load_matrices(to, lines + Stage::place(first_line + lane_id() % 16, chunk + lane_id() / 16));
}

template <int Count, class Meanwhile>
__device__ __forceinline__ void multiply(const Stage* stages, Sums& sums, Meanwhile&& meanwhile) {
  meanwhile();
  const int first_query = Sums::query_of(warp_id() * warp_size, 0);
  PLESIO_UNROLL_BY(1)
  for (const Stage* stage = stages; stage != stages + Count; ++stage) {
    PLESIO_UNROLL
    for (int chunk = 0; chunk < chunks_per_step; chunk += 2) {
      uint32_t a[2][4];
      load_lines(a[0], stage->queries, first_query, chunk);
      load_lines(a[1], stage->queries, first_query + 64, chunk);
      PLESIO_UNROLL
      for (int n = 0; n < 16; n += 2) {
        uint32_t b[4];
        load_lines(b, stage->rows, n * 8, chunk);
        PLESIO_UNROLL
        for (int m = 0; m < 2; ++m) {
          add_product(sums.fragments[m][n], a[m], b[0], b[2]);
          add_product(sums.fragments[m][n + 1], a[m], b[1], b[3]);
        }
      }
    }
  }
}

#endif

}  // namespace plesio::detail::vectors
