#pragma once

#include <array>

#include "points/harness/problem.hpp"
#include "support/random.hpp"

namespace plesio::test {

/// For points in the unit cube: the cube, a tilted cell, a slab, and a tilted wire.
inline constexpr std::array periodic_cells = {
    Cell::orthorhombic(1, 1, 1), Cell::triclinic({0.25, 1, 0}, {1, 0, 0}, {0.4, -0.25, 1}),
    Cell::orthorhombic(1, 1, 1, {true, false, true}),
    Cell::triclinic({}, {0.8, 0.6, 0.2}, {}, {false, true, false})};

/// Moves each row by up to `most` whole cells along each periodic axis.
inline void unwrap(Rows& rows, const Cell& cell, int most, Random& random) {
  for (int64_t row = 0; row < rows.size(); ++row) {
    for (int axis = 0; axis < 3; ++axis) {
      if (!cell.periodic[axis]) continue;
      const auto cells = static_cast<double>(random.below(2 * most + 1) - most);
      for (int c = 0; c < rows.dimensions; ++c) rows.at(row, c) += cells * cell.vectors[axis][c];
    }
  }
}

}  // namespace plesio::test
