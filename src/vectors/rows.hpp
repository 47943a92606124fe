// The forms in which kernels read and write vectors.
#pragma once

#include <plesio/detail/array.hpp>
#include <plesio/detail/numeric.hpp>
#include <plesio/half.hpp>

namespace plesio::detail::vectors {

/// The precision in which values are computed with.
template <class Value>
using Widened = std::conditional_t<std::is_same_v<Value, double>, double, float>;

template <class Value>
PLESIO_INLINE Widened<Value> widen(Value value) {
  return static_cast<Widened<Value>>(value);
}

/// The rows from `begin` up to `end`.
struct RowRange {
  PLESIO_INLINE int32_t size() const { return end - begin; }
  PLESIO_INLINE bool empty() const { return end <= begin; }

  PLESIO_INLINE RowRange within(RowRange other) const {
    return {clamp(begin, other.begin, other.end), clamp(end, other.begin, other.end)};
  }

  /// At most `count` rows, from the one at `offset` on.
  PLESIO_INLINE RowRange slice(int64_t offset, int64_t count) const {
    const int64_t first = smaller<int64_t>(begin + offset, end);
    return {static_cast<int32_t>(first),
            static_cast<int32_t>(smaller<int64_t>(first + count, end))};
  }

  /// One of `parts` pieces, all but the last a multiple of 32 rows long.
  PLESIO_INLINE RowRange part(int64_t index, int64_t parts) const {
    const int64_t each = divide_up(size(), 32 * parts) * 32;
    return slice(index * each, each);
  }

  int32_t begin = 0;
  int32_t end = 0;
};

/// Some rows of a larger set, each contiguous, under their numbers in that set.
template <class Value>
struct Rows {
  PLESIO_INLINE const Value* operator[](int64_t row) const {
    return data + (row - span.begin) * stride;
  }

  const Value* data = nullptr;
  int64_t stride = 0;
  RowRange span;
};

/// Vectors as the caller has them: [row][column], or [cloud][row][column] with the rows numbered
/// through.
struct Matrix {
  explicit Matrix(const Array& array) : data(array.data) {
    const int row_axis = array.rank - 2;
    rows = rows_per_cloud = array.extent[row_axis];
    row_stride = array.stride[row_axis];
    columns = array.extent[row_axis + 1];
    column_stride = columns > 1 ? array.stride[row_axis + 1] : 1;
    if (row_axis == 1) {
      rows *= array.extent[0];
      cloud_stride = array.stride[0];
      evenly_spaced = array.extent[0] == 1 || cloud_stride == rows_per_cloud * row_stride;
    }
  }

  template <class Value>
  PLESIO_INLINE Value& at(int64_t row, int64_t column) const {
    const int64_t start =
        evenly_spaced ? row * row_stride
                      : row / rows_per_cloud * cloud_stride + row % rows_per_cloud * row_stride;
    return static_cast<Value*>(data)[start + column * column_stride];
  }

  void* data = nullptr;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t rows_per_cloud = 0;
  int64_t cloud_stride = 0;
  int64_t row_stride = 0;
  int64_t column_stride = 0;
  bool evenly_spaced = true;
};

}  // namespace plesio::detail::vectors
