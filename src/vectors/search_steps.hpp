// The steps of a vector search, for any device. Include the back end's Matcher first.
#pragma once

#include <plesio/detail/table.hpp>
#include "vectors/frame.hpp"
#include "vectors/pager.hpp"
#include "vectors/search.hpp"

namespace plesio::detail::vectors {

template <class Scalar, class Low>
struct PrepareQueries {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t slot) const {
    const auto q = static_cast<int32_t>(queries.span.begin + slot);
    const Scalar* values = queries[q];
    const int dimensions = sketcher.dimensions;
    const int32_t cloud = cloud_of(q);
    const Segment segment = segments == nullptr  ? Segment{{0, largest<int32_t>}, all_rows}
                            : cloud < clouds.end ? segments[cloud]
                                                 : Segment{};
    const bool searches = q >= segment.queries.begin && all_finite(lanes, values, dimensions);
    const int64_t self = int64_t{segment.rows.begin} + q - segment.queries.begin;
    const Query<Scalar> query{
        .rows = searches ? segment.rows : RowRange{},
        .self = exclude_self && self < segment.rows.end ? static_cast<int32_t>(self) : -1,
        .limit = limits != nullptr ? limits[q] : limit,
        .squared_norm =
            sketcher.metric == Metric::cosine ? squared_norm_of(lanes, values, dimensions) : 1};
    if (lanes.leads()) prepared[slot] = query;
    lanes.each(k, [&](int64_t j) { best[slot * k + j] = Entry<Scalar>::none(); });
    if (bounds == nullptr) return;
    const QueryBound bound = sketcher.of_cloud(cloud < clouds.end ? cloud : 0)
                                 .sketch_query(lanes, values, query.squared_norm, sketches, slot);
    if (lanes.leads()) bounds[slot] = bound;
  }

  /// The first whose queries end after q, or else `clouds.end`.
  PLESIO_INLINE int32_t cloud_of(int32_t q) const {
    if (segments == nullptr) return 0;
    return partition_point(clouds.begin, clouds.end,
                           [&](int32_t c) { return segments[c].queries.end <= q; });
  }

  Rows<Scalar> queries;
  RowRange all_rows;
  const Segment* segments;
  RowRange clouds;
  bool exclude_self;
  Scalar limit;
  const Scalar* limits;
  Sketcher<Scalar, Low> sketcher;
  int32_t k;

  Query<Scalar>* prepared;
  Entry<Scalar>* best;
  Sketches<Low> sketches;
  QueryBound* bounds;  // Null for a direct scan.
};

template <class Scalar>
struct WriteResults {
  PLESIO_INLINE void operator()(int64_t i) const {
    const int64_t slot = i / larger(k, 1);
    const auto j = static_cast<int32_t>(i - slot * larger(k, 1));
    const auto q = static_cast<int32_t>(first_query + slot);
    const Entry<Scalar>* list = best + slot * kept;
    if (j == 0 && counts.given()) {
      counts.set(q, 0, partition_point(0, kept, [&](int32_t e) { return list[e].is_real(); }));
    }
    if (j >= k) return;
    const Entry<Scalar> entry = j < kept ? list[j] : Entry<Scalar>::none();
    ids.set(q, j, entry.is_real() ? entry.index : -1);
    if (values.given()) values.set(q, j, are_scores ? -entry.key : entry.key);
  }

  const Entry<Scalar>* best;
  int32_t kept;
  int32_t k;
  int32_t first_query;
  Table<int32_t, int64_t> ids;
  Table<Scalar, Scalar> values;
  Table<int32_t, int64_t> counts;
  bool are_scores;
};

/// Runs each tile of queries past the tiles of rows, keeping its best so far.
template <class AnyDevice, class Value>
class TiledSearch {
  using Scalar = Widened<Value>;
  using Kernels = Matcher<AnyDevice, Value>;
  using Low = typename Kernels::Low;

 public:
  static Method run(const AnyDevice& device, Scratch& scratch, size_t budget,
                    const VectorSearch& search) {
    const DeviceTraits& traits = device.traits();
    TileShape shape = Kernels::limit(whole_shape(traits, search));
    if (shape.queries > 0) {
      shape.queries = smaller(shape.queries, Pager<Scalar>::page_rows(traits, search.queries));
      shape = fit_shape(traits, shape, budget, [&](const TileShape& tried) {
        return measure([&](Carver& carver) { return TiledSearch(carver, device, search, tried); });
      });
      scratch.carve([&](Carver& carver) { return TiledSearch(carver, device, search, shape); })
          .search_all();
    }
    return shape.filters ? Method::gemm : Method::brute_force;
  }

 private:
  TiledSearch(Carver& carver, const AnyDevice& device, const VectorSearch& search,
              const TileShape& shape)
      : device_(device),
        search_(search),
        shape_(shape),
        queries_(carver, device.traits(), search.queries, shape.queries),
        rows_(carver, device.traits(), search.rows, shape.rows),
        kernels_(carver, device.traits(), shape, search.allowed.given()),
        prepared_(carver.take<Query<Scalar>>(shape.queries)),
        best_(carver.take<Entry<Scalar>>(shape.queries * shape.k)) {
    if (!shape.filters) return;
    const int width = Kernels::sketch_width(shape.dimensions);
    query_sketches_ = {carver.take<Low>(shape.queries * width), width, 1, width};
    bounds_ = carver.take<QueryBound>(shape.queries);
    if (shape.has_sketch) return;
    row_sketches_ = Kernels::carve_rows(carver, shape);
    frame_ = carver.take<Scalar>((shape.dimensions + int64_t{1}) * search.clouds);
    spreads_ = carver.take<double>(frame_samples + int64_t{cloud_frame_samples} * search.clouds);
  }

