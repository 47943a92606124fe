#include "grid/cuda/mask_sinks.cuh"
#include "grid/cuda/warp_rows.hpp"
#include "grid/cuda/warp_search.cuh"

namespace plesio::detail::pairs {
namespace {

constexpr int warps = 4;
constexpr int threads = warps * warp_size;
/// These cap the registers. Shared memory has room for no more filling blocks.
constexpr int counting_blocks = 7;
constexpr int filling_blocks = 5;

/// A thread's particle. Threads past the end get the last one, but no row.
struct OwnParticle {
  __device__ __forceinline__ explicit OwnParticle(const SortedParticles<float>& sorted) {
    const int64_t thread = int64_t{blockIdx.x} * threads + threadIdx.x;
    place = static_cast<int32_t>(smaller(thread, sorted.tasks - 1));
    site = sorted.sites.whole[place];
    exists = thread < sorted.tasks;
    has_row = exists && site.index < sorted.rules.end_row;
  }

  __device__ __forceinline__ void leave_behind(const RowJob& job, uint32_t lanes) const {
    if (lane_id() == 0 && exists) job.left_behind[place / warp_size] = lanes;
  }

  int32_t place;
  Site<float> site;
  bool exists;
  bool has_row;
};

template <bool Half>
__global__ void __launch_bounds__(threads, counting_blocks)
    count_kernel(const __grid_constant__ SortedParticles<float> sorted,
                 const __grid_constant__ RowJob job) {
  using Search = WarpSearch<MaskCounter, Half>;
  __shared__ struct {
    TensorFilter::Storage filter;
    typename Search::Storage search;
    MaskCounter::Storage counter;
  } shared[warps];
  auto& storage = shared[uniform(warp_id())];

  const OwnParticle own(sorted);
  MaskCounter counter(storage.counter);
  Search search(sorted, own.place, own.site, storage.filter, storage.search, counter);
  own.leave_behind(job, search.run(ballot(own.has_row)));
  if (own.has_row) job.set_count(own.site.index, counter.finish());
}

template <bool Half>
__global__ void __launch_bounds__(threads, filling_blocks)
    fill_kernel(const __grid_constant__ SortedParticles<float> sorted,
                const __grid_constant__ RowJob job) {
  using Search = WarpSearch<MaskWriter, Half>;
  __shared__ struct {
    union {
      TensorFilter::Storage filter;
      MaskWriter::Tile tile;
    };
    typename Search::Storage search;
    MaskWriter::Storage writer;
  } shared[warps];
  auto& storage = shared[uniform(warp_id())];

  const OwnParticle own(sorted);
  const Rows& rows = job.rows;
  const bool is_contiguous = own.has_row && (rows.step == 1 || job.is_in_square(own.site.index));
  MaskWriter writer(is_contiguous ? job.slot<true>(own.site.index) : Slot{}, storage.writer,
                    storage.tile);
  Search search(sorted, own.place, own.site, storage.filter, storage.search, writer);
  const uint32_t left = ballot(own.has_row && !is_contiguous) | search.run(ballot(is_contiguous));
  own.leave_behind(job, left);
  if (job.has_squares()) writer.give_up_spare_sectors();
  const int32_t count = writer.finish(rows.is_padded() && !has_this_lane(left));
  if (own.has_row && rows.is_padded()) rows.counts[own.site.index] = count;
}

}  // namespace

void count_by_warps(const CudaDevice& device, const SortedParticles<float>& sorted,
                    const RowJob& job) {
  device.launch("plesio::pairs::count_by_warps",
                sorted.rules.half ? count_kernel<true> : count_kernel<false>,
                divide_up(sorted.tasks, threads), threads, 0, sorted, job);
}

void fill_by_warps(const CudaDevice& device, const SortedParticles<float>& sorted,
                   const RowJob& job) {
  device.launch("plesio::pairs::fill_by_warps",
                sorted.rules.half ? fill_kernel<true> : fill_kernel<false>,
                divide_up(sorted.tasks, threads), threads, 0, sorted, job);
}

}  // namespace plesio::detail::pairs
