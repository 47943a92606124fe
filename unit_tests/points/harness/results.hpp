// Reads Plesio's results into plain Answers.
#pragma once

#include <type_traits>

#include <plesio/neighbors.hpp>
#include "points/harness/problem.hpp"
#include "support/views.hpp"

namespace plesio::test {

template <class Scalar>
inline constexpr Precision precision_of =
    std::is_same_v<Scalar, float> ? Precision::float32 : Precision::float64;

template <class Scalar, class MemorySpace, bool Batched>
Answer to_answer(const Neighbors<Scalar, MemorySpace, Batched>& results) {
  return {.indices = to_vector(results.indices),
          .squared_distances = to_vector_of<double>(results.squared_distances),
          .counts = to_vector(results.counts),
          .shifts = to_vector(results.shifts)};
}

template <class Scalar, class MemorySpace>
Answer to_answer(const Matches<Scalar, MemorySpace>& results) {
  return {.indices = to_vector(results.indices),
          .squared_distances = to_vector_of<double>(results.squared_distances),
          .offsets = to_vector(results.offsets),
          .shifts = to_vector(results.shifts)};
}

/// Fills Views with a value that no search returns.
template <class... Views>
void spoil(const Views&... views) {
  (Kokkos::deep_copy(views, -7), ...);
}

/// One cloud as a View [point][coordinate].
template <class Scalar, class MemorySpace = Memory>
RowMajor<Scalar**, MemorySpace> to_points(const Rows& rows) {
  return to_view<Scalar**, MemorySpace>(rows.values, rows.size(), rows.dimensions);
}

}  // namespace plesio::test
