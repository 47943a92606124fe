// What vector searches return. Metric::squared_l2 fills `squared_distances` and the other metrics
// fill `scores`; the one that does not apply is empty. The Views are filled in the order of the
// execution space instance: fence it before reading them elsewhere.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <plesio/neighbors.hpp>
#include <plesio/vector_options.hpp>

namespace plesio {

/// The k best of each query, best first, ties by id. The rest of a row is padding: id -1, and
/// distance +infinity or score -infinity.
///
/// Passed to another search, it reuses its storage when k is the same and the queries are no more.
template <class MemorySpace = DefaultMemorySpace>
class VectorNeighbors {
  template <class T>
  using PerQuery = Kokkos::View<T*, Kokkos::LayoutRight, MemorySpace>;

 public:
  PerQuery<std::int64_t*> ids;         ///< (query, j)
  PerQuery<float*> squared_distances;  ///< (query, j)
  PerQuery<float*> scores;             ///< (query, j)
  PerQuery<std::int32_t> counts;       ///< (query): the number of real entries

 private:
  friend struct detail::Access;

  struct {
    PerQuery<std::int64_t*> ids;
    PerQuery<float*> values;
    PerQuery<std::int32_t> counts;
  } storage_;
};

/// Every vector in range, as compressed rows: the matches of query q are the entries from
/// `offsets(q)` up to `offsets(q + 1)`, in the order in which they were added.
template <class MemorySpace = DefaultMemorySpace>
struct VectorMatches {
  Kokkos::View<std::int64_t*, MemorySpace> offsets;
  Kokkos::View<std::int64_t*, MemorySpace> ids;
  Kokkos::View<float*, MemorySpace> squared_distances;
  Kokkos::View<float*, MemorySpace> scores;
};

namespace detail {

template <class Results, class MemorySpace>
concept VectorResults =
    std::is_same_v<std::remove_cvref_t<Results>, VectorNeighbors<MemorySpace>> ||
    std::is_same_v<std::remove_cvref_t<Results>, VectorViews>;

}  // namespace detail

}  // namespace plesio
