#include <algorithm>

#include "vectors/files/faiss_format.hpp"

namespace plesio::detail::files {
namespace {

using namespace faiss;

void write_header(Writer& file, uint32_t index_tag, const Header& header) {
  constexpr int64_t unused = 1 << 20;
  file.value<uint32_t>(index_tag);
  file.value<int32_t>(static_cast<int32_t>(header.dimensions));
  for (const int64_t field : {header.size, unused, unused}) file.value<int64_t>(field);
  file.value<bool>(header.is_trained);
  file.value<int32_t>(header.metric == Metric::squared_l2 ? l2_metric : inner_product_metric);
}

template <class T>
void write_counted(Writer& file, const std::vector<T>& values) {
  file.value<uint64_t>(values.size());
  file.values(values);
}

void write_rows(Writer& file, const std::vector<float>& rows, int64_t dimensions, Metric metric) {
  write_header(file, metric == Metric::squared_l2 ? flat_l2_tag : flat_inner_product_tag,
               {dimensions, std::ssize(rows) / dimensions, true, metric});
  write_counted(file, rows);
}

void write(Writer& file, const FlatImage& image) {
  if (image.metric == Metric::cosine) {
    refuse(
        "Faiss has no cosine metric; save in Plesio's format, or index normalized vectors by "
        "inner_product");
  }
  const bool needs_map = !image.ids.empty();
  if (needs_map) write_header(file, id_map_tag, {image.dimensions, image.size, true, image.metric});
  if (image.storage == Storage::float16) {
    write_rows(file, widened(image.halves), image.dimensions, image.metric);
  } else {
    write_rows(file, image.floats, image.dimensions, image.metric);
  }
  if (needs_map) write_counted(file, image.ids);
}

void write_lists(Writer& file, const IvfShape& shape, const ivf::Tables& tables) {
  file.value<uint32_t>(array_lists_tag);
  file.value<int64_t>(shape.lists);
  file.value<int64_t>(shape.code_bytes());
  const auto filled = std::ranges::count_if(tables.list_sizes, [](int32_t n) { return n > 0; });
  const bool is_sparse = filled <= shape.lists / 2;
  std::vector<int64_t> sizes;
  for (int64_t list = 0; list < std::ssize(tables.list_sizes); ++list) {
    if (is_sparse && tables.list_sizes[list] == 0) continue;
    if (is_sparse) sizes.push_back(list);
    sizes.push_back(tables.list_sizes[list]);
  }
  file.value<uint32_t>(is_sparse ? sparse_sizes_tag : all_sizes_tag);
  write_counted(file, sizes);

  int64_t first = 0;
  for (const int64_t size : tables.list_sizes) {
    file.values(tables.codes.data() + first * shape.code_bytes(), size * shape.code_bytes());
    file.values(tables.ids.data() + first, size);
    first += size;
  }
}

void write(Writer& file, const IvfImage& image) {
  const IvfShape& shape = image.shape;
  const ivf::Tables& tables = image.tables;
  const bool is_trained = !tables.centroids.empty();
  write_header(file, ivf_pq_tag,
               {shape.dimensions, std::ssize(tables.ids), is_trained, shape.metric});
  file.value<int64_t>(shape.lists);
  file.value<int64_t>(/*default probes*/ 1);
  write_rows(file, tables.centroids, shape.dimensions, shape.metric);
  file.value<std::uint8_t>(/*no direct map*/ 0);
  write_counted<int64_t>(file, {});
  file.value<bool>(/*encodes residuals*/ true);
  for (const int field : {shape.code_bytes(), shape.dimensions, shape.subquantizers, shape.bits}) {
    file.value<int64_t>(field);
  }
  std::vector<float> codebooks = tables.codebooks;
  codebooks.resize(int64_t{shape.dimensions} * shape.codewords());
  write_counted(file, codebooks);
  write_lists(file, shape, tables);
}

}  // namespace

void write_faiss(Writer& file, const Image& image) {
  std::visit([&](const auto& index) { write(file, index); }, image);
}

}  // namespace plesio::detail::files
