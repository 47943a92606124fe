// The entry points of kmeans and IvfPqIndex.
#include <plesio/detail/ivf_calls.hpp>
#include <plesio/kmeans.hpp>

#include "kokkos/vector_call.hpp"

namespace plesio::detail {
namespace {

constexpr const char* search_call = "plesio::IvfPqIndex::search";

}  // namespace

template <class ExecutionSpace>
Clusters<typename ExecutionSpace::memory_space> kmeans(const ExecutionSpace& exec,
                                                       const Array& vectors, int64_t k,
                                                       const KMeansOptions& options) {
  constexpr const char* call = "plesio::kmeans";
  using Found = Clusters<typename ExecutionSpace::memory_space>;
  Found found;
  const auto provide = [&] {
    found.centroids = allocate_view<decltype(Found::centroids)>(exec, call, "plesio::centroids", k,
                                                                vectors.extent[1]);
    found.labels =
        allocate_view<decltype(Found::labels)>(exec, call, "plesio::labels", vectors.extent[0]);
    return ClusterArrays{found.centroids.data(), found.labels.data()};
  };
  dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    IvfApi<Device>::kmeans(device, vectors, k, options, provide);
  });
  return found;
}

template <class ExecutionSpace>
void IvfCalls<ExecutionSpace>::train(const ExecutionSpace& exec, IvfStore& store,
                                     const Array& vectors, const TrainOptions& options) {
  vector_call<IvfApi>(exec, "plesio::IvfPqIndex::train").train(store, vectors, options);
}

template <class ExecutionSpace>
auto IvfCalls<ExecutionSpace>::centroids(const ExecutionSpace& exec, const IvfStore& store)
    -> Vectors {
  return copy_trained<Vectors>(exec, "plesio::IvfPqIndex::centroids", store.quantizers.centroids,
                               store.shape.lists, store.shape.dimensions);
}

template <class ExecutionSpace>
auto IvfCalls<ExecutionSpace>::codebooks(const ExecutionSpace& exec, const IvfStore& store)
    -> Codebooks {
  return copy_trained<Codebooks>(exec, "plesio::IvfPqIndex::codebooks", store.quantizers.codebooks,
                                 store.shape.subquantizers, store.shape.codewords(),
                                 store.shape.width());
}

template <class ExecutionSpace>
void IvfCalls<ExecutionSpace>::add(const ExecutionSpace& exec, IvfStore& store,
                                   const Array& vectors, const Array& ids,
                                   const AddOptions& options) {
  vector_call<IvfApi>(exec, "plesio::IvfPqIndex::add").add(store, vectors, ids, options);
}

template <class ExecutionSpace>
int64_t IvfCalls<ExecutionSpace>::remove(const ExecutionSpace& exec, IvfStore& store,
                                         const Array& ids, const UpdateOptions& options) {
  return vector_call<IvfApi>(exec, "plesio::IvfPqIndex::remove").remove(store, ids, options);
}

template <class ExecutionSpace>
auto IvfCalls<ExecutionSpace>::reconstruct(const ExecutionSpace& exec, const IvfStore& store,
                                           const Array& ids, const UpdateOptions& options)
    -> Vectors {
  return vector_call<IvfApi>(exec, "plesio::IvfPqIndex::reconstruct")
      .reconstruct(store, store.shape.dimensions, ids, options);
}

template <class ExecutionSpace>
void IvfCalls<ExecutionSpace>::search(const ExecutionSpace& exec, const IvfStore& store,
                                      const Array& queries, int64_t k, int64_t probes,
                                      const VectorViews& results,
                                      const IvfPqSearchOptions& options) {
  vector_call<IvfApi>(exec, search_call).search(store, queries, k, results, options, probes);
}

template <class ExecutionSpace>
void IvfCalls<ExecutionSpace>::search(const ExecutionSpace& exec, const IvfStore& store,
                                      const Array& queries, int64_t k, int64_t probes,
                                      VectorNeighbors<Memory>& results,
                                      const IvfPqSearchOptions& options) {
  vector_call<IvfApi>(exec, search_call)
      .refill(store, store.shape.metric, queries, k, results, options, probes);
}

template <class ExecutionSpace>
std::optional<int64_t> IvfCalls<ExecutionSpace>::probes_for(const ExecutionSpace& exec,
                                                            const IvfStore& store,
                                                            const Array& queries, int64_t k,
                                                            double recall, const Array& vectors,
                                                            const IvfPqSearchOptions& options) {
  constexpr const char* call = "plesio::IvfPqIndex::probes_for";
  return dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    return IvfApi<Device>::probes_for(device, store, queries, k, recall, vectors, options);
  });
}

#define PLESIO_INSTANTIATE(Space)                                                    \
  template struct IvfCalls<Space>;                                                   \
  template Clusters<Space::memory_space> kmeans(const Space&, const Array&, int64_t, \
                                                const KMeansOptions&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