  void search_all() {
    const Matrix rows(search_.rows);
    if (frame_ != nullptr && search_.clouds == 1) {
      fit_frame(device_, FrameSample<Value>{rows, search_.squared_norms, frame_, spreads_});
    } else if (frame_ != nullptr) {
      fit_frame(device_,
                FrameSample<Value, cloud_frame_samples>{rows, search_.squared_norms, frame_,
                                                        spreads_, search_.segments},
                search_.clouds);
    }
    const bool one_cloud = shape_.filters && Kernels::tiles_by_cloud;
    for (int32_t first = 0; first < Matrix(search_.queries).rows;) {
      const QueryTile tile = tile_at(device_.traits(), search_, first, shape_.queries, one_cloud);
      Pairs<Value> pairs = prepare(tile);
      if (shape_.k > 0 || pairs.collects()) match(tile, pairs);
      if (!pairs.collects()) write_results(tile.queries);
      first = tile.queries.end;
    }
  }

  Sketcher<Scalar, Low> sketcher() const {
    const Scalar* frame = frame_;
    if constexpr (std::is_same_v<Scalar, float>) {
      if (shape_.has_sketch) frame = search_.sketch.frame;
    }
    return {frame, shape_.dimensions, search_.metric};
  }

  Pairs<Value> prepare(const QueryTile& tile) {
    const Rows<Scalar> queries = queries_.fetch(device_, tile.queries);
    for_each_row(device_, "plesio::prepare_queries", tile.queries.size(),
                 PrepareQueries<Scalar, Low>{.queries = queries,
                                             .all_rows = tile.rows,
                                             .segments = search_.segments,
                                             .clouds = tile.clouds,
                                             .exclude_self = search_.exclude_self,
                                             .limit = static_cast<Scalar>(search_.limit),
                                             .limits = static_cast<const Scalar*>(search_.limits),
                                             .sketcher = sketcher(),
                                             .k = shape_.k,
                                             .prepared = prepared_,
                                             .best = best_,
                                             .sketches = query_sketches_,
                                             .bounds = bounds_});
    return {.queries = queries,
            .dimensions = shape_.dimensions,
            .metric = search_.metric,
            .prepared = prepared_,
            .squared_norms = search_.squared_norms,
            .ids = search_.ids,
            .allowed = AllowedIds(search_.allowed),
            .k = shape_.k,
            .best = best_,
            .matched = search_.matched};
  }

  void match(const QueryTile& tile, Pairs<Value>& pairs) {
    kernels_.start(device_, pairs);
    for (int64_t done = 0; done < tile.rows.size(); done += shape_.rows) {
      const RowSketches<Low> sketches = load_rows(tile.rows.slice(done, shape_.rows));
      pairs.rows = loaded_;
      if (shape_.filters) {
        kernels_.filter(device_, pairs,
                        {query_sketches_, bounds_, sketches, search_.segments, tile.clouds,
                         search_.exclude_self});
      } else {
        kernels_.scan(device_, pairs);
      }
    }
    kernels_.finish(device_, pairs);
  }

  /// Fetches and sketches `span`, unless the queries before have left it in place.
  RowSketches<Low> load_rows(RowRange span) {
    if (span.begin != loaded_.span.begin || span.end != loaded_.span.end) {
      loaded_ = rows_.fetch(device_, span);
      if (frame_ != nullptr) {
        for_each_row(device_, "plesio::sketch_rows", span.size(),
                     SketchRows<Value, Low>{sketcher(), loaded_, search_.squared_norms,
                                            row_sketches_, search_.segments, search_.clouds});
      }
    }
    if constexpr (std::is_same_v<Low, Half>) {
      if (shape_.has_sketch) return search_.sketch.rows.from(span.begin);
    }
    return row_sketches_;
  }

  void write_results(RowRange queries) const {
    const VectorViews& results = search_.results;
    const bool are_scores = search_.metric != Metric::squared_l2;
    device_.for_each("plesio::write_results", queries.size() * larger<int64_t>(search_.k, 1),
                     WriteResults<Scalar>{
                         .best = best_,
                         .kept = shape_.k,
                         .k = static_cast<int32_t>(search_.k),
                         .first_query = queries.begin,
                         .ids = {results.ids, true},
                         .values = {are_scores ? results.scores : results.squared_distances, true},
                         .counts = {results.counts, false},
                         .are_scores = are_scores});
  }

  const AnyDevice& device_;
  const VectorSearch& search_;
  TileShape shape_;
  Pager<Scalar> queries_;
  Pager<Value> rows_;
  Rows<Value> loaded_;
  Kernels kernels_;
  Query<Scalar>* prepared_;
  Entry<Scalar>* best_;

  // For the filter only. A kept sketch brings its own frame.
  Sketches<Low> query_sketches_;
  QueryBound* bounds_ = nullptr;
  RowSketches<Low> row_sketches_;
  Scalar* frame_ = nullptr;
  double* spreads_ = nullptr;
};

template <class AnyDevice>
Method search_vectors(const AnyDevice& device, Scratch& scratch, size_t budget,
                      const VectorSearch& search) {
  switch (search.rows.element) {
    case Element::float16:
      return TiledSearch<AnyDevice, Half>::run(device, scratch, budget, search);
    case Element::float32:
      return TiledSearch<AnyDevice, float>::run(device, scratch, budget, search);
    default: return TiledSearch<AnyDevice, double>::run(device, scratch, budget, search);
  }
}

}  // namespace plesio::detail::vectors
