// IvfPqIndex and kmeans.
#include "python/vectors.hpp"

namespace plesio::python {
namespace {

using Ivf = Shared<IvfStore>;

struct Kind {
  using Store = IvfStore;
  template <class On>
  using Api = IvfApi<DeviceOf<On>>;

  static void reset(Store& store) { store.contents = {}; }
  static auto download(const auto& on, const Store& store) {
    return files::download_ivf(on.device, store);
  }
  static Store load(const auto& on, const files::Path& path) {
    return files::load_ivf(on.device, on.traits.call, path, {.workspace = on.workspace});
  }
};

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
    Kind::Api<decltype(on)>::kmeans(on.device, vectors, k, options, [&] {
      const std::vector<void*> found = reserve_arrays(reserve, k);
      return ClusterArrays{static_cast<float*>(found.at(0)), static_cast<int32_t*>(found.at(1))};
    });
  });
}

void construct(Ivf* index, int64_t dimensions, int64_t lists, int64_t subquantizers, int bits,
               Metric metric) {
  new (index) Ivf(IvfStore(dimensions, lists, subquantizers, {bits, metric}));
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
    Kind::Api<decltype(on)>::train(on.device, store, vectors, options);
  });
}

void copy_centroids(const Ivf& self, const Place& place, const Borrowed& to) {
  self.read(place, "plesio.IvfPqIndex.centroids", [&](const auto& on, const IvfStore& store) {
    ivf::require_trained(on.traits.call, store.is_trained());
    on.base.copy(to.data, store.quantizers.centroids, to.owner.nbytes());
  });
}

void search(const Ivf& self, const Place& place, const Borrowed& queries, int64_t probes,
            const Borrowed& rerank, int64_t candidates, const Borrowed& allowed, Method method,
            const Borrowed& ids, const Borrowed& values) {
  self.read(place, "plesio.IvfPqIndex.search", [&](const auto& on, const IvfStore& store) {
    const IvfPqSearchOptions options{.allowed = allowed,
                                     .rerank = {rerank, candidates},
                                     .method = method,
                                     .workspace = on.workspace};
    Kind::Api<decltype(on)>::search(
        on.device, store, queries, ids.extent[1], probes, options,
        [&] { return vector_views(store.shape.metric, ids, values); }, Reporting::assertion);
  });
}

std::optional<int64_t> probes_for(const Ivf& self, const Place& place, const Borrowed& queries,
                                  int64_t k, double recall, const Borrowed& vectors,
                                  const Borrowed& rerank, int64_t candidates,
                                  const Borrowed& allowed) {
  std::optional<int64_t> probes;
  self.read(place, "plesio.IvfPqIndex.probes_for", [&](const auto& on, const IvfStore& store) {
    probes = Kind::Api<decltype(on)>::probes_for(
        on.device, store, queries, k, recall, vectors,
        {.allowed = allowed, .rerank = {rerank, candidates}, .workspace = on.workspace});
  });
  return probes;
}

}  // namespace

void define_ivf(nb::module_& module) {
  module.def("kmeans", kmeans);

  auto index = define_index<Kind>(module, "IvfPqIndex");
  index.def("__init__", construct)
      .def("train", train)
      .def("copy_centroids", copy_centroids)
      .def("search", search)
      .def("probes_for", probes_for);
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
