// The plain types of clusters and pair histograms. They need no Kokkos header.
#pragma once

#include <cstdint>
#include <optional>

#include <plesio/cell.hpp>
#include <plesio/options.hpp>
#include <plesio/periodic_box.hpp>
#include <plesio/progress.hpp>

namespace plesio {

struct ClusterOptions {
  /// As for a PointIndex: each image of a point is a neighbor of its own.
  Cell cell = {};
  /// In place of a cell, for up to 16 dimensions. Only the nearest image counts.
  PeriodicBox box = {};
  Backend backend = Backend::automatic;
  /// Where temporaries come from. With or without one, the call waits for the device.
  Workspace* workspace = nullptr;
  ProgressCallback progress = {};
};

/// For `spanning_tree` and `hdbscan`. Members that ClusterOptions has too mean the same here.
struct HierarchyOptions {
  /// No edge is shorter than the distance at which either end has this many points, itself
  /// included. By default it is 1 for a spanning tree, and `min_cluster_size` for HDBSCAN.
  std::optional<std::int64_t> min_points = {};
  Cell cell = {};
  PeriodicBox box = {};
  Backend backend = Backend::automatic;
  Workspace* workspace = nullptr;
  ProgressCallback progress = {};
};

}  // namespace plesio
