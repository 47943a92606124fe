// Reaches every kernel on small inputs, so that slow checkers such as compute-sanitizer can run it.
#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/runner.hpp"

namespace plesio::test {
namespace {

PLESIO_SUITE_IN_BOTH_PRECISIONS(Smoke);

TEST_P(Smoke, EachKindOfSearch) {
  const Problem problem = Generator(Shape::uniform, GetParam()).problem(1100, 40);
  EXPECT_TRUE(is_exact(problem, each_kind(problem, 5)));
}

TEST_P(Smoke, SelfSearchAmongTies) {
  const Problem problem = Generator(Shape::lattice, GetParam()).self_problem(70);
  EXPECT_TRUE(is_exact(problem, {{.k = 6, .exclude_self = true}}));
}

TEST_P(Smoke, EachSizeOfK) {
  const Problem problem = Generator(Shape::uniform, GetParam()).problem(300, 33);
  for (const int k : {1, 8, 16, 32, 64, 200}) {
    const Question ball{.kind = Kind::ball_query, .k = k, .radius = 0.5};
    EXPECT_TRUE(is_exact(problem, {{.k = k}, ball}, direct_paths()));
  }
}

TEST_P(Smoke, ThousandsOfNeighbors) {
  const Problem problem = Generator(Shape::uniform, GetParam()).problem(3300, 2);
  EXPECT_TRUE(is_exact(problem, {{.k = 3000}}, direct_paths()));
}

TEST_P(Smoke, EachWidthOfPoint) {
  for (const int dimensions : {1, 2, 4, 8, 16, 32, 70}) {
    const Problem problem = Generator(Shape::uniform, GetParam(), dimensions).problem(150, 9);
    EXPECT_TRUE(is_exact(problem, each_kind(problem, 4), direct_paths()));
  }
}

TEST_P(Smoke, Batches) {
  for (const Packing packing : {Packing::lengths, Packing::offsets}) {
    Generator make(Shape::non_finite, GetParam());
    const Rows points = make.batch({70, 0, 1, 33}, packing);
    const Problem problem = make.problem(points, make.batch({35, 2, 3, 0}, packing));
    EXPECT_TRUE(is_exact(problem, each_kind(problem, 3), direct_paths()));
  }
}

TEST_P(Smoke, FarOutlier) {
  const Problem problem = Generator(Shape::outlier, GetParam()).problem(5000, 33);
  EXPECT_TRUE(is_exact(problem, {{.k = 4}}, direct_paths()));
}

// The early-exit scan goes before a tree search that was not forced, so this must be large enough
// for a GPU to choose the tree.
TEST_P(Smoke, LargeBalls) {
  Problem problem = Generator(Shape::uniform, GetParam()).problem(16'000, 4000);
  problem.queries->at(0, 0) = 50;
  const Question ball{.kind = Kind::ball_query, .k = 4, .radius = 2};
  EXPECT_TRUE(is_exact(problem, {ball}, automatic_index_paths()));
  const auto runner = make_runner(problem);
  for (const Path& path : automatic_index_paths()) {
    runner->answer(ball, path);
    EXPECT_EQ(runner->plan().method, Method::tree) << path;
  }
}

}  // namespace
}  // namespace plesio::test
