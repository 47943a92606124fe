// distributed::PointIndex against a single process, and against a brute force.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <plesio/error.hpp>
#include "distributed/harness/cells.hpp"
#include "distributed/harness/runner.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/reference.hpp"
#include "points/harness/skew.hpp"
#include "support/environment.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

using distributed::Traffic;
using distributed::Transport;

constexpr int64_t brute_force_queries = 24;

Span entries_of(const Answer& answer, const Question& question, Span queries) {
  if (question.kind != Kind::radius_search) {
    return {queries.begin * question.k, queries.end * question.k};
  }
  return {answer.offsets.at(queries.begin), answer.offsets.at(queries.end)};
}

/// What a search with only these queries would return.
Answer part_of(const Answer& answer, const Question& question, Span queries) {
  const auto cut = [](const auto& values, Span span) {
    if (values.empty()) return values;
    return std::decay_t<decltype(values)>(values.begin() + span.begin, values.begin() + span.end);
  };
  const Span entries = entries_of(answer, question, queries);
  Answer part{cut(answer.indices, entries), cut(answer.squared_distances, entries),
              cut(answer.counts, queries), cut(answer.offsets, {queries.begin, queries.end + 1}),
              cut(answer.shifts, entries)};
  for (int64_t& offset : part.offsets) offset -= entries.begin;
  return part;
}

void expect_neighbors(const Answer& row, const Question& question, std::vector<Neighbor> expected) {
  std::vector<Neighbor> found(row.counts.empty() ? row.indices.size() : row.counts[0]);
  for (std::size_t j = 0; j < found.size(); ++j) {
    found[j].index = row.indices[j];
    if (question.with_distances) found[j].squared_distance = row.squared_distances[j];
    if (!row.shifts.empty()) found[j].shift = {row.shifts[j].x, row.shifts[j].y, row.shifts[j].z};
  }
  if (!question.with_distances) {
    for (Neighbor& neighbor : expected) neighbor.squared_distance = infinity;
  }
  EXPECT_TRUE(found == expected);
}

void expect_exact(IndexRunner& runner, const Divided& divided, const Question& question) {
  SCOPED_TRACE(testing::Message() << divided.whole << ", " << question);
  const Span own = own_span(divided.queries);
  const Answer answer = runner.answer(question);
  const Answer alone = part_of(runner.answer_alone(question), question, own);
  ASSERT_EQ(answer.counts, alone.counts);
  ASSERT_EQ(answer.offsets, alone.offsets);
  ASSERT_EQ(answer.indices, alone.indices);
  ASSERT_EQ(answer.squared_distances, alone.squared_distances);
  ASSERT_TRUE(answer.shifts == alone.shifts);
  for (const auto& [query, neighbors] : brute_force(divided.whole, question, brute_force_queries)) {
    if (query < own.begin || query >= own.end) continue;
    const int64_t row = query - own.begin;
    expect_neighbors(part_of(answer, question, {row, row + 1}), question, neighbors);
  }
}

void expect_exact(const Divided& divided, const std::vector<Question>& questions,
                  const Settings& settings = {}) {
  const auto runner = make_index_runner(divided, settings);
  for (const Question& question : questions) expect_exact(*runner, divided, question);
}

/// kNN, both kinds of ball query, and a radius search, in balls that hold about 2k points.
std::vector<Question> each_kind(const Divided& divided, int64_t k, Norm norm = Norm::l2) {
  const double radius = radius_holding(divided.whole, 2 * k, norm);
  return {{.kind = Kind::knn, .k = k},
          {.kind = Kind::ball_query, .k = k, .radius = radius},
          {.kind = Kind::ball_query, .k = k, .radius = radius, .keep = Keep::nearest},
          {.kind = Kind::radius_search, .radius = radius}};
}

