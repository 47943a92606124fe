#include "vectors/ivf/cuda/scan.hpp"

#include <bit>

#include "vectors/cuda/selection.cuh"

namespace plesio::detail::ivf {
namespace {

using Selection = vectors::Selection<float>;

constexpr int most_warps = 32;  // They fill a multiprocessor's registers.
constexpr int merge_warps = 4;
constexpr uint32_t most_shared_entries = 512;

extern __shared__ __align__(16) std::byte shared_memory[];

/// The buffers of the block's warps, one after another.
__device__ Neighbor* selections_of(const ScanBuffers& buffers, int warps) {
  return buffers.selections != nullptr
             ? buffers.selections + int64_t{blockIdx.x} * warps * buffers.capacity
             : reinterpret_cast<Neighbor*>(shared_memory);
}

__host__ __device__ size_t selection_bytes(uint32_t capacity, int warps) {
  return capacity > most_shared_entries ? 0 : warps * capacity * sizeof(Neighbor);
}

size_t table_bytes(const IvfShape& shape) {
  return sizeof(float) * shape.subquantizers << shape.bits;
}

__device__ bool is_skipped(const Survivors& redo, int64_t query) {
  return redo.counts != nullptr && !redo.overflowed(query);
}

/// Warps take the blocks of codes in turn, a code for each lane, and each keeps its own best.
template <int Bits, bool SharesTable>
__device__ __forceinline__ void scan_part(const Scan& scan, const ScanBuffers& buffers,
                                          int32_t task, Neighbor* lists) {
  const int64_t query = task / scan.parts;
  const int warps = buffers.warps;
  float* table =
      SharesTable
          ? reinterpret_cast<float*>(shared_memory + selection_bytes(buffers.capacity, warps))
          : buffers.tables + int64_t{blockIdx.x} * (scan.shape.subquantizers << Bits);
  Neighbor* selections = selections_of(buffers, warps);
  Neighbor* own = selections + int64_t{warp_id()} * buffers.capacity;
  Selection selection(own, buffers.capacity, scan.k, Neighbor::none());

  bool has_table = false;
  int32_t turn = warp_id();
  scan.for_each_stretch(query, task % scan.parts, [&](const Probe& probe, RowRange stretch) {
    if (!has_table) {
      __syncthreads();
      for (int piece = threadIdx.x; piece < scan.table_pieces(); piece += blockDim.x) {
        scan.fill_piece<false>(table, query, probe.list, piece);
      }
      __syncthreads();
      has_table = !scan.has_table_per_probe();
    }
    int32_t b = stretch.begin + turn;
    const int32_t* directory = scan.directory + probe.first_entry;
    for (int32_t next = directory[smaller(b, stretch.end - 1)]; b < stretch.end; b += warps) {
      const int32_t block = next;
      next = directory[smaller(b + warps, stretch.end - 1)];
      const float key = scan.key<false, Bits>(table, probe, block, lane_id());
      const bool counts = key <= selection.worst_key() && lane_id() < probe.size - b * block_slots;
      if (!any_lane(counts)) continue;
      selection.offer(counts ? scan.entry(key, block, lane_id()) : Neighbor::none());
    }
    turn = b - stretch.end;
  });

  selection.store(own);
  __syncthreads();
  if (warp_id() != 0) return;
  // The heads of all lists come first, since they soon give a tight bound.
  selection.offer_all((warps - 1) * scan.k, [&](uint32_t e) {
    return selections[int64_t{1 + e % (warps - 1)} * buffers.capacity + e / (warps - 1)];
  });
  selection.store(lists + int64_t{task} * scan.k);
}

template <int Bits, bool SharesTable>
__global__ void __launch_bounds__(most_warps* warp_size, 1)
    scan_lists_kernel(const __grid_constant__ Scan scan, const ScanBuffers buffers,
                      const Survivors redo, Neighbor* lists) {
  const uint32_t tasks = scan.queries.span.size() * scan.parts;
  for (uint32_t task = blockIdx.x; task < tasks; task += gridDim.x) {
    if (!is_skipped(redo, task / scan.parts))
      scan_part<Bits, SharesTable>(scan, buffers, static_cast<int32_t>(task), lists);
    if (SharesTable) return;
    __syncthreads();
  }
}

/// A warp for each query. With `counts` it takes that many entries, unless they are too many.
struct Merge {
  const Neighbor* from;  // [query][stride]
  int64_t stride;
  const int32_t* counts;
  Survivors redo;
  int64_t queries;
  int32_t k;
  Neighbor* best;
  bool resumes = false;  // From the best so far.
};

__global__ void __launch_bounds__(merge_warps* warp_size)
    merge_kernel(const Merge merge, const ScanBuffers buffers) {
  const int64_t query = int64_t{blockIdx.x} * merge_warps + warp_id();
  if (query >= merge.queries || is_skipped(merge.redo, query)) return;
  const int64_t count = merge.counts != nullptr ? merge.counts[query] : merge.stride;
  if (count > merge.stride || (merge.resumes && count == 0)) return;

  Neighbor* best = merge.best + query * merge.k;
  Selection selection(selections_of(buffers, merge_warps) + int64_t{warp_id()} * buffers.capacity,
                      buffers.capacity, merge.k,
                      merge.resumes ? best[merge.k - 1] : Neighbor::none());
  if (merge.resumes) selection.resume(best);
  const Neighbor* entries = merge.from + query * merge.stride;
  selection.offer_all(static_cast<uint32_t>(count), [&](uint32_t e) { return entries[e]; });
  selection.store(best);
}

void launch_merge(const CudaDevice& device, const Merge& merge, const ScanBuffers& buffers) {
  device.launch("plesio::merge_lists", merge_kernel, divide_up(merge.queries, merge_warps),
                merge_warps * warp_size, selection_bytes(buffers.capacity, merge_warps), merge,
                buffers);
}

}  // namespace

ScanBuffers::ScanBuffers(Carver& carver, const CudaDevice& device, const IvfShape& shape,
                         const SearchPlan& plan, int64_t queries) {
  const int64_t k = plan.k;
  const uint64_t roomy = std::bit_ceil(static_cast<uint64_t>(k + k / 2 + warp_size));
  capacity =
      static_cast<uint32_t>(k <= warp_size ? warp_size : smaller<uint64_t>(roomy, k + (1 << 20)));
  const auto bytes = [&] { return selection_bytes(capacity, warps) + table_bytes(shape); };
  const size_t limit = device.most_shared_bytes();
  // Every warp sorts a list of its own, so long lists are better shared among fewer. But a large
  // table leaves room for few blocks, which then need more warps.
  warps = capacity > 128 ? 4 : 8;
  const bool shares_table = bytes() <= limit;
  while (shares_table && warps * (limit / bytes()) <= most_warps / 2 &&
         bytes() + selection_bytes(capacity, warps) <= limit && capacity <= 128) {
    warps *= 2;
  }

  const int64_t tasks = queries * plan.parts;
  const bool spills = selection_bytes(capacity, warps) == 0;
  const int64_t resident = int64_t{device.traits().processors} * (most_warps / warps);
  blocks = shares_table ? tasks : smaller(tasks, resident);
  selections =
      carver.take<Neighbor>(spills ? larger(blocks * warps, queries + merge_warps) * capacity : 0);
  tables = carver.take<float>(shares_table ? 0 : blocks * (shape.subquantizers << shape.bits));
  part_lists = carver.take<Neighbor>(plan.parts > 1 ? tasks * k : 0);
}

void scan_lists(const CudaDevice& device, const Scan& scan, const ScanBuffers& buffers,
                const Survivors& redo, Neighbor* best) {
  constexpr const char* label = "plesio::scan_lists";
  const bool shares_table = buffers.tables == nullptr;
  const size_t bytes = selection_bytes(buffers.capacity, buffers.warps) +
                       (shares_table ? table_bytes(scan.shape) : 0);
  const int64_t queries = scan.queries.span.size();
  with_bits(scan.shape.bits, [&](auto bits) {
    const auto kernel = shares_table ? scan_lists_kernel<decltype(bits)::value, true>
                                     : scan_lists_kernel<decltype(bits)::value, false>;
    device.allow_shared_bytes(label, reinterpret_cast<const void*>(kernel), bytes);
    device.launch(label, kernel, smaller(queries * scan.parts, buffers.blocks),
                  buffers.warps * warp_size, bytes, scan, buffers, redo,
                  scan.parts > 1 ? buffers.part_lists : best);
  });
  if (scan.parts == 1) return;
  launch_merge(
      device,
      {buffers.part_lists, int64_t{scan.parts} * scan.k, nullptr, redo, queries, scan.k, best},
      buffers);
}

void select_best(const CudaDevice& device, const Neighbor* from, int64_t count, int64_t queries,
                 int32_t k, const ScanBuffers& buffers, Neighbor* best) {
  launch_merge(device, {from, count, nullptr, {}, queries, k, best}, buffers);
}

void select_survivors(const CudaDevice& device, const MeasuredSurvivors& survivors, int64_t queries,
                      int32_t k, const ScanBuffers& buffers, Neighbor* best) {
  launch_merge(device,
               {survivors.entries,
                survivors.capacity,
                survivors.counts,
                {},
                queries,
                k,
                best,
                survivors.follow_seeds},
               buffers);
}

}  // namespace plesio::detail::ivf
