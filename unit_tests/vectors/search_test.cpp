#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <thread>

#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"
#include "test_flat.hpp"

namespace plesio::test {
namespace {

TEST(FlatSearch, DoesNotCancelFarFromTheOrigin) {
  TestFlat index(1);
  index.add({1, {4000010, 4000001}});
  for (const int copies : {1, 32}) {
    Answer expected;
    for (int q = 0; q < copies; ++q) {
      expected.ids.insert(expected.ids.end(), {1, 0});
      expected.values.insert(expected.values.end(), {1, 100});
      expected.sizes.push_back(2);
    }
    EXPECT_TRUE(index.always_finds(expected, {1, std::vector<float>(copies, 4000000)}, 2));
  }
}

TEST(FlatSearch, PadsInAnEmptyIndex) {
  const TestFlat index(3);
  for (const std::size_t count : {0, 1, 20}) {
    const Vectors queries{3, std::vector<float>(3 * count)};
    EXPECT_TRUE(
        index.always_finds({Ids(count, -1), std::vector(count, infinite), Ids(count)}, queries, 1));
    EXPECT_TRUE(index.always_matches({{}, {}, Ids(count + 1)}, queries, infinite));
  }
}

TEST(FlatSearch, TakesALargeK) {
  TestFlat index(1);
  index.add(Vectors::of(3000, 1, [](int i, int) { return i; }));
  Answer expected{.sizes = {2049}};
  for (int i = 0; i < 2049; ++i) {
    expected.ids.push_back(i);
    expected.values.push_back(static_cast<float>(i * i));
  }
  EXPECT_TRUE(index.always_finds(expected, {1, {0}}, 2049));
}

TEST(FlatSearch, BreaksTiesByIdAndPadsScores) {
  TestFlat index(2, {.metric = Metric::cosine});
  index.add({2, {2, 0, 0, 0, 1, 0, -3, 0, 0, 5}}, {9, 8, 7, 6, 5});
  EXPECT_TRUE(
      index.always_finds({{7, 9, 5, 8, 6, -1}, {1, 1, 0, 0, -1, -infinite}, {5}}, {2, {4, 0}}, 6));
  EXPECT_TRUE(index.always_finds({{5, 6}, {0, 0}, {2}}, {2, {0, 0}}, 2));
  EXPECT_TRUE(index.always_matches({{9, 7}, {1, 1}, {0, 2}}, {2, {4, 0}}, 1));
}

TEST(FlatSearch, GivesNothingToAQueryThatIsNotFinite) {
  for (const Metric metric : all_metrics) {
    TestFlat index(2, {.metric = metric});
    index.add({2, {0, 0, 1, 2}});
    const float padding = metric == Metric::squared_l2 ? infinite : -infinite;
    EXPECT_TRUE(index.always_finds({{-1, -1}, {padding, padding}, {0, 0}},
                                   {2, {not_a_float, 0, 1, infinite}}, 1));
  }
}

TEST(FlatSearch, AgreesWithTheReferenceOnRandomShapes) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(80); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(seed);
    const int dimensions = random.pick({1, 3, 4, 17, 32, 64, 65, 128, 150, 256, 300});
    const int count = 1 + static_cast<int>(random.below(random.pick({40, 700, 3000})));
    const int k = random.pick({0, 1, 2, 10, 33, 100, 400});
    const bool has_ties = random.one_in(3);
    const auto draw = [&](int rows) {
      return Vectors::of(rows, dimensions, [&](int, int) {
        return has_ties ? static_cast<double>(random.below(3)) : random.uniform() - 0.3;
      });
    };

