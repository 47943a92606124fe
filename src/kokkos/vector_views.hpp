#pragma once

#include <plesio/vector_neighbors.hpp>
#include <plesio/vector_options.hpp>

namespace plesio::detail {

/// Only those Views that the metric fills.
template <class MemorySpace>
VectorViews views_of(const VectorNeighbors<MemorySpace>& results, Metric metric) {
  if (metric == Metric::squared_l2) {
    return {.ids = results.ids,
            .squared_distances = results.squared_distances,
            .counts = results.counts};
  }
  return {.ids = results.ids, .scores = results.scores, .counts = results.counts};
}

}  // namespace plesio::detail
