// The plain description to which headers reduce a caller's View. It needs no Kokkos header.
#pragma once

#include <cstdint>
#include <type_traits>

namespace plesio {
class Half;
struct Shift;
}  // namespace plesio

namespace plesio::detail {

/// Opens the private parts of public classes to the library.
struct Access;

template <class T>
concept ViewLike = requires(const T& view) {
  typename T::memory_space;
  view.data();
  view.stride(0);
};

enum class Element : std::uint8_t { none, int32, int64, float16, float32, float64, shift, flag };

template <class T>
constexpr Element element_of() {
  if constexpr (std::is_same_v<T, float>) {
    return Element::float32;
  } else if constexpr (std::is_same_v<T, double>) {
    return Element::float64;
  } else if constexpr (std::is_same_v<T, Half>) {
    return Element::float16;
  } else if constexpr (std::is_same_v<T, Shift>) {
    return Element::shift;
  } else if constexpr (std::is_same_v<T, bool>) {
    return Element::flag;
  } else {
    static_assert(std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                  "plesio: a View must hold float, double, Half, or 32- or 64-bit integers");
    return sizeof(T) == 4 ? Element::int32 : Element::int64;
  }
}

struct Array;

template <class View>
Array describe_view(const View& view);

struct Array {
  static constexpr int max_rank = 3;

  Array() = default;

  template <ViewLike View>
  Array(const View& view) : Array(describe_view(view)) {}

  bool given() const { return element != Element::none; }

  void* data = nullptr;
  Element element = Element::none;
  int rank = 0;
  std::int64_t extent[max_rank] = {};
  std::int64_t stride[max_rank] = {};  // In elements.
  bool host_accessible = false;
  bool device_accessible = false;
  bool writable = false;
};

inline bool is_wide(const Array& array) {
  return array.element == Element::int64 || array.element == Element::float64;
}

}  // namespace plesio::detail
