#include <algorithm>
#include <numbers>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "shapes/harness/meshes.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test::shapes {

namespace {

/// The sum of all faces' solid angles.
double winding_of(const Mesh& mesh, const double* p) {
  using detail::dot;
  double sum = 0;
  for (size_t face = 0; face < mesh.corners.size(); face += 3) {
    Vector3<double> to[3];
    for (int i = 0; i < 3; ++i) {
      const double* v = &mesh.vertices[3 * mesh.corners[face + i]];
      const double length = std::hypot(v[0] - p[0], v[1] - p[1], v[2] - p[2]);
      to[i] = {(v[0] - p[0]) / length, (v[1] - p[1]) / length, (v[2] - p[2]) / length};
    }
    sum += std::atan2(dot(to[0], detail::shapes::cross(to[1], to[2])),
                      1 + dot(to[0], to[1]) + dot(to[1], to[2]) + dot(to[2], to[0]));
  }
  return sum / (2 * std::numbers::pi);
}

/// Half of them lie straight below or above a vertex, where a ray along z meets edges.
std::vector<double> points_around(const Mesh& mesh, int count) {
  Random random(2);
  std::vector<double> points;
  for (int q = 0; q < count; ++q) {
    const double* vertex = &mesh.vertices[3 * random.below(std::ssize(mesh.vertices) / 3)];
    for (int c = 0; c < 3; ++c)
      points.push_back(c < 2 && q % 2 == 0
                           ? vertex[c]
                           : static_cast<float>((c < 2 ? 3 : 1.2) * (random.uniform() - 0.5)));
  }
  return points;
}

void expect_winding(const Mesh& mesh, int count, double tolerance) {
  const std::vector<double> points = points_around(mesh, count);
  std::vector<double> first;
  for (const Backend backend : backends()) {
    const ShapeIndex index(Space(), mesh.as_triangles<double>(), {backend});
    const std::vector<double> found =
        to_vector(index.winding_number(Space(), rows_of<double>(points), {backend}));
    if (first.empty()) first = found;
    EXPECT_EQ(found, first);
  }
  for (int q = 0; q < count; ++q)
    ASSERT_NEAR(first[q], winding_of(mesh, &points[3 * q]), tolerance) << q;
}

/// Each face gets vertices of its own, nearer to its first by a share of `shrink`.
Mesh as_soup(const Mesh& mesh, double shrink) {
  Mesh soup;
  for (size_t i = 0; i < mesh.corners.size(); ++i) {
    for (int c = 0; c < 3; ++c) {
      const double own = mesh.vertices[3 * mesh.corners[i] + c];
      soup.vertices.push_back(own +
                              shrink * (mesh.vertices[3 * mesh.corners[i - i % 3] + c] - own));
    }
    soup.corners.push_back(static_cast<int>(i));
  }
  return soup;
}

TEST(Enclosure, AClosedMeshContainsWhatItWindsAround) {
  const Mesh mesh = torus(30, 20);
  Mesh flipped = mesh;
  for (size_t i = 0; i < flipped.corners.size(); i += 21)
    std::swap(flipped.corners[i], flipped.corners[i + 1]);
  const std::vector<double> points = points_around(mesh, 300);
  std::vector<float> expected;
  for (size_t i = 0; i < points.size(); i += 3)
    expected.push_back(std::round(winding_of(mesh, &points[i])));
  for (const Backend backend : backends()) {
    EXPECT_EQ(to_vector(ShapeIndex(Space(), mesh.as_triangles())
                            .winding_number(Space(), rows_of(points), {backend})),
              expected);
    for (const Mesh& variant : {mesh, flipped, as_soup(mesh, 0)}) {
      const ShapeIndex index(Space(), variant.as_triangles(), {backend});
      EXPECT_EQ(to_vector_of<float>(index.contains(Space(), rows_of(points), {backend})), expected);
      const auto squares = to_vector(index.closest(Space(), rows_of(points)).squared_distances);
      const auto distances = to_vector(index.signed_distance(Space(), rows_of(points), {backend}));
      for (size_t q = 0; q < squares.size(); ++q)
        ASSERT_EQ(distances[q], std::sqrt(squares[q]) * (1 - 2 * expected[q]));
      EXPECT_THAT(to_vector(index.contains(Space(), rows_of(mesh.vertices), {backend})),
                  testing::Each(true));
    }
  }
}

TEST(Enclosure, WindingNumbersNearHolesAreRightToRounding) {
  Mesh mesh = torus(12, 8);
  mesh.corners.erase(mesh.corners.begin() + 30, mesh.corners.begin() + 150);
  expect_winding(mesh, 300, 1e-12);
  expect_winding(as_soup(mesh, 0.25), 100, 1e-12);
}

TEST(Enclosure, ALargeSoupIsSummedByDipoles) {
  expect_winding(as_soup(torus(100, 40), 0.125), 30, 1e-3);
}

TEST(Enclosure, SegmentsEncloseInThePlane) {
  const auto corners = rows_of<double>({0, 0, 2, 0, 2, 2, 0, 2}, 2);
  const auto points = rows_of<double>({1, 1, 0, -1, 2, 1, 0.5, 1, 5, 6}, 2);
  const ShapeIndex square(
      Space(), segments(corners, to_view<int**>(std::vector{0, 1, 1, 2, 2, 3, 3, 0}, 4, 2)));
  EXPECT_THAT(to_vector(square.signed_distance(Space(), points)),
              testing::ElementsAre(-1, 1, 0, -0.5, 5));
  const ShapeIndex open(Space(),
                        segments(corners, to_view<int**>(std::vector{0, 1, 1, 2, 2, 3}, 3, 2)));
  const auto winding =
      to_vector(open.winding_number(Space(), rows_of<double>({1, 1, -1, 1, 0, -1}, 2)));
  EXPECT_THAT(winding, testing::Pointwise(testing::DoubleNear(1e-15), {0.75, 0.25, 0.0}));
  EXPECT_TRUE(fails_with([&] { (void)open.contains(Space(), points); },
                         {"not closed", "vertex 0 of segment 0"}));
}

TEST(Enclosure, AnOpenMeshIsRefusedUntilARefitClosesIt) {
  Mesh mesh{{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 2}, {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 4}};
  const auto point = rows_of({0.1, 0.1, 0.1});
  ShapeIndex index(Space(), mesh.as_triangles());
  EXPECT_TRUE(fails_with([&] { (void)index.signed_distance(Space(), point); },
                         {"not closed", "from vertex 1 to vertex 3 of triangle 1"}));
  mesh.vertices.back() = 1;
  index.refit(Space(), mesh.as_triangles());
  const RowMajor<bool*> inside("inside", 1);
  index.contains(Space(), point, inside);
  EXPECT_TRUE(to_vector(inside)[0]);
}

TEST(Enclosure, SolidsContainTheirPoints) {
  const ShapeIndex balls(Space(), spheres(rows_of({0, 0, 0}), 5));
  EXPECT_THAT(to_vector(balls.contains(Space(), rows_of({3, 4, 0, 3, 4, 0.1}))),
              testing::ElementsAre(true, false));
  EXPECT_TRUE(fails_with(
      [&] {
        (void)balls.signed_distance(Space(), rows_of({0, 0, 0}));
      },
      {"needs a surface"}));
}

}  // namespace

}  // namespace plesio::test::shapes