std::vector<Question> random_questions(Random& random, const Divided& divided) {
  const Norm norm = random.pick({Norm::l2, Norm::l2, Norm::l1, Norm::linf});
  std::vector<Question> questions = each_kind(divided, random.pick({1, 2, 7, 16, 70}), norm);
  if (random.one_in(4)) questions[0].radius = questions[1].radius;
  for (Question& question : questions) {
    question.norm = norm;
    question.exclude_self = !divided.whole.queries && random.one_in(2);
    question.strict = question.kind != Kind::knn && random.one_in(3);
    question.with_distances = question.kind != Kind::radius_search || random.one_in(2);
    if (question.kind == Kind::ball_query && random.one_in(3)) question.padding = Padding::first;
    if (!random.one_in(4) || !std::isfinite(question.radius)) continue;
    question.radii.resize(divided.whole.query_rows().size());
    for (double& radius : question.radii) radius = question.radius * random.pick({0., .5, 1., 1.5});
  }
  return questions;
}

Problem random_problem(Random& random, Shape shape, int dimensions) {
  Generator make(shape, random.pick({Precision::float32, Precision::float64}), dimensions,
                 random.bits());
  const int64_t points = random.pick({1, 5, 40, 300, 300});
  return random.one_in(3) ? make.self_problem(points)
                          : make.problem(points, random.pick({1, 9, 100}));
}

Divided randomly_divided(Random& random, const Problem& problem) {
  const Partition of_points = random.pick(all_partitions);
  return {problem, of_points, random.one_in(2) ? of_points : random.pick(all_partitions)};
}

/// Runs `check(random, seed)` for each seed, until it fails.
template <class Check>
void for_each_seed(int usual_cases, const Check& check) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(usual_cases); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed + 1000 * world_size());
    check(random, seed);
    if (has_failed_anywhere()) return;
  }
}

Problem uniform_problem(int64_t points, int64_t queries) {
  return Generator(Shape::uniform, Precision::float32).problem(points, queries);
}

TEST(Search, EveryPartition) {
  for (const Partition partition : all_partitions) {
    const Divided divided(uniform_problem(1500, 200), partition);
    expect_exact(divided, each_kind(divided, 16));
  }
}

TEST(Search, EveryPartitionOfAPeriodicCell) {
  for (const Partition partition : all_partitions) {
    Problem problem = Generator(Shape::uniform, Precision::float64).self_problem(200);
    problem.cell = periodic_cells[static_cast<int>(partition) % periodic_cells.size()];
    const Divided divided(problem, partition);
    expect_exact(divided, each_kind(divided, 5));
  }
}

TEST(Search, RandomClouds) {
  for_each_seed(2 * all_shapes.size(), [](Random& random, int seed) {
    const int dimensions = random.pick({1, 2, 3, 3, 5, 16, 40});
    const Shape shape = all_shapes[seed % all_shapes.size()];
    const Divided divided = randomly_divided(random, random_problem(random, shape, dimensions));
    const Settings settings = Settings::random(random);
    try {
      expect_exact(divided, random_questions(random, divided), settings);
    } catch (const Error& error) {
      // A rank may get only the part of such a cloud that is out of range.
      if (shape != Shape::denormal && shape != Shape::overflowing) throw;
      EXPECT_THAT(error.what(), testing::HasSubstr("a scale at which squared distances"));
    }
  });
}

TEST(Search, RandomCells) {
  for_each_seed(24, [](Random& random, int seed) {
    const Shape shape = random.pick(
        {Shape::uniform, Shape::uniform, Shape::lattice, Shape::identical, Shape::non_finite});
    const bool is_flat = random.one_in(5);
    Problem problem = random_problem(random, shape, is_flat ? 2 : 3);
    problem.cell =
        is_flat ? Cell::oblique({1, 0}, {0.5, 1}) : periodic_cells[seed % periodic_cells.size()];
    for (Cell::Vector& vector : problem.cell.vectors) {
      for (double& component : vector) component *= shape == Shape::lattice ? 4 : 1;
    }
    Divided divided = randomly_divided(random, problem);
    Problem& whole = divided.whole;
    const bool is_skewed = seed % 3 == 2;
    const int farthest = is_skewed ? 10 : 1000;
    unwrap(whole.points, whole.cell, random.pick({0, 0, 1, farthest}), random);
    if (whole.queries) unwrap(*whole.queries, whole.cell, random.pick({0, 0, 1, farthest}), random);
    if (is_skewed) skew(whole, 60, random);
    const Settings settings = Settings::random(random);
    expect_exact(divided, random_questions(random, divided), settings);
  });
}

