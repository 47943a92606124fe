#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace plesio::io {

using Fields = std::vector<std::string_view>;

/// The separator that stands for any run of spaces and tabs.
inline constexpr char blanks = ' ';

/// Replaces `fields` by those of `line`, trimmed and without their quotes or a trailing comment.
/// Returns false if a quote is left open.
bool split_fields(std::string_view line, char separator, Fields& fields);

/// The number of fields, not counting empty ones at the end.
std::size_t filled_width(const Fields& fields);

/// What follows the #, % or // of a comment line.
std::optional<std::string_view> comment_text(std::string_view line);

/// Whether a field is a number, with a decimal comma too unless the separator is `blanks`.
bool is_number(std::string_view field, char separator);

/// Whether a field is a number in any spelling, with a unit or a currency too.
bool starts_like_number(std::string_view field);

/// Whether such a number has a point or a comma.
bool has_fraction(std::string_view field);

/// Whether a field is a usual stand-in for a missing number, such as NA or #DIV/0!.
bool is_placeholder(std::string_view field);

}  // namespace plesio::io
