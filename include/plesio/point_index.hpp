#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#include <plesio/cell.hpp>
#include <plesio/detail/point_calls.hpp>
#include <plesio/neighbors.hpp>
#include <plesio/options.hpp>
#include <plesio/point_index_view.hpp>
#include <plesio/points.hpp>

namespace plesio {

/// Points, or a batch of clouds, prepared for many searches. The index keeps its own copy, so the
/// caller may change or free the input once `exec` has done the build.
///
/// The searches are those of <plesio/search.hpp>. With different workspaces they may run at once.
///
/// In a periodic Cell, each image of a point is a neighbor of its own. Results then carry `shifts`,
/// ties go by (index, shift), and `exclude_self` drops only the image with shift zero.
template <class Scalar, class MemorySpace = DefaultMemorySpace>
class PointIndex {
  template <class Queries>
  using NeighborsFor = Neighbors<Scalar, MemorySpace, detail::is_batched<Queries>>;

 public:
  /// An index to `rebuild` later. Searching it before that is an error.
  PointIndex() = default;

  template <class ExecutionSpace, class Points>
  PointIndex(const ExecutionSpace& exec, const Points& points,
             const PointIndexOptions& options = {}) {
    rebuild(exec, points, options);
  }

  /// In a Cell, for up to 3 dimensions, or a PeriodicBox.
  template <class ExecutionSpace, class Points, detail::NamedBoundary Boundary>
  PointIndex(const ExecutionSpace& exec, const Points& points, const Boundary& boundary,
             const PointIndexOptions& options = {}) {
    rebuild(exec, points, boundary, options);
  }

  PointIndex(const PointIndex&) = delete;
  PointIndex& operator=(const PointIndex&) = delete;
  PointIndex(PointIndex&&) noexcept = default;
  PointIndex& operator=(PointIndex&&) noexcept = default;
  ~PointIndex() = default;

  /// Replaces the points, in the storage that the index has if they fit. The cell or box stays.
  template <class ExecutionSpace, class Points>
  void rebuild(const ExecutionSpace& exec, const Points& points,
               const PointIndexOptions& options = {}) {
    store(exec, points, detail::boundary_of(stored_.get()), options);
  }

  /// Replaces the points and the cell or box, which all clouds of a batch share.
  template <class ExecutionSpace, class Points, detail::NamedBoundary Boundary>
  void rebuild(const ExecutionSpace& exec, const Points& points, const Boundary& boundary,
               const PointIndexOptions& options = {}) {
    store(exec, points, boundary, options);
  }

  /// The rows that it was built from, over all clouds.
  std::int64_t size() const { return detail::size_of(stored_.get()).points; }
  int dimensions() const { return detail::size_of(stored_.get()).dimensions; }
  /// Open until one is given.
  Cell cell() const { return detail::boundary_of(stored_.get()).cell; }
  /// Without lengths until one is given.
  PeriodicBox box() const { return detail::boundary_of(stored_.get()).box; }
  /// The memory that it holds.
  std::size_t bytes() const { return detail::size_of(stored_.get()).bytes; }

  template <class ExecutionSpace, class Queries, detail::NeighborResults Results>
  void knn(const ExecutionSpace& exec, const Queries& queries, std::int64_t k, Results&& results,
           const KnnOptions& options = {}) const {
    search(exec, detail::request(detail::describe<Scalar>(exec, queries), k, options), results);
  }

  template <class ExecutionSpace, class Queries>
  [[nodiscard]] auto knn(const ExecutionSpace& exec, const Queries& queries, std::int64_t k,
                         const KnnOptions& options = {}) const {
    NeighborsFor<Queries> results;
    knn(exec, queries, k, results, options);
    return results;
  }

  template <class ExecutionSpace, class Queries, detail::NeighborResults Results>
  void ball_query(const ExecutionSpace& exec, const Queries& queries, const Radius& radius,
                  detail::Count max_neighbors, Results&& results,
                  const BallQueryOptions& options = {}) const {
    const auto described = detail::describe<Scalar>(exec, queries);
    search(exec, detail::request(described, radius, max_neighbors.value, options), results);
  }

  template <class ExecutionSpace, class Queries>
  [[nodiscard]] auto ball_query(const ExecutionSpace& exec, const Queries& queries,
                                const Radius& radius, detail::Count max_neighbors,
                                const BallQueryOptions& options = {}) const {
    NeighborsFor<Queries> results;
    ball_query(exec, queries, radius, max_neighbors, results, options);
    return results;
  }

