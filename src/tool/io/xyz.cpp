#include "tool/io/xyz.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "tool/io/column_names.hpp"
#include "tool/io/error.hpp"
#include "tool/io/numbers.hpp"
#include "tool/io/xyz_header.hpp"

namespace plesio::io {
namespace {

using Words = std::vector<std::string_view>;

std::optional<Line> next_filled(LineReader& lines) {
  std::optional<Line> line = lines.next();
  while (line && trim(line->text).empty()) line = lines.next();
  return line;
}

void read_atom(const Line& line, const Words& words, std::size_t first_column,
               std::vector<double>& positions) {
  for (std::size_t c = first_column; c < first_column + 3; ++c) {
    const auto value = parse_real<double>(words[c]);
    if (!value)
      fail_at_line(line.number, "column ", c + 1, " is ", quote(words[c]), ", not a number");
    positions.push_back(*value);
  }
}

/// Only the count of another frame may follow: anything else means that this one's is wrong.
void check_rest(LineReader& lines, std::size_t atoms, Structure& structure) {
  const std::optional<Line> line = next_filled(lines);
  if (!line) return;
  if (!parse_count(trim(line->text))) {
    fail_at_line(line->number, "the frame should end after ", counted(atoms, "atom"),
                 ", but it goes on with ", quote(line->text));
  }
  structure.points.notes.emplace_back("read the first frame only");
}

/// Whether the next lines, as far as there are any, are each an atomic number and three words.
bool has_numbered_atoms(LineReader lines, std::size_t atoms) {
  constexpr std::size_t heaviest = 118;
  Words words;
  for (auto line = next_filled(lines); line && atoms > 0; line = next_filled(lines), --atoms) {
    split_words(line->text, words);
    if (words.size() != 4 || parse_count(words[0]).value_or(heaviest + 1) > heaviest) return false;
  }
  return true;
}

/// A count may also stand above columns of text, where the next line is a header or a first row.
bool begins_columns(const Line& line, std::size_t width, bool has_symbol) {
  Words words;
  split_words(comment_text(line.text).value_or(line.text), words);
  const auto is_real = [](std::string_view word) { return parse_real<double>(word).has_value(); };
  if (words.size() != width) return false;
  return names_axes(words) || (!has_symbol && std::ranges::all_of(words, is_real));
}

}  // namespace

bool begins_as_xyz(std::string_view text) {
  LineReader lines(text);
  const auto atoms = parse_count(trim(next_filled(lines).value_or(Line{}).text));
  const std::optional<Line> comment = lines.next();
  if (!atoms || !comment) return false;
  if (mentions_xyz_keys(comment->text)) return true;
  Words words;
  split_words(LineReader(lines).next().value_or(Line{}).text, words);
  if (words.size() < 4 || !parse_real<double>(words[1])) return false;
  const bool has_symbol = !parse_real<double>(words[0]);
  if (begins_columns(*comment, words.size(), has_symbol)) return false;
  return has_symbol || has_numbered_atoms(lines, *atoms);
}

bool is_xyz(std::string_view text) {
  constexpr std::size_t lines_searched = 20;
  LineReader lines(text);
  for (auto line = lines.next(); line && line->number <= lines_searched; line = lines.next()) {
    if (mentions_xyz_keys(line->text)) return true;
  }
  return begins_as_xyz(text);
}

Structure parse_xyz(std::string_view text) {
  LineReader lines(text);
  const Line first = next_filled(lines).value_or(Line{"", 1});
  const std::optional<std::size_t> atoms = parse_count(trim(first.text));
  if (!atoms) {
    fail_at_line(first.number, "an XYZ file must begin with its number of atoms, not ",
                 quote(first.text));
  }
  const std::optional<Line> second = lines.next();
  if (!second) fail_at_line(first.number, "the file ends after the number of atoms");
  const XyzHeader header = parse_xyz_header(*second);

  std::vector<double> positions;
  std::optional<std::size_t> columns = header.columns;
  Words words;
  for (std::size_t atom = 0; atom < *atoms; ++atom) {
    const std::optional<Line> line = next_filled(lines);
    if (!line)
      fail_at_line(lines.lines_read(), "the file ends after ", atom, " of ", *atoms, " atoms");
    split_words(trim(line->text), words);
    if (!columns) columns = std::max(words.size(), header.position_column + 3);
    if (words.size() != *columns) {
      fail_at_line(line->number, "atom ", atom + 1, " of ", *atoms, " has ",
                   counted(words.size(), "column"), " where ", *columns, " are expected");
    }
    read_atom(*line, words, header.position_column, positions);
  }

  Structure structure{.points = {.rows = *atoms, .columns = 3, .values = std::move(positions)},
                      .periodic = header.periodic};
  if (header.lattice) structure.vectors = *header.lattice;
  check_rest(lines, *atoms, structure);
  return structure;
}

}  // namespace plesio::io
