#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include <plesio/cell.hpp>
#include <plesio/distributed/communicator.hpp>
#include <plesio/distributed/detail/calls.hpp>
#include <plesio/distributed/neighbors.hpp>
#include <plesio/options.hpp>
#include <plesio/points.hpp>

namespace plesio::distributed {

/// The points of all ranks, divided between them in any way. Each rank brings its own queries, and
/// gets the bits that a plesio::PointIndex of all points, in rank order, would return.
///
///     plesio::distributed::PointIndex index(MPI_COMM_WORLD, exec, points);
///     auto nearest = index.knn(exec, queries, 4);  // nearest.ranks(q, j), nearest.indices(q, j)
///     auto t = index.fetch(exec, nearest, temperature);  // t(q, j)
///
/// Every call that takes `exec` is collective and may wait for the device. If it fails on one rank,
/// it throws the same Error on all. `exclude_self` keeps a rank's query i from that rank's point i.
template <class Scalar, class MemorySpace = DefaultMemorySpace>
class PointIndex {
 public:
  template <class ExecutionSpace, class Points>
  PointIndex(const Communicator& communicator, const ExecutionSpace& exec, const Points& points,
             const PointIndexOptions& options = {})
      : PointIndex(communicator, exec, points, Cell::open(), options) {}

  /// All ranks give the same Cell or PeriodicBox.
  template <class ExecutionSpace, class Points, detail::NamedBoundary Boundary>
  PointIndex(const Communicator& communicator, const ExecutionSpace& exec, const Points& points,
             const Boundary& boundary, const PointIndexOptions& options = {})
      : state_{communicator} {
    rebuild(exec, points, boundary, options);
  }

  PointIndex(const PointIndex&) = delete;
  PointIndex& operator=(const PointIndex&) = delete;
  PointIndex(PointIndex&&) noexcept = default;
  PointIndex& operator=(PointIndex&&) noexcept = default;
  ~PointIndex() = default;

  /// Replaces the points. The cell or box stays.
  template <class ExecutionSpace, class Points>
  void rebuild(const ExecutionSpace& exec, const Points& points,
               const PointIndexOptions& options = {}) {
    calls(exec).store(exec, state_, describe(exec, points), state_.boundary, options);
  }

  /// A bad argument leaves the index as it was. Running out of memory leaves it without points.
  template <class ExecutionSpace, class Points, detail::NamedBoundary Boundary>
  void rebuild(const ExecutionSpace& exec, const Points& points, const Boundary& boundary,
               const PointIndexOptions& options = {}) {
    calls(exec).store(exec, state_, describe(exec, points), boundary, options);
  }

  /// The points of all ranks.
  std::int64_t size() const { return state_.offsets.empty() ? 0 : state_.offsets.back(); }
  /// Point i of rank r is number `offsets()[r] + i` of all. The last offset is `size()`.
  std::span<const std::int64_t> offsets() const { return state_.offsets; }
  int dimensions() const { return state_.dimensions; }
  Cell cell() const { return state_.boundary.cell; }
  PeriodicBox box() const { return state_.boundary.box; }
  const Communicator& communicator() const { return state_.communicator; }
  /// What this rank sent in the latest call.
  Traffic traffic() const { return communicator().traffic(); }

  template <class ExecutionSpace, class Queries>
  void knn(const ExecutionSpace& exec, const Queries& queries, std::int64_t k,
           Neighbors<Scalar, MemorySpace>& results, const KnnOptions& options = {}) const {
    const auto described = describe(exec, queries);
    calls(exec).search(exec, state_, detail::request(described, k, options), results);
  }

  template <class ExecutionSpace, class Queries>
  [[nodiscard]] auto knn(const ExecutionSpace& exec, const Queries& queries, std::int64_t k,
                         const KnnOptions& options = {}) const {
    Neighbors<Scalar, MemorySpace> results;
    knn(exec, queries, k, results, options);
    return results;
  }

