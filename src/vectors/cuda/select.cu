#include "vectors/cuda/select.hpp"

#include <bit>
#include <cmath>

#include "vectors/cuda/copies.cuh"
#include "vectors/cuda/selection.cuh"
#include "vectors/cuda/warp_keys.cuh"

namespace plesio::detail::vectors {
namespace {

constexpr int block_warps = 4;
constexpr int block_threads = block_warps * warp_size;
constexpr int blocks_per_processor = 4;
constexpr uint32_t most_shared_entries = 512;

extern __shared__ __align__(16) std::byte shared_memory[];

__device__ int64_t grid_warp() {
  return int64_t{blockIdx.x} * block_warps + warp_id();
}

/// A selection of what improves on the query's best so far. If it `resumes`, it holds those too.
template <class Value, class Scalar>
__device__ Selection<Scalar> selection_for(const Pairs<Value>& pairs, int64_t slot,
                                           const SelectBuffers<Scalar>& buffers, bool resumes) {
  Entry<Scalar>* buffer =
      buffers.spilled != nullptr
          ? buffers.spilled + grid_warp() * buffers.capacity
          : reinterpret_cast<Entry<Scalar>*>(shared_memory) + warp_id() * buffers.capacity;
  const Entry<Scalar>* best = pairs.best + slot * pairs.k;
  const bool has_best = !pairs.collects() && best[0].is_real();
  Selection<Scalar> selection(buffer, buffers.capacity, pairs.k,
                              has_best ? best[pairs.k - 1] : Entry<Scalar>::none());
  if (has_best && resumes) selection.resume(best);
  return selection;
}

/// Measures the `count` rows that `row_at(i)` names. Their best go to `list`, joined by the query's
/// best so far if that is the list.
template <class Value, class Scalar, class RowAt>
__device__ __forceinline__ void measure_rows(const Pairs<Value>& pairs, int64_t slot, int32_t count,
                                             const RowAt& row_at,
                                             const SelectBuffers<Scalar>& buffers,
                                             Entry<Scalar>* list) {
  const auto q = static_cast<int32_t>(pairs.queries.span.begin + slot);
  const Query<Scalar>& query = pairs.prepared[slot];
  const WarpKeys<Value> keys(pairs, q);
  auto selection = selection_for(pairs, slot, buffers, list == pairs.best + slot * pairs.k);
  for (int32_t left = count; left > 0; left -= warp_size) {
    const int32_t row = row_at(count - left + smaller(lane_id(), left - 1));
    const Scalar key = pairs.key_from(keys.sum_for(row, left), q, row);
    const bool counts =
        lane_id() < left && key <= selection.worst_key() && pairs.admits(query, row);
    const Entry<Scalar> entry = counts ? pairs.entry(query, row, key) : Entry<Scalar>::none();
    if (!pairs.collects()) {
      selection.offer(entry);
    } else if (entry.is_real()) {
      pairs.template collect<CudaAtomics>(q, row, key);
    }
  }
  if (!pairs.collects()) selection.store(list);
}

/// With few queries, no other warp has work to do while one waits for memory.
constexpr int few_queries = 64;

template <class Value>
__device__ void prefetch_rows(const Pairs<Value>& pairs, const int32_t* rows, int32_t count) {
  constexpr int line = 128 / sizeof(Value);
  for (int32_t i = lane_id(); i < count; i += warp_size) {
    const Value* row = pairs.rows[rows[i]];
    for (int c = 0; c < pairs.dimensions; c += line) prefetch_to_l2(row + c);
  }
}

template <class Value>
__global__ void __launch_bounds__(block_threads, sizeof(Value) == 8 ? 2 : blocks_per_processor)
    rerank_kernel(const __grid_constant__ Pairs<Value> pairs, const Survivors survivors,
                  const __grid_constant__ SelectBuffers<Widened<Value>> buffers) {
  for (int64_t slot = grid_warp(); slot < pairs.queries.span.size(); slot += buffers.warps) {
    const int32_t count = survivors.counts[slot];
    if (count > survivors.capacity) {
      if (lane_id() == 0) buffers.overflowed[1 + atomicAdd(buffers.overflowed, 1)] = slot;
    } else if (count > 0) {
      const int32_t* rows = survivors.rows + slot * survivors.capacity;
      if (pairs.queries.span.size() <= few_queries) prefetch_rows(pairs, rows, count);
      measure_rows(
          pairs, slot, count, [&](int32_t i) { return rows[i]; }, buffers,
          pairs.best + slot * pairs.k);
    }
  }
}

/// The queries of a direct scan. Only the device knows how many overflowed, so it cuts the parts.
struct Scanned {
  template <class Value, class Scalar>
  __device__ Scanned(const Pairs<Value>& pairs, const SelectBuffers<Scalar>& buffers, bool all)
      : slots(all ? nullptr : buffers.overflowed + 1),
        count(all ? pairs.queries.span.size() : *buffers.overflowed),
        parts(clamp(buffers.warps / larger(count, 1), 1, buffers.most_parts)) {}

  __device__ int64_t slot(int64_t i) const { return slots != nullptr ? slots[i] : i; }

