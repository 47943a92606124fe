#include "vectors/files/images.hpp"

#include <algorithm>
#include <new>

#include "runtime/arrays.hpp"
#include "runtime/errors.hpp"
#include "vectors/ivf_flat/ivf_flat.hpp"

namespace plesio::detail::files {
namespace {

template <class Body>
auto naming(const char* call, const Path& path, const Body& body) {
  try {
    return body();
  } catch (const Refusal& refusal) {
    fail(call, path.string(), ": ", refusal.what());
  } catch (const std::bad_alloc&) {
    fail(call, path.string(), ": out of memory on the host");
  }
}

IndexKind read_kind(const Path& path) {
  Reader file(path);
  const auto first = file.value<uint32_t>("the header");
  return first == plesio_tag ? read_plesio_kind(file) : read_faiss_kind(file, first);
}

template <class Value>
void check_finite(const std::vector<Value>& values, int64_t columns, const char* noun) {
  const auto bad =
      std::ranges::find_if(values, [](Value value) { return !is_finite(vectors::widen(value)); });
  if (bad == values.end()) return;
  refuse(noun, " ", (bad - values.begin()) / columns, " has a NaN or infinite component");
}

void check_lengths(const std::vector<float>& values, int columns, const char* noun) {
  for (int64_t first = 0; first < std::ssize(values); first += columns) {
    double length = 0;
    for (int c = 0; c < columns; ++c) length += square<double>(values[first + c]);
    if (length > 0x1p124) refuse(noun, " ", first / columns, " is longer than 2^62");
  }
}

void check_ids(const std::vector<int64_t>& ids, int64_t largest_id) {
  if (largest_id < -1) refuse("its largest id is given as ", largest_id);
  for (const int64_t id : ids) {
    if (id == -1) refuse("it holds the id -1, which pads results");
    if (id > largest_id) refuse("it holds the id ", id, " but gives the largest as ", largest_id);
  }
}

void check(const FlatImage& image) {
  check_finite(image.floats, image.dimensions, "vector");
  check_finite(image.halves, image.dimensions, "vector");
  check_ids(image.ids, image.largest_id);
  if (image.ids.empty() && image.size > 0) check_ids({image.size - 1}, image.largest_id);
}

void check(const IvfImage& image) {
  const ivf::Tables& tables = image.tables;
  const int dimensions = image.shape.dimensions;
  check_finite(tables.centroids, dimensions, "centroid");
  check_finite(tables.codebooks, image.shape.width(), "codeword");
  check_ids(tables.ids, tables.largest_id);
  // Every vector that `add` accepts must have a finite distance to some centroid and codeword.
  check_lengths(tables.centroids, dimensions, "centroid");
  check_lengths(tables.codebooks, image.shape.width(), "codeword");
}

void check(const IvfFlatImage& image) {
  const auto dimensions = static_cast<int>(image.flat.dimensions);
  check(image.flat);
  check_finite(image.centroids, dimensions, "centroid");
  check_lengths(image.centroids, dimensions, "centroid");
  for (const int32_t list : image.lists) {
    if (list >= 0 && list < image.list_count) continue;
    refuse("it is damaged: it has ", image.list_count, " lists but a vector in list ", list);
  }
}

}  // namespace

Image read_image(const char* call, const Path& path, IndexKind wanted) {
  return naming(call, path, [&] {
    const auto require_kind = [&](IndexKind kind) {
      if (kind == wanted) return;
      constexpr const char* advice[] = {"a flat index; use FlatIndex",
                                        "an IVF-PQ index; use IvfPqIndex",
                                        "an IVF-Flat index; use IvfFlatIndex"};
      refuse("it holds ", advice[static_cast<int>(kind)], "::load");
    };
    require_kind(read_kind(path));
    Reader file(path);
    const auto first = file.value<uint32_t>("the header");
    Image image = first == plesio_tag ? read_plesio(file) : read_faiss(file, first);
    file.require_end();
    // The file may have been replaced in between.
    require_kind(static_cast<IndexKind>(image.index()));
    std::visit([](const auto& index) { check(index); }, image);
    return image;
  });
}

void write_image(const char* call, const Path& path, FileFormat format, const Image& image) {
  naming(call, path, [&] {
    Writer file(path);
    format == FileFormat::faiss ? write_faiss(file, image) : write_plesio(file, image);
    file.commit();
  });
}

std::vector<float> widened(const std::vector<Half>& halves) {
  std::vector<float> floats(halves.size());
  std::ranges::transform(halves, floats.begin(), vectors::widen<Half>);
  return floats;
}

void check_size(int64_t dimensions, int64_t size) {
  if (dimensions < 1 || dimensions > 1 << 28) {
    refuse("it has ", dimensions, " dimensions; an index has from 1 to ", 1 << 28);
  }
  if (size < 0 || size > max_rows) {
    refuse("it has ", size, " vectors; an index has from 0 to ", max_rows);
  }
}

int32_t checked_lists(int64_t dimensions, int64_t lists, int64_t size) {
  constexpr const char* verdict = "its IVF-Flat index is not supported";
  if (size > ivf::most_listed_rows)
    refuse(verdict, ": it has ", size, " vectors; at most ", ivf::most_listed_rows, " are allowed");
  try {
    ivf::check_lists(verdict, dimensions, lists);
  } catch (const Error& error) {
    refuse(error.what());
  }
  return static_cast<int32_t>(lists);
}

IvfShape checked_shape(int64_t dimensions, int64_t lists, int64_t subquantizers, int64_t bits,
                       Metric metric) {
  const auto narrow_bits = static_cast<int>(clamp<int64_t>(bits, -1, largest<int>));
  try {
    ivf::check_shape("its IVF-PQ index is not supported", dimensions, lists, subquantizers,
                     {.bits = narrow_bits, .metric = metric});
  } catch (const Error& error) {
    refuse(error.what());
  }
  return {static_cast<int>(dimensions), static_cast<int>(lists), static_cast<int>(subquantizers),
          narrow_bits, metric};
}

}  // namespace plesio::detail::files

namespace plesio {

IndexKind index_kind(const std::filesystem::path& path) {
  return detail::files::naming("plesio::index_kind", path,
                               [&] { return detail::files::read_kind(path); });
}

}  // namespace plesio
