// The entry points of pair searches.
#include <plesio/detail/pair_calls.hpp>

#include "api/pairs/api.hpp"
#include "kokkos/dispatch.hpp"
#include "runtime/portable/views.hpp"

namespace plesio::detail::pairs {

template <class ExecutionSpace>
void PairCalls<ExecutionSpace>::build(const ExecutionSpace& exec, const char* call,
                                      const PointSet& positions, const ParticleSystem& system,
                                      const PairOptions& options,
                                      std::shared_ptr<ListState>& state) {
  dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    const auto list = state ? state : std::make_shared<ListState>();
    PairApi<Device>::build(device, {positions, system, options}, *list);
    state = list;
  });
}

template <class ExecutionSpace>
bool PairCalls<ExecutionSpace>::needs_rebuild(const ExecutionSpace& exec, const char* call,
                                              const PointSet& positions,
                                              const ParticleSystem& system,
                                              const PairOptions& options, ListState* state) {
  return dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    return PairApi<Device>::needs_rebuild(device, {positions, system, options}, state);
  });
}

template <class ExecutionSpace>
void PairCalls<ExecutionSpace>::search(
    const ExecutionSpace& exec, const char* call, const PointSet& positions,
    const ParticleSystem& system, const PairOptions& options,
    const std::function<void(const AnySortedParticles&)>& visit) {
  dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    PairApi<Device>::search(device, {positions, system, options}, visit);
  });
}

template <class ExecutionSpace>
Kokkos::View<int32_t*, typename ExecutionSpace::memory_space>
PairCalls<ExecutionSpace>::spatial_order(const ExecutionSpace& exec, const PointSet& positions,
                                         const ParticleSystem& system, double width) {
  constexpr const char* call = "plesio::spatial_order";
  using Order = Kokkos::View<int32_t*, typename ExecutionSpace::memory_space>;
  Order order;
  dispatch(exec, call, Backend::automatic, [&]<class Device>(const Device& device) {
    PairApi<Device>::write_order(device, positions, system, width, [&](int32_t count) {
      order = allocate_view<Order>(exec, call, call, count);
      return order.data();
    });
  });
  return order;
}

#define PLESIO_INSTANTIATE(Space) template struct PairCalls<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::pairs