  const int32_t* slots;
  int32_t count;
  int parts;
};

template <class Value>
__global__ void __launch_bounds__(block_threads, sizeof(Value) == 8 ? 2 : blocks_per_processor)
    scan_kernel(const __grid_constant__ Pairs<Value> pairs,
                const __grid_constant__ SelectBuffers<Widened<Value>> buffers, bool all) {
  const Scanned scanned(pairs, buffers, all);
  // Neighboring warps take the same part for different queries, and share it in the cache.
  for (int64_t item = grid_warp(); item < scanned.count * scanned.parts; item += buffers.warps) {
    const int64_t i = item % scanned.count;
    const int64_t part = item / scanned.count;
    const int64_t slot = scanned.slot(i);
    const RowRange rows =
        pairs.prepared[slot].rows.within(pairs.rows.span).part(part, scanned.parts);
    measure_rows(
        pairs, slot, rows.size(), [&](int32_t r) { return pairs.row_at(slot, rows.begin + r); },
        buffers,
        scanned.parts == 1 ? pairs.best + slot * pairs.k
                           : buffers.part_lists + (i * scanned.parts + part) * pairs.k);
  }
}

/// Merges every `spacing`-th list of each `reach` parts into the first of them or, if that is all
/// of the parts, into the query's best.
template <class Value>
__global__ void __launch_bounds__(block_threads)
    merge_kernel(const __grid_constant__ Pairs<Value> pairs,
                 const __grid_constant__ SelectBuffers<Widened<Value>> buffers, bool all,
                 int spacing, int reach) {
  const Scanned scanned(pairs, buffers, all);
  if (scanned.parts <= spacing) return;
  const auto merges = static_cast<int>(divide_up(scanned.parts, reach));
  const int64_t i = grid_warp() / merges;
  if (i >= scanned.count) return;

  const int first = static_cast<int>(grid_warp() % merges) * reach;
  const auto lists =
      static_cast<uint32_t>(divide_up(smaller(reach, scanned.parts - first), spacing));
  auto* entries = buffers.part_lists + (i * scanned.parts + first) * pairs.k;
  const int64_t slot = scanned.slot(i);
  auto selection = selection_for(pairs, slot, buffers, merges == 1);
  // The heads of all lists come first, since they soon give a tight bound.
  selection.offer_all(lists * pairs.k, [&](uint32_t e) {
    return entries[int64_t{e % lists} * spacing * pairs.k + e / lists];
  });
  selection.store(merges == 1 ? pairs.best + slot * pairs.k : entries);
}

template <class Scalar>
size_t shared_bytes(const SelectBuffers<Scalar>& buffers) {
  return buffers.spilled != nullptr ? 0 : block_warps * buffers.capacity * sizeof(Entry<Scalar>);
}

template <class Value>
void scan_and_merge(const CudaDevice& device, const Pairs<Value>& pairs,
                    const SelectBuffers<Widened<Value>>& buffers, bool all) {
  const int blocks = buffers.warps / block_warps;
  const size_t shared = shared_bytes(buffers);
  device.launch("plesio::scan_rows", scan_kernel<Value>, blocks, block_threads, shared, pairs,
                buffers, all);
  if (pairs.collects()) return;
  const int parts = all ? clamp(buffers.warps / pairs.queries.span.size(), 1, buffers.most_parts)
                        : buffers.most_parts;
  const int fan_in = larger(warp_size, static_cast<int>(std::ceil(std::sqrt(parts))));
  for (int spacing = 1; spacing < parts; spacing *= fan_in) {
    device.launch("plesio::merge_lists", merge_kernel<Value>, blocks, block_threads, shared, pairs,
                  buffers, all, spacing, spacing * fan_in);
  }
}

}  // namespace

template <class Scalar>
SelectBuffers<Scalar>::SelectBuffers(Carver& carver, const DeviceTraits& device,
                                     const TileShape& shape) {
  // A part should have far more rows than its list has entries.
  const int64_t k = shape.k;
  const int64_t resident = device.processors * blocks_per_processor * block_warps;
  const int64_t rows = smaller(shape.rows, shape.rows_per_query);
  most_parts = static_cast<int>(clamp<int64_t>(rows / (16 * k + 128), 1, resident));
  warps = static_cast<int>(divide_up(smaller(shape.queries * most_parts, resident), block_warps) *
                           block_warps);
  const uint64_t roomy = std::bit_ceil(static_cast<uint64_t>(k + k / 2 + warp_size));
  capacity = static_cast<uint32_t>(smaller<uint64_t>(roomy, k + (1 << 30)));
  spilled =
      carver.take<Entry<Scalar>>(capacity > most_shared_entries ? int64_t{warps} * capacity : 0);
  part_lists = carver.take<Entry<Scalar>>(most_parts > 1 ? warps * k : 0);
  overflowed = carver.take<int32_t>(shape.filters ? shape.queries + 1 : 0);
}

template <class Value>
void scan_rows(const CudaDevice& device, const Pairs<Value>& pairs,
               const SelectBuffers<Widened<Value>>& buffers) {
  scan_and_merge(device, pairs, buffers, /*all=*/true);
}

template <class Value>
void rerank(const CudaDevice& device, const Pairs<Value>& pairs, const Survivors& survivors,
            const SelectBuffers<Widened<Value>>& buffers) {
  device.clear(buffers.overflowed, sizeof(int32_t));
  device.launch("plesio::rerank", rerank_kernel<Value>, buffers.warps / block_warps, block_threads,
                shared_bytes(buffers), pairs, survivors, buffers);
  scan_and_merge(device, pairs, buffers, /*all=*/false);
}

template struct SelectBuffers<float>;
template struct SelectBuffers<double>;

#define PLESIO_INSTANTIATE(Value)                                                \
  template void scan_rows(const CudaDevice&, const Pairs<Value>&,                \
                          const SelectBuffers<Widened<Value>>&);                 \
  template void rerank(const CudaDevice&, const Pairs<Value>&, const Survivors&, \
                       const SelectBuffers<Widened<Value>>&);
PLESIO_INSTANTIATE(Half)
PLESIO_INSTANTIATE(float)
PLESIO_INSTANTIATE(double)

}  // namespace plesio::detail::vectors
