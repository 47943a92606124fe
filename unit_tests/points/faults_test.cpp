// Bad values that only the device can read: lengths, offsets, radii, starts and the scale of a
// cloud.
#include <algorithm>
#include <cmath>

#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/runner.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

PLESIO_SUITE_IN_BOTH_PRECISIONS(Faults);

bool throws_at_once(const Path& path, const Question& question) {
  return !on_device() || !path.has_workspace || question.kind == Kind::radius_search;
}

/// The rows that hold index -1, distance NaN and count -1 throughout.
std::vector<int64_t> spoiled_rows(const Answer& answer, int64_t k) {
  std::vector<int64_t> rows;
  for (int64_t row = 0; row < std::ssize(answer.counts); ++row) {
    bool is_spoiled = answer.counts[row] == -1;
    for (int64_t j = row * k; j < (row + 1) * k; ++j) {
      is_spoiled &= answer.indices[j] == -1 && std::isnan(answer.squared_distances[j]);
    }
    if (is_spoiled) rows.push_back(row);
  }
  return rows;
}

std::vector<int64_t> rows_from(int64_t begin, int64_t end) {
  std::vector<int64_t> rows;
  for (int64_t row = begin; row < end; ++row) rows.push_back(row);
  return rows;
}

/// A call that waits must throw `message`. Any other must spoil just `rows`, and then the next call
/// on its workspace must throw.
void expect_fault(const Problem& problem, const Question& question, std::string_view message,
                  std::string_view cause, const std::vector<int64_t>& rows) {
  std::vector<Path> paths = all_paths();
  for (const Backend backend : backends())
    paths.push_back({.backend = backend, .has_workspace = false});
  for (const Path& path : paths) {
    if (!is_available(path, problem, question) || path.via != Via::search) continue;
    const auto runner = make_runner(problem);
    Answer answer;
    const auto search = [&] { answer = runner->answer(question, path); };
    if (throws_at_once(path, question)) {
      // An index that was built without waiting knows only the kind of its fault.
      const bool is_exact = !on_device() || !path.index || !path.has_workspace;
      ASSERT_TRUE(fails_with(search, {"plesio::", is_exact ? message : cause})) << path;
      continue;
    }
    // An index's fault may arrive before its first search, or before its second.
    for (int call = 0; call < 3 && answer.counts.empty(); ++call) {
      static_cast<void>(fails_with(search, {}));
    }
    ASSERT_EQ(spoiled_rows(answer, question.k), rows) << path;
    ASSERT_TRUE(fails_with(search, {"an earlier call on this workspace", cause})) << path;
  }
}

TEST_P(Faults, Lengths) {
  for (const int64_t length : {int64_t{6}, int64_t{-1}, (int64_t{1} << 32) + 2}) {
    Generator make(Shape::uniform, GetParam());
    const Rows good = make.batch({3, 4}, Packing::lengths, length > 6);
    Rows bad = good;
    bad.bounds[1] = length;
    const std::string value = " is " + std::to_string(length) + "; it must be from 0 to 4";
    const std::string of_points = "lengths(1) of points" + value;
    const std::string of_queries = "lengths(1) of queries" + value;
    expect_fault(make.problem(bad, good), {.k = 6}, of_points, "lengths", rows_from(4, 8));
    expect_fault(make.problem(good, bad), {.k = 2}, of_queries, "lengths", rows_from(4, 8));
    expect_fault(make.problem(good, bad), {.kind = Kind::radius_search}, of_queries, "lengths", {});
  }
}

TEST_P(Faults, Offsets) {
  const std::vector<std::vector<int64_t>> wrong = {
      {5, 40, 80, 120}, {0, 80, 40, 120}, {0, 40, 80, 999},
      {0, -9, 80, 120}, {0, 120, 0, 120}, {0, 40, 80, (int64_t{1} << 32) + 120}};
  Generator make(Shape::uniform, GetParam());
  const Rows good = make.batch({40, 40, 40}, Packing::offsets);
  for (const std::vector<int64_t>& offsets : wrong) {
    Rows bad = good;
    bad.bounds = offsets;
    bad.wide_bounds = offsets.back() > 999;
    expect_fault(make.problem(bad, good), {.k = 3}, "offsets(", "offsets", rows_from(0, 123));
    expect_fault(make.problem(good, bad), {.k = 3}, "offsets(", "offsets", rows_from(0, 123));
  }
}

TEST_P(Faults, Radii) {
  const Problem problem = Generator(Shape::uniform, GetParam()).problem(50, 3);
  for (const Kind kind : {Kind::knn, Kind::ball_query, Kind::radius_search}) {
    for (const double radius : {-1.0, not_a_number}) {
      const Question question{
          .kind = kind, .k = 4, .radii = {0.5, radius, 0.5}, .padding = Padding::first};
      expect_fault(problem, question, radius < 0 ? "query 1 is -1" : "query 1 is nan", "radius",
                   {1});
    }
  }
}

TEST_P(Faults, TooManyImages) {
  Problem problem = Generator(Shape::uniform, GetParam()).problem(5, 3);
  problem.cell = Cell::orthorhombic(1, 1, 1);
  const Question question{
      .kind = Kind::ball_query, .k = 2, .radii = {1, 1e6, 1}, .padding = Padding::first};
  expect_fault(problem, question, "2^24 images", "2^24 images", {1});
}

