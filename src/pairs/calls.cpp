// The entry points of pair searches.
#include <plesio/detail/pair_calls.hpp>

#include "core/dispatch.hpp"
#include "core/portable/views.hpp"
#include "pairs/pair_table_steps.hpp"
#include "pairs/pipeline_steps.hpp"
#include "pairs/portable/rows.hpp"

namespace plesio::detail::pairs {
namespace {

template <class AnyDevice>
using PipelineOf = PairPipeline<std::remove_cvref_t<AnyDevice>>;

}  // namespace

template <class ExecutionSpace>
void PairCalls<ExecutionSpace>::build(const ExecutionSpace& exec, const char* call,
                                      const PointSet& positions, const ParticleSystem& system,
                                      const PairOptions& options,
                                      std::shared_ptr<ListState>& state) {
  dispatch(exec, call, options.backend, [&](const auto& device) {
    const PairProblem problem = check_problem(device.traits(), positions, system, options);
    if (!state) state = std::make_shared<ListState>();
    PipelineOf<decltype(device)>::build(device, problem, options, *state);
  });
}

template <class ExecutionSpace>
bool PairCalls<ExecutionSpace>::needs_rebuild(const ExecutionSpace& exec, const char* call,
                                              const PointSet& positions,
                                              const ParticleSystem& system,
                                              const PairOptions& options, ListState* state) {
  bool is_stale = true;
  dispatch(exec, call, options.backend, [&](const auto& device) {
    const PairProblem problem = check_problem(device.traits(), positions, system, options);
    if (state == nullptr) return;
    is_stale =
        PipelineOf<decltype(device)>::needs_rebuild(device, problem, options.workspace, *state);
  });
  return is_stale;
}

template <class ExecutionSpace>
void PairCalls<ExecutionSpace>::search(
    const ExecutionSpace& exec, const char* call, const PointSet& positions,
    const ParticleSystem& system, const PairOptions& options,
    const std::function<void(const AnySortedParticles&)>& visit) {
  dispatch(exec, call, options.backend, [&](const auto& device) {
    PairProblem problem = check_problem(device.traits(), positions, system, options);
    if (options.sort_rows) {
      fail(call,
           "sort_rows is set, but without a list the pairs come in no order; clear it, or use a "
           "NeighborList");
    }
    problem.skin = 0;
    PipelineOf<decltype(device)>::search(device, problem, options.workspace, visit);
  });
}

template <class ExecutionSpace>
Kokkos::View<int32_t*, typename ExecutionSpace::memory_space>
PairCalls<ExecutionSpace>::spatial_order(const ExecutionSpace& exec, const PointSet& positions,
                                         const ParticleSystem& system, double width) {
  constexpr const char* call = "plesio::spatial_order";
  using Order = Kokkos::View<int32_t*, typename ExecutionSpace::memory_space>;
  Order order;
  dispatch(exec, call, Backend::automatic, [&](const auto& device) {
    const ParticleSystem placed{
        .cell = system.cell, .owned = system.owned, .structures = system.structures};
    PairProblem problem = check_problem(device.traits(), positions, placed, {.cutoff = width});
    order = allocate_view<Order>(exec, call, call, problem.owned);
    problem.leave_out_ghosts();
    PipelineOf<decltype(device)>::write_order(device, problem, order.data());
  });
  return order;
}

#define PLESIO_INSTANTIATE(Space)                      \
  template struct PairCalls<Space>;                    \
  template struct PairPipeline<PortableDevice<Space>>; \
  template void write_table(const PortableDevice<Space>&, const TableRequest&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::pairs
