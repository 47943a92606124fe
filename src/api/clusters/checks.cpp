#include "api/clusters/checks.hpp"

#include <plesio/detail/search/tree.hpp>
#include "runtime/arrays.hpp"
#include "runtime/errors.hpp"

namespace plesio::detail {
namespace {

CloudShape check_cloud(const DeviceTraits& device, const PointSet& set, const char* name) {
  const CloudShape shape = check_points(device, set, name);
  if (shape.batched || shape.packed)
    fail(device.call, name, " are a batch of clouds; give one cloud, as [point][coordinate]");
  if (shape.dimensions > most_tree_dimensions) {
    fail(device.call, name, " have ", shape.dimensions, " coordinates; they may have at most ",
         most_tree_dimensions);
  }
  return shape;
}

}  // namespace

CheckedClouds check_clouds(const DeviceTraits& device, const PointSet& points,
                           const PointSet& queries, const ClusterOptions& options) {
  CheckedClouds checked{.points = check_cloud(device, points, "points")};
  if (queries.coordinates.given()) checked.queries = check_cloud(device, queries, "queries");
  check_match(device, checked.points, checked.queries);
  if (options.cell.is_periodic() && !options.box.lengths.empty())
    fail(device.call, "the options have both a cell and a box; give one of them");
  checked.cell = check_boundary(device, boundary_of(options), points.coordinates.element,
                                Method::tree, checked.points);
  return checked;
}

void check_linkage(const char* call, const Linkage& linkage) {
  if (!(linkage.radius.value >= 0)) {
    fail(call, linkage.min_points ? "radius" : "link", " is ", linkage.radius.value,
         "; it must be 0 or more");
  }
  if (linkage.min_points) check_count(call, "min_points", *linkage.min_points, 1);
}

void check_edge_count(const char* call, int64_t edges) {
  if (edges < 2 || edges > most_bins + 1) {
    fail(call, "edges has ", edges, edges == 1 ? " value" : " values",
         "; give one more than there are bins, for 1 to ", most_bins, " bins");
  }
}

void check_edges(const char* call, const std::vector<double>& edges) {
  check_edge_count(call, std::ssize(edges));
  for (size_t e = 0; e < edges.size(); ++e) {
    if (!(edges[e] >= 0 && is_finite(edges[e])))
      fail(call, "edge ", e, " is ", edges[e], "; it must be finite, and 0 or more");
    if (e != 0 && edges[e] <= edges[e - 1]) {
      fail(call, "edge ", e, " is ", edges[e], "; it must be above the one before it, ",
           edges[e - 1]);
    }
  }
}

int32_t check_count(const char* call, const char* name, int64_t count, int least) {
  if (count < least || count > max_rows)
    fail(call, name, " is ", count, "; it must be from ", least, " to ", max_rows);
  return static_cast<int32_t>(count);
}

}  // namespace plesio::detail
