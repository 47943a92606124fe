#include "tool/io/text_coordinates.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "tool/io/column_names.hpp"
#include "tool/io/error.hpp"

namespace plesio::io {
namespace {

// Whether the names differ only in their digits, as v0, v1... do.
bool form_series(const Fields& names) {
  const auto stem = [](std::string_view name) {
    std::string letters(name);
    std::erase_if(letters, is_digit);
    return letters;
  };
  return std::ranges::all_of(names, [&](auto name) { return stem(name) == stem(names.front()); });
}

// Whole numbers that rise from row to row, mostly by 1. Points along the x axis do that too, but
// their y stays as it is.
bool begins_with_row_numbers(std::span<const double> values, std::size_t width) {
  constexpr std::size_t fewest_rows = 4;
  const std::size_t rows = values.size() / width;
  if (width < 3 || rows < fewest_rows) return false;
  std::size_t unit_steps = 0;
  bool second_varies = false;
  for (std::size_t at = width; at < values.size(); at += width) {
    const double step = values[at] - values[at - width];
    if (values[at] != std::trunc(values[at]) || !(step >= 1)) return false;
    if (step == 1) ++unit_steps;
    if (values[at + 1] != values[1]) second_varies = true;
  }
  return second_varies && 2 * unit_steps >= rows;
}

}  // namespace

TextCoordinates::TextCoordinates(const TextLayout& layout, const ColumnChoice& choice)
    : layout_(layout), option_(choice.option) {
  if (!choice.items.empty()) {
    columns_ = chosen_columns(choice, layout.width, layout.header);
  } else if (choice.all) {
    take_all(is_unnamed);
  } else if (names_axes(layout.header)) {
    take_axes();
  } else {
    are_assumed_ = true;
    take_all(names_row_labels);
    require_plain_table();
  }
}

Fields TextCoordinates::names() const {
  Fields names;
  if (layout_.header.empty()) return names;
  for (const std::size_t column : columns_) names.push_back(layout_.header[column]);
  return names;
}

void TextCoordinates::take_axes() {
  const Fields& header = layout_.header;
  for (const auto& rivals : axis_claims(header)) {
    if (rivals.size() > 1) {
      fail_at_line(layout_.header_line, "columns ", quote(header[rivals[0]]), " and ",
                   quote(header[rivals[1]]), " name the same axis; pick the coordinates with ",
                   option_);
    }
    if (!rivals.empty()) columns_.push_back(rivals.front());
  }
  if (columns_.size() == 3) return;

  // The likeliest comes first, since the message offers it.
  for (std::size_t step = 1; step < layout_.width; ++step) {
    const std::size_t column = (columns_.back() + step) % layout_.width;
    const bool labels = column == 0 && names_row_labels(header[0]);
    if (!labels && column != columns_.front()) possible_axes_.push_back(column);
  }
}

void TextCoordinates::take_all(bool (*names_labels)(std::string_view)) {
  const Fields& header = layout_.header;
  for (std::size_t column = 0; column < layout_.width; ++column) {
    const bool unnamed = header.empty() || header[column].empty();
    const bool labels =
        column == 0 && layout_.width > 1 && !header.empty() && names_labels(header[0]);
    if (unnamed && column < layout_.first_row.size() && layout_.first_row[column].empty()) {
      spacers_.push_back(column);
    } else if (!labels) {
      columns_.push_back(column);
    }
  }
  if (columns_.empty()) {
    fail_at_line(layout_.first_line, "the table's ", counted(layout_.width, "column"),
                 " hold nothing here; write nan for a missing coordinate");
  }
}

void TextCoordinates::require_plain_table() const {
  // Of three columns with names of their own, one may be a label or an attribute.
  const bool has_plausible_width = columns_.size() == 3 || columns_.size() > most_attribute_columns;
  if (columns_.size() < 3 || (has_plausible_width && form_series(names()))) return;
  if (layout_.header.empty()) {
    fail_at_line(layout_.first_line, "no header says which of the ", layout_.width,
                 " columns are coordinates; pick them by number, as in ", option_,
                 " 1,2,3, or pass ", option_, " all");
  }
  fail_at_line(layout_.header_line, "it is not certain which of the ", layout_.width, " columns ",
               list_names(layout_.header), " are coordinates; list their names or numbers after ",
               option_, ", or pass ", option_, " all");
}

void TextCoordinates::check_row(const Fields& fields, std::size_t line) const {
  for (const std::size_t column : spacers_) {
    if (fields[column].empty()) continue;
    throw FormatError(concat("line ", layout_.first_line, ", column ", column + 1,
                             ": the field is empty, but not on line ", line,
                             "; write nan for a missing coordinate"));
  }
  for (const std::size_t column : possible_axes_) {
    if (!starts_like_number(fields[column])) continue;
    const std::string plane = concat(option_, ' ', columns_[0] + 1, ',', columns_[1] + 1);
    fail_at_line(layout_.header_line, quote(layout_.header[column]),
                 " could be a third coordinate beside ", list_names(names()), "; pass ", plane, ',',
                 column + 1, " if it is one, or ", plane, " if there is none");
  }
}

void TextCoordinates::check_values(std::span<const double> values) const {
  if (!are_assumed_ || !begins_with_row_numbers(values, columns_.size())) return;
  fail_at_line(layout_.first_line, "column ", columns_[0] + 1, " could number the rows; pass ",
               option_, ' ', columns_[1] + 1, '-', columns_.back() + 1, " if it does, or ", option_,
               " all if it is a coordinate");
}

}  // namespace plesio::io
