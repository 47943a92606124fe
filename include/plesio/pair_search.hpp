// Pair searches that store no list. `positions` is a View [particle][coordinate] with up to three
// coordinates, or anything from `plesio::points`. Each call may wait for the device, but its
// results are ordered on `exec`: fence that before reading them elsewhere.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/pair_calls.hpp>
#include <plesio/pair_options.hpp>
#include <plesio/points.hpp>

namespace plesio {

/// Calls `body(const Pair<Scalar>&)` on `exec` for each pair. Any two calls may run at once.
template <class ExecutionSpace, class Positions, class Body>
void for_each_pair(const ExecutionSpace& exec, const Positions& positions,
                   const ParticleSystem& system, const PairOptions& options, const Body& body) {
  constexpr const char* call = "plesio::for_each_pair";
  detail::pairs::search_pairs(
      exec, call, positions, system, options, body,
      [&](const auto& policy, const auto& kernel) { Kokkos::parallel_for(call, policy, kernel); });
}

/// Calls `body(const Pair<Scalar>&, Value&)` for each pair. As in `Kokkos::parallel_reduce`,
/// `result` is a variable or a rank-0 View to sum into, or a reducer.
template <class ExecutionSpace, class Positions, class Body, class Result>
void reduce_pairs(const ExecutionSpace& exec, const Positions& positions,
                  const ParticleSystem& system, const PairOptions& options, const Body& body,
                  Result&& result) {
  constexpr const char* call = "plesio::reduce_pairs";
  detail::pairs::search_pairs(exec, call, positions, system, options, body,
                              [&](const auto& policy, const auto& kernel) {
                                detail::pairs::reduce_with(call, policy, kernel, result);
                              });
}

/// The order in which a search with cutoff `width` sorts the owned particles: entry k is the
/// particle to put in place k, so that neighbors in space are near in memory. Each structure keeps
/// its range of places. Of `system`, only `cell`, `owned`, `count` and `structures` count.
template <class ExecutionSpace, class Positions>
[[nodiscard]] Kokkos::View<std::int32_t*, typename ExecutionSpace::memory_space> spatial_order(
    const ExecutionSpace& exec, const Positions& positions, double width,
    const ParticleSystem& system = {}) {
  const auto described = detail::describe<detail::ScalarOf<Positions>>(exec, positions);
  return detail::pairs::PairCalls<ExecutionSpace>::spatial_order(exec, described, system, width);
}

}  // namespace plesio
