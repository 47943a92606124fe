// Allocates the Views that results own.
#pragma once

#include <exception>
#include <iomanip>
#include <string>

#include <plesio/detail/numeric.hpp>
#include "runtime/errors.hpp"
#include "runtime/portable/kokkos.hpp"
#include "runtime/scratch.hpp"

namespace plesio::detail {

/// An uninitialized View. Throws Error, stating the size, when there is no such memory.
template <class View, class ExecutionSpace, class... Extents>
View allocate_view(const ExecutionSpace& exec, const char* call, const char* label,
                   Extents... extents) {
  const double bytes =
      (static_cast<double>(sizeof(typename View::value_type)) * ... * static_cast<double>(extents));
  try {
    if (bytes < 0x1p53) {
      return View(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)),
                  static_cast<size_t>(extents)...);
    }
  } catch (const std::exception&) {
    // Reported below, in Plesio's words.
  }
  fail(call, "out of memory: ", label, " needs ", std::fixed, std::setprecision(0), bytes,
       " bytes in ", View::memory_space::name());
}

/// Replaces `view` unless it has these extents.
template <class ExecutionSpace, class View, class... Extents>
void provide_view(const ExecutionSpace& exec, const char* call, const char* label, View& view,
                  Extents... extents) {
  [[maybe_unused]] int axis = 0;
  const bool same_shape = ((static_cast<int64_t>(view.extent(axis++)) == extents) && ...);
  if (view.data() != nullptr && same_shape) return;
  view = allocate_view<View>(exec, call, label, extents...);
}

/// The first `rows` rows of `storage`, which is replaced unless it has that many of the given
/// shape.
template <class View, class ExecutionSpace, class... Extents>
View reuse_rows(const ExecutionSpace& exec, const char* call, const char* label, View& storage,
                int64_t rows, Extents... extents) {
  [[maybe_unused]] int axis = 0;
  const bool same_shape = ((static_cast<int64_t>(storage.extent(++axis)) == extents) && ...);
  const int64_t held = same_shape ? static_cast<int64_t>(storage.extent(0)) : 0;
  if (!same_shape || held < rows) {
    storage = allocate_view<View>(exec, call, label, grown(held, rows), extents...);
  }
  return Kokkos::subview(storage, Kokkos::pair<size_t, size_t>(0, rows),
                         (static_cast<void>(extents), Kokkos::ALL())...);
}

}  // namespace plesio::detail
