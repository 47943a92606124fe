// A PointIndex in a periodic cell, against a brute force over images.
#include <utility>

#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/reference.hpp"
#include "points/harness/runner.hpp"
#include "points/harness/skew.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"

namespace plesio::test {
namespace {

PLESIO_SUITE_IN_BOTH_PRECISIONS(Periodic);

Problem in_cell(Problem problem, const Cell& cell) {
  problem.cell = cell;
  return problem;
}

/// Points are unwrapped by at most `farthest` cells.
Problem random_problem(Random& random, Precision precision, int farthest = 1000,
                       std::optional<Shape> given = {}) {
  const int dimensions = random.pick({1, 2, 3, 3, 3});
  const Shape shape = given ? *given
                            : random.pick({Shape::uniform, Shape::uniform, Shape::lattice,
                                           Shape::identical, Shape::non_finite});
  Generator make(shape, precision, dimensions, random.bits());
  const Packing packing =
      random.pick({Packing::single, Packing::single, Packing::lengths, Packing::offsets});
  const auto rows = [&](int64_t count) {
    return packing == Packing::single ? make.cloud(count) : make.batch({count, 0, 3}, packing);
  };
  const int64_t points = random.pick({1, 2, 33, 70, 1100});
  Problem problem = make.problem(rows(points));
  if (points > 100 || random.one_in(2)) problem.queries = rows(random.pick({1, 7, 35}));
  problem.cell = random_cell(random, dimensions, shape == Shape::lattice ? 4 : 1);
  unwrap(problem.points, problem.cell, random.pick({0, 0, 1, farthest}), random);
  if (problem.queries)
    unwrap(*problem.queries, problem.cell, random.pick({0, 0, 1, farthest}), random);
  return problem;
}

std::vector<Question> random_questions(const Problem& problem, Random& random) {
  std::vector<Question> questions =
      each_kind(problem, random.pick({1, 5, 16, 70}), random.one_in(2),
                random.pick({Norm::l2, Norm::l2, Norm::l1, Norm::linf}));
  for (Question& question : questions) {
    question.strict = question.kind != Kind::knn && random.one_in(3);
    question.with_distances = !random.one_in(4);
  }
  return questions;
}

TEST_P(Periodic, RandomCells) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(40); ++seed) {
    Random random(2 * static_cast<std::uint64_t>(seed) + static_cast<int>(GetParam()));
    const Problem problem = random_problem(random, GetParam());
    ASSERT_TRUE(is_exact(problem, random_questions(problem, random))) << "seed " << seed;
  }
}

TEST_P(Periodic, RandomSkewedCells) {
  const bool is_float = GetParam() == Precision::float32;
  for (int seed = first_seed(); seed < first_seed() + random_cases(30); ++seed) {
    Random random(2 * static_cast<std::uint64_t>(seed) + static_cast<int>(GetParam()));
    Problem problem = random_problem(random, GetParam(), 10);
    skew(problem, random.pick({4, 20, is_float ? 60 : 3000}), random);
    if (random.one_in(3)) unwrap(problem.points, problem.cell, 1, random);
    ASSERT_TRUE(is_exact(problem, random_questions(problem, random))) << "seed " << seed;
  }
}

TEST(LongRun, Cells) {
  const auto make_problem = [](Random& random, Precision precision, int /*seed*/) {
    const bool is_skewed = random.one_in(3);
    const Shape shape = random.pick(periodic_shapes);
    Problem problem = random_problem(random, precision, is_skewed ? 10 : 1000, shape);
    if (is_skewed)
      skew(problem, random.pick({4, 20, precision == Precision::float32 ? 60 : 3000}), random);
    return problem;
  };
  const auto ask = [](const Problem& problem, Random& random) {
    std::vector<Question> questions = random_questions(problem, random);
    for (Question& question : questions) {
      // Brute force would take minutes over the images of a longer one.
      if (question.kind != Kind::knn) question.radius = std::min(question.radius, 4.0);
    }
    return questions;
  };
  long_run_of_points(make_problem, ask);
}

/// Most rows go into a clump `width` wide, which lies in several cells if `spread` is not 0.
void clump(Rows& rows, const Cell& cell, double middle, double width, int spread, Random& random) {
  for (int64_t row = 0; row < rows.size(); ++row) {
    if (random.one_in(8)) continue;
    const auto cells = static_cast<double>(random.below(spread + 1));
    for (int c = 0; c < rows.dimensions; ++c) {
      rows.at(row, c) = middle + width * (rows.at(row, c) - 0.5) + cells * cell.vectors[0][c];
    }
  }
}

