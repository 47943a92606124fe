// Lists that outlast motion.
#include <gtest/gtest.h>

#include <cmath>

#include "pairs/harness/check.hpp"
#include "pairs/harness/reference.hpp"
#include "pairs/harness/runner.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

std::vector<Found> fresh_pairs(const Scene& scene, PairOptions options) {
  options.skin = options.relative_skin = 0;
  return reference_pairs(scene, options);
}

void add(Triple& position, const Triple& step, double scale = 1) {
  for (int c = 0; c < 3; ++c) position[c] += scale * step[c];
}

// Each particle flies 0.02 a step through a box that shrinks by 0.1% a step, and is wrapped. After
// n steps the skin of 0.3 has lost 0.04 n to motion and 0.0018 n to the box: it lasts for 7 steps.
TEST(Skin, RebuildsEveryEighthStepInAShrinkingBox) {
  for (const Backend backend : backends()) {
    for (const int count : {20, 150}) {
      Random random(count);
      Scene scene = gas(random, count);
      scene.is_double = count == 20;
      const PairOptions options{.cutoff = 1.5, .skin = 0.3, .half = true, .backend = backend};
      const auto list = make_list(options, scene.is_double);
      for (int step = 0; step < 60; ++step) {
        EXPECT_EQ(list->update(scene), step % 8 == 0) << "step " << step;
        ASSERT_TRUE(same_pairs(list->pairs_in_reach(scene), fresh_pairs(scene, options)));

        const double side = scene.cell.vectors[0][0] * 0.999;
        scene.cell = Cell::orthorhombic(side, side, side);
        for (int i = 0; i < count; ++i) {
          Triple& position = scene.positions[i];
          for (double& x : position) x *= 0.999;
          add(position, {0.6 * std::cos(i), 0.6 * std::sin(i), i % 2 == 0 ? 0.8 : -0.8}, 0.02);
          for (double& x : position) x -= side * std::floor(x / side);
        }
      }
      EXPECT_EQ(list->builds(), 8);
      EXPECT_EQ(list->stores_shifts(), count == 20);
    }
  }
}

/// Strains the cell and its particles, then moves, resizes and re-wraps each one.
void disturb(Random& random, Scene& scene, const Cell& strain) {
  for (Cell::Vector& v : scene.cell.vectors) add(v, in_cell(strain, v));
  for (Triple& position : scene.positions) {
    add(position, in_cell(strain, position));
    for (double& x : position) x += between(random, -0.02, 0.02);
    const auto axis = random.below(3);
    if (scene.cell.periodic[axis] && random.one_in(5)) {
      add(position, scene.cell.vectors[axis], random.pick({-2.0, -1.0, 1.0, 3.0}));
    }
  }
  for (double& radius : scene.radii) radius *= between(random, 0.98, 1.03);
}

TEST(Skin, MatchesAFreshListAlongRandomTrajectories) {
  constexpr int steps = 25;
  for (int seed = first_seed(); seed < first_seed() + random_cases(16); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    const int count = random.pick({4, 100});
    Scene scene{.cell = random_cell(random, 1.1 * std::cbrt(count), 3), .is_double = seed % 2 == 0};
    PairOptions options{.radii = random.pick({Radii::none, Radii::sum, Radii::larger}),
                        .skin = 0.4,
                        .half = random.one_in(2),
                        .layout = random.pick(all_layouts),
                        .backend = random.pick(backends())};
    if (options.radii == Radii::none) options.cutoff = 1.2;
    for (int i = 0; i < count; ++i) {
      scene.positions.push_back(
          in_cell(scene.cell, {random.uniform(), random.uniform(), random.uniform()}));
      if (options.radii != Radii::none) scene.radii.push_back(between(random, 0.1, 0.8));
    }
    Cell strain;
    for (Cell::Vector& row : strain.vectors) {
      for (double& x : row) x = between(random, -0.004, 0.004);
    }

    const auto list = make_list(options, scene.is_double);
    for (int step = 0; step < steps; ++step) {
      list->update(scene);
      ASSERT_TRUE(same_pairs(list->pairs_in_reach(scene), fresh_pairs(scene, options)));
      disturb(random, scene, strain);
    }
    EXPECT_LT(list->builds(), steps / 2);
  }
}

// Radii span a factor of 100, and each particle moves by 1% of its own radius a step.
TEST(Skin, ARelativeOneLetsEachParticleMoveByItsRadius) {
  for (const Radii radii : {Radii::sum, Radii::larger, Radii::own}) {
    for (const Backend backend : backends()) {
      Random random(7);
      Scene scene = gas(random, 120);
      scene.is_double = radii != Radii::larger;
      for (int i = 0; i < scene.size(); ++i)
        scene.radii.push_back(2 * std::pow(100, -random.uniform()));
      const PairOptions options{.radii = radii, .relative_skin = 0.25, .backend = backend};
      const auto list = make_list(options, scene.is_double);
      const int lasts = radii == Radii::sum ? 25 : 13;
      for (int step = 0; step < 30; ++step) {
        EXPECT_EQ(list->update(scene), step % lasts == 0) << "step " << step;
        ASSERT_TRUE(same_pairs(list->pairs_in_reach(scene), fresh_pairs(scene, options)));
        for (int i = 0; i < scene.size(); ++i) {
          add(scene.positions[i], {std::cos(i), std::sin(i), 0}, 0.0101 * scene.radii[i]);
        }
      }
    }
  }
}

