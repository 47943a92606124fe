// The entry points of kmeans and IvfPqIndex: they pick the back end and own the Views of results.
#include <plesio/detail/ivf_calls.hpp>
#include <plesio/kmeans.hpp>

#include "api/vectors/api.hpp"
#include "kokkos/dispatch.hpp"
#include "kokkos/vector_views.hpp"
#include "runtime/portable/views.hpp"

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
  dispatch(exec, "plesio::IvfPqIndex::train", options.backend,
           [&]<class Device>(const Device& device) {
             IvfApi<Device>::train(device, store, vectors, options);
           });
}

template <class ExecutionSpace>
auto IvfCalls<ExecutionSpace>::centroids(const ExecutionSpace& exec, const IvfStore& store)
    -> Vectors {
  return VectorResultViews{exec, "plesio::IvfPqIndex::centroids"}.copy_trained(
      store.quantizers.centroids, store.shape.lists, store.shape.dimensions);
}

template <class ExecutionSpace>
auto IvfCalls<ExecutionSpace>::codebooks(const ExecutionSpace& exec, const IvfStore& store)
    -> Codebooks {
  return VectorResultViews{exec, "plesio::IvfPqIndex::codebooks"}.template copy_trained<Codebooks>(
      store.quantizers.codebooks, store.shape.subquantizers, store.shape.codewords(),
      store.shape.width());
}

template <class ExecutionSpace>
void IvfCalls<ExecutionSpace>::add(const ExecutionSpace& exec, IvfStore& store,
                                   const Array& vectors, const Array& ids,
                                   const AddOptions& options) {
  dispatch(exec, "plesio::IvfPqIndex::add", options.backend,
           [&]<class Device>(const Device& device) {
             IvfApi<Device>::add(device, store, vectors, ids, options);
           });
}

template <class ExecutionSpace>
int64_t IvfCalls<ExecutionSpace>::remove(const ExecutionSpace& exec, IvfStore& store,
                                         const Array& ids, const UpdateOptions& options) {
  int64_t removed = 0;
  dispatch(exec, "plesio::IvfPqIndex::remove", options.backend,
           [&]<class Device>(const Device& device) {
             removed = IvfApi<Device>::remove(device, store, ids, options.workspace);
           });
  return removed;
}

template <class ExecutionSpace>
auto IvfCalls<ExecutionSpace>::reconstruct(const ExecutionSpace& exec, const IvfStore& store,
                                           const Array& ids, const UpdateOptions& options)
    -> Vectors {
  constexpr const char* call = "plesio::IvfPqIndex::reconstruct";
  Vectors found;
  dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    IvfApi<Device>::reconstruct(
        device, store, ids, options.workspace,
        VectorResultViews{exec, call}.provide(found, store.shape.dimensions));
  });
  return found;
}

template <class ExecutionSpace>
void IvfCalls<ExecutionSpace>::search(const ExecutionSpace& exec, const IvfStore& store,
                                      const Array& queries, int64_t k, int64_t probes,
                                      const VectorViews& results,
                                      const IvfPqSearchOptions& options) {
  dispatch(exec, search_call, options.backend, [&]<class Device>(const Device& device) {
    IvfApi<Device>::search(device, store, queries, k, probes, options, [&] { return results; });
  });
}

template <class ExecutionSpace>
void IvfCalls<ExecutionSpace>::search(const ExecutionSpace& exec, const IvfStore& store,
                                      const Array& queries, int64_t k, int64_t probes,
                                      VectorNeighbors<Memory>& results,
                                      const IvfPqSearchOptions& options) {
  VectorResultViews{exec, search_call}.fill(
      results, queries.extent[0], k, store.shape.metric, [&](const ProvideViews& provide) {
        dispatch(exec, search_call, options.backend, [&]<class Device>(const Device& device) {
          IvfApi<Device>::search(device, store, queries, k, probes, options, provide);
        });
      });
}

template <class ExecutionSpace>
std::optional<int64_t> IvfCalls<ExecutionSpace>::probes_for(const ExecutionSpace& exec,
                                                            const IvfStore& store,
                                                            const Array& queries, int64_t k,
                                                            double recall, const Array& vectors,
                                                            const IvfPqSearchOptions& options) {
  std::optional<int64_t> probes;
  dispatch(exec, "plesio::IvfPqIndex::probes_for", options.backend,
           [&]<class Device>(const Device& device) {
             probes =
                 IvfApi<Device>::probes_for(device, store, queries, k, recall, vectors, options);
           });
  return probes;
}

#define PLESIO_INSTANTIATE(Space)                                                    \
  template struct IvfCalls<Space>;                                                   \
  template Clusters<Space::memory_space> kmeans(const Space&, const Array&, int64_t, \
                                                const KMeansOptions&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