TEST_P(Periodic, ClumpsNarrowerThanTheSlack) {
  const double step = GetParam() == Precision::float32 ? 1e-7 : 2e-16;
  for (int seed = first_seed(); seed < first_seed() + random_cases(12); ++seed) {
    Random random(2 * static_cast<std::uint64_t>(seed) + static_cast<int>(GetParam()));
    const int dimensions = random.pick({2, 3, 3});
    Generator make(random.pick({Shape::uniform, Shape::non_finite}), GetParam(), dimensions, seed);
    const bool is_batch = random.one_in(3);
    const auto rows = [&](int64_t count) {
      return is_batch ? make.batch({count / 8, count}, Packing::offsets) : make.cloud(count);
    };
    const bool is_self_search = random.one_in(3);
    Problem problem = make.problem(rows(is_self_search ? 200 : 2200));
    if (!is_self_search) problem.queries = rows(40);
    problem.cell = random_cell(random, dimensions, 1);
    const double middle = random.pick({0.0, 0.0, 0.3});
    const double width = step * random.pick({0.0, 1e-3, 1.0, 30.0, 1000.0});
    clump(problem.points, problem.cell, middle, width, random.pick({0, 2}), random);
    if (problem.queries)
      clump(*problem.queries, problem.cell, middle, width, random.pick({0, 2}), random);
    if (random.one_in(2)) problem.points.at(0, 0) += 3;
    if (random.one_in(4)) skew(problem, 4, random);
    ASSERT_TRUE(is_exact(problem, random_questions(problem, random))) << "seed " << seed;
  }
}

/// Eight atoms, with many equal distances, in a cube of side 4.
Problem sheared_cube(Precision precision, int times) {
  Problem problem{"sheared cube", precision, {}, {}, Cell::orthorhombic(4, 4, 4)};
  for (int i = 0; i < 8; ++i) {
    for (int c = 0; c < 3; ++c) problem.points.values.push_back(2 * (i >> c & 1));
  }
  shear(problem, 2, 1, times);
  shear(problem, 1, 0, times);
  return problem;
}

TEST_P(Periodic, SkewedCellHasTheNeighborsOfItsCube) {
  const Problem problem = sheared_cube(GetParam(), 19);
  ASSERT_EQ(problem.cell, Cell::triclinic({4, 0, 0}, {76, 4, 0}, {0, 76, 4}));
  const Question ball{.kind = Kind::radius_search, .radius = 5};
  EXPECT_TRUE(is_exact(problem, {ball, {.k = 12}, {.k = 12, .exclude_self = true}}));
  const Path path = automatic_index_paths()[0];
  EXPECT_EQ(make_runner(problem)->answer(ball, path).indices,
            make_runner(sheared_cube(GetParam(), 0))->answer(ball, path).indices);
}

TEST_P(Periodic, ManyPointsInASkewedCell) {
  for (const int times : {2, 19}) {
    Problem problem = in_cell(Generator(Shape::uniform, GetParam()).self_problem(3000),
                              Cell::orthorhombic(1, 1, 1));
    shear(problem, 1, 0, times);
    for (int64_t row = 0; row < problem.points.size(); ++row)
      problem.points.at(row, 0) += times * problem.points.at(row, 1);
    EXPECT_TRUE(is_exact(problem, each_kind(problem, 8), automatic_index_paths()));
  }
}

TEST_P(Periodic, Smoke) {
  Random random(1);
  Problem problem =
      in_cell(Generator(Shape::uniform, GetParam()).problem(1100, 40), Cell::orthorhombic(1, 1, 1));
  EXPECT_TRUE(is_exact(problem, each_kind(problem, 5), automatic_index_paths()));
  unwrap(problem.points, problem.cell, 2, random);
  EXPECT_TRUE(is_exact(problem, each_kind(problem, 5), automatic_index_paths()));
}

TEST_P(Periodic, ManyQueriesAtEachSizeOfK) {
  const Problem problem = in_cell(Generator(Shape::uniform, GetParam()).self_problem(3000),
                                  Cell::triclinic({1, 0, 0}, {0.1, 1, 0}, {0, -0.1, 1}));
  EXPECT_TRUE(is_exact(problem, {{.k = 1, .exclude_self = true}, {.k = 16}, {.k = 64}},
                       automatic_index_paths()));
}

