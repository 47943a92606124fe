#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "shapes/harness/meshes.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test::shapes {

namespace {

TEST(ShapeErrors, ABadShapeIsNamedAndTheIndexStays) {
  const Mesh good{{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1}, {0, 1, 2, 0, 1, 3}};
  const auto point = rows_of({0, 0, 3});
  for (const Backend backend : backends()) {
    ShapeIndex index(Space(), good.as_triangles(), {backend});
    const auto expect = [&](const Mesh& bad, std::initializer_list<std::string_view> parts) {
      EXPECT_TRUE(
          fails_with([&] { index.rebuild(Space(), bad.as_triangles(), {backend}); }, parts));
      EXPECT_TRUE(fails_with([&] { index.refit(Space(), bad.as_triangles(), {backend}); }, parts));
      EXPECT_EQ(to_vector(index.closest(Space(), point).squared_distances)[0], 4);
    };
    expect({good.vertices, {0, 1, 2, 0, 4, 3}}, {"triangle 1", "corner index 4", "out of range"});
    expect({good.vertices, {0, -1, 2, 0, 4, 3}}, {"triangle 0", "corner index -1"});
    expect({{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, NAN, 1}, good.corners},
           {"triangle 1", "vertex 3", "finite"});
    expect({{0, 0, 0, 1, 0, 0, 1e30, 1, 0, 0, 0, 1}, good.corners}, {"triangle 0", "overflow"});
  }
  const auto low = rows_of({0, 0, 0, 3}, 2);
  EXPECT_TRUE(fails_with(
      [&] {
        ShapeIndex(Space(), boxes(low, rows_of({1, 1, 1, 2}, 2)));
      },
      {"box 1 is inverted", "axis 1"}));
  EXPECT_TRUE(fails_with(
      [&] {
        ShapeIndex(Space(), spheres(low, to_view<float*>(std::vector{1, -1}, 2)));
      },
      {"sphere 1", "radius -1"}));
}

TEST(ShapeErrors, BadArguments) {
  const auto plane = rows_of({0, 0, 1, 0, 0, 1}, 2);
  const auto face = to_view<int**>(std::vector{0, 1, 2}, 1, 3);
  const Cell cell = Cell::rectangular(1, 1);
  ShapeIndex mesh(Space(), triangles(plane, face));
  const ShapeIndex balls(Space(), spheres(plane, 0.1), cell);
  const auto expect = [](const std::function<void()>& call, std::string_view part) {
    EXPECT_TRUE(fails_with(call, {part}));
  };
  expect([&] { (void)ShapeIndex<float>().closest(Space(), plane); }, "no shapes yet");
  expect([&] { mesh.rebuild(Space(), segments(plane, face)); }, "need 2 columns");
  expect([&] { mesh.rebuild(Space(), triangles(plane, face), cell); }, "only boxes and spheres");
  expect([&] { mesh.rebuild(Space(), boxes(plane, rows_of({1, 1}, 2))); }, "high corners 1 x 2");
  expect([&] { mesh.rebuild(Space(), triangles(rows_of({0, 1, 2}, 1), face)); }, "need 2 or 3");
  expect([&] { mesh.refit(Space(), boxes(plane, plane)); }, "holds triangles");
  expect([&] { mesh.refit(Space(), triangles(plane, RowMajor<int**>("faces", 2, 3))); },
         "call rebuild");
  expect([&] { (void)mesh.locate(Space(), rows_of({0, 0, 0})); }, "3 coordinates");
  expect([&] { (void)mesh.closest(Space(), plane, {.max_radius = -1}); }, "max_radius");
  expect(
      [&] {
        (void)mesh.cast(Space(), plane, rows_of({1, 0}, 2));
      },
      "3 origins but 1 directions");
  expect([&] { (void)mesh.cast(Space(), plane, plane, {.t_min = 2, .t_max = 1}); }, "t_min");
  expect([&] { (void)mesh.overlaps(Space(), plane, {.half = true}); }, "half");
  expect([&] { mesh.contains(Space(), plane, RowMajor<bool*>("few", 2)); }, "3 points");
  expect([&] { (void)balls.cast(Space(), plane, plane); }, "open space");
  expect([&] { (void)balls.overlaps(Space(), spheres(plane, 1e6)); }, "images");
  mesh.rebuild(Space(), triangles(rows_of({0, 0, 1e-25, 0, 0, 1e-25}, 2), face));
  expect([&] { (void)mesh.closest(Space(), plane); }, "underflow");
  EXPECT_THAT(to_vector(mesh.locate(Space(), rows_of({4e-26, 4e-26, 6e-26, 6e-26}, 2)).indices),
              testing::ElementsAre(0, -1));
}

}  // namespace

}  // namespace plesio::test::shapes
