// Trees in 4 to 16 dimensions, and the PeriodicBox.
#include <span>

#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/runner.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"

namespace plesio::test {
namespace {

PLESIO_SUITE_IN_BOTH_PRECISIONS(Wide);

std::vector<Path> tree_paths() {
  std::vector<Path> paths = all_paths();
  std::erase_if(
      paths, [](const Path& path) { return path.method != Method::tree && path.via != Via::view; });
  return paths;
}

TEST_P(Wide, EveryShape) {
  for (const Shape shape : all_shapes) {
    const Problem problem = Generator(shape, GetParam(), wide_view_dimensions).problem(1100, 40);
    std::vector<Question> questions = each_kind(problem, 9);
    questions.push_back({.k = 1});
    EXPECT_TRUE(is_exact(problem, questions, tree_paths()));
  }
}

TEST_P(Wide, EachDimension) {
  for (int dimensions = 4; dimensions <= 16; ++dimensions) {
    const Problem problem = Generator(Shape::non_finite, GetParam(), dimensions).self_problem(200);
    EXPECT_TRUE(is_exact(problem, each_kind(problem, dimensions, true), tree_paths()));
  }
}

TEST_P(Wide, ThreeLevels) {
  const Problem problem = Generator(Shape::uniform, GetParam(), 4).problem(40'000, 300);
  EXPECT_TRUE(is_exact(problem, each_kind(problem, 20), tree_paths()));
}

Problem random_box(Random& random, Precision precision, int seed, std::span<const Shape> shapes) {
  const int dimensions = random.pick({1, 2, 3, 4, wide_view_dimensions, 8, 16});
  Generator make(random.pick(shapes), precision, dimensions, seed);
  const Packing packing = random.pick({Packing::single, Packing::lengths, Packing::offsets});
  const auto rows = [&](int64_t count) {
    Rows made = packing == Packing::single ? make.cloud(count) : make.batch({count, 0, 3}, packing);
    for (double& x : made.values) x += random.pick({0, 0, 0, -1, 7});
    return made;
  };
  const int64_t points = random.pick({1, 70, 1100});
  Problem problem = make.problem(rows(points));
  if (points > 100 || random.one_in(2)) problem.queries = rows(35);
  for (int c = 0; c < dimensions; ++c)
    problem.box.lengths.push_back(random.pick({1.0, 1.0, 0.3, 4.0, infinity}));
  problem.box.lengths[random.below(dimensions)] = 1;
  return problem;
}

std::vector<Question> box_questions(const Problem& problem, Random& random) {
  const Norm norm = random.pick({Norm::l2, Norm::l2, Norm::l1, Norm::linf});
  const bool exclude_self = random.one_in(2);
  return each_kind(problem, random.pick({1, 5, 70}), exclude_self, norm);
}

TEST_P(Wide, RandomBoxes) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(40); ++seed) {
    Random random(2 * static_cast<std::uint64_t>(seed) + static_cast<int>(GetParam()));
    const Problem problem = random_box(
        random, GetParam(), seed, std::array{Shape::uniform, Shape::lattice, Shape::non_finite});
    ASSERT_TRUE(is_exact(problem, box_questions(problem, random))) << "seed " << seed;
  }
}

TEST(LongRun, Boxes) {
  const auto make_problem = [](Random& random, Precision precision, int seed) {
    return random_box(random, precision, seed, periodic_shapes);
  };
  long_run_of_points(make_problem, box_questions);
}

TEST_P(Wide, ABoxHasOnlyTheNearestImage) {
  const Problem ring{"ring", GetParam(), {1, {0.5, 9, 24}}, Rows{1, {-10}}, {}, {{10}}};
  const Answer answer = make_runner(ring)->answer({.k = 4}, {.index = PointIndexOptions{}});
  EXPECT_EQ(answer.indices, (std::vector{0, 1, 2, -1}));
  EXPECT_EQ(answer.squared_distances, (std::vector{0.25, 1.0, 16.0, infinity}));
}

TEST_P(Wide, ACoordinateJustBelowZeroWrapsToZero) {
  const Problem ring{"ring", GetParam(), {1, {-1e-20, 0.1}}, {}, {}, {{360}}};
  const Problem at_zero{"ring", GetParam(), {1, {0, 0.1}}, {}, {}, {{360}}};
  const Path path{.index = PointIndexOptions{}};
  EXPECT_EQ(make_runner(ring)->answer({.k = 2}, path),
            make_runner(at_zero)->answer({.k = 2}, path));
}

TEST_P(Wide, BadBoxesAreRefused) {
  const auto refuses = [](int dimensions, const std::vector<double>& lengths, Method method,
                          std::string_view cause) {
    Problem problem = Generator(Shape::uniform, GetParam(), dimensions).self_problem(9);
    problem.box = {lengths};
    return fails_with(
        [&] {
          make_runner(problem)->answer({.k = 1}, {.index = PointIndexOptions{.method = method}});
        },
        {"plesio::PointIndex", cause});
  };
  EXPECT_TRUE(refuses(4, {1, 1, 1}, Method::automatic, "3 lengths but points have 4"));
  EXPECT_TRUE(refuses(17, std::vector(17, 1.0), Method::automatic, "it may have 16"));
  EXPECT_TRUE(refuses(2, {1, 1}, Method::brute_force, "needs a tree"));
  for (const double length : {0.0, -1.0, not_a_number, -infinity, 1e200})
    EXPECT_TRUE(refuses(2, {1, length}, Method::automatic, "length 1 of the periodic box"));
}

}  // namespace
}  // namespace plesio::test
