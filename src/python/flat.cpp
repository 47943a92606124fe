// FlatIndex and gemv.
#include "python/vectors.hpp"

namespace plesio::python {
namespace {

using Flat = Shared<FlatStore>;

struct Kind {
  using Store = FlatStore;
  template <class On>
  using Api = FlatApi<DeviceOf<On>>;

  static void reset(Store& store) { store.contents = {}; }
  static auto download(const auto& on, const Store& store) {
    return files::download_flat(on.base, store);
  }
  static Store load(const auto& on, const files::Path& path) {
    return files::load_flat(on.device, on.traits.call, path, {.workspace = on.workspace});
  }
};

void gemv(const Place& place, double alpha, const Borrowed& a, const Borrowed& x, double beta,
          const Borrowed& y) {
  const vectors::GemvCall call{alpha, a, x, beta, y};
  Call(place, "plesio.gemv").run([&](const auto& on) {
    Kind::Api<decltype(on)>::gemv(on.device, call);
  });
}

void construct(Flat* index, int64_t dimensions, Metric metric, Storage storage) {
  new (index) Flat(FlatStore(dimensions, {metric, storage}));
}

void search(const Flat& self, const Place& place, const Borrowed& queries, const Borrowed& allowed,
            Method method, const Borrowed& ids, const Borrowed& values) {
  self.read(place, "plesio.FlatIndex.search", [&](const auto& on, const FlatStore& store) {
    Kind::Api<decltype(on)>::search(
        on.device, store, queries, ids.extent[1],
        {.allowed = allowed, .method = method, .workspace = on.workspace},
        [&] { return vector_views(store.options.metric, ids, values); }, Reporting::assertion);
  });
}

void range_search(const Flat& self, const Place& place, const Borrowed& queries, double bound,
                  const Borrowed& allowed, Method method, const nb::callable& reserve) {
  self.read(place, "plesio.FlatIndex.range_search", [&](const auto& on, const FlatStore& store) {
    Kind::Api<decltype(on)>::range_search(
        on.device, store, queries, bound,
        {.allowed = allowed, .method = method, .workspace = on.workspace},
        matches_through(reserve));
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

  auto index = define_index<Kind>(module, "FlatIndex");
  index.def("__init__", construct).def("search", search).def("range_search", range_search);
  using Store = const FlatStore&;
  define_flat_properties(index, [](Store store) -> Store { return store; });
  define_property(index, "bytes", [](Store store) { return store.contents.arrays.bytes; });
}

}  // namespace plesio::python
