#include "tool/io/xyz.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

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

}  // namespace

bool is_xyz(std::string_view text) {
  constexpr std::size_t lines_searched = 20;
  LineReader lines(text);
  for (auto line = lines.next(); line && line->number <= lines_searched; line = lines.next()) {
    if (mentions_xyz_keys(line->text)) return true;
  }

  // Plain XYZ: a count, a comment, and an atom that begins with its element.
  lines = LineReader(text);
  const std::optional<Line> count = next_filled(lines);
  const std::optional<Line> comment = lines.next();
  const std::optional<Line> atom = lines.next();
  if (!count || !comment || !atom || !parse_count(trim(count->text))) return false;
  Words words;
  split_words(atom->text, words);
  return words.size() >= 4 && !parse_real<double>(words[0]) && parse_real<double>(words[1]);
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
