#include "runtime/short_cell.hpp"

#include <gtest/gtest.h>

#include "support/environment.hpp"
#include "support/random.hpp"

namespace plesio::test {
namespace {

using detail::CellGeometry;
using detail::ShortCell;

CellGeometry geometry_of(const Cell& cell) {
  return detail::check_cell("test", cell, detail::Element::float64, 3);
}

/// A slab, a plane's cell or a whole one, with sides of many lengths, sheared many times.
Cell random_cell(Random& random) {
  Cell cell{.periodic = {true, true, true}};
  const int dimensions = random.pick({2, 3, 3, 3});
  if (dimensions == 2 || random.one_in(3))
    cell.periodic[dimensions == 2 ? 2 : random.below(3)] = false;
  for (int axis = 0; axis < dimensions; ++axis) {
    const double side = random.pick({1.0, 1.0, -1.0, 0.1, 7.0});
    for (int c = 0; c < dimensions; ++c)
      cell.vectors[axis][c] = side * (c == axis ? 1 : 0.8 * random.uniform() - 0.4);
  }
  for (int round = 0; round < 8; ++round) {
    const auto axis = random.below(3);
    const auto other = random.below(3);
    if (axis == other || !cell.periodic[axis] || !cell.periodic[other]) continue;
    const auto times = static_cast<double>(random.below(11) - 5);
    for (int c = 0; c < 3; ++c) cell.vectors[axis][c] += times * cell.vectors[other][c];
  }
  return cell;
}

/// Integer matrices that are each other's inverse are unimodular.
void expect_same_lattice(const CellGeometry& given, const ShortCell& cell) {
  for (int k = 0; k < 3; ++k) {
    const Shift unit{k == 0, k == 1, k == 2};
    const Shift row = cell.basis.to_given(unit);
    const Vector3<double> back = cell.basis.to_short({1.0 * row.x, 1.0 * row.y, 1.0 * row.z});
    EXPECT_EQ(detail::nearest_shift(back), unit);
    EXPECT_EQ(cell.geometry.is_periodic(k), given.is_periodic(k));
    EXPECT_TRUE(given.is_periodic(k) || row == unit);
    const Vector3<double> error =
        detail::minus(given.lattice.translation(row), cell.geometry.lattice.vectors[k]);
    EXPECT_LE(detail::length(error), 0x1p-53 * cell.vector_error(given, k));
  }
}

void expect_shortest(const CellGeometry& cell) {
  for (int code = 0; code < 7 * 7 * 7; ++code) {
    const int counts[3] = {code % 7 - 3, code / 7 % 7 - 3, code / 49 - 3};
    const double other =
        detail::length(cell.lattice.translation({counts[0], counts[1], counts[2]}));
    for (int k = 0; k < 3; ++k) {
      EXPECT_TRUE(counts[k] != 1 || detail::length(cell.lattice.vectors[k]) <= other * (1 + 1e-6));
    }
  }
}

TEST(ShortCell, IsTheShortestBasisOfTheSameLattice) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(500) && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    const CellGeometry given = geometry_of(random_cell(random));
    const ShortCell cell = shorten(given);
    expect_same_lattice(given, cell);
    if (cell.basis.is_skewed) expect_shortest(cell.geometry);
    for (int k = 0; k < 3; ++k)
      EXPECT_LT(detail::length(cell.geometry.lattice.vectors[k]), 16 * cell.geometry.widths[k]);
  }
}

TEST(ShortCell, FindsTheCube) {
  const ShortCell cell = shorten(geometry_of(Cell::triclinic({4, 0, 0}, {76, 4, 0}, {0, 76, 4})));
  EXPECT_TRUE(cell.basis.is_skewed);
  EXPECT_EQ(cell.basis.to_given({0, 0, 1}), (Shift{361, -19, 1}));
  for (const double width : cell.geometry.widths) EXPECT_EQ(width, 4);
}

TEST(ShortCell, LeavesUsualCellsAlone) {
  for (const Cell& cell : {Cell::open(), Cell::orthorhombic(1, 1000, 0.01),
                           Cell::triclinic({0, 2, 2}, {2, 0, 2}, {2, 2, 0}),
                           Cell::triclinic({1, 0, 0}, {0.6, 1, 0}, {-0.6, 0.6, 1}),
                           Cell::oblique({2, 0}, {-1, 1.7})}) {
    EXPECT_FALSE(shorten(geometry_of(cell)).basis.is_skewed);
  }
}

}  // namespace
}  // namespace plesio::test
