#include "tool/io/column_names.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "tool/io/error.hpp"

namespace plesio::io {
namespace {

constexpr std::string_view axis_letters = "xyz";

// For each axis, the columns that claim it.
using Claims = std::array<std::vector<std::size_t>, 3>;

std::string without_unit(std::string_view name) {
  return lowercase(trim(name.substr(0, name.find_first_of("(["))));
}

bool is_letter(std::string_view name, char letter) {
  return name.size() == 1 && name.front() == letter;
}

bool has_letter_as_word(std::string_view name, char letter) {
  constexpr std::string_view joints = " _-./:";
  return is_letter(name.substr(0, name.find_first_of(joints)), letter) ||
         is_letter(name.substr(name.find_last_of(joints) + 1), letter);
}

Claims claims_by(const Fields& names, bool (*matches)(std::string_view, char)) {
  Claims claims;
  for (std::size_t column = 0; column < names.size(); ++column) {
    const std::string name = without_unit(names[column]);
    const auto axis = std::ranges::find_if(axis_letters, [&](char c) { return matches(name, c); });
    if (axis != axis_letters.end()) claims[axis_letters.find(*axis)].push_back(column);
  }
  return claims;
}

bool enough(const Claims& claims) {
  return std::ranges::count_if(claims, [](const auto& columns) { return !columns.empty(); }) >= 2;
}

// Plain names come first, so that "normal_x" does not compete with "x".
Claims find_claims(const Fields& names) {
  const Claims plain = claims_by(names, is_letter);
  return enough(plain) ? plain : claims_by(names, has_letter_as_word);
}

}  // namespace

bool names_axes(const Fields& names) {
  return enough(find_claims(names));
}

std::vector<std::size_t> axis_columns(const Fields& names, std::size_t line) {
  std::vector<std::size_t> columns;
  for (const auto& rivals : find_claims(names)) {
    if (rivals.size() > 1) {
      fail_at_line(line, "columns ", quote(names[rivals[0]]), " and ", quote(names[rivals[1]]),
                   " name the same axis; call only the coordinates x, y and z");
    }
    if (!rivals.empty()) columns.push_back(rivals.front());
  }
  return columns;
}

bool names_row_labels(std::string_view name) {
  const std::string lower = lowercase(name);
  return lower.empty() || lower == "unnamed: 0" || lower == "id" || lower == "index";
}

}  // namespace plesio::io
