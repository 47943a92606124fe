#pragma once

#include <string_view>

#include "tool/io/structure_file.hpp"

namespace plesio::io {

/// Whether a count is followed by the keys of extended XYZ, or by a comment and atoms that begin
/// with a symbol or atomic number.
bool begins_as_xyz(std::string_view text);

/// True for a damaged extended XYZ file too: read as columns, it would silently lose its cell.
bool is_xyz(std::string_view text);

/// Reads the first frame, with its `Lattice`, `pbc` and `Properties`. Throws `FormatError`.
Structure parse_xyz(std::string_view text);

}  // namespace plesio::io
