#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "tool/io/lines.hpp"

namespace plesio::io {

/// The second line of an extended XYZ frame. A free comment gives the defaults.
struct XyzHeader {
  std::optional<std::array<std::array<double, 3>, 3>> lattice;
  /// Without `pbc`, a frame is periodic if it has a lattice.
  std::array<bool, 3> periodic = {};
  std::size_t position_column = 1;
  /// Known only from `Properties`.
  std::optional<std::size_t> columns;
};

/// Whether a line sets `Lattice`, `pbc` or `Properties`, in any case, however badly.
bool mentions_xyz_keys(std::string_view line);

/// Throws `FormatError`.
XyzHeader parse_xyz_header(const Line& line);

}  // namespace plesio::io
