#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include <plesio/distributed/communicator.hpp>
#include <plesio/distributed/detail/shape_calls.hpp>
#include <plesio/shapes.hpp>

namespace plesio::distributed {

/// The shapes of all ranks in open space, divided between them in any way. Each rank brings its own
/// queries, and gets the bits that a plesio::ShapeIndex of all shapes, in rank order, would return.
///
///     auto mesh = plesio::tetrahedra(nodes, corners);
///     plesio::distributed::ShapeIndex cells(MPI_COMM_WORLD, exec, mesh);
///     auto found = cells.locate(exec, points);  // found.ranks(q), found.indices(q)
///     auto t = cells.fetch(exec, found, temperature_at_corners);  // t(q, corner)
///
/// Every call that takes `exec` is collective and may wait for the device. If it fails on one rank,
/// it throws the same Error on all.
template <class Scalar, class MemorySpace = DefaultMemorySpace>
class ShapeIndex {
 public:
  /// All ranks give the same kind. Corners count a rank's own vertices.
  template <class ExecutionSpace, class Shapes>
  ShapeIndex(const Communicator& communicator, const ExecutionSpace& exec, const Shapes& shapes,
             const ShapeOptions& options = {})
      : state_{communicator} {
    rebuild(exec, shapes, options);
  }

  ShapeIndex(const ShapeIndex&) = delete;
  ShapeIndex& operator=(const ShapeIndex&) = delete;
  ShapeIndex(ShapeIndex&&) noexcept = default;
  ShapeIndex& operator=(ShapeIndex&&) noexcept = default;
  ~ShapeIndex() = default;

  /// A failure leaves the index as it was.
  template <class ExecutionSpace, class Shapes>
  void rebuild(const ExecutionSpace& exec, const Shapes& shapes, const ShapeOptions& options = {}) {
    calls(exec).store(exec, state_, describe(exec, shapes), options);
  }

  /// The shapes of all ranks.
  std::int64_t size() const { return state_.offsets.back(); }
  /// Shape i of rank r is number `offsets()[r] + i` of all. The last offset is `size()`.
  std::span<const std::int64_t> offsets() const { return state_.offsets; }
  int dimensions() const { return state_.dimensions; }
  const Communicator& communicator() const { return state_.communicator; }
  /// What this rank sent in the latest call.
  Traffic traffic() const { return communicator().traffic(); }

  template <class ExecutionSpace, class Points>
  void closest(const ExecutionSpace& exec, const Points& points,
               ClosestPoints<Scalar, MemorySpace>& results,
               const ClosestOptions& options = {}) const {
    calls(exec).closest(exec, state_, describe(exec, points), options, results);
  }

  template <class ExecutionSpace, class Points>
  [[nodiscard]] auto closest(const ExecutionSpace& exec, const Points& points,
                             const ClosestOptions& options = {}) const {
    ClosestPoints<Scalar, MemorySpace> results;
    closest(exec, points, results, options);
    return results;
  }

  template <class ExecutionSpace, class Points>
  void locate(const ExecutionSpace& exec, const Points& points,
              Locations<Scalar, MemorySpace>& results, const ShapeOptions& options = {}) const {
    calls(exec).locate(exec, state_, describe(exec, points), options, results);
  }

  template <class ExecutionSpace, class Points>
  [[nodiscard]] auto locate(const ExecutionSpace& exec, const Points& points,
                            const ShapeOptions& options = {}) const {
    Locations<Scalar, MemorySpace> results;
    locate(exec, points, results, options);
    return results;
  }

  /// All ranks give the same kind of queries, and the same `half`. `exclude_self` keeps a rank's
  /// query i from that rank's shape i.
  template <class ExecutionSpace, class Queries>
  void overlaps(const ExecutionSpace& exec, const Queries& queries,
                Matches<Scalar, MemorySpace>& results, const OverlapOptions& options = {}) const {
    calls(exec).overlaps(exec, state_, describe(exec, queries), options, results);
  }

  template <class ExecutionSpace, class Queries>
  [[nodiscard]] auto overlaps(const ExecutionSpace& exec, const Queries& queries,
                              const OverlapOptions& options = {}) const {
    Matches<Scalar, MemorySpace> results;
    overlaps(exec, queries, results, options);
    return results;
  }

  /// For each entry of any of those results, its shape's row of the owner's `values`, a View
  /// [shape]... of any type and layout. Returns a row-major View [entry]... in which a miss is
  /// zero.
  template <class ExecutionSpace, class Results, detail::ViewLike Values>
  [[nodiscard]] auto fetch(const ExecutionSpace& exec, const Results& results,
                           const Values& values) const {
    return detail::mpi::fetch_into_view(
        exec, results.ranks, results.indices, values,
        [&](const auto& request) { calls(exec).fetch(exec, state_, request); });
  }

 private:
  template <class ExecutionSpace>
  static detail::mpi::ShapeIndexCalls<ExecutionSpace, Scalar> calls(
      const ExecutionSpace& /*exec*/) {
    static_assert(std::is_same_v<typename ExecutionSpace::memory_space, MemorySpace>,
                  "plesio::distributed::ShapeIndex: MemorySpace must be the execution space's own");
    return {};
  }

  template <class ExecutionSpace, class Set>
  detail::shapes::ShapeSet describe(const ExecutionSpace& exec, const Set& set) const {
    return detail::mpi::describe_on_all(
        communicator(), [&] { return detail::shapes::describe_set<Scalar>(exec, set); });
  }

  detail::mpi::ShapeIndexState<Scalar, MemorySpace> state_;
};

template <class ExecutionSpace, class Shapes>
ShapeIndex(const Communicator&, const ExecutionSpace&, const Shapes&, const ShapeOptions& = {})
    -> ShapeIndex<typename Shapes::Scalar, typename ExecutionSpace::memory_space>;

}  // namespace plesio::distributed
