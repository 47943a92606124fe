#include <gtest/gtest.h>

#include "clusters/harness/study.hpp"
#include "points/harness/clouds.hpp"
#include "support/environment.hpp"
#include "support/long_run.hpp"
#include "support/runtime.hpp"

namespace plesio::test::clusters {
namespace {

TEST(RandomClusters, HaveTheBitsOfBruteForce) {
  int with_hierarchy = 0;
  const int cases = random_cases(200);
  for (int seed = first_seed(); seed < first_seed() + cases; ++seed) {
    const Study study = random_study(seed);
    SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << study.problem);
    const Findings expected = brute_force(study);
    with_hierarchy += static_cast<int>(expected.contains("hdbscan labels"));
    for (const Backend backend : backends())
      ASSERT_EQ(first_difference(run(study, backend), expected), "") << to_string(backend);
  }
  EXPECT_GE(with_hierarchy, cases * 4 / 5);
}

// Each call that brute force can decide is a case.
TEST(LongRun, Clusters) {
  const std::vector<Backend> choices = backends();
  long_run([&](Trial& trial) {
    Random random(~static_cast<std::uint64_t>(trial.seed()));  // Apart from the study's numbers.
    const Study study = random_study(trial.seed(), random.one_in(10) ? 1100 : 260);
    const Backend backend = random.pick(choices);
    const std::string path(to_string(backend));
    Findings found;
    trial.on_main_thread([&] { trial.on_path(path, [&] { found = run(study, backend); }); });

    const Findings expected = brute_force(study);
    int calls = 0;
    for (const auto& entry : expected) {
      const std::string& name = entry.first;
      if (name.ends_with("labels") || name.ends_with("edges") || name.ends_with("pairs")) ++calls;
    }
    trial.record(path, first_difference(found, expected), calls);
  });
}

// Copies of one cloud, far apart and shuffled, fill a tree of three levels.
TEST(RandomClusters, EnoughToFillAGpu) {
  Generator make(Shape::uniform, Precision::float64, 3, 5);
  Study one{make.self_problem(300), 0.11, 4, 5, {0, 0.05, 0.1, 0.3}};
  for (double& x : one.problem.points.values) x = static_cast<float>(x);
  const Findings alone = brute_force(one);

  const int copies = on_device() ? 2000 : 120;
  Study many = one;
  std::vector<double>& values = many.problem.points.values;
  values.clear();
  std::vector<int32_t> friends;
  std::vector<int32_t> dense;
  for (int i = 0; i < 300; ++i) {
    for (int copy = 0; copy < copies; ++copy) {
      const int place[3] = {copy % 7, copy / 7 % 7, copy / 49};
      for (int c = 0; c < 3; ++c) values.push_back(one.problem.points.at(i, c) + 4 * place[c]);
      friends.push_back(static_cast<int32_t>(alone.at("friends labels")[i]) * copies + copy);
      dense.push_back(
          std::max(static_cast<int32_t>(alone.at("dbscan labels")[i]) * copies + copy, -1));
    }
  }
  Findings expected{{"self pairs", alone.at("self pairs")}};
  for (double& count : expected["self pairs"]) count *= copies;
  add_groups(expected, "friends", friends);
  add_groups(expected, "dbscan", dense);

  for (const Backend backend : backends()) {
    Findings found = run(many, backend);
    for (const std::string name : {"tree lengths", "reachability lengths"}) {
      ASSERT_EQ(found[name].size(), 300 * copies - 1);
      found[name].resize(size_t{299} * copies);  // The rest join the copies.
      expected[name].clear();
      for (const double length : alone.at(name))
        expected[name].insert(expected[name].end(), copies, length);
    }
    EXPECT_EQ(first_difference(found, expected), "") << to_string(backend);
  }
}

}  // namespace
}  // namespace plesio::test::clusters