TEST(Search, RandomBoxes) {
  for_each_seed(12, [](Random& random, int /*seed*/) {
    const int dimensions = random.pick({1, 3, 4, 9});
    Problem problem = random_problem(
        random, random.pick({Shape::uniform, Shape::lattice, Shape::non_finite}), dimensions);
    for (int c = 0; c < dimensions; ++c)
      problem.box.lengths.push_back(random.pick({1.0, 0.7, 4.0, infinity}));
    const Divided divided = randomly_divided(random, problem);
    const Settings settings = Settings::random(random);
    expect_exact(divided, random_questions(random, divided), settings);
  });
}

TEST(Search, MoreNeighborsThanARankHasOrAllHave) {
  for (const Partition partition : {Partition::slabs, Partition::lopsided}) {
    expect_exact({uniform_problem(40, 12), partition, Partition::scattered},
                 {{.k = 25}, {.k = 40}, {.k = 100}, {.kind = Kind::ball_query, .k = 100}});
  }
}

TEST(Search, EmptyInput) {
  for (Problem problem : {uniform_problem(0, 9), uniform_problem(9, 0), uniform_problem(0, 0)}) {
    for (const Cell& cell : {Cell::open(), periodic_cells[0]}) {
      problem.cell = cell;
      expect_exact({problem, Partition::slabs},
                   {{.k = 3}, {.kind = Kind::radius_search, .radius = 1}});
    }
  }
  expect_exact({uniform_problem(9, 9), Partition::scattered}, {{.k = 0}});
}

TEST(Search, TiesGoToTheLowerRank) {
  const Problem problem = Generator(Shape::identical, Precision::float32).self_problem(40);
  const Answer answer = make_index_runner({problem, Partition::slabs})->answer({.k = 2});
  EXPECT_FALSE(answer.indices.empty());
  for (std::size_t i = 0; i < answer.indices.size(); ++i) EXPECT_EQ(answer.indices[i], i % 2);
}

/// Of an exact kNN search, summed over the ranks.
Traffic traffic_of(const Divided& divided, const Settings& settings = {}, int64_t k = 4) {
  const auto runner = make_index_runner(divided, settings);
  expect_exact(*runner, divided, {.k = k});
  const Traffic own = runner->communicator().traffic();
  return {sum_over_ranks(own.bytes_sent), sum_over_ranks(own.messages), own.collectives,
          sum_over_ranks(own.queries_sent), sum_over_ranks(own.query_copies)};
}

Problem line_of(int64_t points) {
  Problem problem{"line", Precision::float64, {.dimensions = 1}};
  for (int64_t i = 0; i < points; ++i) problem.points.values.push_back(static_cast<double>(i));
  return problem;
}

// On a line of whole numbers, a point with k = 2 reaches 1 away, so only those at a border leave.
TEST(Traffic, FollowsTheSurface) {
  const int borders = world_size() - 1;
  EXPECT_EQ(traffic_of({line_of(1200), Partition::slabs}, {}, 2).query_copies, 2 * borders);

  Problem ring = line_of(1200);
  ring.cell = Cell::orthorhombic(1200, 0, 0, {true, false, false});
  EXPECT_EQ(traffic_of({ring, Partition::slabs}, {}, 2).query_copies,
            borders == 0 ? 0 : 2 * (borders + 1));
}

TEST(Traffic, FollowsTheSurfaceAlongAnyAxis) {
  Divided divided(line_of(1200), Partition::slabs);
  Rows& points = divided.whole.points = {6, std::vector<double>(size_t{6} * 1200)};
  for (int64_t i = 0; i < 1200; ++i) points.at(i, 5) = static_cast<double>(i);
  EXPECT_EQ(traffic_of(divided, {}, 2).query_copies, 2 * (world_size() - 1));
  divided.whole.box = {{1, 1, 1, 1, 1, 1200}};
  EXPECT_EQ(traffic_of(divided, {}, 2).query_copies, world_size() == 1 ? 0 : 2 * world_size());
}

