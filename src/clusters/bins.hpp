// Finds the bin of a squared distance, for any edges, in constant time where they are not crowded.
#pragma once

#include <algorithm>
#include <vector>

#include <plesio/detail/numeric.hpp>

namespace plesio::detail::clusters {

/// A distance's slot is the number of edges that it has reached: slot 0 lies below the first bin.
template <class Scalar>
struct Bins {
  /// Keys order as their bits do, so their leading bits are a logarithmic scale.
  PLESIO_INLINE int32_t cell(Scalar key) const {
    return larger(static_cast<int32_t>(high_word(key) >> shift) - first_cell, 0);
  }

  /// For a key below the last edge.
  PLESIO_INLINE int32_t slot(Scalar key) const {
    const int32_t own = cell(key);
    int32_t found = first_slots[own];
    found += static_cast<int32_t>(key >= edges[found]);
    if (key < edges[found]) return found;
    return partition_point(found, first_slots[own + 1], [&](int32_t e) { return edges[e] <= key; });
  }

  const Scalar* edges;  // Squared.
  int32_t slots;        // As many as edges.
  const int32_t* first_slots;
  int shift;
  int32_t first_cell;
};

/// Chooses the cells of `bins`, and returns its `first_slots`.
template <class Scalar>
std::vector<int32_t> plan_cells(Bins<Scalar>& bins, const std::vector<Scalar>& edges) {
  const int64_t most_cells = std::min<int64_t>(32 * std::ssize(edges), 1 << 22);
  const auto positive = std::ranges::upper_bound(edges, Scalar{0});
  const uint32_t low = high_word(positive == edges.end() ? edges.back() : *positive);
  const uint32_t high = high_word(edges.back());
  bins.shift = 0;
  while ((high >> bins.shift) - (low >> bins.shift) > most_cells) ++bins.shift;
  bins.first_cell = static_cast<int32_t>(low >> bins.shift) - 1;

  // An edge at zero lies below every key, and any other below the keys of all later cells.
  std::vector<int32_t> first_slots(bins.cell(edges.back()) + 2);
  for (const Scalar edge : edges) ++first_slots[edge == 0 ? 0 : bins.cell(edge) + 1];
  for (size_t cell = 1; cell < first_slots.size(); ++cell)
    first_slots[cell] += first_slots[cell - 1];
  return first_slots;
}

}  // namespace plesio::detail::clusters
