// A code's key is base + term + t·r; see scan.hpp. Here t and the longest residual R are both
// scaled to a length of 2¹⁰, which makes the product of the sketches of -t and r, less factor times
// the base and the term, the closeness of sketch.hpp. With e = (dimensions + 32) * 2⁻²¹, it is off
// by less than factor times
//
//     2⁻¹⁰ |t| R                         for rounding both to half,
//     e (2 |t| R + (|q - c| + R)²)       for all sums in float, the scan's own included.
//
// The second bounds the magnitudes of all that is summed, since a term is at most R² + 2 |c - m| R
// and |c - m| <= |t| / 2 + |q - c|. It covers the key with terms, the key without, and the true
// distance, which is not negative. An inner product has no term, and adds its base in one step.
#include "vectors/ivf/cuda/filter.hpp"

#include "vectors/ivf/cuda/list_filter.cuh"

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
    const auto symbol = static_cast<uint32_t>(i / 4 % shape.codewords());
    const auto place = static_cast<int>((i / 4 >> shape.bits) * 4 + i % 4);
    sketches[i] =
        padded(shape, place, [&](int m, int c) { return books.codeword(m, symbol)[c] * scale; });
  }

  IvfShape shape;
  Codebooks books;
  float scale;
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

/// A Source; see list_loader.cuh. A warp decodes the same two quads of a block's 32 codes, so its
/// look-ups stay within two small tables.
struct DecodedCodes {
  static constexpr int slots = block_slots;

  /// For each quad, the words that hold its symbol.
  struct Fetched {
    uint32_t low[2];
    uint32_t high[2];
  };

  __device__ static int line() { return lane_id(); }
  __device__ static int chunk() { return warp_id(); }

  __device__ __forceinline__ int first_bit(int quad) const {
    const int subquantizer = smaller(quad / quads_each, blocks.symbols - 1);
    return (subquantizer ^ (line() & blocks.swizzle)) * blocks.bits;
  }

  __device__ __forceinline__ Fetched fetch(int32_t block, int slot, int chunk) const {
    Fetched words{};
    PLESIO_UNROLL
    for (int i = 0; i < 2; ++i) {
      const uint32_t bit = first_bit(2 * chunk + i);
      const uint32_t* word = blocks.row(block, static_cast<int>(bit / 32)) + slot;
      words.low[i] = word[0];
      if (bit % 32 + blocks.bits > 32) words.high[i] = word[block_slots];
    }
    return words;
  }

  __device__ __forceinline__ void put(Chunk* to, int32_t /*block*/, int chunk,
                                      const Fetched& words) const {
    PLESIO_UNROLL
    for (int i = 0; i < 2; ++i) {
      const int quad = 2 * chunk + i;
      const uint32_t symbol =
          __funnelshift_r(words.low[i], words.high[i], first_bit(quad)) & ((1U << blocks.bits) - 1);
      start_copy(reinterpret_cast<Quad*>(to) + i, codebooks + ((quad << blocks.bits) + symbol));
    }
  }

  __device__ const float* bias(int32_t block, int slot) const {
    return terms + block * terms_stride + slot;
  }

  __device__ int64_t id(int32_t block, int slot) const { return blocks.ids(block)[slot]; }

  __device__ static float weight(const QueryBound& bound) {
    return static_cast<float>(-bound.factor);
  }

  __device__ Interval shift(const QueryBound& bound, const Probe& probe) const {
    const double base = probe.base;
    const double error = is_distance ? error_rate * square<double>(sqrtf(probe.base) + longest)
                                     : 0x1p-22 * fabs(base);
    // A list however far must pass the lowest threshold.
    return {__double2float_rd(bound.factor * (-base - error)),
            __double2float_ru(larger(bound.factor * (-base + error), -0x1p120))};
  }

  /// Until it is measured, a survivor holds its place in the blocks, and its item as its key.
  __device__ void keep(int64_t place, int32_t item, int32_t block, int slot) const {
    entries[place] = Neighbor{int64_t{block} * block_slots + slot, bit_cast<float>(item)};
  }

  Blocks blocks;
  AllowedIds allowed;
  const Quad* codebooks;
  int quads_each;
  const float* terms;
  int64_t terms_stride;
  bool is_distance;
  double error_rate;
  float longest;
  Neighbor* entries;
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
    : store_(search.store), filter_(carver, store_.contents, queries, search.probes, plan.k) {
  const IvfShape& shape = store_.shape;
  const int width = half_sketch_width(4 * shape.subquantizers * quads_per_subquantizer(shape));
  queries_ = {carver.take<Half>(queries * width), width, 1, width};
  bounds_ = carver.take<QueryBound>(queries);
  codebooks_ = carver.take<Quad>(int64_t{shape.codewords()} * (width / 4));
  terms_ = carver.take<float>(larger<int64_t>(missing_terms(store_), block_slots));
  starts_ = carver.take<int32_t>(queries * search.probes);
  entries_ = carver.take<Neighbor>(queries * filter_.survivors().capacity);
}

MeasuredSurvivors CodeFilter::run(const CudaDevice& device, const Scan& scan) const {
  const IvfShape& shape = store_.shape;
  const Codebooks books(shape, store_.quantizers.codebooks);
  const float longest = store_.quantizers.longest_residual;
  const int64_t queries = scan.queries.span.size();
  device.for_each(
      "plesio::sketch_codebooks", int64_t{shape.codewords()} * queries_.width,
      SketchCodebooks{shape, books, sketch_length / longest, reinterpret_cast<Half*>(codebooks_)});
  for_each_row(device, "plesio::sketch_queries", queries,
               SketchQueries{scan, longest, queries_, bounds_});
  const GroupedProbes grouped = filter_.grouper().group(
      device, number_rows(device, store_.contents, scan.probes, queries, scan.probe_count, starts_),
      queries);

  DecodedCodes codes{.blocks = scan.blocks,
                     .allowed = scan.allowed,
                     .codebooks = codebooks_,
                     .quads_each = quads_per_subquantizer(shape),
                     .terms = terms_,
                     .terms_stride = 0,
                     .is_distance = shape.metric == Metric::squared_l2,
                     .error_rate = summation_error(shape),
                     .longest = longest,
                     .entries = entries_};
  if (scan.blocks.has_terms()) {
    codes.terms = scan.blocks.terms(0);
    codes.terms_stride = int64_t{scan.blocks.slot_words} * block_slots;
  } else if (scan.has_table_per_probe()) {
    codes.terms_stride = block_slots;
    filter_.grouper().for_each_vector(device, "plesio::compute_terms", grouped.all,
                                      ComputeTerms{scan, books, grouped.all, terms_});
  } else {
    device.clear(terms_, block_slots * sizeof(float));
  }
  filter_.run(device, grouped, {queries, queries_, bounds_}, codes, codes);

  const MeasuredSurvivors survivors{filter_.survivors(), entries_};
  for_each_row(device, "plesio::measure_survivors", queries * MeasureSurvivors::warps_per_query,
               MeasureSurvivors{scan, books, survivors});
  return survivors;
}

}  // namespace plesio::detail::ivf
