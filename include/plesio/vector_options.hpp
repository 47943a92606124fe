// The rare choices of vector search and GEMV. Give them last, by name: {.metric = Metric::cosine}.
#pragma once

#include <plesio/detail/array.hpp>
#include <plesio/options.hpp>
#include <plesio/progress.hpp>
#include <plesio/workspace.hpp>

namespace plesio {

/// How a query and a vector are compared.
enum class Metric {
  squared_l2,     ///< Gives `squared_distances`, smallest first.
  inner_product,  ///< Gives `scores`, largest first.
  cosine,         ///< Gives `scores`: q·x / (|q| |x|), from -1 to 1, or 0 if either is zero.
};

/// The precision in which an index keeps its vectors. It is exact for the values that it keeps.
enum class Storage { float32, float16 };

struct FlatIndexOptions {
  Metric metric = Metric::squared_l2;
  Storage storage = Storage::float32;
  /// Where the index's own memory comes from. By default, from Kokkos.
  Allocator allocator = {};
};

struct AddOptions {
  ProgressCallback progress = {};
  Backend backend = Backend::automatic;
  Workspace* workspace = nullptr;
};

/// For removing and reconstructing vectors.
struct UpdateOptions {
  Backend backend = Backend::automatic;
  Workspace* workspace = nullptr;
};

struct VectorSearchOptions {
  /// A bitset of the ids that may be returned: a rank-1 View of 32- or 64-bit words, least
  /// significant bit first. Ids past its end are not allowed.
  detail::Array allowed = {};
  Backend backend = Backend::automatic;
  /// `brute_force` measures every pair; `gemm` first rules most out by a matrix product.
  Method method = Method::automatic;
  /// Where temporaries come from, and how many bytes they may take. Without one, the call
  /// allocates, and waits for the device.
  Workspace* workspace = nullptr;
  /// Receives the choices that the search made.
  Plan* plan = nullptr;
};

/// The caller's own Views as the results of a vector search, in any layout.
struct VectorViews {
  /// [query][k] of 64-bit integers, or of 32-bit ones if every id fits.
  detail::Array ids = {};
  /// Optional, for Metric::squared_l2: [query][k] of float.
  detail::Array squared_distances = {};
  /// Optional, for the other metrics: [query][k] of float.
  detail::Array scores = {};
  /// Optional: [query] of 32- or 64-bit integers.
  detail::Array counts = {};
};

/// How many neighboring elements a thread of the native GEMV loads at once.
enum class GemvKernel {
  automatic,
  scalar,     ///< One. Takes any strides and alignment.
  four_wide,  ///< Four. Rows (or columns) must be contiguous and start at multiples of four.
};

struct GemvOptions {
  Backend backend = Backend::automatic;
  GemvKernel kernel = GemvKernel::automatic;
};

}  // namespace plesio
