// Random cells, other vectors for a problem's lattice, and other cells for its points.
#pragma once

#include <utility>

#include "points/harness/problem.hpp"
#include "support/random.hpp"

namespace plesio::test {

/// Moves each row by up to `most` whole cells along each periodic axis.
inline void unwrap(Rows& rows, const Cell& cell, int most, Random& random) {
  for (int64_t row = 0; row < rows.size(); ++row) {
    for (int axis = 0; axis < 3; ++axis) {
      const auto cells =
          static_cast<double>(cell.periodic[axis] ? random.below(2 * most + 1) - most : 0);
      for (int c = 0; c < rows.dimensions; ++c) rows.at(row, c) += cells * cell.vectors[axis][c];
    }
  }
}

/// Tilted, reflected or left-handed, with at least one periodic axis.
inline Cell random_cell(Random& random, int dimensions, double side) {
  Cell cell;
  const double tilt = random.pick({0.0, 0.25, 0.4});
  for (int axis = 0; axis < dimensions; ++axis) {
    for (int c = 0; c < dimensions; ++c)
      cell.vectors[axis][c] = side * tilt * random.pick({-1.0, 0.0, 0.5, 1.0});
    cell.vectors[axis][axis] = side * random.pick({1.0, 1.0, -1.0, 1.5});
    cell.periodic[axis] = !random.one_in(4);
  }
  cell.periodic[random.below(dimensions)] = true;
  if (dimensions > 1 && random.one_in(2)) std::swap(cell.vectors[0], cell.vectors[1]);
  return cell;
}

/// Adds `times` vector `other` to vector `axis`, and notes the way back for the reference.
inline void shear(Problem& problem, int axis, int other, int times) {
  for (int c = 0; c < 3; ++c) {
    problem.cell.vectors[axis][c] += times * problem.cell.vectors[other][c];
    problem.unskew[c][other] -= times * problem.unskew[c][axis];
  }
}

/// Random shears between periodic axes, until their sizes multiply to about `most`.
inline void skew(Problem& problem, int most, Random& random) {
  for (int tries = 0; tries < 30 && most > 1; ++tries) {
    const auto axis = static_cast<int>(random.below(3));
    const auto other = static_cast<int>(random.below(3));
    if (axis == other || !problem.cell.periodic[axis] || !problem.cell.periodic[other]) continue;
    const auto times = static_cast<int>(1 + random.below(random.one_in(2) ? 2 : most));
    shear(problem, axis, other, random.one_in(2) ? times : -times);
    most /= times + 1;
  }
}

}  // namespace plesio::test
