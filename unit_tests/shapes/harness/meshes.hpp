#pragma once

#include <array>
#include <cmath>
#include <vector>

#include <plesio/shape_index.hpp>
#include "support/random.hpp"
#include "support/views.hpp"

namespace plesio::test::shapes {

template <class Scalar = float>
RowMajor<Scalar**> rows_of(const std::vector<double>& numbers, int columns = 3) {
  return to_view<Scalar**>(numbers, numbers.size() / columns, columns);
}

struct Mesh {
  RowMajor<int**> corner_view() const {
    return to_view<int**>(corners, corners.size() / width, width);
  }

  template <class Scalar = float>
  auto as_triangles(int dimensions = 3) const {
    return triangles(rows_of<Scalar>(vertices, dimensions), corner_view());
  }

  std::vector<double> vertices;
  std::vector<int> corners;
  int width = 3;
};

/// Closed, with its faces pointing out. Its radii are 1 and 0.4.
inline Mesh torus(int around, int across) {
  constexpr double turn = 6.283185307179586;
  Mesh mesh;
  const auto vertex = [&](int i, int j) { return i % around * across + j % across; };
  for (int i = 0; i < around; ++i) {
    for (int j = 0; j < across; ++j) {
      const double radius = 1 + 0.4 * std::cos(turn * j / across);
      for (const double x :
           {radius * std::cos(turn * i / around), radius * std::sin(turn * i / around),
            0.4 * std::sin(turn * j / across)})
        mesh.vertices.push_back(static_cast<float>(x));
      mesh.corners.insert(mesh.corners.end(),
                          {vertex(i, j), vertex(i + 1, j), vertex(i + 1, j + 1), vertex(i, j),
                           vertex(i + 1, j + 1), vertex(i, j + 1)});
    }
  }
  return mesh;
}

/// Fills the cube from `origin` to `origin + side`. Inner nodes are off the lattice by up to
/// `jitter`.
inline Mesh cube_of_tetrahedra(int side, double jitter, double origin = 0) {
  Random random(5);
  Mesh mesh{.width = 4};
  const std::array<int, 3> steps{(side + 1) * (side + 1), side + 1, 1};
  for (int node = 0; node < steps[0] * (side + 1); ++node) {
    bool has_cell = true;
    for (const int step : steps) {
      const int at = node / step % (side + 1);
      const double offset = at % side == 0 ? 0 : jitter * (2 * random.uniform() - 1);
      mesh.vertices.push_back(static_cast<float>(origin + at + offset));
      has_cell = has_cell && at < side;
    }
    for (int order = 0; order < 6 && has_cell; ++order) {
      const int first = node + steps.at(order % 3);
      const int second = first + steps.at((order + 1 + order / 3) % 3);
      mesh.corners.insert(mesh.corners.end(),
                          {node, first, second, node + steps[0] + steps[1] + 1});
    }
  }
  return mesh;
}

/// The vertices, and the rounded middles of each shape's first edge and first face.
inline std::vector<double> points_on(const Mesh& mesh) {
  std::vector<double> points = mesh.vertices;
  for (size_t first = 0; first < mesh.corners.size(); first += mesh.width) {
    for (const int mixed : {2, 3}) {
      for (int c = 0; c < 3; ++c) {
        double sum = 0;
        for (int i = 0; i < mixed; ++i) sum += mesh.vertices[3 * mesh.corners[first + i] + c];
        points.push_back(static_cast<float>(sum / mixed));
      }
    }
  }
  return points;
}

}  // namespace plesio::test::shapes
