// The entry points of clusters: they pick the back end and own the results' Views.
#include <plesio/clusters.hpp>

#include "api/clusters/api.hpp"
#include "kokkos/dispatch.hpp"
#include "runtime/portable/views.hpp"

namespace plesio::detail {
namespace {

/// What every kind of group has.
template <class ExecutionSpace, class Memory>
clusters::GroupArrays provide_groups(const ExecutionSpace& exec, const char* call,
                                     Groups<Memory>& groups, int32_t points, int32_t count) {
  groups.count = count;
  provide_view(exec, call, "plesio::labels", groups.labels, points);
  // On a GPU, allocating takes as long as writing.
  const auto both =
      allocate_view<decltype(groups.sizes)>(exec, call, "plesio::groups", int64_t{2} * count);
  groups.sizes = Kokkos::subview(both, Kokkos::pair<size_t, size_t>(0, count));
  groups.first_points = Kokkos::subview(both, Kokkos::pair<size_t, size_t>(count, both.size()));
  return {groups.labels.data(), groups.sizes.data(), groups.first_points.data(),
          groups.is_core.data(), groups.probabilities.data()};
}

}  // namespace

template <class ExecutionSpace, class Scalar>
auto ClusterCalls<ExecutionSpace, Scalar>::link(const ExecutionSpace& exec, const PointSet& points,
                                                const Linkage& linkage,
                                                const ClusterOptions& options) -> Groups<Memory> {
  const char* call = linkage.min_points ? "plesio::dbscan" : "plesio::friends_of_friends";
  Groups<Memory> groups;
  const auto provide = [&](int32_t rows, int32_t count) {
    if (linkage.min_points) provide_view(exec, call, "plesio::is_core", groups.is_core, rows);
    return provide_groups(exec, call, groups, rows, count);
  };
  dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    ClusterApi<Device, Scalar>::link(device, points, linkage, options, provide);
  });
  return groups;
}

template <class ExecutionSpace, class Scalar>
auto ClusterCalls<ExecutionSpace, Scalar>::span(const ExecutionSpace& exec, const PointSet& points,
                                                const HierarchyOptions& options)
    -> SpanningTree<Scalar, Memory> {
  constexpr const char* call = "plesio::spanning_tree";
  SpanningTree<Scalar, Memory> tree;
  const auto provide = [&](int32_t edges) {
    provide_view(exec, call, "plesio::edges", tree.edges, edges);
    provide_view(exec, call, "plesio::squared_lengths", tree.squared_lengths, edges);
    return clusters::EdgeArrays<Scalar>{tree.edges.data(), tree.squared_lengths.data()};
  };
  dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    ClusterApi<Device, Scalar>::span(device, points, options, provide);
  });
  return tree;
}

template <class ExecutionSpace, class Scalar>
auto ClusterCalls<ExecutionSpace, Scalar>::condense(const ExecutionSpace& exec,
                                                    const PointSet& points,
                                                    int64_t min_cluster_size,
                                                    const HierarchyOptions& options)
    -> Groups<Memory> {
  constexpr const char* call = "plesio::hdbscan";
  Groups<Memory> groups;
  const auto provide = [&](int32_t rows, int32_t count) {
    provide_view(exec, call, "plesio::probabilities", groups.probabilities, rows);
    return provide_groups(exec, call, groups, rows, count);
  };
  dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    ClusterApi<Device, Scalar>::condense(device, points, min_cluster_size, options, provide);
  });
  return groups;
}

template <class ExecutionSpace, class Scalar>
auto ClusterCalls<ExecutionSpace, Scalar>::bin(const ExecutionSpace& exec, const PointSet& points,
                                               const Binning& binning,
                                               const ClusterOptions& options)
    -> Kokkos::View<int64_t*, Memory> {
  constexpr const char* call = "plesio::pair_histogram";
  Kokkos::View<int64_t*, Memory> counts;
  const auto provide = [&](int32_t bins) {
    provide_view(exec, call, "plesio::counts", counts, bins);
    return counts.data();
  };
  dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    ClusterApi<Device, Scalar>::bin(device, points, binning, options, provide);
  });
  return counts;
}

#define PLESIO_INSTANTIATE(Space)             \
  template struct ClusterCalls<Space, float>; \
  template struct ClusterCalls<Space, double>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