TEST(Traffic, FollowsTheSurfaceInASkewedCell) {
  Problem cube = Generator(Shape::uniform, Precision::float64).self_problem(8000);
  cube.cell = Cell::orthorhombic(1, 1, 1);
  Divided divided(cube, Partition::slabs);
  const int64_t usual = traffic_of(divided).query_copies;
  shear(divided.whole, 2, 1, 19);
  shear(divided.whole, 1, 0, 19);
  EXPECT_EQ(traffic_of(divided).query_copies, usual);

  // Slabs along the caller's vectors have more than twice the surface.
  Divided slanted(cube, Partition::slabs);
  shear(slanted.whole, 1, 0, 2);
  for (int64_t row = 0; row < 8000; ++row)
    slanted.whole.points.at(row, 0) += 2 * slanted.whole.points.at(row, 1);
  EXPECT_LE(traffic_of(slanted).query_copies, 3 * usual);
}

TEST(Traffic, ARaggedDomainAttractsOnlyItsOwnSurface) {
  const int borders = world_size() == 1 ? 0 : 3 * world_size() - 1;
  const Traffic traffic = traffic_of({line_of(1200), Partition::ragged}, {}, 2);
  EXPECT_EQ(traffic.query_copies, 2 * borders);
}

TEST(Traffic, AQueryFarFromHomeAsksTheNearestRankFirst) {
  Problem problem = line_of(1200);
  problem.queries = problem.points;
  const Traffic traffic = traffic_of({problem, Partition::slabs, Partition::scattered}, {}, 2);
  EXPECT_LE(traffic.query_copies, traffic.queries_sent + 2 * (world_size() - 1));
}

TEST(Traffic, LongMessagesAreSplit) {
  const Divided divided(uniform_problem(300, 100), Partition::scattered);
  const Traffic whole = traffic_of(divided);
  const Traffic split = traffic_of(divided, {.largest_message = 61});
  EXPECT_EQ(split.bytes_sent, whole.bytes_sent);
  EXPECT_GE(split.messages * 61, split.bytes_sent);
  EXPECT_EQ(whole.messages * 61 < whole.bytes_sent, world_size() > 1);
}

TEST(Traffic, ASmallCapMakesWaves) {
  const Divided divided(uniform_problem(300, 100), Partition::scattered);
  const Traffic whole = traffic_of(divided);
  const Traffic waves = traffic_of(divided, {.workspace_cap = 4000});
  EXPECT_EQ(waves.query_copies, whole.query_copies);
  EXPECT_EQ(waves.collectives > whole.collectives, world_size() > 1);
  expect_exact(divided, each_kind(divided, 4), {.workspace_cap = 4000});
}

/// Gives PLESIO_TRANSPORT a value for as long as it lives.
class TransportVariable {
 public:
  explicit TransportVariable(const char* value) {
    if (const char* given = std::getenv(name)) before_ = given;
    setenv(name, value, 1);
  }
  TransportVariable(const TransportVariable&) = delete;
  TransportVariable& operator=(const TransportVariable&) = delete;
  ~TransportVariable() { setenv(name, before_.c_str(), 1); }

 private:
  static constexpr const char* name = "PLESIO_TRANSPORT";
  std::string before_;
};

bool mpi_reads_the_memory() {
  return !on_device() || (distributed::is_gpu_aware() && !has_pooled_memory());
}

void expect_staging(const char* variable, Transport transport, bool stages) {
  SCOPED_TRACE(variable);
  const TransportVariable setting(variable);
  const Divided divided(uniform_problem(300, 100), Partition::scattered);
  const auto runner = make_index_runner(divided, {.transport = transport});
  expect_exact(*runner, divided, {.k = 4});
  EXPECT_EQ(staging_bytes(runner->communicator()) != 0, world_size() > 1 && stages);
}

