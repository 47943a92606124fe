// What an IvfPqIndex owns, as plain data. It needs no Kokkos header.
#pragma once

#include <cstddef>
#include <cstdint>

#include <plesio/detail/arithmetic.hpp>
#include <plesio/detail/ivf_lists.hpp>
#include <plesio/detail/vector_scale.hpp>
#include <plesio/ivf_pq_options.hpp>

namespace plesio::detail {

struct IvfShape {
  /// The components of one subquantizer.
  PLESIO_INLINE int width() const { return dimensions / subquantizers; }
  PLESIO_INLINE int codewords() const { return 1 << bits; }
  PLESIO_INLINE int code_bytes() const { return (subquantizers * bits + 7) / 8; }

  int dimensions = 0;
  int lists = 0;
  int subquantizers = 0;
  int bits = 0;
  Metric metric = Metric::squared_l2;
};

/// What training gives.
struct IvfQuantizers {
  Allocation allocation;
  float* centroids = nullptr;        // [list][component]
  float* codebooks = nullptr;        // [subquantizer][codeword][component]
  float* table_codebooks = nullptr;  // The same, in the order in which look-up tables are filled.
  float* center = nullptr;           // Of the centroids; zero for inner products.
  float longest_residual = 0;        // No code stands for a longer one.
  VectorScale scale = {};
};

struct IvfContents : IvfLists {
  Allocation blocks;  // See src/vectors/ivf/codes.hpp.
  std::int64_t capacity = 0;
  std::int64_t largest_id = -1;  // Of all that were added, removed ones included.
  std::int64_t least_id = 0;     // Of those, and at most 0.
};

struct IvfStore {
  /// Throws Error unless there is such an index.
  IvfStore(std::int64_t dimensions, std::int64_t lists, std::int64_t subquantizers,
           IvfPqIndexOptions options);

  IvfStore(const IvfStore&) = delete;
  IvfStore& operator=(const IvfStore&) = delete;
  /// Moving leaves an untrained index of the same shape.
  IvfStore(IvfStore&& other) noexcept;
  IvfStore& operator=(IvfStore&& other) noexcept;
  ~IvfStore() = default;

  bool is_trained() const { return quantizers.centroids != nullptr; }
  bool has_terms() const;
  std::size_t bytes() const;

  IvfShape shape;
  IvfPqIndexOptions options;
  IvfQuantizers quantizers;
  IvfContents contents;
};

}  // namespace plesio::detail
