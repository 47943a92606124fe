// Exact searches in one call. To search the same points often, keep a PointIndex.
//
// `points` and `queries` are Views or anything from <plesio/points.hpp>, of one precision and
// dimension and, in a batch, with equally many clouds. Each search comes in two forms: one returns
// new results, and one fills `results`, which may be Neighbors, BatchedNeighbors or NeighborViews.
//
// A point or query with a NaN or infinite coordinate takes part in no pair, nor does a pair whose
// squared distance overflows. A whole cloud at a scale where squares overflow or underflow is an
// error.
#pragma once

#include <cstdint>

#include <plesio/detail/point_calls.hpp>
#include <plesio/neighbors.hpp>
#include <plesio/options.hpp>
#include <plesio/points.hpp>

namespace plesio {

/// The k smallest by (squared distance, index), ascending. k may exceed the number of points.
template <class ExecutionSpace, class Points, class Queries, detail::NeighborResults Results>
void knn(const ExecutionSpace& exec, const Points& points, const Queries& queries, std::int64_t k,
         Results&& results, const KnnOptions& options = {}) {
  const auto described = detail::describe<detail::ScalarOf<Points>>(exec, queries);
  detail::search(exec, points, detail::request(described, k, options), results);
}

template <class ExecutionSpace, class Points, class Queries>
[[nodiscard]] auto knn(const ExecutionSpace& exec, const Points& points, const Queries& queries,
                       std::int64_t k, const KnnOptions& options = {}) {
  detail::NeighborsFor<ExecutionSpace, Points, Queries> results;
  plesio::knn(exec, points, queries, k, results, options);
  return results;
}

/// The first `max_neighbors` points, in index order, with d² <= r*r.
template <class ExecutionSpace, class Points, class Queries, detail::NeighborResults Results>
void ball_query(const ExecutionSpace& exec, const Points& points, const Queries& queries,
                const Radius& radius, detail::Count max_neighbors, Results&& results,
                const BallQueryOptions& options = {}) {
  const auto described = detail::describe<detail::ScalarOf<Points>>(exec, queries);
  detail::search(exec, points, detail::request(described, radius, max_neighbors.value, options),
                 results);
}

template <class ExecutionSpace, class Points, class Queries>
[[nodiscard]] auto ball_query(const ExecutionSpace& exec, const Points& points,
                              const Queries& queries, const Radius& radius,
                              detail::Count max_neighbors, const BallQueryOptions& options = {}) {
  detail::NeighborsFor<ExecutionSpace, Points, Queries> results;
  plesio::ball_query(exec, points, queries, radius, max_neighbors, results, options);
  return results;
}

/// Every point with d² <= r*r. It waits for the device to learn how many there are.
template <class ExecutionSpace, class Points, class Queries, class Scalar, class MemorySpace>
void radius_search(const ExecutionSpace& exec, const Points& points, const Queries& queries,
                   const Radius& radius, Matches<Scalar, MemorySpace>& results,
                   const RadiusSearchOptions& options = {}) {
  const auto described = detail::describe<Scalar>(exec, queries);
  detail::search(exec, points, detail::request(described, radius, options), results);
}

template <class ExecutionSpace, class Points, class Queries>
[[nodiscard]] auto radius_search(const ExecutionSpace& exec, const Points& points,
                                 const Queries& queries, const Radius& radius,
                                 const RadiusSearchOptions& options = {}) {
  Matches<detail::ScalarOf<Points>, typename ExecutionSpace::memory_space> results;
  plesio::radius_search(exec, points, queries, radius, results, options);
  return results;
}

}  // namespace plesio
