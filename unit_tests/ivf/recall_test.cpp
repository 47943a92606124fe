#include <algorithm>

#include "flat_model.hpp"
#include "support/errors.hpp"

namespace plesio::test {
namespace {

class ProbesFor : public testing::Test {
 protected:
  ProbesFor() { exact_.add(vectors_); }

  /// By trying every number in turn.
  template <class Search>
  std::int64_t least(double wanted, const Search& search) const {
    const Ids truth = exact_.search(queries_, 5).ids;
    std::int64_t probes = 1;
    while (probes < lists && recall(search(probes).ids, truth, 5) < wanted) ++probes;
    return probes;
  }

  static constexpr int lists = 23;

  Random random_{1};
  Vectors vectors_ = Vectors::uniform(random_, 1500, 12);
  Vectors queries_ = Vectors::uniform(random_, 60, 12);
  TestFlat exact_{12};
};

TEST_F(ProbesFor, WholeVectorsReachAnyRecall) {
  const TestIvfFlat index = CheckedIvfFlat(vectors_, lists).index;
  for (const double wanted : {0.01, 0.5, 0.8, 0.9, 0.99, 1.0}) {
    EXPECT_EQ(index.probes_for(queries_, 5, wanted), least(wanted, [&](std::int64_t probes) {
                return index.search(queries_, 5, probes);
              }));
  }
  EXPECT_EQ(index.probes_for(queries_, 1'000'000'000, 1), lists);
}

TEST_F(ProbesFor, CodesReachOnlySome) {
  const TestIvf index = filled_index(vectors_, lists, 6, {.bits = 4});
  EXPECT_EQ(index.probes_for(queries_, 5, 0.99, &vectors_), std::nullopt);
  EXPECT_EQ(
      index.probes_for(queries_, 5, 0.3, &vectors_, {}, {.on_host = true, .column_major = true}),
      least(0.3, [&](std::int64_t probes) { return index.search(queries_, 5, probes); }));
  const Placed originals(vectors_);
  const IvfPqSearchOptions reranking{.rerank = {originals.array, 400}};
  EXPECT_EQ(index.probes_for(queries_, 5, 0.97, nullptr, reranking),
            least(0.97, [&](std::int64_t probes) {
              return index.search(queries_, 5, probes, reranking);
            }));
}

TEST_F(ProbesFor, ManyQueriesAgainstVectorsOnTheHost) {
  const TestIvf index = filled_index(vectors_, lists, 6, {.bits = 4});
  const auto probes = index.probes_for(vectors_, 5, 0.4, &vectors_);
  EXPECT_TRUE(probes.has_value());
  EXPECT_EQ(index.probes_for(vectors_, 5, 0.4, &vectors_, {}, {.on_host = true}), probes);
}

TEST_F(ProbesFor, FindsAPeakBetweenPowersOfTwo) {
  const TestIvf index = filled_index(vectors_, lists, 2, {.bits = 4});
  for (int seed = 0; seed < 4; ++seed) {
    const Vectors queries = Vectors::uniform(random_, 100, 12);
    const Ids truth = exact_.search(queries, 5).ids;
    double peak = 0;
    for (int probes = 1; probes <= lists; ++probes)
      peak = std::max(peak, recall(index.search(queries, 5, probes).ids, truth, 5));
    EXPECT_TRUE(index.probes_for(queries, 5, peak, &vectors_).has_value());
  }
}

TEST_F(ProbesFor, VectorsThatWereRemovedOrAreNotAllowedAreNotMissed) {
  TestIvf index = filled_index(vectors_, lists, 6, {.bits = 4});
  index.remove(ids_below(700));
  const Placed originals(vectors_);
  const Placed allowed(std::vector<bool>(1000, true));
  EXPECT_TRUE(index.probes_for(queries_, 5, 1, nullptr, {allowed.array, {originals.array, 300}})
                  .has_value());
}

TEST_F(ProbesFor, RefusesWhatCannotBeMeasured) {
  TestIvfFlat index = CheckedIvfFlat(vectors_, lists).index;
  for (const double wanted : {0.0, 95.0, double{not_a_float}}) {
    EXPECT_TRUE(
        fails_with([&] { index.probes_for(queries_, 5, wanted); }, {"probes_for", "at most 1"}));
  }
  EXPECT_TRUE(fails_with([&] { index.probes_for(queries_, 0, 0.9); }, {"k is 0"}));
  EXPECT_TRUE(
      fails_with([&] { index.probes_for(rows_of(queries_, 0, 0), 5, 0.9); }, {"no queries"}));
  EXPECT_TRUE(
      fails_with([&] { index.probes_for(queries_.times(not_a_float), 5, 0.9); }, {"no query has"}));
  EXPECT_TRUE(
      fails_with([&] { TestIvfFlat(12, 3).probes_for(queries_, 5, 0.9); }, {"not trained"}));
  index.reset();
  EXPECT_TRUE(fails_with([&] { index.probes_for(queries_, 5, 0.9); }, {"empty"}));

  const TestIvf codes = filled_index(vectors_, lists, 6, {.bits = 4});
  EXPECT_TRUE(
      fails_with([&] { codes.probes_for(queries_, 5, 0.9, nullptr); }, {"needs the vectors"}));
  EXPECT_TRUE(
      fails_with([&] { codes.probes_for(queries_, 5, 0.9, &queries_); }, {"60 rows", "1499"}));
}

}  // namespace
}  // namespace plesio::test
