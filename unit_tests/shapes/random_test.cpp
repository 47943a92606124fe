#include <gtest/gtest.h>

#include "shapes/harness/scene.hpp"
#include "support/environment.hpp"
#include "support/long_run.hpp"
#include "support/random.hpp"
#include "support/runtime.hpp"

namespace plesio::test::shapes {

namespace {

void expect_brute_force(const Scene& scene) {
  const Answers expected = brute_force(scene);
  for (const Backend backend : backends()) {
    for (const Way way : {Way::built, Way::refitted, Way::in_kernels}) {
      ASSERT_EQ(first_difference(search(scene, backend, way), expected), "")
          << to_string(backend) << ", way " << static_cast<int>(way) << ", kind "
          << static_cast<int>(scene.shapes.kind);
    }
  }
}

TEST(RandomShapes, HaveTheBitsOfBruteForce) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(250); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    ASSERT_NO_FATAL_FAILURE(expect_brute_force(random_scene(seed)));
  }
}

/// More than 32 leaves: a few of the shapes many times over, in any order, and the rest once.
Set with_copies(Random& random, const Set& set, int dimensions) {
  const int count = set.count(dimensions);
  const int repeated = random.pick({1, 2, 7});
  Set copies{.kind = set.kind};
  if (!set.corners.empty()) copies.first = set.first;
  const auto append = [&](auto& to, const auto& from, std::int64_t shape) {
    const auto width = std::ssize(from) / count;
    to.insert(to.end(), from.begin() + shape * width, from.begin() + (shape + 1) * width);
  };
  for (int i = 0; i < 1100; ++i) {
    const auto shape = random.below(random.one_in(40) ? count : repeated);
    set.corners.empty() ? append(copies.first, set.first, shape)
                        : append(copies.corners, set.corners, shape);
    append(copies.second, set.second, shape);
  }
  return copies;
}

TEST(RandomShapes, TheFirstOfManyCopiesWins) {
  for (int seed = first_seed(), left = random_cases(12); left > 0; ++seed) {
    Scene scene = random_scene(seed);
    if (scene.shapes.count(scene.dimensions) < 32 || scene.queries() > 40) continue;
    --left;
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    scene.shapes = with_copies(random, scene.shapes, scene.dimensions);
    scene.overlaps_itself = false;
    ASSERT_NO_FATAL_FAILURE(expect_brute_force(scene));
  }
}

// Each call on a scene is a case.
TEST(LongRun, Shapes) {
  const std::vector<Backend> choices = backends();
  long_run([&](Trial& trial) {
    const Scene scene = random_scene(trial.seed());
    Random random(~static_cast<std::uint64_t>(trial.seed()));  // Apart from the scene's numbers.
    const Backend backend = random.pick(choices);
    const Way way = random.pick({Way::built, Way::built, Way::refitted, Way::in_kernels});
    const std::string path =
        std::string(to_string(backend)) + (way == Way::built      ? ", built"
                                           : way == Way::refitted ? ", refitted"
                                                                  : ", in kernels");
    Answers found;
    trial.on_main_thread(
        [&] { trial.on_path(path, [&] { found = search(scene, backend, way); }); });
    trial.record(path, first_difference(found, brute_force(scene)), static_cast<int>(found.size()));
  });
}

// A GPU sorts its queries, and fills its batches, only if they are many.
TEST(RandomShapes, EnoughToFillAGpu) {
  for (int seed = 0, taken = 0; taken < (on_device() ? 12 : 1); ++seed) {
    const Scene few = random_scene(seed);
    if (few.shapes.count(few.dimensions) != 100 || few.queries() < 20) continue;
    ++taken;
    Scene many = few;
    Answers expected = brute_force(few);
    const Answers once = expected;
    for (int copy = 1; copy < 140000 / few.queries(); ++copy) {
      const auto append = [](auto& all, const auto& more) {
        all.insert(all.end(), more.begin(), more.end());
      };
      append(many.points, few.points);
      append(many.directions, few.directions);
      append(many.probes.corners, few.probes.corners);
      if (few.probes.corners.empty()) append(many.probes.first, few.probes.first);
      append(many.probes.second, few.probes.second);
      for (const char* call :
           {"closest", "locate", "first hit", "any hit", "all hits", "points", "probes"}) {
        Rows& rows = expected[call];
        const Rows& more = once.at(call);
        for (size_t q = 1; q < more.offsets.size(); ++q)
          rows.offsets.push_back(std::ssize(rows.indices) + more.offsets[q]);
        append(rows.indices, more.indices);
        append(rows.shifts, more.shifts);
        append(rows.keys, more.keys);
        append(rows.points, more.points);
        append(rows.weights, more.weights);
      }
    }
    for (const Backend backend : backends())
      ASSERT_EQ(first_difference(search(many, backend, Way::built), expected), "")
          << "seed " << seed;
  }
}

}  // namespace

}  // namespace plesio::test::shapes
