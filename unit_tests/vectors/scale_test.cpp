// Vectors at scales that float or half cannot resolve.
#include "support/errors.hpp"
#include "support/runtime.hpp"
#include "test_flat.hpp"

namespace plesio::test {
namespace {

const FlatIndexOptions half{.storage = Storage::float16};

Vectors cloud(int count = 500) {
  Random random(1);
  return Vectors::uniform(random, count, 3);
}

Vectors row(const Vectors& vectors, int i) {
  return {vectors.dimensions, {vectors[i], vectors[i + 1]}};
}

void expect_refusal(const FlatIndexOptions& options, const Vectors& vectors, const char* cause) {
  for (const Backend backend : backends()) {
    for (const bool from_host : {false, true}) {
      TestFlat index(vectors.dimensions, options);
      const Way way{.backend = backend, .from_host = from_host};
      EXPECT_TRUE(fails_with([&] { index.add(vectors, {}, way); }, {"FlatIndex::add", cause}));
      EXPECT_EQ(index.size(), 0);
    }
  }
}

TEST(FlatScale, RefusesWhatFloatCannotCompare) {
  const Vectors sparse = Vectors::of(600, 3, [](int i, int c) { return i % 3 == 0 ? i + c : 0; });
  for (const Metric metric : {Metric::squared_l2, Metric::inner_product}) {
    for (const Vectors& vectors : {cloud(), cloud(2), sparse}) {
      expect_refusal({metric}, vectors.times(3e22), "scale the vectors and the queries down");
      expect_refusal({metric}, vectors.times(1e-23), "scale the vectors and any queries up");
    }
  }
  expect_refusal({}, {1, {3e22F, -3e22F}}, "about 3e+22 long");
  expect_refusal({}, {2, {1, 0, 1, 1e-23F}}, "about 1e-23 apart");
}

TEST(FlatScale, RefusesHugeQueriesButNotOneAmongOthers) {
  for (const Metric metric : {Metric::squared_l2, Metric::inner_product}) {
    TestFlat index(3, {metric});
    index.add(cloud().times(1e17));
    const Vectors huge = cloud(40).times(3e22);
    Vectors mixed = cloud(40);
    mixed.values[0] = 3e22F;
    for (const Backend backend : backends()) {
      for (const bool from_host : {false, true}) {
        const Way way{.backend = backend, .from_host = from_host};
        EXPECT_TRUE(fails_with([&] { index.search(huge, 2, way); }, {"scale of the queries"}));
        EXPECT_TRUE(
            fails_with([&] { index.range_search(huge, 1, way); }, {"scale of the queries"}));
        EXPECT_GE(index.search(mixed, 2, way).ids.back(), 0);
      }
      Workspace workspace;
      const auto twice = [&] {
        const Way way{.backend = backend, .workspace = &workspace};
        EXPECT_EQ(index.search(huge, 2, way).ids, Ids(80, -1));
        index.search(mixed, 2, way);
      };
      EXPECT_TRUE(fails_with(twice, {"scale of the queries"}));
    }
  }
}

TEST(FlatScale, TakesHugeQueriesWhoseProductsFit) {
  TestFlat index(3, {Metric::inner_product});
  index.add(cloud());
  EXPECT_EQ(index.search(cloud(9).times(0x1p70), 2).ids, index.search(cloud(9), 2).ids);
}

TEST(FlatScale, JudgesVectorsThatComeOneAtATime) {
  for (const double scale : {3e22, 1e-23}) {
    const Vectors vectors = cloud().times(scale);
    TestFlat index(3);
    index.add(row(vectors, 0));
    EXPECT_TRUE(fails_with([&] { index.add(row(vectors, 1)); }, {"scale the vectors"}));
  }
}

TEST(FlatScale, KeepsTheIdsAtEveryScaleThatItAccepts) {
  const Vectors vectors = cloud();
  Reference plain;
  plain.add(vectors);
  const Ids unscaled = plain.search(vectors, 4).ids;
  for (const double scale : {0x1p-56, 0x1p59}) {
    Reference reference;
    TestFlat index(3);
    reference.add(vectors.times(scale));
    index.add(vectors.times(scale));
    const Answer best = reference.search(vectors.times(scale), 4);
    EXPECT_TRUE(index.always_finds(best, vectors.times(scale), 4));
    EXPECT_EQ(best.ids, unscaled);
  }
}

TEST(FlatScale, TakesALoneOutlier) {
  for (const float far : {3e22F, 1e-23F}) {
    for (const int count : {2, 500}) {
      Vectors vectors = cloud(count + 1);
      vectors[0][0] = vectors[0][1] = vectors[0][2] = far;
      Reference reference;
      TestFlat index(3);
      for (const Vectors& added : {vectors, row(vectors, 0)}) {
        reference.add(added);
        index.add(added);
      }
      EXPECT_TRUE(index.always_finds(reference.search(cloud(9), 3), cloud(9), 3));
    }
  }
}

TEST(FlatScale, RefusesWhatHalfWouldBlur) {
  for (const Metric metric : all_metrics) {
    for (const double scale : {1e-23, 1e-6}) {
      expect_refusal({metric, Storage::float16}, cloud().times(scale), "too short for half");
    }
  }
  const Vectors vectors = cloud();
  for (const double spread : {3.0, 0.1}) {  // The second leaves all of them one value.
    expect_refusal(half,
                   Vectors::of(500, 3, [&](int i, int c) { return 1500 + spread * vectors[i][c]; }),
                   "subtract their mean");
  }
  Vectors one_short = cloud();
  one_short[321][0] = one_short[321][1] = one_short[321][2] = 1e-9F;
  expect_refusal({Metric::cosine, Storage::float16}, one_short, "vector 321 is too short");
}

TEST(FlatScale, HalfTakesWhatItKeeps) {
  const Vectors vectors = cloud();
  const Vectors whole_numbers =
      Vectors::of(50, 3, [](int i, int c) { return 1500 + (i >> c) % 3; });
  const Vectors copies = Vectors::of(50, 3, [](int, int c) { return 0.1 * c; });
  for (const Vectors& first : {vectors, vectors.times(1e-4), whole_numbers, copies}) {
    Reference reference{half};
    TestFlat index(3, half);
    for (const Vectors& added :
         {first, row(first, 0), Vectors{3, {0, 0, 1e-23F}}, Vectors{3, {60000.3F, 0, 0}}}) {
      reference.add(added);
      index.add(added);
    }
    EXPECT_TRUE(index.always_finds(reference.search(first, 2), first, 2));
  }
}

}  // namespace
}  // namespace plesio::test
