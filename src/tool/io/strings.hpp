#pragma once

#include <cstddef>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace plesio::io {

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

constexpr bool is_blank(char c) {
  return c == ' ' || c == '\t';
}

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// Drops spaces, tabs and no-break spaces from both ends.
std::string_view trim(std::string_view text);

/// Replaces `words` by the runs of characters between spaces and tabs.
void split_words(std::string_view text, std::vector<std::string_view>& words);

/// Folds ASCII letters only, whatever the locale.
std::string lowercase(std::string_view text);

/// Writes control characters and invalid UTF-8 as \xNN, so that text from a file can neither break
/// a line nor drive a terminal.
std::string printable(std::string_view text);

/// Printable, in quotes, and cut short if long.
std::string quote(std::string_view text);

/// "1 row", "2 rows".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace plesio::io
