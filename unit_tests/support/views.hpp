// Copies between std::vector and Views. Each waits for the device. A long run takes a cheaper way,
// through its arena.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#include "support/arena.hpp"

namespace plesio::test {

using Space = Kokkos::DefaultExecutionSpace;
using HostSpace = Kokkos::DefaultHostExecutionSpace;
using Memory = Space::memory_space;

template <class Data, class MemorySpace = Memory>
using RowMajor = Kokkos::View<Data, Kokkos::LayoutRight, MemorySpace>;

template <class T, class MemorySpace>
using Flat = Kokkos::View<T*, Kokkos::LayoutRight, MemorySpace, Kokkos::MemoryUnmanaged>;

/// The long run's arena, if there is one and it is in this memory space.
template <class MemorySpace>
Arena* arena_in() {
  return std::is_same_v<MemorySpace, Memory> ? current_arena : nullptr;
}

/// A row-major View that holds anything.
template <class Data, class MemorySpace = Memory, class... Extents>
RowMajor<Data, MemorySpace> blank_view(Extents... extents) {
  using View = RowMajor<Data, MemorySpace>;
  using Value = typename View::value_type;
  if (Arena* arena = arena_in<MemorySpace>()) {
    const std::size_t bytes = (sizeof(Value) * ... * static_cast<std::size_t>(extents));
    return View(static_cast<Value*>(arena->take(bytes)), static_cast<std::size_t>(extents)...);
  }
  return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("test")),
              static_cast<std::size_t>(extents)...);
}

/// Overwrites a contiguous View, in the order of its memory, with `values` cast to its type.
template <class View, class T>
void assign(const View& view, const std::vector<T>& values) {
  using Value = typename View::value_type;
  if (view.size() == 0) return;
  const std::vector<Value> cast(values.begin(), values.end());
  if (Arena* arena = arena_in<typename View::memory_space>();
      arena != nullptr && cast.size() == view.size())
    return arena->upload(view.data(), cast.data(), cast.size() * sizeof(Value));
  Kokkos::deep_copy(Flat<Value, typename View::memory_space>(view.data(), view.size()),
                    Flat<const Value, Kokkos::HostSpace>(cast.data(), cast.size()));
}

/// A row-major View of `values`, such as `to_view<float**>(values, rows, 3)`.
template <class Data, class MemorySpace = Memory, class T, class... Extents>
RowMajor<Data, MemorySpace> to_view(const std::vector<T>& values, Extents... extents) {
  const RowMajor<Data, MemorySpace> view = blank_view<Data, MemorySpace>(extents...);
  assign(view, values);
  return view;
}

/// The values of a contiguous View, in the order of its memory.
template <class View>
auto to_vector(const View& view) {
  using Value = typename View::non_const_value_type;
  std::vector<Value> values(view.size());
  if (values.empty()) return values;
  if (Arena* arena = arena_in<typename View::memory_space>()) {
    arena->download(values.data(), view.data(), values.size() * sizeof(Value));
    return values;
  }
  Kokkos::deep_copy(Flat<Value, Kokkos::HostSpace>(values.data(), values.size()),
                    Flat<const Value, typename View::memory_space>(view.data(), view.size()));
  return values;
}

/// std::vector<bool> has no memory to copy into.
template <class... Properties>
std::vector<bool> to_vector(const Kokkos::View<bool*, Properties...>& view) {
  const auto copy = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  std::vector<bool> values(copy.data(), copy.data() + copy.size());
  return values;
}

/// The same, cast to T.
template <class T, class View>
std::vector<T> to_vector_of(const View& view) {
  const auto values = to_vector(view);
  return {values.begin(), values.end()};
}

}  // namespace plesio::test