  /// "First" means by rank, then by index.
  template <class ExecutionSpace, class Queries>
  void ball_query(const ExecutionSpace& exec, const Queries& queries, const Radius& radius,
                  detail::Count max_neighbors, Neighbors<Scalar, MemorySpace>& results,
                  const BallQueryOptions& options = {}) const {
    const auto described = describe(exec, queries);
    calls(exec).search(exec, state_,
                       detail::request(described, radius, max_neighbors.value, options), results);
  }

  template <class ExecutionSpace, class Queries>
  [[nodiscard]] auto ball_query(const ExecutionSpace& exec, const Queries& queries,
                                const Radius& radius, detail::Count max_neighbors,
                                const BallQueryOptions& options = {}) const {
    Neighbors<Scalar, MemorySpace> results;
    ball_query(exec, queries, radius, max_neighbors, results, options);
    return results;
  }

  template <class ExecutionSpace, class Queries>
  void radius_search(const ExecutionSpace& exec, const Queries& queries, const Radius& radius,
                     Matches<Scalar, MemorySpace>& results,
                     const RadiusSearchOptions& options = {}) const {
    const auto described = describe(exec, queries);
    calls(exec).search(exec, state_, detail::request(described, radius, options), results);
  }

  template <class ExecutionSpace, class Queries>
  [[nodiscard]] auto radius_search(const ExecutionSpace& exec, const Queries& queries,
                                   const Radius& radius,
                                   const RadiusSearchOptions& options = {}) const {
    Matches<Scalar, MemorySpace> results;
    radius_search(exec, queries, radius, results, options);
    return results;
  }

  /// Each neighbor's row of its owner's `values`, a View [point]... of any type and layout. Returns
  /// a row-major View [query][j]... in which padding is zero.
  template <class ExecutionSpace, detail::ViewLike Values>
  [[nodiscard]] auto fetch(const ExecutionSpace& exec,
                           const Neighbors<Scalar, MemorySpace>& results,
                           const Values& values) const {
    return fetch_entries(exec, results.ranks, results.indices, values);
  }

  /// The same as a View [match]...
  template <class ExecutionSpace, detail::ViewLike Values>
  [[nodiscard]] auto fetch(const ExecutionSpace& exec, const Matches<Scalar, MemorySpace>& results,
                           const Values& values) const {
    return fetch_entries(exec, results.ranks, results.indices, values);
  }

 private:
  template <class ExecutionSpace>
  static detail::mpi::IndexCalls<ExecutionSpace, Scalar> calls(const ExecutionSpace& /*exec*/) {
    static_assert(std::is_same_v<typename ExecutionSpace::memory_space, MemorySpace>,
                  "plesio::distributed::PointIndex: MemorySpace must be the execution space's own");
    return {};
  }

  template <class ExecutionSpace, class Points>
  detail::PointSet describe(const ExecutionSpace& exec, const Points& points) const {
    return detail::mpi::describe_points<Scalar>(communicator(), exec, points);
  }

  template <class ExecutionSpace, class Entries, class Values>
  auto fetch_entries(const ExecutionSpace& exec, const Entries& ranks, const Entries& indices,
                     const Values& values) const {
    return detail::mpi::fetch_into_view(exec, ranks, indices, values, [&](const auto& request) {
      calls(exec).fetch(exec, state_, request);
    });
  }

  detail::mpi::IndexState<Scalar, MemorySpace> state_;
};

template <class ExecutionSpace, class Points>
PointIndex(const Communicator&, const ExecutionSpace&, const Points&, const PointIndexOptions& = {})
    -> PointIndex<detail::ScalarOf<Points>, typename ExecutionSpace::memory_space>;

template <class ExecutionSpace, class Points, detail::NamedBoundary Boundary>
PointIndex(const Communicator&, const ExecutionSpace&, const Points&, const Boundary&,
           const PointIndexOptions& = {})
    -> PointIndex<detail::ScalarOf<Points>, typename ExecutionSpace::memory_space>;

}  // namespace plesio::distributed
