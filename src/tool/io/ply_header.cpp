#include "tool/io/ply_header.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "tool/io/error.hpp"
#include "tool/io/numbers.hpp"

namespace plesio::io {
namespace {

using Kind = NumberType::Kind;
using Words = std::vector<std::string_view>;

struct TypeName {
  std::string_view classic;
  std::string_view sized;
  NumberType type;
};

// The 64-bit integers are not part of PLY 1.0, but point cloud programs write them.
constexpr std::array<TypeName, 10> type_names = {{
    {"char", "int8", {Kind::signed_integer, 1}},
    {"uchar", "uint8", {Kind::unsigned_integer, 1}},
    {"short", "int16", {Kind::signed_integer, 2}},
    {"ushort", "uint16", {Kind::unsigned_integer, 2}},
    {"int", "int32", {Kind::signed_integer, 4}},
    {"uint", "uint32", {Kind::unsigned_integer, 4}},
    {"", "int64", {Kind::signed_integer, 8}},
    {"", "uint64", {Kind::unsigned_integer, 8}},
    {"float", "float32", {Kind::real, 4}},
    {"double", "float64", {Kind::real, 8}},
}};

NumberType parse_type(std::string_view word, const Line& line) {
  for (const TypeName& name : type_names) {
    if (word == name.classic || word == name.sized) return name.type;
  }
  fail_at_line(line.number, quote(word), " is not a PLY type");
}

std::optional<std::endian> parse_format(const Words& words, const Line& line) {
  if (words.size() == 3 && parse_real<double>(words[2]) == 1.0) {
    if (words[1] == "ascii") return std::nullopt;
    if (words[1] == "binary_little_endian") return std::endian::little;
    if (words[1] == "binary_big_endian") return std::endian::big;
  }
  fail_at_line(line.number, quote(line.text),
               " is not ascii, binary_little_endian or binary_big_endian, version 1.0");
}

PlyElement parse_element(const Words& words, const Line& line) {
  const auto count = words.size() == 3 ? parse_count(words[2]) : std::nullopt;
  if (!count) fail_at_line(line.number, quote(line.text), " is not 'element NAME COUNT'");
  return {words[1], *count, line.number, {}};
}

PlyProperty parse_property(const Words& words, const Line& line) {
  if (words.size() == 3) return {words[2], parse_type(words[1], line), {}, {}};
  if (words.size() != 5 || words[1] != "list") {
    fail_at_line(line.number, quote(line.text),
                 " is not 'property TYPE NAME' or 'property list TYPE TYPE NAME'");
  }
  return {words[4], parse_type(words[3], line), parse_type(words[2], line), {}};
}

// The only item of that name, in any case, or null.
template <class Item>
Item* find_named(std::vector<Item>& items, std::string_view name, std::size_t line) {
  const auto matches = [&](const Item& item) { return lowercase(item.name) == name; };
  if (std::ranges::count_if(items, matches) > 1) {
    fail_at_line(line, quote(name), " is declared twice");
  }
  const auto found = std::ranges::find_if(items, matches);
  return found == items.end() ? nullptr : &*found;
}

void mark_coordinates(PlyHeader& header, std::size_t last_line) {
  PlyElement* const vertices = find_named(header.elements, "vertex", last_line);
  if (vertices == nullptr) fail_at_line(last_line, "the header has no 'element vertex'");
  header.vertex_count = vertices->count;

  for (const std::string_view name : {"x", "y", "z"}) {
    PlyProperty* const property = find_named(vertices->properties, name, vertices->line);
    if (property == nullptr && name == "z") break;
    if (property == nullptr || property->length_type) {
      fail_at_line(vertices->line, "the vertices have no scalar property ", quote(name));
    }
    property->axis = header.dimension++;
    if (!property->type.reads_as_float()) header.needs_double = true;
  }
}

}  // namespace

void mark_corners(PlyHeader& header, std::size_t last_line) {
  PlyElement* const faces = find_named(header.elements, "face", last_line);
  if (faces == nullptr || faces->count == 0) {
    const bool has_strips = find_named(header.elements, "tristrips", last_line) != nullptr;
    throw FormatError(has_strips ? "it has triangle strips but no faces; save it with faces"
                                 : "it has no faces, so it is a point cloud and not a mesh");
  }
  PlyProperty* corners = find_named(faces->properties, "vertex_indices", faces->line);
  if (corners == nullptr) corners = find_named(faces->properties, "vertex_index", faces->line);
  if (corners == nullptr || !corners->length_type) {
    fail_at_line(faces->line, "the faces have no list named 'vertex_indices'");
  }
  corners->holds_corners = true;
}

PlyHeader parse_ply_header(LineReader& lines) {
  PlyHeader header;
  bool has_format = false;
  Words words;

  lines.next();
  while (const auto line = lines.next()) {
    split_words(line->text, words);
    if (words.empty() || words[0] == "comment" || words[0] == "obj_info") continue;

    if (words[0] == "format" && !has_format) {
      header.byte_order = parse_format(words, *line);
      has_format = true;
    } else if (words[0] == "element") {
      header.elements.push_back(parse_element(words, *line));
    } else if (words[0] == "property" && !header.elements.empty()) {
      header.elements.back().properties.push_back(parse_property(words, *line));
    } else if (words[0] == "end_header" && words.size() == 1) {
      if (!has_format) fail_at_line(line->number, "the header has no 'format' line");
      mark_coordinates(header, line->number);
      // These take no space in the body, however many there are.
      std::erase_if(header.elements, [](const PlyElement& e) { return e.properties.empty(); });
      return header;
    } else {
      fail_at_line(line->number, quote(line->text), " does not belong here in a PLY header");
    }
  }
  fail_at_line(lines.lines_read(), "the file ends before 'end_header'");
}

}  // namespace plesio::io
