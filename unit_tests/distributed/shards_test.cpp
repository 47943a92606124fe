// Sharded vector indexes against one index of all vectors, and against a brute force.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "distributed/harness/runner.hpp"
#include "points/harness/clouds.hpp"
#include "support/environment.hpp"

namespace plesio::test {
namespace {

/// Small whole numbers make ties, and make every order of summing exact.
Problem whole_numbers(int64_t vectors, int64_t queries, int seed = 0) {
  Problem problem =
      Generator(Shape::uniform, Precision::float32, 6, seed).problem(vectors, queries);
  for (Rows* rows : {&problem.points, &*problem.queries}) {
    for (double& x : rows->values) x = std::floor(5 * x) - 2;
  }
  return problem;
}

ShardAnswer brute_force(const ShardProblem& problem) {
  const Divided& divided = problem.divided;
  Rows vectors = divided.whole.points;
  Rows queries = own_rows(*divided.whole.queries, divided.queries);
  const bool is_distance = problem.metric == Metric::squared_l2;
  ShardAnswer answer;
  for (int64_t q = 0; q < queries.size(); ++q) {
    std::vector<std::tuple<double, int64_t, int32_t>> hits;  // Cost, id and rank.
    for (int32_t rank = 0; rank < world_size(); ++rank) {
      for (int64_t i = divided.points[rank]; i < divided.points[rank + 1]; ++i) {
        double cost = 0;
        for (int c = 0; c < vectors.dimensions; ++c) {
          const double difference = queries.at(q, c) - vectors.at(i, c);
          cost += is_distance ? difference * difference : -queries.at(q, c) * vectors.at(i, c);
        }
        hits.emplace_back(cost, i / problem.repeats, rank);
      }
    }
    std::ranges::sort(hits);
    answer.counts.push_back(static_cast<int32_t>(std::min(problem.k, std::ssize(hits))));
    hits.resize(problem.k, {infinity, -1, -1});
    for (const auto& [cost, id, rank] : hits) {
      answer.values.push_back(static_cast<float>(is_distance ? cost : -cost));
      answer.ids.push_back(id);
      answer.ranks.push_back(rank);
    }
  }
  return answer;
}

void expect_same(const ShardAnswer& found, const ShardAnswer& expected) {
  EXPECT_EQ(found.ids, expected.ids);
  EXPECT_EQ(found.values, expected.values);
  EXPECT_EQ(found.counts, expected.counts);
}

void expect_exact(const ShardProblem& problem, const Settings& settings = {}) {
  SCOPED_TRACE(testing::Message() << problem.divided.whole << ", k=" << problem.k);
  const ShardAnswer found = search_shards(problem, settings);
  expect_same(found, search_one_index(problem));
  if (problem.probes != 0 || problem.metric == Metric::cosine) return;
  const ShardAnswer expected = brute_force(problem);
  expect_same(found, expected);
  EXPECT_EQ(found.ranks, expected.ranks);
}

TEST(Shards, RandomFlatIndexes) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(21); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed + 1000 * world_size());
    const int64_t vectors = random.pick({0, 7, 200, 200});
    const Divided divided(whole_numbers(vectors, random.pick({1, 30, 150}), seed),
                          all_partitions[seed % all_partitions.size()],
                          random.pick(all_partitions));
    const ShardProblem problem{
        .divided = divided,
        .metric = random.pick({Metric::squared_l2, Metric::inner_product, Metric::cosine}),
        .k = random.pick({0, 1, 10, 10, 80}),
        .repeats = random.pick({1, 1, 1000})};
    expect_exact(problem, Settings::random(random));
    if (has_failed_anywhere()) return;
  }
}

TEST(Shards, InvertedIndexesWithOneTrainingActAsOne) {
  const Problem problem = Generator(Shape::uniform, Precision::float32, 8).problem(300, 40);
  for (const Partition partition : {Partition::scattered, Partition::gaps, Partition::lopsided}) {
    const Divided divided(problem, partition, Partition::slabs);
    expect_exact({divided, Metric::squared_l2, 10, 2});
    expect_exact({divided, Metric::inner_product, 200, 1}, {.largest_message = 1001});
    expect_exact(
        {.divided = divided, .metric = Metric::cosine, .k = 10, .probes = 2, .keeps_codes = false});
  }
}

TEST(Shards, AQueryThatIsNotFiniteGetsPadding) {
  Problem problem = whole_numbers(50, 8);
  problem.queries->at(3, 2) = not_a_number;
  const ShardAnswer found = search_shards({.divided = {problem, Partition::slabs}, .k = 2}, {});
  EXPECT_EQ(sum_over_ranks(std::ranges::count(found.counts, 0)), 1);
  EXPECT_EQ(sum_over_ranks(std::ranges::count(found.ranks, -1)), 2);
}

TEST(ShardErrors, BadArgumentOnOneRank) {
  const ShardProblem good{.divided = {whole_numbers(100, 8), Partition::slabs}, .k = 3};
  const auto search = [&](const auto& change) {
    return [&good, change] {
      ShardProblem problem = good;
      change(problem, is_last_rank());
      search_shards(problem, {});
    };
  };
  EXPECT_TRUE(fails_alike(search([](ShardProblem& own, bool is_bad) { own.k = is_bad ? -1 : 3; }),
                          {"plesio::distributed::ShardedIndex::search", "k is -1"}));
  EXPECT_TRUE(fails_alike(
      search([](ShardProblem& own, bool is_bad) { own.probes = is_bad ? -1 : 1; }), {"probes"}));
  EXPECT_TRUE(fails_alike(search([](ShardProblem& own, bool is_bad) {
                            if (is_bad) own.divided.whole.queries->dimensions = 3;
                          }),
                          {"queries have 3 components but the index has 6"}));
  EXPECT_TRUE(fails_alike(search([](ShardProblem& own, bool is_bad) {
                            for (double& x : own.divided.whole.queries->values)
                              x = is_bad ? 1e22 : x;
                          }),
                          {"scale of the queries"}));
  if (world_size() == 1) return;
  EXPECT_TRUE(fails_alike(search([](ShardProblem& own, bool is_bad) {
                            if (is_bad) own.metric = Metric::cosine;
                          }),
                          {"metric", "must be the same on all"}));
}

}  // namespace
}  // namespace plesio::test
