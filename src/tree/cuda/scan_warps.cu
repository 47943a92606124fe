// Brute force with a warp per query. The warps of a block share double-buffered tiles of points.
#include "runtime/cuda/async_copy.cuh"
#include "runtime/cuda/lanes.cuh"
#include "tree/single/collectors.hpp"

namespace plesio::detail {
namespace {

constexpr int block_threads = query_warps * warp_size;

/// `Width` coordinates of some points. Points of more than 32 coordinates take several tiles.
template <class Scalar, int Width>
struct Tile {
  static constexpr int points = Width == 3 ? 256 : 1024 / Width;
  static constexpr bool takes_turns = Width == partial_sums;

  /// Starts to copy the coordinates from `column` on of the rows from `base` up to `end`.
  __device__ __forceinline__ void start(const Cloud<Scalar>& cloud, int64_t base, int32_t end,
                                        int64_t column) {
    const bool by_rows = cloud.coordinate_stride <= cloud.row_stride;  // As memory runs.
#pragma unroll
    for (int step = 0; step < Width * points; step += block_threads) {
      const int element = step + static_cast<int>(threadIdx.x);
      const int i = by_rows ? element / Width : element % points;
      const int c = by_rows ? element % Width : element / points;
      if (base + i < end && column + c < cloud.dimensions) {
        start_copy(&values[c][i], &cloud[base + i][column + c]);
      } else {
        values[c][i] = 0;
      }
    }
  }

  Scalar values[Width][points + (warp_size + Width - 1) / Width];  // Padded against bank conflicts.
};

/// Measures one query against tiles, a point per lane.
template <class Scalar, class N, int Width>
class TileScanner {
 public:
  using Points = Tile<Scalar, Width>;

  __device__ TileScanner(const SearchParameters<Scalar>& search, const Query<Scalar>& query)
      : search_(search), query_(query) {
    if (!Points::takes_turns && query.can_match()) load_query(0);
  }

  template <class Collector>
  __device__ __forceinline__ void scan(const Points& tile, int64_t base, int32_t end,
                                       int64_t column, Collector& collector) {
    if (Points::takes_turns) load_query(column);
    const auto count = static_cast<int32_t>(smaller<int64_t>(Points::points, end - base));
    const int32_t stop = Points::points == warp_size ? 1 : uniform(count);
    for (int first = 0; first < stop; first += warp_size) {
      const int i = first + lane_id();
#pragma unroll
      for (int c = 0; c < Width; ++c) {
        const Scalar term = N::term(coordinates_[c] - tile.values[c][i]);
        sums_[c] = Points::takes_turns && column != 0 ? N::join(sums_[c], term) : term;
      }
      if (Points::takes_turns && column + Width < search_.points.dimensions) continue;
      offer(
          WarpLanes{}, search_, query_, collector, {{add_partial_sums<N>(sums_)}},
          [&](int) { return i < count; }, [&](int) { return static_cast<int32_t>(base + i); });
    }
  }

 private:
  __device__ __forceinline__ void load_query(int64_t column) {
    const int64_t c = column + lane_id();
    const Scalar own =
        c < search_.queries.dimensions ? search_.queries[query_.cloud][query_.point.index][c] : 0;
#pragma unroll
    for (int i = 0; i < Width; ++i) coordinates_[i] = from_lane(own, i);
  }

