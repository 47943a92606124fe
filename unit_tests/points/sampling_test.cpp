// Farthest point sampling against the reference.
#include <algorithm>

#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/reference.hpp"
#include "points/harness/runner.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

PLESIO_SUITE_IN_BOTH_PRECISIONS(Farthest);

testing::AssertionResult samples_exactly(const Problem& problem, const Sampling& sampling) {
  const Answer right = brute_force(problem, sampling);
  const auto runner = make_runner(problem);
  std::vector<Path> paths;
  for (const Backend backend : backends()) {
    paths.push_back({backend, Method::brute_force});
    paths.push_back({backend, problem.points.dimensions <= 3 ? Method::tree : Method::automatic});
  }
  for (const Path& path : paths) {
    const Answer answer = runner->sample(sampling, path);
    runner->check_status();
    if (answer == right) continue;
    const auto agreed =
        std::ranges::mismatch(answer.indices, right.indices).in1 - answer.indices.begin();
    return testing::AssertionFailure()
           << problem << ", count " << sampling.count << " on " << path << ": " << agreed
           << " indices agree, and counts are " << testing::PrintToString(answer.counts);
  }
  return testing::AssertionSuccess();
}

std::vector<int32_t> picks_on_a_line(Precision precision, const std::vector<double>& xs,
                                     const Sampling& sampling) {
  const Problem problem{"line", precision, {1, xs}};
  EXPECT_TRUE(samples_exactly(problem, sampling));
  return make_runner(problem)->sample(sampling, {}).indices;
}

TEST_P(Farthest, TiesGoToTheSmallestIndex) {
  EXPECT_EQ(picks_on_a_line(GetParam(), {0, 1, 4, -4, 2}, {6}), (std::vector{0, 2, 3, 4, 1, -1}));
}

TEST_P(Farthest, TheFirstFinitePointStandsForCopies) {
  EXPECT_EQ(picks_on_a_line(GetParam(), {not_a_number, 5, 7, 7, 5}, {.count = 5, .starts = {3}}),
            (std::vector{3, 1, 1, 1, -1}));
}

TEST_P(Farthest, NeverPicksWhatIsNotFinite) {
  EXPECT_EQ(picks_on_a_line(GetParam(), {infinity, 1, not_a_number, 3}, {3}),
            (std::vector{1, 3, -1}));
  EXPECT_EQ(picks_on_a_line(GetParam(), {not_a_number}, {2}), (std::vector{-1, -1}));
  EXPECT_EQ(picks_on_a_line(GetParam(), {}, {2}), (std::vector{-1, -1}));
}

TEST_P(Farthest, EveryShape) {
  for (const Shape shape : all_shapes) {
    EXPECT_TRUE(samples_exactly(Generator(shape, GetParam()).self_problem(300), {301}));
    EXPECT_TRUE(samples_exactly(Generator(shape, GetParam()).self_problem(5000), {40}));
  }
}

TEST_P(Farthest, EachDimension) {
  for (const int dimensions : {1, 2, 4, 7, 8, 9, 31, 32, 33, 100}) {
    for (const Shape shape : {Shape::tight_clusters, Shape::non_finite}) {
      EXPECT_TRUE(
          samples_exactly(Generator(shape, GetParam(), dimensions).self_problem(333), {25}));
    }
  }
}

/// At some sizes, the check of the scale meets mostly the extreme third of such a cloud.
bool may_be_refused(Shape shape) {
  return shape == Shape::overflowing || shape == Shape::denormal;
}

struct SampledBatch {
  Problem problem;
  std::vector<int64_t> sizes;
};

SampledBatch random_sampled_batch(Random& random, Shape shape, Precision precision, int seed) {
  Generator make(shape, precision, random.pick({2, 3, 3, 5}), seed);
  std::vector<int64_t> sizes(1 + random.below(5));
  for (int64_t& size : sizes) size = random.below(random.pick({2, 40, 600, 3000}));
  Problem problem = make.problem(
      make.batch(sizes, random.pick({Packing::stacked, Packing::lengths, Packing::offsets})));
  problem.points.largest_cloud = random.pick({0, 1, 700});  // Often wrong.
  return {problem, sizes};
}

Sampling random_sampling(Random& random, const std::vector<int64_t>& sizes, int variant) {
  Sampling sampling{random.below(50)};
  for (const int64_t size : sizes) {
    if (variant % 2 == 0) sampling.counts.push_back(random.below(sampling.count + 1));
    if (variant % 3 == 0) sampling.starts.push_back(random.below(std::max<int64_t>(size, 1)));
  }
  return sampling;
}

