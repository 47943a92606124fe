// Whole indexes on the host, between a device and a file of either format.
#pragma once

#include <variant>
#include <vector>

#include <plesio/index_files.hpp>
#include "vectors/files/streams.hpp"
#include "vectors/ivf/ivf.hpp"

namespace plesio::detail::files {

struct FlatImage {
  int64_t dimensions = 0;
  Metric metric = Metric::squared_l2;
  Storage storage = Storage::float32;
  int64_t size = 0;
  std::vector<float> floats;  // Only the one for `storage` is filled.
  std::vector<Half> halves;
  std::vector<int64_t> ids;  // Empty if each vector's id is its row.
  int64_t largest_id = -1;
};

struct IvfImage {
  IvfShape shape;
  PrecomputedTerms precomputed_terms = PrecomputedTerms::automatic;
  ivf::Tables tables;
};

struct IvfFlatImage {
  FlatImage flat;
  int32_t list_count = 0;
  std::vector<float> centroids;  // Empty if it is untrained.
  std::vector<int32_t> lists;    // Of each vector.
};

/// In the order of IndexKind.
using Image = std::variant<FlatImage, IvfImage, IvfFlatImage>;

/// Both throw Error, naming the call and the path. What `read_image` returns has been checked.
Image read_image(const char* call, const Path& path, IndexKind wanted);
void write_image(const char* call, const Path& path, FileFormat format, const Image& image);

std::vector<float> widened(const std::vector<Half>& halves);

// For the formats. Their readers start after the file's first four bytes.

inline constexpr uint32_t plesio_tag = tag("\x89PLE");

IndexKind read_plesio_kind(Reader& file);
Image read_plesio(Reader& file);
void write_plesio(Writer& file, const Image& image);

IndexKind read_faiss_kind(Reader& file, uint32_t first_tag);
Image read_faiss(Reader& file, uint32_t first_tag);
void write_faiss(Writer& file, const Image& image);

// Each refuses what no index can have.
void check_size(int64_t dimensions, int64_t size);
/// Returns `lists`.
int32_t checked_lists(int64_t dimensions, int64_t lists, int64_t size);
IvfShape checked_shape(int64_t dimensions, int64_t lists, int64_t subquantizers, int64_t bits,
                       Metric metric);

}  // namespace plesio::detail::files
