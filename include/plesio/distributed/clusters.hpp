// Groups and pair counts of the points of all ranks, as one process would find them for those
// points in the order of the ranks. See <plesio/clusters.hpp>.
//
// Each call is collective, with the same radius, count, edges and cell or box on all ranks. If it
// fails or is cancelled on one, it throws the same Error on all. `communicator.traffic()` tells
// what it sent.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/clusters.hpp>
#include <plesio/distributed/communicator.hpp>
#include <plesio/distributed/detail/calls.hpp>

namespace plesio::distributed {

/// A group is kept by the rank that has its first point.
template <class MemorySpace = DefaultMemorySpace>
struct Groups {
  std::int64_t count = 0;                           ///< On all ranks together.
  Kokkos::View<std::int64_t*, MemorySpace> labels;  ///< (point), for this rank's points
  Kokkos::View<bool*, MemorySpace> is_core;         ///< (point), from `dbscan` only
  std::int64_t first_kept = 0;                      ///< The label of this rank's first group.
  Kokkos::View<std::int64_t*, MemorySpace> sizes;   ///< (label - first_kept), over all ranks
};

}  // namespace plesio::distributed

namespace plesio::detail::mpi {

template <class ExecutionSpace, class Scalar>
struct ClusterCalls {
  using Memory = typename ExecutionSpace::memory_space;

  static distributed::Groups<Memory> link(const distributed::Communicator& communicator,
                                          const ExecutionSpace& exec, const PointSet& points,
                                          const Linkage& linkage, const ClusterOptions& options);
  static Kokkos::View<std::int64_t*, Memory> bin(const distributed::Communicator& communicator,
                                                 const ExecutionSpace& exec, const PointSet& points,
                                                 const Binning& binning,
                                                 const ClusterOptions& options);
};

}  // namespace plesio::detail::mpi

namespace plesio::distributed {

template <class ExecutionSpace, class Points>
[[nodiscard]] Groups<typename ExecutionSpace::memory_space> friends_of_friends(
    const Communicator& communicator, const ExecutionSpace& exec, const Points& points,
    DeviceRadius link, const ClusterOptions& options = {}) {
  using Scalar = detail::ScalarOf<Points>;
  return detail::mpi::ClusterCalls<ExecutionSpace, Scalar>::link(
      communicator, exec, detail::mpi::describe_points<Scalar>(communicator, exec, points), {link},
      options);
}

template <class ExecutionSpace, class Points>
[[nodiscard]] Groups<typename ExecutionSpace::memory_space> dbscan(
    const Communicator& communicator, const ExecutionSpace& exec, const Points& points,
    DeviceRadius radius, detail::Count min_points, const ClusterOptions& options = {}) {
  using Scalar = detail::ScalarOf<Points>;
  return detail::mpi::ClusterCalls<ExecutionSpace, Scalar>::link(
      communicator, exec, detail::mpi::describe_points<Scalar>(communicator, exec, points),
      {radius, min_points.value}, options);
}

/// Every rank gets the counts of all.
template <class ExecutionSpace, class Points, class Queries>
[[nodiscard]] Kokkos::View<std::int64_t*, typename ExecutionSpace::memory_space> pair_histogram(
    const Communicator& communicator, const ExecutionSpace& exec, const Points& points,
    const Queries& queries, const BinEdges& edges, const ClusterOptions& options = {}) {
  using Scalar = detail::ScalarOf<Points>;
  return detail::mpi::ClusterCalls<ExecutionSpace, Scalar>::bin(
      communicator, exec, detail::mpi::describe_points<Scalar>(communicator, exec, points),
      {detail::mpi::describe_points<Scalar>(communicator, exec, queries), edges.values(),
       edges.are_squared()},
      options);
}

}  // namespace plesio::distributed