TEST(Skin, OutlastsMotionAndWrappingInASkewedCell) {
  Random random(3);
  Scene scene = gas(random, 8);
  scene.cell = Cell::triclinic({2, 0, 0}, {14, 2, 0}, {0, 18, 2});
  const PairOptions options{.cutoff = 1.5, .skin = 0.5};
  const auto list = make_list(options);
  for (int step = 0; step < 6; ++step) {
    EXPECT_EQ(list->update(scene), step == 0);
    ASSERT_TRUE(same_pairs(list->pairs_in_reach(scene), fresh_pairs(scene, options)));
    for (Triple& position : scene.positions) add(position, {0, 0, between(random, 0, 0.04)});
    add(scene.positions[step], scene.cell.vectors[step % 3]);
  }
}

TEST(Skin, AnExcludedShiftMustFollowWrapping) {
  Scene scene{.positions = {{0, 0, 0}, {1, 0, 0}},
              .cell = Cell::orthorhombic(4, 4, 4),
              .excluded = {{0, 1}},
              .excluded_shifts = {{0, 0, 0}}};
  const PairOptions options{.cutoff = 3.5, .skin = 0.2};
  const auto list = make_list(options);
  list->build(scene);
  scene.positions[1][0] += 4;
  EXPECT_TRUE(list->needs_rebuild(scene));
  scene.excluded_shifts = {{-1, 0, 0}};
  EXPECT_FALSE(list->needs_rebuild(scene));
  EXPECT_TRUE(same_pairs(list->pairs_in_reach(scene), fresh_pairs(scene, options)));
}

TEST(Skin, NeedsRebuildSeesEveryKindOfChange) {
  const Scene built{.positions = {{0, 0, 0}, {1, 0, 0}, {3, 3, 3}},
                    .cell = Cell::orthorhombic(8, 8, 8),
                    .radii = {0.5, 0.5, 0.5}};
  const Scene typed{.positions = built.positions, .cell = built.cell, .types = {0, 1, 0}};
  for (const Backend backend : backends()) {
    const auto by_radii = make_list({.radii = Radii::sum, .skin = 0.2, .backend = backend});
    const auto by_types =
        make_list({.type_cutoffs = {{1, 1}, {1, 1}}, .skin = 0.2, .backend = backend});
    EXPECT_TRUE(by_radii->needs_rebuild(built));
    by_radii->build(built);
    by_types->build(typed);
    const auto stale_after = [&](const std::unique_ptr<AnyList>& list, const auto& change) {
      Scene scene = list == by_types ? typed : built;
      change(scene);
      return list->needs_rebuild(scene);
    };

    EXPECT_FALSE(stale_after(by_radii, [](Scene& s) { s.positions[2][1] += 0.09; }));
    EXPECT_TRUE(stale_after(by_radii, [](Scene& s) { s.positions[2][1] += 0.11; }));
    EXPECT_FALSE(stale_after(by_radii, [](Scene& s) { s.positions[2][1] -= 16; }));
    EXPECT_TRUE(stale_after(by_radii, [](Scene& s) { s.positions[2][1] = NAN; }));
    EXPECT_FALSE(stale_after(by_radii, [](Scene& s) { s.radii[0] = 0.1; }));
    EXPECT_FALSE(stale_after(by_radii, [](Scene& s) { s.radii[0] = 0.59; }));
    EXPECT_TRUE(stale_after(by_radii, [](Scene& s) { s.radii[0] = 0.61; }));
    EXPECT_FALSE(stale_after(by_radii, [](Scene& s) { s.cell.vectors[0][0] = 7.95; }));
    EXPECT_TRUE(stale_after(by_radii, [](Scene& s) { s.cell.vectors[0][0] = 6; }));
    EXPECT_TRUE(stale_after(by_radii, [](Scene& s) { s.cell.periodic[1] = false; }));
    EXPECT_TRUE(stale_after(by_radii, [](Scene& s) { s.owned = 2; }));
    EXPECT_TRUE(stale_after(by_types, [](Scene& s) { s.types[1] = 0; }));
    EXPECT_TRUE(stale_after(by_types, [](Scene& s) {
      s.positions.pop_back();
      s.types.pop_back();
    }));
    EXPECT_EQ(by_radii->builds(), 1);
  }
}

/// Updates one list through the scenes. Each alters the pairs, and must rebuild it once.
void expect_rebuilds(PairOptions options, const std::vector<Scene>& scenes) {
  for (const Backend backend : backends()) {
    options.backend = backend;
    const auto list = make_list(options);
    std::vector<Found> before;
    for (const Scene& scene : scenes) {
      const std::vector<Found> expected = fresh_pairs(scene, options);
      EXPECT_TRUE(expected != before) << "in build " << list->builds();
      EXPECT_TRUE(list->update(scene));
      EXPECT_FALSE(list->update(scene));
      EXPECT_TRUE(same_pairs(list->pairs_in_reach(scene), expected));
      before = expected;
    }
  }
}

