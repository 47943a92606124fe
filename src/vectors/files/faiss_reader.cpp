#include <algorithm>
#include <cctype>

#include "vectors/files/faiss_format.hpp"

namespace plesio::detail::files {
namespace {

using namespace faiss;

constexpr const char* in_header = "a header";

bool is_flat(uint32_t index_tag) {
  return index_tag == flat_l2_tag || index_tag == flat_inner_product_tag;
}

bool is_id_map(uint32_t index_tag) {
  return index_tag == id_map_tag || index_tag == reversible_id_map_tag;
}

/// With '?' for what is neither a letter nor a digit.
std::string letters_of(uint32_t some_tag) {
  std::string letters;
  for (int i = 0; i < 4; ++i, some_tag >>= 8) {
    const auto byte = static_cast<unsigned char>(some_tag);
    letters += byte < 0x80 && std::isalnum(byte) != 0 ? static_cast<char>(byte) : '?';
  }
  return letters;
}

IndexKind kind_of(uint32_t index_tag) {
  if (is_flat(index_tag)) return IndexKind::flat;
  if (index_tag == ivf_pq_tag) return IndexKind::ivf_pq;
  if (index_tag == ivf_flat_tag) return IndexKind::ivf_flat;
  const std::string letters = letters_of(index_tag);
  if (letters[0] != 'I' || letters.find('?') != std::string::npos) {
    refuse("it is not an index file of Plesio or Faiss");
  }
  refuse("it holds a Faiss index of type ", letters,
         "; Plesio reads IndexFlatL2, IndexFlatIP, IndexIVFFlat and IndexIVFPQ, bare or in an "
         "IndexIDMap");
}

void require_equal(int64_t found, int64_t expected, const char* what) {
  if (found != expected) refuse("it is inconsistent: ", what, " is ", found, ", not ", expected);
}

void read_expected(Reader& file, int64_t expected, const char* what) {
  require_equal(file.value<int64_t>(what), expected, what);
}

Header read_header(Reader& file) {
  Header header{file.value<int32_t>(in_header), file.value<int64_t>(in_header)};
  file.skip(2, sizeof(int64_t), in_header);
  header.is_trained = file.value<std::uint8_t>(in_header) != 0;
  const auto metric = file.value<int32_t>(in_header);
  if (metric != l2_metric && metric != inner_product_metric) {
    refuse("it uses Faiss's metric ", metric, "; Plesio reads only L2 and inner product");
  }
  header.metric = metric == l2_metric ? Metric::squared_l2 : Metric::inner_product;
  check_size(header.dimensions, header.size);
  return header;
}

FlatImage read_flat(Reader& file) {
  const Header header = read_header(file);
  FlatImage image{.dimensions = header.dimensions,
                  .metric = header.metric,
                  .size = header.size,
                  .largest_id = header.size - 1};
  read_expected(file, header.size * header.dimensions, "the number of components");
  file.append(image.floats, header.size, header.dimensions, "the vectors");
  return image;
}

std::vector<float> read_centroids(Reader& file, const Header& header, int64_t lists) {
  const auto index_tag = file.value<uint32_t>(in_header);
  if (!is_flat(index_tag)) {
    refuse("its coarse quantizer has type ", letters_of(index_tag),
           "; Plesio reads only flat ones");
  }
  FlatImage centroids = read_flat(file);
  if (centroids.metric != header.metric) {
    refuse("its coarse quantizer has another metric than the index; Plesio needs the same in both");
  }
  require_equal(centroids.dimensions, header.dimensions, "the dimension of the centroids");
  if (header.is_trained) require_equal(centroids.size, lists, "the number of centroids");
  if (!header.is_trained && centroids.size > 0) {
    refuse(
        "it has centroids but is not trained; train it in Faiss, or give its centroids to train");
  }
  return std::move(centroids.floats);
}

/// Faiss's map from ids to places, which Plesio does without.
void skip_direct_map(Reader& file) {
  constexpr const char* what = "the direct map";
  constexpr int hash_table = 2;
  const int type = file.value<std::uint8_t>(what);
  file.skip(file.value<uint64_t>(what), sizeof(int64_t), what);
  if (type == hash_table) file.skip(file.value<uint64_t>(what), 2 * sizeof(int64_t), what);
}

/// `sizes` has an entry for each list, or none if the index is untrained.
void read_list_sizes(Reader& file, int64_t total, std::vector<int32_t>& sizes) {
  constexpr const char* what = "the sizes of the lists";
  const auto sizes_tag = file.value<uint32_t>(what);
  const bool is_sparse = sizes_tag == sparse_sizes_tag;
  if (!is_sparse && sizes_tag != all_sizes_tag) {
    refuse(what, " have the unknown form ", letters_of(sizes_tag));
  }
  std::vector<int64_t> numbers;
  file.append(numbers, file.value<uint64_t>(what), 1, what);
  const int step = is_sparse ? 2 : 1;
  int64_t sum = 0;
  for (int64_t i = 0; i + step <= std::ssize(numbers); i += step) {
    const int64_t list = is_sparse ? numbers[i] : i;
    const int64_t size = numbers[i + step - 1];
    if (size == 0) continue;
    if (list < 0 || list >= std::ssize(sizes) || sizes[list] != 0 || size < 0 ||
        size > total - sum) {
      refuse("it is inconsistent: list ", list, " cannot hold ", size, " of ", total, " vectors");
    }
    sizes[list] = static_cast<int32_t>(size);
    sum += size;
  }
  require_equal(sum, total, "the number of vectors in the lists");
}

/// What both kinds of inverted index begin with.
struct Coarse {
  explicit Coarse(Reader& file) : header(read_header(file)), lists(file.value<int64_t>(in_header)) {
    file.skip(1, sizeof(int64_t), in_header);  // The default number of probes.
    centroids = read_centroids(file, header, lists);
    skip_direct_map(file);
  }

