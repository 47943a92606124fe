// A block sorts an aligned run of words, and so all the short cells in it.
#pragma once

#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>

#include "runtime/cuda/device.hpp"
#include "tree/median_splits.hpp"

namespace plesio::detail {

struct CellRun {
  static constexpr int bits = 12;
  static constexpr int size = 1 << bits;
  static constexpr int threads = 512;
  static constexpr int each = size / threads;
};

/// Cells ascend already, so their numbers count from the run's first, which leaves few bits to
/// sort.
static __global__ void __launch_bounds__(CellRun::threads, 2)
    sort_cells_kernel(const uint64_t* words, int32_t count, SplitWords format, uint64_t* sorted) {
  using Load =
      cub::BlockLoad<uint64_t, CellRun::threads, CellRun::each, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<uint64_t, CellRun::threads, CellRun::each, cub::NullType, 5>;
  __shared__ union {
    Load::TempStorage load;
    Sort::TempStorage sort;
  } storage;

  const int32_t first = static_cast<int32_t>(blockIdx.x) * CellRun::size;
  const int32_t size = smaller(count - first, CellRun::size);
  const int cell_bit = format.row_bits + format.key_bits;
  const uint64_t base = words[first] >> cell_bit << cell_bit;
  const int end_bit = cell_bit + bit_width((words[first + size - 1] - base) >> cell_bit);

  uint64_t own[CellRun::each];
  Load(storage.load).Load(words + first, own, size, base - 1);
  for (uint64_t& word : own) word -= base;
  __syncthreads();
  Sort(storage.sort).SortBlockedToStriped(own, format.row_bits, end_bit);
  for (uint64_t& word : own) word += base;
  cub::StoreDirectStriped<CellRun::threads>(static_cast<int>(threadIdx.x), sorted + first, own,
                                            size);
}

template <class Scalar>
bool sort_short_cells(const CudaDevice& device, const SplitPass<Scalar>& pass, uint64_t* sorted) {
  if (pass.shift > CellRun::bits) return false;
  device.launch("plesio::sort_cells", sort_cells_kernel, divide_up(pass.clouds.rows, CellRun::size),
                CellRun::threads, 0, pass.words, pass.clouds.rows, pass.format, sorted);
  return true;
}

}  // namespace plesio::detail
