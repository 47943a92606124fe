// The library's entry points for point searches, compiled for each enabled execution space.
#pragma once

#include <memory>
#include <type_traits>

#include <plesio/detail/point_sources.hpp>
#include <plesio/neighbors.hpp>

namespace plesio::detail {

template <class ExecutionSpace, class Scalar>
struct PointCalls {
  using Memory = typename ExecutionSpace::memory_space;

  static void search(const ExecutionSpace& exec, const SearchTarget<Scalar>& target,
                     const PointRequest& request, const NeighborViews& results);
  static void search(const ExecutionSpace& exec, const SearchTarget<Scalar>& target,
                     const PointRequest& request, Neighbors<Scalar, Memory>& results);
  static void search(const ExecutionSpace& exec, const SearchTarget<Scalar>& target,
                     const PointRequest& request, BatchedNeighbors<Scalar, Memory>& results);
  static void search(const ExecutionSpace& exec, const SearchTarget<Scalar>& target,
                     const PointRequest& request, Matches<Scalar, Memory>& results);

  static void count(const ExecutionSpace& exec, const SearchTarget<Scalar>& target,
                    const PointRequest& request, const Array& counts);
  static Kokkos::View<std::int64_t*, Memory> count(const ExecutionSpace& exec,
                                                   const SearchTarget<Scalar>& target,
                                                   const PointRequest& request);
  static void visit(const ExecutionSpace& exec, const SearchTarget<Scalar>& target,
                    const PointRequest& request, const Callback<Scalar>& callback);

  /// `waits` is as in PointRequest.
  static void store(const ExecutionSpace& exec, const PointSet& points, const Boundary& boundary,
                    const PointIndexOptions& options, std::shared_ptr<StoredPoints<Scalar>>& stored,
                    bool waits = false);
};

struct IndexSize {
  std::int64_t points = 0;
  int dimensions = 0;
  std::size_t bytes = 0;
};

template <class Scalar>
IndexSize size_of(const StoredPoints<Scalar>* stored);

template <class Scalar>
Boundary boundary_of(const StoredPoints<Scalar>* stored);

template <class Scalar>
struct IndexedPoints;

/// Throws Error unless the index has a tree.
template <class Scalar>
IndexedPoints<Scalar> indexed_points(const StoredPoints<Scalar>* stored);

template <class T>
inline constexpr bool is_neighbors = std::is_same_v<T, NeighborViews>;
template <class Scalar, class MemorySpace, bool Batched>
inline constexpr bool is_neighbors<Neighbors<Scalar, MemorySpace, Batched>> = true;

/// Neighbors, BatchedNeighbors or NeighborViews.
template <class T>
concept NeighborResults = is_neighbors<std::remove_cvref_t<T>>;

/// The results that searches return when the caller gives none.
template <class ExecutionSpace, class Points, class Queries>
using NeighborsFor =
    Neighbors<ScalarOf<Points>, typename ExecutionSpace::memory_space,
              is_batched<std::conditional_t<std::is_same_v<Queries, Self>, Points, Queries>>>;

template <class ExecutionSpace, class Points, class Results>
void search(const ExecutionSpace& exec, const Points& points, const PointRequest& request,
            Results& results) {
  using Scalar = ScalarOf<Points>;
  PointCalls<ExecutionSpace, Scalar>::search(
      exec, SearchTarget<Scalar>{.points = describe<Scalar>(exec, points)}, request, results);
}

}  // namespace plesio::detail
