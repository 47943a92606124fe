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
  return kind == Kind::indices || kind == Kind::ids || kind == Kind::pairs;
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

// Ids may repeat, and a ball's distances are in no order. Such rows say little, so they must also
// have this run's width or lie within its radius.
bool could_be_result(const Top& top, const Output& output) {
  const auto each_row = [&](const auto& holds) { return std::ranges::all_of(top.rows, holds); };
  const auto each_value = [&](const auto& holds) {
    return each_row([&](const Values& row) { return std::ranges::all_of(row, holds); });
  };
  const bool has_same_width = top.columns == output.columns;
  switch (output.kind) {
    case Kind::pairs: return top.rows.empty() || has_same_width;
    case Kind::ids: return has_same_width || each_row(are_distinct);
    case Kind::indices:
      return each_value([](double x) { return x >= -1; }) && each_row(are_distinct);
    case Kind::scores:
      return each_row(
          [](const Values& row) { return std::ranges::is_sorted(row, std::greater()); });
    default: break;
  }

  if (!each_value([](double x) { return x >= 0; })) return false;
  const bool is_padded = !each_value([](double x) { return std::isfinite(x); });
  if (is_padded || each_row([](const Values& row) { return std::ranges::is_sorted(row); })) {
    return true;
  }
  const double largest = output.radius * output.radius * (1 + 0x1p-20);
  return output.kind == Kind::ball_distances &&
         (has_same_width || each_value([&](double x) { return x <= largest; }));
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
