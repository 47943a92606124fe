// Points or queries as kernels read them: one or more clouds, whose rows are numbered throughout.
#pragma once

#include <plesio/detail/search/norms.hpp>

namespace plesio::detail {

/// The coordinates of one point.
template <class Scalar>
struct Coordinates {
  PLESIO_INLINE const Scalar& operator[](int64_t c) const { return data[c * stride]; }

  const Scalar* data;
  int64_t stride;
};

template <class Scalar>
PLESIO_INLINE bool is_finite(Coordinates<Scalar> p, int32_t dimensions) {
  bool finite = true;
  for (int32_t c = 0; c < dimensions; ++c) finite &= is_finite(p[c]);
  return finite;
}

/// The rows of one cloud that count.
struct Span {
  PLESIO_INLINE int32_t end() const { return begin + size; }

  int32_t begin;
  int32_t size;
};

template <class Scalar>
struct Cloud : Span {
  PLESIO_INLINE Coordinates<Scalar> operator[](int64_t index) const {
    return {data + index * row_stride, coordinate_stride};
  }

  /// The first 3 coordinates of a row, as they are.
  PLESIO_INLINE Point<Scalar> load(int32_t index) const {
    const Coordinates<Scalar> p = (*this)[index];
    return {p[0], dimensions > 1 ? p[1] : 0, dimensions > 2 ? p[2] : 0, index};
  }

  /// The same, but absent for a row that is past the end or not finite.
  PLESIO_INLINE Point<Scalar> point(int32_t index) const {
    if (index >= size) return Point<Scalar>::absent(index);
    const Point<Scalar> p = load(index);
    return is_finite(p.x) && is_finite(p.y) && is_finite(p.z) ? p : Point<Scalar>::absent(index);
  }

  const Scalar* data;
  int64_t row_stride;
  int64_t coordinate_stride;
  int32_t dimensions;
};

/// What the host knows about clouds without waiting for the device.
struct CloudShape {
  int32_t rows = 0;
  int32_t count = 1;
  int32_t cloud_rows = 0;  // Per cloud, padding included; all rows if clouds are packed.
  int32_t dimensions = 0;
  int32_t likely_size = 0;  // Of the largest cloud. For tuning only.
  bool batched = false;     // [cloud][point][coordinate]
  bool packed = false;
};

template <class Scalar>
struct Clouds : CloudShape {
  PLESIO_INLINE int32_t cloud_of(int32_t row) const {
    if (count == 1) return 0;
    if (!packed) return row / cloud_rows;
    return partition_point(0, count - 1, [&](int32_t c) { return spans[c + 1].begin <= row; });
  }

  PLESIO_INLINE Span span(int32_t c) const {
    return spans != nullptr ? spans[c] : Span{c * cloud_rows, cloud_rows};
  }

  /// The row after cloud c and its padding.
  PLESIO_INLINE int32_t next_row(int32_t c) const {
    return c + 1 < count ? span(c + 1).begin : rows;
  }

  PLESIO_INLINE Cloud<Scalar> operator[](int32_t c) const {
    const Span rows_of_cloud = span(c);
    const int64_t start = packed ? rows_of_cloud.begin * row_stride : c * cloud_stride;
    return {rows_of_cloud, data + start, row_stride, coordinate_stride, dimensions};
  }

  PLESIO_INLINE Point<Scalar> point(int32_t row) const {
    const Cloud<Scalar> cloud = (*this)[cloud_of(row)];
    return cloud.point(row - cloud.begin);
  }

  const Scalar* data = nullptr;
  int64_t cloud_stride = 0;
  int64_t row_stride = 0;
  int64_t coordinate_stride = 0;
  const Span* spans = nullptr;  // Null when every cloud fills its rows.
};

}  // namespace plesio::detail
