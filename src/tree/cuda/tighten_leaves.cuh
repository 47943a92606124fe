// A run of the curve is ragged, so the boxes of its leaves overlap. A block divides each node above
// the leaves as a k-d tree would, and a search then meets fewer leaves.
#pragma once

#include <cub/block/block_scan.cuh>

#include <plesio/detail/lanes/warp_intrinsics.hpp>
#include "runtime/cuda/device.hpp"
#include "tree/build.hpp"

namespace plesio::detail {

/// Halves all cells of a node at once, by a counting sort along the widest axis of each.
template <class Scalar>
class NodeSplitter {
 public:
  static constexpr int size = fanout * fanout;
  static constexpr int threads = 256;
  static constexpr int each = size / threads;
  static constexpr int buckets = 2 * threads;  // For all cells together.
  static constexpr int fullest_bucket = 32;

  using Scan = cub::BlockScan<int32_t, threads, cub::BLOCK_SCAN_WARP_SCANS>;

  struct Storage {
    Point<Scalar> points[size];
    alignas(8) int32_t counts[buckets];
    typename Scan::TempStorage scan;
  };

  /// A warp's points are consecutive.
  __device__ __forceinline__ static int place(int i) {
    return (warp_id() * each + i) * warp_size + lane_id();
  }

  /// For cells of this many points. Returns false if too many of them fall into one bucket: they
  /// differ in scale or coincide, and are better left in the curve's order.
  template <int Cell>
  __device__ __forceinline__ static bool split(Storage& storage) {
    int32_t(&own_counts)[2] = reinterpret_cast<int32_t(*)[2]>(storage.counts)[threadIdx.x];
    __syncthreads();
    own_counts[0] = own_counts[1] = 0;
    __syncthreads();

    Point<Scalar> own[each];
    int bucket[each];
    int rank[each];
    Ruler ruler;
    PLESIO_UNROLL
    for (int i = 0; i < each; ++i) {
      constexpr int per_cell = buckets * Cell / size;
      const int cell = place(i) / Cell;
      if (i * warp_size % Cell == 0)
        ruler = Ruler::template across<Cell>(storage.points + cell * Cell);
      own[i] = storage.points[place(i)];
      bucket[i] = cell * per_cell + static_cast<int>(ruler.share(own[i]) * (per_cell - 0.5F));
      rank[i] = atomicAdd_block(storage.counts + bucket[i], 1);
    }
    static_assert(each == 4);
    if (__syncthreads_or(larger(larger(rank[0], rank[1]), larger(rank[2], rank[3])) >=
                         fullest_bucket))
      return false;
    Scan(storage.scan).ExclusiveSum(own_counts, own_counts);
    __syncthreads();
    PLESIO_UNROLL
    for (int i = 0; i < each; ++i) storage.points[storage.counts[bucket[i]] + rank[i]] = own[i];
    if constexpr (Cell > 2 * fanout) return split<Cell / 2>(storage);
    return true;
  }

 private:
  /// Along the widest axis of a sample, with room at both ends for what the sample missed.
  struct Ruler {
    template <int Cell>
    __device__ __forceinline__ static Ruler across(const Point<Scalar>* points) {
      constexpr int step = Cell / warp_size;
      Ruler ruler{points[0]};
      const Vector3<float> sample = ruler.offset(points[lane_id() * step + lane_id() % step]);
      float widest = -1;
      PLESIO_UNROLL
      for (int c = 0; c < 3; ++c) {
        const float low = warp_min(sample[c]);
        const float width = warp_max(sample[c]) - low;
        if (width > widest) widest = width, ruler.axis = c, ruler.start = low - width / 8;
      }
      ruler.scale = __fdividef(0.8F, widest);
      return ruler;
    }

    __device__ __forceinline__ Vector3<float> offset(const Point<Scalar>& p) const {
      return vector_cast<float>(minus(position_of(p), position_of(origin)));
    }

    /// From 0 to 1, even for NaN.
    __device__ __forceinline__ float share(const Point<Scalar>& p) const {
      const Vector3<float> v = offset(p);
      return __saturatef(((axis == 0 ? v.x : axis == 1 ? v.y : v.z) - start) * scale);
    }

    Point<Scalar> origin;
    int axis = 0;
    float start = 0;
    float scale = 0;
  };
};

template <class Scalar>
__global__ void __launch_bounds__(NodeSplitter<Scalar>::threads)
    tighten_leaves_kernel(Point<Scalar>* all) {
  using Splitter = NodeSplitter<Scalar>;
  __shared__ typename Splitter::Storage storage;
  Point<Scalar>* points = all + int64_t{blockIdx.x} * Splitter::size;
  const bool is_whole = points[Splitter::size - 1].is_present();
  PLESIO_UNROLL
  for (int i = 0; i < Splitter::each; ++i)
    storage.points[Splitter::place(i)] = points[Splitter::place(i)];
  if (!is_whole || !Splitter::template split<Splitter::size>(storage)) return;
  __syncthreads();
  PLESIO_UNROLL
  for (int i = 0; i < Splitter::each; ++i)
    points[Splitter::place(i)] = storage.points[Splitter::place(i)];
}

template <class Scalar>
void tighten_leaves(const CudaDevice& device, const CloudShape& shape, Point<Scalar>* points) {
  constexpr int32_t fewest = 1 << 17;  // That repay the launch.
  if (shape.rows < fewest || shape.count != 1 || shape.packed || shape.dimensions > 3) return;
  using Splitter = NodeSplitter<Scalar>;
  device.launch("plesio::tighten_leaves", tighten_leaves_kernel<Scalar>,
                shape.rows / Splitter::size, Splitter::threads, 0, points);
}

}  // namespace plesio::detail