  const SearchParameters<Scalar>& search_;
  const Query<Scalar>& query_;
  Scalar coordinates_[Width] = {};
  Scalar sums_[Width] = {};
};

/// The whole block calls this; `is_member` says whether the warp's query is of this cloud.
template <class Scalar, class N, int Width, class Collector>
__device__ __forceinline__ void scan_cloud(const SearchParameters<Scalar>& search,
                                           const Query<Scalar>& query, const Cloud<Scalar>& cloud,
                                           Span span, bool is_member, Collector& collector) {
  __shared__ Tile<Scalar, Width> tiles[2];
  TileScanner<Scalar, N, Width> scanner(search, query);
  int64_t base = span.begin;
  int64_t column = 0;
  __syncthreads();
  if (span.size != 0) tiles[0].start(cloud, base, span.end(), column);
  for (int current = 0; base < span.end(); current ^= 1) {
    const bool wants_more = any_lane(is_member && collector.reach().wants_more(base));
    finish_copies();
    if (!__syncthreads_or(wants_more)) break;

    const bool ends_rows = column + Width >= cloud.dimensions;
    const int64_t next_base = ends_rows ? base + Tile<Scalar, Width>::points : base;
    const int64_t next_column = ends_rows ? 0 : column + Width;
    if (next_base < span.end()) tiles[current ^ 1].start(cloud, next_base, span.end(), next_column);
    if (wants_more) scanner.scan(tiles[current], base, span.end(), column, collector);
    base = next_base;
    column = next_column;
  }
}

template <class Scalar, class N, int Width, class Collector>
__global__ void __launch_bounds__(block_threads)
    scan_by_warps(const __grid_constant__ KernelArguments<Scalar> arguments,
                  const Workers workers) {
  extern __shared__ __align__(16) std::byte scratch[];
  let_checks_start();
  const int64_t worker =
      int64_t{blockIdx.x} * smaller(arguments.search.queries.rows, +query_warps) + warp_id();
  std::byte* memory = workers.spill != nullptr ? workers.spill + worker * workers.bytes
                                               : scratch + warp_id() * workers.bytes;
  const WarpLanes lanes;
  constexpr int warps = query_warps;
  const SearchParameters<Scalar>& search = arguments.search;
  const int64_t groups = divide_up(search.queries.rows, warps);
  for (int64_t item = blockIdx.x; item < groups * arguments.slices; item += gridDim.x) {
    const auto slice = static_cast<int32_t>(item / groups);
    const auto first = static_cast<int32_t>(item % groups * warps);
    const int size = smaller(+warps, search.queries.rows - first);
    const Query<Scalar> query =
        warp_id() < size ? arguments.query(first + warp_id()) : Query<Scalar>::idle();
    __syncwarp();
    Collector collector(lanes, arguments, query, memory);
    for (int32_t row = first; row < first + size;) {
      const int32_t c = search.queries.cloud_of(row);
      const Cloud<Scalar> cloud = search.points[c];
      scan_cloud<Scalar, N, Width>(search, query, cloud, arguments.slice_of(cloud.size, slice),
                                   query.cloud == c, collector);
      row = search.queries.next_row(c);
    }
    if (query.has_row()) collector.finish(slice);
  }
}

template <class Scalar, class N, class Collector>
auto scan_kernel(int32_t dimensions) {
  if (dimensions <= 3) return scan_by_warps<Scalar, N, 3, Collector>;
  if (dimensions <= 8) return scan_by_warps<Scalar, N, 8, Collector>;
  if (dimensions <= 16) return scan_by_warps<Scalar, N, 16, Collector>;
  return scan_by_warps<Scalar, N, partial_sums, Collector>;
}

}  // namespace

template <class Device, class Scalar>
void scan_by_blocks(const Device& device, const KernelArguments<Scalar>& arguments,
                    const Workers& workers) {
  const SearchParameters<Scalar>& search = arguments.search;
  const int32_t dimensions = search.points.dimensions;
  void (*kernel)(KernelArguments<Scalar>, Workers) = nullptr;
  with_norm(search.metric.norm, [&]<class N>(N) {
    kernel = search.takes_all ? scan_kernel<Scalar, N, MatchesOfOne<WarpLanes, Scalar>>(dimensions)
                              : scan_kernel<Scalar, N, BestOfOne<WarpLanes, Scalar>>(dimensions);
  });
  const int warps = smaller(search.queries.rows, query_warps);
  device.launch("plesio::scan_points", kernel, workers.count / warps, block_threads,
                workers.spill == nullptr ? workers.bytes * warps : 0, arguments, workers);
}

template void scan_by_blocks(const CudaDevice&, const KernelArguments<float>&, const Workers&);
template void scan_by_blocks(const CudaDevice&, const KernelArguments<double>&, const Workers&);

}  // namespace plesio::detail
