#include "tool/io/text_columns.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "tool/io/error.hpp"
#include "tool/io/lines.hpp"
#include "tool/io/numbers.hpp"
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

std::string_view title_hint(std::size_t line, const TextLayout& layout) {
  return line == layout.first_line && !layout.named_axes
             ? "; begin a title with #, or pick columns with a header that names x, y and z"
             : "";
}

void check_shape(const Fields& fields, std::size_t line, const TextLayout& layout) {
  const std::size_t filled = filled_width(fields);
  const std::size_t present = layout.separator == blanks ? filled : fields.size();
  if (filled > layout.width || present < layout.width) {
    fail_at_line(line, "found ", counted(filled, "field"), ", but the table has ",
                 counted(layout.width, "column"), title_hint(line, layout));
  }
  for (const std::size_t column : layout.spacers) {
    if (fields[column].empty()) continue;
    fail_at({"", layout.first_line, column}, "the field is empty, but not on line ", line,
            "; write nan for a missing coordinate");
  }
}

// With its label in a column that is not read, a spreadsheet's last row would pass for a point.
void refuse_total(const Fields& fields, std::size_t line) {
  for (const std::string_view field : fields) {
    const std::string label = lowercase(field.substr(0, field.find(':')));
    if (label == "total" || label == "totals" || label == "grand total" || label == "sum") {
      fail_at_line(line, "the row marked ", quote(field), " is not a point; remove it");
    }
  }
}

// A first column of labels such as #ff0000 makes rows look like comments.
void refuse_labelled_row(const Line& line, const TextLayout& layout, Fields& fields) {
  if (layout.coordinates.front() == 0 || !split_fields(line.text, layout.separator, fields)) return;
  if (filled_width(fields) != layout.width) return;
  const auto holds_number = [&](std::size_t column) {
    return is_number(fields[column], layout.separator);
  };
  if (!std::ranges::all_of(layout.coordinates, holds_number)) return;
  fail_at_line(line.number, quote(fields.front()),
               " could begin a comment or label a point; "
               "put the label in quotes, or remove the line");
}

[[noreturn]] void refuse_cell(const Cell& cell, const TextLayout& layout) {
  if (cell.text.empty()) fail_at(cell, "the field is empty; write nan for a missing coordinate");
  const std::string cause = quote(cell.text) + " is not a number";
  if (is_placeholder(cell.text)) fail_at(cell, cause, "; write nan for a missing coordinate");
  fail_at(cell, cause, title_hint(cell.line, layout));
}

}  // namespace

PointTable parse_text_columns(std::string_view text) {
  if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos) {
    fail_at_byte(nul, "found binary data, but this is neither a PLY nor a .npy file");
  }
  const TextLayout layout = find_text_layout(text);

  NumberReader numbers(layout.separator);
  std::vector<double> values;
  Fields fields;
  Line last_row;
  std::size_t rows = 0;
  std::size_t empty_rows = 0;

  LineReader lines(text);
  while (const auto line = lines.next()) {
    if (comment_text(line->text)) {
      refuse_labelled_row(*line, layout, fields);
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
    for (const std::size_t column : layout.coordinates) {
      const Cell cell{fields[column], line->number, column};
      const auto value = numbers.read(cell);
      if (!value) refuse_cell(cell, layout);
      values.push_back(*value);
    }
    last_row = *line;
    ++rows;
  }

  numbers.check_marks();
  split_fields(last_row.text, layout.separator, fields);
  refuse_total(fields, last_row.number);
  if (layout.declared_rows && *layout.declared_rows != rows) {
    fail_at_line(layout.first_line, "found ", counted(rows, "row"),
                 " from here on, but the number above them is ", *layout.declared_rows);
  }

  PointTable table{rows, layout.coordinates.size(), std::move(values), layout.notes};
  if (empty_rows > 0) {
    table.notes.push_back(concat("skipped ", counted(empty_rows, "row"), " of empty fields"));
  }
  return table;
}

}  // namespace plesio::io