TEST(Skin, SeesOtherExclusions) {
  const std::vector<Triple> x = {{0, 0, 0}, {1, 0, 0}, {0, 0, 0}};
  const auto without = [&](const std::vector<std::array<int, 2>>& excluded) {
    return Scene{.positions = x, .excluded = excluded};
  };
  // The third is the second after particles 0 and 2, which lie at one place, have swapped indices.
  expect_rebuilds({.cutoff = 1.2, .skin = 0.3, .half = true},
                  {without({}), without({{0, 1}}), without({{2, 1}}), without({{2, 0}}),
                   without({{0, 1}, {0, 1}, {0, 1}, {0, 1}, {0, 1}}),
                   without({{0, 1}, {0, 1}, {0, 1}, {0, 1}, {1, 2}}), without({})});
}

TEST(Skin, SeesOtherMoleculesAndRows) {
  const std::vector<Triple> x = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}};
  expect_rebuilds({.cutoff = 1.2, .skin = 0.3}, {{.positions = x, .molecules = {4, 4, 5}},
                                                 {.positions = x, .molecules = {4, 5, 5}},
                                                 {.positions = x},
                                                 {.positions = x, .rows = RowRange{1, 3}},
                                                 {.positions = x, .rows = RowRange{1, 2}}});
}

TEST(Skin, SeesOtherIds) {
  const auto with = [](const std::vector<std::int64_t>& ids) {
    return Scene{.positions = {{0, 0, 0}, {1, 0, 0}}, .owned = 1, .ids = ids};
  };
  expect_rebuilds({.cutoff = 1.2, .skin = 0.3, .half = true, .newton = true},
                  {with({0, 1}), with({0, 2}), with({std::int64_t{1} << 32, 2})});
}

TEST(Skin, SeesOtherOffsetsAndSwappedPlaces) {
  const std::vector<Triple> x = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}};
  const std::vector<Cell> open(2);
  expect_rebuilds({.cutoff = 1.2, .skin = 0.3},
                  {{.positions = x, .offsets = {0, 2, 3}, .cells = open},
                   {.positions = x, .offsets = {0, 1, 3}, .cells = open},
                   {.positions = x},
                   {.positions = {x[1], x[0], x[2]}}});
}

TEST(Skin, ReadingRefusesASystemThatIsPlainlyAnother) {
  const Scene built{.positions = {{0, 0, 0}, {1, 0, 0}},
                    .cell = Cell::orthorhombic(8, 8, 8),
                    .owned = 1,
                    .ids = {0, 1}};
  for (const Backend backend : backends()) {
    const auto list =
        make_list({.cutoff = 1.2, .skin = 0.3, .half = true, .newton = true, .backend = backend});
    list->build(built);
    const auto refuses = [&](const char* cause, const auto& change) {
      Scene scene = built;
      change(scene);
      return fails_with([&] { list->pairs_in_reach(scene); }, {"for_each_pair", cause}) &&
             fails_with([&] { list->entries(scene); }, {"view", cause});
    };
    EXPECT_TRUE(refuses("excluded pairs changed", [](Scene& s) { s.excluded = {{0, 1}}; }));
    EXPECT_TRUE(refuses("more than the skin", [](Scene& s) { s.cell.vectors[0][0] = 2; }));
    EXPECT_TRUE(refuses("need ids", [](Scene& s) { s.ids.clear(); }));
    EXPECT_TRUE(refuses("has radii", [](Scene& s) { s.radii = {1, 1}; }));
    EXPECT_TRUE(refuses("has types", [](Scene& s) { s.types = {0, 0}; }));
  }
}

TEST(Skin, WithoutOneAnyMotionCounts) {
  Scene scene{.positions = {{0, 0, 0}, {1, 0, 0}}};
  const auto list = make_list({.cutoff = 1});
  EXPECT_TRUE(list->update(scene));
  EXPECT_FALSE(list->update(scene));
  scene.positions[1][0] = std::nextafter(1.0, 2.0);
  EXPECT_TRUE(list->update(scene));
  EXPECT_TRUE(list->entries(scene).empty());
}

TEST(Skin, ABatchOutlastsMotionButNotANewCell) {
  Scene scene{.positions = {{0, 0, 0}, {1.05, 0, 0}, {0, 0, 0}, {0, 1.05, 0}},
              .offsets = {0, 2, 4},
              .cells = {Cell::orthorhombic(2, 2, 2), Cell::orthorhombic(5, 5, 5)}};
  const PairOptions options{.cutoff = 1, .skin = 0.2};
  const auto list = make_list(options);
  list->build(scene);
  scene.positions[1][0] = 4.97;
  scene.positions[3][1] = -4.03;
  EXPECT_FALSE(list->update(scene));
  EXPECT_TRUE(same_pairs(list->pairs_in_reach(scene), fresh_pairs(scene, options)));
  scene.cells[1].vectors[0][0] = 5.001;
  EXPECT_TRUE(list->update(scene));
}

}  // namespace
}  // namespace plesio::test
