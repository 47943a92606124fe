// Forced and automatic choices, and the memory that they take. `is_exact` checks that the reported
// plan is complete, available, and follows what was forced.
#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/runner.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

PLESIO_SUITE_IN_BOTH_PRECISIONS(Choices);

std::vector<Path> every_combination() {
  std::vector<Path> paths;
  for (const Backend backend : backends()) {
    for (const Method method :
         {Method::automatic, Method::brute_force, Method::tree, Method::gemm}) {
      for (const Launch launch : {Launch::automatic, Launch::thread_per_query,
                                  Launch::warp_per_query, Launch::split_points}) {
        paths.push_back({backend, method, launch});
        paths.push_back({backend, method, launch, PointIndexOptions{backend}});
        paths.push_back({backend, method, launch, PointIndexOptions{backend, Method::brute_force}});
      }
    }
  }
  return paths;
}

TEST_P(Choices, EachCombinationWorksOrIsRefused) {
  const std::vector<Question> questions = {{.k = 64},
                                           {.kind = Kind::ball_query, .k = 65, .radius = 0.7},
                                           {.kind = Kind::radius_search, .radius = 0.7}};
  for (const auto& [dimensions, points] :
       {std::pair(3, 200), std::pair(3, 64), std::pair(4, 200), std::pair(17, 70)}) {
    const Problem problem = Generator(Shape::uniform, GetParam(), dimensions).problem(points, 5);
    ASSERT_TRUE(is_exact(problem, questions, every_combination()));
    const auto runner = make_runner(problem);
    for (const Question& question : questions) {
      for (const Path& path : every_combination()) {
        if (is_available(path, problem, question)) continue;
        ASSERT_TRUE(fails_with([&] { runner->answer(question, path); }, {"plesio::"}))
            << problem << ", " << question << ", " << path;
      }
    }
  }
}

TEST_P(Choices, NativeIsChosenWhereItExistsAndRefusedElsewhere) {
  const Problem problem = Generator(Shape::uniform, GetParam()).problem(100, 5);
  const auto runner = make_runner(problem);
  runner->answer({.k = 1}, {});
  EXPECT_EQ(runner->plan().backend, backends().back());
  const auto on_host = [&] { make_host_runner(problem)->answer({.k = 1}, {Backend::native}); };
  EXPECT_TRUE(fails_with(on_host, {"plesio::knn", "native"}));
}

TEST_P(Choices, MethodFollowsTheShape) {
  const auto method_for = [](const Problem& problem) {
    const auto runner = make_runner(problem);
    runner->answer({.k = 1}, {});
    return runner->plan().method;
  };
  Generator make(Shape::uniform, GetParam());
  EXPECT_EQ(method_for(make.self_problem(100'000)), Method::tree);
  EXPECT_EQ(method_for(make.problem(100'000, 1)), Method::brute_force);
  EXPECT_EQ(method_for(make.problem(8, 10'000)), Method::brute_force);
}

TEST_P(Choices, ManyDimensionsTakeTheMatrixProduct) {
  Generator make(Shape::non_finite, GetParam(), 96);
  const Problem problem = make.problem(make.batch({900, 0, 30, 800}, Packing::lengths));
  const Question question{.k = 5, .exclude_self = true};
  EXPECT_TRUE(is_exact(problem, {question}, {Path{}}));
  const auto runner = make_runner(problem);
  runner->answer(question, {});
  // A GPU's portable products go cloud by cloud, so it scans clouds as small as these.
  const bool scans = on_portable_gpu();
  EXPECT_EQ(runner->plan().method, scans ? Method::brute_force : Method::gemm);
}

TEST_P(Choices, RepeatedBatchSearchAllocatesNothing) {
  for (const Packing packing : {Packing::lengths, Packing::offsets}) {
    Generator make(Shape::uniform, GetParam());
    const auto runner = make_runner(make.problem(make.batch({200, 0, 45}, packing)));
    const Question question{.k = 8, .radius = 0.5};
    for (const Path& path : all_paths()) {
      if (!path.has_workspace || path.via != Via::search) continue;
      runner->answer(question, path);
      ASSERT_EQ(allocations_in([&] { runner->answer(question, path); }), 0) << path;
    }
  }
}

void expect_within_bounds(const Problem& problem, const Question& question, Method method) {
  const auto points = static_cast<std::size_t>(problem.points.size());
  const auto queries = static_cast<std::size_t>(problem.queries ? problem.queries->size() : 0);
  for (const Path& path : all_paths()) {
    if (path.method != method || path.via != Via::search || !is_available(path, problem, question))
      continue;
    const auto runner = make_runner(problem);
    runner->answer(question, path);
    EXPECT_EQ(runner->index_bytes() > 0, path.index.has_value());
    ASSERT_LE(runner->index_bytes(), 32 * points) << problem << ", " << path;
    ASSERT_LE(runner->workspace_bytes(), 64 * (points + queries)) << problem << ", " << path;
  }
}

TEST(MemoryBounds, HoldForFloatPoints) {
  Generator make(Shape::uniform, Precision::float32);
  expect_within_bounds(make.self_problem(30'000), {.k = 2}, Method::tree);
  expect_within_bounds(make.problem(30'000, 2000), {.k = 100}, Method::tree);
  expect_within_bounds(make.problem(50'000, 16), {.k = 200}, Method::brute_force);
  expect_within_bounds(make.problem(make.batch(std::vector<int64_t>(300, 100), Packing::offsets)),
                       {.k = 2}, Method::tree);
}

}  // namespace
}  // namespace plesio::test
