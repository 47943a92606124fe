// Defines PointApi. One file per back end includes it.
#pragma once

#include <optional>

#include "api/points/api.hpp"
#include "api/points/gemm_route.hpp"
#include "api/points/image_pass.hpp"
#include "api/points/search_run.hpp"
#include "tree/periodic/wrap.hpp"

namespace plesio::detail {

/// Fills the columns that no cloud has points enough for.
template <class Scalar>
struct PadRows {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto row = static_cast<int32_t>(item / columns);
    rows.set(row, first + static_cast<int32_t>(item % columns), Candidate<Scalar>::none());
  }

  ResultRows<Scalar> rows;
  int32_t first;
  int32_t columns;
};

template <class Scalar>
struct ClearCounts {
  PLESIO_INLINE void operator()(int64_t row) const { rows.set_count(static_cast<int32_t>(row), 0); }

  ResultRows<Scalar> rows;
};

struct LongestList {
  using Value = int64_t;

  PLESIO_INLINE static Value identity() { return 0; }
  PLESIO_INLINE static Value join(Value a, Value b) { return larger(a, b); }
  PLESIO_INLINE Value operator()(int64_t row) const { return offsets[row + 1] - offsets[row]; }

  const int64_t* offsets;
};

/// Only periodic images can make a list so long. The first offset, which is zero, takes the result.
template <class Device>
void require_rows_fit(const Device& device, int64_t* offsets, int32_t rows, void* spare) {
  const int64_t first = device.read(offsets + 1);
  device.reduce("plesio::longest_list", rows - 1, LongestList{offsets + 1}, offsets, spare);
  const int64_t longest = larger(first, device.read(offsets));
  device.clear(offsets, sizeof(int64_t));
  if (longest > max_rows) {
    fail(device.traits().call, "a query has ", longest, " matches; it may have ", max_rows,
         ", so limit the radius");
  }
}

/// A host measures packed clouds, but a GPU has only the caller's word. The order of an index,
/// which callbacks follow, must not depend on that.
inline CloudShape as_any_device_sees(CloudShape shape, const PointSet& points) {
  if (shape.packed) shape.likely_size = guessed_cloud_size(points, shape.rows);
  return shape;
}

template <class Device, class Scalar>
void PointApi<Device, Scalar>::find_neighbors(
    const Device& device, const Target& target, const PointRequest& request,
    const std::function<NeighborViews(const CheckedRequest&)>& provide, Reporting reporting,
    const Filler& filler) {
  const CheckedRequest checked = check_request(device.traits(), target, request);
  const NeighborViews results = provide(checked);
  check_results(device.traits(), checked, results,
                std::is_same_v<Scalar, float> ? Element::float32 : Element::float64);

  Scratch scratch(device, request.options.workspace);
  Audit audit(device, scratch, reporting, static_cast<int32_t*>(results.status.data));
  SearchRun<Device, Scalar> run(device, scratch, target, checked, audit);
  std::optional<ImagePass<Device, Scalar>> images;
  if (checked.is_periodic && checked.kept != 0)
    images.emplace(device, scratch, *target.index, checked, audit);
  const ResultRows<Scalar> rows{{results.indices, true},
                                {results.squared_distances, true},
                                {results.counts, false},
                                {results.shifts, true}};
  run.search().rows = rows;
  run.read_inputs();

  const int64_t queries = checked.queries.rows;
  const int64_t k = request.k;
  const bool has_pairs = queries != 0 && checked.kept != 0;
  const auto by_gemm = [&](const bool* is_needed) {
    search_by_gemm(device, scratch, run.search(), k, results, is_needed);
  };
  if (has_pairs) run.weigh_against_gemm(by_gemm);
  if (run.uses_gemm() && has_pairs) {
    by_gemm(nullptr);
  } else {
    const auto padding = static_cast<int32_t>(k - checked.kept);
    device.for_each("plesio::pad_rows", queries * padding,
                    PadRows<Scalar>{rows, checked.kept, padding});
    if (!has_pairs) {
      device.for_each("plesio::clear_counts", queries, ClearCounts<Scalar>{rows});
    } else if (!run.finish_by_scanning_prefixes()) {
      run.sort();
      run.run();
    }
  }
  if (images) images->amend_rows(run.search(), run.sorted_queries());
  replace_padding(device, rows, queries, k, request.options.padding, filler);
  run.audit_results();
  run.report();
}

template <class Device, class Scalar>
void PointApi<Device, Scalar>::find_matches(
    const Device& device, const Target& target, const PointRequest& request,
    const std::function<MatchLists<Scalar>(const CheckedRequest&, int64_t)>& provide) {
  const CheckedRequest checked = check_request(device.traits(), target, request);
  const int64_t offset_count = int64_t{checked.queries.rows} + 1;
  const size_t offset_bytes = offset_count * sizeof(int64_t);

  Scratch scratch(device, request.options.workspace);
  Audit audit(device, scratch, Reporting::at_once, nullptr);
  SearchRun<Device, Scalar> run(device, scratch, target, checked, audit);
  const auto [offsets, spare] = scratch.carve([&](Carver& carver) {
    return std::pair{carver.take<int64_t>(offset_count),
                     carver.take<std::byte>(device.spare_bytes(offset_count))};
  });

  run.read_inputs();
  device.clear(offsets, offset_bytes);
  if (checked.queries.rows != 0 && checked.points.rows != 0) {
    run.search().rows.counts = Table<int32_t, int64_t>(offsets);
    run.sort();
    run.run();
    device.scan(offsets, offset_count, spare);
  }

  const int64_t total = device.read(offsets + offset_count - 1);
  if (total > max_rows) require_rows_fit(device, offsets, checked.queries.rows, spare);
  const MatchLists<Scalar> lists = provide(checked, total);
  device.copy(lists.offsets, offsets, offset_bytes);
  if (total != 0) {
    run.search().rows.counts = {};
    run.search().lists = lists;
    run.search().lists.total = total;
    run.run();
    run.finish_lists();
  }
  run.report();
}

