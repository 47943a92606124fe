// The library's entry points for pair searches, compiled for each enabled execution space, and the
// kernels that call the caller's code.
#pragma once

#include <Kokkos_Core.hpp>
#include <functional>
#include <memory>
#include <utility>

#include <plesio/detail/grid/walk.hpp>
#include <plesio/detail/lanes/team.hpp>
#include <plesio/detail/list_state.hpp>
#include <plesio/detail/point_sources.hpp>
#include <plesio/detail/subnormals.hpp>

namespace plesio::detail::pairs {

template <class ExecutionSpace>
struct PairCalls {
  static void build(const ExecutionSpace& exec, const char* call, const PointSet& positions,
                    const ParticleSystem& system, const PairOptions& options,
                    std::shared_ptr<ListState>& state);

  static bool needs_rebuild(const ExecutionSpace& exec, const char* call, const PointSet& positions,
                            const ParticleSystem& system, const PairOptions& options,
                            ListState* state);

  /// The sorted particles last until the work that `visit` puts on `exec` is done.
  static void search(const ExecutionSpace& exec, const char* call, const PointSet& positions,
                     const ParticleSystem& system, const PairOptions& options,
                     const std::function<void(const AnySortedParticles&)>& visit);

  static Kokkos::View<std::int32_t*, typename ExecutionSpace::memory_space> spatial_order(
      const ExecutionSpace& exec, const PointSet& positions, const ParticleSystem& system,
      double width);
};

template <class ExecutionSpace>
auto task_range(const ExecutionSpace& exec, std::int64_t count) {
  return Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>, LightWeight>(exec, 0,
                                                                                           count);
}

/// Hands each pair that a walk finds to `body`, with the reduction's value if there is one.
template <class Scalar, class Real, bool OnHost, class Body>
struct VisitFoundPairs {
  template <class... Value>
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t task, Value&... value) const {
    const KeepSubnormals mode;
    Walk<Real, OnHost> walk(sorted, sorted.task(task));
    if (!walk.has_row()) return;
    const Snapshot& snapshot = sorted.rules.snapshot;
    walk.for_each([&](std::int32_t j, Image image) {
      body(snapshot.pair<Scalar>(walk.structure(), walk.row(), j, image), value...);
    });
  }

  SortedParticles<Real> sorted;
  Body body;
};

/// The same for the rows of a list.
template <class View, class Body>
struct VisitListedPairs {
  template <class... Value>
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, Value&... value) const {
    view.for_each_neighbor(static_cast<std::int32_t>(i), body, value...);
  }

  View view;
  Body body;
};

template <class Result>
concept KokkosReducer = requires {
  typename Result::reducer;
};

/// Kokkos reads the type of a reduction's value off a call operator that is no template.
template <class Kernel, class Value>
struct Reducing {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, Value& value) const { kernel(i, value); }

  Kernel kernel;
};

/// `result` is a variable or rank-0 View to sum into, or a Kokkos reducer.
template <class Policy, class Kernel, class Result>
void reduce_with(const char* label, const Policy& policy, const Kernel& kernel, Result& result) {
  if constexpr (KokkosReducer<Result> || ViewLike<Result>) {
    using Value = typename Result::value_type;
    Kokkos::parallel_reduce(label, policy, Reducing<Kernel, Value>{kernel}, std::as_const(result));
  } else {
    Kokkos::parallel_reduce(label, policy, Reducing<Kernel, Result>{kernel}, result);
  }
}

/// Calls `launch(policy, kernel)` with a kernel that hands every pair to `body`.
template <class ExecutionSpace, class Positions, class Body, class Launch>
void search_pairs(const ExecutionSpace& exec, const char* call, const Positions& positions,
                  const ParticleSystem& system, const PairOptions& options, const Body& body,
                  const Launch& launch) {
  using Scalar = ScalarOf<Positions>;
  constexpr bool on_host = can_access<ExecutionSpace, Kokkos::HostSpace>;
  const auto visit = [&](const AnySortedParticles& any) {
    if (const auto* narrow = std::get_if<SortedParticles<float>>(&any)) {
      launch(task_range(exec, narrow->tasks),
             VisitFoundPairs<Scalar, float, on_host, Body>{*narrow, body});
    } else {
      const auto& wide = std::get<SortedParticles<double>>(any);
      launch(task_range(exec, wide.tasks),
             VisitFoundPairs<Scalar, double, on_host, Body>{wide, body});
    }
  };
  PairCalls<ExecutionSpace>::search(exec, call, describe<Scalar>(exec, positions), system, options,
                                    visit);
}

}  // namespace plesio::detail::pairs
