#include "vectors/cuda/filter.hpp"

#include <cmath>

#include "vectors/cuda/support.cuh"
#include "vectors/cuda/survivor_queue.cuh"
#include "vectors/cuda/tile_stream.cuh"
#include "vectors/tuning.hpp"

namespace plesio::detail::vectors {
namespace {

extern __shared__ __align__(1024) std::byte shared_memory[];

/// Keeps the order of floats as that of unsigned integers, all above 0.
__device__ uint32_t ordered(float value) {
  const uint32_t bits = __float_as_uint(value);
  return bits >> 31 != 0 ? ~bits : bits | 1U << 31;
}

__device__ float from_ordered(uint32_t bits) {
  return __uint_as_float(bits >> 31 != 0 ? bits & ~(1U << 31) : ~bits);
}

/// A block fills this many groups, by the row's place in the tile, so that neighboring rows, which
/// are often alike, fall into different ones.
constexpr int groups_per_block = 32;

__global__ void __launch_bounds__(tile_threads, 1)
    sample_kernel(const __grid_constant__ Sweep sweep, uint32_t* maxima, int groups) {
  constexpr int own_groups = groups_per_block / 4;
  const Assignment mine(sweep);
  if (mine.tiles <= 0) return;

  float most[Sums::queries][own_groups];
  PLESIO_UNROLL
  for (int i = 0; i < Sums::queries * own_groups; ++i) {
    most[i / own_groups][i % own_groups] = -infinity<float>;
  }
  TileStream(sweep, mine, shared_memory).run([&](int /*tile*/, Sums& sums) {
    PLESIO_UNROLL
    for (int i = 0; i < Sums::queries; ++i) {
      PLESIO_UNROLL
      for (int j = 0; j < Sums::rows; ++j) {
        most[i][j % own_groups] = fmaxf(most[i][j % own_groups], sums(i, j));
      }
    }
  });

  PLESIO_UNROLL
  for (int i = 0; i < Sums::queries; ++i) {
    const int query = Sums::query_of(threadIdx.x, i);
    if (query >= mine.queries.size()) continue;
    const int64_t slot = mine.queries.begin - sweep.queries.begin + query;
    uint32_t* first = maxima + slot * groups + mine.split * groups_per_block % groups;
    PLESIO_UNROLL
    for (int g = 0; g < own_groups; ++g)
      atomicMax(first + 4 * g + lane_id() % 4, ordered(most[i][g]));
  }
}

/// Gives each query the tightest threshold that its limit, its best so far or the sample proves.
template <class Scalar>
struct SetThresholds {
  __device__ void operator()(const RowLanes& lanes, int64_t slot) const {
    const Query<Scalar> query = prepared[slot];
    const QueryBound bound = bounds[slot];
    const bool searches = !query.rows.empty();
    float threshold = infinity<float>;
    if (searches && !bound.is_wild()) {
      threshold = bound.threshold_for_key(
          k == 0 ? query.limit : smaller(query.limit, best[slot * k + k - 1].key));
      if (groups >= rank && rank > 0) {
        threshold = fmaxf(threshold, bound.threshold_for_product(reached(maxima + slot * groups)));
      }
    }
    if (!lanes.leads()) return;
    thresholds[slot] = threshold;
    survivors.counts[slot] = searches && bound.is_wild() ? survivors.capacity + 1 : 0;
  }

  /// A value that `rank` of the groups reach, as a rule cut to its leading bits; else NaN.
  __device__ float reached(const uint32_t* values) const {
    // The first 64 groups stay in registers. Zero stands for one that is missing.
    const uint32_t first = values[lane_id()];
    const uint32_t second = groups > warp_size ? values[warp_size + lane_id()] : 0;
    if (rank == 1 && groups == warp_size) return from_ordered(warp_max(first));
    uint32_t found = 0;
    for (uint32_t bit = 1U << 31; bit >= 1U << 7; bit /= 2) {
      const auto reaching = [&](uint32_t value) { return __popc(ballot(value >= (found | bit))); };
      int count = reaching(first) + reaching(second);
      for (int g = 2 * warp_size + lane_id(); g < groups; g += warp_size)
        count += reaching(values[g]);
      if (count >= rank) found |= bit;
    }
    return from_ordered(found);
  }