TEST_P(Farthest, RandomBatches) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(40); ++seed) {
    Random random(seed);
    const Shape shape = random.pick(all_shapes);
    if (may_be_refused(shape)) continue;
    const SampledBatch batch = random_sampled_batch(random, shape, GetParam(), seed);
    ASSERT_TRUE(samples_exactly(batch.problem, random_sampling(random, batch.sizes, seed)))
        << "seed " << seed;
  }
}

TEST(LongRun, Sampling) {
  constexpr int cases = 6;
  const std::vector<Backend> choices = backends();
  long_run([&](Trial& trial) {
    Random random(trial.seed());
    Shape shape = random.pick(all_shapes);
    while (may_be_refused(shape)) shape = random.pick(all_shapes);
    const Precision precision = random.pick({Precision::float32, Precision::float64});
    const SampledBatch batch = random_sampled_batch(random, shape, precision, trial.seed());
    const Method fastest = batch.problem.points.dimensions <= 3 ? Method::tree : Method::automatic;
    std::vector<Sampling> samplings;
    std::vector<Path> paths;
    for (int i = 0; i < cases; ++i) {
      samplings.push_back(random_sampling(random, batch.sizes, i));
      paths.push_back({random.pick(choices), random.pick({Method::brute_force, fastest})});
    }

    std::vector<Answer> answers(cases);
    trial.on_main_thread([&] {
      const auto runner = make_runner(batch.problem);
      for (int i = 0; i < cases; ++i) {
        trial.on_path(testing::PrintToString(paths[i]),
                      [&] { answers[i] = runner->sample(samplings[i], paths[i]); });
      }
      runner->check_status();
    });
    for (int i = 0; i < cases; ++i) {
      const bool is_same = answers[i] == brute_force(batch.problem, samplings[i]);
      trial.record(testing::PrintToString(paths[i]),
                   is_same ? "" : "sampling " + std::to_string(i) + " differs");
    }
  });
}

// These are cut into slices wherever there are threads, and take a native group of each size.
TEST_P(Farthest, LargeClouds) {
  for (const Shape shape : {Shape::non_finite, Shape::lattice}) {
    EXPECT_TRUE(samples_exactly(Generator(shape, GetParam()).self_problem(70'001), {30}));
    EXPECT_TRUE(samples_exactly(Generator(shape, GetParam(), 6).self_problem(35'000), {5}));
  }
}

TEST_P(Farthest, ManyRounds) {
  for (const Shape shape : {Shape::uniform, Shape::lattice, Shape::non_finite, Shape::geometric})
    EXPECT_TRUE(samples_exactly(Generator(shape, GetParam()).self_problem(9000), {2000}));
}

TEST_P(Farthest, TheTreeIsForThreeDimensions) {
  const auto runner = make_runner(Generator(Shape::uniform, GetParam(), 4).self_problem(9));
  EXPECT_TRUE(fails_with([&] { runner->sample({2}, {.method = Method::tree}); },
                         {"method tree", "4 coordinates"}));
}

TEST_P(Farthest, MoreThanAGpuHoldsInRegisters) {
  if (!on_device()) GTEST_SKIP() << "a host has no such limit";
  Generator make(Shape::uniform, GetParam());
  EXPECT_TRUE(samples_exactly(make.self_problem(1'200'000), {20}));
  std::vector<int64_t> sizes(24, 70'000);
  sizes[1] = 0;
  sizes[2] = 9;
  EXPECT_TRUE(samples_exactly(make.problem(make.batch(sizes, Packing::lengths)), {20}));
  EXPECT_TRUE(samples_exactly(
      make.problem(make.batch(std::vector<int64_t>(150, 9000), Packing::stacked)), {20}));
}

TEST_P(Farthest, BadCountsAndStartsThrowWithoutAWorkspace) {
  Generator make(Shape::uniform, GetParam());
  for (const Packing packing : {Packing::lengths, Packing::offsets}) {
    const auto runner = make_runner(make.problem(make.batch({9, 5}, packing)));
    const auto refuses = [&](const Sampling& sampling, std::string_view cause) {
      return fails_with([&] { runner->sample(sampling, {.has_workspace = false}); },
                        {"plesio::farthest_points", cause});
    };
    EXPECT_TRUE(refuses({.count = 4, .counts = {4, 5}}, "counts(1) is 5; it must be from 0 to 4"));
    EXPECT_TRUE(refuses({.count = 4, .counts = {-1, 0}}, "counts(0) is -1"));
    EXPECT_TRUE(refuses({.count = 4, .starts = {8, 5}}, "starts(1) is 5; it must be from 0 to 4"));
    EXPECT_TRUE(refuses({.count = 4, .starts = {0}}, "one value per cloud"));
  }
}

}  // namespace
}  // namespace plesio::test
