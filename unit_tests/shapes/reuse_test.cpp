#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "shapes/harness/meshes.hpp"
#include "support/errors.hpp"
#include "support/graphs.hpp"
#include "support/runtime.hpp"

namespace plesio::test::shapes {

namespace {

struct StopAtOnce {
  KOKKOS_FUNCTION Next operator()(const Match<float>& match) const {
    ++calls(match.query);
    return Next::stop;
  }

  RowMajor<int*> calls;
};

TEST(ShapeReuse, AStepAllocatesNothing) {
  const Mesh mesh = torus(40, 20);
  const auto shapes = mesh.as_triangles();
  const auto points = rows_of(points_on(torus(50, 20)));
  for (const Backend backend : backends()) {
    ShapeIndex index(Space(), shapes, {backend});
    EXPECT_EQ(allocations_in([&] { index.refit(Space(), shapes, {backend}); }), 0);
    Workspace workspace;
    ClosestPoints<float> nearest;
    RayHits<float> hits;
    Matches<float> touching;
    const auto step = [&] {
      index.rebuild(Space(), shapes, {backend, &workspace});
      index.refit(Space(), shapes, {backend, &workspace});
      index.closest(Space(), points, nearest, {.backend = backend, .workspace = &workspace});
      index.cast(Space(), points, points, hits, {.backend = backend, .workspace = &workspace});
      index.overlaps(Space(), spheres(points, 0.01), touching,
                     {.backend = backend, .workspace = &workspace});
    };
    step();
    EXPECT_EQ(allocations_in(step), 0);
  }
}

TEST(ShapeReuse, ARefitTellsCopiesApart) {
  constexpr int count = 3000;
  std::vector<double> centers(count, 0);
  ShapeIndex index(Space(), spheres(rows_of(centers, 1), 1));
  EXPECT_THAT(to_vector(index.closest(Space(), rows_of({9}, 1)).indices), testing::ElementsAre(0));
  centers[2500] = 0.5;
  index.refit(Space(), spheres(rows_of(centers, 1), 1));
  EXPECT_THAT(to_vector(index.closest(Space(), rows_of({9, -9}, 1)).indices),
              testing::ElementsAre(2500, 0));
}

TEST(ShapeReuse, ACallbackStopsItsOwnQuery) {
  const Mesh mesh = torus(40, 20);
  for (const Backend backend : backends()) {
    const RowMajor<int*> calls("calls", mesh.corners.size() / 3);
    ShapeIndex(Space(), mesh.as_triangles())
        .for_each_match(Space(), self, StopAtOnce{calls}, {.backend = backend});
    EXPECT_THAT(to_vector(calls), testing::Each(1));
  }
}

TEST(ShapeReuse, CoordinatesMayComeInColumns) {
  const auto x = to_view<float*>(std::vector{0, 4, 0}, 3);
  const auto y = to_view<float*>(std::vector{0, 0, 4}, 3);
  const ShapeIndex index(
      Space(), triangles(points(x, y), to_view<std::int64_t**>(std::vector{0, 1, 2}, 1, 3)));
  EXPECT_THAT(to_vector(index.closest(Space(), points(x, x)).squared_distances),
              testing::ElementsAre(0, 8, 0));
}

#if defined(KOKKOS_ENABLE_CUDA)
TEST(ShapeReuse, AGraphCapturesARefitAndASearch) {
  for (const Backend backend : backends()) {
    if (!can_capture(backend)) continue;
    Mesh mesh = torus(40, 20);
    const auto shapes = mesh.as_triangles();
    const auto points = rows_of(points_on(torus(50, 20)));
    const Stream stream;
    const Space exec(stream);
    ShapeIndex index(exec, shapes, {backend});
    Workspace workspace;
    ClosestPoints<float> nearest;
    const auto step = [&] {
      index.refit(exec, shapes, {backend, &workspace});
      index.closest(exec, points, nearest, {.backend = backend, .workspace = &workspace});
    };
    step();
    exec.fence();
    EXPECT_NE(capture(stream, [&] { index.refit(exec, shapes, {backend}); }), nullptr);
    const Graph graph = capture(stream, step);
    ASSERT_NE(graph, nullptr);

    for (double& x : mesh.vertices) x *= 1.5;
    const auto expected = to_vector(
        ShapeIndex(Space(), mesh.as_triangles()).closest(Space(), points).squared_distances);
    for (const bool is_bad : {false, true}) {
      if (is_bad) mesh.vertices[0] = NAN;
      assign(shapes.first, mesh.vertices);
      cudaGraphLaunch(graph.get(), stream);
      exec.fence();
      EXPECT_EQ(to_vector(nearest.squared_distances), expected);
    }
    EXPECT_TRUE(
        fails_with([&] { check_status(exec, workspace); }, {"refit was refused", "see shape 0"}));
  }
}
#endif

}  // namespace

}  // namespace plesio::test::shapes
