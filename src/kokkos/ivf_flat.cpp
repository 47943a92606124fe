// The entry points of IvfFlatIndex.
#include <plesio/detail/ivf_flat_calls.hpp>

#include "kokkos/vector_call.hpp"

namespace plesio::detail {
namespace {

constexpr const char* search_call = "plesio::IvfFlatIndex::search";

}  // namespace

template <class ExecutionSpace>
void IvfFlatCalls<ExecutionSpace>::train(const ExecutionSpace& exec, Store& store,
                                         const Array& vectors, const TrainOptions& options) {
  vector_call<IvfFlatApi>(exec, "plesio::IvfFlatIndex::train").train(store, vectors, options);
}

template <class ExecutionSpace>
auto IvfFlatCalls<ExecutionSpace>::centroids(const ExecutionSpace& exec, const Store& store)
    -> Vectors {
  return copy_trained<Vectors>(exec, "plesio::IvfFlatIndex::centroids", store.centroids(),
                               store.list_count, store.flat.dimensions);
}

template <class ExecutionSpace>
void IvfFlatCalls<ExecutionSpace>::add(const ExecutionSpace& exec, Store& store,
                                       const Array& vectors, const Array& ids,
                                       const AddOptions& options) {
  vector_call<IvfFlatApi>(exec, "plesio::IvfFlatIndex::add").add(store, vectors, ids, options);
}

template <class ExecutionSpace>
int64_t IvfFlatCalls<ExecutionSpace>::remove(const ExecutionSpace& exec, Store& store,
                                             const Array& ids, const UpdateOptions& options) {
  return vector_call<IvfFlatApi>(exec, "plesio::IvfFlatIndex::remove").remove(store, ids, options);
}

template <class ExecutionSpace>
auto IvfFlatCalls<ExecutionSpace>::reconstruct(const ExecutionSpace& exec, const Store& store,
                                               const Array& ids, const UpdateOptions& options)
    -> Vectors {
  return vector_call<FlatApi>(exec, "plesio::IvfFlatIndex::reconstruct")
      .reconstruct(store.flat, store.flat.dimensions, ids, options);
}

template <class ExecutionSpace>
void IvfFlatCalls<ExecutionSpace>::search(const ExecutionSpace& exec, const Store& store,
                                          const Array& queries, int64_t k, int64_t probes,
                                          const VectorViews& results,
                                          const VectorSearchOptions& options) {
  vector_call<IvfFlatApi>(exec, search_call).search(store, queries, k, results, options, probes);
}

template <class ExecutionSpace>
void IvfFlatCalls<ExecutionSpace>::search(const ExecutionSpace& exec, const Store& store,
                                          const Array& queries, int64_t k, int64_t probes,
                                          VectorNeighbors<Memory>& results,
                                          const VectorSearchOptions& options) {
  vector_call<IvfFlatApi>(exec, search_call)
      .refill(store, store.flat.options.metric, queries, k, results, options, probes);
}

template <class ExecutionSpace>
auto IvfFlatCalls<ExecutionSpace>::range_search(const ExecutionSpace& exec, const Store& store,
                                                const Array& queries, double bound, int64_t probes,
                                                const VectorSearchOptions& options)
    -> VectorMatches<Memory> {
  return vector_call<IvfFlatApi>(exec, "plesio::IvfFlatIndex::range_search")
      .range_search(store, store.flat.options.metric, queries, bound, options, probes);
}

template <class ExecutionSpace>
std::optional<int64_t> IvfFlatCalls<ExecutionSpace>::probes_for(
    const ExecutionSpace& exec, const Store& store, const Array& queries, int64_t k, double recall,
    const VectorSearchOptions& options) {
  constexpr const char* call = "plesio::IvfFlatIndex::probes_for";
  return dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    return IvfFlatApi<Device>::probes_for(device, store, queries, k, recall, options);
  });
}

#define PLESIO_INSTANTIATE(Space) template struct IvfFlatCalls<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
