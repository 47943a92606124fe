// The entry points of FlatIndex and gemv.
#include <plesio/detail/flat_calls.hpp>
#include <plesio/gemv.hpp>

#include "kokkos/vector_call.hpp"

namespace plesio::detail {
namespace {

constexpr const char* search_call = "plesio::FlatIndex::search";

}  // namespace

template <class ExecutionSpace>
void FlatCalls<ExecutionSpace>::add(const ExecutionSpace& exec, FlatStore& store,
                                    const Array& vectors, const Array& ids,
                                    const AddOptions& options) {
  vector_call<FlatApi>(exec, "plesio::FlatIndex::add").add(store, vectors, ids, options);
}

template <class ExecutionSpace>
int64_t FlatCalls<ExecutionSpace>::remove(const ExecutionSpace& exec, FlatStore& store,
                                          const Array& ids, const UpdateOptions& options) {
  return vector_call<FlatApi>(exec, "plesio::FlatIndex::remove").remove(store, ids, options);
}

template <class ExecutionSpace>
auto FlatCalls<ExecutionSpace>::reconstruct(const ExecutionSpace& exec, const FlatStore& store,
                                            const Array& ids, const UpdateOptions& options)
    -> Vectors {
  return vector_call<FlatApi>(exec, "plesio::FlatIndex::reconstruct")
      .reconstruct(store, store.dimensions, ids, options);
}

template <class ExecutionSpace>
void FlatCalls<ExecutionSpace>::search(const ExecutionSpace& exec, const FlatStore& store,
                                       const Array& queries, int64_t k, const VectorViews& results,
                                       const VectorSearchOptions& options) {
  vector_call<FlatApi>(exec, search_call).search(store, queries, k, results, options);
}

template <class ExecutionSpace>
void FlatCalls<ExecutionSpace>::search(const ExecutionSpace& exec, const FlatStore& store,
                                       const Array& queries, int64_t k,
                                       VectorNeighbors<Memory>& results,
                                       const VectorSearchOptions& options) {
  vector_call<FlatApi>(exec, search_call)
      .refill(store, store.options.metric, queries, k, results, options);
}

template <class ExecutionSpace>
auto FlatCalls<ExecutionSpace>::range_search(const ExecutionSpace& exec, const FlatStore& store,
                                             const Array& queries, double bound,
                                             const VectorSearchOptions& options)
    -> VectorMatches<Memory> {
  return vector_call<FlatApi>(exec, "plesio::FlatIndex::range_search")
      .range_search(store, store.options.metric, queries, bound, options);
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
