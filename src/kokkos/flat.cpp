// The entry points of FlatIndex and gemv: they pick the back end and own the Views of results.
#include <plesio/detail/flat_calls.hpp>
#include <plesio/gemv.hpp>

#include "api/vectors/api.hpp"
#include "kokkos/dispatch.hpp"
#include "kokkos/vector_views.hpp"
#include "runtime/access.hpp"
#include "runtime/portable/views.hpp"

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
  const auto allocate = [&](int64_t count) {
    found = allocate_view<Vectors>(exec, call, "plesio::vectors", count, store.dimensions);
    return found.data();
  };
  dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    FlatApi<Device>::reconstruct(device, store, ids, options.workspace, allocate);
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
  VectorNeighbors<Memory> found;
  const auto provide = [&] {
    const int64_t count = queries.extent[0];
    auto& storage = Access::storage(found) = Access::storage(results);
    (store.options.metric == Metric::squared_l2 ? found.squared_distances : found.scores) =
        reuse_rows(exec, search_call, "plesio::values", storage.values, count, k);
    found.ids = reuse_rows(exec, search_call, "plesio::ids", storage.ids, count, k);
    found.counts = reuse_rows(exec, search_call, "plesio::counts", storage.counts, count);
    return views_of(found, store.options.metric);
  };
  dispatch(exec, search_call, options.backend, [&]<class Device>(const Device& device) {
    FlatApi<Device>::search(device, store, queries, k, options, provide);
  });
  results = found;
}

template <class ExecutionSpace>
auto FlatCalls<ExecutionSpace>::range_search(const ExecutionSpace& exec, const FlatStore& store,
                                             const Array& queries, double bound,
                                             const VectorSearchOptions& options)
    -> VectorMatches<Memory> {
  constexpr const char* call = "plesio::FlatIndex::range_search";
  using Integers64 = Kokkos::View<int64_t*, Memory>;
  VectorMatches<Memory> found;
  const auto allocate = [&](int64_t count) {
    auto& values =
        store.options.metric == Metric::squared_l2 ? found.squared_distances : found.scores;
    found.offsets = allocate_view<Integers64>(exec, call, "plesio::offsets", queries.extent[0] + 1);
    found.ids = allocate_view<Integers64>(exec, call, "plesio::ids", count);
    values = allocate_view<Kokkos::View<float*, Memory>>(exec, call, "plesio::values", count);
    return vectors::MatchArrays{found.offsets.data(), found.ids.data(), values.data()};
  };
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
