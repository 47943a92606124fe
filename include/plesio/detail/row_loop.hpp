// The loop of a force kernel over one stored row, in the shape that suits the processor.
#pragma once

#include <cstddef>
#include <cstdint>

#include <plesio/detail/numeric.hpp>
#include <plesio/pair_options.hpp>

namespace plesio::detail::pairs {

struct StoredRow {
  const std::int32_t* next;
  std::int64_t step;
  std::int32_t size;
  std::int32_t i;
};

#if defined(PLESIO_DEVICE_PASS)

/// Calls `body(pair)` in order for each `pair = measure(j, position(j))` that `keeps(pair)`.
///
/// A GPU would wait for each index and then for its position, so it loads several ahead.
template <class Scalar, class Position, class Measure, class Keeps, class Body>
PLESIO_INLINE void loop_over_row(StoredRow row, const Position& position, const Measure& measure,
                                 const Keeps& keeps, const Body& body) {
  constexpr int batch = 4;
  std::int32_t ahead[batch];
  const auto load_ahead = [&](std::int32_t left) {
    PLESIO_UNROLL
    for (int k = 0; k < batch; ++k, row.next += row.step) ahead[k] = k < left ? *row.next : row.i;
  };
  load_ahead(row.size);
  PLESIO_UNROLL_BY(1)
  for (std::int32_t left = row.size; left > 0; left -= batch) {
    std::int32_t j[batch];
    Vector3<Scalar> to[batch];
    PLESIO_UNROLL
    for (int k = 0; k < batch; ++k) to[k] = position(j[k] = ahead[k]);
    load_ahead(left - batch);
    PLESIO_UNROLL
    for (int k = 0; k < batch; ++k) {
      if (k >= left) return;
      const Pair<Scalar> pair = measure(j[k], to[k]);
      if (keeps(pair)) body(pair);
    }
  }
}

#else

/// A CPU cannot predict which entries are in reach. So it first collects those without a branch.
/// The arrays are apart so that a compiler drops any that `body` does not read.
template <class Scalar, class Position, class Measure, class Keeps, class Body>
PLESIO_INLINE void loop_over_row(StoredRow row, const Position& position, const Measure& measure,
                                 const Keeps& keeps, const Body& body) {
  constexpr int batch = 128;
  for (std::int32_t left = row.size; left > 0; left -= batch) {
    std::int32_t j[batch], shift_x[batch], shift_y[batch], shift_z[batch];
    Scalar x[batch], y[batch], z[batch], squared[batch];
    std::size_t kept = 0;
    for (int k = smaller(left, batch); k > 0; --k, row.next += row.step) {
      const Pair<Scalar> pair = measure(*row.next, position(*row.next));
      j[kept] = pair.j;
      shift_x[kept] = pair.shift.x, shift_y[kept] = pair.shift.y, shift_z[kept] = pair.shift.z;
      x[kept] = pair.displacement.x, y[kept] = pair.displacement.y, z[kept] = pair.displacement.z;
      squared[kept] = pair.squared_distance;
      kept += keeps(pair) ? 1 : 0;
    }
    for (std::size_t k = 0; k < kept; ++k) {
      body(Pair<Scalar>{
          row.i, j[k], {shift_x[k], shift_y[k], shift_z[k]}, {x[k], y[k], z[k]}, squared[k]});
    }
  }
}

#endif

}  // namespace plesio::detail::pairs
