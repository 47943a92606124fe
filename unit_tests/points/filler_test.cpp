// The paddings that only callers of PointApi can ask for.
#include <gtest/gtest.h>

#include <plesio/detail/view.hpp>
#include "api/points/api.hpp"
#include "runtime/portable/device.hpp"
#include "support/views.hpp"

namespace plesio::test {
namespace {

/// Searches the points 0, 1 and 3 from 2 and from 9, within a radius of 1.5, for 3 neighbors.
void expect_rows(Padding padding, const detail::Filler& filler,
                 const std::vector<int64_t>& right_indices,
                 const std::vector<float>& right_distances) {
  const Space exec;
  const detail::PortableDevice<Space> device(exec, "test");
  const auto points = to_view<float**>(std::vector{0, 1, 3}, 3, 1);
  const auto queries = to_view<float**>(std::vector{2, 9}, 2, 1);
  const RowMajor<int64_t**> indices("indices", 2, 3);
  const RowMajor<float**> distances("distances", 2, 3);
  const RowMajor<int32_t*> counts("counts", 2);

  const detail::SearchTarget<float> target{.points = {.coordinates = points}};
  const auto request = detail::request({.coordinates = queries}, 1.5, 3, {.padding = padding});
  detail::PointApi<detail::PortableDevice<Space>, float>::find_neighbors(
      device, target, request,
      [&](const detail::CheckedRequest&) {
        return NeighborViews{indices, distances, counts};
      },
      detail::Reporting::at_once, filler);
  EXPECT_EQ(to_vector(indices), right_indices);
  EXPECT_EQ(to_vector(distances), right_distances);
  EXPECT_EQ(to_vector(counts), (std::vector{2, 0}));
}

TEST(Filler, TakesEveryPlaceWithoutANeighbor) {
  expect_rows(Padding::none, {0, 0}, {1, 2, 0, 0, 0, 0}, {1, 1, 0, 0, 0, 0});
  expect_rows(Padding::none, {-1, 0}, {1, 2, -1, -1, -1, -1}, {1, 1, 0, 0, 0, 0});
}

TEST(Filler, TakesOnlyEmptyRowsWhenTheFirstIsRepeated) {
  expect_rows(Padding::first, {-1, 0}, {1, 2, 1, -1, -1, -1}, {1, 1, 1, 0, 0, 0});
}

}  // namespace
}  // namespace plesio::test
