// Many clouds in one call.
#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"

namespace plesio::test {
namespace {

PLESIO_SUITE_IN_BOTH_PRECISIONS(Batches);

const std::vector<int64_t> point_sizes = {0, 33, 1, 0, 0, 1100, 31, 2, 64, 0};
const std::vector<int64_t> query_sizes = {2, 31, 33, 0, 1, 45, 0, 1, 32, 5};

TEST_P(Batches, EachPackingOfPointsAndQueries) {
  for (const Packing points : {Packing::lengths, Packing::offsets}) {
    for (const Packing queries : {Packing::stacked, Packing::lengths, Packing::offsets}) {
      Generator make(Shape::lattice, GetParam());
      const bool wide = points == queries;
      const Rows rows = make.batch(point_sizes, points, wide);
      const Problem problem = make.problem(rows, make.batch(query_sizes, queries, !wide));
      ASSERT_TRUE(is_exact(problem, each_kind(problem, 5, wide)));
    }
  }
}

TEST_P(Batches, SelfIsExcludedWithinEachCloud) {
  for (const Packing packing : {Packing::stacked, Packing::lengths, Packing::offsets}) {
    Generator make(Shape::non_finite, GetParam());
    const Problem problem = make.problem(make.batch(query_sizes, packing));
    ASSERT_TRUE(is_exact(problem, each_kind(problem, 3, true)));
  }
}

TEST_P(Batches, NoCloudsAndOnlyEmptyClouds) {
  for (const Packing packing : {Packing::stacked, Packing::lengths, Packing::offsets}) {
    for (const int clouds : {0, 3}) {
      Generator make(Shape::uniform, GetParam());
      const Problem problem = make.problem(make.batch(std::vector<int64_t>(clouds), packing));
      ASSERT_TRUE(is_exact(problem, {{.k = 2}, {.kind = Kind::radius_search}}));
    }
  }
}

// More clouds than a CUDA grid has blocks along y or z.
TEST_P(Batches, TensOfThousandsOfTinyClouds) {
  std::vector<int64_t> sizes(66'000);
  for (std::size_t i = 0; i < sizes.size(); i += 97) sizes[i] = 1 + static_cast<int64_t>(i % 3);
  sizes.back() = 2;
  Generator make(Shape::uniform, GetParam());
  EXPECT_TRUE(
      is_exact(make.problem(make.batch(sizes, Packing::offsets)), {{.k = 2}}, direct_paths()));
}

TEST_P(Batches, CloudsOfDifferentShapes) {
  Rows points{.packing = Packing::offsets, .clouds = std::ssize(all_shapes), .bounds = {0}};
  for (const Shape shape : all_shapes) {
    const Rows cloud = Generator(shape, GetParam()).cloud(shape == Shape::outlier ? 2500 : 150);
    points.values.insert(points.values.end(), cloud.values.begin(), cloud.values.end());
    points.bounds.push_back(points.size());
  }
  EXPECT_TRUE(is_exact({"every shape", GetParam(), points}, {{.k = 6}}, direct_paths()));
}

TEST_P(Batches, WrongLargestCloudCostsNoNeighbor) {
  Generator make(Shape::uniform, GetParam());
  const Rows points = make.batch(point_sizes, Packing::offsets);
  Problem problem = make.problem(points, make.batch(query_sizes, Packing::offsets));
  for (const int64_t largest : {int64_t{1}, int64_t{1} << 40}) {
    problem.points.largest_cloud = problem.queries->largest_cloud = largest;
    ASSERT_TRUE(is_exact(problem, {{.k = 8}, {.k = 100}}));
  }
}

}  // namespace
}  // namespace plesio::test
