// Copies between the program's vectors and Views of the default execution space.
#pragma once

#include <Kokkos_Core.hpp>
#include <span>
#include <vector>

#include "runtime/portable/views.hpp"

namespace plesio::tool {

using Execution = Kokkos::DefaultExecutionSpace;

template <class Data, class Memory = Execution::memory_space>
using RowMajor = Kokkos::View<Data, Kokkos::LayoutRight, Memory>;

template <class T>
RowMajor<T**> upload(const char* call, std::span<const T> values, std::size_t columns) {
  const std::size_t rows = columns == 0 ? 0 : values.size() / columns;
  const auto view =
      detail::allocate_view<RowMajor<T**>>(Execution(), call, "plesio::tool::input", rows, columns);
  Kokkos::deep_copy(view, RowMajor<const T**, Kokkos::HostSpace>(values.data(), rows, columns));
  return view;
}

template <class View>
auto download(const View& view) {
  using T = typename View::non_const_value_type;
  std::vector<T> values(view.size());
  Kokkos::deep_copy(RowMajor<T*, Kokkos::HostSpace>(values.data(), values.size()), view);
  return values;
}

}  // namespace plesio::tool
