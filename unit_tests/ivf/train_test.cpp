#include <algorithm>
#include <cmath>
#include <set>

#include "folder.hpp"
#include "model.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

using enum CodebookStart;

double coding_error(TestIvf& index, const Vectors& vectors) {
  index.add(vectors);
  const Vectors decoded = index.reconstruct(ids_below(vectors.count()));
  double error = 0;
  for (int i = 0; i < vectors.count(); ++i) error += squared_distance(vectors, i, decoded, i);
  index.reset();
  return error / vectors.count();
}

/// The codewords that training starts from, for vectors that are their own residuals.
Vectors starting_codewords(const Vectors& vectors, int bits, CodebookStart start, Backend backend) {
  const Placed origin(Vectors::of(1, vectors.dimensions, [](int, int) { return 0; }));
  TestIvf index(vectors.dimensions, 1, 1, {.bits = bits});
  index.train(vectors, {.centroids = origin.array,
                        .codebook_start = start,
                        .codebook_iterations = 0,
                        .backend = backend});
  return index.codewords();
}

TEST(IvfTrain, EveryBackEndBuildsTheSameFile) {
  const Folder folder;
  const Vectors vectors = clustered(3000, 24);
  int round = 0;
  for (const CodebookStart start : {samples, shared, hypercube, pca_hypercube}) {
    const IvfPqIndexOptions options{4 + round,
                                    round == 1 ? Metric::inner_product : Metric::squared_l2};
    const int subquantizers = round++ % 2 == 0 ? 8 : 3;
    TrainOptions training{.codebook_start = start,
                          .centroid_iterations = 3,
                          .codebook_iterations = 3,
                          .samples_per_centroid = 100};
    build_serially(vectors, 11, subquantizers, options, training, folder / "serial");
    for (const Backend backend : backends()) {
      training.backend = backend;
      TestIvf index(24, 11, subquantizers, options);
      index.train(vectors, training, {round > 2, round % 2 == 0});
      index.add(vectors, {}, {.backend = backend});
      index.save(folder / "here");
      EXPECT_TRUE(bytes_of(folder / "serial") == bytes_of(folder / "here"))
          << "round " << round << " on " << to_string(backend);
    }
  }
}

TEST(IvfTrain, EveryStartLeadsToGoodCodebooks) {
  const Vectors vectors = clustered(3000, 24);
  for (const int subquantizers : {3, 12}) {
    TestIvf index(24, 10, subquantizers, {.bits = 5});
    index.train(vectors, {.codebook_iterations = 0});
    const double untrained = coding_error(index, vectors);
    index.train(vectors);
    const double usual = coding_error(index, vectors);
    EXPECT_LT(usual, 0.8 * untrained);
    for (const CodebookStart start : {hypercube, pca_hypercube}) {
      index.train(vectors, {.codebook_start = start});
      EXPECT_LT(coding_error(index, vectors), 1.05 * usual);
    }
    index.train(vectors, {.codebook_start = shared});
    EXPECT_LT(coding_error(index, vectors), 1.6 * usual);
    const Vectors words = index.codewords();
    EXPECT_EQ(rows_of(words, 0, 32).values,
              rows_of(words, words.count() - 32, words.count()).values);
  }
}

TEST(IvfTrain, GivenCentroidsStayAndGivenCodebooksAreTheStart) {
  const Vectors vectors = clustered(200, 6);
  const Vectors centroids = clustered(300, 6, 2);  // More lists than vectors to train on.
  const Vectors codewords = clustered(3 * 16, 2, 3);
  for (const bool on_host : {false, true}) {
    const Placed lists(centroids, {on_host, true});
    const Placed books(codewords, 3, {on_host, true});
    TestIvf index(6, 300, 3, {.bits = 4});
    TrainOptions options{lists.array, given, books.array, 10, 0};
    index.train(vectors, options);
    EXPECT_EQ(index.codewords().values, codewords.values);
    const double before = coding_error(index, vectors);
    options.codebook_iterations = 10;
    index.train(vectors, options);
    EXPECT_EQ(index.centroids().values, centroids.values);
    EXPECT_LT(coding_error(index, vectors), before / 2);
  }
}

