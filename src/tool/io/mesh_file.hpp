#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "tool/io/point_file.hpp"

namespace plesio::io {

struct Mesh {
  PointTable vertices;
  std::vector<std::int32_t> triangles;  ///< Three corners each.
};

struct Polygons {
  std::vector<std::int32_t> corners;
  std::vector<std::size_t> ends;  ///< Of each polygon, in `corners`.
};

/// Cuts each polygon into a fan, from a corner that sees all of it. Throws `FormatError` for one
/// that has no such corner. One or two corners make a triangle without area.
Mesh triangulate(PointTable vertices, const Polygons& polygons);

/// Reads a PLY file with faces. Throws `FileError`.
Mesh read_mesh(const std::filesystem::path& path);

}  // namespace plesio::io
