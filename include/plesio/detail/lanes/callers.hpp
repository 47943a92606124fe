// Launches a GPU's kernels from the caller's file, where they can inline the caller's code.
#pragma once

#include <string>
#include <type_traits>

#include <plesio/detail/lanes/team.hpp>
#include <plesio/detail/lanes/warp.hpp>
#include <plesio/error.hpp>
#include <plesio/options.hpp>

namespace plesio::detail {

/// Calls `run(std::type_identity<Lanes>(), launch)`, which may `launch(kernel, workers)`.
template <class ExecutionSpace, class Run>
void with_lanes(const ExecutionSpace& exec, [[maybe_unused]] Backend backend, const char* label,
                const Run& run) {
#if defined(KOKKOS_ENABLE_CUDA)
  if (backend == Backend::native) {
    return run(std::type_identity<WarpLanes>(), [&](const auto& kernel, const Workers& workers) {
      const cudaError_t result = launch_on_warps(exec.cuda_stream(), kernel, workers);
      if (result != cudaSuccess)
        throw Error(std::string(label) + ": " + cudaGetErrorString(result));
    });
  }
#endif
  run(std::type_identity<TeamLanes<ExecutionSpace>>(),
      [&](const auto& kernel, const Workers& workers) {
        launch_on_teams(exec, label, kernel, workers);
      });
}

}  // namespace plesio::detail
