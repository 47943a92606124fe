#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#include <plesio/cell.hpp>
#include <plesio/detail/point_calls.hpp>
#include <plesio/neighbors.hpp>
#include <plesio/options.hpp>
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

  /// The cell's type is deduced only so that a braced list always means options.
  template <class ExecutionSpace, class Points, std::same_as<Cell> NamedCell>
  PointIndex(const ExecutionSpace& exec, const Points& points, const NamedCell& cell,
             const PointIndexOptions& options = {}) {
    rebuild(exec, points, cell, options);
  }

  PointIndex(const PointIndex&) = delete;
  PointIndex& operator=(const PointIndex&) = delete;
  PointIndex(PointIndex&&) noexcept = default;
  PointIndex& operator=(PointIndex&&) noexcept = default;
  ~PointIndex() = default;

  /// Replaces the points, in the storage that the index has if they fit. The space is then open.
  template <class ExecutionSpace, class Points>
  void rebuild(const ExecutionSpace& exec, const Points& points,
               const PointIndexOptions& options = {}) {
    rebuild(exec, points, Cell::open(), options);
  }

  /// Replaces the points and the cell, which all clouds of a batch share.
  template <class ExecutionSpace, class Points, std::same_as<Cell> NamedCell>
  void rebuild(const ExecutionSpace& exec, const Points& points, const NamedCell& cell,
               const PointIndexOptions& options = {}) {
    require_memory_of<ExecutionSpace>();
    detail::PointCalls<ExecutionSpace, Scalar>::store(exec, detail::describe<Scalar>(exec, points),
                                                      cell, options, stored_);
  }

  /// The rows that it was built from, over all clouds.
  std::int64_t size() const { return detail::size_of(stored_.get()).points; }
  int dimensions() const { return detail::size_of(stored_.get()).dimensions; }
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
                  std::int64_t max_neighbors, Results&& results,
                  const BallQueryOptions& options = {}) const {
    const auto described = detail::describe<Scalar>(exec, queries);
    search(exec, detail::request(described, radius, max_neighbors, options), results);
  }

  template <class ExecutionSpace, class Queries>
  [[nodiscard]] auto ball_query(const ExecutionSpace& exec, const Queries& queries,
                                const Radius& radius, std::int64_t max_neighbors,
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

 private:
  template <class ExecutionSpace>
  static constexpr void require_memory_of() {
    static_assert(std::is_same_v<typename ExecutionSpace::memory_space, MemorySpace>,
                  "plesio::PointIndex: MemorySpace must be the execution space's own memory space");
  }

  template <class ExecutionSpace, class Results>
  void search(const ExecutionSpace& exec, const detail::PointRequest& request,
              Results& results) const {
    require_memory_of<ExecutionSpace>();
    detail::PointCalls<ExecutionSpace, Scalar>::search(
        exec, {.points = {}, .is_index = true, .index = stored_.get()}, request, results);
  }

  std::shared_ptr<detail::StoredPoints<Scalar>> stored_;  // Never shared: it hides the type.
};

template <class ExecutionSpace, class Points>
PointIndex(const ExecutionSpace&, const Points&, const PointIndexOptions& = {})
    -> PointIndex<detail::ScalarOf<Points>, typename ExecutionSpace::memory_space>;

template <class ExecutionSpace, class Points, std::same_as<Cell> NamedCell>
PointIndex(const ExecutionSpace&, const Points&, const NamedCell&, const PointIndexOptions& = {})
    -> PointIndex<detail::ScalarOf<Points>, typename ExecutionSpace::memory_space>;

}  // namespace plesio
