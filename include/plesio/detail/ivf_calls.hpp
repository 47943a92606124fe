// The library's entry points for IvfPqIndex, compiled for each enabled execution space.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <optional>

#include <plesio/detail/ivf_store.hpp>
#include <plesio/detail/view.hpp>
#include <plesio/vector_neighbors.hpp>

namespace plesio::detail {

template <class ExecutionSpace>
struct IvfCalls {
  using Memory = typename ExecutionSpace::memory_space;
  using Vectors = Kokkos::View<float**, Kokkos::LayoutRight, Memory>;
  using Codebooks = Kokkos::View<float***, Kokkos::LayoutRight, Memory>;

  static void train(const ExecutionSpace& exec, IvfStore& store, const Array& vectors,
                    const TrainOptions& options);
  static Vectors centroids(const ExecutionSpace& exec, const IvfStore& store);
  static Codebooks codebooks(const ExecutionSpace& exec, const IvfStore& store);

  static void add(const ExecutionSpace& exec, IvfStore& store, const Array& vectors,
                  const Array& ids, const AddOptions& options);
  static std::int64_t remove(const ExecutionSpace& exec, IvfStore& store, const Array& ids,
                             const UpdateOptions& options);
  static Vectors reconstruct(const ExecutionSpace& exec, const IvfStore& store, const Array& ids,
                             const UpdateOptions& options);

  static void search(const ExecutionSpace& exec, const IvfStore& store, const Array& queries,
                     std::int64_t k, std::int64_t probes, const VectorViews& results,
                     const IvfPqSearchOptions& options);
  static void search(const ExecutionSpace& exec, const IvfStore& store, const Array& queries,
                     std::int64_t k, std::int64_t probes, VectorNeighbors<Memory>& results,
                     const IvfPqSearchOptions& options);
  static std::optional<std::int64_t> probes_for(const ExecutionSpace& exec, const IvfStore& store,
                                                const Array& queries, std::int64_t k, double recall,
                                                const Array& vectors,
                                                const IvfPqSearchOptions& options);
};

}  // namespace plesio::detail
