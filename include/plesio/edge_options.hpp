// What `plesio::find_edges` takes. It needs no Kokkos header.
#pragma once

#include <cstdint>
#include <optional>

#include <plesio/detail/array.hpp>
#include <plesio/options.hpp>

namespace plesio {

/// Structures that are packed one after another. Each member is a View in the device's memory, so
/// a captured graph sees what is written to it later.
struct StructureViews {
  /// [vector][coordinate], or one such for each structure. Without it, all are in open space.
  detail::Array cells = {};
  /// [vector] or [structure][vector], of bool or integers. By default, every vector is periodic.
  detail::Array periodic = {};
  /// [structure + 1]: structure s is the atoms from `offsets(s)` up to `offsets(s + 1)`.
  detail::Array offsets = {};
  /// In place of `offsets`: [atom], the structure of each, in ascending order.
  detail::Array batch = {};
  /// With `batch`: how many structures there are, unless `cells` or `periodic` tells.
  std::optional<std::int64_t> count = {};
};

struct EdgeOptions {
  double cutoff = 0;
  /// Fixes the length of the results. More edges than this are an error.
  std::optional<std::int64_t> capacity = {};
  /// Keeps only so many of each atom's nearest. Ties go by (j, shift).
  std::optional<std::int64_t> max_neighbors = {};
  /// With `max_neighbors`: also keeps all that are within this distance of the last one kept.
  std::optional<double> tie_tolerance = {};
  /// These two are as in PairOptions.
  bool half = false;
  bool strict = false;
  Backend backend = Backend::automatic;
  /// With a workspace and a capacity, a call never waits, and a graph can capture it.
  Workspace* workspace = nullptr;
};

}  // namespace plesio
