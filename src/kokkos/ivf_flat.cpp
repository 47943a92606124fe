// The entry points of IvfFlatIndex: they pick the back end and own the Views of results.
#include <plesio/detail/ivf_flat_calls.hpp>

#include "kokkos/dispatch.hpp"
#include "kokkos/vector_views.hpp"

namespace plesio::detail {
namespace {

constexpr const char* search_call = "plesio::IvfFlatIndex::search";

}  // namespace

template <class ExecutionSpace>
void IvfFlatCalls<ExecutionSpace>::train(const ExecutionSpace& exec, Store& store,
                                         const Array& vectors, const TrainOptions& options) {
  dispatch(exec, "plesio::IvfFlatIndex::train", options.backend,
           [&]<class Device>(const Device& device) {
             IvfFlatApi<Device>::train(device, store, vectors, options);
           });
}

template <class ExecutionSpace>
auto IvfFlatCalls<ExecutionSpace>::centroids(const ExecutionSpace& exec, const Store& store)
    -> Vectors {
  return VectorResultViews{exec, "plesio::IvfFlatIndex::centroids"}.copy_trained(
      store.centroids(), store.list_count, store.flat.dimensions);
}

template <class ExecutionSpace>
void IvfFlatCalls<ExecutionSpace>::add(const ExecutionSpace& exec, Store& store,
                                       const Array& vectors, const Array& ids,
                                       const AddOptions& options) {
  dispatch(exec, "plesio::IvfFlatIndex::add", options.backend,
           [&]<class Device>(const Device& device) {
             IvfFlatApi<Device>::add(device, store, vectors, ids, options);
           });
}

template <class ExecutionSpace>
int64_t IvfFlatCalls<ExecutionSpace>::remove(const ExecutionSpace& exec, Store& store,
                                             const Array& ids, const UpdateOptions& options) {
  int64_t removed = 0;
  dispatch(exec, "plesio::IvfFlatIndex::remove", options.backend,
           [&]<class Device>(const Device& device) {
             removed = IvfFlatApi<Device>::remove(device, store, ids, options.workspace);
           });
  return removed;
}

template <class ExecutionSpace>
auto IvfFlatCalls<ExecutionSpace>::reconstruct(const ExecutionSpace& exec, const Store& store,
                                               const Array& ids, const UpdateOptions& options)
    -> Vectors {
  constexpr const char* call = "plesio::IvfFlatIndex::reconstruct";
  Vectors found;
  dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    FlatApi<Device>::reconstruct(
        device, store.flat, ids, options.workspace,
        VectorResultViews{exec, call}.provide(found, store.flat.dimensions));
  });
  return found;
}

template <class ExecutionSpace>
void IvfFlatCalls<ExecutionSpace>::search(const ExecutionSpace& exec, const Store& store,
                                          const Array& queries, int64_t k, int64_t probes,
                                          const VectorViews& results,
                                          const VectorSearchOptions& options) {
  dispatch(exec, search_call, options.backend, [&]<class Device>(const Device& device) {
    IvfFlatApi<Device>::search(device, store, queries, k, probes, options, [&] { return results; });
  });
}

template <class ExecutionSpace>
void IvfFlatCalls<ExecutionSpace>::search(const ExecutionSpace& exec, const Store& store,
                                          const Array& queries, int64_t k, int64_t probes,
                                          VectorNeighbors<Memory>& results,
                                          const VectorSearchOptions& options) {
  VectorResultViews{exec, search_call}.fill(
      results, queries.extent[0], k, store.flat.options.metric, [&](const ProvideViews& provide) {
        dispatch(exec, search_call, options.backend, [&]<class Device>(const Device& device) {
          IvfFlatApi<Device>::search(device, store, queries, k, probes, options, provide);
        });
      });
}

template <class ExecutionSpace>
auto IvfFlatCalls<ExecutionSpace>::range_search(const ExecutionSpace& exec, const Store& store,
                                                const Array& queries, double bound, int64_t probes,
                                                const VectorSearchOptions& options)
    -> VectorMatches<Memory> {
  constexpr const char* call = "plesio::IvfFlatIndex::range_search";
  VectorMatches<Memory> found;
  const auto allocate =
      VectorResultViews{exec, call}.provide(found, queries.extent[0], store.flat.options.metric);
  dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    IvfFlatApi<Device>::range_search(device, store, queries, bound, probes, options, allocate);
  });
  return found;
}

template <class ExecutionSpace>
std::optional<int64_t> IvfFlatCalls<ExecutionSpace>::probes_for(
    const ExecutionSpace& exec, const Store& store, const Array& queries, int64_t k, double recall,
    const VectorSearchOptions& options) {
  std::optional<int64_t> probes;
  dispatch(exec, "plesio::IvfFlatIndex::probes_for", options.backend,
           [&]<class Device>(const Device& device) {
             probes = IvfFlatApi<Device>::probes_for(device, store, queries, k, recall, options);
           });
  return probes;
}

#define PLESIO_INSTANTIATE(Space) template struct IvfFlatCalls<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
