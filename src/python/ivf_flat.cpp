// IvfFlatIndex.
#include "python/vectors.hpp"

namespace plesio::python {
namespace {

using Store = IvfFlatStore;
using Index = Shared<Store>;

template <class On>
using Api = IvfFlatApi<DeviceOf<On>>;

void construct(Index* index, int64_t dimensions, int64_t lists, Metric metric, Storage storage) {
  new (index) Index(Store(dimensions, lists, {metric, storage}));
}

std::unique_ptr<Index> copy(const Index& self, const Place& place) {
  std::unique_ptr<Index> made;
  self.read(place, "plesio.IvfFlatIndex.__copy__", [&](const auto& on, const Store& store) {
    made = std::make_unique<Index>(ivf::copy_of(on.base, store));
  });
  return made;
}

void train(Index& self, const Place& place, const Borrowed& vectors, const Borrowed& centroids,
           int centroid_iterations, int64_t samples_per_centroid, uint64_t seed,
           const nb::callable& progress) {
  self.change(place, "plesio.IvfFlatIndex.train", [&](const auto& on, Store& store) {
    Api<decltype(on)>::train(on.device, store, vectors,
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

void add(Index& self, const Place& place, const Borrowed& vectors, const Borrowed& ids,
         const nb::callable& progress) {
  self.change(place, "plesio.IvfFlatIndex.add", [&](const auto& on, Store& store) {
    Api<decltype(on)>::add(on.device, store, vectors, ids,
                           {.progress = progress_through(progress), .workspace = on.workspace});
  });
}

void search(const Index& self, const Place& place, const Borrowed& queries, int64_t probes,
            const Borrowed& allowed, Method method, const Borrowed& ids, const Borrowed& values) {
  self.read(place, "plesio.IvfFlatIndex.search", [&](const auto& on, const Store& store) {
    Api<decltype(on)>::search(
        on.device, store, queries, ids.extent[1], probes,
        {.allowed = allowed, .method = method, .workspace = on.workspace},
        [&] { return vector_views(store.flat.options.metric, ids, values); }, Reporting::assertion);
  });
}

void range_search(const Index& self, const Place& place, const Borrowed& queries, double bound,
                  int64_t probes, const Borrowed& allowed, Method method,
                  const nb::callable& reserve) {
  self.read(place, "plesio.IvfFlatIndex.range_search", [&](const auto& on, const Store& store) {
    Api<decltype(on)>::range_search(
        on.device, store, queries, bound, probes,
        {.allowed = allowed, .method = method, .workspace = on.workspace},
        matches_through(reserve));
  });
}

int64_t probes_for(const Index& self, const Place& place, const Borrowed& queries, int64_t k,
                   double recall, const Borrowed& allowed) {
  int64_t probes = 0;
  self.read(place, "plesio.IvfFlatIndex.probes_for", [&](const auto& on, const Store& store) {
    probes = Api<decltype(on)>::probes_for(on.device, store, queries, k, recall,
                                           {.allowed = allowed, .workspace = on.workspace})
                 .value_or(store.list_count);
  });
  return probes;
}

void reconstruct(const Index& self, const Place& place, const Borrowed& ids,
                 const Borrowed& found) {
  self.read(place, "plesio.IvfFlatIndex.reconstruct", [&](const auto& on, const Store& store) {
    FlatApi<DeviceOf<decltype(on)>>::reconstruct(
        on.device, store.flat, ids, on.workspace,
        [&](int64_t) { return static_cast<float*>(found.data); });
  });
}

int64_t remove(Index& self, const Place& place, const Borrowed& ids) {
  int64_t removed = 0;
  self.change(place, "plesio.IvfFlatIndex.remove", [&](const auto& on, Store& store) {
    removed = Api<decltype(on)>::remove(on.device, store, ids, on.workspace);
  });
  return removed;
}

void reset(Index& self, const Place& place) {
  self.change(place, "plesio.IvfFlatIndex.reset",
              [](const auto& /*on*/, Store& store) { store.remove_all(); });
}

void save(const Index& self, const Place& place, const files::Path& path, FileFormat format) {
  self.read(place, "plesio.IvfFlatIndex.save", [&](const auto& on, const Store& store) {
    files::write_image(on.traits.call, path, format, files::download_ivf_flat(on.base, store));
  });
}

void load(Index& self, const Place& place, const files::Path& path) {
  self.change(place, "plesio.IvfFlatIndex.load", [&](const auto& on, Store& store) {
    store = files::load_ivf_flat(on.device, on.traits.call, path, {.workspace = on.workspace});
  });
}

}  // namespace

void define_ivf_flat(nb::module_& module) {
  nb::class_<Index> index(module, "IvfFlatIndex");
  index.def("__init__", construct)
      .def("copy", copy)
      .def("train", train)
      .def("copy_centroids", copy_centroids)
      .def("add", add)
      .def("search", search)
      .def("range_search", range_search)
      .def("probes_for", probes_for)
      .def("reconstruct", reconstruct)
      .def("remove", remove)
      .def("reset", reset)
      .def("save", save)
      .def("load", load);
  define_flat_properties(index, [](const Store& store) -> const FlatStore& { return store.flat; });
  define_property(index, "bytes", [](const Store& store) { return store.bytes(); });
  define_property(index, "lists", [](const Store& store) { return store.list_count; });
  define_property(index, "is_trained", [](const Store& store) { return store.is_trained(); });
}

}  // namespace plesio::python
