#pragma once

#include <string_view>

#include "tool/io/mesh_file.hpp"

namespace plesio::io {

bool is_ply(std::string_view bytes);

/// Reads the x, y and z of the vertices. Every other element is walked too, since a count that
/// disagrees with the body is the only sign of lost or shifted rows. Throws `FormatError`.
PointTable parse_ply(std::string_view bytes);

/// The same with the faces, which it must have.
Mesh parse_ply_mesh(std::string_view bytes);

}  // namespace plesio::io
