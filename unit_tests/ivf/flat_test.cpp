#include <algorithm>
#include <cmath>

#include "flat_model.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

TEST(IvfFlat, RandomShapesMatchTheReference) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(60); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    const int dimensions = random.pick({1, 3, 8, 31, 64, 100, 128, 192, 330});
    const int count = 40 + static_cast<int>(random.below(dimensions > 100 ? 500 : 3000));
    const Metric metric = all_metrics[seed % 3];
    const CheckedIvfFlat pair(clustered(count, dimensions, seed), random.pick({2, 4, 7, 40}),
                              {metric, random.one_in(2) ? Storage::float16 : Storage::float32});
    Vectors queries = clustered(random.pick({1, 3, 40}), dimensions, seed + 1000);
    if (random.one_in(3))
      queries[0][dimensions - 1] = random.pick({not_a_float, infinite, 1e30F, 1e5F});
    std::vector<bool> bits(count - 20);
    std::generate(bits.begin(), bits.end(), [&] { return random.one_in(3); });
    const CheckedIvfFlat::Way way{.allowed = random.one_in(3) ? &bits : nullptr,
                                  .placement = {random.one_in(2), random.one_in(2)}};
    const int probes = random.pick({1, 1, 3, 3, 20});
    EXPECT_TRUE(pair.finds(queries, random.pick({0, 1, 5, 10, 33, 100, 400, 4000}), probes, way));

    // A bound that one pair meets exactly.
    const Answer best =
        pair.index.search(rows_of(queries, queries.count() - 1, queries.count()), 20, probes);
    const float value = best.sizes[0] == 0 ? 1 : best.values[best.sizes[0] - 1];
    EXPECT_TRUE(pair.matches(queries, metric == Metric::squared_l2 ? std::sqrt(value) : value,
                             probes, way));
  }
}

TEST(IvfFlat, WithAllListsItIsAFlatIndex) {
  const Vectors vectors = clustered(500, 20);
  for (const Metric metric : all_metrics) {
    const CheckedIvfFlat pair(vectors, 6, {metric});
    TestFlat flat(20, {metric});
    flat.add(vectors);
    EXPECT_TRUE(same(pair.index.search(vectors, 7, 6), flat.search(vectors, 7)));
    EXPECT_TRUE(same(pair.index.search(vectors, 7, 1LL << 40), flat.search(vectors, 7)));
  }
}

TEST(IvfFlat, HardDataForTheFilter) {
  for (const Vectors& all : hard_vectors(1240, 16)) {
    SCOPED_TRACE(all.values[0]);
    for (const Metric metric : all_metrics) {
      EXPECT_TRUE(CheckedIvfFlat(rows_of(all, 0, 1200), 9, {metric})
                      .finds(rows_of(all, 1190, 1240), 4, 5, {}));
    }
  }
}

TEST(IvfFlat, HalfVectorsFarOutsideTheFrame) {
  const Vectors plain = clustered(400, 24);
  const Vectors all = Vectors::of(400, 24, [&](int i, int c) {
    return i == 9 ? 0 : i % 50 == 7 ? std::copysign(6e4, plain[i][c]) : plain[i][c] / 8;
  });
  for (const Metric metric : all_metrics) {
    EXPECT_TRUE(
        CheckedIvfFlat(all, 12, {metric, Storage::float16}).finds(rows_of(all, 0, 60), 9, 11, {}));
  }
}

TEST(IvfFlat, ManyQueriesAtOneLongList) {
  const Vectors spread = clustered(300, 8);
  CheckedIvfFlat pair(spread, 10);
  Random random(5);
  const auto heap = [&](int count, double width) {
    return Vectors::of(count, 8,
                       [&](int, int c) { return spread[0][c] + width * random.uniform(); });
  };
  pair.add(heap(5000, 0.2));
  EXPECT_GT(std::ranges::max(pair.index.list_sizes()), 4096);
  EXPECT_TRUE(pair.finds(heap(600, 0.2), 3, 2, {}));
  pair.add(heap(2000, 0));  // More ties than a list of survivors holds.
  EXPECT_TRUE(pair.finds(rows_of(spread, 0, 9), 3, 2, {}));
  EXPECT_TRUE(pair.matches(rows_of(spread, 0, 9), 0.3F, 2, {}));
}

// Each size takes another of the native kernels that sort centroids, and the last takes none.
TEST(IvfFlat, ManyListsWithTiedCentroids) {
  if (!on_device()) GTEST_SKIP() << "a host has one way to choose lists";
  for (const int lists : {1001, 1025, 4099, 8193}) {
    SCOPED_TRACE(lists);
    Random random(lists);
    const auto lattice = [&](int count) {
      return Vectors::of(count, 35, [&](int, int) { return random.pick({-1.F, 0.F, 0.F, 1.F}); });
    };
    for (const Metric metric : {Metric::squared_l2, Metric::inner_product}) {
      Vectors queries = lattice(67);
      std::fill_n(queries[1], 35, 0.F);
      queries[2][0] = not_a_float;
      EXPECT_TRUE(
          CheckedIvfFlat(lattice(lists + 50), lists, {metric}).finds(queries, 400, lists / 5, {}));
    }
  }
}

