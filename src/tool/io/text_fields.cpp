#include "tool/io/text_fields.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "tool/io/numbers.hpp"
#include "tool/io/strings.hpp"

namespace plesio::io {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// A spreadsheet's error value looks like the start of a comment, but sits in a row of data.
bool starts_with_cell_error(std::string_view text) {
  // In any language these are capitals that end in ! or ?, such as #WERT!, but for "not available".
  constexpr std::array<std::string_view, 4> not_available = {"#N/A", "#N/D", "#N/B", "#NV"};
  const std::string_view word = text.substr(0, text.find_first_of(" \t,;"));
  if (word.size() < 3 || word.front() != '#') return false;
  const bool is_shouted = std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
  const bool is_marked =
      word[1] != '#' && word[1] != '!' && (word.back() == '!' || word.back() == '?');
  return (is_shouted && is_marked) || std::ranges::count(not_available, word) > 0;
}

// Only " # " after a digit counts, which leaves a column named "Point #" and colors like #00ff00.
std::string_view without_trailing_comment(std::string_view line) {
  const std::size_t mark = line.find("# ");
  if (mark == nowhere || line.find('"') < mark) return line;
  const std::string_view before = trim(line.substr(0, mark));
  return !before.empty() && is_digit(before.back()) ? line.substr(0, mark) : line;
}

// Inside quotes, a doubled quote stands for itself.
std::size_t closing_quote(std::string_view text) {
  std::size_t at = text.find('"', 1);
  while (at != nowhere && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

}  // namespace

bool split_fields(std::string_view line, char separator, Fields& fields) {
  const auto separates = [&](char c) { return separator == blanks ? is_blank(c) : c == separator; };
  const auto pads = [&](char c) { return is_blank(c) && (separator == blanks || c != separator); };

  fields.clear();
  std::string_view rest = without_trailing_comment(line);
  while (true) {
    while (!rest.empty() && pads(rest.front())) rest.remove_prefix(1);

    const bool quoted = rest.starts_with('"');
    const std::size_t quote_end = quoted ? closing_quote(rest) : 0;
    if (quote_end == nowhere) return false;

    const auto end = std::ranges::find_if(rest.substr(quote_end), separates);
    const std::string_view whole(rest.begin(), end);
    const std::string_view field = trim(whole);
    const bool enclosed = quoted && quote_end + 1 == field.size();
    fields.push_back(enclosed ? trim(field.substr(1, quote_end - 1)) : field);

    if (whole.size() == rest.size()) return true;
    rest.remove_prefix(whole.size() + 1);
  }
}

std::size_t filled_width(const Fields& fields) {
  std::size_t width = fields.size();
  while (width > 0 && fields[width - 1].empty()) --width;
  return width;
}

std::optional<std::string_view> comment_text(std::string_view line) {
  line = trim(line);
  if (line.starts_with("//")) return line.substr(2);
  if (line.starts_with('%') || (line.starts_with('#') && !starts_with_cell_error(line))) {
    return line.substr(1);
  }
  return std::nullopt;
}

bool is_number(std::string_view field, char separator) {
  return parse_real<double>(field) || (separator != blanks && parse_decimal_comma(field));
}

bool starts_like_number(std::string_view field) {
  const std::size_t first = field.find_first_not_of("+-.([{'\"$\u2212");
  return first != nowhere && is_digit(field[first]);
}

bool has_fraction(std::string_view field) {
  return starts_like_number(field) && field.find_first_of(".,") != nowhere;
}

bool is_placeholder(std::string_view field) {
  constexpr std::array<std::string_view, 6> words = {"na", "n/a", "null", "none", "missing", "?"};
  return starts_with_cell_error(field) || std::ranges::count(words, lowercase(field)) > 0;
}

}  // namespace plesio::io
