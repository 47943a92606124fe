#include "tool/io/ply.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <limits>
#include <span>
#include <string>
#include <utility>

#include "tool/io/error.hpp"
#include "tool/io/numbers.hpp"
#include "tool/io/ply_header.hpp"

namespace plesio::io {
namespace {

using Point = std::array<double, 3>;

std::string row_name(const PlyElement& element, std::size_t row) {
  return concat(quote(element.name), ' ', row + 1, " of ", element.count);
}

/// The corners of the faces so far.
struct Faces {
  /// Returns false unless the number is that of a vertex.
  bool add(double corner) {
    const bool exists =
        corner >= 0 && corner < static_cast<double>(vertices) && corner == std::trunc(corner);
    if (exists) polygons.corners.push_back(static_cast<std::int32_t>(corner));
    return exists;
  }

  std::string complaint(const PlyElement& element, std::size_t row,
                        const std::string& corner) const {
    return concat(row_name(element, row), " has the corner ", corner, ", but the ", vertices,
                  " vertices count from 0");
  }

  void end() { polygons.ends.push_back(polygons.corners.size()); }

  std::size_t vertices;
  Polygons polygons = {};
};

// One row per line.
class AsciiBody {
 public:
  explicit AsciiBody(LineReader lines) : lines_(lines) {}

  // Each value takes a character and a separator, but for the very last.
  std::size_t most_rows(const PlyElement& element) const {
    return (lines_.rest().size() + 1) / (2 * element.properties.size());
  }

  Point read_row(const PlyElement& element, std::size_t row, Faces& faces) {
    if (!next_line()) fail("the file ends before ", row_name(element, row));

    Point point{};
    std::size_t used = 0;
    for (const PlyProperty& property : element.properties) {
      if (used == words_.size()) fail(row_name(element, row), " lacks ", quote(property.name));
      const std::string_view word = words_[used++];
      if (property.axis) point[*property.axis] = coordinate(word, property.type);
      if (property.length_type) {
        const auto length = parse_count(word);
        if (!length || *length > words_.size() - used) {
          fail(row_name(element, row), " has a list of length ", quote(word), ", followed by ",
               counted(words_.size() - used, "value"));
        }
        if (property.holds_corners) {
          for (const std::string_view corner : std::span(words_).subspan(used, *length)) {
            if (!faces.add(parse_real<double>(corner).value_or(-1)))
              fail(faces.complaint(element, row, quote(corner)));
          }
          faces.end();
        }
        used += *length;
      }
    }
    if (used < words_.size()) {
      fail(row_name(element, row), " has ", words_.size(), " values, but the header declares ",
           used);
    }
    return point;
  }

  void expect_end() {
    if (next_line()) fail("the file has more rows than its header declares");
  }

 private:
  bool next_line() {
    while (const auto line = lines_.next()) {
      split_words(line->text, words_);
      if (!words_.empty()) return true;
    }
    return false;
  }

  // A float is rounded once, straight from its digits, to equal what a binary file would hold.
  double coordinate(std::string_view word, NumberType type) const {
    if (type.reads_as_float()) {
      if (const auto value = parse_real<float>(word)) return *value;
      fail(quote(word), " is not a float");
    }
    if (const auto value = parse_real<double>(word)) return *value;
    fail(quote(word), " is not a number");
  }

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... cause) const {
    fail_at_line(lines_.lines_read(), cause...);
  }

  LineReader lines_;
  std::vector<std::string_view> words_;
};

class BinaryBody {
 public:
  BinaryBody(std::string_view rest, std::size_t file_size, std::endian order)
      : rest_(rest), file_size_(file_size), order_(order) {}

  std::size_t most_rows(const PlyElement& element) const {
    std::size_t shortest_row = 0;
    for (const PlyProperty& property : element.properties) {
      shortest_row += property.length_type.value_or(property.type).size;
    }
    return rest_.size() / std::max<std::size_t>(shortest_row, 1);
  }

