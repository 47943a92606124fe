// Plesio's own format, which docs/index-files.md defines. Every version must stay readable.
#include <algorithm>

#include "vectors/files/images.hpp"

namespace plesio::detail::files {
namespace {

constexpr uint32_t rest_of_magic = tag("SIO\n");
constexpr uint32_t format_version = 1;
constexpr const char* header = "the header";

// A choice is stored as its place in one of these, which may only grow at the end.
constexpr IndexKind kinds[] = {IndexKind::flat, IndexKind::ivf_pq, IndexKind::ivf_flat};
constexpr Metric metrics[] = {Metric::squared_l2, Metric::inner_product, Metric::cosine};
constexpr Storage storages[] = {Storage::float32, Storage::float16};
constexpr PrecomputedTerms term_choices[] = {PrecomputedTerms::automatic, PrecomputedTerms::always,
                                             PrecomputedTerms::never};
constexpr bool flags[] = {false, true};
constexpr bool reserved[] = {false};

template <class Choice, size_t Count>
Choice read_choice(Reader& file, const Choice (&choices)[Count], const char* name) {
  const auto number = file.value<uint32_t>(header);
  if (number >= Count) refuse("its ", name, " is ", number, ", which this Plesio does not know");
  return choices[number];
}

template <class Choice, size_t Count>
void write_choice(Writer& file, const Choice (&choices)[Count], Choice choice) {
  file.value<uint32_t>(static_cast<uint32_t>(std::ranges::find(choices, choice) - choices));
}

struct Common {
  Metric metric;
  int64_t dimensions;
  int64_t size;
  int64_t largest_id;
};

void write_header(Writer& file, IndexKind kind, const Common& common) {
  for (const uint32_t word : {plesio_tag, rest_of_magic, format_version})
    file.value<uint32_t>(word);
  write_choice(file, kinds, kind);
  write_choice(file, metrics, common.metric);
  file.value<uint32_t>(static_cast<uint32_t>(common.dimensions));
  file.value<int64_t>(common.size);
  file.value<int64_t>(common.largest_id);
}

FlatImage read_flat(Reader& file, const Common& common) {
  FlatImage image{.dimensions = common.dimensions,
                  .metric = common.metric,
                  .storage = read_choice(file, storages, "storage"),
                  .size = common.size,
                  .largest_id = common.largest_id};
  if (read_choice(file, flags, "flag for ids")) file.append(image.ids, image.size, 1, "the ids");
  if (image.storage == Storage::float16) {
    file.append(image.halves, image.size, image.dimensions, "the vectors");
  } else {
    file.append(image.floats, image.size, image.dimensions, "the vectors");
  }
  return image;
}

void write(Writer& file, const FlatImage& image, IndexKind kind = IndexKind::flat) {
  write_header(file, kind, {image.metric, image.dimensions, image.size, image.largest_id});
  write_choice(file, storages, image.storage);
  write_choice(file, flags, !image.ids.empty());
  file.values(image.ids);
  file.values(image.floats);
  file.values(image.halves);
}

IvfImage read_ivf(Reader& file, const Common& common) {
  const auto lists = file.value<uint32_t>(header);
  const auto subquantizers = file.value<uint32_t>(header);
  const auto bits = file.value<uint32_t>(header);
  IvfImage image{checked_shape(common.dimensions, lists, subquantizers, bits, common.metric),
                 read_choice(file, term_choices, "choice of precomputed terms")};
  const bool is_trained = read_choice(file, flags, "flag for training");
  read_choice(file, reserved, "reserved field");

  const IvfShape& shape = image.shape;
  ivf::Tables& tables = image.tables;
  tables.largest_id = common.largest_id;
  if (is_trained) {
    file.append(tables.ids, common.size, 1, "the ids");
    file.append(tables.centroids, shape.lists, shape.dimensions, "the centroids");
    file.append(tables.codebooks, shape.codewords(), shape.dimensions, "the codebooks");
    file.append(tables.list_sizes, shape.lists, 1, "the sizes of the lists");
    file.append(tables.codes, common.size, shape.code_bytes(), "the codes");
  }
  int64_t total = 0;
  for (const int32_t size : tables.list_sizes) total += static_cast<uint32_t>(size);
  if (total != common.size) {
    refuse("it is damaged: it has ", common.size, " vectors but its lists hold ", total);
  }
  return image;
}

void write(Writer& file, const IvfImage& image) {
  const auto& [shape, precomputed_terms, tables] = image;
  write_header(file, IndexKind::ivf_pq,
               {shape.metric, shape.dimensions, std::ssize(tables.ids), tables.largest_id});
  for (const int word : {shape.lists, shape.subquantizers, shape.bits}) file.value<int32_t>(word);
  write_choice(file, term_choices, precomputed_terms);
  write_choice(file, flags, !tables.centroids.empty());
  write_choice(file, reserved, false);
  file.values(tables.ids);
  file.values(tables.centroids);
  file.values(tables.codebooks);
  file.values(tables.list_sizes);
  file.values(tables.codes);
}

IvfFlatImage read_ivf_flat(Reader& file, const Common& common) {
  IvfFlatImage image{read_flat(file, common)};
  image.list_count =
      checked_lists(common.dimensions, file.value<uint32_t>("the lists"), common.size);
  if (read_choice(file, flags, "flag for training")) {
    file.append(image.centroids, image.list_count, common.dimensions, "the centroids");
    file.append(image.lists, common.size, 1, "the lists");
  } else if (common.size != 0) {
    refuse("it is damaged: it has ", common.size, " vectors but is not trained");
  }
  return image;
}

void write(Writer& file, const IvfFlatImage& image) {
  write(file, image.flat, IndexKind::ivf_flat);
  file.value<int32_t>(image.list_count);
  write_choice(file, flags, !image.centroids.empty());
  file.values(image.centroids);
  file.values(image.lists);
}

}  // namespace

IndexKind read_plesio_kind(Reader& file) {
  if (file.value<uint32_t>(header) != rest_of_magic) {
    refuse("its signature is damaged, as by a transfer in text mode");
  }
  if (const auto version = file.value<uint32_t>(header); version != format_version) {
    refuse("its format has version ", version, ", but this Plesio reads only version ",
           format_version);
  }
  return read_choice(file, kinds, "kind of index");
}

Image read_plesio(Reader& file) {
  const IndexKind kind = read_plesio_kind(file);
  const Common common{read_choice(file, metrics, "metric"), file.value<uint32_t>(header),
                      file.value<int64_t>(header), file.value<int64_t>(header)};
  check_size(common.dimensions, common.size);
  Image image = kind == IndexKind::flat     ? Image(read_flat(file, common))
                : kind == IndexKind::ivf_pq ? Image(read_ivf(file, common))
                                            : Image(read_ivf_flat(file, common));
  const uint32_t computed = file.checksum();
  if (file.value<uint32_t>("the checksum") != computed) {
    refuse("it is damaged: the checksum does not match the contents");
  }
  return image;
}

void write_plesio(Writer& file, const Image& image) {
  std::visit([&](const auto& index) { write(file, index); }, image);
  file.value<uint32_t>(file.checksum());
}

}  // namespace plesio::detail::files
