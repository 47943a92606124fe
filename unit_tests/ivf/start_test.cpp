// What the default start of k-means must find.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <set>

#include "model.hpp"
#include "support/environment.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

struct Blobs {
  /// Rows come from the blobs in no order; `choose` picks one from a number between 0 and 1.
  template <class Choose>
  Blobs(int rows, int blobs, int dimensions, const Choose& choose) {
    Random random(7);
    const Vectors centers = Vectors::uniform(random, blobs, dimensions).times(20);
    vectors = Vectors::of(rows, dimensions, [&](int i, int c) {
      if (c == 0) truth.push_back(static_cast<int>(choose(random.uniform()) * blobs));
      return centers[truth[i]][c] + 2 * random.uniform() - 1;
    });
  }

  /// Whether each blob has a label of its own.
  bool are_found_by(const Ids& labels) const {
    std::set<std::pair<std::int64_t, std::int64_t>> pairs;
    for (std::size_t i = 0; i < labels.size(); ++i) pairs.emplace(truth[i], labels[i]);
    return pairs.size() == std::set(truth.begin(), truth.end()).size() &&
           pairs.size() == std::set(labels.begin(), labels.end()).size();
  }

  Vectors vectors;
  Ids truth;
};

double evenly(double u) {
  return u;
}

double error_of(const Vectors& vectors, const FoundClusters& found) {
  double error = 0;
  for (int i = 0; i < vectors.count(); ++i) {
    error += squared_distance(vectors, i, found.centroids, found.labels[i]);
  }
  return error;
}

TEST(KMeansStart, EverySeedFindsEveryBlob) {
  const Blobs equal(2000, 20, 16, evenly);
  const Blobs unequal(2000, 20, 16, [](double u) { return u * u * u * u; });
  for (const Backend backend : backends()) {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      for (const Blobs* blobs : {&equal, &unequal}) {
        const KMeansOptions options{.seed = seed, .spherical = seed % 4 == 3, .backend = backend};
        EXPECT_TRUE(blobs->are_found_by(run_kmeans(blobs->vectors, 20, options).labels)) << seed;
      }
    }
  }
}

TEST(KMeansStart, TrainingGivesEachOfManyBlobsAList) {
  const Blobs blobs(12'000, 300, 16, evenly);
  Ids sizes(300);
  for (const std::int64_t blob : blobs.truth) ++sizes[blob];
  std::ranges::sort(sizes);
  for (const Backend backend : backends()) {
    TestIvf index(16, 300, 1, {.bits = 4});
    index.train(blobs.vectors, {.backend = backend});
    index.add(blobs.vectors);
    Ids found = index.facts().list_sizes;
    std::ranges::sort(found);
    EXPECT_EQ(found, sizes);
  }
}

TEST(KMeansStart, FindsALonePoint) {
  // The larger input is sampled, and most seeds' samples lack the point.
  for (const int count : {5000, 200'000}) {
    const Vectors vectors = Vectors::of(count, 1, [](int i, int) { return i == 1234 ? 100 : 0; });
    for (const Backend backend : backends()) {
      for (std::uint64_t seed = 0; seed < 3; ++seed) {
        FoundClusters found = run_kmeans(vectors, 2, {.seed = seed, .backend = backend});
        EXPECT_EQ(std::ranges::count(found.labels, found.labels[1234]), 1);
        std::ranges::sort(found.centroids.values);
        EXPECT_EQ(found.centroids.values, (std::vector<float>{0, 100}));
      }
    }
  }
}

TEST(KMeansStart, OutliersOfManyScalesDoNotHideTheBlobs) {
  Blobs blobs(2000, 20, 16, evenly);
  for (int i = 0; i < 6; ++i) {
    blobs.vectors[300 * i][i] = static_cast<float>(std::pow(100, i + 2));
    blobs.truth[300 * static_cast<std::size_t>(i)] = 20 + i;
  }
  for (const Backend backend : backends()) {
    EXPECT_TRUE(blobs.are_found_by(run_kmeans(blobs.vectors, 26, {.backend = backend}).labels));
  }
}

TEST(KMeansStart, IsTheSameInEveryWay) {
  const Vectors vectors = clustered(3000, 20);
  for (const bool spherical : {false, true}) {
    const FoundClusters first = run_kmeans(vectors, 150, {.iterations = 0, .spherical = spherical});
    for (const Backend backend : backends()) {
      Workspace workspace;
      workspace.set_cap(200'000);
      const KMeansOptions options{
          .iterations = 0, .spherical = spherical, .backend = backend, .workspace = &workspace};
      for (const Placement where : {Placement{false, true}, {true, false}}) {
        EXPECT_EQ(run_kmeans(vectors, 150, options, where).centroids.values,
                  first.centroids.values);
      }
      EXPECT_LE(workspace.bytes(), workspace.cap());
    }
  }
}

TEST(KMeansStart, TakesAsManyCentroidsAsVectors) {
  const Vectors vectors = clustered(40, 5);
  for (const Backend backend : backends()) {
    EXPECT_EQ(error_of(vectors, run_kmeans(vectors, 40, {.backend = backend})), 0);
  }
}

TEST(KMeansStart, MatchesScikitLearnOnSift) {
  const auto folder = data_folder();
  if (!folder) GTEST_SKIP() << "PLESIO_DATA_DIR is not set";
  std::ifstream file(*folder / "vectors" / "sift_5k.tsv");
  const Vectors vectors{128, {std::istream_iterator<float>(file), {}}};
  // The mean `inertia_` of its KMeans(256) for the seeds 0 to 4.
  constexpr double scikit_learn = 2.467e+08;
  for (const Backend backend : backends()) {
    EXPECT_LT(error_of(vectors, run_kmeans(vectors, 256, {.backend = backend})), scikit_learn);
  }
}

}  // namespace
}  // namespace plesio::test
