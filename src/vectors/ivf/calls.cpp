// The entry points of kmeans and IvfPqIndex: they pick the back end and own the Views of results.
#include <plesio/detail/ivf_calls.hpp>
#include <plesio/kmeans.hpp>

#include "core/access.hpp"
#include "core/dispatch.hpp"
#include "core/portable/views.hpp"
#include "vectors/flat.hpp"
#include "vectors/ivf/ivf.hpp"

namespace plesio::detail {
namespace {

constexpr const char* search_call = "plesio::IvfPqIndex::search";

template <class View, class ExecutionSpace, class... Extents>
View copy_trained(const ExecutionSpace& exec, const char* call, const IvfStore& store,
                  const float* values, Extents... extents) {
  ivf::require_trained(call, store);
  const auto copy = allocate_view<View>(exec, call, "plesio::quantizer", extents...);
  const PortableDevice device(exec, call);
  device.copy(copy.data(), values, copy.size() * sizeof(float));
  device.wait();
  return copy;
}

}  // namespace

template <class ExecutionSpace>
Clusters<typename ExecutionSpace::memory_space> kmeans(const ExecutionSpace& exec,
                                                       const Array& vectors, int64_t k,
                                                       const KMeansOptions& options) {
  constexpr const char* call = "plesio::kmeans";
  using Found = Clusters<typename ExecutionSpace::memory_space>;
  Found found;
  dispatch(exec, call, options.backend, [&](const auto& device) {
    ivf::check_kmeans(device.traits(), vectors, k, options);
    found.centroids = allocate_view<decltype(Found::centroids)>(exec, call, "plesio::centroids", k,
                                                                vectors.extent[1]);
    found.labels =
        allocate_view<decltype(Found::labels)>(exec, call, "plesio::labels", vectors.extent[0]);
    ivf::updates_on(device).kmeans(device, vectors, static_cast<int32_t>(k), options,
                                   found.centroids.data(), found.labels.data());
  });
  return found;
}

template <class ExecutionSpace>
void IvfCalls<ExecutionSpace>::train(const ExecutionSpace& exec, IvfStore& store,
                                     const Array& vectors, const TrainOptions& options) {
  dispatch(exec, "plesio::IvfPqIndex::train", options.backend, [&](const auto& device) {
    ivf::check_training(device.traits(), store, vectors, options);
    ivf::updates_on(device).train(device, store, vectors, options);
  });
}

template <class ExecutionSpace>
auto IvfCalls<ExecutionSpace>::centroids(const ExecutionSpace& exec, const IvfStore& store)
    -> Vectors {
  return copy_trained<Vectors>(exec, "plesio::IvfPqIndex::centroids", store,
                               store.quantizers.centroids, store.shape.lists,
                               store.shape.dimensions);
}

template <class ExecutionSpace>
auto IvfCalls<ExecutionSpace>::codebooks(const ExecutionSpace& exec, const IvfStore& store)
    -> Codebooks {
  return copy_trained<Codebooks>(exec, "plesio::IvfPqIndex::codebooks", store,
                                 store.quantizers.codebooks, store.shape.subquantizers,
                                 store.shape.codewords(), store.shape.width());
}

template <class ExecutionSpace>
void IvfCalls<ExecutionSpace>::add(const ExecutionSpace& exec, IvfStore& store,
                                   const Array& vectors, const Array& ids,
                                   const AddOptions& options) {
  dispatch(exec, "plesio::IvfPqIndex::add", options.backend, [&](const auto& device) {
    ivf::check_addition(device.traits(), store, vectors, ids);
    ivf::updates_on(device).add(device, store, vectors, ids, options);
  });
}

template <class ExecutionSpace>
int64_t IvfCalls<ExecutionSpace>::remove(const ExecutionSpace& exec, IvfStore& store,
                                         const Array& ids, const UpdateOptions& options) {
  int64_t removed = 0;
  dispatch(exec, "plesio::IvfPqIndex::remove", options.backend, [&](const auto& device) {
    vectors::check_ids(device.traits(), ids);
    removed = ivf::updates_on(device).remove(device, store, ids, options.workspace);
  });
  return removed;
}

template <class ExecutionSpace>
auto IvfCalls<ExecutionSpace>::reconstruct(const ExecutionSpace& exec, const IvfStore& store,
                                           const Array& ids, const UpdateOptions& options)
    -> Vectors {
  constexpr const char* call = "plesio::IvfPqIndex::reconstruct";
  Vectors found;
  dispatch(exec, call, options.backend, [&](const auto& device) {
    vectors::check_ids(device.traits(), ids);
    found = allocate_view<Vectors>(exec, call, "plesio::vectors", ids.extent[0],
                                   store.shape.dimensions);
    ivf::updates_on(device).reconstruct(device, store, ids, options.workspace, found.data());
  });
  return found;
}

template <class ExecutionSpace>
void IvfCalls<ExecutionSpace>::search(const ExecutionSpace& exec, const IvfStore& store,
                                      const Array& queries, int64_t k, int64_t probes,
                                      const VectorViews& results,
                                      const IvfPqSearchOptions& options) {
  dispatch(exec, search_call, options.backend, [&](const auto& device) {
    ivf::Search search = ivf::checked_search(device.traits(), store, queries, k, probes, options);
    search.results = results;
    ivf::check_results(device.traits(), search);
    ivf::search_lists(device, search);
  });
}

template <class ExecutionSpace>
void IvfCalls<ExecutionSpace>::search(const ExecutionSpace& exec, const IvfStore& store,
                                      const Array& queries, int64_t k, int64_t probes,
                                      VectorNeighbors<Memory>& results,
                                      const IvfPqSearchOptions& options) {
  dispatch(exec, search_call, options.backend, [&](const auto& device) {
    ivf::Search search = ivf::checked_search(device.traits(), store, queries, k, probes, options);
    const int64_t rows = queries.extent[0];
    VectorNeighbors<Memory> found = results;
    auto& [ids, values, counts] = Access::storage(found);
    found.ids = reuse_rows(exec, search_call, "plesio::ids", ids, rows, k);
    found.counts = reuse_rows(exec, search_call, "plesio::counts", counts, rows);
    found.squared_distances = found.scores = decltype(found.scores)();
    (store.shape.metric == Metric::squared_l2 ? found.squared_distances : found.scores) =
        reuse_rows(exec, search_call, "plesio::values", values, rows, k);
    search.results = {found.ids, found.squared_distances, found.scores, found.counts};
    ivf::search_lists(device, search);
    results = found;
  });
}

#define PLESIO_INSTANTIATE(Space)                                                    \
  template struct IvfCalls<Space>;                                                   \
  template Clusters<Space::memory_space> kmeans(const Space&, const Array&, int64_t, \
                                                const KMeansOptions&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
