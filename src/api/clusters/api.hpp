// Clusters from plain arguments to results, on any Device. Every front end enters here.
//
// A front end makes room for results in a function, which runs once their sizes are known.
#pragma once

#include <functional>

#include <plesio/detail/cluster_request.hpp>
#include "api/clusters/checks.hpp"
#include "clusters/results.hpp"

namespace plesio::detail {

template <class Device, class Scalar>
struct ClusterApi {
  using ProvideGroups = std::function<clusters::GroupArrays(int32_t points, int32_t groups)>;

  static void link(const Device& device, const PointSet& points, const Linkage& linkage,
                   const ClusterOptions& options, const ProvideGroups& provide);

  static void span(const Device& device, const PointSet& points, const HierarchyOptions& options,
                   const std::function<clusters::EdgeArrays<Scalar>(int32_t edges)>& provide);

  static void condense(const Device& device, const PointSet& points, int64_t min_cluster_size,
                       const HierarchyOptions& options, const ProvideGroups& provide);

  static void bin(const Device& device, const PointSet& points, const Binning& binning,
                  const ClusterOptions& options,
                  const std::function<int64_t*(int32_t bins)>& provide);
};

}  // namespace plesio::detail
