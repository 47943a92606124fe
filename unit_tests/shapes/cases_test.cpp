// Small inputs that other libraries get wrong, and whole meshes that must have no cracks.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "shapes/harness/meshes.hpp"
#include "support/runtime.hpp"

namespace plesio::test::shapes {

namespace {

using testing::ElementsAre;

TEST(ShapeCases, ASharedEdgeIsHitOnce) {
  const ShapeIndex square(
      Space(), Mesh{{0, 0, 0, 2, 0, 0, 2, 2, 0, 0, 2, 0}, {0, 1, 2, 0, 2, 3}}.as_triangles());
  for (const Hits hits : {Hits::first, Hits::any, Hits::all}) {
    const auto found =
        square.cast(Space(), rows_of({1, 1, 3}), rows_of({0, 0, -1}), {.hits = hits});
    EXPECT_THAT(to_vector(found.indices), ElementsAre(0));
    EXPECT_THAT(to_vector(found.t), ElementsAre(3));
    EXPECT_THAT(to_vector(found.weights), ElementsAre(0.5, 0, 0.5));
  }
}

TEST(ShapeCases, ACellNeedNotHaveTheNearestVertex) {
  const ShapeIndex cells(Space(),
                         Mesh{{0, 0, 10, 0, 5, 4, 5, -0.2}, {0, 1, 3, 0, 1, 2}}.as_triangles(2));
  EXPECT_THAT(to_vector(cells.locate(Space(), rows_of({5, 0.1}, 2)).indices), ElementsAre(1));
}

TEST(ShapeCases, NoEpsilonSwampsASmallTriangle) {
  const ShapeIndex mesh(Space(), Mesh{{0, 0, 0, 1e-4, 0, 0, 0, 1e-4, 0}, {0, 1, 2}}.as_triangles());
  const auto found = mesh.closest(Space(), rows_of({-3, -4, 0}));
  EXPECT_THAT(to_vector(found.squared_distances), ElementsAre(25));
  EXPECT_THAT(to_vector(found.points), ElementsAre(0, 0, 0));
}

TEST(ShapeCases, TheSignDoesNotComeFromTheNearestFace) {
  const ShapeIndex mesh(
      Space(), Mesh{{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1}, {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}}
                   .as_triangles());
  const auto points =
      rows_of({5, 3, 0, 0, 0, 3, -3, -4, 0.5, 0.125, 0.25, 0.25, 0, 0, 0, 0.25, 0.25, 0.5});
  EXPECT_THAT(to_vector(mesh.signed_distance(Space(), points)), ElementsAre(5, 2, 5, -0.125, 0, 0));
  EXPECT_THAT(to_vector(mesh.contains(Space(), points)),
              ElementsAre(false, false, false, true, true, true));
}

TEST(ShapeCases, UnboundedQueriesMeetAllAndBadOnesNothing) {
  const ShapeIndex index(Space(), boxes(rows_of({0, 2}, 1), rows_of({1, 3}, 1)));
  const double inf = INFINITY;
  const auto found = index.overlaps(
      Space(), boxes(rows_of({-inf, 3, 2.5, NAN}, 1), rows_of({inf, inf, 0.5, 9}, 1)));
  EXPECT_THAT(to_vector(found.offsets), ElementsAre(0, 2, 3, 3, 3));
  EXPECT_THAT(to_vector(index.overlaps(Space(), spheres(rows_of({1e9}, 1), inf)).indices),
              ElementsAre(0, 1));
  const auto hits =
      index.cast(Space(), rows_of({0.5, inf, 0.5, 9}, 1), rows_of({0, -1, NAN, -2}, 1));
  EXPECT_THAT(to_vector(hits.indices), ElementsAre(-1, -1, -1, 1));
  EXPECT_THAT(to_vector(hits.t), ElementsAre(inf, inf, inf, 3));
}

TEST(ShapeCases, HitsOnDifferentEdgesStayApartThoughTheirTimesRoundAlike) {
  const Mesh plates{
      {0, 0, 0, 2, 0, 0, 2, 2, 0, 0, 2, 0, 0, 0, 1e-4, 2, 0, 1e-4, 2, 2, 1e-4, 0, 2, 1e-4},
      {0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7}};
  const auto found =
      ShapeIndex(Space(), plates.as_triangles())
          .cast(Space(), rows_of({1, 1, 1e4}), rows_of({0, 0, -1}), {.hits = Hits::all});
  EXPECT_THAT(to_vector(found.indices), ElementsAre(0, 2));
}

TEST(ShapeCases, LengthAlongAnOpenAxisReachesNoFurtherImages) {
  const ShapeIndex pillar(Space(), boxes(rows_of({1, 1, -1e9}), rows_of({2, 2, 1e9})),
                          Cell::orthorhombic(8, 8, 0, {true, true, false}));
  const auto found = pillar.overlaps(Space(), boxes(rows_of({9, 1, 5}), rows_of({9, 1, INFINITY})));
  EXPECT_THAT(to_vector(found.shifts), ElementsAre(Shift{1, 0, 0}));
  EXPECT_THAT(to_vector(pillar.closest(Space(), rows_of({-5, 1, 0})).squared_distances),
              ElementsAre(1));
}

TEST(ShapeCases, ASphereMayBeAPoint) {
  const ShapeIndex index(Space(), spheres(rows_of({0, 0, 0}), 0));
  EXPECT_THAT(to_vector(index.closest(Space(), rows_of({3, 4, 0})).squared_distances),
              ElementsAre(25));
}

TEST(Watertight, NoRayLeavesAClosedMesh) {
  const Mesh mesh = torus(60, 24);
  const std::vector<double> targets = points_on(mesh);
  std::vector<double> origins;
  std::vector<double> directions;
  for (size_t i = 0; i < targets.size(); i += 3) {
    const double radius = std::hypot(targets[i], targets[i + 1]);
    for (int c = 0; c < 3; ++c) {
      origins.push_back(c == 2 ? 0 : std::round(64 * targets[i + c] / radius) / 64);
      directions.push_back(targets[i + c] - origins.back());
    }
  }
  for (const Backend backend : backends()) {
    const ShapeIndex narrow(Space(), mesh.as_triangles<float>(), {backend});
    const ShapeIndex wide(Space(), mesh.as_triangles<double>(), {backend});
    const CastOptions options{.t_max = 1.1, .hits = Hits::all, .backend = backend};
    const auto once = to_vector(
        wide.cast(Space(), rows_of<double>(origins), rows_of<double>(directions), options).offsets);
    for (size_t ray = 0; ray < once.size(); ++ray) ASSERT_EQ(once[ray], ray);
    for (const float t : to_vector(
             narrow.cast(Space(), rows_of(origins), rows_of(directions), {.backend = backend}).t))
      ASSERT_NEAR(t, 1, 1e-6);
  }
}

TEST(Watertight, NoPointFallsBetweenCells) {
  for (const double origin : {0.0, 4096.0}) {
    const Mesh mesh = cube_of_tetrahedra(7, origin == 0 ? 0.2 : 0.01, origin);
    const std::vector<double> points = points_on(mesh);
    for (const Backend backend : backends()) {
      const ShapeIndex cells(Space(), tetrahedra(rows_of(mesh.vertices), mesh.corner_view()),
                             {backend});
      const auto found = cells.locate(Space(), rows_of(points), {backend});
      const std::vector<int> indices = to_vector(found.indices);
      const std::vector<float> weights = to_vector(found.weights);
      for (size_t q = 0; q < indices.size(); ++q) {
        ASSERT_GE(indices[q], 0);
        double offset = 0;
        for (int i = 0; i < 4; ++i)
          offset += weights[4 * q + i] *
                    (mesh.vertices[3 * mesh.corners[4 * indices[q] + i]] - points[3 * q]);
        ASSERT_NEAR(offset, 0, 2e-7);
      }
    }
  }
}

}  // namespace

}  // namespace plesio::test::shapes
