#include "runtime/arrays.hpp"
#include "runtime/errors.hpp"
#include "vectors/flat.hpp"
#include "vectors/ivf/ivf.hpp"

namespace plesio::detail::ivf {
namespace {

void require_range(const char* call, const char* name, int64_t value, int64_t least, int64_t most) {
  if (value < least || value > most) {
    fail(call, name, " is ", value, "; it must be from ", least, " to ", most);
  }
}

/// Floats of the given shape, on the device or the host.
void require_floats(DeviceTraits device, const Array& array, const char* name,
                    std::initializer_list<int64_t> extents) {
  if (array.element != Element::float32) fail(device.call, name, " must hold float");
  if (!has_shape(array, extents)) {
    std::string wanted;
    for (const int64_t extent : extents) {
      wanted += (wanted.empty() ? "" : " x ") + std::to_string(extent);
    }
    fail(device.call, name, " is ", shape_of(array), " but must be ", wanted);
  }
  device.is_host = device.is_host || array.host_accessible;
  require_readable(device, array, name);
}

/// Vectors, ids and results follow the rules of a flat index with the same contents.
FlatStore flat_like(const IvfStore& store) {
  FlatStore flat(store.shape.dimensions, {.metric = store.shape.metric});
  flat.contents.size = store.contents.size;
  flat.contents.largest_id = store.contents.largest_id;
  flat.contents.least_id = store.contents.least_id;
  return flat;
}

void require_rows_by_id(const DeviceTraits& device, const IvfStore& store, const Array& vectors,
                        const char* name) {
  const int64_t rows = vectors.extent[0];
  require_floats(device, vectors, name, {rows, store.shape.dimensions});
  if (store.contents.least_id < 0) {
    fail(device.call, "the index has been given the id ", store.contents.least_id,
         ", which is no row of ", name, "; row i must be the vector with id i");
  }
  if (rows <= store.contents.largest_id) {
    fail(device.call, name, " has ", rows, " rows but the index has been given ids up to ",
         store.contents.largest_id, "; row i must be the vector with id i");
  }
}

int64_t candidates_for(const DeviceTraits& device, const IvfStore& store, int64_t k,
                       const Rerank& rerank) {
  if (!rerank.vectors.given()) {
    if (rerank.candidates != 0) fail(device.call, "rerank has candidates but no vectors");
    return k;
  }
  require_rows_by_id(device, store, rerank.vectors, "rerank.vectors");
  if (rerank.candidates == 0) return smaller(4 * k, max_rows);
  require_range(device.call, "rerank.candidates", rerank.candidates, k, max_rows);
  return k == 0 ? 0 : rerank.candidates;
}

}  // namespace

void check_lists(const char* call, int64_t dimensions, int64_t lists) {
  require_range(call, "dimensions", dimensions, 1, most_dimensions);
  require_range(call, "lists", lists, 1, most_lists);
}

void check_shape(const char* call, int64_t dimensions, int64_t lists, int64_t subquantizers,
                 const IvfPqIndexOptions& options) {
  check_lists(call, dimensions, lists);
  require_range(call, "subquantizers", subquantizers, 1, dimensions);
  if (dimensions % subquantizers != 0) {
    int64_t fewer = subquantizers;
    int64_t more = subquantizers;
    while (dimensions % fewer != 0) --fewer;
    while (dimensions % more != 0) ++more;
    fail(call, "subquantizers is ", subquantizers, ", which does not divide ", dimensions,
         " dimensions; take ", fewer, " or ", more);
  }
  require_range(call, "bits", options.bits, 4, 8);
  if (options.metric == Metric::cosine) {
    fail(call, "the metric is cosine; normalize the vectors and use inner_product");
  }
}

void check_kmeans(const DeviceTraits& device, const Array& vectors, int64_t k,
                  const KMeansOptions& options) {
  const int64_t count = vectors.extent[0];
  const int64_t dimensions = vectors.extent[1];
  require_range(device.call, "the number of components", dimensions, 1, most_dimensions);
  require_range(device.call, "the number of vectors", count, 0, max_rows);
  require_floats(device, vectors, "vectors", {count, dimensions});
  require_range(device.call, "k", k, 1, most_lists);
  if (count < k) {
    fail(device.call, count, " vectors cannot train ", k, " centroids; give at least ", k,
         " or lower k");
  }
  require_range(device.call, "iterations", options.iterations, 0, largest<int>);
  require_range(device.call, "samples_per_centroid", options.samples_per_centroid, 0, max_rows);
  if (options.start.given()) require_floats(device, options.start, "start", {k, dimensions});
}

void check_centroid_training(const DeviceTraits& device, int dimensions, int32_t lists,
                             const Array& vectors, const TrainOptions& options) {
  const char* call = device.call;
  vectors::check_addition(device, FlatStore(dimensions, {}), vectors, {});
  if (options.centroids.given()) {
    require_floats(device, options.centroids, "centroids", {lists, dimensions});
  } else if (vectors.extent[0] < lists) {
    fail(call, vectors.extent[0], " vectors cannot train ", lists, " lists; give at least ", lists,
         " or lower lists");
  }
  require_range(call, "centroid_iterations", options.centroid_iterations, 0, largest<int>);
  require_range(call, "samples_per_centroid", options.samples_per_centroid, 1, max_rows);
}

void check_training(const DeviceTraits& device, const IvfStore& store, const Array& vectors,
                    const TrainOptions& options) {
  const char* call = device.call;
  const IvfShape& shape = store.shape;
  if (store.contents.size != 0) {
    fail(call, "the index holds ", store.contents.size,
         " vectors, whose codes new training would spoil; call reset first");
  }
  const int64_t count = vectors.extent[0];
  const int needed = shape.codewords();
  // Where the lists need more vectors still, that is the number to tell.
  if (count >= needed || shape.lists > needed) {
    check_centroid_training(device, shape.dimensions, shape.lists, vectors, options);
  }
  if (count < needed) {
    fail(call, count, " vectors cannot train ", needed,
         " centroids per subquantizer; give at least ", needed,
         shape.bits > 4 ? " or lower bits" : "");
  }

  require_range(call, "codebook_iterations", options.codebook_iterations, 0, largest<int>);
  if (options.codebooks.given() != (options.codebook_start == CodebookStart::given)) {
    fail(call, "codebooks and CodebookStart::given go together; give both or neither");
  }
  if (options.codebooks.given()) {
    require_floats(device, options.codebooks, "codebooks",
                   {shape.subquantizers, shape.codewords(), shape.width()});
  }
}

void require_trained(const char* call, bool is_trained) {
  if (!is_trained) fail(call, "the index is not trained; call train first");
}

int32_t checked_probes(const char* call, int64_t probes, int32_t lists) {
  if (probes < 1) fail(call, "probes is ", probes, "; it must be 1 or more");
  return static_cast<int32_t>(smaller<int64_t>(probes, lists));
}

void check_originals(const DeviceTraits& device, const IvfStore& store, const Array& vectors) {
  if (!vectors.given()) {
    fail(device.call,
         "the index keeps only codes, and an exact search needs the vectors; give them, "
         "or re-rank by them");
  }
  require_range(device.call, "the number of vectors", vectors.extent[0], 0, max_rows);
  require_rows_by_id(device, store, vectors, "vectors");
}

void check_addition(const DeviceTraits& device, const IvfStore& store, const Array& vectors,
                    const Array& ids) {
  require_trained(device.call, store.is_trained());
  vectors::check_addition(device, flat_like(store), vectors, ids);
}

Search checked_search(const DeviceTraits& device, const IvfStore& store, const Array& queries,
                      int64_t k, int64_t probes, const IvfPqSearchOptions& options) {
  require_trained(device.call, store.is_trained());
  nearest_search(device, FlatStore(store.shape.dimensions, {}), queries, k,
                 {.allowed = options.allowed, .method = options.method});
  return {.store = store,
          .queries = queries,
          .k = static_cast<int32_t>(k),
          .probes = checked_probes(device.call, probes, store.shape.lists),
          .candidates = static_cast<int32_t>(candidates_for(device, store, k, options.rerank)),
          .options = options};
}

void check_results(const DeviceTraits& device, const Search& search) {
  vectors::check_results(device, flat_like(search.store),
                         {.queries = search.queries,
                          .metric = search.store.shape.metric,
                          .k = search.k,
                          .results = search.results});
}

}  // namespace plesio::detail::ivf