  Header header;
  int64_t lists;
  std::vector<float> centroids;
};

/// A code is `columns` values. Returns the sizes of the lists, or none if the index is untrained.
template <class T>
std::vector<int32_t> read_lists(Reader& file, const Coarse& coarse, int64_t columns,
                                std::vector<T>& codes, std::vector<int64_t>& ids) {
  if (const auto lists_tag = file.value<uint32_t>("the lists"); lists_tag != array_lists_tag) {
    refuse("its lists have type ", letters_of(lists_tag),
           "; Plesio reads only those that Faiss keeps in the same file");
  }
  const int64_t total = coarse.header.size;
  const int64_t code_bytes = columns * int64_t{sizeof(T)};
  read_expected(file, coarse.lists, "the number of lists");
  read_expected(file, code_bytes, "the size of a code");
  std::vector<int32_t> sizes(coarse.header.is_trained ? coarse.lists : 0);
  read_list_sizes(file, total, sizes);
  file.require(total, code_bytes + sizeof(int64_t), "the lists");
  codes.reserve(total * columns);
  ids.reserve(total);
  for (const int32_t size : sizes) {
    file.append(codes, size, columns, "the codes");
    file.append(ids, size, 1, "the ids");
  }
  return sizes;
}

int64_t largest_of(const std::vector<int64_t>& ids) {
  return ids.empty() ? -1 : larger<int64_t>(-1, std::ranges::max(ids));
}

IvfImage read_ivf(Reader& file) {
  Coarse coarse(file);
  const Header& header = coarse.header;
  IvfImage image;
  ivf::Tables& tables = image.tables;
  if (file.value<std::uint8_t>(in_header) == 0) {
    refuse("it encodes whole vectors (by_residual is false); Plesio encodes only residuals");
  }

  const auto code_bytes = file.value<int64_t>(in_header);
  read_expected(file, header.dimensions, "the dimension of the product quantizer");
  const auto subquantizers = file.value<int64_t>(in_header);
  const auto bits = file.value<int64_t>(in_header);
  const IvfShape& shape = image.shape =
      checked_shape(header.dimensions, coarse.lists, subquantizers, bits, header.metric);
  require_equal(code_bytes, shape.code_bytes(), "the size of a code");
  read_expected(file, header.dimensions * shape.codewords(), "the size of the codebooks");
  file.append(tables.codebooks, shape.codewords(), shape.dimensions, "the codebooks");

  if (!header.is_trained) tables.codebooks.clear();
  tables.list_sizes = read_lists(file, coarse, shape.code_bytes(), tables.codes, tables.ids);
  tables.centroids = std::move(coarse.centroids);
  tables.largest_id = largest_of(tables.ids);
  return image;
}

IvfFlatImage read_ivf_flat(Reader& file) {
  Coarse coarse(file);
  const Header& header = coarse.header;
  IvfFlatImage image{
      {.dimensions = header.dimensions, .metric = header.metric, .size = header.size},
      checked_lists(header.dimensions, coarse.lists, header.size)};
  FlatImage& flat = image.flat;
  int32_t list = 0;
  for (const int32_t size : read_lists(file, coarse, header.dimensions, flat.floats, flat.ids)) {
    image.lists.insert(image.lists.end(), size, list++);
  }
  flat.largest_id = largest_of(flat.ids);
  image.centroids = std::move(coarse.centroids);
  return image;
}

Image read_bare(Reader& file, uint32_t index_tag) {
  const IndexKind kind = kind_of(index_tag);
  if (kind == IndexKind::flat) return read_flat(file);
  return kind == IndexKind::ivf_pq ? Image(read_ivf(file)) : Image(read_ivf_flat(file));
}

void apply_map(FlatImage& image, std::vector<int64_t> ids) {
  require_equal(std::ssize(ids), image.size, "the size of the id map");
  image.ids = std::move(ids);
  image.largest_id = largest_of(image.ids);
}

/// Returns the largest.
int64_t map_ids(std::vector<int64_t>& ids, const std::vector<int64_t>& map) {
  for (int64_t& id : ids) {
    if (id < 0 || id >= std::ssize(map)) refuse("it is inconsistent: the id map lacks ", id);
    id = map[id];
  }
  return largest_of(ids);
}

void apply_map(IvfImage& image, const std::vector<int64_t>& ids) {
  image.tables.largest_id = map_ids(image.tables.ids, ids);
}

void apply_map(IvfFlatImage& image, const std::vector<int64_t>& ids) {
  image.flat.largest_id = map_ids(image.flat.ids, ids);
}

}  // namespace

IndexKind read_faiss_kind(Reader& file, uint32_t first_tag) {
  if (!is_id_map(first_tag)) return kind_of(first_tag);
  read_header(file);
  return kind_of(file.value<uint32_t>(in_header));
}

Image read_faiss(Reader& file, uint32_t first_tag) {
  if (!is_id_map(first_tag)) return read_bare(file, first_tag);
  const Header header = read_header(file);
  Image image = read_bare(file, file.value<uint32_t>(in_header));
  read_expected(file, header.size, "the size of the id map");
  std::vector<int64_t> ids;
  file.append(ids, header.size, 1, "the id map");
  std::visit([&](auto& index) { apply_map(index, std::move(ids)); }, image);
  return image;
}

}  // namespace plesio::detail::files
