// Moves the program's vectors to and from Views of the default execution space.
#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <vector>

#include "runtime/portable/views.hpp"
#include "tool/search.hpp"

namespace plesio::tool {

using Execution = Kokkos::DefaultExecutionSpace;

template <class Data>
using OnDevice = Kokkos::View<Data, Kokkos::LayoutRight, Execution::memory_space>;
template <class Data>
using OnHost = Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::HostSpace>;

inline constexpr bool shares_host_memory =
    std::is_same_v<Execution::memory_space, Kokkos::HostSpace>;

template <class T>
OnHost<const T**> view_of(const Cloud<T>& cloud) {
  return OnHost<const T**>(cloud.values.data(), cloud.size(), cloud.dimensions);
}

/// Room of the same shape on the device, or the View itself where memory is shared.
template <class HostView>
auto mirror(const char* call, const HostView& host) {
  using View = OnDevice<typename HostView::non_const_data_type>;
  constexpr const char* label = "plesio::tool::mirror";
  if constexpr (shares_host_memory) {
    return host;
  } else if constexpr (HostView::rank == 1) {
    return detail::allocate_view<View>(Execution(), call, label, host.extent(0));
  } else {
    return detail::allocate_view<View>(Execution(), call, label, host.extent(0), host.extent(1));
  }
}

/// The cloud's values must outlive it.
template <class T>
OnDevice<const T**> upload(const char* call, const Cloud<T>& cloud) {
  const auto view = mirror(call, view_of(cloud));
  if constexpr (!shares_host_memory) Kokkos::deep_copy(view, view_of(cloud));
  return view;
}

/// The values of a contiguous View, in the order of its memory.
template <class View>
auto download(const View& view) {
  using T = typename View::non_const_value_type;
  std::vector<T> values(view.size());
  Kokkos::deep_copy(OnHost<T*>(values.data(), values.size()),
                    OnDevice<const T*>(view.data(), view.size()));
  return values;
}

}  // namespace plesio::tool
