// Seeded mixtures of every feature, against brute force.
#include <gtest/gtest.h>

#include <cmath>

#include "pairs/harness/check.hpp"
#include "pairs/harness/reference.hpp"
#include "pairs/harness/runner.hpp"
#include "support/arena.hpp"
#include "support/environment.hpp"
#include "support/long_run.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

/// A point in a random direction, at a distance within `blur` of 1.
Triple one_away(Random& random, Triple position, double blur) {
  const double z = between(random, -1, 1);
  const double angle = between(random, 0, 2 * M_PI);
  const double ring = std::sqrt(1 - z * z);
  const Triple direction = {ring * std::cos(angle), ring * std::sin(angle), z};
  for (int c = 0; c < 3; ++c) position[c] += direction[c] * (1 + between(random, -blur, blur));
  return position;
}

void choose_reach(Random& random, Scene& scene, PairOptions& options) {
  const int kind = scene.size() == 0 ? 0 : random.pick({0, 0, 1, 2});
  if (kind == 0) {
    options.cutoff = random.pick({0.5, 1.0, 1.5, between(random, 0, 2.5)});
  } else if (kind == 1) {
    options.radii = random.pick({Radii::sum, Radii::larger, Radii::own});
    options.half &= options.radii != Radii::own;
    options.relative_skin = random.pick({0.0, 0.0, 0.3});
    const double ratio = random.pick({1.5, 100.0, 1e4});
    for (int i = 0; i < scene.size(); ++i) {
      scene.radii.push_back(random.one_in(20) ? 0 : std::pow(ratio, -random.uniform()));
    }
    if (random.one_in(2)) scene.radii[random.below(scene.size())] = 3;
  } else {
    const int types = random.pick({1, 2, 5});
    options.type_cutoffs.assign(types, std::vector<double>(types));
    for (int a = 0; a < types; ++a) {
      for (int b = 0; b <= a; ++b) {
        options.type_cutoffs[a][b] = options.type_cutoffs[b][a] = random.pick({0.0, 0.1, 1.0, 2.2});
      }
    }
    for (int i = 0; i < scene.size(); ++i)
      scene.types.push_back(static_cast<int>(random.below(types)));
  }
}

void choose_filters(Random& random, Scene& scene, PairOptions& options) {
  if (scene.size() == 0) return;
  const auto anyone = [&] { return static_cast<int>(random.below(scene.size())); };
  if (random.one_in(4)) {
    scene.owned = anyone();
    options.newton = options.half && !random.one_in(3);
    for (int i = 0; i < scene.size() && options.newton; ++i) scene.ids.push_back(anyone() % 20 - 5);
  }
  if (random.one_in(4)) {
    for (int k = 0; k < 4 * scene.size(); ++k) scene.excluded.push_back({anyone(), anyone()});
    if (random.one_in(2)) {
      const auto step = [&] { return random.pick({0, 0, 0, -1, 1}); };
      scene.excluded_shifts.resize(scene.excluded.size());
      for (auto& shift : scene.excluded_shifts) shift = {step(), step(), step()};
    }
  }
  if (random.one_in(5)) {
    for (int i = 0; i < scene.size(); ++i) scene.molecules.push_back(anyone() % 5 - 1);
  }
  if (random.one_in(5)) {
    const std::int64_t end = anyone() % (scene.owned.value_or(scene.size()) + 1);
    scene.rows = {anyone() % (end + 1), end};
  }
}

PairOptions random_options(Random& random, Scene& scene) {
  PairOptions options{.skin = random.pick({0.0, 0.0, 0.5}),
                      .half = random.one_in(2),
                      .strict = random.one_in(4),
                      .layout = random.pick(all_layouts),
                      .sort_rows = random.one_in(3)};
  choose_reach(random, scene, options);
  choose_filters(random, scene, options);
  return options;
}

TEST(RandomPairs, MatchBruteForce) {
  std::size_t pairs = 0;
  for (int seed = first_seed(); seed < first_seed() + random_cases(200) && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    Scene scene = random_scene(random);
    const PairOptions options = random_options(random, scene);
    pairs += expect_exact(scene, options).size();
  }
  RecordProperty("pairs", static_cast<int>(pairs));
}

void scale_reach(double scale, Scene& scene, PairOptions& options) {
  options.cutoff *= scale;
  options.skin *= scale;
  for (double& radius : scene.radii) radius *= scale;
  for (std::vector<double>& row : options.type_cutoffs) {
    for (double& cutoff : row) cutoff *= scale;
  }
}

// Two cases for each seed: what a list stores, and what a callback gets.
TEST(LongRun, Pairs) {
  const std::vector<Backend> choices = backends();
  long_run([&](Trial& trial) {
    Random random(trial.seed());
    Scene scene = random_scene(random);
    PairOptions options = random_options(random, scene);
    scale_reach(make_awkward(random, scene), scene, options);
    options.backend = random.pick(choices);
    const bool rebuilds = random.one_in(4);
    const bool visits_list = random.one_in(2);
    const std::string backend(to_string(options.backend));
    const std::string storing = backend + (rebuilds ? ", second build" : ", first build");
    const std::string visiting = backend + (visits_list ? ", list's callback" : ", no list");

    std::vector<Found> stored;
    std::vector<Found> visited;
    trial.on_main_thread([&] {
      PairOptions taken = options;
      taken.workspace = shared_workspace_or(nullptr);
      const auto list = make_list(taken, scene.is_double);
      trial.on_path(storing, [&] {
        list->build(scene);
        if (rebuilds) list->build(scene);
        stored = list->entries(scene);
      });
      taken.sort_rows = false;
      trial.on_path(visiting, [&] {
        visited = visits_list ? list->pairs_in_reach(scene) : unlisted_pairs(scene, taken);
      });
    });

    std::vector<Found> expected = reference_pairs(scene, options);
    trial.record(storing, same_pairs(options.sort_rows ? stored : sorted(stored), expected));
    if (options.skin + options.relative_skin != 0) {
      options.skin = options.relative_skin = 0;
      expected = reference_pairs(scene, options);
    }
    trial.record(visiting, same_pairs(visited, expected));
  });
}

