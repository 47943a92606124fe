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

template <class View>
void spoil_one(const View& view) {
  using Value = typename View::value_type;
  if (Arena* arena = arena_in<typename View::memory_space>()) {
    if (view.size() != 0) arena->spoil(view.data(), view.size() * sizeof(Value));
  } else if constexpr (std::is_same_v<Value, Shift>) {
    assign(view, std::vector(view.size(), Shift{7, 7, 7}));
  } else {
    Kokkos::deep_copy(view, -7);
  }
}

/// Fills Views with a value that no search returns.
template <class... Views>
void spoil(const Views&... views) {
  (spoil_one(views), ...);
}

/// One cloud as a View [point][coordinate].
template <class Scalar, class MemorySpace = Memory>
RowMajor<Scalar**, MemorySpace> to_points(const Rows& rows) {
  return to_view<Scalar**, MemorySpace>(rows.values, rows.size(), rows.dimensions);
}

}  // namespace plesio::test
