// Defines Pipeline. One file per back end includes it.
#pragma once

#include <optional>

#include "points/gemm_route.hpp"
#include "points/periodic/image_pass.hpp"
#include "points/pipeline.hpp"
#include "points/searcher.hpp"

namespace plesio::detail {

/// Fills the columns that no cloud has points enough for.
template <class Scalar>
struct PadRows {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto row = static_cast<int32_t>(item / columns);
    rows.set(row, first + static_cast<int32_t>(item % columns), Entry<Scalar>::none());
  }

  Rows<Scalar> rows;
  int32_t first;
  int32_t columns;
};

template <class Scalar>
struct ClearCounts {
  PLESIO_INLINE void operator()(int64_t row) const { rows.set_count(static_cast<int32_t>(row), 0); }

  Rows<Scalar> rows;
};

template <class Scalar>
struct MeasureMatches {
  PLESIO_INLINE void operator()(int64_t match) const {
    const Lists& lists = search.lists;
    const int32_t row = partition_point(0, search.queries.rows,
                                        [&](int32_t r) { return lists.offsets[r + 1] <= match; });
    const int32_t cloud = search.queries.cloud_of(row);
    const int32_t query_index = row - search.queries.span(cloud).begin;
    distances[match] = search.distance(cloud, query_index, lists.indices[match]);
  }

  Search<Scalar> search;
  Scalar* distances;
};

template <class Device, class Scalar>
void Pipeline<Device, Scalar>::find_neighbors(const Device& device,
                                              const Searched<Scalar>& searched,
                                              const Problem& problem, const NeighborViews& results,
                                              Reporting reporting, const Filler& filler) {
  Scratch scratch(device, problem.request.options.workspace);
  Audit audit(device, scratch, reporting, static_cast<int32_t*>(results.status.data));
  Searcher<Device, Scalar> searcher(device, scratch, searched, problem, audit);
  std::optional<ImagePass<Device, Scalar>> images;
  if (problem.is_periodic && problem.kept != 0)
    images.emplace(device, scratch, *searched.index, problem, audit);
  const Rows<Scalar> rows{{results.indices, true},
                          {results.squared_distances, true},
                          {results.counts, false},
                          {results.shifts, true}};
  searcher.search().rows = rows;
  searcher.read_inputs();

  const int64_t queries = problem.queries.rows;
  const int64_t k = problem.request.k;
  const bool has_pairs = queries != 0 && problem.kept != 0;
  if (searcher.uses_gemm() && has_pairs) {
    search_by_gemm(device, scratch, searcher.search(), k, results);
  } else {
    const auto padding = static_cast<int32_t>(k - problem.kept);
    device.for_each("plesio::pad_rows", queries * padding,
                    PadRows<Scalar>{rows, problem.kept, padding});
    if (!has_pairs) {
      device.for_each("plesio::clear_counts", queries, ClearCounts<Scalar>{rows});
    } else if (!searcher.finish_by_scanning_heads()) {
      searcher.sort();
      searcher.run();
    }
  }
  if (images) {
    images->choose_queries(searcher.search(), searcher.sorted_queries());
    images->amend_rows();
  }
  replace_padding(device, rows, queries, k, problem.request.options.padding, filler);
  searcher.audit_results();
  searcher.report();
}

