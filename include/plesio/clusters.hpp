// Groups, hierarchies and pair counts of one cloud, in up to 16 dimensions. No call stores pairs,
// and each gives the same bits on every back end.
//
// `points` is a View [point][coordinate], or `plesio::points(...)`. A point with a NaN or infinite
// coordinate has no neighbors, and is noise.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <vector>

#include <plesio/detail/cluster_request.hpp>
#include <plesio/neighbors.hpp>
#include <plesio/points.hpp>

namespace plesio {

/// Groups are numbered from 0 in the order of their least indices.
template <class MemorySpace = DefaultMemorySpace>
struct Groups {
  std::int32_t count = 0;
  Kokkos::View<std::int32_t*, MemorySpace> labels;        ///< (point): its group, or -1 for noise
  Kokkos::View<std::int32_t*, MemorySpace> sizes;         ///< (group)
  Kokkos::View<std::int32_t*, MemorySpace> first_points;  ///< (group): its least index
  Kokkos::View<bool*, MemorySpace> is_core;               ///< (point), from `dbscan` only
  /// (point), from `hdbscan` only: from 0 for noise to 1 for those that stay in a group longest.
  Kokkos::View<float*, MemorySpace> probabilities;
};

/// Edges ascend by (squared length, lesser index, greater index).
template <class Scalar, class MemorySpace = DefaultMemorySpace>
struct SpanningTree {
  Kokkos::View<std::int32_t* [2], Kokkos::LayoutRight, MemorySpace> edges;  ///< The lesser first.
  Kokkos::View<Scalar*, MemorySpace> squared_lengths;
};

/// As for a radius, but a kernel cannot copy a container.
template <std::ranges::common_range Range>
Squared<Range> squared(const Range& edges) {
  return {edges};
}

/// Ascending distances: a braced list, a container, a View in any memory space, or
/// `plesio::squared` of a container or a View. Each is rounded and squared as a radius is.
class BinEdges {
 public:
  BinEdges(std::initializer_list<double> edges) : values_(edges) {}

  template <std::ranges::common_range Range>
  BinEdges(const Range& edges) : values_(std::ranges::begin(edges), std::ranges::end(edges)) {}

  template <detail::ViewLike View>
  BinEdges(const View& edges) {
    static_assert(detail::rank_of<View> == 1, "plesio::pair_histogram: edges have rank 1");
    const auto copy = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), edges);
    for (std::size_t e = 0; e < copy.extent(0); ++e) values_.push_back(copy(e));
  }

  template <class T>
  BinEdges(const Squared<T>& edges) : BinEdges(edges.value) {
    are_squared_ = true;
  }

  const std::vector<double>& values() const { return values_; }
  bool are_squared() const { return are_squared_; }

 private:
  std::vector<double> values_;
  bool are_squared_ = false;
};

namespace detail {

template <class ExecutionSpace, class Scalar>
struct ClusterCalls {
  using Memory = typename ExecutionSpace::memory_space;

  static Groups<Memory> link(const ExecutionSpace& exec, const PointSet& points,
                             const Linkage& linkage, const ClusterOptions& options);
  static SpanningTree<Scalar, Memory> span(const ExecutionSpace& exec, const PointSet& points,
                                           const HierarchyOptions& options);
  static Groups<Memory> condense(const ExecutionSpace& exec, const PointSet& points,
                                 std::int64_t min_cluster_size, const HierarchyOptions& options);
  static Kokkos::View<std::int64_t*, Memory> bin(const ExecutionSpace& exec, const PointSet& points,
                                                 const Binning& binning,
                                                 const ClusterOptions& options);
};

}  // namespace detail

/// Two points with d² <= link² are friends, and so are the friends of friends. A point without any
/// is a group of one.
///
///     auto halos = plesio::friends_of_friends(exec, points, 0.2, {.cell = cell});
template <class ExecutionSpace, class Points>
[[nodiscard]] Groups<typename ExecutionSpace::memory_space> friends_of_friends(
    const ExecutionSpace& exec, const Points& points, DeviceRadius link,
    const ClusterOptions& options = {}) {
  using Scalar = detail::ScalarOf<Points>;
  return detail::ClusterCalls<ExecutionSpace, Scalar>::link(
      exec, detail::describe<Scalar>(exec, points), {link}, options);
}

/// A point is core if it has `min_points` within `radius`, itself included. Core points are grouped
/// as friends are. Any other point joins its nearest core point within `radius`, with ties by
/// index, or else is noise.
template <class ExecutionSpace, class Points>
[[nodiscard]] Groups<typename ExecutionSpace::memory_space> dbscan(
    const ExecutionSpace& exec, const Points& points, DeviceRadius radius, detail::Count min_points,
    const ClusterOptions& options = {}) {
  using Scalar = detail::ScalarOf<Points>;
  return detail::ClusterCalls<ExecutionSpace, Scalar>::link(
      exec, detail::describe<Scalar>(exec, points), {radius, min_points.value}, options);
}

/// The minimum spanning tree; with `min_points` above 1, that of mutual reachability. In a cell, an
/// edge goes to the nearest image.
template <class ExecutionSpace, class Points>
[[nodiscard]] SpanningTree<detail::ScalarOf<Points>, typename ExecutionSpace::memory_space>
spanning_tree(const ExecutionSpace& exec, const Points& points,
              const HierarchyOptions& options = {}) {
  using Scalar = detail::ScalarOf<Points>;
  return detail::ClusterCalls<ExecutionSpace, Scalar>::span(
      exec, detail::describe<Scalar>(exec, points), options);
}

/// The most stable groups of at least `min_cluster_size` points in the hierarchy of that tree, by
/// excess of mass. All points together never count as a group.
template <class ExecutionSpace, class Points>
[[nodiscard]] Groups<typename ExecutionSpace::memory_space> hdbscan(
    const ExecutionSpace& exec, const Points& points, detail::Count min_cluster_size,
    const HierarchyOptions& options = {}) {
  using Scalar = detail::ScalarOf<Points>;
  return detail::ClusterCalls<ExecutionSpace, Scalar>::condense(
      exec, detail::describe<Scalar>(exec, points), min_cluster_size.value, options);
}

/// Entry b counts the pairs of a query and a point with edges[b]² <= d² < edges[b + 1]². With
/// `plesio::self`, each unordered pair counts once. Every periodic image makes a pair of its own.
///
///     auto pairs = plesio::pair_histogram(exec, points, plesio::self, {0.0, 0.5, 1.0});
template <class ExecutionSpace, class Points, class Queries>
[[nodiscard]] Kokkos::View<std::int64_t*, typename ExecutionSpace::memory_space> pair_histogram(
    const ExecutionSpace& exec, const Points& points, const Queries& queries, const BinEdges& edges,
    const ClusterOptions& options = {}) {
  using Scalar = detail::ScalarOf<Points>;
  return detail::ClusterCalls<ExecutionSpace, Scalar>::bin(
      exec, detail::describe<Scalar>(exec, points),
      {detail::describe<Scalar>(exec, queries), edges.values(), edges.are_squared()}, options);
}

}  // namespace plesio