  template <class ExecutionSpace, class Queries>
  void radius_search(const ExecutionSpace& exec, const Queries& queries, const Radius& radius,
                     Matches<Scalar, MemorySpace>& results,
                     const RadiusSearchOptions& options = {}) const {
    const auto described = detail::describe<Scalar>(exec, queries);
    search(exec, detail::request(described, radius, options), results);
  }

  template <class ExecutionSpace, class Queries>
  [[nodiscard]] auto radius_search(const ExecutionSpace& exec, const Queries& queries,
                                   const Radius& radius,
                                   const RadiusSearchOptions& options = {}) const {
    Matches<Scalar, MemorySpace> results;
    radius_search(exec, queries, radius, results, options);
    return results;
  }

  /// How many points have d² <= r*r, into your own View of integers: (query), or for batched
  /// queries also (cloud, query). A 32-bit one is counted up to its largest value at most.
  template <class ExecutionSpace, class Queries, detail::ViewLike Counts>
  void count(const ExecutionSpace& exec, const Queries& queries, const Radius& radius,
             const Counts& counts, const CountOptions& options = {}) const {
    const auto described = detail::describe<Scalar>(exec, queries);
    calls(exec).count(exec, target(), detail::request(described, radius, options), counts);
  }

  /// Batched queries are numbered cloud by cloud.
  template <class ExecutionSpace, class Queries>
  [[nodiscard]] Kokkos::View<std::int64_t*, MemorySpace> count(
      const ExecutionSpace& exec, const Queries& queries, const Radius& radius,
      const CountOptions& options = {}) const {
    const auto described = detail::describe<Scalar>(exec, queries);
    return calls(exec).count(exec, target(), detail::request(described, radius, options));
  }

  /// Calls `body(const Match<Scalar>&)` on `exec` for each point with d² <= r*r. It may return a
  /// Next. One query's calls never overlap, and come in the same order on every back end.
  template <class ExecutionSpace, class Queries, class Body>
  void for_each_match(const ExecutionSpace& exec, const Queries& queries, const Radius& radius,
                      const Body& body, const MatchOptions& options = {}) const {
    static_assert(
        detail::MatchCallback<Body, Scalar>,
        "plesio::PointIndex::for_each_match: the body must take a const plesio::Match<Scalar>&, "
        "in the precision of the index");
    const auto described = detail::describe<Scalar>(exec, queries);
    calls(exec).visit(exec, target(), detail::request(described, radius, options),
                      detail::callback_for<Scalar>(exec, body));
  }

  /// For searching inside your own kernel, which must run after the build.
  [[nodiscard]] PointIndexView<Scalar> view() const {
    return PointIndexView<Scalar>(detail::indexed_points(stored_.get()));
  }

 private:
  template <class ExecutionSpace>
  static detail::PointCalls<ExecutionSpace, Scalar> calls(const ExecutionSpace& /*exec*/) {
    static_assert(std::is_same_v<typename ExecutionSpace::memory_space, MemorySpace>,
                  "plesio::PointIndex: MemorySpace must be the execution space's own memory space");
    return {};
  }

  template <class ExecutionSpace, class Points>
  void store(const ExecutionSpace& exec, const Points& points, const detail::Boundary& boundary,
             const PointIndexOptions& options) {
    calls(exec).store(exec, detail::describe<Scalar>(exec, points), boundary, options, stored_);
  }

  detail::SearchTarget<Scalar> target() const {
    return {.points = {}, .is_index = true, .index = stored_.get()};
  }

  template <class ExecutionSpace, class Results>
  void search(const ExecutionSpace& exec, const detail::PointRequest& request,
              Results& results) const {
    calls(exec).search(exec, target(), request, results);
  }

  std::shared_ptr<detail::StoredPoints<Scalar>> stored_;  // Never shared: it hides the type.
};

template <class ExecutionSpace, class Points>
PointIndex(const ExecutionSpace&, const Points&, const PointIndexOptions& = {})
    -> PointIndex<detail::ScalarOf<Points>, typename ExecutionSpace::memory_space>;

template <class ExecutionSpace, class Points, detail::NamedBoundary Boundary>
PointIndex(const ExecutionSpace&, const Points&, const Boundary&, const PointIndexOptions& = {})
    -> PointIndex<detail::ScalarOf<Points>, typename ExecutionSpace::memory_space>;

}  // namespace plesio
