#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <plesio/cell.hpp>
#include <plesio/detail/array.hpp>
#include <plesio/half.hpp>

namespace plesio::detail {

template <class T>
constexpr Element element_of() {
  if constexpr (std::is_same_v<T, float>) {
    return Element::float32;
  } else if constexpr (std::is_same_v<T, double>) {
    return Element::float64;
  } else if constexpr (std::is_same_v<T, Half> || std::is_same_v<T, Kokkos::Experimental::half_t>) {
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

template <class ExecutionSpace, class MemorySpace>
constexpr bool can_access = Kokkos::SpaceAccessibility<ExecutionSpace, MemorySpace>::accessible;

/// Ids are signed: an unsigned 32-bit one from 2³¹ up would be read as negative.
template <class View>
concept IdView =
    ViewLike<View> && !std::is_same_v<typename View::non_const_value_type, std::uint32_t>;

template <class View>
constexpr int rank_of = static_cast<int>(View::rank);

template <class View>
Array describe_view(const View& view) {
  using Value = typename View::non_const_value_type;
  using Memory = typename View::memory_space;
  static_assert(rank_of<View> <= Array::max_rank, "plesio: a View may have at most 3 dimensions");

  Array array;
  array.data = const_cast<Value*>(view.data());
  array.element = element_of<Value>();
  array.rank = rank_of<View>;
  if constexpr (rank_of<View> != 0) {
    for (int axis = 0; axis < rank_of<View>; ++axis) {
      array.extent[axis] = static_cast<std::int64_t>(view.extent(axis));
      array.stride[axis] = static_cast<std::int64_t>(view.stride(axis));
    }
  }
  array.host_accessible = can_access<Kokkos::DefaultHostExecutionSpace, Memory>;
  array.device_accessible = can_access<Kokkos::DefaultExecutionSpace, Memory>;
  array.writable = !std::is_const_v<typename View::value_type>;
  return array;
}

}  // namespace plesio::detail
