// The rare choices of k-means and the inverted indexes. Give them last, by name: {.bits = 6}.
#pragma once

#include <cstdint>

#include <plesio/progress.hpp>
#include <plesio/vector_options.hpp>

namespace plesio {

struct KMeansOptions {
  /// At most; it stops sooner if an iteration changes nothing.
  int iterations = 25;
  /// Fits the centroids to a sample of at most this many vectors for each. With 0 it tries 256, and
  /// takes all vectors if the others show that the sample has missed something.
  std::int64_t samples_per_centroid = 0;
  std::uint64_t seed = 0;
  /// Starting centroids, [k][component]. By default, from a parallel form of k-means++.
  detail::Array start = {};
  /// Keeps centroids at unit length, and assigns by inner product.
  bool spherical = false;
  ProgressCallback progress = {};
  Backend backend = Backend::automatic;
  Workspace* workspace = nullptr;
};

/// Whether a squared-L2 index keeps, in 4 bytes a vector, the term of a distance that is the same
/// for every query. A query then needs one look-up table, and not one for each list that it probes.
enum class PrecomputedTerms {
  automatic,  ///< If a code has 8 bytes or more, so that they add at most a quarter.
  always,
  never,
};

struct IvfPqIndexOptions {
  int bits = 8;  ///< For each subquantizer: from 4 to 8.
  /// Metric::squared_l2 or Metric::inner_product.
  Metric metric = Metric::squared_l2;
  PrecomputedTerms precomputed_terms = PrecomputedTerms::automatic;
  /// Where the index's own memory comes from. By default, from Kokkos.
  Allocator allocator = {};
};

/// The codewords from which the product quantizer's training starts.
enum class CodebookStart {
  samples,        ///< Random residuals.
  given,          ///< `TrainOptions::codebooks`.
  shared,         ///< Random residuals, for one codebook that all subspaces share.
  hypercube,      ///< The corners of a box around the mean, along the first components.
  pca_hypercube,  ///< The same along the principal axes.
};

/// An IvfFlatIndex has no codebooks.
struct TrainOptions {
  /// The coarse centroids, [list][component], to use as they are. By default, from k-means.
  detail::Array centroids = {};
  CodebookStart codebook_start = CodebookStart::samples;
  /// For CodebookStart::given: [subquantizer][codeword][component].
  detail::Array codebooks = {};
  int centroid_iterations = 10;
  int codebook_iterations = 25;
  /// Training works on a sample of at most this many vectors for each centroid or codeword.
  std::int64_t samples_per_centroid = 256;
  std::uint64_t seed = 0;
  ProgressCallback progress = {};
  Backend backend = Backend::automatic;
  Workspace* workspace = nullptr;
};

/// Measures a search's best candidates exactly, and returns the best of those.
struct Rerank {
  /// [id][component] of float, on the device or the host: row i is the vector with id i.
  detail::Array vectors = {};
  /// At least k. By default, 4 k.
  std::int64_t candidates = 0;
};

/// Members that VectorSearchOptions has too mean the same here.
struct IvfPqSearchOptions {
  detail::Array allowed = {};
  Rerank rerank = {};
  Backend backend = Backend::automatic;
  /// `brute_force` looks up every code of the probed lists. `gemm`, on the native back end, first
  /// rules most out on tensor cores. Both return the same bits.
  Method method = Method::automatic;
  Workspace* workspace = nullptr;
  Plan* plan = nullptr;
};

}  // namespace plesio
