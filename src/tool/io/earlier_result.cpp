#include "tool/io/earlier_result.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tool/io/error.hpp"
#include "tool/io/file.hpp"
#include "tool/io/lines.hpp"
#include "tool/io/npy.hpp"
#include "tool/io/npy_header.hpp"
#include "tool/io/numbers.hpp"

namespace plesio::io {
namespace {

using Kind = Output::Kind;
using Values = std::vector<double>;

constexpr std::size_t bytes_examined = std::size_t{1} << 20;

// The top of a table. Its last row may be cut short.
struct Top {
  std::size_t columns = 0;
  std::vector<Values> rows;
};

bool is_integral(Kind kind) {
  return kind == Kind::indices || kind == Kind::ids || kind == Kind::pairs || kind == Kind::labels;
}

// Each is nothing unless the bytes are laid out exactly as `write_tables` lays them out.

std::optional<Top> top_of_npy(std::string_view bytes, bool integral) {
  const NpyHeader header = parse_npy_header(bytes);
  const auto kind = integral ? NumberType::Kind::signed_integer : NumberType::Kind::real;
  const std::size_t size = header.type.size;
  if (header.shape.size() != 2 || size < 4 ||
      !bytes.starts_with(format_npy_header({kind, size}, header.shape[0], header.shape[1]))) {
    return std::nullopt;
  }
  Top top{.columns = header.shape[1]};
  for (bytes.remove_prefix(header.data_offset); bytes.size() >= size; bytes.remove_prefix(size)) {
    if (top.rows.empty() || top.rows.back().size() == top.columns) top.rows.emplace_back();
    top.rows.back().push_back(load_number(bytes, header.type, header.order));
  }
  return top;
}

std::optional<Top> top_of_csv(std::string_view text, bool integral) {
  if (text.size() == bytes_examined) text = text.substr(0, text.find_last_of(",\n"));
  if (text.find_first_not_of(integral ? "0123456789-,\n" : "0123456789-,\n.e+infa") !=
      std::string_view::npos) {
    return std::nullopt;
  }
  Top top;
  LineReader lines(text);
  while (const auto line = lines.next()) {
    Values& row = top.rows.emplace_back();
    for (std::string_view rest = line->text; !rest.empty();) {
      const std::string_view field = rest.substr(0, rest.find(','));
      const auto value = parse_real<double>(field);
      // The shortest digits never end a fraction with 0.
      const std::string_view digits = field.substr(0, field.find('e'));
      if (!value || (digits.ends_with('0') && digits.find('.') != std::string_view::npos)) {
        return std::nullopt;
      }
      row.push_back(*value);
      rest.remove_prefix(std::min(field.size() + 1, rest.size()));
    }
    top.columns = std::max(top.columns, row.size());
  }
  return top;
}

bool are_distinct(Values row) {
  std::erase(row, -1);
  std::ranges::sort(row);
  return std::ranges::adjacent_find(row) == row.end();
}

bool are_numbered_in_order(const Top& top) {
  double next = 0;
  for (const Values& row : top.rows) {
    if (row.size() != 1 || row[0] < -1 || row[0] > next) return false;
    next = std::max(next, row[0] + 1);
  }
  return true;
}

// The middles of equal bins from 0 on, each with a ratio and a count.
bool are_bins(const Top& top) {
  for (std::size_t bin = 0; bin < top.rows.size(); ++bin) {
    const Values& row = top.rows[bin];
    if (row.size() < 3 && bin + 1 == top.rows.size()) break;
    if (row.size() < 3 || row[0] != top.rows[0][0] * static_cast<double>(2 * bin + 1) ||
        row[2] != std::floor(row[2]) || (row[1] > 0) != (row[2] > 0)) {
      return false;
    }
  }
  return true;
}

// Integer coordinates look like indices, and eastings beside northings like ascending distances. So
// the values alone never suffice: the table must also have this run's width.
bool could_be_result(const Top& top, const Output& output) {
  const auto each_row = [&](const auto& holds) { return std::ranges::all_of(top.rows, holds); };
  const auto each_value = [&](const auto& holds) {
    return each_row([&](const Values& row) { return std::ranges::all_of(row, holds); });
  };
  if (each_row([](const Values& row) { return row.empty(); })) return true;
  if (top.columns != output.columns) return false;
  const auto is_distance = [](double x) { return x >= 0; };
  switch (output.kind) {
    case Kind::indices:
      return each_value([](double x) { return x >= -1; }) && each_row(are_distinct);
    case Kind::scores:
      return each_row(
          [](const Values& row) { return std::ranges::is_sorted(row, std::greater()); });
    case Kind::distances:
      return each_value(is_distance) &&
             each_row([](const Values& row) { return std::ranges::is_sorted(row); });
    case Kind::ball_distances: return each_value(is_distance);
    case Kind::labels: return are_numbered_in_order(top);
    case Kind::rdf: return are_bins(top);
    default: return true;
  }
}

}  // namespace

bool holds_earlier_result(const Output& output) {
  const std::string bytes = read_file(output.path, bytes_examined);
  const bool integral = is_integral(output.kind);
  try {
    const auto top = is_npy(bytes) ? top_of_npy(bytes, integral) : top_of_csv(bytes, integral);
    return top && could_be_result(*top, output);
  } catch (const FormatError&) {
    return false;
  }
}

}  // namespace plesio::io