template <class Device, class Scalar>
void Pipeline<Device, Scalar>::find_matches(const Device& device, const Searched<Scalar>& searched,
                                            const Problem& problem, const Reserve& reserve) {
  const int64_t offset_count = int64_t{problem.queries.rows} + 1;
  const size_t offset_bytes = offset_count * sizeof(int64_t);
  Scratch scratch(device, problem.request.options.workspace);
  Audit audit(device, scratch, Reporting::at_once, nullptr);
  Searcher<Device, Scalar> searcher(device, scratch, searched, problem, audit);
  const auto [offsets, spare] = scratch.carve([&](Carver& carver) {
    return std::pair{carver.take<int64_t>(offset_count),
                     carver.take<std::byte>(device.spare_bytes(offset_count))};
  });

  std::optional<ImagePass<Device, Scalar>> images;
  if (problem.is_periodic) images.emplace(device, scratch, *searched.index, problem, audit);

  searcher.read_inputs();
  device.clear(offsets, offset_bytes);
  if (problem.queries.rows != 0 && problem.points.rows != 0) {
    searcher.search().lists = {offsets, nullptr};
    searcher.sort();
    if (images) images->choose_queries(searcher.search(), searcher.sorted_queries());
    images ? images->count_matches() : searcher.run();
    device.scan(offsets, offset_count, spare);
  }
  const int64_t total = device.read(offsets + offset_count - 1);

  const MatchArrays<Scalar> matches = reserve(total);
  device.copy(matches.offsets, offsets, offset_bytes);
  searcher.search().lists = {offsets, matches.indices};
  if (total != 0) images ? images->list_matches(matches) : searcher.run();
  if (!images && matches.squared_distances != nullptr) {
    device.for_each("plesio::measure_matches", total,
                    MeasureMatches<Scalar>{searcher.search(), matches.squared_distances});
  }
  searcher.report();
}

template <class Device, class Scalar>
void Pipeline<Device, Scalar>::store(const Device& device, const PointSet& points, const Cell& cell,
                                     const PointIndexOptions& options, Reporting reporting,
                                     std::shared_ptr<StoredPoints<Scalar>>& stored) {
  const CloudShape shape = check_points(device.traits(), points, "points");
  check_method(device.traits(), options.method, shape);
  const CellGeometry geometry =
      check_index_cell(device.traits(), cell, points.coordinates.element, options.method, shape);

  StoredPoints<Scalar> next = stored ? *stored : StoredPoints<Scalar>{};
  next.cell = cell;
  next.periodicity = cell.is_periodic() ? Periodicity<Scalar>(geometry) : Periodicity<Scalar>();
  next.has_tree = options.method != Method::brute_force && options.method != Method::gemm &&
                  shape.dimensions <= 3;
  Input<Scalar> input;
  const auto layout = [&](Carver& carver) {
    input = {carver, points, shape, true};
    next.tree = next.has_tree ? carve_tree<Scalar>(carver, shape) : Tree<Scalar>{};
    next.periodicity.window = carver.take<Window>(cell.is_periodic() ? 1 : 0);
  };

  Scratch scratch(device, options.workspace);
  Audit audit(device, scratch, reporting, nullptr);
  Input<Scalar> in_place;
  const auto [buffers, wrapped] = scratch.carve([&](Carver& carver) {
    audit.carve(carver);
    if (audit.waits()) in_place = {carver, points, shape, false};
    return std::pair{SortBuffers<Scalar>(carver, device, next.has_tree ? shape.rows : 0),
                     carver.take<Scalar>(cell.is_periodic() ? int64_t{3} * shape.rows : 0)};
  });
  if (audit.waits()) {
    audit.check_clouds(in_place.read(device), in_place.faults(), true, NoResults{}, 0);
    audit.conclude([&] { explain_points(device, points); });
  }
  if (const size_t needed = measure(layout); needed > next.bytes) {
    next.bytes = grown(next.bytes, needed);
    next.memory = device.allocate(next.bytes, "plesio::PointIndex");
    if (stored) device.wait();  // Searches may still read the memory that is about to be freed.
  }
  Carver carver(next.memory.get());
  layout(carver);

  next.clouds = input.read(device);
  next.faults = input.faults();
  // A mailbox cannot stop the searches that follow, so they look for themselves.
  next.is_audited = audit.reporting() != Reporting::next_call;
  if (!audit.waits() && (next.is_audited || next.faults != nullptr)) {
    audit.check_clouds(next.clouds, next.faults, true, NoResults{}, 0);
  }
  const Clouds<Scalar> in_cell =
      wrapped == nullptr
          ? next.clouds
          : wrap_points(device, next.clouds, next.periodicity, wrapped, buffers.spare);
  if (next.has_tree) build_tree(device, in_cell, next.tree, buffers);
  if (!stored) stored = std::make_shared<StoredPoints<Scalar>>();
  *stored = std::move(next);
}

}  // namespace plesio::detail
