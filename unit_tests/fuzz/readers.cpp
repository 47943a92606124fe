#include "fuzz/readers.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>

#include <plesio/error.hpp>
#include "tool/io/encoding.hpp"
#include "tool/io/error.hpp"
#include "tool/io/fvecs.hpp"
#include "tool/io/npy.hpp"
#include "tool/io/other_formats.hpp"
#include "tool/io/ply.hpp"
#include "tool/io/text_columns.hpp"
#include "tool/io/xyz.hpp"
#include "vectors/files/images.hpp"

namespace plesio::fuzz {
namespace {

namespace files = detail::files;

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("broken promise: ") + promise);
}

void require_one_line(const std::string& text) {
  require(!text.empty() && io::printable(text) == text, "a message is one printable line");
}

template <io::PointTable (*Parse)(std::string_view)>
bool accepts_points(std::string_view bytes) {
  try {
    const io::PointTable table = Parse(bytes);
    const std::size_t values = table.values_as<double>().size();
    require(table.columns > 0, "points have a coordinate");
    require(values == table.rows * table.columns, "the values fill the table");
    require(values <= bytes.size(), "each value comes from the file");
    std::ranges::for_each(table.notes, require_one_line);
    return true;
  } catch (const io::FormatError& error) {
    require_one_line(error.what());
    return false;
  }
}

io::PointTable ply(std::string_view bytes) {
  if (!io::is_ply(bytes)) throw io::FormatError("not PLY");
  return io::parse_ply(bytes);
}

io::PointTable mesh(std::string_view bytes) {
  if (!io::is_ply(bytes)) throw io::FormatError("not PLY");
  const io::Mesh read = io::parse_ply_mesh(bytes);
  for (const std::size_t corner : read.triangles)
    require(corner < read.vertices.rows, "corners are vertices");
  return read.vertices;
}

io::PointTable npy(std::string_view bytes) {
  if (!io::is_npy(bytes)) throw io::FormatError("not .npy");
  return io::parse_npy(bytes);
}

io::PointTable text(std::string_view bytes) {
  const std::string decoded = io::to_utf8(std::string(bytes));
  io::refuse_other_format(decoded, "");
  try {
    return io::parse_text_columns(decoded, {});
  } catch (const io::FormatError& error) {
    // What a user would try next.
    require_one_line(error.what());
    return io::parse_text_columns(decoded, {.items = {{.first = 2, .last = 2}, {.name = "x"}}});
  }
}

io::PointTable xyz(std::string_view bytes) {
  if (!io::is_xyz(bytes)) throw io::FormatError("not XYZ");
  return io::parse_xyz(bytes).points;
}

// `load` copies an image to the device by these sizes, without looking again.
void check(const files::FlatImage& image) {
  require(std::ssize(image.floats) + std::ssize(image.halves) == image.size * image.dimensions,
          "the vectors are whole");
  require(image.ids.empty() || std::ssize(image.ids) == image.size, "each vector has an id");
}

void check(const files::IvfFlatImage& image) {
  check(image.flat);
  const std::int64_t lists = image.centroids.empty() ? 0 : image.list_count;
  require(std::ssize(image.centroids) == lists * image.flat.dimensions, "each list has a centroid");
  require(std::ssize(image.lists) == image.flat.size &&
              std::ranges::all_of(image.lists, [&](int list) { return list >= 0 && list < lists; }),
          "each vector has a list");
}

void check(const files::IvfImage& image) {
  const auto& [shape, terms, tables] = image;
  const std::int64_t size = std::ssize(tables.ids);
  const std::int64_t lists = tables.centroids.empty() ? 0 : shape.lists;
  const std::int64_t codewords = tables.centroids.empty() ? 0 : shape.codewords();
  require(std::ssize(tables.centroids) == lists * shape.dimensions, "each list has a centroid");
  require(std::ssize(tables.list_sizes) == lists, "each list has a size");
  require(std::ssize(tables.codebooks) == codewords * shape.dimensions, "the codebooks are whole");
  require(std::ssize(tables.codes) == size * shape.code_bytes(), "each vector has a code");
  require(std::ranges::all_of(tables.list_sizes, [](int length) { return length >= 0; }) &&
              std::accumulate(tables.list_sizes.begin(), tables.list_sizes.end(), 0LL) == size,
          "the lists hold every vector");
}

bool accepts_index(std::string_view bytes) {
  static const std::unique_ptr<std::FILE, detail::CloseFile> file(std::tmpfile());
  require(file != nullptr, "there is a temporary file");
  const int descriptor = ::fileno(file.get());
  require(::pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes) &&
              ::ftruncate(descriptor, std::ssize(bytes)) == 0,
          "the temporary file can be written");
  const std::string path = "/dev/fd/" + std::to_string(descriptor);
  try {
    std::visit([](const auto& image) { check(image); },
               files::read_image("load", path, index_kind(path)));
    return true;
  } catch (const Error& error) {
    require_one_line(error.what());
    return false;
  }
}

/// Mends the checksum, which would otherwise hide the checks that follow it.
bool accepts_sealed_index(std::string_view bytes) {
  std::string sealed(bytes.substr(0, std::max<std::size_t>(bytes.size(), 4) - 4));
  const std::uint32_t checksum = files::crc32(0, sealed.data(), sealed.size());
  sealed.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
  return accepts_index(sealed);
}

constexpr Reader all_readers[] = {
    {"ply", accepts_points<ply>},     {"mesh", accepts_points<mesh>},
    {"npy", accepts_points<npy>},     {"fvecs", accepts_points<io::parse_fvecs>},
    {"text", accepts_points<text>},   {"xyz", accepts_points<xyz>},
    {"plesio", accepts_sealed_index}, {"faiss", accepts_index}};

}  // namespace

std::span<const Reader> readers() {
  return all_readers;
}

}  // namespace plesio::fuzz
