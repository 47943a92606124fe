// What the host can check of an edge search without waiting.
#pragma once

#include "api/edges/api.hpp"
#include "grid/device_structures.hpp"

namespace plesio::detail::pairs {

struct CheckedEdges {
  DeviceStructures structures;
  /// Rounded to the positions' precision.
  double cutoff;
  /// Of shifts and vectors.
  int axes;
};

CheckedEdges check_edges(const DeviceTraits& device, const EdgeRequest& request);

}  // namespace plesio::detail::pairs
