#include <algorithm>
#include <numeric>
#include <span>

#include "vectors/files/faiss_format.hpp"

namespace plesio::detail::files {
namespace {

using namespace faiss;

void write_header(Writer& file, uint32_t index_tag, const Header& header) {
  if (header.metric == Metric::cosine) {
    refuse(
        "Faiss has no cosine metric; save in Plesio's format, or index normalized vectors by "
        "inner_product");
  }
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
  const bool needs_map = !image.ids.empty();
  if (needs_map) write_header(file, id_map_tag, {image.dimensions, image.size, true, image.metric});
  if (image.storage == Storage::float16) {
    write_rows(file, widened(image.halves), image.dimensions, image.metric);
  } else {
    write_rows(file, image.floats, image.dimensions, image.metric);
  }
  if (needs_map) write_counted(file, image.ids);
}

/// What both kinds of inverted index begin with.
void write_coarse(Writer& file, uint32_t index_tag, const Header& header, int64_t lists,
                  const std::vector<float>& centroids) {
  write_header(file, index_tag, header);
  file.value<int64_t>(lists);
  file.value<int64_t>(/*default probes*/ 1);
  write_rows(file, centroids, header.dimensions, header.metric);
  file.value<std::uint8_t>(/*no direct map*/ 0);
  write_counted<int64_t>(file, {});
}

/// `write_list(first, size)` writes the codes and then the ids of one list.
template <class WriteList>
void write_lists(Writer& file, int64_t lists, int64_t code_bytes,
                 const std::vector<int32_t>& list_sizes, const WriteList& write_list) {
  file.value<uint32_t>(array_lists_tag);
  file.value<int64_t>(lists);
  file.value<int64_t>(code_bytes);
  const auto filled = std::ranges::count_if(list_sizes, [](int32_t n) { return n > 0; });
  const bool is_sparse = filled <= lists / 2;
  std::vector<int64_t> sizes;
  for (int64_t list = 0; list < std::ssize(list_sizes); ++list) {
    if (is_sparse && list_sizes[list] == 0) continue;
    if (is_sparse) sizes.push_back(list);
    sizes.push_back(list_sizes[list]);
  }
  file.value<uint32_t>(is_sparse ? sparse_sizes_tag : all_sizes_tag);
  write_counted(file, sizes);

  int64_t first = 0;
  for (const int64_t size : list_sizes) {
    write_list(first, size);
    first += size;
  }
}

void write(Writer& file, const IvfImage& image) {
  const IvfShape& shape = image.shape;
  const ivf::Tables& tables = image.tables;
  write_coarse(file, ivf_pq_tag,
               {shape.dimensions, std::ssize(tables.ids), !tables.centroids.empty(), shape.metric},
               shape.lists, tables.centroids);
  file.value<bool>(/*encodes residuals*/ true);
  for (const int field : {shape.code_bytes(), shape.dimensions, shape.subquantizers, shape.bits}) {
    file.value<int64_t>(field);
  }
  std::vector<float> codebooks = tables.codebooks;
  codebooks.resize(int64_t{shape.dimensions} * shape.codewords());
  write_counted(file, codebooks);
  const int64_t bytes = shape.code_bytes();
  write_lists(file, shape.lists, bytes, tables.list_sizes, [&](int64_t first, int64_t size) {
    file.values(tables.codes.data() + first * bytes, size * bytes);
    file.values(tables.ids.data() + first, size);
  });
}

void write(Writer& file, const IvfFlatImage& image) {
  const FlatImage& flat = image.flat;
  const int64_t dimensions = flat.dimensions;
  write_coarse(file, ivf_flat_tag, {dimensions, flat.size, !image.centroids.empty(), flat.metric},
               image.list_count, image.centroids);
  std::vector<int32_t> sizes(image.list_count);
  for (const int32_t list : image.lists) ++sizes[list];
  std::vector<int32_t> rows(flat.size);
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, {}, [&](int32_t row) { return image.lists[row]; });

  const std::vector<float> of_halves = widened(flat.halves);
  const float* values = (flat.storage == Storage::float16 ? of_halves : flat.floats).data();
  write_lists(file, image.list_count, dimensions * int64_t{sizeof(float)}, sizes,
              [&](int64_t first, int64_t size) {
                const auto own = std::span(rows).subspan(first, size);
                for (const int32_t row : own) file.values(values + row * dimensions, dimensions);
                for (const int32_t row : own)
                  file.value<int64_t>(flat.ids.empty() ? row : flat.ids[row]);
              });
}

}  // namespace

void write_faiss(Writer& file, const Image& image) {
  std::visit([&](const auto& index) { write(file, index); }, image);
}

}  // namespace plesio::detail::files
