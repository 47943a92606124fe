#include "tool/io/text_columns.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "tool/io/column_names.hpp"
#include "tool/io/error.hpp"
#include "tool/io/false_points.hpp"
#include "tool/io/lines.hpp"
#include "tool/io/numbers.hpp"
#include "tool/io/other_formats.hpp"
#include "tool/io/text_coordinates.hpp"
#include "tool/io/text_layout.hpp"

namespace plesio::io {
namespace {

struct Cell {
  std::string_view text;
  std::size_t line = 0;
  std::size_t column = 0;
};

template <class... Parts>
[[noreturn]] void fail_at(const Cell& cell, const Parts&... cause) {
  throw FormatError(concat("line ", cell.line, ", column ", cell.column + 1, ": ", cause...));
}

// Whether a number with one comma is spelled like 12,345.
bool could_group_thousands(std::string_view number) {
  number.remove_prefix(number.find_first_of("0123456789,"));
  const std::size_t comma = number.find(',');
  return comma >= 1 && comma <= 3 && number.front() != '0' && number.size() == comma + 4 &&
         parse_count(number.substr(comma + 1));
}

// Reads either decimal mark, and refuses a file in which one of them may group thousands instead.
class NumberReader {
 public:
  explicit NumberReader(char separator)
      : separator_(separator), comma_is_decimal_(separator == ';') {}

  std::optional<double> read(const Cell& cell) {
    auto value = parse_real<double>(cell.text);
    if (value) {
      if (!first_point_ && cell.text.find('.') != std::string_view::npos) first_point_ = cell;
    } else if (separator_ != blanks && (value = parse_decimal_comma(cell.text))) {
      if (!first_comma_) first_comma_ = cell;
      if (!could_group_thousands(cell.text)) comma_is_decimal_ = true;
    }
    return value;
  }

  void check_marks() const {
    if (!first_comma_) return;
    if (first_point_) {
      fail_at(*first_comma_, quote(first_comma_->text), " has a comma, but ",
              quote(first_point_->text), " on line ", first_point_->line,
              " has a point; use one decimal mark and no thousands separator");
    }
    if (!comma_is_decimal_) {
      fail_at(*first_comma_, "the comma in ", quote(first_comma_->text),
              " could mark decimals or thousands; use decimal points and no thousands separator");
    }
  }

 private:
  char separator_;
  bool comma_is_decimal_;
  std::optional<Cell> first_point_;
  std::optional<Cell> first_comma_;
};

void check_shape(const Fields& fields, std::size_t line, const TextLayout& layout) {
  const std::size_t filled = filled_width(fields);
  const std::size_t present = layout.separator == blanks ? filled : fields.size();
  if (filled <= layout.width && present >= layout.width) return;
  const bool may_be_title = line == layout.first_line && layout.header.empty();
  fail_at_line(line, "found ", counted(filled, "field"), ", but the table has ",
               counted(layout.width, "column"), may_be_title ? "; begin a title with #" : "");
}

// A first column of labels such as #ff0000 makes rows look like comments.
void refuse_labelled_row(const Line& line, const TextLayout& layout,
                         const std::vector<std::size_t>& columns, Fields& fields) {
  if (std::ranges::count(columns, 0U) > 0) return;
  if (!split_fields(line.text, layout.separator, fields)) return;
  if (filled_width(fields) != layout.width) return;
  const auto holds_number = [&](std::size_t column) {
    return is_number(fields[column], layout.separator);
  };
  if (!std::ranges::all_of(columns, holds_number)) return;
  fail_at_line(line.number, quote(fields.front()),
               " could begin a comment or label a point; "
               "put the label in quotes, or remove the line");
}

// `option` is empty unless other columns may be the cure.
[[noreturn]] void refuse_cell(const Cell& cell, std::string_view option) {
  if (cell.text.empty()) fail_at(cell, "the field is empty; write nan for a missing coordinate");
  const std::string cause = quote(cell.text) + " is not a number";
  if (is_placeholder(cell.text)) fail_at(cell, cause, "; write nan for a missing coordinate");
  if (option.empty()) fail_at(cell, cause);
  fail_at(cell, cause, "; pick the coordinates with ", option, ", or begin a title with #");
}

void describe(const TextLayout& layout, const Fields& names, std::size_t empty_rows,
              PointTable& table) {
  table.source = {.width = layout.width,
                  .header = {layout.header.begin(), layout.header.end()},
                  .names_read = {names.begin(), names.end()}};
  if (!names.empty()) {
    table.notes.push_back(concat("read ", list_names(names), " from the ",
                                 counted(layout.width, "column"), " named on line ",
                                 layout.header_line));
  }
  if (layout.titles > 0) {
    table.notes.push_back(concat("skipped ", counted(layout.titles, "line"), " of text above line ",
                                 layout.first_line));
  }
  if (empty_rows > 0) {
    table.notes.push_back(concat("skipped ", counted(empty_rows, "row"), " of empty fields"));
  }
}

}  // namespace

PointTable parse_text_columns(std::string_view text, const ColumnChoice& choice) {
  if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos) {
    fail_at_byte(nul, "found binary data in no known format; ", formats_read);
  }
  const TextLayout layout = find_text_layout(text, choice);
  const TextCoordinates coordinates(layout, choice);

  NumberReader numbers(layout.separator);
  FalsePoints false_points(layout, coordinates.columns());
  std::vector<double> values;
  Fields fields;
  std::size_t rows = 0;
  std::size_t empty_rows = 0;

  LineReader lines(text);
  while (const auto line = lines.next()) {
    if (comment_text(line->text)) {
      refuse_labelled_row(*line, layout, coordinates.columns(), fields);
      continue;
    }
    if (!split_fields(line->text, layout.separator, fields)) {
      fail_at_line(line->number, "a quote is not closed on this line");
    }
    if (line->number < layout.first_line) continue;
    if (filled_width(fields) == 0) {
      if (layout.separator != blanks && fields.size() > 1) ++empty_rows;
      continue;
    }

    check_shape(fields, line->number, layout);
    coordinates.check_row(fields, line->number);
    for (const std::size_t column : coordinates.columns()) {
      const Cell cell{fields[column], line->number, column};
      const auto value = numbers.read(cell);
      if (!value) refuse_cell(cell, rows == 0 ? choice.option : "");
      values.push_back(*value);
    }
    false_points.see(fields, line->number);
    ++rows;
  }

  numbers.check_marks();
  false_points.check();
  coordinates.check_values(values);
  if (layout.declared_rows && *layout.declared_rows != rows) {
    fail_at_line(layout.first_line, "found ", counted(rows, "row"),
                 " from here on, but the number above them is ", *layout.declared_rows);
  }

  PointTable table{rows, coordinates.columns().size(), std::move(values)};
  describe(layout, coordinates.names(), empty_rows, table);
  return table;
}

}  // namespace plesio::io
