// IvfFlatIndex.
#include "python/vectors.hpp"

namespace plesio::python {
namespace {

using Store = IvfFlatStore;
using Index = Shared<Store>;

struct Kind {
  using Store = IvfFlatStore;
  template <class On>
  using Api = IvfFlatApi<DeviceOf<On>>;

  static void reset(Store& store) { store.remove_all(); }
  static auto download(const auto& on, const Store& store) {
    return files::download_ivf_flat(on.base, store);
  }
  static Store load(const auto& on, const files::Path& path) {
    return files::load_ivf_flat(on.device, on.traits.call, path, {.workspace = on.workspace});
  }
};

void construct(Index* index, int64_t dimensions, int64_t lists, Metric metric, Storage storage) {
  new (index) Index(Store(dimensions, lists, {metric, storage}));
}

void train(Index& self, const Place& place, const Borrowed& vectors, const Borrowed& centroids,
           int centroid_iterations, int64_t samples_per_centroid, uint64_t seed,
           const nb::callable& progress) {
  self.change(place, "plesio.IvfFlatIndex.train", [&](const auto& on, Store& store) {
    Kind::Api<decltype(on)>::train(on.device, store, vectors,
                                   {.centroids = centroids,
                                    .centroid_iterations = centroid_iterations,
                                    .samples_per_centroid = samples_per_centroid,
                                    .seed = seed,
                                    .progress = progress_through(progress),
                                    .workspace = on.workspace});
  });
}

void copy_centroids(const Index& self, const Place& place, const Borrowed& to) {
  self.read(place, "plesio.IvfFlatIndex.centroids", [&](const auto& on, const Store& store) {
    ivf::require_trained(on.traits.call, store.is_trained());
    on.base.copy(to.data, store.centroids(), to.owner.nbytes());
  });
}

void search(const Index& self, const Place& place, const Borrowed& queries, int64_t probes,
            const Borrowed& allowed, Method method, const Borrowed& ids, const Borrowed& values) {
  self.read(place, "plesio.IvfFlatIndex.search", [&](const auto& on, const Store& store) {
    Kind::Api<decltype(on)>::search(
        on.device, store, queries, ids.extent[1], probes,
        {.allowed = allowed, .method = method, .workspace = on.workspace},
        [&] { return vector_views(store.flat.options.metric, ids, values); }, Reporting::assertion);
  });
}

void range_search(const Index& self, const Place& place, const Borrowed& queries, double bound,
                  int64_t probes, const Borrowed& allowed, Method method,
                  const nb::callable& reserve) {
  self.read(place, "plesio.IvfFlatIndex.range_search", [&](const auto& on, const Store& store) {
    Kind::Api<decltype(on)>::range_search(
        on.device, store, queries, bound, probes,
        {.allowed = allowed, .method = method, .workspace = on.workspace},
        matches_through(reserve));
  });
}

int64_t probes_for(const Index& self, const Place& place, const Borrowed& queries, int64_t k,
                   double recall, const Borrowed& allowed) {
  int64_t probes = 0;
  self.read(place, "plesio.IvfFlatIndex.probes_for", [&](const auto& on, const Store& store) {
    probes = Kind::Api<decltype(on)>::probes_for(on.device, store, queries, k, recall,
                                                 {.allowed = allowed, .workspace = on.workspace})
                 .value_or(store.list_count);
  });
  return probes;
}

}  // namespace

void define_ivf_flat(nb::module_& module) {
  auto index = define_index<Kind>(module, "IvfFlatIndex");
  index.def("__init__", construct)
      .def("train", train)
      .def("copy_centroids", copy_centroids)
      .def("search", search)
      .def("range_search", range_search)
      .def("probes_for", probes_for);
  define_flat_properties(index, [](const Store& store) -> const FlatStore& { return store.flat; });
  define_property(index, "bytes", [](const Store& store) { return store.bytes(); });
  define_property(index, "lists", [](const Store& store) { return store.list_count; });
  define_property(index, "is_trained", [](const Store& store) { return store.is_trained(); });
}

}  // namespace plesio::python
