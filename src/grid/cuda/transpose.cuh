// Transposes the squares of a column-major list in place, and pads them. See RowJob::is_in_square.
#pragma once

#include <plesio/detail/lanes/warp_intrinsics.hpp>
#include "grid/rows.hpp"
#include "grid/tuning.hpp"
#include "runtime/cuda/async_copy.cuh"
#include "runtime/cuda/device.hpp"

namespace plesio::detail::pairs {

inline constexpr int transposing_warps = 8;
/// This caps the registers. An H100's shared memory has room for five of the widest whole squares.
inline constexpr int transposing_blocks = 5;

/// Memory is fastest in long stretches. So a square is one tile while it fits the 48 KiB that every
/// block may have, and a wider one is swapped in pairs of smaller tiles.
inline constexpr int widest_whole_square = 104;
inline constexpr int paired_tile_side = 64;

/// A rectangle of a square, in shared memory. Each line is a stretch of a row, and then its length.
struct SquareTile {
  static_assert(tuning::row_alignment % 8 == 0, "Lines are read in aligned fours.");

  /// The spare words hold the length, and keep the fours of consecutive lines in different banks.
  PLESIO_INLINE static int pitch_for(int side) { return side + 4; }

  /// Copies only the Pieces that hold entries.
  template <class Piece>
  __device__ __forceinline__ void start_loading(const int32_t* square, int64_t step,
                                                const int32_t* counts) const {
    constexpr int piece = sizeof(Piece) / sizeof(int32_t);
    const int own_line = warp_id() + lane_id() * transposing_warps;
    int32_t own_length = 0;
    if (own_line < lines) {
      own_length = smaller(counts[top + own_line] - left, columns);
      entries[own_line * pitch + columns] = own_length;
    }
    const int32_t* from = square + (top + warp_id()) * step + left;
    int32_t* to = entries + warp_id() * pitch;
#pragma unroll 1
    for (int line = warp_id(), turn = 0; line < lines; line += transposing_warps, ++turn) {
      const int32_t length = from_lane(own_length, turn);
#pragma unroll 1
      for (int k = piece * lane_id(); k < length; k += piece * warp_size) {
        start_copy(reinterpret_cast<Piece*>(to + k), reinterpret_cast<const Piece*>(from + k));
      }
      from += transposing_warps * step;
      to += transposing_warps * pitch;
    }
  }

  /// Writes the tile across the diagonal from where it was read.
  __device__ __forceinline__ void store_mirrored(int32_t* square, int64_t step) const {
#pragma unroll 1
    for (int column = 4 * warp_id(); column < columns; column += 4 * transposing_warps) {
#pragma unroll 1
      for (int line = lane_id(); line < lines; line += warp_size) {
        const int32_t* from = entries + line * pitch;
        const int4 four = *reinterpret_cast<const int4*>(from + column);
        const int32_t values[] = {four.x, four.y, four.z, four.w};
        const int32_t length = from[columns];
        int32_t* to = square + (left + column) * step + top + line;
#pragma unroll
        for (int k = 0; k < 4; ++k, to += step) *to = column + k < length ? values[k] : -1;
      }
    }
  }

  int32_t* entries;
  int pitch;
  int top;
  int left;
  int lines;
  int columns;
};

/// A block swaps the tiles right of the diagonal in one band of a square with their mirror images.
template <class Piece>
__global__ void __launch_bounds__(transposing_warps* warp_size,
                                  blocks_that_fit(transposing_blocks, transposing_warps))
    transpose_kernel(const Rows rows, int bands, int side) {
  extern __shared__ int4 tile_memory[];
  auto* tiles = reinterpret_cast<int32_t*>(tile_memory);
  const int pitch = SquareTile::pitch_for(side);
  const int64_t first_row = int64_t{blockIdx.x / bands} * rows.width;
  int32_t* square = rows.indices + first_row;
  const int32_t* counts = rows.counts + first_row;
  const int band = static_cast<int>(blockIdx.x % bands) * side;
  const int lines = smaller(side, rows.width - band);
  for (int other = band; other < rows.width; other += side) {
    const int columns = smaller(side, rows.width - other);
    const SquareTile upper{tiles, pitch, band, other, lines, columns};
    const SquareTile lower{tiles + side * pitch, pitch, other, band, columns, lines};
    upper.start_loading<Piece>(square, rows.step, counts);
    if (other != band) lower.start_loading<Piece>(square, rows.step, counts);
    finish_copies();
    __syncthreads();
    upper.store_mirrored(square, rows.step);
    if (other != band) lower.store_mirrored(square, rows.step);
    __syncthreads();
  }
}

inline void transpose_squares(const CudaDevice& device, const Rows& rows) {
  const int side = rows.width <= widest_whole_square ? rows.width : paired_tile_side;
  const auto bands = static_cast<int>(divide_up(rows.width, side));
  const size_t tile_bytes = sizeof(int32_t) * side * SquareTile::pitch_for(side);
  const bool is_aligned = rows.step * sizeof(int32_t) % sizeof(int4) == 0;
  device.launch("plesio::pairs::transpose_squares",
                is_aligned ? transpose_kernel<int4> : transpose_kernel<int32_t>,
                int64_t{rows.count / rows.width} * bands, transposing_warps * warp_size,
                (bands == 1 ? 1 : 2) * tile_bytes, rows, bands, side);
}

}  // namespace plesio::detail::pairs
