#include "support/errors.hpp"
#include "support/runtime.hpp"
#include "test_flat.hpp"

namespace plesio::test {
namespace {

using Floats = std::vector<float>;

constexpr std::int64_t wide_id = (std::int64_t{1} << 40) + 3;

/// Runs `test` for each back end, with the caller's arrays on the device and on the host.
void in_every_way(const std::function<void(const Way&)>& test) {
  for (const Backend backend : backends()) {
    for (const bool from_host : {false, true}) test({.backend = backend, .from_host = from_host});
  }
}

TEST(FlatUpdate, CountsIdsOnFromTheLargest) {
  in_every_way([](const Way& way) {
    TestFlat index(1);
    index.add({1, {0, 1}}, {}, way);
    index.add({1, {2, 3}}, {wide_id, 7}, way);
    index.add({1, {4}}, {}, way);
    EXPECT_EQ(index.remove({wide_id + 1}, way), 1);
    index.add({1, {5}}, {}, way);
    EXPECT_EQ(index.search({1, {0}}, 5).ids, (Ids{0, 1, wide_id, 7, wide_id + 2}));
    index.reset();
    EXPECT_EQ(index.bytes(), 0U);
    index.add({1, {6}}, {}, way);
    EXPECT_EQ(index.search({1, {0}}, 2).ids, (Ids{0, -1}));
  });
}

TEST(FlatUpdate, ReconstructsWhatItStores) {
  in_every_way([](const Way& way) {
    TestFlat index(2, {.metric = Metric::cosine, .storage = Storage::float16});
    index.add({2, {1, 2049, 3, 4}}, {}, way);
    EXPECT_EQ(index.reconstruct({1, 0, 1}, way), (Floats{3, 4, 1, 2048, 3, 4}));
    EXPECT_TRUE(fails_with([&] { index.reconstruct({0, 2, -1}, way); }, {"ids(1) is 2", "not in"}));
    index.add({2, {5, 6, 7, 8}}, {wide_id, 1}, way);
    EXPECT_EQ(index.reconstruct({wide_id, 1, 1}, way), (Floats{5, 6, 3, 4, 3, 4}));
    EXPECT_EQ(index.reconstruct({}, way), Floats{});
    EXPECT_TRUE(fails_with([&] { index.reconstruct({1, -1}, way); }, {"reconstruct", "is -1"}));
  });
}

TEST(FlatUpdate, RemovesEveryVectorWithAnId) {
  Random random(1);
  const Vectors vectors = Vectors::uniform(random, 900, 21);
  const Vectors queries = Vectors::uniform(random, 4, 21);
  Ids ids;
  for (int i = 0; i < 900; ++i) ids.push_back(i % 300);
  Ids removed{-4, wide_id, 0};
  std::vector<bool> kept(300, true);
  for (int id = 0; id < 300; id += 3) {
    removed.push_back(id);
    kept[id] = false;
  }
  for (const Storage storage : {Storage::float32, Storage::float16}) {
    Reference reference{{Metric::cosine, storage}};
    reference.add(vectors, ids);
    in_every_way([&](const Way& way) {
      TestFlat index(21, reference.options);
      index.add(vectors, ids, way);
      EXPECT_EQ(index.remove(removed, way), 300);
      EXPECT_EQ(index.remove(removed, way), 0);
      EXPECT_TRUE(index.always_finds(reference.search(queries, 9, &kept), queries, 9));
      EXPECT_EQ(index.remove(ids, way), 600);
      EXPECT_EQ(index.search(queries, 1).sizes, Ids(4));
    });
  }
}

TEST(FlatUpdate, GrowsInFewSteps) {
  TestFlat index(4);
  int growths = 0;
  for (int i = 0; i < 200; ++i) {
    const std::size_t before = index.bytes();
    index.add(Vectors::of(10, 4, [&](int j, int) { return 10 * i + j; }));
    growths += index.bytes() != before ? 1 : 0;
  }
  EXPECT_LT(growths, 16);
  EXPECT_TRUE(index.always_finds({{1999, 1998}, {4, 16}, {2}}, {4, Floats(4, 2000)}, 2));
}

TEST(FlatUpdate, RefusesBadVectorsAndStaysAsItWas) {
  in_every_way([](const Way& way) {
    TestFlat index(2, {.storage = Storage::float16});
    index.add({2, {1, 0}}, {}, way);
    const auto refuses = [&](const Vectors& vectors, const Ids& ids, const char* cause) {
      return fails_with([&] { index.add(vectors, ids, way); }, {"plesio::FlatIndex::add", cause});
    };
    EXPECT_TRUE(refuses({3, {0, 0, 0}}, {}, "vectors have 3 components but the index has 2"));
    EXPECT_TRUE(refuses({2, {0, 0, 0, not_a_float, infinite, 0}}, {}, "vector 1 has a NaN"));
    EXPECT_TRUE(refuses({2, {0, 0, 0, 0, 0, -65520}}, {}, "vector 2 has a component beyond 65504"));
    EXPECT_TRUE(refuses({2, {0, 0, 0, 0}}, {50, -1}, "the id of vector 1 is -1"));
    EXPECT_TRUE(refuses({2, {0, 0}}, {1, 2}, "1 vectors but 2 ids"));
    index.add({2, {2, 0}}, {}, way);
    EXPECT_TRUE(index.always_finds({{0, 1, -1}, {1, 4, infinite}, {2}}, {2, {0, 0}}, 3));
  });
}

TEST(FlatUpdate, SurvivesAFailedAllocation) {
  std::size_t most = 1 << 20;
  TestFlat index(1, {.allocator = limited_allocator(&most)});
  index.add({1, {1, 2}});
  most = 0;
  Workspace workspace(limited_allocator(&most));
  EXPECT_TRUE(fails_with([&] { index.add({1, {3}}); }, {"add", "out of memory", "bytes"}));
  EXPECT_TRUE(fails_with([&] { index.remove({0}); }, {"remove", "out of memory"}));
  EXPECT_TRUE(fails_with(
      [&] {
        index.search({1, {0}}, 1, {.workspace = &workspace});
      },
      {"search", "out of memory"}));
  EXPECT_EQ(index.size(), 2);
  EXPECT_TRUE(index.always_finds({{0, 1, -1}, {1, 4, infinite}, {2}}, {1, {0}}, 3));
}

}  // namespace
}  // namespace plesio::test
