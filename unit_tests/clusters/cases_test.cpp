// Small inputs whose answers are known.
#include <gtest/gtest.h>

#include "clusters/harness/study.hpp"
#include "support/runtime.hpp"

namespace plesio::test::clusters {
namespace {

Problem on_the_x_axis(const std::vector<double>& xs, double period = 0) {
  Problem problem;
  for (const double x : xs) problem.points.values.insert(problem.points.values.end(), {x, 0, 0});
  if (period != 0) problem.cell = Cell::orthorhombic(period, 0, 0, {true, false, false});
  return problem;
}

void expect_findings(Study study, const Findings& expected) {
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    study.problem.precision = precision;
    for (const Backend backend : backends())
      EXPECT_EQ(first_difference(run(study, backend), expected), "") << to_string(backend);
  }
}

TEST(ClusterCases, ABorderPointJoinsOneClusterOnly) {
  expect_findings({on_the_x_axis({0, 1, 2, 4, 8, 12, 14, 15, 16}), 4, 4},
                  {{"dbscan labels", {0, 0, 0, 0, 0, 1, 1, 1, 1}},
                   {"dbscan cores", {1, 1, 1, 1, 0, 1, 1, 1, 1}},
                   {"dbscan sizes", {5, 4}}});
}

TEST(ClusterCases, ABorderPointCanBeTheLeastIndexOfItsCluster) {
  expect_findings({on_the_x_axis({13, 0, 0, 0, 10, 10, 11.5}), 1.5, 3},
                  {{"dbscan labels", {0, 1, 1, 1, 0, 0, 0}}, {"dbscan first points", {0, 1}}});
}

TEST(ClusterCases, FriendsMeetAcrossTheCell) {
  expect_findings({on_the_x_axis({-0.1, 9.7, 10.2, 5}, 10), 0.35},
                  {{"friends labels", {0, 0, 0, 1}}, {"friends sizes", {3, 1}}});
}

TEST(ClusterCases, ACoreDistanceCountsThePointItself) {
  expect_findings({on_the_x_axis({0, 1, 3, 7}), 1, 3}, {{"reachability lengths", {9, 9, 36}},
                                                        {"reachability edges", {0, 1, 0, 2, 1, 3}},
                                                        {"tree lengths", {1, 4, 16}}});
}

TEST(ClusterCases, CoincidentPointsAreAPairAndAPointIsNoneWithItself) {
  Study study{.problem = on_the_x_axis({0, 0, 1, 2}), .edges = {0, 1, 2, 3}};
  study.problem.queries = study.problem.points;
  expect_findings(study, {{"self pairs", {1, 3, 2}}, {"cross pairs", {6, 6, 4}}});
}

TEST(ClusterCases, BinsReachPastHalfTheCell) {
  expect_findings({.problem = on_the_x_axis({0, 1}, 4), .edges = {0, 2, 3.5}},
                  {{"self pairs", {1, 1}}});
}

TEST(ClusterCases, APointsOwnImagesAreItsNeighbors) {
  expect_findings({on_the_x_axis({0.5}, 1), 2, 5, 2, {0, 1.5, 2.5}},
                  {{"dbscan cores", {1}}, {"self pairs", {1, 1}}});
}

TEST(ClusterCases, PointsThatAreNotFiniteAreNoise) {
  expect_findings({on_the_x_axis({not_a_number, 0, 1, infinity, 10, 11}), infinity},
                  {{"friends labels", {-1, 0, 0, -1, 0, 0}},
                   {"hdbscan labels", {-1, 0, 0, -1, 1, 1}},
                   {"tree edges", {1, 2, 4, 5, 2, 4}}});
}

TEST(ClusterCases, TooFewPointsForACoreDistanceAreNoise) {
  expect_findings({on_the_x_axis({0, 1, 2}), 9, 2'000'000'000}, {{"dbscan labels", {-1, -1, -1}},
                                                                 {"hdbscan labels", {-1, -1, -1}},
                                                                 {"reachability lengths", {}}});
}

TEST(ClusterCases, ALinkMayBeFarLongerThanTheCell) {
  Problem problem = on_the_x_axis({0.1, 0.6, 7.3});
  problem.cell = Cell::triclinic({1, 0, 0}, {0.5, 1, 0}, {0, 0.5, 1});
  expect_findings({problem, 1e9}, {{"friends labels", {0, 0, 0}}});
}

TEST(ClusterCases, AThinCellNeedsFewImagesForALongEdge) {
  Problem problem;
  problem.points.values = {0, 0, 0, 0.25, 0, 1e9, 0, 0, 1e30};
  problem.precision = Precision::float32;
  for (const double tilt : {0.0, 0.5}) {
    problem.cell = Cell::triclinic({1, 0, 0}, {tilt, 1, 0}, {}, {true, true, false});
    EXPECT_EQ(run({problem, 0.5}, Backend::automatic).at("tree edges"),
              (std::vector<double>{0, 1}));
  }
}

// The sum of squares loses most of the displacement within the slab, so many images tie.
TEST(ClusterCases, AnOutlierOfASkewedSlabNeedsFewImages) {
  Problem problem;
  problem.points.values = {1e4, 0, 0, 0, 0.25, 0.25, 0, 0.25, 0.75};
  problem.cell = Cell::triclinic({}, {0, 1, 0}, {0, 0.5, 1}, {false, true, true});
  expect_findings({problem, 0.5}, {{"tree edges", {1, 2, 0, 1}}});
}

// Whole nodes are counted or skipped at every level.
TEST(ClusterCases, StacksOfCoincidentPoints) {
  constexpr int each = 30'000;
  std::vector<double> xs;
  for (int i = 0; i < each; ++i) xs.insert(xs.end(), {0.25, 7.5});
  const double within = 0.5 * each * (each - 1);
  for (const double period : {0, 1}) {
    const double gap = period == 0 ? 7.25 : 0.25;
    Findings expected{{"friends sizes", {each, each}},
                      {"dbscan sizes", {each, each}},
                      {"hdbscan sizes", {each, each}},
                      {"self pairs", {2 * within, 1.0 * each * each}}};
    expected["tree lengths"].resize(2 * each - 2);
    expected["tree lengths"].push_back(gap * gap);
    expect_findings({on_the_x_axis(xs, period), 0, 5, 5, {0, gap, 1.5 * gap}}, expected);
  }
}

}  // namespace
}  // namespace plesio::test::clusters
