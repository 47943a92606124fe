// The pair searches, for any Device. They need no Kokkos. See pipeline_steps.hpp.
#pragma once

#include <functional>

#include <plesio/detail/pair_grid.hpp>
#include "pairs/list_state.hpp"
#include "pairs/problem.hpp"

namespace plesio::detail {
class CudaDevice;
}

namespace plesio::detail::pairs {

template <class AnyDevice>
struct PairPipeline {
  static void build(const AnyDevice& device, PairProblem problem, const PairOptions& options,
                    ListState& state);

  static bool needs_rebuild(const AnyDevice& device, PairProblem problem, Workspace* workspace,
                            ListState& state);

  static void search(const AnyDevice& device, PairProblem problem, Workspace* workspace,
                     const std::function<void(const AnySortedParticles&)>& visit);

  /// Writes the sorted particles' indices.
  static void write_order(const AnyDevice& device, PairProblem problem, int32_t* order);
};

extern template struct PairPipeline<CudaDevice>;

}  // namespace plesio::detail::pairs