TEST(IvfFlat, AddingAndRemovingInAnyOrder) {
  for (const Storage storage : {Storage::float32, Storage::float16}) {
    Random random(3);
    const Vectors queries = clustered(6, 12, 99);
    CheckedIvfFlat pair(clustered(30, 12), 9, {Metric::squared_l2, storage});
    for (int step = 0; step < 40; ++step) {
      Ids ids(random.pick({1, 2, 40, 150}));
      for (std::int64_t& id : ids)
        id = static_cast<std::int64_t>(random.below(100)) * -70'000'000 + 3;
      if (random.one_in(4)) {
        pair.remove(ids);
      } else {
        pair.add(clustered(static_cast<int>(ids.size()), 12, step), ids,
                 {random.one_in(2), random.one_in(2)});
      }
      ASSERT_TRUE(pair.finds(queries, 12, 3, {})) << "step " << step;
    }
  }
}

TEST(IvfFlat, AnEmptyIndexKeepsItsTraining) {
  const Vectors vectors = clustered(50, 5);
  CheckedIvfFlat pair(vectors, 4);
  const Answer before = pair.index.search(vectors, 3, 2);
  EXPECT_EQ(pair.index.reconstruct({7}).values, rows_of(vectors, 7, 8).values);
  pair.remove(ids_below(50));
  EXPECT_TRUE(pair.finds(vectors, 3, 2, {}));
  EXPECT_TRUE(pair.matches(vectors, 3, 2, {}));
  pair.index.reset();
  pair.index.add(vectors);
  EXPECT_TRUE(same(pair.index.search(vectors, 3, 2), before));
}

TEST(IvfFlat, ASmallCapChangesNothing) {
  const Vectors vectors = clustered(900, 16);
  const CheckedIvfFlat pair(vectors, 12, {Metric::cosine});
  Workspace workspace;
  workspace.set_cap(1 << 20);
  EXPECT_TRUE(
      pair.finds(vectors, 60, 3, {.workspace = &workspace, .placement = {.on_host = true}}));
  EXPECT_LE(workspace.bytes(), workspace.cap());

  workspace.set_cap(on_device() ? 200'000 : 40'000);
  EXPECT_TRUE(same(pair.index.search(vectors, 5, 2, {.workspace = &workspace}),
                   pair.index.search(vectors, 5, 2)));
  TestIvfFlat paged(16, 12, {Metric::cosine});
  paged.train(vectors, brief_training(), {.on_host = true});
  paged.add(vectors, {}, {.workspace = &workspace}, {.on_host = true});
  EXPECT_TRUE(same(paged.search(vectors, 5, 2), pair.index.search(vectors, 5, 2)));
}

TEST(IvfFlat, ByCosineLengthsDoNotMatter) {
  const Vectors plain = clustered(400, 10);
  const Vectors scaled =
      Vectors::of(400, 10, [&](int i, int c) { return std::ldexp(plain[i][c], i % 41 - 20); });
  EXPECT_TRUE(same(CheckedIvfFlat(scaled, 8, {Metric::cosine}).index.search(scaled, 5, 2),
                   CheckedIvfFlat(plain, 8, {Metric::cosine}).index.search(plain, 5, 2)));
}

TEST(IvfFlat, ErrorsNameTheCauseAndChangeNothing) {
  Vectors vectors = clustered(60, 4);
  EXPECT_TRUE(fails_with([] { TestIvfFlat(4, 0); }, {"plesio::IvfFlatIndex", "lists is 0"}));
  EXPECT_TRUE(fails_with([] { TestIvfFlat(0, 4); }, {"plesio::IvfFlatIndex", "dimensions is 0"}));
  TestIvfFlat index(4, 3);
  EXPECT_TRUE(fails_with([&] { index.add(vectors); }, {"IvfFlatIndex::add", "not trained"}));
  EXPECT_TRUE(fails_with([&] { index.search(vectors, 1, 1); }, {"not trained"}));
  EXPECT_TRUE(
      fails_with([&] { index.train(rows_of(vectors, 0, 2)); }, {"2 vectors cannot train 3 lists"}));
  index.train(vectors);
  index.add(vectors);
  const Vectors queries = vectors;
  const Answer before = index.search(queries, 30, 2);

  EXPECT_TRUE(fails_with([&] { index.train(vectors); }, {"holds 60 vectors", "reset"}));
  EXPECT_TRUE(fails_with([&] { index.search(vectors, 1, 0); }, {"probes is 0"}));
  const auto cancel = [](const Progress& progress) {
    if (std::string_view(progress.stage) == "assigning") throw Error("cancelled");
  };
  EXPECT_TRUE(fails_with([&] { index.add(vectors, {}, {cancel}); }, {"cancelled"}));
  vectors[41][1] = not_a_float;
  EXPECT_TRUE(fails_with([&] { index.add(vectors); }, {"vector 41 has a NaN"}));
  vectors[41][1] = 1e30F;
  EXPECT_TRUE(fails_with([&] { index.add(vectors); }, {"vector 41 is longer than 2^60"}));
  EXPECT_TRUE(same(index.search(queries, 30, 2), before));
}

}  // namespace
}  // namespace plesio::test
