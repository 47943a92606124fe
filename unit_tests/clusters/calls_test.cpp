// The ways to give arguments, progress, and memory.
#include <gtest/gtest.h>
#include <array>
#include <map>
#include <stdexcept>

#include <plesio/clusters.hpp>
#include <plesio/workspace.hpp>

#include "points/harness/clouds.hpp"
#include "support/runtime.hpp"
#include "support/views.hpp"

namespace plesio::test::clusters {
namespace {

template <class Scalar>
auto uniform_cloud(int64_t count) {
  return to_view<Scalar**>(Generator(Shape::uniform, Precision::float32).cloud(count).values, count,
                           3);
}

/// Calls `use(stages, call)` for each call, with the stages that it reports.
template <class Points, class Use>
void each_call(const Points& points, const ClusterOptions& options, const Use& use) {
  const Space exec;
  const HierarchyOptions tree{
      10, options.cell, {}, options.backend, options.workspace, options.progress};
  using Stages = std::vector<std::string>;
  use(Stages{"linking"}, [&] { (void)friends_of_friends(exec, points, 0.05, options); });
  use(Stages{"counting", "linking", "borders"},
      [&] { (void)dbscan(exec, points, 0.05, 10, options); });
  use(Stages{"core distances", "edges"}, [&] { (void)spanning_tree(exec, points, tree); });
  use(Stages{"core distances", "edges", "labels"}, [&] { (void)hdbscan(exec, points, 2, tree); });
  use(Stages{"pairs"}, [&] { (void)pair_histogram(exec, points, self, {0.0, 0.05}, options); });
}

TEST(ClusterCalls, TakePointsAndEdgesInAnyForm) {
  const Space exec;
  const auto x = to_view<float*>(std::vector{0, 0, 3, 3}, 4);
  const auto y = to_view<float*>(std::vector{0, 1, 0, 4}, 4);
  const auto counts = [&](const BinEdges& edges) {
    return to_vector(pair_histogram(exec, points(x, y), self, edges));
  };
  const std::vector<int64_t> expected = {1, 2, 2};
  EXPECT_EQ(counts({0, 3, 4, 5}), expected);
  EXPECT_EQ(counts(std::array{0.0F, 3.0F, 4.0F, 5.0F}), expected);
  EXPECT_EQ(counts(to_view<float*>(std::vector{0, 3, 4, 5}, 4)), expected);
  EXPECT_EQ(counts(squared(std::vector{0, 9, 16, 25})), expected);

  const Groups groups = friends_of_friends(exec, points(x, y), squared(9));
  EXPECT_EQ(groups.count, 2);
  EXPECT_EQ(to_vector(groups.labels), (std::vector{0, 0, 0, 1}));
}

TEST(ClusterCalls, AViewWithoutCoordinatesHasNoGroups) {
  const Kokkos::View<double**> nothing;
  const Cell cell = Cell::orthorhombic(1, 1, 1);
  EXPECT_EQ(dbscan(Space(), nothing, 1, 3, {.cell = cell}).count, 0);
  EXPECT_EQ(hdbscan(Space(), nothing, 3).labels.size(), 0);
  EXPECT_EQ(to_vector(pair_histogram(Space(), nothing, uniform_cloud<double>(5), {0, 1})),
            std::vector<int64_t>{0});
}

TEST(ClusterCalls, EachStageRisesToItsTotal) {
  std::vector<std::string> stages;
  Progress last{"", 0, 0};
  const auto note = [&](const Progress& now) {
    if (stages.empty() || stages.back() != now.stage) {
      EXPECT_EQ(last.done, last.total) << last.stage;
      stages.emplace_back(now.stage);
    } else {
      EXPECT_GE(now.done, last.done) << now.stage;
      EXPECT_EQ(now.total, last.total) << now.stage;
    }
    last = now;
  };
  each_call(uniform_cloud<float>(5000), {.progress = note},
            [&](const auto& wanted, const auto& call) {
              stages.clear();
              call();
              EXPECT_EQ(stages, wanted);
              EXPECT_EQ(last.done, last.total);
            });
}

TEST(ClusterCalls, ThrowingFromProgressCancels) {
  int reports_left = 0;
  const auto cancel = [&](const Progress& /*now*/) {
    if (--reports_left == 0) throw std::range_error("enough");
  };
  Workspace workspace;
  each_call(uniform_cloud<float>(5000), {.workspace = &workspace, .progress = cancel},
            [&](const auto& /*stages*/, const auto& call) {
              reports_left = 2;
              EXPECT_THROW(call(), std::range_error);
              EXPECT_EQ(reports_left, 0);
              call();
            });
}

TEST(ClusterCalls, ARepeatedCallAllocatesOnlyItsResults) {
  Workspace workspace;
  each_call(uniform_cloud<double>(3000), {.workspace = &workspace},
            [&](const auto& /*stages*/, const auto& call) {
              call();
              const size_t bytes = workspace.bytes();
              EXPECT_LE(allocations_in(call), 4);
              EXPECT_EQ(workspace.bytes(), bytes);
            });
}

}  // namespace
}  // namespace plesio::test::clusters
