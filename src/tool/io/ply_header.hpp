#pragma once

#include <bit>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "tool/io/binary.hpp"
#include "tool/io/lines.hpp"

namespace plesio::io {

struct PlyProperty {
  std::string_view name;
  NumberType type;
  std::optional<NumberType> length_type;  ///< Set for a list.
  std::optional<std::size_t> axis;        ///< Set for the x, y and z of the vertices.
  bool holds_corners = false;             ///< Of faces that are to be read.
};

struct PlyElement {
  std::string_view name;
  std::size_t count = 0;
  std::size_t line = 0;
  std::vector<PlyProperty> properties;
};

/// Names point into the text that was parsed.
struct PlyHeader {
  std::optional<std::endian> byte_order;  ///< Not set for ASCII.
  std::vector<PlyElement> elements;
  std::size_t vertex_count = 0;
  std::size_t dimension = 0;  ///< 3, or 2 if the vertices have no z.
  bool needs_double = false;
};

/// Reads from "ply" through "end_header". Throws `FormatError`.
PlyHeader parse_ply_header(LineReader& lines);

/// Sets `holds_corners`. Throws `FormatError` if there are no faces.
void mark_corners(PlyHeader& header, std::size_t last_line);

}  // namespace plesio::io
