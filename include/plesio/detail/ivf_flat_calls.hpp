// The library's entry points for IvfFlatIndex, compiled for each enabled execution space.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <optional>

#include <plesio/detail/ivf_flat_store.hpp>
#include <plesio/detail/view.hpp>
#include <plesio/ivf_pq_options.hpp>
#include <plesio/vector_neighbors.hpp>

namespace plesio::detail {

template <class ExecutionSpace>
struct IvfFlatCalls {
  using Memory = typename ExecutionSpace::memory_space;
  using Vectors = Kokkos::View<float**, Kokkos::LayoutRight, Memory>;
  using Store = IvfFlatStore;

  static void train(const ExecutionSpace& exec, Store& store, const Array& vectors,
                    const TrainOptions& options);
  static Vectors centroids(const ExecutionSpace& exec, const Store& store);

  static void add(const ExecutionSpace& exec, Store& store, const Array& vectors, const Array& ids,
                  const AddOptions& options);
  static std::int64_t remove(const ExecutionSpace& exec, Store& store, const Array& ids,
                             const UpdateOptions& options);
  static Vectors reconstruct(const ExecutionSpace& exec, const Store& store, const Array& ids,
                             const UpdateOptions& options);

  static void search(const ExecutionSpace& exec, const Store& store, const Array& queries,
                     std::int64_t k, std::int64_t probes, const VectorViews& results,
                     const VectorSearchOptions& options);
  static void search(const ExecutionSpace& exec, const Store& store, const Array& queries,
                     std::int64_t k, std::int64_t probes, VectorNeighbors<Memory>& results,
                     const VectorSearchOptions& options);
  static VectorMatches<Memory> range_search(const ExecutionSpace& exec, const Store& store,
                                            const Array& queries, double bound, std::int64_t probes,
                                            const VectorSearchOptions& options);
  static std::optional<std::int64_t> probes_for(const ExecutionSpace& exec, const Store& store,
                                                const Array& queries, std::int64_t k, double recall,
                                                const VectorSearchOptions& options);
};

}  // namespace plesio::detail
