#include "vectors/ivf/cuda/sort_centroids.hpp"

#include <cub/block/block_radix_sort.cuh>

#include "vectors/cuda/support.cuh"

namespace plesio::detail::ivf {
namespace {

/// A warp measures a square of queries and centroids, so that each load serves many pairs.
constexpr int side = 8;

/// Lane l keeps the contract's l-th partial sum of every pair.
template <bool IsDistance>
__global__ void __launch_bounds__(step_threads, 2)
    measure_kernel(const Centroids centroids, const Rows<float> queries, float* keys) {
  // The warps of a block share four groups of queries and two of centroids.
  const auto columns = static_cast<int>(divide_up(centroids.count, 2 * side));
  const int first_query = (static_cast<int>(blockIdx.x) / columns * 4 + warp_id() / 2) * side;
  const int first_list = (static_cast<int>(blockIdx.x) % columns * 2 + warp_id() % 2) * side;
  if (first_query >= queries.span.size() || first_list >= centroids.count) return;

  float sums[side * side] = {};
  for (int c = lane_id(); c < centroids.dimensions; c += warp_size) {
    float own[side];
    float other[side];
    PLESIO_UNROLL
    for (int i = 0; i < side; ++i) {
      const int64_t query = smaller(first_query + i, queries.span.size() - 1);
      const int64_t list = smaller(first_list + i, centroids.count - 1);
      own[i] = queries.data[query * queries.stride + c];
      other[i] = centroids.values[list * centroids.dimensions + c];
    }
    PLESIO_UNROLL
    for (int i = 0; i < side * side; ++i) {
      sums[i] += IsDistance ? square(own[i / side] - other[i % side])
                            : product(own[i / side], other[i % side]);
    }
  }
  sum_lanes_of_each<warp_size>(sums);

  PLESIO_UNROLL
  for (int j = 0; j < side * side / warp_size; ++j) {
    const int64_t query = first_query + (j * warp_size + lane_id()) / side;
    const int list = first_list + lane_id() % side;
    if (query < queries.span.size() && list < centroids.count)
      keys[query * centroids.count + list] = key_from(centroids.metric, sums[j]);
  }
}

/// The sort is stable and takes both zeros as equal, so ties go to the first list.
template <int Threads, int Items>
__global__ void __launch_bounds__(Threads)
    sort_kernel(const float* keys, int32_t lists, int32_t probes, const ProbeWriter writer) {
  using Sort = cub::BlockRadixSort<float, Threads, Items, int32_t>;
  __shared__ typename Sort::TempStorage storage;
  const int64_t query = blockIdx.x;
  const auto thread = static_cast<int>(threadIdx.x);

  float own[Items];
  int32_t numbers[Items];
  PLESIO_UNROLL
  for (int i = 0; i < Items; ++i) {
    numbers[i] = thread * Items + i;
    own[i] = numbers[i] < lists ? keys[query * lists + numbers[i]] : infinity<float>;
  }
  Sort(storage).SortBlockedToStriped(own, numbers);
  PLESIO_UNROLL
  for (int i = 0; i < Items; ++i) {
    const int rank = i * Threads + thread;
    if (rank < probes) writer.write(query * probes + rank, numbers[i], own[i]);
  }
}

}  // namespace

void sort_centroids(const CudaDevice& device, const Centroids& centroids,
                    const Rows<float>& queries, int32_t probes, float* keys,
                    const ProbeWriter& writer) {
  const int64_t count = queries.span.size();
  device.launch(
      "plesio::measure_centroids",
      centroids.metric == Metric::squared_l2 ? measure_kernel<true> : measure_kernel<false>,
      divide_up(count, 4 * side) * divide_up(centroids.count, 2 * side), step_threads, 0, centroids,
      queries, keys);

  const auto sort = [&](auto kernel, int threads) {
    device.launch("plesio::sort_centroids", kernel, count, threads, 0, keys, centroids.count,
                  probes, writer);
  };
  if (centroids.count <= 128 * 8) return sort(sort_kernel<128, 8>, 128);
  if (centroids.count <= 256 * 16) return sort(sort_kernel<256, 16>, 256);
  sort(sort_kernel<512, most_sorted_centroids / 512>, 512);
}

}  // namespace plesio::detail::ivf