// A GPU has other kernels for so many particles. Brute force can afford only the first rows.
TEST(RandomPairs, EnoughToFillAGpu) {
  constexpr int count = 40'000;
  constexpr int first_rows = 8;
  for (int seed = first_seed(); seed < first_seed() + random_cases(12) && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    Scene scene{.is_double = random.one_in(2)};
    const double height = seed % 4 == 3 ? 2 : 30;
    const double side = std::sqrt(count / height);
    scene.cell = Cell::triclinic({side, 0, 0}, {3, side, 0}, {1, -1, height});
    for (int i = 0; i < count; ++i) {
      scene.positions.push_back(
          in_cell(scene.cell, {random.uniform(), random.uniform(), random.uniform()}));
    }
    PairOptions options{.half = random.one_in(3), .layout = all_layouts[seed % 3]};
    if (seed % 2 == 0) {
      options.cutoff = 2;
    } else {
      choose_reach(random, scene, options);
    }

    std::vector<Found> entries = expect_one_order(scene, options);
    std::erase_if(entries, [](const Found& pair) { return pair.i >= first_rows; });
    scene.owned = first_rows;
    EXPECT_TRUE(same_pairs(sorted(entries), reference_pairs(scene, options)));
  }
}

// Native warps search together where a pencil of the grid holds many particles.
TEST(RandomPairs, InCrowdedPencils) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(18) && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    const int dimensions = random.pick({1, 2, 3, 3, 3});
    Scene scene{.cell = random_cell(random, random.pick({4.0, 6.0}), dimensions),
                .dimensions = dimensions,
                .is_double = random.one_in(2)};
    const double stretch = random.pick({1.0, 1.0, 4.0, 12.0});
    for (double& x : scene.cell.vectors[0]) x *= stretch;
    add_particles(random, scene.cell, random.pick({130, 350, 600}), scene);
    const double blur = random.pick({0.0, 1e-7, 1e-5, 1e-3});
    for (int i = scene.size() - 1; i > 0; i -= 2) {
      scene.positions.push_back(one_away(random, scene.positions[i], blur));
    }
    if (random.one_in(4)) scene.owned = random.pick({0, 1, 100, scene.size() - 1});
    expect_exact(scene, {.cutoff = random.one_in(10) ? 0.0 : 1.0,
                         .half = random.one_in(3),
                         .strict = random.one_in(4),
                         .layout = all_layouts[seed % 3]});
  }
}

// Native column-major lists are transposed by squares: whole or in tiles, from aligned rows or not.
TEST(RandomPairs, InColumnsOfEachWidth) {
  Random random(1);
  for (const int count : {600, 601}) {
    const Scene scene = gas(random, count);
    for (const double cutoff : {1.9, 2.4, 2.6, 2.8, 3.6}) {
      SCOPED_TRACE(testing::Message() << count << " particles within " << cutoff);
      expect_exact(scene, {.cutoff = cutoff, .layout = RowLayout::column_major});
    }
  }
}

// Each build finds the room, and the choice of kernels, that the one before it left.
TEST(RandomPairs, WhileTheDensitySwings) {
  Random random(1);
  Scene unit = gas(random, 400);
  unit.cell = {};
  for (const Backend backend : backends()) {
    for (const RowLayout layout : all_layouts) {
      const PairOptions options{.cutoff = 1, .layout = layout, .backend = backend};
      const auto list = make_list(options, unit.is_double);
      for (const double scale : {0.45, 0.3, 1.0, 0.4, 0.5}) {
        Scene scene = unit;
        for (Triple& position : scene.positions) {
          for (double& x : position) x *= scale;
        }
        list->build(scene);
        EXPECT_TRUE(same_pairs(sorted(list->entries(scene)), reference_pairs(scene, options)))
            << to_string(backend) << " at scale " << scale;
      }
    }
  }
}

// Rounding decides these pairs, so the filter's margins must hand every one to the exact test.
TEST(RandomPairs, WithinRoundingOfTheCutoff) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(40) && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    Scene scene{.cell = random_cell(random, random.pick({3.0, 30.0, 300.0, 3e4}), 3),
                .is_double = random.one_in(2)};
    add_particles(random, scene.cell, 60, scene);
    const double blur = random.pick({0.0, 1e-15, 1e-7, 1e-5});
    for (int i = 0; i < 180; ++i) {
      const int axis = static_cast<int>(random.below(3));
      Triple position = one_away(random, scene.positions[i], blur);
      for (int c = 0; c < 3; ++c) {
        if (scene.cell.periodic[axis] && i % 2 == 0) position[c] += scene.cell.vectors[axis][c];
      }
      scene.positions.push_back(position);
    }
    expect_exact(scene, {.cutoff = 1});
  }
}

}  // namespace
}  // namespace plesio::test
