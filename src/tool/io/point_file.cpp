#include "tool/io/point_file.hpp"

#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tool/io/encoding.hpp"
#include "tool/io/error.hpp"
#include "tool/io/file.hpp"
#include "tool/io/fvecs.hpp"
#include "tool/io/npy.hpp"
#include "tool/io/other_formats.hpp"
#include "tool/io/ply.hpp"
#include "tool/io/strings.hpp"
#include "tool/io/text_columns.hpp"
#include "tool/io/xyz.hpp"

namespace plesio::io {
namespace {

PointTable select_columns(PointTable array, const ColumnChoice& choice) {
  array.source.width = array.columns;
  if (choice.items.empty()) return array;
  const std::vector<std::size_t> columns = chosen_columns(choice, array.columns, {});
  std::visit(
      [&](auto& values) {
        std::remove_reference_t<decltype(values)> kept;
        kept.reserve(array.rows * columns.size());
        for (std::size_t at = 0; at < values.size(); at += array.columns) {
          for (const std::size_t column : columns) kept.push_back(values[at + column]);
        }
        values = std::move(kept);
      },
      array.values);
  array.columns = columns.size();
  return array;
}

void refuse_choice(std::string_view format, const ColumnChoice& choice) {
  if (choice.items.empty()) return;
  throw FormatError(concat(format, " says itself where its coordinates are, so ", choice.option,
                           " can only be all"));
}

Structure read_xyz(std::string_view text, const ColumnChoice& choice, bool with_cell) {
  Structure structure = parse_xyz(text);
  refuse_choice("an XYZ file", choice);
  if (with_cell) return structure;
  if (structure.periodic != Structure{}.periodic) {
    throw FormatError(
        "the structure is periodic, and only 'plesio pairs', 'plesio cluster' and 'plesio rdf' "
        "read its cell");
  }
  structure.points.notes.emplace_back("read as XYZ, without the column of elements");
  return structure;
}

Structure parse(std::string bytes, std::string_view extension, const ColumnChoice& choice,
                bool with_cell) {
  if (bytes.empty()) throw FormatError("the file is empty");
  if (is_npy(bytes)) return {select_columns(parse_npy(bytes), choice)};
  if (extension == ".fvecs") return {select_columns(parse_fvecs(bytes), choice)};
  if (bytes.starts_with("\x1f\x8b")) throw FormatError("this is a gzip archive; unpack it first");
  if (bytes.starts_with("PK\x03\x04")) {
    throw FormatError("this is a zip archive, such as .npz or .xlsx; save it as .npy or .csv");
  }

  bytes = to_utf8(std::move(bytes));
  if (is_ply(bytes)) {
    refuse_choice("a PLY file", choice);
    return {parse_ply(bytes)};
  }

  // A damaged header must not pass for a title above columns of text.
  if (extension == ".ply") throw FormatError("line 1: a PLY file must begin with 'ply'");
  if (extension == ".npy") throw FormatError("byte 0: a .npy file must begin with '\\x93NUMPY'");
  if (begins_as_xyz(bytes)) return read_xyz(bytes, choice, with_cell);
  refuse_other_format(bytes, extension);
  if (with_cell && is_xyz(bytes)) return read_xyz(bytes, choice, with_cell);
  return {parse_text_columns(bytes, choice)};
}

/// Returns `parser(bytes)`, and names the file in what that throws.
template <class Parser>
auto read_with(const std::filesystem::path& path, const Parser& parser) {
  try {
    return parser(read_file(path));
  } catch (const FormatError& error) {
    throw FileError(path, error.what());
  } catch (const std::bad_alloc&) {
    throw FileError(path, "there is not enough memory to read it");
  }
}

Structure read(const std::filesystem::path& path, const ColumnChoice& choice, bool with_cell) {
  return read_with(path, [&](std::string bytes) {
    return parse(std::move(bytes), lowercase(path.extension().string()), choice, with_cell);
  });
}

}  // namespace

Mesh read_mesh(const std::filesystem::path& path) {
  return read_with(path, [](std::string bytes) {
    if (bytes.empty()) throw FormatError("the file is empty");
    bytes = to_utf8(std::move(bytes));
    if (!is_ply(bytes))
      throw FormatError("line 1: a mesh must be a PLY file, which begins with 'ply'");
    return parse_ply_mesh(bytes);
  });
}

PointTable read_points(const std::filesystem::path& path, const ColumnChoice& choice) {
  return read(path, choice, /*with_cell=*/false).points;
}

Structure read_structure(const std::filesystem::path& path, const ColumnChoice& choice) {
  return read(path, choice, /*with_cell=*/true);
}

}  // namespace plesio::io
