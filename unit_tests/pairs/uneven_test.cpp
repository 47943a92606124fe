// Systems that a plain grid would serve badly: many scales, vast spaces and skewed cells.
#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "pairs/harness/check.hpp"
#include "pairs/harness/reference.hpp"
#include "support/environment.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

template <class Body>
void for_each_seed(int cases, const Body& body) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(cases); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    body(random);
    if (testing::Test::HasFailure()) return;
  }
}

PairOptions any_layout(Random& random) {
  return {
      .half = random.one_in(3), .layout = random.pick(all_layouts), .sort_rows = random.one_in(3)};
}

constexpr int first_rows = 40;

/// For a scene whose whole reference would take too long.
void expect_exact_first_rows(Scene scene, const PairOptions& options) {
  std::vector<Found> entries = expect_one_order(scene, options);
  std::erase_if(entries, [](const Found& pair) { return pair.i >= first_rows; });
  scene.owned = first_rows;
  EXPECT_TRUE(same_pairs(sorted(entries), reference_pairs(scene, options)));
}

/// A cusp: each radius is in proportion to the distance from a center, over some decades.
void add_cusp(Random& random, int count, Scene& scene) {
  const double decades = random.pick({4.0, 9.0});
  const Triple center = {count < 1000 ? random.pick({0.0, 0.3}) : 0, 0, 0};
  for (int i = 0; i < count; ++i) {
    const double scale = std::pow(10, -decades * random.uniform());
    Triple position = center;
    for (int c = 0; c < scene.dimensions; ++c) position[c] += scale * between(random, -1, 1);
    scene.positions.push_back(position);
    scene.radii.push_back(random.one_in(30) ? 0 : scale * between(random, 0.2, 0.5));
  }
}

TEST(UnevenPairs, RadiiOfManyScales) {
  for_each_seed(30, [](Random& random) {
    Scene scene{.dimensions = random.pick({1, 2, 3, 3}), .is_double = random.one_in(2)};
    const auto any_cell = [&] {
      return random.one_in(2) ? Cell{} : random_cell(random, 1, scene.dimensions);
    };
    if (random.one_in(3)) {
      scene.offsets = {0};
      for (const int count : {170, 0, 3, 150}) {
        add_cusp(random, count, scene);
        scene.offsets.push_back(scene.size());
        scene.cells.push_back(any_cell());
      }
    } else {
      scene.cell = any_cell();
      add_cusp(random, random.pick({256, 400}), scene);
      if (!scene.cell.is_periodic() && random.one_in(2)) scene.positions[5][0] = -1e30;
    }
    PairOptions options = any_layout(random);
    options.radii =
        random.pick({Radii::sum, Radii::larger, options.half ? Radii::sum : Radii::own});
    options.relative_skin = random.pick({0.0, 0.2});
    if (random.one_in(4)) scene.owned = 100;
    EXPECT_FALSE(expect_exact(scene, options).empty());
  });
}

