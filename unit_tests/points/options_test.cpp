// k, radii and their options, mostly on lattices, where many points tie or lie on the sphere.
#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"

namespace plesio::test {
namespace {

PLESIO_SUITE_IN_BOTH_PRECISIONS(Options);

/// Every question that takes a radius, with each of its options.
std::vector<Question> within(const Question& ball) {
  std::vector<Question> questions = {ball};
  for (const bool strict : {false, true}) {
    Question question = ball;
    question.strict = strict;
    question.kind = Kind::ball_query;
    for (const Keep keep : {Keep::first, Keep::nearest}) {
      question.keep = keep;
      questions.push_back(question);
    }
    question.kind = Kind::radius_search;
    question.with_distances = strict;
    questions.push_back(question);
  }
  return questions;
}

TEST_P(Options, TiesAtEachSizeOfK) {
  const Problem problem = Generator(Shape::lattice, GetParam()).problem(1300, 40);
  for (const int k : {1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 129, 513, 1299, 1301}) {
    ASSERT_TRUE(is_exact(problem, {{.k = k}}, direct_paths()));
  }
}

// Distances that differ only in their last bits must not be taken for ties.
TEST_P(Options, NearTies) {
  const double step = GetParam() == Precision::float32 ? 0x1p-23 : 0x1p-52;
  Problem problem = Generator(Shape::lattice, GetParam()).problem(600, 40);
  Random random(0);
  for (double& x : problem.points.values) x *= 1 + step * static_cast<double>(random.below(4));
  for (const int k : {1, 8, 16, 32, 64}) ASSERT_TRUE(is_exact(problem, {{.k = k}}, direct_paths()));
}

TEST_P(Options, RadiusThroughLatticePoints) {
  const Problem problem = Generator(Shape::lattice, GetParam()).self_problem(220);
  for (const double radius : {0.0, 2.0, infinity}) {
    EXPECT_TRUE(is_exact(problem, within({.k = 20, .radius = radius, .exclude_self = radius > 1})));
  }
}

TEST_P(Options, OneRadiusPerQuery) {
  const Problem problem = Generator(Shape::lattice, GetParam()).problem(700, 70);
  Random random(0);
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    Question ball{.k = 12, .radii = std::vector<double>(70), .radii_precision = precision};
    for (double& radius : ball.radii) radius = random.pick({0.0, 1.0, 1.5, 2.0, 1e30, infinity});
    EXPECT_TRUE(is_exact(problem, within(ball)));
  }
}

// These sizes make a GPU choose the tree, and with it the early-exit scan.
TEST_P(Options, BallsThatHoldMostOfTheCloud) {
  const Problem problem = Generator(Shape::uniform, GetParam()).problem(40'000, 2000);
  for (const double radius : {0.4, 2.0}) {
    const Question ball{.kind = Kind::ball_query, .k = 32, .radius = radius, .exclude_self = true};
    EXPECT_TRUE(is_exact(problem, {ball}));
  }
}

// A scan that stops early for most queries must still finish the others.
TEST_P(Options, LargeBallsAmongEmptyAndNearlyEmptyOnes) {
  Problem problem = Generator(Shape::uniform, GetParam()).problem(40'000, 2000);
  for (int i = 0; i < 2000; i += 97) problem.queries->at(i, 1) = i % 2 == 0 ? 40 : 1.985;
  problem.queries->at(50, 2) = not_a_number;
  Question ball{.kind = Kind::ball_query, .k = 16, .radius = 1};
  EXPECT_TRUE(is_exact(problem, {ball}));
  for (int i = 0; i < 2000; ++i) ball.radii.push_back(i % 7 == 0 ? 0.03 : 5);
  EXPECT_TRUE(is_exact(problem, {ball}));
}

TEST_P(Options, LargeBallsInASelfSearch) {
  const Problem problem = Generator(Shape::outlier, GetParam()).self_problem(20'000);
  EXPECT_TRUE(
      is_exact(problem, {{.kind = Kind::ball_query, .k = 4, .radius = 0.9}}, direct_paths()));
}

TEST_P(Options, LargeBallsInABatch) {
  Generator make(Shape::non_finite, GetParam());
  const Rows points = make.batch({30'000, 0, 5, 9000}, Packing::offsets);
  const Problem problem = make.problem(points, make.batch({1500, 9, 9, 700}, Packing::offsets));
  EXPECT_TRUE(is_exact(problem, {{.kind = Kind::ball_query, .k = 8, .radius = 0.8}}));
}

TEST_P(Options, LongRowsOfMatches) {
  const Problem problem = Generator(Shape::uniform, GetParam()).problem(20'000, 9);
  const std::vector radii = {2.0, 0.0, 0.5, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4};
  EXPECT_TRUE(is_exact(problem, {{.kind = Kind::radius_search, .radii = radii}}));
}

}  // namespace
}  // namespace plesio::test
