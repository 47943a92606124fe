#include "tool/io/column_names.hpp"

#include <algorithm>

#include "tool/io/strings.hpp"

namespace plesio::io {
namespace {

// A letter beside any other word proves nothing: "normal_x" and "x_error" are no positions.
bool spells_axis(std::string name, std::size_t axis) {
  std::erase_if(name, [](char c) { return c == ' ' || c == '_' || c == '.' || c == '-'; });
  const char letter = "xyz"[axis];
  for (const std::string word : {"pos", "position", "coord", "coordinate"}) {
    if (name == word + letter || name == letter + word) return true;
  }
  if (letter != 'z') return name == (letter == 'x' ? "easting" : "northing");
  return name == "elevation" || name == "elev" || name == "altitude" || name == "alt";
}

}  // namespace

std::string bare_name(std::string_view name) {
  return lowercase(trim(name.substr(0, name.find_first_of("(["))));
}

std::array<std::vector<std::size_t>, 3> axis_claims(const Fields& names) {
  std::array<std::vector<std::size_t>, 3> by_letter;
  std::array<std::vector<std::size_t>, 3> by_word;
  for (std::size_t column = 0; column < names.size(); ++column) {
    const std::string name = bare_name(names[column]);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (name.size() == 1 && name.front() == "xyz"[axis]) by_letter[axis].push_back(column);
      if (spells_axis(name, axis)) by_word[axis].push_back(column);
    }
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (by_letter[axis].empty()) by_letter[axis] = by_word[axis];
  }
  return by_letter;
}

bool names_axes(const Fields& names) {
  const auto is_claimed = [](const auto& columns) { return !columns.empty(); };
  return std::ranges::count_if(axis_claims(names), is_claimed) >= 2;
}

bool is_unnamed(std::string_view name) {
  return name.empty() || lowercase(name) == "unnamed: 0";
}

bool names_row_labels(std::string_view name) {
  return is_unnamed(name) || lowercase(name) == "id" || lowercase(name) == "index";
}

std::string list_names(const Fields& names) {
  constexpr std::size_t most = 8;
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) {
    list += concat(i > 0 ? ", " : "", quote(names[i]));
  }
  return names.size() > most ? list + "..." : list;
}

}  // namespace plesio::io