    Workspace workspace;
    if (random.one_in(2)) workspace.set_cap(random.pick({300'000, 1'000'000}));
    Way way{
        .workspace = &workspace, .from_host = random.one_in(3), .column_major = random.one_in(3)};
    Reference reference{
        {random.pick(all_metrics), random.pick({Storage::float32, Storage::float16})}};
    TestFlat index(dimensions, reference.options);
    for (const int rows : {count, count / 7, count / 9}) {
      const Vectors vectors = draw(rows);
      Ids ids(random.one_in(3) ? rows : 0);
      for (std::int64_t& id : ids) id = random.below(2 * count);
      way.backend = random.one_in(4) ? Backend::portable : Backend::automatic;
      index.add(vectors, ids, way);
      reference.add(vectors, ids);
    }

    std::vector<bool> allowed(random.below(2 * count));
    const int odds = random.pick({2, 50});
    std::generate(allowed.begin(), allowed.end(), [&] { return random.one_in(odds); });
    if (random.one_in(3)) way.allowed = &allowed;
    const Vectors queries = draw(random.pick({1, 2, 9, count < 700 ? 300 : 20}));
    const Answer best = reference.search(queries, k, way.allowed);
    ASSERT_TRUE(index.always_finds(best, queries, k, way));

    const float edge = k == 0 ? 0 : best.values[k - 1];
    const float bound = reference.options.metric == Metric::squared_l2 ? std::sqrt(edge) : edge;
    ASSERT_TRUE(index.always_matches(reference.range_search(queries, bound, way.allowed), queries,
                                     bound, way));
    ASSERT_LE(workspace.bytes(), workspace.cap());
  }
}

TEST(FlatSearch, SamplesAndSplitsManyRows) {
  Random random(3);
  Reference reference;
  TestFlat index(8);
  const Vectors vectors = Vectors::uniform(random, 120'000, 8);
  reference.add(vectors);
  index.add(vectors);
  for (const auto& [count, k] : {std::pair{1, 10}, {5, 1}, {3, 600}}) {
    const Vectors queries = Vectors::uniform(random, count, 8);
    EXPECT_TRUE(index.always_finds(reference.search(queries, k), queries, k)) << k;
  }
}

// Every block takes several tiles of rows, of one to five steps each, so its ring of stages wraps.
TEST(FlatSearch, StreamsManyTilesOfEachDepth) {
  if (!on_device()) GTEST_SKIP() << "only a device streams";
  Random random(5);
  for (const int dimensions : {64, 128, 192, 256, 300}) {
    Reference reference;
    TestFlat index(dimensions);
    const Vectors vectors = Vectors::uniform(random, 40'000, dimensions);
    reference.add(vectors);
    index.add(vectors);
    const Vectors queries = Vectors::uniform(random, dimensions == 128 ? 140 : 12, dimensions);
    EXPECT_TRUE(index.always_finds(reference.search(queries, 10), queries, 10)) << dimensions;
  }
}

TEST(FlatSearch, PagesLargeInputFromTheHost) {
  if (!on_device()) GTEST_SKIP() << "only a device pages";
  Random random(4);
  const Vectors many = Vectors::uniform(random, 90'000, 100);
  const Vectors few = Vectors::uniform(random, 50, 100);
  TestFlat resident(100);
  TestFlat small(100);
  resident.add(many);
  small.add(few);
  for (const Backend backend : backends()) {
    const Way way{
        .backend = backend, .from_host = true, .column_major = backend == Backend::portable};
    TestFlat paged(100);
    paged.add(many, {}, way);
    EXPECT_TRUE(same(paged.search(few, 100), resident.search(few, 100)));
    EXPECT_TRUE(same(small.search(many, 2, way), small.search(many, 2)));
  }
}

TEST(FlatSearch, RunsFromSeveralThreads) {
  if (!takes_calls_from_any_thread()) GTEST_SKIP();
  Random random(5);
  Reference reference;
  TestFlat index(16);
  const Vectors vectors = Vectors::uniform(random, 1500, 16);
  const Vectors queries = Vectors::uniform(random, 30, 16);
  reference.add(vectors);
  index.add(vectors);
  const Answer expected = reference.search(queries, 5);
  std::vector<std::jthread> threads;
  for (int i = 0; i < 3; ++i) {
    threads.emplace_back([&] { EXPECT_TRUE(index.always_finds(expected, queries, 5)); });
  }
}

TEST(FlatSearch, FiltersOnlyWhereItPays) {
  Random random(6);
  TestFlat index(64);
  index.add(Vectors::uniform(random, 2000, 64));
  Plan plan;
  index.search(Vectors::uniform(random, 1, 64), 5, {.plan = &plan});
  EXPECT_EQ(plan.method, Method::brute_force);
  index.search(Vectors::uniform(random, 100, 64), 5, {.plan = &plan});
  EXPECT_EQ(plan.method, Method::gemm);
  EXPECT_EQ(plan.backend, backends().back());
}

TEST(FlatSearch, RefusesBadArguments) {
  TestFlat index(2);
  index.add({2, {1, 2}});
  const Vectors query{2, {0, 0}};
  EXPECT_TRUE(fails_with(
      [&] {
        index.search({3, {0, 0, 0}}, 1);
      },
      {"plesio::FlatIndex::search", "queries have 3 components", "has 2"}));
  EXPECT_TRUE(fails_with([&] { index.search(query, -1); }, {"k is -1"}));
  EXPECT_TRUE(fails_with([&] { index.search(query, 1, {.method = Method::tree}); }, {"tree"}));
  EXPECT_TRUE(fails_with([&] { index.range_search(query, -1); }, {"range_search", "bound is -1"}));
  EXPECT_TRUE(fails_with([&] { index.range_search(query, not_a_float); }, {"bound is nan"}));
  EXPECT_TRUE(fails_with([] { TestFlat(0); }, {"plesio::FlatIndex", "dimensions is 0"}));
  Workspace tiny;
  tiny.set_cap(10);
  EXPECT_TRUE(fails_with([&] { index.search(query, 1, {.workspace = &tiny}); }, {"set_cap"}));
}

TEST(FlatSearch, ReproducesThePublishedSiftNeighbors) {
  const auto folder = data_folder();
  if (!folder) GTEST_SKIP() << "PLESIO_DATA_DIR is not set";
  const auto read = [&](const char* name) {
    std::ifstream file(*folder / "vectors" / name);
    return std::vector<float>(std::istream_iterator<float>(file), {});
  };
  Reference reference;
  TestFlat index(128);
  const Vectors vectors{128, read("sift_5k.tsv")};
  const Vectors queries{128, read("sift_queries.tsv")};
  reference.add(vectors);
  index.add(vectors);
  Answer expected = reference.search(queries, 20);
  const std::vector<float> published = read("sift_queries_top20.tsv");
  expected.ids.assign(published.begin(), published.end());
  EXPECT_TRUE(index.always_finds(expected, queries, 20));
}

}  // namespace
}  // namespace plesio::test
