// Seeded shapes around tile boundaries. PLESIO_RANDOM_CASES sets how many; to repeat one alone, set
// it to 1 and PLESIO_FIRST_SEED to the seed that the failure names.
#include <algorithm>

#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/reference.hpp"
#include "support/environment.hpp"

namespace plesio::test {
namespace {

PLESIO_SUITE_IN_BOTH_PRECISIONS(RandomShapes);

constexpr int64_t most_differences = 1'500'000;
constexpr int64_t most_entries = 70'000;

int64_t around(Random& random, std::initializer_list<int64_t> boundaries) {
  const int64_t boundary = random.pick(boundaries);
  return std::max<int64_t>(boundary + random.pick({-1, 0, 0, 1, 1, 7}), 0);
}

int64_t random_size(Random& random) {
  return around(random, {1, 32, 32, 64, 128, 128, 256, 256, 1024, 1024, 1024, 32768, 32768});
}

Generator random_generator(Random& random, Precision precision, int dimensions, int seed) {
  const Shape shape =
      random.one_in(2) ? random.pick({Shape::uniform, Shape::lattice}) : random.pick(all_shapes);
  return {shape, precision, dimensions, static_cast<std::uint64_t>(seed)};
}

int random_dimensions(Random& random) {
  return random.one_in(3) ? random.pick({4, 5, 8, 9, 16, 17, 32, 33, 70})
                          : random.pick({1, 2, 3, 3, 3});
}

int64_t random_k(Random& random, const Problem& problem) {
  while (true) {
    const int64_t k = random.one_in(10) ? problem.points.capacity() + random.below(3)
                                        : around(random, {1, 1, 8, 8, 16, 16, 32, 64, 128, 300});
    if (k <= 1 || k * problem.query_rows().size() <= most_entries) return k;
  }
}

Question random_question(Random& random, const Problem& problem) {
  Question question{
      .kind = random.pick(
          {Kind::knn, Kind::knn, Kind::ball_query, Kind::ball_query, Kind::radius_search}),
      .k = random_k(random, problem),
      .exclude_self = random.one_in(problem.queries ? 6 : 2),
      .keep = random.pick({Keep::first, Keep::first, Keep::nearest}),
      .with_distances = !random.one_in(5),
      .norm = random.pick({Norm::l2, Norm::l2, Norm::l2, Norm::l2, Norm::l1, Norm::linf})};
  if (question.kind == Kind::knn && !random.one_in(3)) return question;

  question.strict = question.kind != Kind::knn && random.one_in(3);
  question.radius =
      radius_holding(problem, 1 + question.k * random.pick({1, 2, 6}) / 2, question.norm);
  question.is_squared = question.norm == Norm::l2 && random.one_in(3);
  if (question.is_squared) question.radius *= question.radius;
  if (random.one_in(4)) {
    question.radii_precision = random.pick({Precision::float32, Precision::float64});
    question.radii.resize(problem.query_rows().size());
    for (double& radius : question.radii) {
      radius = question.radius * random.pick({0.0, 0.5, 1.0, 1.0, 2.0});
    }
  }
  return question;
}

Problem random_cloud(Random& random, Precision precision, int seed) {
  const int dimensions = random_dimensions(random);
  Generator make = random_generator(random, precision, dimensions, seed);
  const bool is_self = random.one_in(4);
  while (true) {
    const int64_t points = random_size(random);
    const int64_t queries = is_self ? points : random_size(random);
    if (points * queries * dimensions > most_differences) continue;
    return is_self ? make.self_problem(points) : make.problem(points, queries);
  }
}

Rows random_batch(Random& random, Generator& make, int64_t clouds, int64_t largest) {
  std::vector<int64_t> sizes(clouds);
  for (int64_t& size : sizes)
    size = random.pick({int64_t{0}, int64_t{1}, random.below(largest), largest});
  const Packing packing =
      random.pick({Packing::stacked, Packing::lengths, Packing::offsets, Packing::offsets});
  Rows rows = make.batch(sizes, packing, random.one_in(2));
  rows.largest_cloud = random.pick({int64_t{0}, int64_t{1}, largest, 100 * largest});
  return rows;
}

Problem random_batches(Random& random, Precision precision, int seed) {
  const int dimensions = random_dimensions(random);
  Generator make = random_generator(random, precision, dimensions, seed);
  const bool is_self = random.one_in(3);
  while (true) {
    const int64_t clouds = random.pick({1, 2, 3, 7, 33, 300});
    const int64_t points = around(random, {3, 32, 64, 100, 256, 1024});
    const int64_t queries = is_self ? points : around(random, {3, 32, 64, 256});
    if (clouds * points * queries * dimensions > most_differences) continue;
    const Rows rows = random_batch(random, make, clouds, points);
    if (is_self) return make.problem(rows);
    return make.problem(rows, random_batch(random, make, clouds, queries));
  }
}

template <class MakeProblem>
void run_cases(int cases, Precision precision, const MakeProblem& make_problem) {
  for (int seed = first_seed(); seed < first_seed() + cases; ++seed) {
    Random random(2 * static_cast<std::uint64_t>(seed) + static_cast<int>(precision));
    const Problem problem = make_problem(random, precision, seed);
    ASSERT_TRUE(is_exact(problem, {random_question(random, problem)}));
  }
}

TEST_P(RandomShapes, OneCloud) {
  run_cases(random_cases(80), GetParam(), random_cloud);
}

TEST_P(RandomShapes, Batches) {
  run_cases(random_cases(40), GetParam(), random_batches);
}

std::vector<Question> one_question(const Problem& problem, Random& random) {
  Question question = random_question(random, problem);
  if (question.kind == Kind::ball_query && random.one_in(4)) question.padding = Padding::first;
  return {question};
}

TEST(LongRun, OneCloud) {
  long_run_of_points(random_cloud, one_question);
}

TEST(LongRun, Batches) {
  const auto make_problem = [](Random& random, Precision precision, int seed) {
    // At some sizes, the check of the scale meets mostly the extreme third of these, and refuses.
    while (true) {
      Problem problem = random_batches(random, precision, seed);
      if (!problem.name.starts_with(name_of(Shape::denormal)) &&
          !problem.name.starts_with(name_of(Shape::overflowing)))
        return problem;
    }
  };
  long_run_of_points(make_problem, one_question);
}

}  // namespace
}  // namespace plesio::test
