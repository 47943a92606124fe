// What a FlatIndex owns, as plain data. It needs no Kokkos header.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <plesio/detail/vector_scale.hpp>
#include <plesio/half.hpp>
#include <plesio/vector_options.hpp>

namespace plesio::detail {

/// Arrays with one entry for each of `capacity` vectors, in the order in which they were added.
struct FlatArrays {
  std::shared_ptr<void> memory;
  std::size_t bytes = 0;
  std::int64_t capacity = 0;

  void* values = nullptr;  // Packed rows of float or Half.
  std::int64_t* ids = nullptr;
  float* squared_norms = nullptr;  // For cosine only.
  std::int32_t* lists = nullptr;   // In an IvfFlatIndex only.

  // The native back end keeps the sketch of float vectors; see src/vectors/sketch.hpp. Of half
  // vectors in lists, it keeps the frame and the biases.
  float* frame = nullptr;
  Half* sketch = nullptr;
  float* upper_biases = nullptr;
  float* lower_biases = nullptr;
};

struct FlatContents {
  FlatArrays arrays;
  std::int64_t size = 0;
  std::int64_t sketched = 0;     // The first rows, whose sketch is up to date.
  std::int64_t largest_id = -1;  // Of all that were added, removed ones included.
  std::int64_t least_id = 0;     // Of those, and at most 0.
  bool ids_are_rows = true;
  VectorScale scale = {};
};

struct FlatStore {
  /// Throws Error unless there is such an index.
  FlatStore(std::int64_t dimensions, FlatIndexOptions options, bool has_lists = false);

  FlatStore(const FlatStore&) = delete;
  FlatStore& operator=(const FlatStore&) = delete;
  /// Moving leaves an empty index of the same kind.
  FlatStore(FlatStore&& other) noexcept;
  FlatStore& operator=(FlatStore&& other) noexcept;
  ~FlatStore() = default;

  int dimensions;
  FlatIndexOptions options;
  bool has_lists;
  FlatContents contents;
};

}  // namespace plesio::detail
