#include <gtest/gtest.h>
#include <numeric>

#include <plesio/clusters.hpp>

#include "points/harness/problem.hpp"
#include "support/errors.hpp"
#include "support/views.hpp"

namespace plesio::test::clusters {
namespace {

auto ramp(int rows, int dimensions = 3, double scale = 1) {
  std::vector<double> values(static_cast<size_t>(rows) * dimensions);
  std::iota(values.begin(), values.end(), 0);
  for (double& x : values) x *= scale;
  return to_view<float**>(values, rows, dimensions);
}

TEST(ClusterErrors, Radii) {
  EXPECT_TRUE(fails_with([] { (void)friends_of_friends(Space(), ramp(4), -1); },
                         {"plesio::friends_of_friends", "link is -1"}));
  EXPECT_TRUE(fails_with([] { (void)dbscan(Space(), ramp(4), squared(not_a_number), 2); },
                         {"plesio::dbscan", "radius is nan"}));
}

TEST(ClusterErrors, Counts) {
  EXPECT_TRUE(fails_with([] { (void)dbscan(Space(), ramp(4), 1, 0); }, {"min_points is 0"}));
  EXPECT_TRUE(fails_with([] { (void)spanning_tree(Space(), ramp(4), {.min_points = 1LL << 40}); },
                         {"min_points is 1099511627776", "from 1 to"}));
  EXPECT_TRUE(fails_with([] { (void)hdbscan(Space(), ramp(4), 1); },
                         {"min_cluster_size is 1", "from 2 to"}));
  EXPECT_TRUE(fails_with([] { (void)hdbscan(Space(), ramp(4), 2, {.min_points = 0}); },
                         {"min_points is 0"}));
}

TEST(ClusterErrors, BinEdges) {
  const auto refuses = [](const std::vector<double>& edges, const char* cause) {
    return fails_with([&] { (void)pair_histogram(Space(), ramp(4), self, edges); }, {cause});
  };
  EXPECT_TRUE(refuses({1}, "edges has 1 value;"));
  EXPECT_TRUE(refuses({-1, 1}, "edge 0 is -1"));
  EXPECT_TRUE(refuses({0, 2, 2}, "edge 2 is 2; it must be above"));
  EXPECT_TRUE(refuses({0, not_a_number, 2}, "edge 1 is nan"));
  EXPECT_TRUE(refuses({0, infinity}, "edge 1 is inf"));
}

TEST(ClusterErrors, Clouds) {
  EXPECT_TRUE(
      fails_with([] { (void)hdbscan(Space(), ramp(4, 17), 2); }, {"17 coordinates", "at most 16"}));
  EXPECT_TRUE(fails_with(
      [] { (void)spanning_tree(Space(), Kokkos::View<float***>("batch", 2, 4, 3)); }, {"batch"}));
  EXPECT_TRUE(fails_with(
      [] {
        (void)pair_histogram(Space(), ramp(4), ramp(4, 2), {0, 1});
      },
      {"queries have 2 coordinates"}));
  EXPECT_TRUE(fails_with([] { (void)spanning_tree(Space(), ramp(40, 3, 1e-30)); }, {"underflow"}));
}

TEST(ClusterErrors, Cells) {
  const Cell cell = Cell::orthorhombic(1, 1, 1);
  const auto link = [&](const auto& points, const ClusterOptions& options) {
    return [=] { (void)dbscan(Space(), points, 1000, 2, options); };
  };
  EXPECT_TRUE(fails_with(link(ramp(4, 4), {.cell = cell}), {"at most 3 coordinates"}));
  EXPECT_TRUE(fails_with(link(ramp(4), {.cell = cell, .box = {{1, 1, 1}}}), {"a cell and a box"}));
  EXPECT_TRUE(fails_with(link(ramp(4, 3, 1e8), {.cell = cell}), {"cells from the origin"}));
  EXPECT_TRUE(fails_with(link(ramp(4), {.cell = cell}), {"periodic images"}));
  EXPECT_TRUE(fails_with(
      [&] {
        (void)pair_histogram(Space(), ramp(4), self, {0, 1e30}, {.cell = cell});
      },
      {"periodic images"}));
  const Cell slab = Cell::triclinic({1, 0, 1}, {0, 1, 0}, {}, {true, true, false});
  const auto apart = to_view<float**>(std::vector{0.0, 0.0, 0.0, -1e8, 0.0, 1e8}, 2, 3);
  EXPECT_TRUE(fails_with([&] { (void)spanning_tree(Space(), apart, {.cell = slab}); },
                         {"periodic images"}));
}

}  // namespace
}  // namespace plesio::test::clusters
