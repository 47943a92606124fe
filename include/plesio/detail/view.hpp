#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <plesio/cell.hpp>
#include <plesio/detail/array.hpp>
#include <plesio/half.hpp>

namespace plesio::detail {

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
  // Where Kokkos has no 16-bit type, its half_t is a float.
  constexpr bool is_half =
      std::is_same_v<Value, Kokkos::Experimental::half_t> && sizeof(Value) == 2;
  array.element = element_of<std::conditional_t<is_half, Half, Value>>();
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
