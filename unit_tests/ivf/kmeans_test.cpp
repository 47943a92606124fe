#include <algorithm>
#include <cmath>
#include <set>

#include "model.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

Ids labels_of(const Vectors& vectors, const Vectors& centroids,
              Metric metric = Metric::squared_l2) {
  Reference nearest{{.metric = metric}};
  nearest.add(centroids);
  return nearest.search(vectors, 1).ids;
}

Vectors means_of(const Vectors& vectors, const Ids& labels, int k) {
  return Vectors::of(k, vectors.dimensions, [&](int cluster, int c) {
    double sum = 0;
    for (int i = 0; i < vectors.count(); ++i) sum += labels[i] == cluster ? vectors[i][c] : 0;
    return sum / static_cast<double>(std::ranges::count(labels, cluster));
  });
}

std::size_t used(const Ids& labels) {
  return std::set(labels.begin(), labels.end()).size();
}

TEST(KMeans, FollowsLloydFromGivenCentroids) {
  const Vectors vectors = clustered(2000, 37);
  Vectors expected = rows_of(vectors, 0, 12);
  const Placed start(expected, {true, true});
  for (int i = 0; i < 5; ++i) expected = means_of(vectors, labels_of(vectors, expected), 12);
  for (const Backend backend : backends()) {
    const FoundClusters found =
        run_kmeans(vectors, 12, {.iterations = 5, .start = start.array, .backend = backend});
    EXPECT_EQ(found.centroids.values, expected.values);
    EXPECT_EQ(found.labels, labels_of(vectors, expected));
  }
}

TEST(KMeans, OnlyTheSeedChangesTheResult) {
  const Vectors vectors = clustered(9000, 24);
  KMeansOptions options{.iterations = 4, .samples_per_centroid = 1100, .seed = 3};
  const FoundClusters first = run_kmeans(vectors, 5, options);
  for (const Backend backend : backends()) {
    Workspace workspace;
    workspace.set_cap(300'000);
    options.backend = backend;
    options.workspace = &workspace;
    for (const Placement where : {Placement{false, true}, {true, false}}) {
      const FoundClusters again = run_kmeans(vectors, 5, options, where);
      EXPECT_EQ(again.centroids.values, first.centroids.values);
      EXPECT_EQ(again.labels, first.labels);
    }
    EXPECT_LE(workspace.bytes(), workspace.cap());
  }
  EXPECT_NE(run_kmeans(vectors, 5, {4, 1100, 4}).centroids.values, first.centroids.values);
}

TEST(KMeans, IteratesOnASampleFromAllOfTheVectors) {
  // With one centroid, a component is nonzero exactly if its vector was sampled.
  const Vectors units = Vectors::of(200, 200, [](int i, int c) { return i == c; });
  const std::vector<float> mean =
      run_kmeans(units, 1, {.samples_per_centroid = 8}).centroids.values;
  EXPECT_EQ(std::ranges::count(mean, 0.125F), 8);
  EXPECT_EQ(std::count(mean.begin() + 100, mean.end(), 0.125F), 4);
}

TEST(KMeans, RepairsEmptyClusters) {
  for (const Backend backend : backends()) {
    const Placed far_away(Vectors::of(30, 6, [](int, int) { return 1e6; }));
    EXPECT_EQ(used(run_kmeans(clustered(900, 6), 30, {.start = far_away.array, .backend = backend})
                       .labels),
              30U);
    // Eight values, one float apart, of which the first is by far the most common.
    const Vectors few = Vectors::of(1000, 1, [](int i, int) { return 0x1p23 + (i < 8 ? i : 0); });
    EXPECT_EQ(used(run_kmeans(few, 8, {.backend = backend}).labels), 8U);
    const FoundClusters excess = run_kmeans(few, 20, {.backend = backend});
    for (int i = 0; i < 1000; ++i) EXPECT_EQ(excess.centroids[excess.labels[i]][0], few[i][0]);
  }
}

TEST(KMeans, SphericalCentroidsAreUnitMeans) {
  const Vectors vectors = clustered(600, 10);
  for (const Backend backend : backends()) {
    std::vector<std::int64_t> done;
    const FoundClusters found =
        run_kmeans(vectors, 6,
                   {.iterations = 1000,
                    .spherical = true,
                    .progress = [&](const Progress& now) { done.push_back(now.done); },
                    .backend = backend});
    EXPECT_LT(done.size(), 100U);
    EXPECT_EQ(done.back(), 1000);
    EXPECT_EQ(found.labels, labels_of(vectors, found.centroids, Metric::inner_product));
    const Vectors means = means_of(vectors, found.labels, 6);
    for (int i = 0; i < 6; ++i) {
      const double length = std::sqrt(squared_distance(means, i, {10, std::vector(10, 0.0F)}, 0));
      for (int c = 0; c < 10; ++c) EXPECT_NEAR(found.centroids[i][c], means[i][c] / length, 1e-6);
    }
  }
}

TEST(KMeans, Errors) {
  Vectors vectors = clustered(500, 3);
  const Placed start(rows_of(vectors, 0, 2));
  EXPECT_TRUE(fails_with([&] { run_kmeans(vectors, 501); }, {"plesio::kmeans", "at least 501"}));
  EXPECT_TRUE(fails_with([&] { run_kmeans(vectors, 0); }, {"k is 0"}));
  EXPECT_TRUE(
      fails_with([&] { run_kmeans(vectors, 2, {.iterations = -1}); }, {"iterations is -1"}));
  EXPECT_TRUE(fails_with([&] { run_kmeans(vectors, 3, {.start = start.array}); },
                         {"start is 2 x 3 but must be 3 x 3"}));
  vectors[400][2] = vectors[321][0] = not_a_float;
  for (const Backend backend : backends()) {
    for (const bool on_host : {false, true}) {
      const KMeansOptions options{.samples_per_centroid = 1, .backend = backend};
      EXPECT_TRUE(fails_with([&] { run_kmeans(vectors, 2, options, {on_host}); }, {"vector 321"}));
    }
  }
}

}  // namespace
}  // namespace plesio::test
