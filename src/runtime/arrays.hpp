// Checks on the caller's arrays, and the forms in which kernels read them.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>

#include <plesio/cell.hpp>
#include <plesio/detail/array.hpp>
#include <plesio/detail/numeric.hpp>
#include "runtime/device.hpp"

namespace plesio::detail {

/// The most points or queries that one process can search.
inline constexpr int64_t max_rows = largest<int32_t>;

inline bool holds_integers(const Array& array) {
  return array.element == Element::int32 || array.element == Element::int64;
}

inline bool holds_reals(const Array& array) {
  return array.element == Element::float32 || array.element == Element::float64;
}

/// For handing a step's memory to a search.
template <class T>
Array array_of(T* data, std::initializer_list<int64_t> extents, int64_t row_stride = 1) {
  Array array;
  if (data == nullptr) return array;
  array.data = data;
  array.element = element_of<T>();
  array.rank = static_cast<int>(extents.size());
  std::copy(extents.begin(), extents.end(), array.extent);
  array.stride[0] = row_stride;
  array.stride[1] = 1;
  array.host_accessible = array.device_accessible = array.writable = true;
  return array;
}

/// Such as "100 x 3".
std::string shape_of(const Array& array);

bool has_shape(const Array& array, std::initializer_list<int64_t> extents);

// Each throws an Error that calls the array `name`.
void require_readable(const DeviceTraits& device, const Array& array, const char* name);
void require_writable(const DeviceTraits& device, const Array& array, const char* name);
void require_integers(const DeviceTraits& device, const Array& array, const char* name);
void require_status(const DeviceTraits& device, const Array& status);

/// A rank-1 array of Narrow or Wide, read as Wide.
template <class Narrow, class Wide>
struct Numbers {
  Numbers() = default;
  explicit Numbers(const Array& array)
      : data(array.data), stride(array.stride[0]), wide(is_wide(array)) {}

  PLESIO_INLINE Wide operator[](int64_t i) const {
    return wide ? static_cast<const Wide*>(data)[i * stride]
                : static_cast<const Narrow*>(data)[i * stride];
  }

  const void* data = nullptr;
  int64_t stride = 0;
  bool wide = false;
};

using Integers = Numbers<int32_t, int64_t>;
using Reals = Numbers<float, double>;

}  // namespace plesio::detail