TEST(Traffic, IsStagedOnlyIfAskedOrIfMpiCannotReadTheDevice) {
  RecordProperty("mpi_is_gpu_aware", distributed::is_gpu_aware() ? "yes" : "no");
  expect_staging("", Transport::automatic, !mpi_reads_the_memory());
  expect_staging("", Transport::staged, true);
  if (mpi_reads_the_memory()) expect_staging("", Transport::direct, false);
}

TEST(Traffic, TheEnvironmentOverridesTheTransport) {
  expect_staging("automatic", Transport::staged, !mpi_reads_the_memory());
  expect_staging("staged", Transport::direct, true);
  if (mpi_reads_the_memory()) expect_staging("direct", Transport::staged, false);

  const TransportVariable misspelled(is_last_rank() ? "stage" : "");
  EXPECT_TRUE(fails_alike([] { Settings().communicator(); },
                          {"PLESIO_TRANSPORT is 'stage'", "automatic, direct or staged"}));
}

/// The last rank asks `bad`, and the others `good`. Afterwards the index must still work.
void expect_refusal(const Divided& divided, const Question& good, const Question& bad,
                    std::initializer_list<std::string_view> parts) {
  const auto runner = make_index_runner(divided);
  EXPECT_TRUE(fails_alike([&] { runner->answer(is_last_rank() ? bad : good); }, parts));
  expect_exact(*runner, divided, good);
}

TEST(SearchErrors, BadArgumentOnOneRank) {
  const Divided divided(uniform_problem(100, 40), Partition::slabs);
  const std::string last = "on rank " + std::to_string(world_size() - 1);
  expect_refusal(divided, {.k = 3}, {.k = -1},
                 {"plesio::distributed::PointIndex::knn", last, "k is -1"});

  for (Question good : each_kind(divided, 3)) {
    good.radius = 0.3;
    Question bad = good;
    bad.radius = -1;
    expect_refusal(divided, good, bad, {last, "radius is -1"});
    bad.radii.assign(40, 0.3);
    bad.radii.back() = not_a_number;
    expect_refusal(divided, good, bad, {last, "radius"});
  }
}

TEST(SearchErrors, RanksThatDisagree) {
  if (world_size() == 1) GTEST_SKIP() << "It takes two";
  const Divided divided(uniform_problem(100, 40), Partition::slabs);
  expect_refusal(divided, {.k = 3}, {.k = 4}, {"k is 3 on one rank and 4 on another"});
  expect_refusal(divided, {.k = 3}, {.k = 3, .norm = Norm::l1}, {"norm is"});
  expect_refusal(divided, {.k = 3}, {.kind = Kind::radius_search}, {"different calls"});

  const auto expect_no_index = [&](const auto& change, std::string_view cause) {
    Divided changed = divided;
    if (is_last_rank()) change(changed.whole);
    EXPECT_TRUE(fails_alike([&] { make_index_runner(changed); }, {cause}));
  };
  expect_no_index([](Problem& own) { own.cell = periodic_cells[0]; }, "cell");
  expect_no_index([](Problem& own) { own.box = {{1, 1, 1}}; }, "periodic box");
  expect_no_index([](Problem& own) { own.precision = Precision::float64; }, "size of a coordinate");
  expect_no_index([](Problem& own) { own.points.dimensions = 2; }, "number of coordinates");
}

TEST(SearchErrors, TooManyImagesOnTheRankThatAnswers) {
  Problem problem = uniform_problem(8, 1);
  problem.cell = periodic_cells[0];
  const Question good{.kind = Kind::radius_search, .radius = 0.5};
  const auto runner = make_index_runner({problem, Partition::last_rank, Partition::slabs});
  EXPECT_TRUE(fails_alike([&] { runner->answer({.kind = Kind::radius_search}); }, {"2^24 images"}));
  EXPECT_TRUE(
      fails_alike([&] { runner->answer({.kind = Kind::ball_query, .k = 1}); }, {"2^24 images"}));
  expect_exact(*runner, {problem, Partition::last_rank, Partition::slabs}, good);
}

}  // namespace
}  // namespace plesio::test
