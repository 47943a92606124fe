#pragma once

#include <string_view>

#include "tool/io/point_file.hpp"

namespace plesio::io {

/// Reads columns of numbers, as people and spreadsheets save them, into doubles. Below the first
/// row of data, every line is a point, a comment, blank or an error. Throws `FormatError`.
PointTable parse_text_columns(std::string_view text, const ColumnChoice& choice);

}  // namespace plesio::io
