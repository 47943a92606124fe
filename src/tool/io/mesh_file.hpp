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

/// Throws `FormatError` for a huge concave polygon. One or two corners make a triangle without
/// area.
Mesh triangulate(PointTable vertices, const Polygons& polygons);

/// Reads a PLY file with faces. Throws `FileError`.
Mesh read_mesh(const std::filesystem::path& path);

}  // namespace plesio::io
