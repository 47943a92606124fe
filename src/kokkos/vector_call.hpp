// What the entry points of the vector indexes share.
#pragma once

#include <plesio/vector_neighbors.hpp>
#include "api/vectors/api.hpp"
#include "kokkos/dispatch.hpp"
#include "runtime/access.hpp"
#include "runtime/portable/views.hpp"

namespace plesio::detail {

/// One call of an `Api`: it picks the back end and owns the Views of results. `probes` are one
/// number for an index with lists, and otherwise none.
template <template <class> class Api, class ExecutionSpace>
struct VectorCall {
  using Memory = typename ExecutionSpace::memory_space;
  using Vectors = Kokkos::View<float**, Kokkos::LayoutRight, Memory>;

  template <class Store>
  void train(Store& store, const Array& vectors, const TrainOptions& options) const {
    dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
      Api<Device>::train(device, store, vectors, options);
    });
  }

  template <class Store>
  void add(Store& store, const Array& vectors, const Array& ids, const AddOptions& options) const {
    dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
      Api<Device>::add(device, store, vectors, ids, options);
    });
  }

  template <class Store>
  int64_t remove(Store& store, const Array& ids, const UpdateOptions& options) const {
    return dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
      return Api<Device>::remove(device, store, ids, options.workspace);
    });
  }

  template <class Store>
  Vectors reconstruct(const Store& store, int dimensions, const Array& ids,
                      const UpdateOptions& options) const {
    Vectors found;
    const ProvideVectors provide = [&](int64_t count) {
      found = allocate_view<Vectors>(exec, call, "plesio::vectors", count, dimensions);
      return found.data();
    };
    dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
      Api<Device>::reconstruct(device, store, ids, options.workspace, provide);
    });
    return found;
  }

  template <class Store, class Options, class... Probes>
  void search(const Store& store, const Array& queries, int64_t k, const VectorViews& results,
              const Options& options, Probes... probes) const {
    const ProvideViews provide = [&] { return results; };
    search_into(store, queries, k, provide, options, probes...);
  }

  /// Searches in the storage of `results`, which change only if it succeeds.
  template <class Store, class Options, class... Probes>
  void refill(const Store& store, Metric metric, const Array& queries, int64_t k,
              VectorNeighbors<Memory>& results, const Options& options, Probes... probes) const {
    VectorNeighbors<Memory> found;
    const ProvideViews provide = [&] {
      const int64_t rows = queries.extent[0];
      auto& storage = Access::storage(found) = Access::storage(results);
      found.ids = reuse_rows(exec, call, "plesio::ids", storage.ids, rows, k);
      found.counts = reuse_rows(exec, call, "plesio::counts", storage.counts, rows);
      const auto values = reuse_rows(exec, call, "plesio::values", storage.values, rows, k);
      VectorViews views{.ids = found.ids, .counts = found.counts};
      if (metric == Metric::squared_l2) {
        views.squared_distances = found.squared_distances = values;
      } else {
        views.scores = found.scores = values;
      }
      return views;
    };
    search_into(store, queries, k, provide, options, probes...);
    results = found;
  }

  template <class Store, class... Probes>
  VectorMatches<Memory> range_search(const Store& store, Metric metric, const Array& queries,
                                     double bound, const VectorSearchOptions& options,
                                     Probes... probes) const {
    VectorMatches<Memory> found;
    const ProvideMatches provide = [&](int64_t count) {
      using Integers64 = Kokkos::View<int64_t*, Memory>;
      auto& values = metric == Metric::squared_l2 ? found.squared_distances : found.scores;
      found.offsets =
          allocate_view<Integers64>(exec, call, "plesio::offsets", queries.extent[0] + 1);
      found.ids = allocate_view<Integers64>(exec, call, "plesio::ids", count);
      values = allocate_view<Kokkos::View<float*, Memory>>(exec, call, "plesio::values", count);
      return vectors::MatchArrays{found.offsets.data(), found.ids.data(), values.data()};
    };
    dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
      Api<Device>::range_search(device, store, queries, bound, probes..., options, provide);
    });
    return found;
  }

  const ExecutionSpace& exec;
  const char* call;

 private:
  template <class Store, class Options, class... Probes>
  void search_into(const Store& store, const Array& queries, int64_t k, const ProvideViews& provide,
                   const Options& options, Probes... probes) const {
    dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
      Api<Device>::search(device, store, queries, k, probes..., options, provide);
    });
  }
};

template <template <class> class Api, class ExecutionSpace>
VectorCall<Api, ExecutionSpace> vector_call(const ExecutionSpace& exec, const char* call) {
  return {exec, call};
}

/// `values` are null until the index is trained.
template <class View, class ExecutionSpace, class... Extents>
View copy_trained(const ExecutionSpace& exec, const char* call, const float* values,
                  Extents... extents) {
  ivf::require_trained(call, values != nullptr);
  const auto copy = allocate_view<View>(exec, call, "plesio::quantizer", extents...);
  const PortableDevice device(exec, call);
  device.copy(copy.data(), values, copy.size() * sizeof(float));
  device.wait();
  return copy;
}

}  // namespace plesio::detail
