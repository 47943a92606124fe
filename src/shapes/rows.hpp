#pragma once

#include <plesio/detail/shapes/shape.hpp>
#include "runtime/prefetch.hpp"

namespace plesio::detail::shapes {

/// Packed results with a row for each query, or for each entry under `offsets`. What a call does
/// not fill is null.
template <class Scalar>
struct ShapeRows {
  PLESIO_INLINE void set_weights(int64_t row, int corners, const Scalar (&values)[4]) const {
    struct alignas(16) Four {
      Scalar values[4];
    };
    if (weights == nullptr) return;
    if (corners == 4) {
      reinterpret_cast<Four*>(weights)[row] = {values[0], values[1], values[2], values[3]};
      return;
    }
    PLESIO_UNROLL
    for (int i = 0; i < 3; ++i) {
      if (i < corners) weights[row * corners + i] = values[i];
    }
  }

  PLESIO_INLINE void prefetch_row(int64_t row, int corners, int dimensions) const {
    prefetch(keys + row);
    if (indices != nullptr) prefetch(indices + row);
    if (points != nullptr) prefetch_ends(points + row * dimensions, dimensions);
    if (weights != nullptr && corners != 0) prefetch_ends(weights + row * corners, corners);
  }

  /// A row may straddle two cache lines.
  PLESIO_INLINE static void prefetch_ends(const Scalar* row, int size) {
    prefetch(row);
    prefetch(row + size - 1);
  }

  int64_t* offsets = nullptr;
  int32_t* indices = nullptr;
  Scalar* keys = nullptr;  // Squared distances, or t.
  Scalar* points = nullptr;
  Scalar* weights = nullptr;
  Shift* shifts = nullptr;
};

/// One value for each query.
template <class T>
struct Column {
  PLESIO_INLINE T& operator[](int32_t row) const { return values[row * stride]; }

  T* values = nullptr;
  int64_t stride = 1;
};

}  // namespace plesio::detail::shapes