  const Query<Scalar>* prepared;
  const QueryBound* bounds;
  const Entry<Scalar>* best;
  int32_t k;
  int64_t rank;
  const uint32_t* maxima;
  int groups;
  float* thresholds;
  Survivors survivors;
};

__global__ void __launch_bounds__(tile_threads, 1)
    filter_kernel(const __grid_constant__ Sweep sweep, const float* thresholds,
                  const __grid_constant__ Survivors survivors) {
  // Warps that flush at the same tile wait for global memory together.
  constexpr int tiles_per_flush = 16;
  const Assignment mine(sweep);
  if (mine.tiles <= 0) return;

  float threshold[Sums::queries];
  PLESIO_UNROLL
  for (int i = 0; i < Sums::queries; ++i) {
    const int query = Sums::query_of(threadIdx.x, i);
    threshold[i] = query < mine.queries.size()
                       ? thresholds[mine.queries.begin - sweep.queries.begin + query]
                       : infinity<float>;
  }

  SurvivorQueue queue(sweep, mine, survivors,
                      shared_memory + sweep.stages * TileStream::stage_bytes);
  TileStream(sweep, mine, shared_memory).run([&](int tile, Sums& sums) {
    uint32_t votes[Sums::queries];
    PLESIO_UNROLL
    for (int i = 0; i < Sums::queries; ++i) {
      float most = sums(i, 0);
      PLESIO_UNROLL
      for (int j = 1; j < Sums::rows; ++j) most = fmaxf(most, sums(i, j));
      votes[i] = ballot(most > threshold[i]);
    }
    PLESIO_UNROLL
    for (int i = 0; i < Sums::queries; ++i) {
      if (votes[i] == 0) continue;
      uint32_t rows = 0;
      PLESIO_UNROLL
      for (int j = 0; j < Sums::rows; ++j) rows |= sums(i, j) > threshold[i] ? 1U << j : 0;
      queue.push(votes[i], rows, tile, i);
    }
    if (tile % tiles_per_flush == tiles_per_flush - 1) queue.flush();
  });
  queue.flush();
}

/// A row that is not allowed must neither prove a threshold nor fill a list.
struct MaskBiases {
  __device__ void operator()(int64_t slot) const {
    const bool counts = allowed.contains(ids[slot]);
    upper[slot] = counts ? rows.upper[slot] : -infinity<float>;
    lower[slot] = counts ? rows.lower[slot] : -infinity<float>;
  }

  AllowedIds allowed;
  const int64_t* ids;
  RowSketches<Half> rows;
  float* upper;
  float* lower;
};

/// The fewest waves times tiles per block, for one block on each multiprocessor.
int choose_splits(int processors, int64_t query_tiles, int64_t row_tiles, int fewest) {
  constexpr int64_t startup_tiles = 3;
  const auto cost = [&](int splits) {
    return divide_up(query_tiles * splits, processors) *
           (divide_up(row_tiles, splits) + startup_tiles);
  };
  int best = static_cast<int>(clamp<int64_t>(fewest, 1, row_tiles));
  for (int splits = best + 1; splits <= processors && splits <= row_tiles; ++splits) {
    if (cost(splits) < cost(best)) best = splits;
  }
  return best;
}

size_t shared_bytes(int stages) {
  return stages * TileStream::stage_bytes + SurvivorQueue::block_bytes;
}

int stages_that_fit(const CudaDevice& device, const char* label) {
  int ordinal = 0;
  int limit = 0;
  device.check(cudaGetDevice(&ordinal), label);
  device.check(cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal),
               label);
  int stages = TileStream::most_stages;
  while (shared_bytes(stages) > static_cast<size_t>(limit)) --stages;
  return stages;
}

template <class... Parameters, class... Arguments>
void launch_sweep(const CudaDevice& device, const char* label, void (*kernel)(Sweep, Parameters...),
                  Sweep sweep, int64_t rows_per_query, int fewest_splits,
                  const Arguments&... arguments) {
  sweep.stages = stages_that_fit(device, label);
  device.check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(shared_bytes(sweep.stages))),
               label);
  // With as many stages as steps, the queries stay in shared memory.
  if (sweep.with.rows.width == 3 * half_sketch_step) sweep.stages = smaller(sweep.stages, 3);

  const int64_t query_tiles = divide_up(sweep.queries.size(), tile_queries);
  const int64_t rows = smaller<int64_t>(rows_per_query, sweep.rows.size());
  const int64_t clouds = sweep.with.segments != nullptr ? sweep.with.clouds.size() : 0;
  sweep.splits = choose_splits(device.traits().processors, larger(query_tiles, clouds),
                               divide_up(rows, int64_t{tile_rows} * sweep.row_step), fewest_splits);
  device.launch(label, kernel, (query_tiles + clouds) * sweep.splits, tile_threads,
                shared_bytes(sweep.stages), sweep, arguments...);
}

}  // namespace

