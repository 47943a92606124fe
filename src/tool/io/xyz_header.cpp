#include "tool/io/xyz_header.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "tool/io/error.hpp"
#include "tool/io/numbers.hpp"

namespace plesio::io {
namespace {

constexpr std::string_view known_keys[] = {"lattice", "pbc", "properties"};

/// Whether `text` has `key`, then blanks or a quote, then an equals sign.
bool sets(std::string_view text, std::string_view key) {
  for (auto at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    const auto next = text.find_first_not_of(" \t\"", at + key.size());
    if (next != std::string_view::npos && text[next] == '=') return true;
  }
  return false;
}

/// Takes one key or value off `rest`: a word, or what is between quotes or brackets.
std::string_view take_token(std::string_view& rest, bool is_key, std::size_t line) {
  constexpr std::string_view openers = "\"{['";
  constexpr std::string_view closers = "\"}]'";
  const auto kind = rest.empty() ? std::string_view::npos : openers.find(rest.front());
  if (kind == std::string_view::npos || (is_key && kind != 0)) {
    const std::string_view word = rest.substr(0, rest.find_first_of(is_key ? " \t=" : " \t"));
    rest.remove_prefix(word.size());
    return word;
  }
  for (std::size_t end = 1, depth = 1; end < rest.size(); ++end) {
    if (rest[end] == '\\') {
      ++end;
    } else if (rest[end] == closers[kind] && --depth == 0) {
      const std::string_view inside = rest.substr(1, end - 1);
      rest.remove_prefix(end + 1);
      return inside;
    } else if (rest[end] == openers[kind]) {
      ++depth;
    }
  }
  fail_at_line(line, quote(rest), " has no closing ", closers[kind]);
}

/// The values of the known keys.
std::map<std::string, std::string_view> find_values(const Line& line) {
  std::map<std::string, std::string_view> values;
  for (std::string_view rest = trim(line.text); !rest.empty(); rest = trim(rest)) {
    const std::string key = lowercase(take_token(rest, true, line.number));
    rest = trim(rest);
    if (!rest.starts_with('=')) continue;
    rest = trim(rest.substr(1));
    const std::string_view value = take_token(rest, false, line.number);
    if (std::ranges::count(known_keys, key) != 0) {
      if (!values.emplace(key, value).second) fail_at_line(line.number, key, " is given twice");
    } else if (std::ranges::any_of(known_keys, [&](std::string_view known) {
                 return key.ends_with(known) && key.find_first_of(",;#") != std::string::npos;
               })) {
      fail_at_line(line.number, quote(key), " is no key; separate the keys with spaces");
    }
  }
  return values;
}

std::vector<std::string_view> split_at(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> items;
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find_first_of(separators));
    if (!item.empty()) items.push_back(item);
    text.remove_prefix(std::min(item.size() + 1, text.size()));
  }
  return items;
}

std::array<std::array<double, 3>, 3> parse_lattice(std::string_view value, std::size_t line) {
  const auto items = split_at(value, " \t,");
  if (value.find('[') != std::string_view::npos || items.size() != 9) {
    fail_at_line(line, "Lattice is ", quote(value),
                 "; it must be nine numbers in quotes: vector a, then b, then c");
  }
  std::array<std::array<double, 3>, 3> vectors = {};
  for (std::size_t k = 0; k < items.size(); ++k) {
    const auto number = parse_real<double>(items[k]);
    if (!number || !std::isfinite(*number)) {
      fail_at_line(line, "Lattice holds ", quote(items[k]), ", which is not a finite number");
    }
    vectors[k / 3][k % 3] = *number;
  }
  return vectors;
}

std::array<bool, 3> parse_pbc(std::string_view value, std::size_t line) {
  const auto items = split_at(value, " \t,");
  std::array<bool, 3> periodic = {};
  for (std::size_t axis = 0; axis < periodic.size(); ++axis) {
    const std::string flag = items.size() == 3 ? lowercase(items[axis]) : "";
    periodic[axis] = flag == "t" || flag == "true" || flag == "1";
    if (!periodic[axis] && flag != "f" && flag != "false" && flag != "0") {
      fail_at_line(line, "pbc is ", quote(value), "; it must be three of T and F, in quotes");
    }
  }
  return periodic;
}

void parse_properties(std::string_view value, std::size_t line, XyzHeader& header) {
  constexpr std::size_t widest = 1'000'000;
  const auto fields = split_at(value, ":");
  std::optional<std::size_t> position_column;
  std::size_t columns = 0;
  for (std::size_t k = 0; k < fields.size(); k += 3) {
    const auto width = k + 2 < fields.size() ? parse_count(fields[k + 2]) : std::nullopt;
    if (!width || *width > widest) {
      fail_at_line(line, "Properties is ", quote(value), "; it must repeat name:type:columns");
    }
    const std::string name = lowercase(fields[k]);
    if (*width == 3 && (name == "pos" || (name == "positions" && !position_column))) {
      position_column = columns;
    }
    columns += *width;
  }
  if (!position_column) fail_at_line(line, "Properties is ", quote(value), "; it needs pos:R:3");
  header.position_column = *position_column;
  header.columns = columns;
}

}  // namespace

bool mentions_xyz_keys(std::string_view line) {
  const std::string lower = lowercase(line);
  return std::ranges::any_of(known_keys, [&](std::string_view key) { return sets(lower, key); });
}

XyzHeader parse_xyz_header(const Line& line) {
  XyzHeader header;
  if (!mentions_xyz_keys(line.text)) return header;
  const auto values = find_values(line);
  if (values.empty() && trim(line.text).starts_with('"')) {
    fail_at_line(line.number, "the keys are inside quotes; remove the quotes around the line");
  }
  if (const auto lattice = values.find("lattice"); lattice != values.end()) {
    header.lattice = parse_lattice(lattice->second, line.number);
    header.periodic = {true, true, true};
  }
  if (const auto pbc = values.find("pbc"); pbc != values.end()) {
    header.periodic = parse_pbc(pbc->second, line.number);
    if (!header.lattice && std::ranges::count(header.periodic, true) != 0) {
      fail_at_line(line.number, "pbc makes an axis periodic, but there is no Lattice");
    }
  }
  if (const auto properties = values.find("properties"); properties != values.end()) {
    parse_properties(properties->second, line.number, header);
  }
  return header;
}

}  // namespace plesio::io
