#include "vectors/ivf/cuda/filter.hpp"

#include "vectors/cuda/support.cuh"
#include "vectors/ivf/cuda/filter_kernel.cuh"

namespace plesio::detail::ivf {
namespace {

/// Targets, and the longest residual, are scaled to this length before they are rounded to half.
constexpr float sketch_length = 0x1p10F;

/// Calls `value(subquantizer, component)` for one place of a row of quads, unless that is padding.
template <class Value>
__device__ Half padded(const IvfShape& shape, int place, const Value& value) {
  const int m = place / (4 * quads_per_subquantizer(shape));
  const int c = place % (4 * quads_per_subquantizer(shape));
  return Half(m < shape.subquantizers && c < shape.width() ? value(m, c) : 0.0F);
}

struct SketchCodebooks {
  __device__ void operator()(int64_t i) const {
    const auto symbol = static_cast<uint32_t>(i / width);
    sketches[i] = padded(shape, static_cast<int>(i % width),
                         [&](int m, int c) { return books.codeword(m, symbol)[c] * scale; });
  }

  IvfShape shape;
  Codebooks books;
  float scale;
  int width;
  Half* sketches;
};

/// For a target t and residuals no longer than R, the product of two sketches is within
/// 1.25 * 2⁻¹⁰ |t| R of the table's sum: 2⁻¹⁰ for rounding both to half, and less than 2⁻¹³ for
/// up to 256 additions on either side. Adding the base b and the term, which is at most
/// 2 R² + |b| + |t| R, rounds by less than 2⁻²⁰ (R² + |b| + |key|) and the rest of that margin.
struct SketchQueries {
  __device__ void operator()(const RowLanes& lanes, int64_t query) const {
    const IvfShape& shape = scan.shape;
    const auto target = [&](int64_t c) { return scan.target(query, 0, static_cast<int>(c)); };
    const float length =
        sqrtf(lanes.sum(shape.dimensions, [&](int64_t c) { return square(target(c)); }));
    const float scale = sketch_length / length;
    lanes.each(width, [&](int64_t i) {
      sketches[query * width + i] = padded(shape, static_cast<int>(i), [&](int m, int c) {
        return target(m * shape.width() + c) * scale;
      });
    });
    if (!lanes.leads()) return;

    const float worst = best[query * scan.k + scan.k - 1].key;
    const float reach = length * longest_residual;
    const float terms = scan.blocks.has_terms() ? square(longest_residual) : 0;
    tests[query] = QueryTest{reach / square(sketch_length),
                             worst + 0x1.4p-10F * reach + 0x1p-20F * (fabsf(worst) + terms)};
    const bool can_filter = fabsf(worst) < 0x1p120F && is_tame(length) && is_tame(longest_residual);
    survivors.counts[query] = can_filter ? 0 : survivors.capacity + 1;
  }

  __device__ static bool is_tame(float length) { return length > 0x1p-35F && length < 0x1p50F; }

  Scan scan;
  const Neighbor* best;
  float longest_residual;
  int width;
  Half* sketches;
  QueryTest* tests;
  Survivors survivors;
};

struct ProbedList {
  __device__ int64_t operator()(int64_t item) const {
    const Probe probe = probes[static_cast<int32_t>(item)];
    return probe.size > 0 ? probe.list : lists;
  }

  LaterProbes probes;
  int32_t lists;
};

/// Long lists become many tiles, and lists that nobody probes none.
struct CutTiles {
  __device__ void operator()(const RowLanes& lanes, int64_t i) const {
    const RowRange probes{starts[i], starts[i + 1]};
    if (probes.empty()) return;
    const IvfList list = lists[i];
    const auto count = static_cast<int32_t>(divide_up(list.size, filter_threads));
    const int32_t first = from_lane(lanes.leads() ? atomicAdd(tile_count, count) : 0, 0);
    lanes.each(count, [&](int64_t tile) {
      const auto skipped = static_cast<int32_t>(tile) * filter_warps;
      tiles[first + tile] =
          ListTile{list.first_entry + skipped, list.size - skipped * block_slots, probes};
    });
  }

