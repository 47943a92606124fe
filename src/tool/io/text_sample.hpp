#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tool/io/text_fields.hpp"

namespace plesio::io {

/// A line from the top of the file, cut into fields, without the empty ones at its end.
struct Row {
  std::size_t line = 0;
  bool is_comment = false;
  Fields fields;
  std::size_t slots = 0;    ///< The number of fields with those empty ones.
  std::size_t numbers = 0;  ///< Placeholders count too.
};

using Rows = std::span<const Row>;

/// The first few hundred lines that are not blank.
std::vector<Row> sample_rows(std::string_view text, char separator);

/// The number of fields in a typical row of numbers, or 0 if there is no such row.
std::size_t usual_width(Rows rows);

/// The position of a header that names axes. Above it, metadata may hold a few numbers.
std::optional<std::size_t> find_axis_names(Rows rows, std::size_t width);

/// The separator that yields a header of axes, or else the most numbers.
char find_separator(std::string_view text);

}  // namespace plesio::io
