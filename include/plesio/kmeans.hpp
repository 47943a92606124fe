#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/view.hpp>
#include <plesio/ivf_pq_options.hpp>
#include <plesio/neighbors.hpp>

namespace plesio {

template <class MemorySpace = DefaultMemorySpace>
struct Clusters {
  Kokkos::View<float**, Kokkos::LayoutRight, MemorySpace> centroids;  ///< (cluster, component)
  Kokkos::View<std::int32_t*, MemorySpace> labels;  ///< (vector): the first of its nearest.
};

namespace detail {

template <class ExecutionSpace>
Clusters<typename ExecutionSpace::memory_space> kmeans(const ExecutionSpace& exec,
                                                       const Array& vectors, std::int64_t k,
                                                       const KMeansOptions& options);

}  // namespace detail

/// Groups finite vectors around k centroids by Lloyd's algorithm, and waits. The same vectors and
/// options give the same bits on every back end.
///
///     auto clusters = plesio::kmeans(exec, vectors, 1024, {.seed = 7});
///
/// `vectors` is a float View [vector][component] in any layout, on the device or the host.
template <class ExecutionSpace, detail::ViewLike Vectors>
[[nodiscard]] Clusters<typename ExecutionSpace::memory_space> kmeans(
    const ExecutionSpace& exec, const Vectors& vectors, std::int64_t k,
    const KMeansOptions& options = {}) {
  static_assert(detail::rank_of<Vectors> == 2 &&
                    std::is_same_v<typename Vectors::non_const_value_type, float>,
                "plesio::kmeans: vectors is a float View [vector][component]");
  return detail::kmeans(exec, detail::Array(vectors), k, options);
}

}  // namespace plesio