  const IvfList* lists;
  const int32_t* starts;
  ListTile* tiles;
  int32_t* tile_count;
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
      const float base = scan.with_term(survivor.key, block, slot);
      float sum = 0;
      for (int first = 0; first < scan.shape.subquantizers; first += Scan::run) {
        const int m = first + lane_id();
        sum += sum_lanes(m < scan.shape.subquantizers ? table_entry(query, block, slot, m) : 0);
      }
      __syncwarp();
      if (lanes.leads()) survivor = scan.entry(base + sum, block, slot);
    }
  }

  __device__ float table_entry(int64_t query, int32_t block, int slot, int m) const {
    const float* codeword = books.codeword(m, scan.blocks.symbol(block, slot, m));
    float sum = 0;
    for (int c = 0; c < books.width; ++c) {
      sum += product(scan.target(query, 0, m * books.width + c), codeword[c]);
    }
    return sum;
  }

  Scan scan;
  Codebooks books;
  Survivors survivors;
};

}  // namespace

ListFilter::ListFilter(Carver& carver, const CudaDevice& device, const Search& search,
                       const SearchPlan& plan, int64_t queries)
    : store_(search.store),
      seed_probes_(plan.seed_probes),
      quads_(store_.shape.subquantizers * quads_per_subquantizer(store_.shape) <= 32 ? 32 : 64),
      most_tiles_(store_.contents.blocks_used / filter_warps +
                  smaller(store_.contents.blocks_used, store_.shape.lists)),
      codebooks_(carver.take<Quad>(store_.shape.codewords() * quads_)),
      queries_(carver.take<Quad>(queries * quads_)),
      tests_(carver.take<QueryTest>(queries)),
      grouper_(carver, device, queries * (search.probes - seed_probes_), store_.shape.lists),
      tiles_(carver.take<ListTile>(most_tiles_)),
      tile_count_(carver.take<int32_t>(1)) {
  survivors_.capacity = static_cast<int32_t>(smaller<int64_t>(int64_t{16} * plan.k + 256, 1 << 24));
  survivors_.counts = carver.take<int32_t>(queries);
  survivors_.entries = carver.take<Neighbor>(queries * survivors_.capacity);
}

Survivors ListFilter::run(const CudaDevice& device, const Scan& scan, const Neighbor* best) const {
  const IvfShape& shape = store_.shape;
  const Codebooks books(shape, store_.quantizers.codebooks);
  const float longest = store_.quantizers.longest_residual;
  const int width = 4 * quads_;
  const int64_t queries = scan.queries.span.size();
  device.for_each("plesio::sketch_codebooks", shape.codewords() * width,
                  SketchCodebooks{shape, books, sketch_length / longest, width,
                                  reinterpret_cast<Half*>(codebooks_)});
  for_each_row(device, "plesio::sketch_queries", queries,
               SketchQueries{scan, best, longest, width, reinterpret_cast<Half*>(queries_), tests_,
                             survivors_});

  const LaterProbes probes{scan.probes + seed_probes_, scan.probe_count - seed_probes_,
                           scan.probe_stride};
  const Groups groups =
      grouper_.sort(device, queries * probes.per_query, ProbedList{probes, shape.lists});
  device.clear(tile_count_, sizeof(int32_t));
  for_each_row(device, "plesio::cut_tiles", shape.lists,
               CutTiles{store_.contents.device_lists, grouper_.starts(), tiles_, tile_count_});

  device.launch("plesio::filter_lists",
                quads_ == 32 ? filter_lists_kernel<32> : filter_lists_kernel<64>, most_tiles_,
                filter_threads, 0,
                FilterPass{scan, probes, groups, tiles_, tile_count_, codebooks_, queries_, tests_,
                           survivors_});
  for_each_row(device, "plesio::measure_survivors", queries * MeasureSurvivors::warps_per_query,
               MeasureSurvivors{scan, books, survivors_});
  return survivors_;
}

}  // namespace plesio::detail::ivf
