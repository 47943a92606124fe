// IvfPqIndex and kmeans.
#include "python/vectors.hpp"
#include "vectors/ivf/store.hpp"

namespace plesio::python {
namespace {

using Ivf = Shared<IvfStore>;

template <class On>
using Api = IvfApi<DeviceOf<On>>;

void kmeans(const Place& place, const Borrowed& vectors, int64_t k, int iterations,
            int64_t samples_per_centroid, uint64_t seed, const Borrowed& start, bool spherical,
            const nb::callable& reserve, const nb::callable& progress) {
  Call(place, "plesio.kmeans").run([&](const auto& on) {
    const KMeansOptions options{.iterations = iterations,
                                .samples_per_centroid = samples_per_centroid,
                                .seed = seed,
                                .start = start,
                                .spherical = spherical,
                                .progress = progress_through(progress),
                                .workspace = on.workspace};
    Api<decltype(on)>::kmeans(on.device, vectors, k, options, [&] {
      const std::vector<void*> found = reserve_arrays(reserve, k);
      return ClusterArrays{static_cast<float*>(found.at(0)), static_cast<int32_t*>(found.at(1))};
    });
  });
}

void construct(Ivf* index, int64_t dimensions, int64_t lists, int64_t subquantizers, int bits,
               Metric metric) {
  new (index) Ivf(IvfStore(dimensions, lists, subquantizers, {bits, metric}));
}

std::unique_ptr<Ivf> copy(const Ivf& self, const Place& place) {
  std::unique_ptr<Ivf> made;
  self.read(place, "plesio.IvfPqIndex.__copy__", [&](const auto& on, const IvfStore& store) {
    made = std::make_unique<Ivf>(ivf::copy_of(on.base, store));
  });
  return made;
}

void train(Ivf& self, const Place& place, const Borrowed& vectors, const Borrowed& centroids,
           int centroid_iterations, int codebook_iterations, int64_t samples_per_centroid,
           uint64_t seed, const nb::callable& progress) {
  self.change(place, "plesio.IvfPqIndex.train", [&](const auto& on, IvfStore& store) {
    const TrainOptions options{.centroids = centroids,
                               .centroid_iterations = centroid_iterations,
                               .codebook_iterations = codebook_iterations,
                               .samples_per_centroid = samples_per_centroid,
                               .seed = seed,
                               .progress = progress_through(progress),
                               .workspace = on.workspace};
    Api<decltype(on)>::train(on.device, store, vectors, options);
  });
}

void copy_centroids(const Ivf& self, const Place& place, const Borrowed& to) {
  self.read(place, "plesio.IvfPqIndex.centroids", [&](const auto& on, const IvfStore& store) {
    ivf::require_trained(on.traits.call, store.is_trained());
    on.base.copy(to.data, store.quantizers.centroids, to.owner.nbytes());
  });
}

void add(Ivf& self, const Place& place, const Borrowed& vectors, const Borrowed& ids,
         const nb::callable& progress) {
  self.change(place, "plesio.IvfPqIndex.add", [&](const auto& on, IvfStore& store) {
    Api<decltype(on)>::add(on.device, store, vectors, ids,
                           {.progress = progress_through(progress), .workspace = on.workspace});
  });
}

void search(const Ivf& self, const Place& place, const Borrowed& queries, int64_t probes,
            const Borrowed& allowed, const Borrowed& rerank, int64_t candidates, Method method,
            const Borrowed& ids, const Borrowed& values) {
  self.read(place, "plesio.IvfPqIndex.search", [&](const auto& on, const IvfStore& store) {
    const IvfPqSearchOptions options{.allowed = allowed,
                                     .rerank = {rerank, candidates},
                                     .method = method,
                                     .workspace = on.workspace};
    Api<decltype(on)>::search(
        on.device, store, queries, ids.extent[1], probes, options,
        [&] { return vector_views(store.shape.metric, ids, values); }, Reporting::assertion);
  });
}

std::optional<int64_t> probes_for(const Ivf& self, const Place& place, const Borrowed& queries,
                                  int64_t k, double recall, const Borrowed& vectors,
                                  const Borrowed& allowed, const Borrowed& rerank,
                                  int64_t candidates) {
  std::optional<int64_t> probes;
  self.read(place, "plesio.IvfPqIndex.probes_for", [&](const auto& on, const IvfStore& store) {
    probes = Api<decltype(on)>::probes_for(
        on.device, store, queries, k, recall, vectors,
        {.allowed = allowed, .rerank = {rerank, candidates}, .workspace = on.workspace});
  });
  return probes;
}

void reconstruct(const Ivf& self, const Place& place, const Borrowed& ids, const Borrowed& found) {
  self.read(place, "plesio.IvfPqIndex.reconstruct", [&](const auto& on, const IvfStore& store) {
    Api<decltype(on)>::reconstruct(on.device, store, ids, on.workspace,
                                   [&](int64_t) { return static_cast<float*>(found.data); });
  });
}

int64_t remove(Ivf& self, const Place& place, const Borrowed& ids) {
  int64_t removed = 0;
  self.change(place, "plesio.IvfPqIndex.remove", [&](const auto& on, IvfStore& store) {
    removed = Api<decltype(on)>::remove(on.device, store, ids, on.workspace);
  });
  return removed;
}

void reset(Ivf& self, const Place& place) {
  self.change(place, "plesio.IvfPqIndex.reset",
              [](const auto& /*on*/, IvfStore& store) { store.contents = {}; });
}

void save(const Ivf& self, const Place& place, const files::Path& path, FileFormat format) {
  self.read(place, "plesio.IvfPqIndex.save", [&](const auto& on, const IvfStore& store) {
    files::write_image(on.traits.call, path, format, files::download_ivf(on.device, store));
  });
}

void load(Ivf& self, const Place& place, const files::Path& path) {
  self.change(place, "plesio.IvfPqIndex.load", [&](const auto& on, IvfStore& store) {
    store = files::load_ivf(on.device, on.traits.call, path, {.workspace = on.workspace});
  });
}

}  // namespace

void define_ivf(nb::module_& module) {
  module.def("kmeans", kmeans);

  nb::class_<Ivf> index(module, "IvfPqIndex");
  index.def("__init__", construct)
      .def("copy", copy)
      .def("train", train)
      .def("copy_centroids", copy_centroids)
      .def("add", add)
      .def("search", search)
      .def("probes_for", probes_for)
      .def("reconstruct", reconstruct)
      .def("remove", remove)
      .def("reset", reset)
      .def("save", save)
      .def("load", load);
  using Store = const IvfStore&;
  define_property(index, "size", [](Store store) { return store.contents.size; });
  define_property(index, "bytes", [](Store store) { return store.bytes(); });
  define_property(index, "dimensions", [](Store store) { return store.shape.dimensions; });
  define_property(index, "metric", [](Store store) { return store.shape.metric; });
  define_property(index, "lists", [](Store store) { return store.shape.lists; });
  define_property(index, "subquantizers", [](Store store) { return store.shape.subquantizers; });
  define_property(index, "bits", [](Store store) { return store.shape.bits; });
  define_property(index, "typical_length",
                  [](Store store) { return store.quantizers.scale.length; });
  define_property(index, "typical_distance",
                  [](Store store) { return store.quantizers.scale.distance; });
  define_property(index, "is_trained", [](Store store) { return store.is_trained(); });
}

}  // namespace plesio::python
