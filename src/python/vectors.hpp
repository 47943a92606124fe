// What the bindings of the vector indexes share.
#pragma once

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/unique_ptr.h>

#include <memory>
#include <optional>
#include <string>

#include "api/vectors/api.hpp"
#include "python/call.hpp"
#include "vectors/files/transfer.hpp"
#include "vectors/ivf/store.hpp"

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

/// The class of an index, with the calls that all three have. `Kind` gives its `Store`, its `Api`,
/// and how to `reset`, `download` and `load` a store.
template <class Kind>
auto define_index(nb::module_& module, const char* name) {
  using Store = typename Kind::Store;
  using Index = Shared<Store>;
  const auto call_of = [&](const char* method) {
    return std::string("plesio.") + name + "." + method;
  };
  nb::class_<Index> index(module, name);

  index.def("copy", [call = call_of("__copy__")](const Index& self, const Place& place) {
    std::unique_ptr<Index> made;
    self.read(place, call.c_str(), [&](const auto& on, const Store& store) {
      using ivf::copy_of, vectors::copy_of;
      made = std::make_unique<Index>(copy_of(on.base, store));
    });
    return made;
  });
  index.def("add", [call = call_of("add")](Index& self, const Place& place, const Borrowed& added,
                                           const Borrowed& ids,
                                           const std::optional<nb::callable>& report) {
    self.change(place, call.c_str(), [&]<class On>(const On& on, Store& store) {
      const ProgressCallback progress = report ? progress_through(*report) : nullptr;
      Kind::template Api<On>::add(on.device, store, added, ids,
                                  {.progress = progress, .workspace = on.workspace});
    });
  });
  index.def("remove",
            [call = call_of("remove")](Index& self, const Place& place, const Borrowed& ids) {
              int64_t removed = 0;
              self.change(place, call.c_str(), [&]<class On>(const On& on, Store& store) {
                removed = Kind::template Api<On>::remove(on.device, store, ids, on.workspace);
              });
              return removed;
            });
  index.def(
      "reconstruct", [call = call_of("reconstruct")](const Index& self, const Place& place,
                                                     const Borrowed& ids, const Borrowed& found) {
        const auto provide = [&](int64_t) { return static_cast<float*>(found.data); };
        self.read(place, call.c_str(), [&]<class On>(const On& on, const Store& store) {
          if constexpr (std::is_same_v<Store, IvfFlatStore>) {
            FlatApi<DeviceOf<On>>::reconstruct(on.device, store.flat, ids, on.workspace, provide);
          } else {
            Kind::template Api<On>::reconstruct(on.device, store, ids, on.workspace, provide);
          }
        });
      });
  index.def("reset", [call = call_of("reset")](Index& self, const Place& place) {
    self.change(place, call.c_str(), [](const auto& /*on*/, Store& store) { Kind::reset(store); });
  });
  index.def("save", [call = call_of("save")](const Index& self, const Place& place,
                                             const files::Path& path, FileFormat format) {
    self.read(place, call.c_str(), [&](const auto& on, const Store& store) {
      files::write_image(on.traits.call, path, format, Kind::download(on, store));
    });
  });
  index.def("load",
            [call = call_of("load")](Index& self, const Place& place, const files::Path& path) {
              self.change(place, call.c_str(),
                          [&](const auto& on, Store& store) { store = Kind::load(on, path); });
            });
  return index;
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
