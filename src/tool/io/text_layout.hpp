#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tool/io/text_fields.hpp"

namespace plesio::io {

/// Where the coordinates are in columns of text. Every row from `first_line` on must fit it.
struct TextLayout {
  char separator = blanks;
  std::size_t first_line = 0;
  std::size_t width = 0;                 ///< Fields in a row, not counting trailing empty ones.
  std::vector<std::size_t> coordinates;  ///< The columns to read, in order.
  std::vector<std::size_t> spacers;      ///< Unnamed columns that must stay empty.
  bool named_axes = false;
  std::optional<std::size_t> declared_rows;  ///< A count above the rows, as in .pts files.
  std::vector<std::string> notes;
};

/// Works out the layout from the top of the text. A line above the data is passed over only if it
/// cannot be a damaged row. Throws `FormatError`.
TextLayout find_text_layout(std::string_view text);

}  // namespace plesio::io