TEST_P(Faults, SamplingFromAPointThatIsNotThere) {
  Generator make(Shape::uniform, GetParam());
  const auto runner = make_runner(make.problem(make.batch({4, 4}, Packing::stacked)));
  const Sampling sampling{.count = 2, .starts = {0, 9}};
  for (const Backend backend : backends()) {
    EXPECT_TRUE(
        fails_with([&] { runner->sample(sampling, {.backend = backend, .has_workspace = false}); },
                   {"starts(1) is 9; it must be from 0 to 3"}));
    if (!on_device()) continue;
    const Answer answer = runner->sample(sampling, {backend});
    EXPECT_EQ(answer.counts, (std::vector{2, -1}));
    EXPECT_EQ(std::ranges::count(answer.indices, -1), 2);
    EXPECT_TRUE(fails_with([&] { runner->sample({2}, {backend}); }, {"an earlier call", "starts"}));
  }
}

TEST_P(Faults, AskingForTheStatusSettlesAFault) {
  if (!on_device()) GTEST_SKIP() << "a host throws at once";
  const Problem problem = Generator(Shape::uniform, GetParam()).problem(50, 1);
  const auto runner = make_runner(problem);
  for (const Backend backend : backends()) {
    runner->answer({.k = 4, .radii = {-1}}, {backend});
    EXPECT_TRUE(fails_with([&] { runner->check_status(); }, {"plesio::check_status", "radius"}));
    EXPECT_TRUE(is_right(runner->answer({.k = 4}, {backend}), problem, {.k = 4}));
    EXPECT_NO_THROW(runner->check_status());
  }
}

Problem scaled(Problem problem, double factor, int64_t first_row = 0) {
  Rows& rows = problem.points;
  for (size_t i = first_row * rows.dimensions; i < rows.values.size(); ++i)
    rows.values[i] *= factor;
  return problem;
}

TEST_P(Faults, AScaleThatSquaresCannotHold) {
  const bool is_float = GetParam() == Precision::float32;
  const double huge = is_float ? 3e22 : 3e170;
  const double tiny = is_float ? 1e-23 : 1e-170;
  for (const int dimensions : {1, 3, 20}) {
    for (const int size : {3, 200}) {
      const Problem problem = Generator(Shape::uniform, GetParam(), dimensions).self_problem(size);
      for (const Kind kind : {Kind::knn, Kind::radius_search}) {
        const Question question{.kind = kind, .k = 2};
        expect_fault(scaled(problem, huge), question, "scale at which squared distances overflow",
                     "overflow", rows_from(0, size));
        expect_fault(scaled(problem, tiny), question, "scale at which squared distances underflow",
                     "underflow", rows_from(0, size));
      }
    }
  }
  const auto runner =
      make_runner(scaled(Generator(Shape::uniform, GetParam()).self_problem(99), huge));
  EXPECT_TRUE(fails_with([&] { runner->sample({9}, {.has_workspace = false}); },
                         {is_float ? "some 1e22 apart" : "some 1e170 apart"}));
}

TEST_P(Faults, QueriesOnAScaleThatOverflows) {
  Problem problem = Generator(Shape::uniform, GetParam()).problem(50, 20);
  for (double& x : problem.queries->values) x *= GetParam() == Precision::float32 ? 3e22 : 3e170;
  expect_fault(problem, {.k = 2}, "scale of the queries", "scale of the queries", rows_from(0, 20));
  EXPECT_TRUE(is_exact(problem, {{.k = 2, .radius = 1}}));
}

TEST_P(Faults, OneCloudOfABatchOutOfRange) {
  Generator make(Shape::uniform, GetParam());
  const Problem problem = make.problem(make.batch({50, 50}, Packing::stacked));
  const double tiny = GetParam() == Precision::float32 ? 1e-23 : 1e-170;
  expect_fault(scaled(problem, tiny, 50), {.k = 2}, "underflow", "underflow", rows_from(50, 100));
}

TEST_P(Faults, ScalesThatSquaresCanHoldKeepTheirNeighbors) {
  const Problem problem = Generator(Shape::uniform, GetParam()).self_problem(300);
  const Answer unscaled = make_runner(problem)->answer({.k = 8}, {});
  for (const double factor : {0x1p-50, 0x1p58}) {
    EXPECT_EQ(make_runner(scaled(problem, factor))->answer({.k = 8}, {}).indices, unscaled.indices);
  }
  // Sums of differences square nothing.
  EXPECT_TRUE(is_exact(scaled(problem, 3e22), {{.k = 8, .norm = Norm::l1}}, direct_paths()));
}

TEST_P(Faults, PaddingWithAHugeValueIsNoFault) {
  Problem problem = Generator(Shape::uniform, GetParam()).self_problem(200);
  const double far = GetParam() == Precision::float32 ? 1e30 : 1e300;
  std::fill(problem.points.values.begin() + int64_t{3} * 10, problem.points.values.end(), far);
  EXPECT_TRUE(is_exact(problem, {{.k = 12}}));
}

}  // namespace
}  // namespace plesio::test
