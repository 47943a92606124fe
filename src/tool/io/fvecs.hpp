#pragma once

#include <string_view>

#include "tool/io/point_file.hpp"

namespace plesio::io {

/// Reads the TEXMEX format: each vector is its dimension as a 32-bit integer and then that many
/// floats, all little-endian. Throws `FormatError`.
PointTable parse_fvecs(std::string_view bytes);

}  // namespace plesio::io
