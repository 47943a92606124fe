// Finds the bin of a squared distance, for any edges, in constant time where they are not crowded.
#pragma once

#include <algorithm>
#include <vector>

#include <plesio/detail/numeric.hpp>

namespace plesio::detail::clusters {

/// A distance's slot is the number of edges that it has reached: slot 0 lies below the first bin.
template <class Scalar>
struct Bins {
  /// A range of keys.
  struct alignas(2 * sizeof(Scalar)) Cell {
    Scalar next_edge;
    int32_t first_slot;
  };

  /// Keys order as their bits do, so their leading bits are a logarithmic scale.
  PLESIO_INLINE uint32_t cell(Scalar key) const {
    return larger(static_cast<int32_t>(high_word(key) >> shift) - first_cell, 0);
  }

  /// For a key up to the last edge. It passes at most one edge of its cell.
  PLESIO_INLINE int32_t least_slot(Scalar key) const {
    const Cell own = cells[cell(key)];
    return own.first_slot + static_cast<int32_t>(key >= own.next_edge);
  }

  PLESIO_INLINE int32_t slot(Scalar key) const {
    const int32_t found = least_slot(key);
    if (!is_crowded || key < edges[found]) return found;
    return partition_point(found, cells[cell(key) + 1].first_slot,
                           [&](int32_t e) { return edges[e] <= key; });
  }

  const Scalar* edges;  // Squared.
  int32_t slots;        // As many as edges.
  const Cell* cells;
  int shift;
  int32_t first_cell;
  bool is_crowded;  // Some cell holds several edges.
};

/// Returns the cells of `bins`: the widest that part all edges, since a GPU's lanes then read few
/// cache lines, but no more than some for each edge.
template <class Scalar>
auto plan_cells(Bins<Scalar>& bins, const std::vector<Scalar>& edges) {
  const int64_t most_cells = std::min<int64_t>(32 * std::ssize(edges), 1 << 22);
  const auto positive = std::ranges::upper_bound(edges, Scalar{0});
  const uint32_t low = high_word(positive == edges.end() ? edges.back() : *positive);
  const uint32_t high = high_word(edges.back());
  const auto is_crowded = [&](int shift) {
    return std::adjacent_find(positive, edges.end(), [&](Scalar a, Scalar b) {
             return high_word(a) >> shift == high_word(b) >> shift;
           }) != edges.end();
  };
  bins.shift = 0;
  while ((high >> bins.shift) - (low >> bins.shift) > most_cells) ++bins.shift;
  while (bins.shift < 30 && !is_crowded(bins.shift + 1)) ++bins.shift;
  bins.is_crowded = is_crowded(bins.shift);
  bins.first_cell = static_cast<int32_t>(low >> bins.shift) - 1;

  // An edge at zero lies below every key, and any other below the keys of all later cells.
  std::vector<typename Bins<Scalar>::Cell> cells(bins.cell(edges.back()) + 2);
  for (const Scalar edge : edges) ++cells[edge == 0 ? 0 : bins.cell(edge) + 1].first_slot;
  int32_t reached = 0;
  for (auto& cell : cells) {
    reached += cell.first_slot;
    cell = {reached < bins.slots ? edges[reached] : infinity<Scalar>, reached};
  }
  return cells;
}

}  // namespace plesio::detail::clusters