TEST(IvfTrain, HypercubesFollowTheirAxes) {
  // Around 5, the corners of a box with half sides 4, 3, 2 and 1 along (1, 1, 0, 0, 0, 0) / √2,
  // (0, 0, 0, 0, 0, 1), (1, -1, 0, 0, 0, 0) / √2 and (0, 0, 1, 0, 0, 0).
  const auto box = [](double scale) {
    return Vectors::of(16, 6, [=](int i, int c) {
      const auto side = [&](int bit) { return (i >> bit & 1) != 0 ? 4.0 - bit : bit - 4.0; };
      const double corner[] = {
          (side(0) + side(2)) / M_SQRT2, (side(0) - side(2)) / M_SQRT2, side(3), 0, 0, side(1)};
      return 5 + scale * corner[c];
    });
  };
  const double scale = std::sqrt(3.0) / 2;
  for (const Backend backend : backends()) {
    const Vectors turned = starting_codewords(box(1), 4, pca_hypercube, backend);
    for (int corner = 0; corner < 16; ++corner) {
      double nearest = infinite;
      for (int j = 0; j < 16; ++j) {
        nearest = std::min(nearest, squared_distance(box(scale), corner, turned, j));
      }
      EXPECT_LT(nearest, 1e-8);
    }

    const Vectors upright = starting_codewords(box(1), 4, hypercube, backend);
    const double deviations[] = {std::sqrt(10.0), std::sqrt(10.0), 1, 0, 0, 0};
    for (int i = 0; i < 16 * 6; ++i) {
      const int sign = (i / 6 >> i % 6 & 1) != 0 ? 1 : -1;
      EXPECT_NEAR(upright.values[i], 5 + sign * scale * deviations[i % 6], 1e-5);
    }

    const Vectors grid = starting_codewords(clustered(100, 2), 5, hypercube, backend);
    std::set<float> levels[2];
    for (int i = 0; i < 64; ++i) levels[i % 2].insert(grid.values[i]);
    EXPECT_EQ(levels[0].size(), 8U);
    EXPECT_EQ(levels[1].size(), 4U);
  }
}

TEST(IvfTrain, ReportsProgressAndCanBeCanceled) {
  const Vectors vectors = clustered(500, 8);
  TestIvf index(8, 9, 2, {.bits = 4});
  std::string seen;
  TrainOptions options{.centroid_iterations = 2, .codebook_iterations = 2};
  options.progress = [&](const Progress& now) {
    if (now.done == 0) return;  // The rounds of the start.
    seen += now.stage + std::to_string(now.done) + '/' + std::to_string(now.total) + ' ';
  };
  index.train(vectors, options);
  EXPECT_EQ(seen, "centroids1/2 centroids2/2 codebooks1/2 codebooks2/2 ");

  const Vectors centroids = index.centroids();
  options.progress = [](const Progress& now) {
    if (now.stage == std::string("codebooks")) throw std::domain_error("stop");
  };
  EXPECT_THROW(index.train(clustered(500, 8, 2), options), std::domain_error);
  EXPECT_EQ(index.centroids().values, centroids.values);
}

TEST(IvfTrain, Errors) {
  Vectors vectors = clustered(300, 8);
  TestIvf index(8, 4, 2);
  const auto train = [&](const TrainOptions& options) {
    return [&, options] { index.train(vectors, options); };
  };
  const Placed three(rows_of(vectors, 0, 3));
  const Placed books(clustered(32, 4), 2, {});
  EXPECT_TRUE(fails_with([&] { index.train(clustered(300, 7)); }, {"7 components", "has 8"}));
  EXPECT_TRUE(fails_with(train({.centroids = three.array}), {"is 3 x 8 but must be 4 x 8"}));
  EXPECT_TRUE(fails_with(train({.codebook_start = given}), {"go together"}));
  EXPECT_TRUE(fails_with(train({{}, given, books.array}), {"must be 2 x 256 x 4"}));
  EXPECT_TRUE(fails_with(train({.samples_per_centroid = 0}), {"samples_per_centroid is 0"}));
  EXPECT_TRUE(
      fails_with([&] { filled_index(vectors, 2, 2).train(vectors); }, {"call reset first"}));

  Vectors centroids = rows_of(vectors, 0, 4);
  centroids[2][0] = infinite;
  EXPECT_TRUE(fails_with(train({.centroids = Placed(centroids).array}), {"centroid 2 has a NaN"}));
  vectors[299][7] = not_a_float;
  EXPECT_TRUE(fails_with(train({}), {"train: vector 299 has a NaN"}));
  EXPECT_FALSE(index.facts().is_trained);
}

}  // namespace
}  // namespace plesio::test
