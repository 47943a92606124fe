// Between the tests' vectors and the Views that the indexes take and return.
#pragma once

#include <plesio/vector_neighbors.hpp>
#include "support/views.hpp"
#include "vectors/test_flat.hpp"

namespace plesio::test {

template <class MemorySpace>
struct Arguments {
  Arguments(const Vectors& vectors, const Ids& given, bool column_major)
      : ids(to_view<std::int64_t*, MemorySpace>(given, given.size())) {
    const int height = vectors.count();
    const int width = vectors.dimensions;
    const Vectors ordered =
        column_major ? Vectors::of(width, height, [&](int c, int i) { return vectors[i][c]; })
                     : vectors;
    values = to_view<float*, MemorySpace>(ordered.values, ordered.values.size());
    rows =
        decltype(rows)(values.data(), column_major ? Kokkos::LayoutStride(height, 1, width, height)
                                                   : Kokkos::LayoutStride(height, width, width, 1));
  }

  RowMajor<std::int64_t*, MemorySpace> ids;
  RowMajor<float*, MemorySpace> values;
  Kokkos::View<const float**, Kokkos::LayoutStride, MemorySpace> rows;
};

/// Returns `body(arguments)`.
template <class Body>
auto with_arguments(const Vectors& vectors, const Ids& ids, Placement where, const Body& body) {
  if (where.on_host) return body(Arguments<Kokkos::HostSpace>(vectors, ids, where.column_major));
  return body(Arguments<Memory>(vectors, ids, where.column_major));
}

template <class Results>
std::vector<float> values_under(Metric metric, const Results& found) {
  const bool has_distances = metric == Metric::squared_l2;
  EXPECT_EQ((has_distances ? found.scores : found.squared_distances).size(), 0U);
  return to_vector(has_distances ? found.squared_distances : found.scores);
}

inline Answer answer_of(const VectorNeighbors<Memory>& found, Metric metric) {
  return {to_vector(found.ids), values_under(metric, found),
          to_vector_of<std::int64_t>(found.counts)};
}

inline Answer answer_of(const VectorMatches<Memory>& found, Metric metric) {
  return {to_vector(found.ids), values_under(metric, found), to_vector(found.offsets)};
}

}  // namespace plesio::test
