#include "vectors/cuda/support.cuh"

#include "vectors/ivf/cuda/filter.hpp"

#include "vectors/ivf/cuda/list_filter.cuh"
#include "vectors/ivf/cuda/narrow_filter.cuh"

namespace plesio::detail::ivf {
namespace {

constexpr float sketch_length = 0x1p10F;

PLESIO_INLINE int quads_per_subquantizer(const IvfShape& shape) {
  return (shape.width() + 3) / 4;
}

PLESIO_INLINE double summation_error(const IvfShape& shape) {
  return (shape.dimensions + 32) * 0x1p-21;
}

/// Calls `value(subquantizer, component)` for one place of a row of quads, unless that is padding.
template <class Value>
__device__ Half padded(const IvfShape& shape, int place, const Value& value) {
  const int m = place / (4 * quads_per_subquantizer(shape));
  const int c = place % (4 * quads_per_subquantizer(shape));
  return Half(m < shape.subquantizers && c < shape.width() ? value(m, c) : 0.0F);
}

struct SketchCodebooks {
  __device__ void operator()(int64_t i) const {
    const int64_t quad = i / 4;
    const auto symbol =
        static_cast<uint32_t>(by_symbol != 0 ? quad / by_symbol : quad % shape.codewords());
    const auto place =
        static_cast<int>((by_symbol != 0 ? quad % by_symbol : quad >> shape.bits) * 4 + i % 4);
    sketches[i] =
        padded(shape, place, [&](int m, int c) { return books.codeword(m, symbol)[c] * scale; });
  }

  IvfShape shape;
  Codebooks books;
  float scale;
  int by_symbol;  // The quads of a symbol if they are adjacent, or 0 if the symbols of a quad are.
  Half* sketches;
};

struct SketchQueries {
  __device__ void operator()(const RowLanes& lanes, int64_t query) const {
    const IvfShape& shape = scan.shape;
    const auto target = [&](int64_t c) { return scan.shared_target(query, static_cast<int>(c)); };
    const float length =
        sqrtf(lanes.sum(shape.dimensions, [&](int64_t c) { return square(target(c)); }));
    const bool is_wild = !is_tame(length) || !is_tame(longest_residual);
    const float scale = sketch_length / length;
    lanes.each(sketches.width, [&](int64_t i) {
      sketches.at(query, i) = padded(shape, static_cast<int>(i), [&](int m, int c) {
        return is_wild ? 0 : -target(m * shape.width() + c) * scale;
      });
    });
    if (!lanes.leads()) return;
    const double slack = square(sketch_length) * (0x1p-10 + 2 * summation_error(shape));
    bounds[query] = is_wild ? QueryBound::wild()
                            : QueryBound{0, scale * (sketch_length / longest_residual), slack};
  }

  __device__ static bool is_tame(float length) { return length > 0x1p-35F && length < 0x1p50F; }

  Scan scan;
  float longest_residual;
  Sketches<Half> sketches;
  QueryBound* bounds;
};

/// For an index that keeps none.
struct ComputeTerms {
  __device__ void operator()(int64_t which, const ListTile& tile, int32_t position) const {
    const ListTile& before = tiles.tiles[larger<int64_t>(which - 1, 0)];
    if (which > 0 && before.list == tile.list && before.positions.begin == tile.positions.begin)
      return;
    const int32_t block = scan.directory[tile.first_entry + position / block_slots];
    terms[int64_t{block} * block_slots + lane_id()] =
        books.width % 4 == 0 ? term_of<4>(tile.list, block) : term_of<1>(tile.list, block);
  }

  template <int Width>
  __device__ float term_of(int32_t list, int32_t block) const {
    using Floats = Pack<float, Width>;
    const float* centroid = scan.centroids + int64_t{list} * scan.shape.dimensions;
    float sum = 0;
#pragma unroll 4
    for (int m = 0; m < scan.shape.subquantizers; ++m) {
      const float* codeword = books.codeword(m, scan.blocks.symbol(block, lane_id(), m));
      for (int c = 0; c < books.width; c += Width) {
        const Floats r = Floats::at(codeword + c);
        const Floats own = Floats::at(centroid + m * books.width + c);
        const Floats center = Floats::at(scan.center + m * books.width + c);
        for (int i = 0; i < Width; ++i)
          sum += r.values[i] * (r.values[i] + 2 * (own.values[i] - center.values[i]));
      }
    }
    return sum;
  }

  Scan scan;
  Codebooks books;
  ListTiles tiles;
  float* terms;
};

/// Gives survivors the keys that a scan would. Each lane computes one entry of the table.
struct MeasureSurvivors {
  static constexpr int warps_per_query = 4;

  __device__ void operator()(const RowLanes& lanes, int64_t item) const {
    const int64_t query = item / warps_per_query;
    if (survivors.overflowed(query)) return;
    for (int32_t i = item % warps_per_query; i < survivors.counts[query]; i += warps_per_query) {
      Neighbor& survivor = survivors.entries[query * survivors.capacity + i];
      const auto block = static_cast<int32_t>(survivor.index / block_slots);
      const auto slot = static_cast<int>(survivor.index % block_slots);
      const Probe probe = scan.probes[bit_cast<int32_t>(survivor.key)];
      float sum = 0;
      for (int first = 0; first < scan.shape.subquantizers; first += Scan::run) {
        const int m = first + lane_id();
        sum += sum_lanes(m < scan.shape.subquantizers
                             ? table_entry(query, probe.list, m, scan.blocks.symbol(block, slot, m))
                             : 0);
      }
      __syncwarp();
      if (lanes.leads()) survivor = scan.entry(scan.base_of(probe, block, slot) + sum, block, slot);
    }
  }

