// The plain description to which headers reduce a caller's View. It needs no Kokkos header.
#pragma once

#include <cstdint>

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