TEST_P(Periodic, NeighborsPastHalfTheCell) {
  const Problem problem{
      "two atoms", GetParam(), {.values = {0, 0, 0, 1, 0, 0}}, {}, Cell::orthorhombic(3, 3, 3)};
  for (const Path& path : automatic_index_paths()) {
    const Answer answer = make_runner(problem)->answer({.k = 2, .exclude_self = true}, path);
    EXPECT_EQ(answer.indices, (std::vector{1, 1, 0, 0}));
    EXPECT_EQ(answer.squared_distances, (std::vector<double>{1, 4, 1, 4}));
    EXPECT_EQ(answer.shifts, (std::vector<Shift>{{}, {-1, 0, 0}, {}, {1, 0, 0}}));
  }
}

TEST_P(Periodic, OneAtomHasAnyNumberOfNeighbors) {
  const Problem problem{"one atom",
                        GetParam(),
                        {.values = {0.5, 7, -1}},
                        {},
                        Cell::triclinic({0, 2, 2}, {2, 0, 2}, {2, 2, 0})};
  EXPECT_TRUE(is_exact(problem, each_kind(problem, 2000, true)));
  const Question shell{.kind = Kind::radius_search, .radius = 3, .exclude_self = true};
  EXPECT_EQ(make_runner(problem)->answer(shell, automatic_index_paths()[0]).indices.size(), 12U);
}

TEST_P(Periodic, SlabWithAnEscapedPoint) {
  Problem problem = in_cell(Generator(Shape::uniform, GetParam()).problem(200, 20),
                            Cell::orthorhombic(1, 1, 1, {true, true, false}));
  problem.points.at(7, 2) = 1e30;
  EXPECT_TRUE(is_exact(problem, {{.k = 8}, {.kind = Kind::radius_search, .radius = 0.3}}));
}

TEST_P(Periodic, EmptyInput) {
  Generator make(Shape::uniform, GetParam());
  for (const Problem& open : {make.problem(0, 3), make.problem(3, 0)}) {
    const Problem problem = in_cell(open, Cell::orthorhombic(1, 1, 1));
    EXPECT_TRUE(is_exact(problem, each_kind(problem, 2)));
    EXPECT_TRUE(is_exact(problem, {{.k = 0}}));
  }
}

TEST_P(Periodic, RefusesWhatItCannotAnswer) {
  const auto search = [](const Problem& problem, const Question& question,
                         Method method = Method::automatic) {
    return [=] {
      const auto runner = make_runner(problem);
      runner->answer(question, {.index = PointIndexOptions{.method = method}});
      runner->check_status();
    };
  };
  const Cell cube = Cell::orthorhombic(1, 1, 1);
  Problem problem = in_cell(Generator(Shape::uniform, GetParam()).problem(5, 2), cube);
  EXPECT_TRUE(fails_with(search(problem, {.kind = Kind::radius_search}), {"2^24 images"}));
  EXPECT_TRUE(fails_with(search(problem, {.kind = Kind::ball_query, .k = 1, .radius = 1e6}),
                         {"2^24 images"}));
  EXPECT_TRUE(fails_with(search(problem, {.k = 1}, Method::brute_force), {"needs a tree"}));
  EXPECT_TRUE(fails_with(search(in_cell(problem, Cell::orthorhombic(1, 0, 1)), {.k = 1}),
                         {"plesio::PointIndex", "singular"}));
  EXPECT_TRUE(fails_with(
      search(in_cell(Generator(Shape::uniform, GetParam(), 4).problem(5, 2), cube), {.k = 1}),
      {"at most 3 coordinates"}));
  // Float cannot add such vectors, and in double the shifts would pass 32 bits.
  const bool is_float = GetParam() == Precision::float32;
  EXPECT_TRUE(fails_with(search(sheared_cube(GetParam(), 30000), {.k = 12}),
                         {is_float ? "give shorter vectors" : "2^28 cells"}));
  if (!is_float) {
    const Problem sheared = sheared_cube(GetParam(), 10000);
    EXPECT_TRUE(is_exact(sheared, {{.k = 12}}));
    EXPECT_TRUE(
        fails_with(search(sheared, {.kind = Kind::radius_search, .radius = 100}), {"2^28"}));
  }
  problem.queries->at(1, 0) = 1e12;
  EXPECT_TRUE(fails_with(search(problem, {.k = 1}), {"2^28 cells"}));
}

}  // namespace
}  // namespace plesio::test
