// Farthest point sampling as kernels see it.
#pragma once

#include <plesio/detail/search/clouds.hpp>
#include <plesio/detail/table.hpp>
#include "runtime/arrays.hpp"
#include "runtime/distance.hpp"

namespace plesio::detail {

/// A point's clearance is its squared distance to the nearest pick. Those that must never be picked
/// have this one, which is below every other and which no update changes.
template <class Scalar>
inline constexpr Scalar no_clearance = -1;

/// A copy of the points in which each coordinate is contiguous, with their clearances. It has at
/// least 3 coordinates; missing ones are zero.
template <class Scalar>
struct PointColumns {
  PLESIO_INLINE Scalar* column(int64_t c) const { return coordinates + c * rows; }

  PLESIO_INLINE Point<Scalar> point(int64_t row) const {
    return {column(0)[row], column(1)[row], column(2)[row], 0};
  }

  /// In the contract's order, with eight loads in flight.
  PLESIO_INLINE Scalar distance(int64_t row, Coordinates<Scalar> to, int32_t dimensions) const {
    constexpr int width = 8;
    Scalar subtrees[partial_sums / width] = {};
    PLESIO_UNROLL
    for (int first = 0; first < partial_sums; first += width) {
      if (first >= dimensions) break;
      Scalar sums[width] = {};
      for (int64_t c = first; c < dimensions; c += partial_sums) {
        PLESIO_UNROLL
        for (int i = 0; i < width; ++i) {
          const int64_t at = smaller<int64_t>(c + i, dimensions - 1);
          const Scalar term = square(column(at)[row] - to[at]);
          sums[i] += at == c + i ? term : 0;
        }
      }
      subtrees[first / width] = add_partial_sums(sums);
    }
    return add_partial_sums(subtrees);
  }

  Scalar* coordinates = nullptr;
  Scalar* clearances = nullptr;
  int64_t rows = 0;
};

template <class Scalar>
struct SamplingJob {
  PLESIO_INLINE int32_t wanted(int32_t c) const {
    return counts.data == nullptr ? count
                                  : static_cast<int32_t>(clamp<int64_t>(counts[c], 0, count));
  }

  PLESIO_INLINE int32_t start(int32_t c) const {
    if (starts.data == nullptr) return 0;
    return static_cast<int32_t>(clamp<int64_t>(starts[c], 0, larger(points.span(c).size - 1, 0)));
  }

  /// For a cloud that has a finite point.
  PLESIO_INLINE int32_t first_pick(int32_t c, int32_t first_finite) const {
    return is_finite(points[c][start(c)], points.dimensions) ? start(c) : first_finite;
  }

  /// Pads a cloud's row and writes its count. `workers` share the work.
  PLESIO_INLINE void end_row(int32_t c, int32_t picks, int32_t worker, int32_t workers) const {
    for (int64_t j = int64_t{picks} + worker; j < count; j += workers) {
      indices.set(c, static_cast<int32_t>(j), -1);
    }
    if (worker == 0 && found.given()) found.set(c, 0, picks);
  }

  Clouds<Scalar> points;
  PointColumns<Scalar> columns;
  int32_t count = 0;
  Integers counts;
  Integers starts;
  Table<int32_t, int64_t> indices;
  Table<int32_t, int64_t> found;
};

/// A back end's kernels. It is made from `(device, shape)`, and has `needs_columns()`,
/// `carve(carver)` and `run(job)`.
template <class Device, class Scalar>
class Sampler;

}  // namespace plesio::detail
