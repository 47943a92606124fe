#pragma once

#include <string_view>

#include "tool/io/point_file.hpp"

namespace plesio::io {

bool is_npy(std::string_view bytes);

/// Reads an array of shape (points, coordinates), or (points,) for points on a line.
/// Throws `FormatError`.
PointTable parse_npy(std::string_view bytes);

}  // namespace plesio::io
