#include "tool/io/column_choice.hpp"

#include <algorithm>

#include "tool/io/column_names.hpp"
#include "tool/io/error.hpp"
#include "tool/io/numbers.hpp"

namespace plesio::io {
namespace {

std::optional<ColumnChoice::Item> parse_item(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const std::size_t dash = text.find('-');
  const auto first = parse_count(text.substr(0, dash));
  const auto last = dash == std::string_view::npos ? first : parse_count(text.substr(dash + 1));
  if (!first || !last) return ColumnChoice::Item{.name = std::string(text)};
  if (*first == 0 || *last < *first) return std::nullopt;
  return ColumnChoice::Item{.first = *first, .last = *last};
}

// The exact spelling comes first, so that "x" and "X" can be told apart.
std::vector<std::size_t> columns_called(std::string_view name, const Fields& header) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> loose;
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (header[column] == name) exact.push_back(column);
    if (bare_name(header[column]) == lowercase(name)) loose.push_back(column);
  }
  return exact.empty() ? loose : exact;
}

std::size_t find_column(std::string_view name, const Fields& header, std::string_view option) {
  const std::vector<std::size_t> found = columns_called(name, header);
  if (found.size() == 1) return found.front();
  if (found.size() > 1) {
    throw FormatError(concat("columns ", found[0] + 1, " and ", found[1] + 1, " are both called ",
                             quote(name), "; give ", option, " numbers"));
  }
  if (header.empty()) {
    throw FormatError(concat("no header names a column ", quote(name), "; give ", option,
                             " numbers, counted from 1"));
  }
  throw FormatError(concat("no column is called ", quote(name), "; give ", option,
                           " numbers, or some of ", list_names(header)));
}

}  // namespace

bool ColumnChoice::has_numbers() const {
  return std::ranges::any_of(items, [](const Item& item) { return item.name.empty(); });
}

bool ColumnChoice::names_any(const Fields& header) const {
  return std::ranges::any_of(items, [&](const Item& item) {
    return !item.name.empty() && !columns_called(item.name, header).empty();
  });
}

std::optional<ColumnChoice> parse_column_choice(std::string_view text) {
  if (text == "all") return ColumnChoice{.all = true};
  ColumnChoice choice;
  while (true) {
    const std::size_t comma = text.find(',');
    const auto item = parse_item(trim(text.substr(0, comma)));
    if (!item) return std::nullopt;
    choice.items.push_back(*item);
    if (comma == std::string_view::npos) return choice;
    text.remove_prefix(comma + 1);
  }
}

std::vector<std::size_t> chosen_columns(const ColumnChoice& choice, std::size_t width,
                                        const Fields& header) {
  std::vector<std::size_t> columns;
  for (const auto& [name, first, last] : choice.items) {
    if (!name.empty()) {
      columns.push_back(find_column(name, header, choice.option));
    } else if (last > width) {
      throw FormatError(concat("there is no column ", last, "; give ", choice.option,
                               " numbers from 1 to ", width));
    } else {
      for (std::size_t column = first - 1; column < last; ++column) columns.push_back(column);
    }
  }

  std::vector<std::size_t> sorted = columns;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    throw FormatError(concat(choice.option, " has column ", *twice + 1, " twice"));
  }
  return columns;
}

}  // namespace plesio::io