// Deep enough for several levels of nodes, and for the kernels that fill a GPU.
TEST(UnevenPairs, EnoughToFillAGpu) {
  int number = first_seed();
  for_each_seed(on_device() ? 18 : 6, [&](Random& random) {
    Scene scene{.is_double = number % 2 == 1};
    PairOptions options{.radii = random.pick({Radii::larger, Radii::sum, Radii::own}),
                        .layout = all_layouts[number % 3]};
    options.half = options.radii != Radii::own && random.one_in(3);
    add_cusp(random, 40'000, scene);
    for (int i = 0; i < scene.size(); ++i) {  // So that no row holds the whole center.
      const auto [x, y, z] = scene.positions[i];
      scene.radii[i] = std::min(scene.radii[i], std::hypot(x, y, z)) / 4;
    }
    if (number++ / 3 % 2 == 1) {
      scene.offsets = {0, 30'005, scene.size()};
      scene.cells = {random_cell(random, 4, 3),
                     random_cell(random, 4, 3)};  // With the cusp on a corner.
    } else {
      const double far = scene.is_double ? DBL_MAX : FLT_MAX;
      for (int i = 0; i < 6; ++i) scene.positions[i] = {i < 3 ? -far : far, 0, 0};
    }
    expect_exact_first_rows(scene, options);
  });
}

// A GPU notes where the pairs of such rows are while it counts them. Rows among the large particles
// have more than it can note.
TEST(UnevenPairs, ManyRadiiOverSeveralOctaves) {
  constexpr int count = 40'000;
  Random random(3);
  Scene scene{.cell = Cell::orthorhombic(50, 50, 50), .owned = count - 1000};
  for (int i = 0; i < count; ++i) {
    scene.positions.push_back(
        in_cell(scene.cell, {random.uniform(), random.uniform(), random.uniform()}));
    const int rank = i % first_rows * (count / first_rows) + i / first_rows;
    const double share = (rank + 1.0) / count;
    scene.radii.push_back(std::min(1.1 / std::cbrt(share), 12.0));
  }
  for (const RowLayout layout : all_layouts) {
    scene.is_double = layout == RowLayout::row_major;
    const PairOptions options{
        .radii = Radii::sum, .half = layout != RowLayout::compressed, .layout = layout};
    expect_exact_first_rows(scene, options);
  }
}

TEST(UnevenPairs, AFewSmallRadii) {
  Random random(1);
  Scene scene = gas(random, 500);
  scene.radii.assign(500, 1.5);
  for (int k = 0; k < 7; ++k) scene.radii[k] = 0.5 / (1 << k);
  EXPECT_FALSE(expect_exact(scene, {.radii = Radii::larger}).empty());
}

TEST(UnevenPairs, ARareTypeWithALongCutoff) {
  Random random(1);
  Scene scene = gas(random, 600);
  scene.types.assign(600, 1);
  scene.types[17] = 0;
  scene.types[400] = scene.types[401] = 2;
  const PairOptions options{
      .type_cutoffs = {{0, 9, 2, 1}, {9, 1, 4, 1}, {2, 4, 0.5, 1}, {1, 1, 1, 20}}};
  EXPECT_FALSE(expect_exact(scene, options).empty());
}

// Its pencils are as fine as rounding allows, so a box of others must not search them.
TEST(UnevenPairs, ATypeThatReachesNothing) {
  Random random(1);
  Scene scene = gas(random, 600);
  scene.is_double = true;
  for (int i = 0; i < 600; ++i) scene.types.push_back(i % 2);
  EXPECT_FALSE(expect_exact(scene, {.type_cutoffs = {{3, 0}, {0, 0}}}).empty());
}

// The crowd's types hardly reach each other, and some of them share a bit in the tree.
TEST(UnevenPairs, ACrowdOfTypesWithShortCutoffs) {
  for_each_seed(4, [](Random& random) {
    constexpr int types = 27, sparse = 1;
    Scene scene = gas(random, 300);
    scene.is_double = random.one_in(2);
    if (random.one_in(2)) scene.cell = {};
    scene.types.assign(300, sparse);
    for (int k = 0; k < 4500; ++k) {
      scene.positions.push_back(
          {0.2 * random.uniform(), 0.2 * random.uniform(), 0.2 * random.uniform()});
      scene.types.push_back(random.pick({0, 0, 2, 25}));
    }
    for (int i = 0; i < first_rows; i += 2) {
      std::swap(scene.positions[i], scene.positions[300 + i]);
      std::swap(scene.types[i], scene.types[300 + i]);
    }
    PairOptions options{.half = random.one_in(2)};
    auto& table = options.type_cutoffs;
    table.assign(types, std::vector<double>(types, 0));
    for (int type = 0; type < types; ++type) table[type][sparse] = table[sparse][type] = 1.5;
    table[0][25] = table[25][0] = 0.02;
    table[2][2] = 0.01;
    expect_exact_first_rows(scene, options);
  });
}

/// Clumps anywhere in the cell, and on its faces and corners. One axis may stay short.
void add_droplets(Random& random, const Cell& cell, Scene& scene) {
  for (int droplets = random.pick({1, 2, 40}), left = 120; left > 0;) {
    const auto along = [&] { return random.pick({0.0, 1.0, 0.5, -2.0, random.uniform()}); };
    const Triple center = in_cell(cell, {along(), along(), along()});
    for (int k = 0; k < 120 / droplets; ++k, --left) {
      Triple position = center;
      for (int c = 0; c < scene.dimensions; ++c) position[c] += between(random, -2, 2);
      scene.positions.push_back(position);
    }
  }
}

TEST(UnevenPairs, DropletsInAVastSpace) {
  for_each_seed(60, [](Random& random) {
    Scene scene{.dimensions = random.pick({2, 3, 3}), .is_double = !random.one_in(3)};
    const double side = scene.is_double ? random.pick({2e4, 1e7, 1e11}) : 2e4;
    scene.offsets = {0};
    for (int left = random.pick({1, 1, 3}); left > 0; --left) {
      Cell cell = random_cell(random, side, scene.dimensions);
      if (side < 1e8 && random.one_in(2)) {
        cell = Cell::orthorhombic(side, 3, scene.dimensions == 3 ? side : 0, cell.periodic);
      }
      add_droplets(random, cell, scene);
      scene.offsets.push_back(scene.size());
      scene.cells.push_back(cell);
    }
    PairOptions options = any_layout(random);
    options.cutoff = 2;
    options.skin = random.pick({0.0, 0.3});
    EXPECT_FALSE(expect_exact(scene, options).empty());
  });
}

// The rounding of a shift is far longer than the reach, and makes pairs of its own.
TEST(UnevenPairs, AClumpNarrowerThanAFloatCellsRounding) {
  for_each_seed(40, [](Random& random) {
    Scene scene{.dimensions = random.pick({2, 3, 3}), .is_double = false};
    const Cell cell = random_cell(random, 1, scene.dimensions);
    scene.cell = random.one_in(4) ? skewed(random, cell, 2) : cell;
    const double width = random.pick({1e-6, 1e-7, 1e-10});
    const auto anywhere = [&] { return random.uniform(); };
    const auto whole_cells = [&] { return random.pick({0.0, 0.0, 1.0, -1.0, 30.0}); };
    const int strays = random.pick({4, 40, 1000});
    for (int i = 0; i < 300; ++i) {
      Triple position = {};
      if (random.one_in(strays)) position = in_cell(cell, {whole_cells(), whole_cells(), 0});
      if (random.one_in(30)) position = in_cell(cell, {anywhere(), anywhere(), anywhere()});
      for (int c = 0; c < 3; ++c)
        position[c] = c < scene.dimensions ? position[c] + between(random, -width, width) : 0;
      scene.positions.push_back(position);
    }
    PairOptions options = any_layout(random);
    const double reach = width / 3;
    if (random.one_in(2)) {
      options.cutoff = reach;
    } else if (random.one_in(2)) {
      options.radii = Radii::larger;
      for (int i = 0; i < 300; ++i) scene.radii.push_back(reach * random.uniform());
    } else {
      options.type_cutoffs = {{reach, reach / 2}, {reach / 2, 0}};
      for (int i = 0; i < 300; ++i) scene.types.push_back(i % 2);
    }
    EXPECT_FALSE(expect_exact(scene, options).empty());
  });
}

TEST(UnevenPairs, AtomsEscapeToAnyDistance) {
  Random random(1);
  for (const double far : {1e5, 1e9, 1e30, 1.7e308}) {
    Scene scene = gas(random, 200);
    scene.cell.periodic = {false, far == 1e9, false};
    scene.positions[0] = {far, 1, -far};
    scene.positions[1] = {far, 1.5, -far};
    scene.positions[2] = {-far, 0, 0};
    scene.is_double = far != 1e30;
    EXPECT_EQ(expect_exact(scene, {.cutoff = 1.5}).at(0).j, 1);
  }
}

TEST(UnevenPairs, ASkewedCellHasTheCubesPairs) {
  Random random(1);
  Scene scene = gas(random, 8);
  for (Triple& position : scene.positions) {
    for (double& x : position) x = std::round(128 * x) / 64;  // So that no sum is rounded.
  }
  const auto displacements = [&](const Cell& cell) {
    scene.cell = cell;
    std::vector<Found> pairs = expect_exact(scene, {.cutoff = 5, .sort_rows = true});
    for (Found& pair : pairs) pair.shift = {};
    return sorted(pairs);
  };
  EXPECT_TRUE(same_pairs(displacements(Cell::triclinic({4, 0, 0}, {76, 4, 0}, {0, 76, 4})),
                         displacements(Cell::orthorhombic(4, 4, 4))));
}

TEST(UnevenPairs, SkewedCells) {
  for_each_seed(40, [](Random& random) {
    Scene scene{.dimensions = random.pick({2, 3, 3}), .is_double = random.one_in(2)};
    const Cell cell = random_cell(random, random.pick({1.0, 3.0}), scene.dimensions);
    add_particles(random, cell, random.pick({1, 6}), scene);
    scene.cell = skewed(random, cell, 2);
    PairOptions options = any_layout(random);
    options.cutoff = 1.5;
    options.skin = random.pick({0.0, 0.3});
    expect_exact(scene, options);
  });
}

TEST(UnevenPairs, ABondInASmallCell) {
  const Scene scene{.positions = {{0, 0, 0}, {1, 0, 0}},
                    .cell = Cell::orthorhombic(4, 0, 0, {true, false, false}),
                    .excluded = {{0, 1}},
                    .excluded_shifts = {{0, 0, 0}}};
  const Found left{0, 1, {-1, 0, 0}, {-3, 0, 0}, 9};
  EXPECT_TRUE(same_pairs(expect_exact(scene, {.cutoff = 3.5, .half = true}), {left}));
}

}  // namespace
}  // namespace plesio::test
