// Searches that change their method with the data, and those for many neighbors.
#include <cmath>

#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/runner.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

PLESIO_SUITE_IN_BOTH_PRECISIONS(Geometry);

std::vector<Path> automatic_paths() {
  std::vector<Path> paths = automatic_index_paths();
  for (const Backend backend : backends()) {
    paths.push_back({.backend = backend});
    paths.push_back({.backend = backend, .has_workspace = false});
    paths.push_back(
        {.backend = backend, .launch = Launch::warp_per_query, .index = PointIndexOptions{}});
  }
  if (!on_device()) paths.push_back({.index = PointIndexOptions{}, .via = Via::lockstep});
  return paths;
}

// From the center, no box can be ruled out. Every third query lies on the sphere, and stays with
// the tree.
TEST_P(Geometry, QueriesInsideASphere) {
  for (const int64_t queries : {9, on_device() ? 60'000 : 600}) {
    Problem problem = Generator(Shape::uniform, GetParam()).problem(20'000, queries);
    const auto project = [](Rows& rows, int64_t row, double radius) {
      const double length =
          std::hypot(rows.at(row, 0) - 0.5, rows.at(row, 1) - 0.5, rows.at(row, 2) - 0.5);
      for (int c = 0; c < 3; ++c) rows.at(row, c) = (rows.at(row, c) - 0.5) * radius / length;
    };
    for (int64_t row = 0; row < 20'000; ++row) project(problem.points, row, 1);
    for (int64_t row = 0; row < queries; ++row)
      project(*problem.queries, row, row % 3 == 0 ? 1 : 1e-5);
    EXPECT_TRUE(is_exact(
        problem,
        {{.k = 8}, {.k = 40}, {.k = 3, .norm = Norm::l1}, {.k = 65, .with_distances = false}},
        automatic_paths()));
  }
}

// From afar, a tilted plane is nearer in each box than in any point, and many distances tie.
TEST_P(Geometry, QueriesFarAboveATiltedPlane) {
  for (const auto& [height, scale] : {std::pair{100.0, 1.0}, {30.0, 0x1p-50}, {1000.0, 0x1p52}}) {
    Problem problem =
        Generator(Shape::uniform, GetParam()).problem(20'000, on_device() ? 20'000 : 200);
    const auto tilt = [scale = scale](Rows& rows, double width, double along) {
      for (size_t i = 0; i < rows.values.size(); i += 3) {
        const double u = width * rows.values[i];
        const double v = width * rows.values[i + 1];
        const double position[] = {along + u + v, along - u + v, along - 2 * v};
        for (int c = 0; c < 3; ++c) rows.values[i + c] = scale * position[c];
      }
    };
    tilt(problem.points, 1, 0);
    tilt(*problem.queries, on_device() ? 1 : 0.1, height);
    EXPECT_TRUE(is_exact(problem, {{.k = 1}, {.k = 8}, {.k = 40}}, automatic_paths()));
  }
}

// No box rules anything out for queries in the middle of a cube whose points lie near its corners.
TEST_P(Geometry, TheIntrinsicDimensionDecidesBetweenTreeAndGemm) {
  for (const Shape shape : {Shape::line, Shape::uniform}) {
    Problem problem = Generator(shape, GetParam(), 16).problem(60'000, on_device() ? 60'000 : 300);
    if (shape == Shape::uniform) {
      for (double& x : problem.points.values) x = x < 0.5 ? x / 8 - 9 : x / 8 + 9;
    }
    const Question question{.k = 8};
    const auto runner = make_runner(problem);
    for (const Backend backend : backends()) {
      for (const bool has_workspace : {true, false}) {
        const Path path{
            .backend = backend, .index = PointIndexOptions{}, .has_workspace = has_workspace};
        EXPECT_TRUE(is_right(runner->answer(question, path), problem, question)) << path;
      }
      // A portable GPU's products are no faster than a walk over all leaves.
      const bool multiplies =
          shape == Shape::uniform && (backend == Backend::native || !on_device());
      EXPECT_EQ(runner->plan().method, multiplies ? Method::gemm : Method::tree);
    }
  }
}

TEST_P(Geometry, FeatureCloudsFarApart) {
  Generator make(Shape::uniform, GetParam(), 24);
  Problem problem = make.problem(make.batch({300, 0, 2, 300}, Packing::offsets));
  for (int64_t c = 0; c < problem.points.clouds; ++c) {
    const Span rows = problem.points.cloud(c);
    for (int64_t i = 24 * rows.begin; i < 24 * rows.end; ++i)
      problem.points.values[i] =
          std::ldexp(problem.points.values[i] + 500, static_cast<int>(8 * c));
  }
  EXPECT_TRUE(is_exact(problem, {{.k = 5}}));
}

// From this size on, the native back end rearranges the leaves of a search among its own points.
TEST_P(Geometry, LargeCloudsSearchThemselves) {
  if (!on_device()) GTEST_SKIP() << "only a GPU tightens leaves";
  for (const Shape shape : {Shape::uniform, Shape::lattice, Shape::geometric, Shape::non_finite}) {
    const int dimensions = shape == Shape::lattice ? 2 : 3;
    const Problem problem = Generator(shape, GetParam(), dimensions).self_problem(140'000);
    std::vector<Path> paths;
    for (const Backend backend : backends()) paths.push_back({.backend = backend});
    EXPECT_TRUE(is_exact(problem, {Question{.kind = Kind::knn, .k = 9}}, paths));
  }
}

TEST_P(Geometry, HundredsOfNeighbors) {
  std::vector<Path> paths = all_paths();
  std::erase_if(paths, [](const Path& path) { return path.method != Method::tree || !path.index; });
  for (const Shape shape : {Shape::uniform, Shape::lattice, Shape::identical, Shape::geometric}) {
    const Problem problem = Generator(shape, GetParam()).problem(6000, 20);
    for (const int k : {33, 48, 49, 65, 128, 1024}) {
      EXPECT_TRUE(
          is_exact(problem, {{.k = k}, {.kind = Kind::ball_query, .k = k, .radius = 3}}, paths));
    }
  }
}

// Their numbers no longer fit in 16 bits.
TEST_P(Geometry, TensOfThousandsOfNeighbors) {
  std::vector<Path> paths = all_paths();
  std::erase_if(paths, [](const Path& path) {
    return path.launch != Launch::warp_per_query || path.method != Method::tree || !path.index;
  });
  EXPECT_TRUE(
      is_exact(Generator(Shape::uniform, GetParam()).problem(90'000, 2), {{.k = 70'000}}, paths));
}

}  // namespace
}  // namespace plesio::test
