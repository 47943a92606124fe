#include "tool/io/text_sample.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "tool/io/column_names.hpp"
#include "tool/io/lines.hpp"

namespace plesio::io {

std::vector<Row> sample_rows(std::string_view text, char separator) {
  constexpr std::size_t sample_size = 200;
  std::vector<Row> rows;
  std::size_t sampled = 0;
  LineReader lines(text);
  for (auto line = lines.next(); line && sampled < sample_size; line = lines.next()) {
    const auto comment = comment_text(line->text);
    Row row{line->number, comment.has_value(), {}, 0, 0};
    if (!split_fields(comment.value_or(line->text), separator, row.fields)) {
      row.fields.push_back(line->text);
    }
    row.slots = separator == blanks ? filled_width(row.fields) : row.fields.size();
    row.fields.resize(filled_width(row.fields));
    if (row.fields.empty()) continue;
    if (!row.is_comment) {
      ++sampled;
      for (const std::string_view field : row.fields) {
        if (is_number(field, separator) || is_placeholder(field)) ++row.numbers;
      }
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

// Rows vote with their numbers, so that a few rows of data outweigh many of metadata.
std::size_t usual_width(Rows rows) {
  std::map<std::size_t, std::size_t> votes;
  for (const Row& row : rows) votes[row.fields.size()] += row.numbers;
  const auto winner = std::ranges::max_element(votes, {}, [](auto vote) { return vote.second; });
  return winner == votes.end() || winner->second == 0 ? 0 : winner->first;
}

std::optional<std::size_t> find_axis_names(Rows rows, std::size_t width) {
  for (std::size_t i = 0; i < rows.size() && 2 * rows[i].numbers <= width; ++i) {
    if (!rows[i].is_comment && rows[i].numbers == 0 && names_axes(rows[i].fields)) return i;
  }
  return std::nullopt;
}

char find_separator(std::string_view text) {
  char best = blanks;
  std::size_t most = 0;
  // The order settles ties: "1,5;2,5" is two columns, and a tab, unlike blanks, keeps empty fields.
  for (const char separator : {';', '\t', ',', blanks}) {
    const std::vector<Row> rows = sample_rows(text, separator);
    const std::size_t width = usual_width(rows);
    if (width < 2 && separator != blanks) continue;
    if (find_axis_names(rows, width) && separator != blanks) return separator;

    std::size_t numbers = 0;
    for (const Row& row : rows) numbers += row.numbers;
    if (numbers > most) {
      best = separator;
      most = numbers;
    }
  }
  return best;
}

}  // namespace plesio::io
