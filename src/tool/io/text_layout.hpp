#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "tool/io/column_choice.hpp"
#include "tool/io/text_fields.hpp"

namespace plesio::io {

/// Where the table is in a text. Every row from `first_line` on must fit it.
struct TextLayout {
  char separator = blanks;
  std::size_t width = 0;  ///< Fields in a row, not counting trailing empty ones.
  std::size_t header_line = 0;
  Fields header;  ///< A name for each column, or none.
  std::size_t first_line = 0;
  Fields first_row;
  std::size_t titles = 0;                    ///< Other lines above the rows, but for comments.
  std::optional<std::size_t> declared_rows;  ///< A count above the rows, as in .pts files.
};

/// Works out the layout from the top of the text, where names in `choice` help to find the header.
/// A line above the data is passed over only if it cannot be a damaged row. Throws `FormatError`.
TextLayout find_text_layout(std::string_view text, const ColumnChoice& choice);

}  // namespace plesio::io
