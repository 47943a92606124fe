#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tool/io/text_layout.hpp"

namespace plesio::io {

/// Watches the rows of a text table for one at either end that fits the columns but is no point:
/// numbers that name the columns, a count of the rows, or a spreadsheet's summary.
class FalsePoints {
 public:
  /// Both must outlive it.
  FalsePoints(const TextLayout& layout, const std::vector<std::size_t>& coordinates)
      : layout_(layout), coordinates_(coordinates) {}

  /// Takes the next row, which has the table's width.
  void see(const Fields& fields, std::size_t line);

  /// Throws `FormatError` if the first or the last row is in doubt.
  void check() const;

 private:
  void refuse_numbered_names() const;
  void refuse_counts() const;
  void refuse_summary(const Fields& row, std::size_t line, const Fields& other_end) const;
  void refuse_odd_label(const Fields& row, std::size_t line) const;

  const TextLayout& layout_;
  const std::vector<std::size_t>& coordinates_;
  Fields first_;
  Fields second_;
  Fields last_;
  std::size_t last_line_ = 0;
  std::size_t rows_ = 0;
  std::size_t numbered_rows_ = 0;  // Those with a digit in the first column.
};

}  // namespace plesio::io
