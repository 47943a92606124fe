// Which columns of a text table are coordinates. They are the user's choice, or the axes that the
// header names, or the whole of a table that is too narrow or too wide to be anything but points.
// Whatever is less certain is refused.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "tool/io/column_choice.hpp"
#include "tool/io/text_layout.hpp"

namespace plesio::io {

/// Beyond this, columns are the components of a vector rather than a point and its attributes.
inline constexpr std::size_t most_attribute_columns = 16;

/// Every member throws `FormatError` where the choice turns out not to be certain.
class TextCoordinates {
 public:
  /// `layout` must outlive it.
  TextCoordinates(const TextLayout& layout, const ColumnChoice& choice);

  /// The columns to read, in order.
  const std::vector<std::size_t>& columns() const { return columns_; }
  /// Their names, if there is a header.
  Fields names() const;

  /// Looks at the columns that are not read, in a row of the table's width.
  void check_row(const Fields& fields, std::size_t line) const;
  /// Looks at all that was read, row-major.
  void check_values(std::span<const double> values) const;

 private:
  void take_axes();
  void take_all(bool (*names_labels)(std::string_view));
  void require_plain_table() const;

  const TextLayout& layout_;
  std::string_view option_;
  std::vector<std::size_t> columns_;
  std::vector<std::size_t> spacers_;        // Unnamed columns that must stay empty.
  std::vector<std::size_t> possible_axes_;  // Beside only two axes, these must hold no numbers.
  bool are_assumed_ = false;                // Neither the user nor the header singled them out.
};

}  // namespace plesio::io
