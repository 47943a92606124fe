#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tool/io/text_fields.hpp"

namespace plesio::io {

/// Which columns of a table the user calls its coordinates. By default, the file must make it
/// plain.
struct ColumnChoice {
  /// A name in the header or, if that is empty, the columns from `first` to `last`, counted from 1.
  struct Item {
    std::string name;
    std::size_t first = 0;
    std::size_t last = 0;
  };

  bool all = false;
  std::vector<Item> items;
  std::string_view option = "--columns";  ///< What messages tell the user to pass.

  bool is_given() const { return all || !items.empty(); }
  bool has_numbers() const;
  /// Whether one of its names is in `header`.
  bool names_any(const Fields& header) const;
};

/// Reads `all`, or a list such as `E,N,H` or `2,4-9`. Nothing if an item is empty or counts from 0.
std::optional<ColumnChoice> parse_column_choice(std::string_view text);

/// The positions of the choice's items among `width` columns, whose `header` may be empty. Throws
/// `FormatError` for a column that is missing, ambiguous or chosen twice.
std::vector<std::size_t> chosen_columns(const ColumnChoice& choice, std::size_t width,
                                        const Fields& header);

}  // namespace plesio::io
