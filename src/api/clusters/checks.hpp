// Checks the arguments of clusters. Each function throws Error or changes nothing.
#pragma once

#include <plesio/detail/cluster_request.hpp>
#include "api/points/checks.hpp"

namespace plesio::detail {

inline constexpr int64_t most_bins = 1 << 24;

inline Boundary boundary_of(const ClusterOptions& options) {
  return options.box.lengths.empty() ? Boundary(options.cell) : Boundary(options.box);
}

struct CheckedClouds {
  CloudShape points;
  CloudShape queries;  // No rows unless they were given.
  SearchCell cell;
};

CheckedClouds check_clouds(const DeviceTraits& device, const PointSet& points,
                           const PointSet& queries, const ClusterOptions& options);

void check_linkage(const char* call, const Linkage& linkage);
/// For a front end, before it copies them.
void check_edge_count(const char* call, int64_t edges);
void check_edges(const char* call, const std::vector<double>& edges);

/// Returns `count`, which must be `least` or more.
int32_t check_count(const char* call, const char* name, int64_t count, int least);

}  // namespace plesio::detail
