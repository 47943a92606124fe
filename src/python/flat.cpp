// FlatIndex and gemv.
#include "python/vectors.hpp"

namespace plesio::python {
namespace {

using Flat = Shared<FlatStore>;

template <class On>
using Api = FlatApi<DeviceOf<On>>;

void gemv(const Place& place, double alpha, const Borrowed& a, const Borrowed& x, double beta,
          const Borrowed& y) {
  const vectors::GemvCall call{alpha, a, x, beta, y};
  Call(place, "plesio.gemv").run([&](const auto& on) { Api<decltype(on)>::gemv(on.device, call); });
}

void construct(Flat* index, int64_t dimensions, Metric metric, Storage storage) {
  new (index) Flat(FlatStore(dimensions, {metric, storage}));
}

std::unique_ptr<Flat> copy(const Flat& self, const Place& place) {
  std::unique_ptr<Flat> made;
  self.read(place, "plesio.FlatIndex.__copy__", [&](const auto& on, const FlatStore& store) {
    made = std::make_unique<Flat>(vectors::copy_of(on.base, store));
  });
  return made;
}

void add(Flat& self, const Place& place, const Borrowed& added, const Borrowed& ids) {
  self.change(place, "plesio.FlatIndex.add", [&](const auto& on, FlatStore& store) {
    Api<decltype(on)>::add(on.device, store, added, ids, {.workspace = on.workspace});
  });
}

void search(const Flat& self, const Place& place, const Borrowed& queries, const Borrowed& allowed,
            Method method, const Borrowed& ids, const Borrowed& values) {
  self.read(place, "plesio.FlatIndex.search", [&](const auto& on, const FlatStore& store) {
    Api<decltype(on)>::search(
        on.device, store, queries, ids.extent[1],
        {.allowed = allowed, .method = method, .workspace = on.workspace},
        [&] { return vector_views(store.options.metric, ids, values); }, Reporting::assertion);
  });
}

void range_search(const Flat& self, const Place& place, const Borrowed& queries, double bound,
                  const Borrowed& allowed, Method method, const nb::callable& reserve) {
  self.read(place, "plesio.FlatIndex.range_search", [&](const auto& on, const FlatStore& store) {
    Api<decltype(on)>::range_search(
        on.device, store, queries, bound,
        {.allowed = allowed, .method = method, .workspace = on.workspace},
        matches_through(reserve));
  });
}

void reconstruct(const Flat& self, const Place& place, const Borrowed& ids, const Borrowed& found) {
  self.read(place, "plesio.FlatIndex.reconstruct", [&](const auto& on, const FlatStore& store) {
    Api<decltype(on)>::reconstruct(on.device, store, ids, on.workspace,
                                   [&](int64_t) { return static_cast<float*>(found.data); });
  });
}

int64_t remove(Flat& self, const Place& place, const Borrowed& ids) {
  int64_t removed = 0;
  self.change(place, "plesio.FlatIndex.remove", [&](const auto& on, FlatStore& store) {
    removed = Api<decltype(on)>::remove(on.device, store, ids, on.workspace);
  });
  return removed;
}

void reset(Flat& self, const Place& place) {
  self.change(place, "plesio.FlatIndex.reset",
              [](const auto& /*on*/, FlatStore& store) { store.contents = {}; });
}

void save(const Flat& self, const Place& place, const files::Path& path, FileFormat format) {
  self.read(place, "plesio.FlatIndex.save", [&](const auto& on, const FlatStore& store) {
    files::write_image(on.traits.call, path, format, files::download_flat(on.base, store));
  });
}

void load(Flat& self, const Place& place, const files::Path& path) {
  self.change(place, "plesio.FlatIndex.load", [&](const auto& on, FlatStore& store) {
    store = files::load_flat(on.device, on.traits.call, path, {.workspace = on.workspace});
  });
}

}  // namespace

void define_flat(nb::module_& module) {
  nb::enum_<Metric>(module, "Metric")
      .value("squared_l2", Metric::squared_l2)
      .value("inner_product", Metric::inner_product)
      .value("cosine", Metric::cosine);
  nb::enum_<Storage>(module, "Storage")
      .value("float32", Storage::float32)
      .value("float16", Storage::float16);
  nb::enum_<FileFormat>(module, "FileFormat")
      .value("plesio", FileFormat::plesio)
      .value("faiss", FileFormat::faiss);
  module.def("gemv", gemv);

  nb::class_<Flat> index(module, "FlatIndex");
  index.def("__init__", construct)
      .def("copy", copy)
      .def("add", add)
      .def("search", search)
      .def("range_search", range_search)
      .def("reconstruct", reconstruct)
      .def("remove", remove)
      .def("reset", reset)
      .def("save", save)
      .def("load", load);
  using Store = const FlatStore&;
  define_flat_properties(index, [](Store store) -> Store { return store; });
  define_property(index, "bytes", [](Store store) { return store.contents.arrays.bytes; });
}

}  // namespace plesio::python
