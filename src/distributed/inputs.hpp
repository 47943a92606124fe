// The caller's points, for the steps that route them.
#pragma once

#include <algorithm>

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

/// For handing a step's memory to a local search.
template <class T>
Array array_of(T* data, std::initializer_list<int64_t> extents, int64_t row_stride = 1) {
  Array array;
  if (data == nullptr) return array;
  array.data = data;
  array.element = element_of<T>();
  array.rank = static_cast<int>(extents.size());
  std::ranges::copy(extents, array.extent);
  array.stride[0] = row_stride;
  array.stride[1] = 1;
  array.host_accessible = array.device_accessible = array.writable = true;
  return array;
}

}  // namespace plesio::detail::mpi
