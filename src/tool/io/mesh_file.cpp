#include "tool/io/mesh_file.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <plesio/detail/shapes/shape.hpp>
#include "tool/io/error.hpp"

namespace plesio::io {

namespace {

/// A polygon from which triangles are cut.
class Outline {
 public:
  static constexpr std::size_t most_concave_corners = 1024;

  Outline(const PointTable& vertices, std::span<const std::int32_t> corners)
      : vertices_(vertices), corners_(corners.begin(), corners.end()) {
    for (std::size_t i = 1; i + 1 < size(); ++i) normal_ = detail::plus(normal_, area(0, i, i + 1));
  }

  std::size_t size() const { return corners_.size(); }

  /// Whether the triangles from the first corner fold nowhere.
  bool is_fan() const {
    for (std::size_t i = 1; i + 1 < size(); ++i) {
      if (turn(0, i, i + 1) < 0) return false;
    }
    return true;
  }

  /// Cuts off corners whose triangles hold no other corner, as long as there are any.
  void clip_ears(std::vector<std::int32_t>& triangles) {
    for (std::size_t i = 0, refused = 0; size() > 3 && refused < size(); i %= size()) {
      if (is_ear(i)) {
        triangles.insert(triangles.end(), {corner(i), corner(i + 1), corner(i + 2)});
        corners_.erase(corners_.begin() + static_cast<std::ptrdiff_t>((i + 1) % size()));
        refused = 0;
      } else {
        ++refused;
      }
      ++i;
    }
  }

  void cut_fan(std::vector<std::int32_t>& triangles) const {
    for (std::size_t i = 1; i + 1 < std::max<std::size_t>(size(), 3); ++i)
      triangles.insert(triangles.end(), {corner(0), corner(i), corner(i + 1)});
  }

 private:
  std::int32_t corner(std::size_t i) const { return corners_[i % size()]; }

  Vector3<double> at(std::size_t i) const {
    return detail::shapes::by_axis([&](std::size_t c) {
      const auto read = [&](const auto& all) -> double {
        return all[corner(i) * vertices_.columns + c];
      };
      return c < vertices_.columns ? std::visit(read, vertices_.values) : 0;
    });
  }

  Vector3<double> area(std::size_t a, std::size_t b, std::size_t c) const {
    return detail::shapes::cross(detail::minus(at(b), at(a)), detail::minus(at(c), at(a)));
  }

  double turn(std::size_t a, std::size_t b, std::size_t c) const {
    return detail::dot(area(a, b, c), normal_);
  }

  /// Of the corner after `i`.
  bool is_ear(std::size_t i) const {
    if (turn(i, i + 1, i + 2) <= 0) return false;
    for (std::size_t j = i + 3; j < i + size(); ++j) {
      const bool is_own =
          corner(j) == corner(i) || corner(j) == corner(i + 1) || corner(j) == corner(i + 2);
      if (!is_own && turn(i, i + 1, j) >= 0 && turn(i + 1, i + 2, j) >= 0 && turn(i + 2, i, j) >= 0)
        return false;
    }
    return true;
  }

  const PointTable& vertices_;
  std::vector<std::int32_t> corners_;
  Vector3<double> normal_;
};

}  // namespace

Mesh triangulate(PointTable vertices, const Polygons& polygons) {
  Mesh mesh{std::move(vertices), {}};
  mesh.triangles.reserve(3 * polygons.ends.size());
  for (std::size_t face = 0, first = 0; face < polygons.ends.size();
       first = polygons.ends[face++]) {
    const auto corners = std::span(polygons.corners).subspan(first, polygons.ends[face] - first);
    if (corners.size() == 3 || corners.empty()) {
      mesh.triangles.insert(mesh.triangles.end(), corners.begin(), corners.end());
      continue;
    }
    Outline outline(mesh.vertices, corners);
    if (!outline.is_fan()) {
      if (outline.size() > Outline::most_concave_corners) {
        throw FormatError(concat("'face' ", face + 1, " of ", polygons.ends.size(),
                                 " is concave and has more than ", Outline::most_concave_corners,
                                 " corners; save the mesh as triangles"));
      }
      outline.clip_ears(mesh.triangles);
    }
    outline.cut_fan(mesh.triangles);
  }
  return mesh;
}

}  // namespace plesio::io
