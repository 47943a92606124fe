// Gives a problem's lattice other vectors.
#pragma once

#include "points/harness/problem.hpp"
#include "support/random.hpp"

namespace plesio::test {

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
