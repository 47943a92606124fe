#pragma once

#include <array>
#include <filesystem>

#include "tool/io/point_file.hpp"

namespace plesio::io {

/// Positions, and the cell that they are in.
struct Structure {
  PointTable points;
  std::array<std::array<double, 3>, 3> vectors = {};
  std::array<bool, 3> periodic = {};
};

/// Reads the first frame of XYZ or extended XYZ, or any point file as an open system.
/// Throws `FileError`, whose one line names the file, the place and the cause.
Structure read_structure(const std::filesystem::path& path, const ColumnChoice& choice = {});

}  // namespace plesio::io
