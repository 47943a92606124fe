// The shapes and the queries of the cases, drawn on the host.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace plesio::perf {

/// Rows of 3.
using Coordinates = std::vector<double>;

struct Mesh {
  Coordinates vertices;
  std::vector<std::int32_t> corners;
};

/// With a diagonal of 1, and each triangle cut into 4 until there are at least so many.
Mesh surface(const std::optional<std::string>& file, std::int64_t fewest_triangles);

/// The unit cube in 6 tetrahedra for each of `side`³ cells, whose inner nodes are moved by up to a
/// fifth of a cell.
Mesh jittered_tetrahedra(int side);

Coordinates uniform_in_box_of(const Mesh& mesh, std::int64_t count);

/// The centers of random triangles, plus N(0, 0.002²) along each axis.
Coordinates near_surface(const Mesh& mesh, std::int64_t count);

Coordinates uniform_directions(std::int64_t count);

}  // namespace plesio::perf
