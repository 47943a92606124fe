// The first and the last step for a tile of queries, whatever rows they meet in between.
#pragma once

#include <plesio/detail/table.hpp>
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

/// `best` holds `kept` sorted entries for each of the queries, and `results` has room for k.
template <class AnyDevice, class Scalar>
void write_results(const AnyDevice& device, const Entry<Scalar>* best, int32_t kept,
                   RowRange queries, int64_t k, Metric metric, const VectorViews& results) {
  const bool are_scores = metric != Metric::squared_l2;
  device.for_each("plesio::write_results", queries.size() * larger<int64_t>(k, 1),
                  WriteResults<Scalar>{
                      .best = best,
                      .kept = kept,
                      .k = static_cast<int32_t>(k),
                      .first_query = queries.begin,
                      .ids = {results.ids, true},
                      .values = {are_scores ? results.scores : results.squared_distances, true},
                      .counts = {results.counts, false},
                      .are_scores = are_scores});
}

template <class Value, class Low>
class PreparedQueries {
  using Scalar = Widened<Value>;

 public:
  /// Sketches of `width` values are made only for a filter.
  PreparedQueries(Carver& carver, const DeviceTraits& device, const VectorSearch& search,
                  const TileShape& shape, int width)
      : queries(carver.take<Query<Scalar>>(shape.queries)),
        sketches{carver.take<Low>(shape.filters ? shape.queries * width : 0), width, 1, width},
        bounds(carver.take<QueryBound>(shape.filters ? shape.queries : 0)),
        search_(search),
        k_(shape.k),
        pager_(carver, device, search.queries, shape.queries),
        best_(carver.take<Entry<Scalar>>(shape.queries * shape.k)) {}

  /// Returns their pairs, which have no rows yet.
  template <class AnyDevice>
  Pairs<Value> start(const AnyDevice& device, const QueryTile& tile,
                     const Sketcher<Scalar, Low>& sketcher) {
    const Rows<Scalar> values = pager_.fetch(device, tile.queries);
    for_each_row(device, "plesio::prepare_queries", tile.queries.size(),
                 PrepareQueries<Scalar, Low>{.queries = values,
                                             .all_rows = tile.rows,
                                             .segments = search_.segments,
                                             .clouds = tile.clouds,
                                             .exclude_self = search_.exclude_self,
                                             .limit = static_cast<Scalar>(search_.limit),
                                             .limits = static_cast<const Scalar*>(search_.limits),
                                             .sketcher = sketcher,
                                             .k = k_,
                                             .prepared = queries,
                                             .best = best_,
                                             .sketches = sketches,
                                             .bounds = bounds});
    return {.queries = values,
            .dimensions = sketcher.dimensions,
            .metric = search_.metric,
            .prepared = queries,
            .squared_norms = search_.squared_norms,
            .ids = search_.ids,
            .allowed = AllowedIds(search_.allowed),
            .k = k_,
            .best = best_,
            .matched = search_.matched};
  }

  template <class AnyDevice>
  void finish(const AnyDevice& device, const Pairs<Value>& pairs) const {
    if (pairs.collects()) return;
    write_results(device, best_, k_, pairs.queries.span, search_.k, search_.metric,
                  search_.results);
  }

  // Each [slot].
  Query<Scalar>* queries;
  Sketches<Low> sketches;
  QueryBound* bounds;

 private:
  const VectorSearch& search_;
  int32_t k_;
  Pager<Scalar> pager_;
  Entry<Scalar>* best_;
};

}  // namespace plesio::detail::vectors
