// Distributions that defeat trees and sort keys.
#include <cmath>
#include <tuple>

#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/reference.hpp"
#include "points/harness/runner.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

class Shapes : public testing::TestWithParam<std::tuple<Shape, Precision>> {
 protected:
  static Generator generator(int dimensions = 3) {
    return {std::get<Shape>(GetParam()), std::get<Precision>(GetParam()), dimensions};
  }

  /// Large enough for long runs of equal sort keys and a tree of three levels.
  static int64_t large_size() {
    return std::get<Precision>(GetParam()) == Precision::float32 ? 40'003 : 21'001;
  }
};

INSTANTIATE_TEST_SUITE_P(, Shapes,
                         testing::Combine(testing::ValuesIn(all_shapes),
                                          testing::Values(Precision::float32, Precision::float64)),
                         [](const auto& info) {
                           return name_of(std::get<Shape>(info.param)) + "_" +
                                  testing::PrintToString(std::get<Precision>(info.param));
                         });

TEST_P(Shapes, EachKindOfSearch) {
  const Problem problem = generator().problem(1100, 70);
  EXPECT_TRUE(is_exact(problem, each_kind(problem, 9)));
}

TEST_P(Shapes, OtherDimensions) {
  for (const int dimensions : {1, 2, 35}) {
    const Problem problem = generator(dimensions).self_problem(dimensions > 3 ? 70 : 200);
    EXPECT_TRUE(is_exact(problem, {{.k = 17, .exclude_self = true}}, direct_paths()));
  }
}

TEST_P(Shapes, LargeSelfSearch) {
  std::vector<Path> paths;
  for (const Backend backend : backends()) {
    paths.push_back({backend, Method::brute_force});
    paths.push_back({backend, Method::tree, Launch::thread_per_query, {}, false});
    paths.push_back({backend, Method::tree, Launch::warp_per_query, PointIndexOptions{backend}});
  }
  EXPECT_TRUE(
      is_exact(generator().self_problem(large_size()), {{.k = 4, .exclude_self = true}}, paths));
}

TEST_P(Shapes, LargeCloudWithQueriesFarOutside) {
  Problem problem = generator().problem(large_size(), 40);
  for (int i = 0; i < 12; ++i)
    problem.queries->at(3 * i, i % 3) += (i % 2 == 0 ? 1 : -1) * std::pow(10, i);
  const Question ball{.kind = Kind::ball_query, .k = 8, .radius = radius_holding(problem, 30)};
  EXPECT_TRUE(is_exact(problem, {{.k = 20}, ball}, direct_paths()));
}

TEST(Spaces, DeviceAgreesWithHost) {
  if (!on_device()) GTEST_SKIP() << "the default execution space is the host";
  for (const Shape shape : all_shapes) {
    for (const Precision precision : {Precision::float32, Precision::float64}) {
      const Problem problem = Generator(shape, precision).problem(5000, 2000);
      const Answer on_host = make_host_runner(problem)->answer({.k = 16}, {});
      const auto runner = make_runner(problem);
      for (const Backend backend : backends()) {
        ASSERT_TRUE(runner->answer({.k = 16}, {backend}) == on_host)
            << problem << ", " << to_string(backend);
      }
    }
  }
}

}  // namespace
}  // namespace plesio::test
