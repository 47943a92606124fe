// What point searches return. The Views are filled in the order of the execution space instance:
// fence it before reading them elsewhere.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <plesio/cell.hpp>
#include <plesio/detail/view.hpp>
#include <plesio/neighbor_views.hpp>
#include <plesio/workspace.hpp>

namespace plesio {

using DefaultMemorySpace = Kokkos::DefaultExecutionSpace::memory_space;

namespace detail {
template <class ExecutionSpace>
void check_status(const ExecutionSpace& exec, const Array& status);
}

/// Waits for `exec`, and throws what the workspace's next call would. It serves the calls whose
/// results have no status.
template <class ExecutionSpace>
void check_status(const ExecutionSpace& exec, Workspace& workspace);

/// A search with a workspace does not wait to look at values on a device. A row that bad ones
/// affect gets index -1, distance NaN and count -1, and `status` is marked. A later call on the
/// workspace throws the cause. To ask sooner, or after a graph's replay, call this: it waits for
/// `exec`, and if `status` is marked, clears the mark and throws.
template <class ExecutionSpace, detail::ViewLike View>
void check_status(const ExecutionSpace& exec, const View& status) {
  detail::check_status(exec, detail::Array(status));
}

/// A fixed number of neighbors per query. Real entries come first; the rest of a row is padding:
/// index -1, distance +infinity. Indices are local to the query's cloud.
///
/// Passed to another search, it reuses its storage when k is the same and the queries are no more.
template <class Scalar, class MemorySpace = DefaultMemorySpace, bool Batched = false>
class Neighbors {
  template <class T>
  using PerQuery =
      Kokkos::View<std::conditional_t<Batched, T**, T*>, Kokkos::LayoutRight, MemorySpace>;

 public:
  PerQuery<std::int32_t*> indices;                 ///< (query, j)
  PerQuery<Scalar*> squared_distances;             ///< (query, j)
  PerQuery<std::int32_t> counts;                   ///< (query): the number of real entries
  PerQuery<Shift*> shifts;                         ///< (query, j); empty without a periodic Cell
  Kokkos::View<std::int32_t, MemorySpace> status;  ///< See `plesio::check_status`.

 private:
  friend struct detail::Access;

  struct {
    PerQuery<std::int32_t*> indices;
    PerQuery<Scalar*> squared_distances;
    PerQuery<std::int32_t> counts;
    PerQuery<Shift*> shifts;
  } storage_;
};

/// For queries [cloud][point][coordinate]: each View takes (cloud, point) in place of (query).
template <class Scalar, class MemorySpace = DefaultMemorySpace>
using BatchedNeighbors = Neighbors<Scalar, MemorySpace, true>;

/// Every point within a radius, as compressed rows: the matches of query q are the entries from
/// `offsets(q)` up to `offsets(q + 1)`, in index order. Batched queries are numbered cloud by
/// cloud.
///
/// Passed to another search, it reuses its storage when that is large enough.
template <class Scalar, class MemorySpace = DefaultMemorySpace>
class Matches {
 public:
  Kokkos::View<std::int64_t*, MemorySpace> offsets;
  Kokkos::View<std::int32_t*, MemorySpace> indices;
  Kokkos::View<Scalar*, MemorySpace> squared_distances;  ///< Empty unless `with_distances`.
  Kokkos::View<Shift*, MemorySpace> shifts;              ///< Empty without a periodic Cell.
  Kokkos::View<std::int32_t, MemorySpace> status;        ///< See `plesio::check_status`.

 private:
  friend struct detail::Access;

  struct {
    Kokkos::View<std::int64_t*, MemorySpace> offsets;
    Kokkos::View<std::int32_t*, MemorySpace> indices;
    Kokkos::View<Scalar*, MemorySpace> squared_distances;
    Kokkos::View<Shift*, MemorySpace> shifts;
  } storage_;
};

}  // namespace plesio
