// Residuals, and the codewords nearest to them. Subspaces are too narrow for a matrix product to
// pay, so every codeword is measured, for several residuals side by side.
#pragma once

#include "vectors/ivf/codes.hpp"
#include "vectors/ivf/lloyd.hpp"

namespace plesio::detail::ivf {

inline constexpr int residual_tile_bits = 7;
inline constexpr int residual_tile = 1 << residual_tile_bits;

/// Room for the residuals of up to `rows` vectors, in whole tiles.
struct Residuals {
  Residuals(Carver& carver, int64_t rows, int dimensions)
      : values(carver.take<float>(divide_up(rows, residual_tile) * residual_tile * dimensions)),
        dimensions(dimensions) {}

  PLESIO_INLINE Points points() const {
    return {values, int64_t{residual_tile} * dimensions, residual_tile_bits};
  }

  float* values;
  int dimensions;
};

/// One item is a few components of one vector. The last tile is filled with zeros.
struct MakeResiduals {
  static constexpr int run = 8;

  int64_t items() const {
    return divide_up(vectors.span.size(), residual_tile) * residual_tile *
           divide_up(residuals.dimensions, run);
  }

  PLESIO_INLINE void operator()(int64_t item) const {
    const int dimensions = residuals.dimensions;
    const int64_t runs = divide_up(dimensions, run);
    const int64_t i = item / residual_tile / runs * residual_tile + item % residual_tile;
    const auto first = static_cast<int>(item / residual_tile % runs * run);
    const bool is_real = i < vectors.span.size() && lists[i] >= 0;
    for (int c = first; c < smaller(first + run, dimensions); ++c) {
      const_cast<float&>(residuals.points().at(i, c)) =
          is_real
              ? vectors[vectors.span.begin + i][c] - centroids[int64_t{lists[i]} * dimensions + c]
              : 0;
    }
  }

  Rows<float> vectors;
  const int32_t* lists;
  const float* centroids;
  Residuals residuals;
};

/// A thread keeps the distances of a few residuals to a few codewords in registers. On a host its
/// residuals are adjacent, for vector instructions; on a GPU, those of adjacent threads are.
template <bool IsHost>
struct FindCodewords {
  static constexpr int rows = IsHost ? 32 : 4;
  static constexpr int words = IsHost ? 2 : 8;
  static constexpr int tile_threads = residual_tile / rows;
  static constexpr int row_step = IsHost ? 1 : tile_threads;

  int64_t items() const { return divide_up(count, residual_tile) * subspaces * tile_threads; }

  PLESIO_INLINE void operator()(int64_t item) const {
    const int64_t tile = item / tile_threads / subspaces;
    const int64_t first = tile * residual_tile + item % tile_threads * (IsHost ? rows : 1);
    const auto subspace = static_cast<int>(item / tile_threads % subspaces);
    // Knowing the width, a GPU keeps the residuals in registers too.
    if constexpr (!IsHost) {
      if (books.width == 4) return find<4>(first, subspace);
    }
    find<0>(first, subspace);
  }

  template <int KnownWidth>
  PLESIO_INLINE void find(int64_t first, int subspace) const {
    const int width = KnownWidth != 0 ? KnownWidth : books.width;
    const float* values = &residuals.points().at(first, int64_t{subspace} * width);
    float least[rows];
    int32_t nearest[rows] = {};
    for (float& distance : least) distance = infinity<float>;
    for (int symbol = 0; symbol < 1 << books.bits; symbol += words) {
      const float* codewords = books.codeword(shares_book ? 0 : subspace, symbol);
      float sums[words][rows];
      PLESIO_UNROLL
      for (int w = 0; w < words; ++w) add_squares<true>(sums[w], values, codewords[w * width]);
      for (int c = 1; c < width; ++c) {
        PLESIO_UNROLL
        for (int w = 0; w < words; ++w) {
          add_squares<false>(sums[w], values + c * residual_tile, codewords[w * width + c]);
        }
      }
      PLESIO_UNROLL
      for (int w = 0; w < words; ++w) keep_nearer(least, nearest, sums[w], symbol + w);
    }

    PLESIO_UNROLL
    for (int r = 0; r < rows; ++r) {
      const int64_t row = first + r * row_step;
      if (row >= count) break;
      const int64_t item = row * subspaces + subspace;
      if (symbols != nullptr) {
        symbols[item] = static_cast<std::uint8_t>(nearest[r]);
      } else {
        labels[item] = nearest[r];
        distances[item] = least[r];
      }
    }
  }

  template <bool IsFirst>
  PLESIO_INLINE static void add_squares(float (&sums)[rows], const float* values, float word) {
    PLESIO_UNROLL
    for (int r = 0; r < rows; ++r) {
      const float term = square(values[r * row_step] - word);
      sums[r] = IsFirst ? term : sums[r] + term;
    }
  }

  PLESIO_INLINE static void keep_nearer(float (&least)[rows], int32_t (&nearest)[rows],
                                        const float (&sums)[rows], int32_t symbol) {
    PLESIO_UNROLL
    for (int r = 0; r < rows; ++r) {
      // Distances are not negative, so their bits order as they do, and integers never trap.
      const bool is_nearer = bit_cast<int32_t>(sums[r]) < bit_cast<int32_t>(least[r]);
      nearest[r] = is_nearer ? symbol : nearest[r];
      least[r] = is_nearer ? sums[r] : least[r];
    }
  }

  Residuals residuals;
  int64_t count;
  int subspaces;
  Codebooks books;
  bool shares_book = false;

  // Each [row][subspace]: either the first, or the other two.
  std::uint8_t* symbols = nullptr;
  int32_t* labels = nullptr;
  float* distances = nullptr;
};

template <class AnyDevice, class Step>
void run_items(const AnyDevice& device, const char* label, const Step& step) {
  device.for_each_vectorized(label, step.items(), step);
}

}  // namespace plesio::detail::ivf