  __device__ float table_entry(int64_t query, int32_t list, int m, uint32_t symbol) const {
    const float* codeword = books.codeword(m, symbol);
    float sum = 0;
#pragma unroll 4
    for (int c = 0; c < books.width; ++c) {
      const float wanted = scan.target(query, list, m * books.width + c);
      sum +=
          scan.has_table_per_probe() ? square(wanted - codeword[c]) : product(wanted, codeword[c]);
    }
    return sum;
  }

  Scan scan;
  Codebooks books;
  MeasuredSurvivors survivors;
};

}  // namespace

CodeFilter::CodeFilter(Carver& carver, const Search& search, const SearchPlan& plan,
                       int64_t queries)
    : store_(search.store) {
  const IvfShape& shape = store_.shape;
  const IvfLists& lists = store_.contents;
  int width = half_sketch_width(4 * shape.subquantizers * quads_per_subquantizer(shape));
  // The narrow kernel takes its thresholds from a scan of one list or so. That is slow for many
  // neighbors, and by inner product the first list seldom holds the best.
  if (width <= 4 * most_narrow_quads && plan.k <= warp_size && shape.metric == Metric::squared_l2) {
    width = width <= 2 * most_narrow_quads ? 2 * most_narrow_quads : 4 * most_narrow_quads;
    narrow_.emplace(carver, lists, queries * search.probes, TileSize{1 << 12, narrow_threads});
    tests_ = carver.take<ProbeTest>(queries * search.probes);
    // A scan costs more than a sweep, so this sample is smaller.
    const int64_t sample =
        larger(seed_rows(lists, 1, plan.k), seed_rows(lists, search.probes, plan.k) / 4);
    seed_probes_ =
        static_cast<int32_t>(smaller<int64_t>(divide_up(sample, usual_list(lists)), search.probes));
  } else {
    wide_.emplace(carver, lists, queries, search.probes, plan.k);
  }
  queries_ = {carver.take<Half>(queries * width), width, 1, width};
  bounds_ = carver.take<QueryBound>(queries);
  codebooks_ = carver.take<Quad>(int64_t{shape.codewords()} * (width / 4));
  terms_ = carver.take<float>(larger<int64_t>(missing_terms(store_), block_slots));
  starts_ = carver.take<int32_t>(queries * search.probes);
  survivors_ = {carve_survivors(carver, lists, queries, search.probes, plan.k)};
  survivors_.follow_seeds = narrow_.has_value();
  survivors_.entries = carver.take<Neighbor>(queries * survivors_.capacity);
}

MeasuredSurvivors CodeFilter::run(const CudaDevice& device, const Scan& scan,
                                  const Neighbor* best) const {
  const IvfShape& shape = store_.shape;
  const ProbeGrouper& grouper = wide_ ? wide_->grouper() : *narrow_;
  const Codebooks books(shape, store_.quantizers.codebooks);
  const float longest = store_.quantizers.longest_residual;
  const int64_t queries = scan.queries.span.size();
  device.for_each(
      "plesio::sketch_codebooks", int64_t{shape.codewords()} * queries_.width,
      SketchCodebooks{shape, books, sketch_length / longest, wide_ ? 0 : queries_.width / 4,
                      reinterpret_cast<Half*>(codebooks_)});
  for_each_row(device, "plesio::sketch_queries", queries,
               SketchQueries{scan, longest, queries_, bounds_});
  const GroupedProbes grouped = grouper.group(
      device, number_rows(device, store_.contents, scan.probes, queries, scan.probe_count, starts_),
      queries);

  Codes codes{.blocks = scan.blocks,
              .allowed = scan.allowed,
              .codebooks = codebooks_,
              .quads_each = quads_per_subquantizer(shape),
              .terms = terms_,
              .terms_stride = 0,
              .is_distance = shape.metric == Metric::squared_l2,
              .error_rate = summation_error(shape),
              .longest = longest,
              .entries = survivors_.entries};
  if (scan.blocks.has_terms()) {
    codes.terms = scan.blocks.terms(0);
    codes.terms_stride = int64_t{scan.blocks.slot_words} * block_slots;
  } else if (scan.has_table_per_probe()) {
    codes.terms_stride = block_slots;
    grouper.for_each_vector(device, "plesio::compute_terms", grouped.all,
                            ComputeTerms{scan, books, grouped.all, terms_});
  } else {
    device.clear(terms_, block_slots * sizeof(float));
  }
  if (wide_) {
    wide_->run(device, grouped, {queries, queries_, bounds_}, DecodedCodes{codes},
               DecodedCodes{codes}, survivors_);
  } else {
    device.for_each(
        "plesio::set_tests", queries * scan.probe_count,
        SetTests{codes, grouped.probed, bounds_, best, scan.k, seed_probes_, tests_, survivors_});
    device.launch("plesio::filter_narrow",
                  queries_.width == 4 * most_narrow_quads
                      ? filter_narrow_kernel<most_narrow_quads>
                      : filter_narrow_kernel<most_narrow_quads / 2>,
                  smaller<int64_t>(grouper.most_tiles(), 1 << 15), narrow_threads, 0,
                  NarrowPass{codes, grouped, reinterpret_cast<const uint4*>(queries_.values),
                             tests_, survivors_});
  }
  for_each_row(device, "plesio::measure_survivors", queries * MeasureSurvivors::warps_per_query,
               MeasureSurvivors{scan, books, survivors_});
  return survivors_;
}

}  // namespace plesio::detail::ivf
