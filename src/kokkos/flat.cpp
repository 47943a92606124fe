// The entry points of FlatIndex and gemv: they pick the back end and own the Views of results.
#include <plesio/detail/flat_calls.hpp>
#include <plesio/gemv.hpp>

#include "api/vectors/api.hpp"
#include "kokkos/dispatch.hpp"
#include "kokkos/vector_views.hpp"

namespace plesio::detail {
namespace {

constexpr const char* search_call = "plesio::FlatIndex::search";

}  // namespace

template <class ExecutionSpace>
void FlatCalls<ExecutionSpace>::add(const ExecutionSpace& exec, FlatStore& store,
                                    const Array& vectors, const Array& ids,
                                    const AddOptions& options) {
  dispatch(exec, "plesio::FlatIndex::add", options.backend,
           [&]<class Device>(const Device& device) {
             FlatApi<Device>::add(device, store, vectors, ids, options);
           });
}

template <class ExecutionSpace>
int64_t FlatCalls<ExecutionSpace>::remove(const ExecutionSpace& exec, FlatStore& store,
                                          const Array& ids, const UpdateOptions& options) {
  int64_t removed = 0;
  dispatch(exec, "plesio::FlatIndex::remove", options.backend,
           [&]<class Device>(const Device& device) {
             removed = FlatApi<Device>::remove(device, store, ids, options.workspace);
           });
  return removed;
}

template <class ExecutionSpace>
auto FlatCalls<ExecutionSpace>::reconstruct(const ExecutionSpace& exec, const FlatStore& store,
                                            const Array& ids, const UpdateOptions& options)
    -> Vectors {
  constexpr const char* call = "plesio::FlatIndex::reconstruct";
  Vectors found;
  dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    FlatApi<Device>::reconstruct(device, store, ids, options.workspace,
                                 VectorResultViews{exec, call}.provide(found, store.dimensions));
  });
  return found;
}

template <class ExecutionSpace>
void FlatCalls<ExecutionSpace>::search(const ExecutionSpace& exec, const FlatStore& store,
                                       const Array& queries, int64_t k, const VectorViews& results,
                                       const VectorSearchOptions& options) {
  dispatch(exec, search_call, options.backend, [&]<class Device>(const Device& device) {
    FlatApi<Device>::search(device, store, queries, k, options, [&] { return results; });
  });
}

template <class ExecutionSpace>
void FlatCalls<ExecutionSpace>::search(const ExecutionSpace& exec, const FlatStore& store,
                                       const Array& queries, int64_t k,
                                       VectorNeighbors<Memory>& results,
                                       const VectorSearchOptions& options) {
  VectorResultViews{exec, search_call}.fill(
      results, queries.extent[0], k, store.options.metric, [&](const ProvideViews& provide) {
        dispatch(exec, search_call, options.backend, [&]<class Device>(const Device& device) {
          FlatApi<Device>::search(device, store, queries, k, options, provide);
        });
      });
}

template <class ExecutionSpace>
auto FlatCalls<ExecutionSpace>::range_search(const ExecutionSpace& exec, const FlatStore& store,
                                             const Array& queries, double bound,
                                             const VectorSearchOptions& options)
    -> VectorMatches<Memory> {
  constexpr const char* call = "plesio::FlatIndex::range_search";
  VectorMatches<Memory> found;
  const auto allocate =
      VectorResultViews{exec, call}.provide(found, queries.extent[0], store.options.metric);
  dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    FlatApi<Device>::range_search(device, store, queries, bound, options, allocate);
  });
  return found;
}

template <class ExecutionSpace>
void gemv(const ExecutionSpace& exec, double alpha, const Array& a, const Array& x, double beta,
          const Array& y, const GemvOptions& options) {
  const vectors::GemvCall call{alpha, a, x, beta, y, options.kernel};
  dispatch(exec, "plesio::gemv", options.backend,
           [&]<class Device>(const Device& device) { FlatApi<Device>::gemv(device, call); });
}

#define PLESIO_INSTANTIATE(Space)                                                            \
  template struct FlatCalls<Space>;                                                          \
  template void gemv(const Space&, double, const Array&, const Array&, double, const Array&, \
                     const GemvOptions&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
