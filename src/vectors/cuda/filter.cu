#include "vectors/cuda/filter.hpp"

#include <cmath>

#include "vectors/cuda/group_maxima.cuh"
#include "vectors/cuda/support.cuh"
#include "vectors/cuda/survivor_queue.cuh"
#include "vectors/cuda/sweep.cuh"
#include "vectors/tuning.hpp"

namespace plesio::detail::vectors {
namespace {

extern __shared__ __align__(1024) std::byte shared_memory[];

__global__ void __launch_bounds__(tile_threads, 1)
    sample_kernel(const __grid_constant__ Sweep sweep, uint32_t* maxima, int groups) {
  const Assignment mine(sweep);
  if (mine.tiles <= 0) return;

  GroupMaxima most;
  stream_share(sweep, mine, Ring(shared_memory, sweep.stages),
               [&](int /*tile*/, Sums& sums) { most.add(sums); });

  PLESIO_UNROLL
  for (int i = 0; i < Sums::queries; ++i) {
    const int query = Sums::query_of(threadIdx.x, i);
    if (query >= mine.queries.size()) continue;
    const int64_t slot = mine.queries.begin - sweep.queries.begin + query;
    most.join(i, maxima + slot * groups + mine.split * groups_per_block % groups,
              [](float sum) { return sum; });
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
        threshold =
            fmaxf(threshold,
                  bound.threshold_for_product(reached_by(rank, maxima + slot * groups, groups)));
      }
    }
    if (!lanes.leads()) return;
    thresholds[slot] = threshold;
    survivors.counts[slot] = searches && bound.is_wild() ? survivors.capacity + 1 : 0;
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

struct SweptRows {
  __device__ int64_t slot_of(int query) const {
    return mine.queries.begin - sweep.queries.begin + query;
  }

  __device__ void keep(int64_t place, int /*query*/, int tile, int row) const {
    survivors.rows[place] = mine.rows.begin + mine.start_of(tile) + row;
  }

  const Sweep& sweep;
  const Assignment& mine;
  const Survivors& survivors;
};

__global__ void __launch_bounds__(tile_threads, 1)
    filter_kernel(const __grid_constant__ Sweep sweep, const float* thresholds,
                  const __grid_constant__ Survivors survivors) {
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

  const Ring ring(shared_memory, sweep.stages);
  SurvivorQueue queue(ring, SweptRows{sweep, mine, survivors});
  stream_share(sweep, mine, ring, [&](int tile, Sums& sums) { queue.take(tile, sums, threshold); });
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

template <class... Parameters, class... Arguments>
void launch_sweep(const CudaDevice& device, const char* label, void (*kernel)(Sweep, Parameters...),
                  Sweep sweep, int64_t rows_per_query, int fewest_splits,
                  const Arguments&... arguments) {
  sweep.stages = Ring::stages_for(device, label, kernel, sweep.with.rows.width);
  const int64_t query_tiles = divide_up(sweep.queries.size(), tile_queries);
  const int64_t rows = smaller<int64_t>(rows_per_query, sweep.rows.size());
  const int64_t clouds = sweep.with.segments != nullptr ? sweep.with.clouds.size() : 0;
  sweep.splits = choose_splits(device.traits().processors, larger(query_tiles, clouds),
                               divide_up(rows, int64_t{tile_rows} * sweep.row_step), fewest_splits);
  device.launch(label, kernel, (query_tiles + clouds) * sweep.splits, tile_threads,
                Ring::bytes(sweep.stages), sweep, arguments...);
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
    groups_ = groups_for(k, divide_up(rows, int64_t{tile_rows} * sample_step_));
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
