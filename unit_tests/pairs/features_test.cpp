#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "pairs/harness/check.hpp"
#include "pairs/harness/reference.hpp"
#include "pairs/harness/runner.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

TEST(PairFeatures, RadiiAtARatioOf100) {
  Random random(1);
  Scene scene = gas(random, 1500);
  for (int i = 0; i < scene.size(); ++i) scene.radii.push_back(i % 500 == 7 ? 8 : 0.08);
  for (const RowLayout layout : all_layouts) {
    scene.is_double = layout == RowLayout::row_major;
    const Radii radii = layout == RowLayout::compressed ? Radii::larger : Radii::sum;
    EXPECT_GT(expect_exact(scene, {.radii = radii, .layout = layout}).size(), 10'000U);
  }
}

TEST(PairFeatures, ColloidsInASolvent) {
  Random random(2);
  Scene scene = gas(random, 1000);
  for (int i = 0; i < scene.size(); ++i) scene.types.push_back(i % 400 == 3 ? 1 : 0);
  const PairOptions options{.type_cutoffs = {{0.1, 5.05}, {5.05, 10}}, .half = true};
  EXPECT_GT(expect_exact(scene, options).size(), 1500U);
}

TEST(PairFeatures, ExcludedPairsLoseEveryImage) {
  const Scene scene{.positions = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}},
                    .cell = Cell::orthorhombic(3, 9, 9),
                    .excluded = {{1, 0}, {0, 1}}};
  expect_count(scene, {.cutoff = 2, .half = true}, 4);
}

TEST(PairFeatures, StructuresDoNotSeeEachOther) {
  const Scene scene{
      .positions = std::vector<Triple>(4),
      .offsets = {0, 2, 2, 3, 4},
      .cells = {Cell::open(), Cell::orthorhombic(1, 1, 1), Cell::orthorhombic(1, 1, 1),
                Cell::orthorhombic(1, 1, 1, {false, true, false})}};
  expect_count(scene, {.cutoff = 1}, 2 + 6 + 2);
}

TEST(PairFeatures, ShiftsAreStoredOnlyWhenAmbiguous) {
  Random random(3);
  const Scene scene = gas(random, 64);
  for (const double skin : {0.1, 0.5}) {
    const auto list = make_list({.cutoff = 1.5, .skin = skin});
    list->build(scene);
    EXPECT_EQ(list->stores_shifts(), skin == 0.5);
  }
}

TEST(PairFeatures, StorageGrowsAndShrinksWithTheSystem) {
  for (const Backend backend : backends()) {
    for (const RowLayout layout : all_layouts) {
      Random random(4);
      const PairOptions options{.cutoff = 1.2, .layout = layout, .backend = backend};
      const auto list = make_list(options);
      for (const auto& [count, scale] : {std::pair{200, 1.0},
                                         {200, 0.3},
                                         {0, 1.0},
                                         {90, 1.0},
                                         {90, 1.0},
                                         {300, 0.5},
                                         {2, 0.1}}) {
        Scene scene = gas(random, count);
        scene.cell = {};
        for (Triple& position : scene.positions) position[0] *= scale;
        list->build(scene);
        EXPECT_TRUE(same_pairs(sorted(list->entries(scene)), reference_pairs(scene, options)));
      }
    }
  }
}

/// One of two ranks that split a periodic cube along x: its own particles, then all other images.
Scene rank_of(const Scene& whole, int rank) {
  const double side = whole.cell.vectors[0][0];
  Scene local;
  for (const bool owned : {true, false}) {
    for (int i = 0; i < whole.size(); ++i) {
      for (int image = 0; image < 27; ++image) {
        const int shift[3] = {image / 9 - 1, image / 3 % 3 - 1, image % 3 - 1};
        Triple position = whole.positions[i];
        if ((image == 13 && (position[0] < side / 2) == (rank == 0)) != owned) continue;
        for (int c = 0; c < 3; ++c) position[c] += shift[c] * side;
        local.positions.push_back(position);
        local.ids.push_back(i);
      }
    }
    if (owned) local.owned = local.size();
  }
  return local;
}

TEST(PairFeatures, NewtonKeepsEachPairOnOneRank) {
  using IdPairs = std::vector<std::pair<std::int64_t, std::int64_t>>;
  Random random(5);
  Scene whole = gas(random, 27);
  // Each particle then meets its own ghosts, and ghosts further out stay out of reach.
  for (Triple& position : whole.positions) {
    for (double& x : position) x = 0.1 + x * 0.9;
  }
  const double cutoff = 3.1;

  IdPairs expected;
  for (const Found& pair : reference_pairs(whole, {.cutoff = cutoff, .half = true})) {
    expected.emplace_back(pair.i, pair.j);
  }
  IdPairs once;
  std::size_t ends_without_newton = 0;
  for (const int rank : {0, 1}) {
    Scene local = rank_of(whole, rank);
    for (const Found& pair :
         expect_exact(local, {.cutoff = cutoff, .half = true, .newton = true})) {
      once.emplace_back(std::minmax(local.ids[pair.i], local.ids[pair.j]));
    }
    local.ids.clear();
    for (const Found& pair : expect_exact(local, {.cutoff = cutoff, .half = true})) {
      ends_without_newton += pair.j < local.owned ? 2 : 1;
    }
  }
  std::ranges::sort(once);
  EXPECT_EQ(once, expected);
  EXPECT_EQ(ends_without_newton, 2 * expected.size());
}

}  // namespace
}  // namespace plesio::test
