#include "shapes/scenes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <unordered_map>

#include "support/distributions.hpp"
#include "tool/io/error.hpp"
#include "tool/io/mesh_file.hpp"

namespace plesio::perf {

namespace {

constexpr double turn = 2 * std::numbers::pi;

struct Bounds {
  explicit Bounds(const Coordinates& points) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      low.at(i % 3) = std::min(low.at(i % 3), points[i]);
      high.at(i % 3) = std::max(high.at(i % 3), points[i]);
    }
  }

  double side(std::size_t c) const { return high.at(c) - low.at(c); }

  std::array<double, 3> low{INFINITY, INFINITY, INFINITY};
  std::array<double, 3> high{-INFINITY, -INFINITY, -INFINITY};
};

Mesh bumpy_torus() {
  constexpr int around = 96;
  constexpr int across = 32;
  const auto vertex = [](int i, int j) { return i % around * across + j % across; };
  Mesh mesh;
  for (int i = 0; i < around; ++i) {
    for (int j = 0; j < across; ++j) {
      const double u = turn * i / around;
      const double v = turn * j / across;
      const double tube = 0.3 + 0.08 * std::sin(5 * u) * std::cos(3 * v);
      const double radius = 1 + tube * std::cos(v);
      mesh.vertices.insert(mesh.vertices.end(), {radius * std::cos(u), radius * std::sin(u),
                                                 tube * std::sin(v) + 0.5 * std::sin(2 * u)});
      mesh.corners.insert(mesh.corners.end(),
                          {vertex(i, j), vertex(i + 1, j), vertex(i + 1, j + 1), vertex(i, j),
                           vertex(i + 1, j + 1), vertex(i, j + 1)});
    }
  }
  return mesh;
}

Mesh from_file(const std::string& path) {
  const io::Mesh read = io::read_mesh(path);
  if (read.vertices.columns != 3 || read.triangles.empty())
    throw io::FileError(path, "it is no mesh in 3D");
  return {read.vertices.values_as<double>(), read.triangles};
}

Mesh quartered(const Mesh& mesh) {
  Mesh finer{mesh.vertices, {}};
  std::unordered_map<std::int64_t, std::int32_t> middles;
  const auto middle = [&](std::int64_t a, std::int64_t b) {
    const auto [entry, is_new] =
        middles.try_emplace(std::min(a, b) << 32 | std::max(a, b), finer.vertices.size() / 3);
    for (int c = 0; c < 3 && is_new; ++c)
      finer.vertices.push_back((mesh.vertices[3 * a + c] + mesh.vertices[3 * b + c]) / 2);
    return entry->second;
  };
  for (std::size_t i = 0; i < mesh.corners.size(); i += 3) {
    const auto [a, b, c] = std::array{mesh.corners[i], mesh.corners[i + 1], mesh.corners[i + 2]};
    const auto [ab, bc, ca] = std::array{middle(a, b), middle(b, c), middle(c, a)};
    finer.corners.insert(finer.corners.end(), {a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca});
  }
  return finer;
}

/// `draw(random)` returns one row.
template <class Draw>
Coordinates draw_rows(std::uint64_t seed, std::int64_t count, const Draw& draw) {
  Coordinates rows(3 * count);
  for (std::int64_t i = 0; i < count; ++i) {
    Random random(seed, i);
    std::ranges::copy(draw(random), &rows[3 * i]);
  }
  return rows;
}

}  // namespace

Mesh surface(const std::optional<std::string>& file, std::int64_t fewest_triangles) {
  Mesh mesh = file ? from_file(*file) : bumpy_torus();
  const Bounds bounds(mesh.vertices);
  const double diagonal = std::hypot(bounds.side(0), bounds.side(1), bounds.side(2));
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i)
    mesh.vertices[i] = (mesh.vertices[i] - bounds.low.at(i % 3)) / diagonal;
  while (std::ssize(mesh.corners) < 3 * fewest_triangles) mesh = quartered(mesh);
  return mesh;
}

Mesh jittered_tetrahedra(int side) {
  Mesh mesh;
  const std::array steps{(side + 1) * (side + 1), side + 1, 1};
  for (int node = 0; node < steps[0] * (side + 1); ++node) {
    Random random(4, node);
    for (const int step : steps) {
      const int at = node / step % (side + 1);
      mesh.vertices.push_back((at + (at % side == 0 ? 0 : 0.4 * (random.uniform() - 0.5))) / side);
    }
    if (std::ranges::any_of(steps, [&](int step) { return node / step % (side + 1) == side; }))
      continue;
    // One for each order in which a path can cross the cell.
    for (std::array path{steps[2], steps[1], steps[0]};;) {
      mesh.corners.insert(mesh.corners.end(), {node, node + path[0], node + path[0] + path[1],
                                               node + path[0] + path[1] + path[2]});
      if (!std::next_permutation(path.begin(), path.end())) break;
    }
  }
  return mesh;
}

Coordinates uniform_in_box_of(const Mesh& mesh, std::int64_t count) {
  const Bounds bounds(mesh.vertices);
  return draw_rows(1, count, [&](Random& random) {
    std::array point = bounds.low;
    for (std::size_t c = 0; c < 3; ++c) point.at(c) += bounds.side(c) * random.uniform();
    return point;
  });
}

Coordinates near_surface(const Mesh& mesh, std::int64_t count) {
  return draw_rows(2, count, [&](Random& random) {
    const auto first =
        static_cast<std::size_t>(random.uniform() * static_cast<double>(mesh.corners.size())) / 3 *
        3;
    std::array point{0.002 * gaussian(random), 0.002 * gaussian(random), 0.002 * gaussian(random)};
    for (std::size_t i = 0; i < 9; ++i)
      point.at(i % 3) += mesh.vertices[3 * mesh.corners[first + i / 3] + i % 3] / 3;
    return point;
  });
}

Coordinates uniform_directions(std::int64_t count) {
  return draw_rows(3, count, [](Random& random) {
    const auto [x, y, z] = on_sphere(random, 1);
    return std::array{x, y, z};
  });
}

}  // namespace plesio::perf
