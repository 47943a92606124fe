#include <algorithm>
#include <cmath>

#include "test_flat.hpp"

namespace plesio::test {
namespace {

TEST(Cosine, OfAVectorWithItselfIsOne) {
  for (const Vectors& vector : {Vectors{2, {1, 1}}, Vectors{3, {1, 2, 3}}}) {
    for (const Storage storage : {Storage::float32, Storage::float16}) {
      TestFlat index(vector.dimensions, {Metric::cosine, storage});
      index.add(vector);
      EXPECT_TRUE(index.always_finds({{0}, {1}, {1}}, vector, 1));
      EXPECT_TRUE(index.always_finds({{0}, {-1}, {1}}, vector.times(-1), 1));
    }
  }
  Random random(1);
  for (const int dimensions : {7, 100}) {
    const Vectors vectors = Vectors::of(300, dimensions, [&](int i, int) {
      return (2 * random.uniform() - 1) * std::pow(10, i % 79 - 40);
    });
    TestFlat index(dimensions, {.metric = Metric::cosine});
    index.add(vectors);
    Answer itself{{}, std::vector(300, 1.0F), Ids(300, 1)};
    for (int i = 0; i < 300; ++i) itself.ids.push_back(i);
    EXPECT_TRUE(index.always_finds(itself, vectors, 1));
    itself.sizes = itself.ids;
    itself.sizes.push_back(300);
    EXPECT_TRUE(index.always_matches(itself, vectors, 1));
  }
}

TEST(Cosine, OfParallelVectorsStaysWithinOne) {
  Random random(2);
  const Vectors line = Vectors::uniform(random, 1, 50);
  const Vectors vectors =
      Vectors::of(200, 50, [&](int i, int c) { return line[0][c] * (i - 99.5) * 0.37; });
  Reference reference{{.metric = Metric::cosine}};
  TestFlat index(50, reference.options);
  reference.add(vectors);
  index.add(vectors);
  const Answer all = reference.search(vectors, 200);
  EXPECT_TRUE(index.always_finds(all, vectors, 200));
  EXPECT_TRUE(index.always_finds(reference.search(vectors, 3), vectors, 3));
  EXPECT_EQ(std::ranges::max(all.values), 1);
  EXPECT_EQ(std::ranges::min(all.values), -1);
}

TEST(Cosine, DoesNotDependOnTheScale) {
  Random random(3);
  const Vectors vectors = Vectors::uniform(random, 400, 12);
  const Vectors queries = Vectors::uniform(random, 10, 12);
  Reference plain{{.metric = Metric::cosine}};
  plain.add(vectors);
  const Answer unscaled = plain.search(queries, 5);
  for (const double scale : {1e-36, 1e-23, 1.0, 3e22, 3e38}) {
    Reference reference{plain.options};
    TestFlat index(12, plain.options);
    reference.add(vectors.times(scale));
    index.add(vectors.times(scale));
    for (const double query_scale : {1e-23, 1.0, 3e22}) {
      const Answer best = reference.search(queries.times(query_scale), 5);
      EXPECT_TRUE(index.always_finds(best, queries.times(query_scale), 5));
      EXPECT_EQ(best.ids, unscaled.ids) << scale << " and " << query_scale;
      for (int i = 0; i < 50; ++i) EXPECT_NEAR(best.values[i], unscaled.values[i], 3e-7);
    }
  }
}

}  // namespace
}  // namespace plesio::test
