// Turns the squares of a column-major list in place. See RowJob::is_in_square.
#pragma once

#include "core/cuda/device.hpp"
#include "core/cuda/warp.cuh"
#include "pairs/rows.hpp"

namespace plesio::detail::pairs {

inline constexpr int transposing_warps = 8;

/// A block swaps the tiles right of the diagonal in one band of a square with their mirror images.
static __global__ void __launch_bounds__(transposing_warps* warp_size)
    transpose_kernel(const Rows rows, int bands) {
  __shared__ int32_t tiles[2][warp_size][warp_size + 1];
  int32_t* square = rows.indices + int64_t{blockIdx.x / bands} * rows.width;
  const uint32_t band = blockIdx.x % bands * warp_size;
  const auto width = static_cast<uint32_t>(rows.width);
  const auto each_entry = [&](uint32_t other, const auto& body) {
#pragma unroll
    for (int k = 0; k < 2 * warp_size; k += transposing_warps) {
      const int tile = k / warp_size;
      const int line = k % warp_size + warp_id();
      const uint32_t down = (tile == 0 ? band : other) + line;
      const uint32_t across = (tile == 0 ? other : band) + lane_id();
      if (larger(down, across) < width && (tile == 0 || other != band)) {
        body(square[down * rows.step + across], tile, line);
      }
    }
    __syncthreads();
  };
  for (uint32_t other = band; other < width; other += warp_size) {
    each_entry(other,
               [&](int32_t entry, int tile, int line) { tiles[tile][line][lane_id()] = entry; });
    each_entry(other, [&](int32_t& entry, int tile, int line) {
      entry = tiles[other == band ? 0 : 1 - tile][lane_id()][line];
    });
  }
}

inline void transpose_squares(const CudaDevice& device, const Rows& rows) {
  const auto bands = static_cast<int>(divide_up(rows.width, warp_size));
  device.launch("plesio::pairs::transpose_squares", transpose_kernel,
                int64_t{rows.count / rows.width} * bands, transposing_warps * warp_size, 0, rows,
                bands);
}

}  // namespace plesio::detail::pairs