template <class Device, class Scalar>
void PointApi<Device, Scalar>::count(const Device& device, const Target& target,
                                     const PointRequest& request,
                                     const std::function<Array(const CheckedRequest&)>& provide,
                                     Reporting reporting) {
  const CheckedRequest checked = check_request(device.traits(), target, request);
  const Array counts = provide(checked);
  check_counts(device.traits(), checked, counts);

  Scratch scratch(device, request.options.workspace);
  Audit audit(device, scratch, reporting, nullptr);
  SearchRun<Device, Scalar> run(device, scratch, target, checked, audit);
  SearchParameters<Scalar>& search = run.search();
  search.rows.counts = {counts, false};
  search.at_most = is_wide(counts) ? request.at_most : smaller(request.at_most, max_rows);
  run.read_inputs();
  if (checked.queries.rows == 0 || checked.points.rows == 0 || search.at_most == 0) {
    device.for_each("plesio::clear_counts", checked.queries.rows, ClearCounts<Scalar>{search.rows});
  } else {
    run.sort();
    run.run();
  }
  run.audit_results();
  run.report();
}

template <class Device, class Scalar>
void PointApi<Device, Scalar>::visit(const Device& device, const Target& target,
                                     const PointRequest& request, const Callback<Scalar>& callback,
                                     Reporting reporting) {
  const CheckedRequest checked = check_request(device.traits(), target, request);
  Scratch scratch(device, request.options.workspace);
  Audit audit(device, scratch, reporting, nullptr);
  SearchRun<Device, Scalar> run(device, scratch, target, checked, audit);
  run.read_inputs();
  if (checked.queries.rows != 0 && checked.points.rows != 0) {
    run.sort();
    run.call_back(callback);
  }
  run.audit_results();
  run.report();
}

template <class Device, class Scalar>
void PointApi<Device, Scalar>::store(const Device& device, const PointSet& points,
                                     const Boundary& boundary, const PointIndexOptions& options,
                                     Reporting reporting,
                                     std::shared_ptr<StoredPoints<Scalar>>& stored) {
  const CloudShape shape = check_points(device.traits(), points, "points");
  check_method(device.traits(), options.method, shape);
  const SearchCell checked =
      check_boundary(device.traits(), boundary, points.coordinates.element, options.method, shape);

  StoredPoints<Scalar> next = stored ? *stored : StoredPoints<Scalar>{};
  const Cell& cell = boundary.cell;
  next.boundary = boundary;
  next.metric = metric_of<Scalar>(boundary.box, shape.dimensions);
  next.periodicity = Periodicity<Scalar>();  // With braces, g++ 12 fails under nvcc.
  if (cell.is_periodic()) next.periodicity = checked.periodicity<Scalar>();
  next.has_tree = options.method != Method::brute_force && options.method != Method::gemm &&
                  shape.dimensions <= most_tree_dimensions;
  Input<Scalar> input;
  const auto layout = [&](Carver& carver) {
    input = {carver, points, shape, true};
    next.tree = next.has_tree ? carve_tree<Scalar>(carver, as_any_device_sees(shape, points))
                              : KeyedTree<Scalar>{};
    next.periodicity.window = carver.take<Window>(cell.is_periodic() ? 1 : 0);
    next.periodicity.site_boxes =
        carver.take<SiteBox<Scalar>>(cell.is_periodic() ? next.tree.level_start(max_levels) : 0);
  };

  Scratch scratch(device, options.workspace);
  Audit audit(device, scratch, reporting, nullptr);
  Input<Scalar> in_place;
  const auto [buffers, wrapped] = scratch.carve([&](Carver& carver) {
    audit.carve(carver);
    if (audit.waits()) in_place = {carver, points, shape, false};
    return std::pair{SortBuffers<Scalar>(carver, device, shape, next.has_tree ? shape.rows : 0),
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
  move_into_box(device, next.clouds, next.metric);
  // A mailbox cannot stop the searches that follow, so they look for themselves.
  next.is_audited = audit.reporting() != Reporting::next_call;
  if (wrapped != nullptr) {
    fill_window(device, next.clouds, next.periodicity, buffers.spare);
    build_tree_in_cell(device, next.clouds, next.periodicity, next.tree, buffers, wrapped);
  } else if (next.has_tree) {
    build_tree(device, next.clouds, next.tree, buffers);
  }
  if (!audit.waits() && (next.is_audited || next.faults != nullptr)) {
    if (next.has_tree && shape.rows != 0) audit.follow_kernel();
    audit.check_clouds(next.clouds, next.faults, true, NoResults{}, 0);
  }
  if (!stored) stored = std::make_shared<StoredPoints<Scalar>>();
  *stored = std::move(next);
}

}  // namespace plesio::detail
