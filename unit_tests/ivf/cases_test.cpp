// Small inputs that other libraries got wrong, and bad arguments.
#include "model.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

TEST(IvfCases, TooLittleTrainingData) {
  EXPECT_TRUE(fails_with([] { TestIvf(8, 4, 2).train(clustered(100, 8)); },
                         {"plesio::IvfPqIndex::train: 100 vectors cannot train 256 centroids per "
                          "subquantizer; give at least 256 or lower bits"}));
  EXPECT_TRUE(fails_with([] { TestIvf(8, 400, 2).train(clustered(100, 8)); },
                         {"cannot train 400 lists", "at least 400"}));
}

TEST(IvfCases, IdenticalVectors) {
  const Vectors copies = Vectors::of(20'000, 16, [](int, int c) { return c; });
  for (const Vectors& training : {copies, clustered(300, 16)}) {
    TestIvf index(16, 8, 8);
    index.train(training, brief_training());
    index.add(copies);
    const Vectors query = rows_of(copies, 0, 1);
    const Answer expected{
        ids_below(100), std::vector(100, index.search(query, 1, 1).values[0]), {100}};
    Workspace workspace;
    workspace.set_cap(1 << 20);
    EXPECT_TRUE(index.always_finds(expected, query, 100, 8, {.workspace = &workspace}));
    EXPECT_LE(workspace.bytes(), workspace.cap());
  }
}

TEST(IvfCases, PaddingFedToARerank) {
  const Placed centroids(Vectors{1, {0, 100}});
  const Vectors vectors{1, {3, 101, 1, 99, 102}};
  TestIvf index(1, 2, 1, {.bits = 4});
  index.train(Vectors::of(16, 1, [](int i, int) { return i - 8; }), {.centroids = centroids.array});
  index.add(vectors);
  const Answer expected{{2, 0, -1, -1}, {1, 9, infinite, infinite}, {2}};
  for (const bool on_host : {false, true}) {
    const Placed rows(vectors, {on_host});
    EXPECT_TRUE(index.always_finds(expected, {1, {0}}, 4, 1, {.rerank = {rows.array}}));
  }
}

TEST(IvfCases, EmptyIndexAndEmptyInput) {
  TestIvf index(8, 3, 8);
  index.train(clustered(256, 8), brief_training());
  index.add({8, {}});
  for (const int queries : {0, 1, 20}) {
    const Answer padding{Ids(queries, -1), std::vector(queries, infinite), Ids(queries, 0)};
    EXPECT_TRUE(index.always_finds(padding, clustered(queries, 8), 1, 2));
  }
  EXPECT_EQ(index.remove({1}), 0);
  EXPECT_TRUE(fails_with([&] { index.reconstruct({1}); }, {"id 1", "not in the index"}));
  index.add(clustered(10, 8));
  EXPECT_TRUE(index.always_finds({}, {8, {}}, 3, 2));
}

TEST(IvfCases, RefusesScalesThatFloatCannotCompare) {
  const Vectors vectors = clustered(300, 8);
  for (const auto& [scale, cause] : {std::pair{3e22, "scale the vectors down"},
                                     {1e-23, "scale the vectors and any queries up"}}) {
    const Vectors scaled = vectors.times(scale);
    for (const Backend backend : backends()) {
      for (const bool on_host : {false, true}) {
        TestIvf index = filled_index(vectors, 4, 2, {.bits = 4});
        EXPECT_TRUE(
            fails_with([&] { index.add(scaled, {}, {.backend = backend}, {on_host}); }, {cause}));
        EXPECT_EQ(index.facts().size, 300);
        index.reset();
        EXPECT_TRUE(
            fails_with([&] { index.train(scaled, {.backend = backend}, {on_host}); }, {cause}));
        EXPECT_TRUE(
            fails_with([&] { run_kmeans(scaled, 3, {.backend = backend}, {on_host}); }, {cause}));
      }
    }
  }
}

TEST(IvfErrors, Shapes) {
  EXPECT_TRUE(fails_with([] { TestIvf(100, 4, 32); }, {"does not divide 100", "take 25 or 50"}));
  EXPECT_TRUE(fails_with([] { TestIvf(0, 4, 1); }, {"dimensions is 0"}));
  EXPECT_TRUE(fails_with([] { TestIvf(8, 0, 2); }, {"lists is 0"}));
  EXPECT_TRUE(fails_with([] { TestIvf(8, 1LL << 40, 2); }, {"lists is", "to 16777216"}));
  EXPECT_TRUE(fails_with([] { TestIvf(8, 4, 0); }, {"subquantizers is 0"}));
  EXPECT_TRUE(fails_with([] { TestIvf(8, 4, 2, {.bits = 9}); }, {"bits is 9", "from 4 to 8"}));
  EXPECT_TRUE(fails_with([] { TestIvf(8, 4, 2, {.metric = Metric::cosine}); }, {"normalize"}));
}

TEST(IvfErrors, UseBeforeTraining) {
  TestIvf index(8, 4, 2);
  const Vectors vectors = clustered(3, 8);
  EXPECT_TRUE(fails_with([&] { index.search(vectors, 1, 1); }, {"search", "call train first"}));
  EXPECT_TRUE(fails_with([&] { index.add(vectors); }, {"add", "call train first"}));
  EXPECT_TRUE(fails_with([&] { index.centroids(); }, {"call train first"}));
}

TEST(IvfErrors, Searches) {
  const Vectors vectors = clustered(300, 8);
  const TestIvf index = filled_index(vectors, 4, 2);
  const auto search = [&](std::int64_t k, std::int64_t probes, const IvfPqSearchOptions& options) {
    return [=, &index] { index.search(clustered(2, 8), k, probes, options); };
  };
  EXPECT_TRUE(fails_with([&] { index.search(clustered(2, 9), 1, 1); },
                         {"queries have 9 components but the index has 8"}));
  EXPECT_TRUE(fails_with(search(-1, 1, {}), {"k is -1"}));
  EXPECT_TRUE(fails_with(search(1, 0, {}), {"probes is 0"}));
  EXPECT_TRUE(fails_with(search(1, 1, {.backend = Backend::portable, .method = Method::gemm}),
                         {"method gemm needs"}));

  const Placed all(vectors);
  const Placed some(rows_of(vectors, 0, 299));
  const Placed wide(clustered(300, 9));
  EXPECT_TRUE(fails_with(search(5, 1, {.rerank = {all.array, 4}}), {"rerank.candidates is 4"}));
  EXPECT_TRUE(fails_with(search(5, 1, {.rerank = {some.array}}), {"299 rows", "ids up to 299"}));
  EXPECT_TRUE(fails_with(search(5, 1, {.rerank = {wide.array}}), {"must be 300 x 8"}));
  EXPECT_TRUE(fails_with(search(5, 1, {.rerank = {{}, 9}}), {"no vectors"}));

  Workspace tiny;
  tiny.set_cap(100);
  EXPECT_TRUE(fails_with(search(50, 4, {.workspace = &tiny}), {"Workspace::set_cap"}));
}

}  // namespace
}  // namespace plesio::test
