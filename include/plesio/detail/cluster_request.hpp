// The calls for clusters as plain data. It needs no Kokkos header.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <plesio/cluster_options.hpp>
#include <plesio/detail/point_request.hpp>

namespace plesio::detail {

/// For a rank that clusters its own points among ghosts.
struct SharedCores {
  std::int32_t first_owned = 0;
  std::int32_t owned = 0;
  /// Given a flag on the device for each point, it replaces those of the ghosts by their owners'.
  std::function<void(bool* is_core)> exchange;
};

struct Linkage {
  DeviceRadius radius;
  std::optional<std::int64_t> min_points = {};  // Friends of friends has none.
  const SharedCores* shared = nullptr;
};

struct Binning {
  PointSet queries;  // Not given for `plesio::self`.
  std::vector<double> edges;
  bool are_squared = false;
};

inline ClusterOptions shared_options(const HierarchyOptions& given) {
  return {given.cell, given.box, given.backend, given.workspace, given.progress};
}

}  // namespace plesio::detail
