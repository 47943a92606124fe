// What `plesio cluster` and `plesio rdf` ask of the library, behind plain types.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <plesio/cluster_options.hpp>

#include "tool/device.hpp"

namespace plesio::tool {

/// It has a link, a radius or a least size, which says which call is meant.
struct Grouping {
  std::optional<double> link;
  std::optional<double> radius;
  std::optional<std::int64_t> min_cluster_size;
  std::optional<std::int64_t> min_points;
};

struct GroupsRun {
  std::vector<std::int32_t> labels;
  std::vector<std::int32_t> sizes;
  Milliseconds time{};
};

struct HistogramRun {
  std::vector<std::int64_t> counts;
  Milliseconds time{};
};

/// In both, `device` shows that Kokkos is running, and a terminal shows a progress bar.
template <class Scalar>
GroupsRun find_groups(const Device& device, const Cloud<Scalar>& cloud, const Grouping& grouping,
                      ClusterOptions options);

template <class Scalar>
HistogramRun count_pairs(const Device& device, const Cloud<Scalar>& cloud,
                         const std::vector<double>& edges, ClusterOptions options);

}  // namespace plesio::tool
