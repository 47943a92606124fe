// Makes the Views that the vector indexes return.
#pragma once

#include <plesio/vector_neighbors.hpp>
#include "api/vectors/api.hpp"
#include "runtime/access.hpp"
#include "runtime/portable/device.hpp"
#include "runtime/portable/views.hpp"

namespace plesio::detail {

template <class ExecutionSpace>
struct VectorResultViews {
  using Memory = typename ExecutionSpace::memory_space;
  using Vectors = Kokkos::View<float**, Kokkos::LayoutRight, Memory>;

  /// Runs `search(provide)` in the storage of `results`, which change only if it succeeds.
  template <class Search>
  void fill(VectorNeighbors<Memory>& results, int64_t queries, int64_t k, Metric metric,
            const Search& search) const {
    VectorNeighbors<Memory> found;
    search([&] {
      auto& storage = Access::storage(found) = Access::storage(results);
      found.ids = reuse_rows(exec, call, "plesio::ids", storage.ids, queries, k);
      found.counts = reuse_rows(exec, call, "plesio::counts", storage.counts, queries);
      const auto values = reuse_rows(exec, call, "plesio::values", storage.values, queries, k);
      VectorViews views{.ids = found.ids, .counts = found.counts};
      if (metric == Metric::squared_l2) {
        views.squared_distances = found.squared_distances = values;
      } else {
        views.scores = found.scores = values;
      }
      return views;
    });
    results = found;
  }

  ProvideMatches provide(VectorMatches<Memory>& found, int64_t queries, Metric metric) const {
    return [*this, &found, queries, metric](int64_t count) {
      using Integers64 = Kokkos::View<int64_t*, Memory>;
      auto& values = metric == Metric::squared_l2 ? found.squared_distances : found.scores;
      found.offsets = allocate_view<Integers64>(exec, call, "plesio::offsets", queries + 1);
      found.ids = allocate_view<Integers64>(exec, call, "plesio::ids", count);
      values = allocate_view<Kokkos::View<float*, Memory>>(exec, call, "plesio::values", count);
      return vectors::MatchArrays{found.offsets.data(), found.ids.data(), values.data()};
    };
  }

  ProvideVectors provide(Vectors& found, int dimensions) const {
    return [*this, &found, dimensions](int64_t count) {
      found = allocate_view<Vectors>(exec, call, "plesio::vectors", count, dimensions);
      return found.data();
    };
  }

  /// `values` are null until the index is trained.
  template <class View = Vectors, class... Extents>
  View copy_trained(const float* values, Extents... extents) const {
    ivf::require_trained(call, values != nullptr);
    const auto copy = allocate_view<View>(exec, call, "plesio::quantizer", extents...);
    const PortableDevice device(exec, call);
    device.copy(copy.data(), values, copy.size() * sizeof(float));
    device.wait();
    return copy;
  }

  const ExecutionSpace& exec;
  const char* call;
};

template <class ExecutionSpace>
VectorResultViews(const ExecutionSpace&, const char*) -> VectorResultViews<ExecutionSpace>;

}  // namespace plesio::detail
