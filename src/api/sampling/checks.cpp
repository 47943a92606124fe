#include "api/sampling/checks.hpp"

#include <algorithm>

#include "runtime/arrays.hpp"
#include "runtime/errors.hpp"
#include "runtime/host_copies.hpp"

namespace plesio::detail {
namespace {

/// Only for a host, which can read lengths and offsets.
int64_t size_of_cloud(const PointSet& points, const CloudShape& shape, int32_t c) {
  if (points.lengths.given()) return Integers(points.lengths)[c];
  if (!shape.packed) return shape.cloud_rows;
  const Integers offsets(points.offsets);
  return points.offsets.extent[0] == 1 ? 0 : offsets[c + 1] - offsets[c];
}

/// Requires, if they are given, one integer per cloud from 0 to `most(cloud)`.
template <class Most>
void check_per_cloud(const DeviceTraits& device, const Array& array, const char* name,
                     int32_t clouds, const Most& most, const char* meaning_of_most) {
  if (!array.given()) return;
  require_integers(device, array, name);
  require_readable(device, array, name);
  if (!has_shape(array, {clouds})) {
    fail(device.call, "points are ", clouds, " clouds but ", name, " have the shape ",
         shape_of(array), "; give one value per cloud");
  }
  if (!device.is_host) return;
  const Integers values(array);
  for (int32_t c = 0; c < clouds; ++c) {
    if (values[c] < 0 || values[c] > most(c)) {
      fail(device.call, name, "(", c, ") is ", values[c], "; it must be from 0 to ", most(c), ", ",
           meaning_of_most);
    }
  }
}

/// Requires [cloud] followed by `columns`, and adds the first axis where one cloud lacks it.
template <class... Columns>
void require_row_per_cloud(const DeviceTraits& device, Array& array, const char* name,
                           int32_t clouds, Columns... columns) {
  require_integers(device, array, name);
  require_writable(device, array, name);
  if (clouds == 1 && has_shape(array, {columns...})) {
    array.extent[1] = array.extent[0];
    array.stride[1] = array.stride[0];
    array.extent[0] = 1;
    ++array.rank;
  }
  if (has_shape(array, {clouds, columns...})) return;
  std::string wanted = std::to_string(clouds);
  ((wanted += " x " + std::to_string(columns)), ...);
  fail(device.call, name, " has the shape ", shape_of(array), " but these points need ", wanted);
}

}  // namespace

CloudShape check_sampling(const DeviceTraits& device, const PointSet& points, int64_t count,
                          const SamplingOptions& options) {
  if (!points.coordinates.given()) fail(device.call, "points are missing");
  const CloudShape shape = check_points(device, points, "points");
  if (count < 0 || count > max_rows) {
    fail(device.call, "count is ", count, "; it must be from 0 to ", max_rows);
  }
  if (options.method == Method::gemm)
    fail(device.call, "method gemm is for searches; choose automatic, brute_force or tree");
  if (options.method == Method::tree && shape.dimensions > 3) {
    fail(device.call, "method tree cannot sample points with ", shape.dimensions,
         " coordinates; choose automatic or brute_force");
  }
  const auto last_point = [&](int32_t c) {
    return std::max<int64_t>(size_of_cloud(points, shape, c) - 1, 0);
  };
  check_per_cloud(
      device, options.counts, "counts", shape.count, [&](int32_t) { return count; },
      "the count of the call");
  check_per_cloud(device, options.starts, "starts", shape.count, last_point,
                  "the last point of its cloud");
  return shape;
}

void explain_sampling(const Device& device, PointSet points, int64_t count,
                      SamplingOptions options) {
  HostCopies copies(device);
  copies.fetch(points);
  copies.fetch(options.counts);
  copies.fetch(options.starts);
  check_sampling(copies.traits(), points, count, options);
}

SampleViews check_samples(const DeviceTraits& device, const CloudShape& points, int64_t count,
                          SampleViews results) {
  if (!results.indices.given()) fail(device.call, "the results need a View for indices");
  require_row_per_cloud(device, results.indices, "indices", points.count, count);
  if (results.counts.given()) require_row_per_cloud(device, results.counts, "counts", points.count);
  if (results.status.given()) require_status(device, results.status);
  return results;
}

}  // namespace plesio::detail