TensorFilter::TensorFilter(Carver& carver, const TileShape& shape, bool restricts)
    : rows_per_query_(shape.rows_per_query) {
  const int64_t queries = shape.filters ? shape.queries : 0;
  const int64_t rows = smaller(shape.rows, shape.rows_per_query);
  const int64_t k = shape.k;
  int64_t expected = tuning::guessed_matches_per_query;
  if (k > 0) {
    // Sampling every s-th row leaves about s * k survivors. An odd s misses the data's own periods.
    const double balanced = std::sqrt(static_cast<double>(rows) / k / tuning::survivor_cost);
    sample_step_ = static_cast<int>(balanced) | 1;
    groups_ = static_cast<int>(groups_per_block *
                               smaller(divide_up(3 * (k + 1), groups_per_block),
                                       divide_up(rows, int64_t{tile_rows} * sample_step_)));
    expected = sample_step_ * (k + 1);
  }
  // The rest is for near-duplicates, which the sketches cannot tell apart.
  const int64_t capacity = 4 * expected + clamp<int64_t>(rows / 256, 128, 4096);
  survivors_.capacity =
      static_cast<int32_t>(smaller<int64_t>(smaller(capacity, shape.rows), 1 << 30));
  survivors_.counts = carver.take<int32_t>(queries);
  survivors_.rows = carver.take<int32_t>(queries * survivors_.capacity);
  maxima_ = carver.take<uint32_t>(queries * groups_);
  thresholds_ = carver.take<float>(queries);
  allowed_upper_ = carver.take<float>(shape.filters && restricts ? shape.rows : 0);
  allowed_lower_ = carver.take<float>(shape.filters && restricts ? shape.rows : 0);
}

template <class Value>
Survivors TensorFilter::run(const CudaDevice& device, const Pairs<Value>& pairs,
                            Filter<Half> with) const {
  const RowRange queries = pairs.queries.span;
  const RowRange rows = pairs.rows.span;
  if (pairs.allowed.restricts()) {
    device.for_each("plesio::mask_biases", rows.size(),
                    MaskBiases{pairs.allowed, pairs.ids + rows.begin, with.rows, allowed_upper_,
                               allowed_lower_});
    with.rows.upper = allowed_upper_;
    with.rows.lower = allowed_lower_;
  }

  // One of the rows that prove a threshold may be the query itself.
  const int64_t rank = int64_t{pairs.k} + (with.excludes_self ? 1 : 0);
  if (groups_ >= rank && rank > 0) {
    device.clear(maxima_, sizeof(uint32_t) * queries.size() * groups_);
    launch_sweep(device, "plesio::sample_products", sample_kernel,
                 {with, queries, rows, with.rows.lower, sample_step_}, rows_per_query_,
                 groups_ / groups_per_block, maxima_, groups_);
  }
  for_each_row(device, "plesio::set_thresholds", queries.size(),
               SetThresholds<Widened<Value>>{pairs.prepared, with.bounds, pairs.best, pairs.k, rank,
                                             maxima_, groups_, thresholds_, survivors_});
  launch_sweep(device, "plesio::filter_products", filter_kernel,
               {with, queries, rows, with.rows.upper, 1}, rows_per_query_, 1, thresholds_,
               survivors_);
  return survivors_;
}

template Survivors TensorFilter::run(const CudaDevice&, const Pairs<Half>&, Filter<Half>) const;
template Survivors TensorFilter::run(const CudaDevice&, const Pairs<float>&, Filter<Half>) const;
template Survivors TensorFilter::run(const CudaDevice&, const Pairs<double>&, Filter<Half>) const;

}  // namespace plesio::detail::vectors
