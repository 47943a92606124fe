#include <algorithm>
#include <cmath>

#include "model.hpp"
#include "support/environment.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

constexpr PrecomputedTerms always = PrecomputedTerms::always;

struct Pair {
  Pair(const Vectors& vectors, int lists, int subquantizers, const IvfPqIndexOptions& options = {})
      : index(filled_index(vectors, lists, subquantizers, options)), model(index) {
    model.add(vectors);
  }

  testing::AssertionResult agree(const Vectors& queries, int k, int probes) const {
    return index.always_finds(model.search(queries, k, probes), queries, k, probes);
  }

  TestIvf index;
  Model model;
};

TEST(IvfSearch, Smoke) {
  const Pair pair(clustered(700, 128), 6, 32, {.bits = 5});
  EXPECT_TRUE(pair.agree(clustered(140, 128, 2), 10, 4));
  EXPECT_TRUE(pair.agree(clustered(1, 128, 3), 40, 6));
}

TEST(IvfSearch, RandomShapesMatchTheModel) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(60); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    const int subquantizers = random.pick({1, 2, 3, 7, 8, 12, 16, 20, 31, 32, 33, 48, 64, 70});
    const int dimensions = subquantizers * random.pick({1, 1, 2, 3, 4, 5});
    const int lists = random.pick({1, 2, 7, 40});
    const IvfPqIndexOptions options{
        .bits = 4 + seed % 5,
        .metric = random.one_in(3) ? Metric::inner_product : Metric::squared_l2,
        .precomputed_terms = random.one_in(3) ? PrecomputedTerms::never : always};
    const int count = 256 + static_cast<int>(random.below(options.bits > 6 ? 300 : 2500));
    const Pair pair(clustered(count, dimensions, seed), lists, subquantizers, options);
    ASSERT_EQ(pair.index.facts().list_sizes, pair.model.list_sizes());

    Vectors queries = clustered(random.pick({1, 3, 40}), dimensions, seed + 1000);
    if (random.one_in(3)) queries[0][dimensions - 1] = random.pick({not_a_float, infinite, 1e30F});
    const int k = random.pick({0, 1, 5, 10, 33, 100, 400, 3000});
    const int probes = random.pick({1, 3, 50});
    std::vector<bool> bits(count - 20);
    std::generate(bits.begin(), bits.end(), [&] { return random.one_in(3); });
    const bool restricts = random.one_in(3);
    const Placed allowed(bits);
    EXPECT_TRUE(pair.index.always_finds(
        pair.model.search(queries, k, probes, restricts ? &bits : nullptr), queries, k, probes,
        {.allowed = restricts ? allowed.array : detail::Array()},
        {random.one_in(2), random.one_in(2)}));
  }
}

TEST(IvfSearch, LargeBatchesGiveTheBitsOfSmallOnes) {
  for (const int dimensions : {64, 200}) {
    const Vectors queries = clustered(1500, dimensions, 2);
    const TestIvf index = filled_index(clustered(12000, dimensions), 200, dimensions / 8,
                                       {4, Metric::squared_l2, always});
    const Answer all = index.search(queries, 3, 12, {.method = Method::brute_force});
    EXPECT_TRUE(index.always_finds(all, queries, 3, 12));
    for (const int q : {0, 777, 1499}) {
      const Answer alone{{&all.ids[3 * q], &all.ids[3 * q] + 3},
                         {&all.values[3 * q], &all.values[3 * q] + 3},
                         {3}};
      EXPECT_TRUE(index.always_finds(alone, rows_of(queries, q, q + 1), 3, 12));
    }
    Plan plan;
    index.search(queries, 3, 12, {.plan = &plan});
    EXPECT_EQ(plan.method, plan.backend == Backend::native ? Method::gemm : Method::brute_force);
  }
}

TEST(IvfSearch, TablesTooLargeForSharedMemory) {
  for (const int subquantizers : {96, 256}) {
    const Pair pair(clustered(300, subquantizers), 3, subquantizers);
    EXPECT_TRUE(pair.agree(clustered(5, subquantizers, 2), 7, 2));
  }
}

