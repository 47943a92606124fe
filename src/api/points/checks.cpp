#include "api/points/checks.hpp"

#include <algorithm>

#include <plesio/detail/table.hpp>
#include "api/points/stored_points.hpp"
#include "runtime/access.hpp"
#include "runtime/errors.hpp"
#include "runtime/host_copies.hpp"

namespace plesio::detail {
namespace {

void check_lengths(const DeviceTraits& device, const Array& lengths, const CloudShape& shape,
                   const char* name) {
  require_integers(device, lengths, "lengths");
  require_readable(device, lengths, "lengths");
  if (!has_shape(lengths, {shape.count})) {
    fail(device.call, name, " are ", shape.count, " clouds but their lengths have the shape ",
         shape_of(lengths), "; give one length per cloud");
  }
  if (!device.is_host) return;
  const Integers values(lengths);
  for (int32_t c = 0; c < shape.count; ++c) {
    if (values[c] < 0 || values[c] > shape.cloud_rows) {
      fail(device.call, "lengths(", c, ") of ", name, " is ", values[c], "; it must be from 0 to ",
           shape.cloud_rows, ", the rows of a cloud");
    }
  }
}

/// Returns the size of the largest cloud, or a guess that errs on the large side.
int32_t check_offsets(const DeviceTraits& device, const PointSet& set, int32_t rows,
                      const char* name) {
  const Array& offsets = set.offsets;
  require_integers(device, offsets, "offsets");
  require_readable(device, offsets, "offsets");
  if (offsets.rank != 1 || offsets.extent[0] < 1 || offsets.extent[0] > max_rows) {
    fail(device.call, "the offsets of ", name, " have the shape ", shape_of(offsets),
         "; give one more offset than there are clouds, and at most ", max_rows);
  }
  if (set.largest_cloud < 0) {
    fail(device.call, "largest_cloud is ", set.largest_cloud, "; it must be 0 (unknown) or more");
  }
  if (!device.is_host) return guessed_cloud_size(set, rows);
  const Integers values(offsets);
  if (values[0] != 0)
    fail(device.call, "offsets(0) of ", name, " is ", values[0], "; it must be 0");
  int64_t most = 0;
  for (int64_t c = 1; c < offsets.extent[0]; ++c) {
    if (values[c] < values[c - 1] || values[c] > rows) {
      fail(device.call, "offsets(", c, ") of ", name, " is ", values[c], "; it must be from ",
           values[c - 1], ", the offset before it, to ", rows, ", the number of rows");
    }
    most = std::max(most, values[c] - values[c - 1]);
  }
  return static_cast<int32_t>(most);
}

/// Requires [query], or [cloud][point] for batched queries, followed by `columns`.
template <class... Columns>
void require_row_per_query(const DeviceTraits& device, const Array& array, const char* name,
                           const CloudShape& queries, Columns... columns) {
  if (has_shape(array, {queries.rows, columns...})) return;
  if (queries.batched && has_shape(array, {queries.count, queries.cloud_rows, columns...})) return;
  std::string wanted = std::to_string(queries.batched ? queries.count : queries.rows);
  if (queries.batched) wanted += " x " + std::to_string(queries.cloud_rows);
  ((wanted += " x " + std::to_string(columns)), ...);
  fail(device.call, name, " has the shape ", shape_of(array), " but these queries need ", wanted);
}

void check_radius(const DeviceTraits& device, const PointRequest& request,
                  const CloudShape& queries) {
  const char* name = request.kind == SearchKind::knn ? "max_radius" : "radius";
  const Array& radii = Access::per_query(request.radius);
  if (!radii.given()) {
    const double radius = Access::value(request.radius);
    if (!(radius >= 0)) fail(device.call, name, " is ", radius, "; it must be 0 or more");
    return;
  }
  if (!holds_reals(radii)) fail(device.call, name, " must hold float or double");
  require_row_per_query(device, radii, name, queries);
  require_readable(device, radii, name);
  if (!device.is_host) return;
  const Table<float, double> values(radii, false);
  for (int32_t row = 0; row < queries.rows; ++row) {
    if (!(values.get(row) >= 0)) {
      fail(device.call, name, " of query ", row, " is ", values.get(row), "; it must be 0 or more");
    }
  }
}

void check_norm(const DeviceTraits& device, const PointRequest& request) {
  const Norm norm = request.options.norm;
  if (norm != Norm::l2 && Access::is_squared(request.radius)) {
    fail(device.call, "norm ", to_string(norm),
         " does not square its distances; give the radius as it is");
  }
}

void check_box(const DeviceTraits& device, const PeriodicBox& box, Element scalar,
               const CloudShape& points) {
  const auto axes = std::ssize(box.lengths);
  if (axes > most_tree_dimensions) {
    fail(device.call, "the periodic box has ", axes, " lengths; it may have ",
         most_tree_dimensions);
  }
  if (axes != points.dimensions && points.dimensions != 0) {
    fail(device.call, "the periodic box has ", axes, " lengths but points have ", points.dimensions,
         " coordinates; give one for each, and infinity for an open axis");
  }
  const bool is_float = scalar == Element::float32;
  const double least = is_float ? 1e-18 : 1e-150;
  for (int axis = 0; axis < axes; ++axis) {
    const double length = box.lengths[axis];
    if (length != infinity<double> && !(length >= least && length <= 1 / least)) {
      fail(device.call, "length ", axis, " of the periodic box is ", length, "; it must be from ",
           least, " to ", 1 / least, ", or infinity for an open axis");
    }
  }
}

bool same_array(const Array& a, const Array& b) {
  return a.data == b.data && a.element == b.element && a.rank == b.rank &&
         std::equal(a.extent, a.extent + a.rank, b.extent) &&
         std::equal(a.stride, a.stride + a.rank, b.stride);
}

bool same_points(const PointSet& a, const PointSet& b) {
  return a.packer.source == b.packer.source && same_array(a.coordinates, b.coordinates) &&
         same_array(a.lengths, b.lengths) && same_array(a.offsets, b.offsets);
}

}  // namespace

void check_match(const DeviceTraits& device, const CloudShape& points, const CloudShape& queries) {
  // An empty View may have no coordinates at all.
  if (points.dimensions != queries.dimensions && points.dimensions != 0 &&
      queries.dimensions != 0) {
    fail(device.call, "queries have ", queries.dimensions, " coordinates but points have ",
         points.dimensions);
  }
  if (points.count != queries.count) {
    fail(device.call, "queries come in ", queries.count, " clouds but points in ", points.count,
         "; each cloud of queries needs its cloud of points");
  }
}

const char* call_name(SearchKind kind, bool is_index) {
  if (kind == SearchKind::knn) return is_index ? "plesio::PointIndex::knn" : "plesio::knn";
  if (kind == SearchKind::ball_query) {
    return is_index ? "plesio::PointIndex::ball_query" : "plesio::ball_query";
  }
  if (kind == SearchKind::count) return "plesio::PointIndex::count";
  if (kind == SearchKind::for_each_match) return "plesio::PointIndex::for_each_match";
  return is_index ? "plesio::PointIndex::radius_search" : "plesio::radius_search";
}

int32_t guessed_cloud_size(const PointSet& set, int32_t rows) {
  return set.largest_cloud == 0 ? rows
                                : static_cast<int32_t>(std::min<int64_t>(set.largest_cloud, rows));
}

CloudShape check_points(const DeviceTraits& device, const PointSet& set, const char* name) {
  const Array& array = set.coordinates;
  const bool batched = array.rank == 3;
  const int64_t clouds = batched ? array.extent[0] : 1;
  const int64_t cloud_rows = array.extent[array.rank - 2];
  const int64_t dimensions = array.extent[array.rank - 1];
  if (cloud_rows < 0 || std::max(clouds, cloud_rows) > max_rows || clouds * cloud_rows > max_rows) {
    fail(device.call, name, " have the shape ", shape_of(array), "; there may be from 0 to ",
         max_rows, " rows in all");
  }
  const auto rows = static_cast<int32_t>(clouds * cloud_rows);
  if (dimensions < (rows == 0 ? 0 : 1) || dimensions > max_rows) {
    fail(device.call, name, " have ", dimensions, " coordinates; they need from 1 to ", max_rows);
  }
  constexpr int64_t most_coordinates = int64_t{1} << 48;  // So that no size in bytes overflows.
  if (rows * dimensions > most_coordinates) {
    fail(device.call, name, " have the shape ", shape_of(array), "; there may be at most ",
         most_coordinates, " coordinates in all");
  }
  if (set.packer.pack == nullptr) require_readable(device, array, name);

  CloudShape shape{.rows = rows,
                   .count = static_cast<int32_t>(clouds),
                   .cloud_rows = static_cast<int32_t>(cloud_rows),
                   .dimensions = static_cast<int32_t>(dimensions),
                   .likely_size = static_cast<int32_t>(cloud_rows),
                   .batched = batched,
                   .packed = set.offsets.given()};
  if (set.lengths.given()) check_lengths(device, set.lengths, shape, name);
  if (shape.packed) {
    shape.likely_size = check_offsets(device, set, rows, name);
    shape.count = std::max(1, static_cast<int32_t>(set.offsets.extent[0] - 1));
  }
  return shape;
}

void check_method(const DeviceTraits& device, Method method, const CloudShape& points) {
  if (method == Method::tree && points.dimensions > most_tree_dimensions) {
    fail(device.call, "method tree needs at most 16 coordinates but points have ",
         points.dimensions, "; choose automatic or brute_force");
  }
}

SearchCell check_boundary(const DeviceTraits& device, const Boundary& boundary, Element scalar,
                          Method method, const CloudShape& points) {
  const Cell& cell = boundary.cell;
  const bool is_box = !boundary.box.lengths.empty();
  if (!is_box && !cell.is_periodic()) return {};
  if (method == Method::brute_force || method == Method::gemm) {
    fail(device.call, "a periodic ", is_box ? "box" : "cell",
         " needs a tree; choose method automatic or tree");
  }
  if (is_box) {
    check_box(device, boundary.box, scalar, points);
    return {};
  }
  if (points.dimensions > 3) {
    fail(device.call, "a periodic cell needs at most 3 coordinates but points have ",
         points.dimensions, "; a periodic box takes up to 16");
  }
  const int dimensions = points.dimensions == 0 ? 3 : points.dimensions;
  return SearchCell(device.call, check_cell(device.call, cell, scalar, dimensions), scalar)
      .suited_to(points);
}

template <class Scalar>
CheckedRequest check_request(const DeviceTraits& device, const SearchTarget<Scalar>& target,
                             const PointRequest& request) {
  if (target.is_index && target.index == nullptr) {
    fail(device.call, "the index holds no points yet; call rebuild first");
  }
  const CloudShape points = target.is_index ? CloudShape(target.index->clouds)
                                            : check_points(device, target.points, "points");
  const bool is_self_search =
      !request.queries.coordinates.given() || same_points(target.points, request.queries);
  const CloudShape queries =
      is_self_search ? points : check_points(device, request.queries, "queries");
  check_match(device, points, queries);

  if (request.k < 0 || request.k > max_rows) {
    fail(device.call, request.kind == SearchKind::knn ? "k" : "max_neighbors", " is ", request.k,
         "; it must be from 0 to ", max_rows);
  }
  if (request.at_most < 0)
    fail(device.call, "at_most is ", request.at_most, "; it must be 0 or more");
  check_radius(device, request, queries);
  check_method(device, request.options.method, points);
  const bool is_periodic = target.is_index && target.index->periodicity.window != nullptr;
  check_norm(device, request);
  return {.request = request,
          .points = points,
          .queries = queries,
          .is_self_search = is_self_search,
          .is_index = target.is_index,
          .has_tree = target.is_index && target.index->has_tree,
          .is_periodic = is_periodic,
          .is_in_box = target.is_index && target.index->metric.wraps,
          .kept = static_cast<int32_t>(std::min<int64_t>(request.k, points.cloud_rows))};
}

template CheckedRequest check_request(const DeviceTraits&, const SearchTarget<float>&,
                                      const PointRequest&);
template CheckedRequest check_request(const DeviceTraits&, const SearchTarget<double>&,
                                      const PointRequest&);

void explain_points(const Device& device, PointSet points) {
  HostCopies copies(device);
  copies.fetch(points);
  check_points(copies.traits(), points, "points");
}

template <class Scalar>
void explain_request(const Device& device, SearchTarget<Scalar> target, PointRequest request) {
  HostCopies copies(device);
  copies.fetch(target.points);
  copies.fetch(request.queries);
  copies.fetch(Access::per_query(request.radius));
  check_request(copies.traits(), target, request);
}

template void explain_request(const Device&, SearchTarget<float>, PointRequest);
template void explain_request(const Device&, SearchTarget<double>, PointRequest);

void check_counts(const DeviceTraits& device, const CheckedRequest& checked, const Array& counts) {
  require_integers(device, counts, "counts");
  require_row_per_query(device, counts, "counts", checked.queries);
  require_writable(device, counts, "counts");
}

void check_results(const DeviceTraits& device, const CheckedRequest& checked,
                   const NeighborViews& results, Element scalar) {
  const auto require = [&](const Array& array, const char* name, auto... columns) {
    require_row_per_query(device, array, name, checked.queries, columns...);
    require_writable(device, array, name);
  };
  if (!results.indices.given()) fail(device.call, "the results need a View for indices");
  require_integers(device, results.indices, "indices");
  require(results.indices, "indices", checked.request.k);
  if (results.squared_distances.given()) {
    if (results.squared_distances.element != scalar) {
      fail(device.call, "squared_distances must hold ",
           scalar == Element::float32 ? "float" : "double", ", as the points do");
    }
    require(results.squared_distances, "squared_distances", checked.request.k);
  }
  if (results.counts.given()) check_counts(device, checked, results.counts);
  if (results.shifts.given()) {
    if (results.shifts.element != Element::shift)
      fail(device.call, "shifts must hold plesio::Shift");
    require(results.shifts, "shifts", checked.request.k);
  }
  if (results.status.given()) require_status(device, results.status);
}

}  // namespace plesio::detail