  Point read_row(const PlyElement& element, std::size_t row, Faces& faces) {
    const auto take = [&](std::size_t size) {
      if (size > rest_.size()) {
        fail_at_byte(file_size_, "the file ends inside ", row_name(element, row));
      }
      const std::string_view bytes = rest_.substr(0, size);
      rest_.remove_prefix(size);
      return bytes;
    };

    Point point{};
    for (const PlyProperty& property : element.properties) {
      if (const auto& length_type = property.length_type) {
        const std::size_t at = offset();
        const double length = load_number(take(length_type->size), *length_type, order_);
        if (length < 0 || length > static_cast<double>(file_size_) ||
            length != std::trunc(length)) {
          fail_at_byte(at, row_name(element, row), " has a list of impossible length ", length);
        }
        const std::string_view list = take(static_cast<std::size_t>(length) * property.type.size);
        if (!property.holds_corners) continue;
        for (std::size_t item = 0; item < list.size(); item += property.type.size) {
          const double corner = load_number(list.substr(item), property.type, order_);
          if (!faces.add(corner))
            fail_at_byte(at, faces.complaint(element, row, concat(std::setprecision(17), corner)));
        }
        faces.end();
      } else {
        const std::string_view bytes = take(property.type.size);
        if (property.axis) point[*property.axis] = load_coordinate(bytes, property.type, order_);
      }
    }
    return point;
  }

  // Some writers end a binary body with a newline.
  void expect_end() const {
    if (rest_.empty() || rest_ == "\n" || rest_ == "\r\n") return;
    fail_at_byte(offset(), "the file holds ", counted(rest_.size(), "byte"),
                 " more than its header declares");
  }

 private:
  std::size_t offset() const { return file_size_ - rest_.size(); }

  std::string_view rest_;
  std::size_t file_size_;
  std::endian order_;
};

template <class Scalar, class Body>
std::vector<Scalar> read_coordinates(const PlyHeader& header, Body& body, Faces& faces) {
  std::vector<Scalar> values;
  for (const PlyElement& element : header.elements) {
    if (const std::size_t most = body.most_rows(element); element.count > most) {
      fail_at_line(element.line, "the header declares ", counted(element.count, "row"), " of ",
                   quote(element.name), ", but the file has room for at most ", most);
    }
    const std::size_t kept = lowercase(element.name) == "vertex" ? header.dimension : 0;
    values.reserve(element.count * kept);
    for (std::size_t row = 0; row < element.count; ++row) {
      const Point point = body.read_row(element, row, faces);
      for (std::size_t axis = 0; axis < kept; ++axis) {
        values.push_back(static_cast<Scalar>(point[axis]));
      }
    }
  }
  body.expect_end();
  return values;
}

template <class Body>
PointTable read_table(const PlyHeader& header, Body body, Faces& faces) {
  PointTable table;
  table.rows = header.vertex_count;
  table.columns = header.dimension;
  if (header.needs_double) {
    table.values = read_coordinates<double>(header, body, faces);
  } else {
    table.values = read_coordinates<float>(header, body, faces);
  }
  return table;
}

Mesh parse(std::string_view bytes, bool with_faces) {
  LineReader lines(bytes);
  PlyHeader header = parse_ply_header(lines);
  if (with_faces) mark_corners(header, lines.lines_read());
  Faces faces{std::min<std::size_t>(header.vertex_count, std::numeric_limits<std::int32_t>::max())};
  PointTable vertices =
      header.byte_order
          ? read_table(header, BinaryBody(lines.rest(), bytes.size(), *header.byte_order), faces)
          : read_table(header, AsciiBody(lines), faces);
  return triangulate(std::move(vertices), faces.polygons);
}

}  // namespace

bool is_ply(std::string_view bytes) {
  const auto first = LineReader(bytes).next();
  return first && trim(first->text).size() == 3 && lowercase(trim(first->text)) == "ply";
}

PointTable parse_ply(std::string_view bytes) {
  return parse(bytes, /*with_faces=*/false).vertices;
}

Mesh parse_ply_mesh(std::string_view bytes) {
  return parse(bytes, /*with_faces=*/true);
}

}  // namespace plesio::io
