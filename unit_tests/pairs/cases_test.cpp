// Small inputs that other libraries got wrong, and extreme ones.
#include <gtest/gtest.h>

#include "pairs/harness/check.hpp"
#include "pairs/harness/runner.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

TEST(PairCases, CutoffAboveHalfTheCell) {
  const Scene scene{.positions = {{0, 0, 0}},
                    .cell = Cell::triclinic({0, 2, 2}, {2, 0, 2}, {2, 2, 0})};
  expect_count(scene, {.cutoff = 3}, 12);
  expect_count(scene, {.cutoff = 3, .half = true}, 6);
}

TEST(PairCases, SlabWithAZeroVector) {
  const Scene scene{.positions = {{0, 0, 0}},
                    .cell = Cell::orthorhombic(2, 3, 0, {true, true, false})};
  expect_count(scene, {.cutoff = 4.5}, 10);
  expect_count(scene, {.cutoff = 4.5, .half = true}, 5);
}

TEST(PairCases, OpenAxesHaveNoImagesAndNoWalls) {
  const Cell open = Cell::orthorhombic(1, 1, 1, {false, false, false});
  expect_count({.positions = {{0, 0, 0}, {2.5, 0, 0}}, .cell = open}, {.cutoff = 3, .half = true},
               1);
  const Cell box = Cell::orthorhombic(4, 4, 4, {false, false, false});
  expect_count({.positions = {{-0.1, 0, 0}, {0.2, 0, 0}}, .cell = box},
               {.cutoff = 0.5, .half = true}, 1);
}

TEST(PairCases, CoincidentAtoms) {
  const Scene scene{.positions = {{1, 2, 3}, {1, 2, 3}}};
  expect_count(scene, {.cutoff = 1, .half = true}, 1);
  expect_count(scene, {.cutoff = 0, .half = true}, 1);
  expect_count(scene, {.cutoff = 0, .strict = true}, 0);
}

TEST(PairCases, NoParticlesOrNoRows) {
  expect_count({}, {.cutoff = 1}, 0);
  expect_count({.cell = Cell::orthorhombic(1, 1, 1)}, {.cutoff = 1, .sort_rows = true}, 0);
  expect_count({.offsets = {0}}, {.cutoff = 1}, 0);
  expect_count({.positions = {{0, 0, 0}, {0, 0, 0}}, .owned = 0}, {.cutoff = 1}, 0);
}

TEST(PairCases, LatticeWithEveryPairOnTheCutoff) {
  Scene scene{.cell = Cell::orthorhombic(6, 6, 6)};
  for (int i = 0; i < 216; ++i) {
    const int row = i / 6 % 6;
    const int layer = i / 36;
    scene.positions.push_back({i % 6 - 12.0, row + 600.0, layer * 7.0});
  }
  expect_count(scene, {.cutoff = 1}, 216 * 6);
  expect_count(scene, {.cutoff = 1, .strict = true}, 0);
  expect_count(scene, {.cutoff = 2, .skin = 1, .strict = true}, 216 * 26);
}

TEST(PairCases, CutoffOfManyCells) {
  const Scene scene{.positions = {{0, 0, 0}, {0.5, 0.5, 0.5}}, .cell = Cell::orthorhombic(1, 1, 1)};
  for (const RowLayout layout : all_layouts) {
    EXPECT_GT(expect_exact(scene, {.cutoff = 6, .layout = layout, .sort_rows = true}).size(),
              3000U);
  }
  const Scene chain{.positions = {{0, 0, 0}},
                    .cell = Cell::orthorhombic(0, 0, 1, {false, false, true})};
  expect_count(chain, {.cutoff = 500}, 1000);
}

TEST(PairCases, RowsLongerThanAnyBuffer) {
  expect_count({.positions = std::vector<Triple>(210)}, {.cutoff = 1, .half = true}, 210 * 209 / 2);
  Scene star{.positions = std::vector<Triple>(700), .owned = 3};
  expect_count(star, {.cutoff = 1}, 3 * 699);
}

TEST(PairCases, AnyScaleOfLength) {
  Random random(1);
  const Scene unit = gas(random, 60);
  for (const double scale : {1e-120, 1e-18, 1e-10, 1e16, 1e120}) {
    Scene scene = unit;
    scene.is_double = scale < 1e-30 || scale > 1e30;
    scene.cell = {};
    for (Triple& position : scene.positions) {
      for (double& x : position) x *= scale;
    }
    EXPECT_GT(expect_exact(scene, {.cutoff = 1.5 * scale}).size(), 300U) << scale;
  }
}

TEST(PairCases, FarApartCostsAboutALiquidsMemory) {
  Random random(2);
  Scene liquid = gas(random, 600);
  liquid.cell = {};
  const PairOptions options{.cutoff = 1.5};
  const auto bytes_for = [&](const Scene& scene) {
    const auto list = make_list(options, scene.is_double);
    list->build(scene);
    return static_cast<double>(list->bytes());
  };

  const double most_bytes = (on_portable_gpu() ? 1.6 : 1.5) * bytes_for(liquid);
  for (const double far : {1e3, 1e5, 1e9, 1e30}) {
    for (const int moved : {1, 300}) {
      for (const bool is_double : {false, true}) {
        SCOPED_TRACE(testing::Message() << moved << " moved by " << far);
        if (moved > 1 && far > (is_double ? 1e9 : 1e5)) continue;  // They would coincide.
        Scene scene = liquid;
        scene.is_double = is_double;
        for (int i = 0; i < moved; ++i) {
          for (double& x : scene.positions[i]) x += far;
        }
        if (far < 1e9 || (is_double && far < 1e30)) {
          Scene boxed = scene;
          boxed.cell = Cell::orthorhombic(3 * far, 3 * far, 3 * far);
          expect_exact(boxed, options);
          EXPECT_LT(bytes_for(boxed), most_bytes);
        }
        expect_exact(scene, options);
        EXPECT_LT(bytes_for(scene), most_bytes);
      }
    }
  }
}

TEST(PairCases, AnAtomLeavesASlab) {
  Random random(3);
  Scene scene = gas(random, 200);
  scene.cell.periodic[2] = false;
  scene.positions[7][2] = -1e30;
  EXPECT_GT(expect_exact(scene, {.cutoff = 1.5}).size(), 1000U);
}

}  // namespace
}  // namespace plesio::test
