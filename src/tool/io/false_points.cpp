#include "tool/io/false_points.hpp"

#include <algorithm>
#include <string>

#include "tool/io/column_names.hpp"
#include "tool/io/error.hpp"
#include "tool/io/numbers.hpp"
#include "tool/io/text_coordinates.hpp"

namespace plesio::io {
namespace {

bool has_digit(std::string_view field) {
  return std::ranges::any_of(field, is_digit);
}

bool is_summary_label(std::string_view field) {
  constexpr std::string_view words[] = {
      "total", "totals",  "grand total", "subtotal", "sum",    "average", "averages", "avg",
      "mean",  "median",  "min",         "minimum",  "max",    "maximum", "std",      "stdev",
      "count", "std dev", "centroid",    "summe",    "gesamt", "moyenne", "promedio", "mittelwert"};
  const std::string label = bare_name(field.substr(0, field.find(':')));
  return std::ranges::count(words, label) > 0;
}

}  // namespace

void FalsePoints::see(const Fields& fields, std::size_t line) {
  if (rows_ < 2) (rows_ == 0 ? first_ : second_) = fields;
  last_ = fields;
  last_line_ = line;
  ++rows_;
  if (has_digit(fields.front())) ++numbered_rows_;
}

void FalsePoints::check() const {
  if (rows_ < 2) return;
  refuse_summary(last_, last_line_, first_);
  refuse_summary(first_, layout_.first_line, last_);
  refuse_odd_label(last_, last_line_);
  if (!layout_.header.empty()) return;
  refuse_odd_label(first_, layout_.first_line);
  refuse_numbered_names();
  refuse_counts();
}

// pandas calls unnamed columns 0, 1, 2..., which differs from a point only in how it is written.
void FalsePoints::refuse_numbered_names() const {
  const auto start = parse_count(first_[coordinates_.front()]);
  if (!start) return;
  bool above_fractions = *start == 0 && layout_.separator != blanks;
  for (std::size_t i = 0; i < coordinates_.size(); ++i) {
    if (parse_count(first_[coordinates_[i]]) != *start + i) return;
    if (!has_fraction(second_[coordinates_[i]])) above_fractions = false;
  }
  if (!above_fractions && coordinates_.size() <= most_attribute_columns) return;
  fail_at_line(layout_.first_line, *start, ", ", *start + 1,
               "... could be column names or a point; ",
               "begin the line with # for names, or write ", *start, ".0 for a point");
}

// Such as "points dimensions", or a mesh's "vertices faces edges".
void FalsePoints::refuse_counts() const {
  const auto is_whole = [](std::string_view field) { return field.empty() || parse_count(field); };
  if (rows_ < 4 || parse_count(first_.front()) != rows_ - 1) return;
  if (!std::ranges::all_of(first_, is_whole) || std::ranges::none_of(second_, has_fraction)) return;
  fail_at_line(layout_.first_line, rows_ - 1, " could count the rows below or begin a point; ",
               "begin the line with # for a count, or write ", rows_ - 1, ".0 for a point");
}

// A word that both ends of the table share is a category.
void FalsePoints::refuse_summary(const Fields& row, std::size_t line,
                                 const Fields& other_end) const {
  for (std::size_t column = 0; column < layout_.width; ++column) {
    if (!is_summary_label(row[column]) || row[column] == other_end[column]) continue;
    fail_at_line(line, "the row marked ", quote(row[column]),
                 " is not a point; remove it, or label it otherwise if it is one");
  }
}

// This finds a summary in any language, or with no label at all, among numbered points.
void FalsePoints::refuse_odd_label(const Fields& row, std::size_t line) const {
  if (rows_ < 3 || numbered_rows_ + 1 != rows_ || has_digit(row.front())) return;
  if (std::ranges::count(coordinates_, 0U) > 0) return;
  fail_at_line(line, "every other row is numbered, so the one marked ", quote(row.front()),
               " may be no point; remove it, or give it a number");
}

}  // namespace plesio::io