TEST(IvfSearch, OneListHoldsNearlyEverything) {
  const Vectors spread = clustered(600, 8);
  Pair pair(spread, 30, 4, {.bits = 4, .precomputed_terms = always});
  Random random(5);
  const Vectors heap =
      Vectors::of(140'000, 8, [&](int, int c) { return spread[0][c] + 0.2 * random.uniform(); });
  pair.index.add(heap);
  pair.model.add(heap);
  EXPECT_GT(std::ranges::max(pair.index.facts().list_sizes), 65'536);
  EXPECT_TRUE(pair.agree(rows_of(spread, 0, 6), 10, 20));
  EXPECT_TRUE(pair.agree(rows_of(spread, 0, 1), 700, 3));
}

TEST(IvfSearch, OneFarVectorDoesNotSpoilPrecomputedTerms) {
  const Vectors plain = clustered(1000, 32);
  const Vectors all =
      Vectors::of(1000, 32, [&](int i, int c) { return i == 500 ? 1e9F : plain[i][c]; });
  const auto found = [&](PrecomputedTerms terms) {
    const TestIvf index = filled_index(all, 8, 16, {.bits = 4, .precomputed_terms = terms});
    return index.search(rows_of(all, 0, 20), 10, 3).ids;
  };
  EXPECT_GE(recall(found(always), found(PrecomputedTerms::never), 10), 0.99);
}

TEST(IvfSearch, HardDataForTheFilter) {
  for (const Vectors& all : hard_vectors(1240, 16)) {
    SCOPED_TRACE(all.values[0]);
    for (const IvfPqIndexOptions& options : {IvfPqIndexOptions{5, Metric::squared_l2, always},
                                             {5, Metric::squared_l2, PrecomputedTerms::never},
                                             {5, Metric::inner_product}}) {
      const Pair pair(rows_of(all, 0, 1200), 9, 4, options);
      EXPECT_TRUE(pair.agree(rows_of(all, 1190, 1240), 4, 9));
    }
  }
}

TEST(IvfSearch, TheFilterTakesAnyDimension) {
  for (const auto& [dimensions, subquantizers] : {std::pair{192, 48}, {768, 192}, {1050, 50}}) {
    const Pair pair(clustered(500, dimensions), 3, subquantizers, {.bits = 5});
    EXPECT_TRUE(pair.agree(clustered(20, dimensions, 2), 5, 2));
  }
}

TEST(IvfSearch, DistancesAreThoseOfTheReconstructionsWithAndWithoutTerms) {
  for (const double offset : {0.0, 1000.0}) {
    const Vectors plain = clustered(1020, 32);
    const Vectors all = Vectors::of(1020, 32, [&](int i, int c) { return plain[i][c] + offset; });
    const Vectors queries = rows_of(all, 1000, 1020);
    std::vector<Answer> answers;
    for (const PrecomputedTerms terms : {always, PrecomputedTerms::never}) {
      const TestIvf index = filled_index(rows_of(all, 0, 1000), 8, 8, {.precomputed_terms = terms});
      EXPECT_EQ(index.facts().has_terms, terms == always);
      const Answer& found = answers.emplace_back(index.search(queries, 10, 3));
      const Vectors decoded = index.reconstruct(found.ids);
      for (int i = 0; i < decoded.count(); ++i) {
        // A reconstruction is itself rounded, at the size of the offset.
        EXPECT_NEAR(found.values[i], squared_distance(queries, i / 10, decoded, i),
                    5e-5 + offset * 1e-6);
      }
    }
    for (int i = 0; i < 200; ++i) EXPECT_NEAR(answers[0].values[i], answers[1].values[i], 5e-5);
    EXPECT_GE(recall(answers[0].ids, answers[1].ids, 10), 0.99);
  }
}

TEST(IvfSearch, TermsAreChosenByTheirShareOfACode) {
  EXPECT_TRUE(TestIvf(64, 4, 8).facts().has_terms);
  EXPECT_FALSE(TestIvf(64, 4, 8, {.bits = 7}).facts().has_terms);
  EXPECT_FALSE(TestIvf(64, 4, 8, {8, Metric::inner_product, always}).facts().has_terms);
}

TEST(IvfSearch, RerankingIsAnExactSearchAmongTheCandidates) {
  const Vectors vectors = clustered(1500, 40);
  const Vectors queries = clustered(9, 40, 2);
  for (const Metric metric : {Metric::squared_l2, Metric::inner_product}) {
    const TestIvf index = filled_index(vectors, 6, 10, {4, metric, always});
    Reference exact{{.metric = metric}};
    exact.add(vectors);
    for (const int candidates : {0, 7, 600}) {
      Answer expected;
      for (int q = 0; q < queries.count(); ++q) {
        const Vectors query = rows_of(queries, q, q + 1);
        std::vector<bool> among(1500);
        for (const auto id : index.search(query, candidates == 0 ? 28 : candidates, 3).ids) {
          if (id >= 0) among[id] = true;
        }
        const Answer row = exact.search(query, 7, &among);
        std::ranges::copy(row.ids, std::back_inserter(expected.ids));
        std::ranges::copy(row.values, std::back_inserter(expected.values));
        expected.sizes.push_back(row.sizes[0]);
      }
      for (const Placement where : {Placement{false, true}, {true, false}}) {
        const Placed rows(vectors, where);
        EXPECT_TRUE(
            index.always_finds(expected, queries, 7, 3, {.rerank = {rows.array, candidates}}));
      }
    }
    const Placed rows(vectors);
    EXPECT_TRUE(index.always_finds(exact.search(queries, 7), queries, 7, 6,
                                   {.rerank = {rows.array, 1'000'000'000}}));
  }
}

TEST(IvfSearch, ASmallCapChangesNothing) {
  const Vectors queries = clustered(2500, 32, 2);
  const TestIvf index = filled_index(clustered(2000, 32), 20, 16, {.bits = 4});
  Workspace workspace;
  workspace.set_cap(400'000);
  EXPECT_TRUE(index.always_finds(index.search(queries, 20, 5), queries, 20, 5,
                                 {.workspace = &workspace}, {.on_host = true}));
  EXPECT_LE(workspace.bytes(), workspace.cap());
}

}  // namespace
}  // namespace plesio::test
