// The caller's points, for the steps that route them.
#pragma once

#include <plesio/detail/view.hpp>
#include "api/points/inputs.hpp"
#include "runtime/errors.hpp"

namespace plesio::detail::mpi {

inline void require_one_cloud(const char* call, const CloudShape& shape, const char* name) {
  if (shape.batched || shape.packed) {
    fail(call, name, " are a batch of clouds; give each rank's as [point][coordinate]");
  }
}

template <class Scalar, class Device>
Clouds<Scalar> read_points(const Device& device, Scratch& scratch, const PointSet& points,
                           const CloudShape& shape) {
  return scratch.carve([&](Carver& carver) { return Input<Scalar>(carver, points, shape, false); })
      .read(device);
}

/// Rows that start `stride` numbers apart, for a local call. There may be none.
template <class T>
Array rows_at(T* first, std::initializer_list<int64_t> extents, int64_t stride) {
  static T nothing;
  return array_of(first != nullptr ? first : &nothing, extents, stride);
}

}  // namespace plesio::detail::mpi
