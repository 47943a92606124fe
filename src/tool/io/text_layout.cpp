#include "tool/io/text_layout.hpp"

#include <algorithm>
#include <span>

#include "tool/io/column_names.hpp"
#include "tool/io/error.hpp"
#include "tool/io/numbers.hpp"
#include "tool/io/other_formats.hpp"
#include "tool/io/text_sample.hpp"

namespace plesio::io {
namespace {

// Errs towards data: a title taken for a row is an error, but a row taken for a title is lost.
bool could_be_data(const Row& row, std::size_t width) {
  if (row.is_comment) return false;
  if (row.fields.size() == width) {
    return row.numbers > 0 || std::ranges::all_of(row.fields, starts_like_number);
  }
  const auto empty = static_cast<std::size_t>(std::ranges::count(row.fields, ""));
  const bool starts_with_real = row.numbers > 0 && has_fraction(row.fields.front());
  return starts_with_real || 2 * row.numbers > row.fields.size() - empty;
}

// Whether the fields are 0, 1, 2..., as pandas names columns that have no names.
bool counts_from_zero(std::span<const std::string_view> fields) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (parse_count(fields[i]) != i) return false;
  }
  return !fields.empty();
}

bool is_numbered_header(const Row& row, const Row& next) {
  return names_row_labels(row.fields.front()) && !next.fields.front().empty() &&
         counts_from_zero(std::span(row.fields).subspan(1));
}

// Blanks cut "x (mm)" in two.
Fields column_names(const Row& row, char separator) {
  Fields names = row.fields;
  if (separator == blanks) {
    std::erase_if(names, [](std::string_view name) { return name.find_first_of("([") == 0; });
  }
  return names;
}

// The number of rows above the data.
std::size_t preamble_size(Rows rows, std::size_t width) {
  const auto axis_names = find_axis_names(rows, width);
  const auto ends_preamble = [&](const Row& row) {
    return could_be_data(row, width) || (axis_names && row.numbers > 0);
  };
  std::size_t size = axis_names.value_or(0);
  while (size < rows.size() && !ends_preamble(rows[size])) ++size;
  if (size + 1 < rows.size() && is_numbered_header(rows[size], rows[size + 1])) ++size;
  return size;
}

// The last line that names the coordinates, else the last with a name for each column, else null.
const Row* find_header(Rows preamble, const Row& first_row, char separator,
                       const ColumnChoice& choice) {
  const Row* naming = nullptr;
  const Row* fitting = nullptr;
  for (const Row& row : preamble) {
    const Fields names = column_names(row, separator);
    const bool fits = names.size() >= first_row.fields.size() && names.size() <= first_row.slots;
    const bool names_coordinates = names_axes(names) || choice.names_any(names);
    if (row.is_comment) {
      if (fits && names_coordinates && (naming == nullptr || naming->is_comment)) naming = &row;
    } else if (names_coordinates) {
      naming = &row;
    } else if (fits) {
      fitting = &row;
    }
  }
  return naming != nullptr ? naming : fitting;
}

// R, and pandas with blanks, write row numbers but leave no trace of their column in the header.
bool omits_row_numbers(const Row& header, Rows data, char separator) {
  if (header.is_comment || data.size() < 2) return false;
  const auto first = parse_count(data[0].fields.front());
  return column_names(header, separator).size() + 1 == data[0].fields.size() && first &&
         *first <= 1 && parse_count(data[1].fields.front()) == *first + 1;
}

}  // namespace

TextLayout find_text_layout(std::string_view text, const ColumnChoice& choice) {
  TextLayout layout;
  layout.separator = find_separator(text);
  const std::vector<Row> sample = sample_rows(text, layout.separator);
  Rows rows = sample;

  layout.width = usual_width(rows);
  if (layout.width == 0) {
    const auto first = std::ranges::find(rows, false, &Row::is_comment);
    if (first == rows.end()) throw FormatError("the file has only comments and blank lines");
    fail_at_line(first->line, "found no row of numbers from here on, separated by spaces, tabs, ",
                 "commas or semicolons; ", formats_read);
  }

  std::size_t start = preamble_size(rows, layout.width);
  if (start < rows.size() && rows[start].fields.size() == 1 && layout.width > 1) {
    layout.declared_rows = parse_count(rows[start].fields.front());
    if (layout.declared_rows) ++start;
  }
  const Rows preamble = rows.first(start);
  const Rows data = rows.subspan(start);
  if (data.empty()) fail_at_line(rows.back().line, "found no row of numbers below the header");
  layout.first_line = data.front().line;
  layout.first_row = data.front().fields;

  const Row* const header = find_header(preamble, data.front(), layout.separator, choice);
  if (header != nullptr) {
    layout.header_line = header->line;
    layout.header = column_names(*header, layout.separator);
    if (omits_row_numbers(*header, data, layout.separator)) {
      layout.header.insert(layout.header.begin(), "");
    }
    layout.width = layout.header.size();
  }
  const auto is_title = [&](const Row& row) { return !row.is_comment && &row != header; };
  layout.titles = static_cast<std::size_t>(std::ranges::count_if(preamble, is_title));
  return layout;
}

}  // namespace plesio::io
