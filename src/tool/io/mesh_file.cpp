#include "tool/io/mesh_file.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <plesio/detail/shapes/shape.hpp>
#include "tool/io/error.hpp"

namespace plesio::io {

namespace {

using Corners = std::span<const std::int32_t>;

/// The first corner whose fan folds nowhere, or the number of corners.
std::size_t apex_of(const PointTable& vertices, Corners corners) {
  using detail::dot;
  const auto from = [&](std::size_t apex, std::size_t step) {
    return detail::shapes::by_axis([&](std::size_t c) {
      const auto along = [&](const auto& all) -> double {
        const auto at = [&](std::size_t i) {
          return all[corners[i % corners.size()] * vertices.columns + c];
        };
        return at(apex + step) - at(apex);
      };
      return c < vertices.columns ? std::visit(along, vertices.values) : 0;
    });
  };
  const auto normal = [&](std::size_t apex, std::size_t step) {
    return detail::shapes::cross(from(apex, step), from(apex, step + 1));
  };
  Vector3<double> whole;
  for (std::size_t step = 1; step + 1 < corners.size(); ++step)
    whole = detail::plus(whole, normal(0, step));

  constexpr std::size_t most_tried = 256;
  const double least = -1e-4 * dot(whole, whole);  // Rounded corners along a side fold a little.
  for (std::size_t apex = 0; apex < std::min(corners.size(), most_tried); ++apex) {
    std::size_t step = 1;
    while (step + 1 < corners.size() && !(dot(normal(apex, step), whole) < least)) ++step;
    if (step + 1 == corners.size()) return apex;
  }
  return corners.size();
}

}  // namespace

Mesh triangulate(PointTable vertices, const Polygons& polygons) {
  Mesh mesh{std::move(vertices), {}};
  mesh.triangles.reserve(3 * polygons.ends.size());
  for (std::size_t face = 0, first = 0; face < polygons.ends.size();
       first = polygons.ends[face++]) {
    const Corners corners = Corners(polygons.corners).subspan(first, polygons.ends[face] - first);
    const std::size_t count = corners.size();
    if (count == 0) continue;
    const std::size_t apex = count > 3 ? apex_of(mesh.vertices, corners) : 0;
    if (apex == count) {
      throw FormatError(
          concat("'face' ", face + 1, " of ", polygons.ends.size(),
                 " is a concave polygon that no fan covers; save the mesh as triangles"));
    }
    for (std::size_t step = 1; step + 1 < std::max<std::size_t>(count, 3); ++step) {
      mesh.triangles.insert(mesh.triangles.end(), {corners[apex], corners[(apex + step) % count],
                                                   corners[(apex + step + 1) % count]});
    }
  }
  return mesh;
}

}  // namespace plesio::io
