// Checks on the caller's arrays, and the forms in which kernels read them.
#pragma once

#include <initializer_list>
#include <string>

#include <plesio/detail/array.hpp>
#include "core/device.hpp"
#include "core/numeric.hpp"

namespace plesio::detail {

/// The most points or queries that one process can search.
inline constexpr int64_t max_rows = largest<int32_t>;

/// The bits of a status word: what a device clamped in place of throwing.
enum Status : int32_t { bad_lengths = 1, bad_offsets = 2, bad_radii = 4, too_many_images = 8 };

inline constexpr const char* too_many_images_cause =
    "queries got no neighbors because they reach more than 2^24 images of the cell, or they or the "
    "points lie 2^28 cells from the origin; limit the radius, or move them nearer";

inline bool holds_integers(const Array& array) {
  return array.element == Element::int32 || array.element == Element::int64;
}

inline bool is_wide(const Array& array) {
  return array.element == Element::int64 || array.element == Element::float64;
}

inline bool holds_reals(const Array& array) {
  return array.element == Element::float32 || array.element == Element::float64;
}

/// Such as "100 x 3".
std::string shape_of(const Array& array);

bool has_shape(const Array& array, std::initializer_list<int64_t> extents);

// Each throws an Error that calls the array `name`.
void require_readable(const DeviceTraits& device, const Array& array, const char* name);
void require_writable(const DeviceTraits& device, const Array& array, const char* name);
void require_integers(const DeviceTraits& device, const Array& array, const char* name);
void require_status(const DeviceTraits& device, const Array& status);

/// Waits for a status word. If it is marked, clears it and throws the cause.
void check_status(const Device& device, const Array& status);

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
