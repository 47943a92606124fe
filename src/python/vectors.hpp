// What the bindings of the vector indexes share.
#pragma once

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/unique_ptr.h>

#include <memory>

#include "api/vectors/api.hpp"
#include "python/call.hpp"
#include "vectors/files/transfer.hpp"

namespace plesio::python {

inline VectorViews vector_views(Metric metric, const Array& ids, const Array& values) {
  if (metric == Metric::squared_l2) return {.ids = ids, .squared_distances = values};
  return {.ids = ids, .scores = values};
}

/// `reserve(count)` returns the offsets, the ids and the values.
inline ProvideMatches matches_through(const nb::callable& reserve) {
  return [&reserve](int64_t count) {
    const std::vector<void*> arrays = reserve_arrays(reserve, count);
    return vectors::MatchArrays{static_cast<int64_t*>(arrays.at(0)),
                                static_cast<int64_t*>(arrays.at(1)),
                                static_cast<float*>(arrays.at(2))};
  };
}

/// Of an index that keeps its vectors in `flat(store)`.
template <class Class, class Flat>
void define_flat_properties(Class& index, Flat flat) {
  const auto define = [&](const char* name, auto getter) {
    define_property(index, name, [=](const auto& store) { return getter(flat(store)); });
  };
  using Store = const FlatStore&;
  define("size", [](Store store) { return store.contents.size; });
  define("dimensions", [](Store store) { return store.dimensions; });
  define("metric", [](Store store) { return store.options.metric; });
  define("storage", [](Store store) { return store.options.storage; });
  define("typical_length", [](Store store) { return store.contents.scale.length; });
  define("typical_distance", [](Store store) { return store.contents.scale.distance; });
}

}  // namespace plesio::python
