// The entry point of edge searches: it picks the back end and owns the results' Views.
#include <plesio/edges.hpp>

#include "api/edges/api.hpp"
#include "kokkos/dispatch.hpp"
#include "kokkos/status_view.hpp"
#include "runtime/portable/views.hpp"

namespace plesio::detail::pairs {

template <class ExecutionSpace, class Scalar>
void EdgeCalls<ExecutionSpace, Scalar>::find(
    const ExecutionSpace& exec, const PointSet& positions, const StructureViews& structures,
    const EdgeOptions& options, Edges<Scalar, typename ExecutionSpace::memory_space>& results) {
  constexpr const char* call = "plesio::find_edges";
  dispatch(exec, call, options.backend, [&](const auto& device) {
    auto next = results;
    search_edges(device, {positions, structures, options}, [&](int64_t edges, int axes) {
      provide_view(exec, call, "plesio::i", next.i, edges);
      provide_view(exec, call, "plesio::j", next.j, edges);
      provide_view(exec, call, "plesio::shifts", next.shifts, edges, axes);
      provide_view(exec, call, "plesio::vectors", next.vectors, edges, axes);
      provide_view(exec, call, "plesio::mask", next.mask, edges);
      provide_view(exec, call, "plesio::count", next.count);
      provide_status(exec, device, next.status);
      return EdgeArrays{
          {next.i.data(), next.j.data(), next.shifts.data(), next.vectors.data(), nullptr, axes},
          next.mask.data(),
          next.count.data(),
          next.status.data()};
    });
    results = next;
  });
}

#define PLESIO_INSTANTIATE(Space)          \
  template struct EdgeCalls<Space, float>; \
  template struct EdgeCalls<Space, double>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::pairs
