// The pairs of a batch of atomic structures, as the arrays that learned potentials take.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <plesio/edge_options.hpp>
#include <plesio/neighbors.hpp>
#include <plesio/points.hpp>

namespace plesio {

/// Real edges come first, in ascending order of i. Padding has `mask` false, i = j = 0, no shift,
/// and a vector that is longer than the cutoff. There are as many axes as the positions have
/// coordinates, or the cells vectors.
///
/// If a call that does not wait meets bad values or too many edges, it marks `status` and leaves
/// only padding, with NaN vectors. `count` is then the capacity that was needed, if they were
/// counted, or else -1.
///
/// Passed to another call, it reuses its Views when they have the right shape.
template <class Scalar, class MemorySpace = DefaultMemorySpace>
struct Edges {
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutRight, MemorySpace>;

  View<std::int64_t*> i;
  View<std::int64_t*> j;
  View<std::int64_t**> shifts;                     ///< (edge, axis). See Shift.
  View<Scalar**> vectors;                          ///< (edge, axis): from i to that image of j
  View<bool*> mask;                                ///< True for a real edge
  View<std::int64_t> count;                        ///< (): the number of real edges
  Kokkos::View<std::int32_t, MemorySpace> status;  ///< See `plesio::check_status`.
};

namespace detail::pairs {

template <class ExecutionSpace, class Scalar>
struct EdgeCalls {
  static void find(const ExecutionSpace& exec, const PointSet& positions,
                   const StructureViews& structures, const EdgeOptions& options,
                   Edges<Scalar, typename ExecutionSpace::memory_space>& results);
};

}  // namespace detail::pairs

/// Finds the pairs that a NeighborList would, with all planning done on the device.
///
///     plesio::find_edges(exec, x, {.cells = cells, .offsets = offsets},
///                        {.cutoff = 5, .capacity = 200'000, .workspace = &workspace}, edges);
///
/// After one such call, the same call allocates nothing.
template <class ExecutionSpace, class Positions, class Scalar, class MemorySpace>
void find_edges(const ExecutionSpace& exec, const Positions& positions,
                const StructureViews& structures, const EdgeOptions& options,
                Edges<Scalar, MemorySpace>& results) {
  static_assert(std::is_same_v<typename ExecutionSpace::memory_space, MemorySpace>,
                "plesio::find_edges: MemorySpace must be the execution space's own");
  detail::pairs::EdgeCalls<ExecutionSpace, Scalar>::find(
      exec, detail::describe<Scalar>(exec, positions), structures, options, results);
}

template <class ExecutionSpace, class Positions>
[[nodiscard]] auto find_edges(const ExecutionSpace& exec, const Positions& positions,
                              const StructureViews& structures, const EdgeOptions& options) {
  Edges<detail::ScalarOf<Positions>, typename ExecutionSpace::memory_space> results;
  plesio::find_edges(exec, positions, structures, options, results);
  return results;
}

}  // namespace plesio
