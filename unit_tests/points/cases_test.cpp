// Small inputs of kinds that other libraries have got wrong, with their answers written out.
#include <numeric>

#include "points/harness/check.hpp"
#include "points/harness/runner.hpp"

namespace plesio::test {
namespace {

PLESIO_SUITE_IN_BOTH_PRECISIONS(Cases);

Rows on_x_axis(const std::vector<double>& xs, int dimensions) {
  Rows rows{.dimensions = dimensions, .values = std::vector<double>(xs.size() * dimensions)};
  for (int64_t i = 0; i < std::ssize(xs); ++i) rows.at(i, 0) = xs[i];
  return rows;
}

/// The written answer checks the reference too.
void expect(Precision precision, const std::vector<double>& points,
            const std::optional<std::vector<double>>& queries, const Question& question,
            const std::vector<int32_t>& indices) {
  for (const int dimensions : {1, 3, 5}) {
    Problem problem{"x axis", precision, on_x_axis(points, dimensions)};
    if (queries) problem.queries = on_x_axis(*queries, dimensions);
    ASSERT_TRUE(is_exact(problem, {question}));
    ASSERT_EQ(make_runner(problem)->answer(question, {}).indices, indices);
  }
}

template <class T>
std::vector<T> counting(int count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

std::vector<int32_t> repeated(const std::vector<int32_t>& row, int times) {
  std::vector<int32_t> rows;
  for (int i = 0; i < times; ++i) rows.insert(rows.end(), row.begin(), row.end());
  return rows;
}

const std::vector<double> origin = {0};
constexpr std::nullopt_t self = std::nullopt;

TEST_P(Cases, LargeK) {
  expect(GetParam(), counting<double>(3000), origin, {.k = 2049}, counting<int32_t>(2049));
}

TEST_P(Cases, WhichNeighborsSurviveACap) {
  Question ball{.kind = Kind::ball_query, .k = 2, .radius = 5};
  expect(GetParam(), {3, 2, 1}, origin, ball, {0, 1});
  ball.keep = Keep::nearest;
  expect(GetParam(), {3, 2, 1}, origin, ball, {2, 1});
}

TEST_P(Cases, CapWithSelfExcluded) {
  const Question ball{.kind = Kind::ball_query, .k = 1, .radius = 9, .exclude_self = true};
  expect(GetParam(), {0, 1, 2, 3}, self, ball, {1, 0, 0, 0});
}

TEST_P(Cases, ExcludingSelfKeepsCoincidentPoints) {
  const Question nearest{.k = 2, .exclude_self = true};
  const std::vector<double> points = {5, 5, 6};
  expect(GetParam(), points, self, nearest, {1, 2, 0, 2, 0, 1});
  expect(GetParam(), points, points, nearest, {1, 2, 0, 2, 0, 1});
}

TEST_P(Cases, NonFinitePointIsNobodysNeighbor) {
  for (const double x : {not_a_number, infinity, -infinity}) {
    expect(GetParam(), {0, x, 2}, std::vector{1.9, x}, {.k = 3}, {2, 0, -1, -1, -1, -1});
  }
}

TEST_P(Cases, OnlyNonFinitePoints) {
  const std::vector<double> points(70, not_a_number);
  expect(GetParam(), points, origin, {.k = 2}, {-1, -1});
  expect(GetParam(), points, self, {.kind = Kind::radius_search}, {});
}

TEST_P(Cases, OverflowingPairIsNoPair) {
  const double far = GetParam() == Precision::float32 ? 1e20 : 1e160;
  expect(GetParam(), {far, 1, far}, std::vector{0, far}, {.k = 2}, {1, -1, 0, 2});
  expect(GetParam(), {far, 1}, origin, {.kind = Kind::radius_search, .radius = 2 * far}, {1});
}

TEST_P(Cases, EqualKeys) {
  const std::vector<double> points(256, 1.5);
  expect(GetParam(), points, self, {.k = 3}, repeated({0, 1, 2}, 256));
}

TEST_P(Cases, NoPoints) {
  expect(GetParam(), {}, origin, {.k = 3}, {-1, -1, -1});
  expect(GetParam(), {}, counting<double>(20), {.k = 1}, repeated({-1}, 20));
  expect(GetParam(), {}, origin, {.kind = Kind::ball_query, .k = 2}, {-1, -1});
  expect(GetParam(), {}, origin, {.kind = Kind::radius_search}, {});
}

TEST_P(Cases, NoQueries) {
  for (const Kind kind : {Kind::knn, Kind::ball_query, Kind::radius_search}) {
    expect(GetParam(), {1, 2}, std::vector<double>{}, {.kind = kind, .k = 3}, {});
    expect(GetParam(), {}, self, {.kind = kind, .k = 3}, {});
  }
}

TEST_P(Cases, NoNeighborsAskedFor) {
  expect(GetParam(), {1, 2}, origin, {.k = 0}, {});
  expect(GetParam(), {1, 2}, origin, {.kind = Kind::ball_query, .k = 0}, {});
}

TEST_P(Cases, CancellationAloneAndInABatch) {
  for (const int queries : {1, 32}) {
    const std::vector<double> same(queries, 4000000);
    expect(GetParam(), {4000010, 4000001}, same, {.k = 2}, repeated({1, 0}, queries));
  }
}

TEST_P(Cases, PointOnTheSphere) {
  const std::vector<double> points = {2, 0, -2, 3};
  expect(GetParam(), points, origin, {.k = 4, .radius = 2}, {1, 0, 2, -1});
  Question all{.kind = Kind::radius_search, .radius = 2};
  expect(GetParam(), points, origin, all, {0, 1, 2});
  all.strict = true;
  expect(GetParam(), points, origin, all, {1});
}

TEST_P(Cases, RadiusIsRoundedBeforeItIsSquared) {
  // In float, 0.1 rounds up: the point's squared distance exceeds 0.01.
  expect(GetParam(), {0.1}, origin, {.kind = Kind::ball_query, .k = 1, .radius = 0.1}, {0});
}

TEST_P(Cases, EmptyMemberOfABatch) {
  Problem problem{"x axis", GetParam(), on_x_axis({0, 1, 10, 11}, 3), on_x_axis({1, 5, 10}, 3)};
  problem.points.packing = Packing::offsets;
  problem.points.bounds = {0, 2, 2, 4};
  problem.queries->packing = Packing::stacked;
  problem.points.clouds = problem.queries->clouds = 3;
  EXPECT_TRUE(is_exact(problem, {{.k = 2}}));
  const Answer right{.indices = {1, 0, -1, -1, 0, 1},
                     .squared_distances = {0, 1, infinity, infinity, 0, 1},
                     .counts = {2, 0, 2}};
  EXPECT_EQ(make_runner(problem)->answer({.k = 2}, {}), right);
}

}  // namespace
}  // namespace plesio::test
