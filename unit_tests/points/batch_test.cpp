// Many clouds in one call, and lengths, offsets and radii that are wrong.
#include <algorithm>

#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/runner.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

PLESIO_SUITE_IN_BOTH_PRECISIONS(Batches);
PLESIO_SUITE_IN_BOTH_PRECISIONS(BadArrays);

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

/// On a host, each path must throw. On a device it must answer, in a way that `judge` accepts, and
/// mark the status once.
template <class Judge>
void expect_reported(const Problem& problem, const Question& question, std::string_view argument,
                     const Judge& judge) {
  const auto runner = make_runner(problem);
  for (const Path& path : all_paths()) {
    if (!is_available(path, problem, question)) continue;
    if (on_device()) {
      ASSERT_TRUE(judge(runner->answer(question, path))) << path;
      ASSERT_TRUE(fails_with([&] { runner->check_status(); }, {argument})) << path;
      ASSERT_NO_THROW(runner->check_status()) << path;
    } else {
      ASSERT_TRUE(fails_with([&] { runner->answer(question, path); }, {"plesio::", argument}))
          << path;
    }
  }
}

/// The reference clamps lengths and gives a bad radius no neighbors.
void expect_reported(const Problem& problem, const Question& question, std::string_view argument) {
  expect_reported(problem, question, argument,
                  [&](const Answer& answer) { return is_right(answer, problem, question); });
}

TEST_P(BadArrays, Lengths) {
  for (const int64_t length : {int64_t{6}, int64_t{-1}, (int64_t{1} << 32) + 2}) {
    Generator make(Shape::uniform, GetParam());
    const Rows good = make.batch({3, 4}, Packing::lengths, length > 6);
    Rows bad = good;
    bad.bounds[1] = length;
    expect_reported(make.problem(bad, good), {.k = 6}, "length");
    expect_reported(make.problem(good, bad), {.kind = Kind::radius_search}, "length");
  }
}

TEST_P(BadArrays, Offsets) {
  const std::vector<std::vector<int64_t>> wrong = {
      {5, 40, 80, 120}, {0, 80, 40, 120}, {0, 40, 80, 999},
      {0, -9, 80, 120}, {0, 120, 0, 120}, {0, 40, 80, (int64_t{1} << 32) + 120}};
  Generator make(Shape::uniform, GetParam());
  const Rows good = make.batch({40, 40, 40}, Packing::offsets);
  const auto stays_inside = [&](const Answer& answer) {
    return std::ranges::all_of(answer.indices,
                               [&](int32_t i) { return i >= -1 && i < good.size(); });
  };
  for (const std::vector<int64_t>& offsets : wrong) {
    Rows bad = good;
    bad.bounds = offsets;
    bad.wide_bounds = offsets.back() > 999;
    expect_reported(make.problem(bad, good), {.k = 3}, "offset", stays_inside);
    expect_reported(make.problem(good, bad), {.k = 3}, "offset", stays_inside);
  }
}

TEST_P(BadArrays, Radii) {
  const Problem problem = Generator(Shape::uniform, GetParam()).problem(50, 3);
  for (const Kind kind : {Kind::knn, Kind::ball_query, Kind::radius_search}) {
    for (const double radius : {-1.0, not_a_number}) {
      expect_reported(problem, {.kind = kind, .k = 4, .radii = {0.5, radius, 0.5}}, "radi");
    }
  }
}

TEST_P(BadArrays, StatusStaysMarkedThroughLaterSearches) {
  if (!on_device()) GTEST_SKIP() << "a host throws at once";
  const auto runner = make_runner(Generator(Shape::uniform, GetParam()).problem(50, 1));
  for (const Backend backend : backends()) {
    runner->answer({.k = 4, .radii = {-1}}, {backend});
    runner->answer({.k = 4}, {backend});
    EXPECT_TRUE(fails_with([&] { runner->check_status(); }, {"plesio::check_status", "radius"}));
  }
}

}  // namespace
}  // namespace plesio::test
