// The public calls that belong to no topic.
#include <plesio/capabilities.hpp>
#include <plesio/neighbors.hpp>

#include "kokkos/dispatch.hpp"
#include "runtime/faults.hpp"
#include "runtime/scratch.hpp"

namespace plesio {

template <class ExecutionSpace>
Capabilities capabilities([[maybe_unused]] const ExecutionSpace& exec) {
  Capabilities found{.native = detail::has_native<ExecutionSpace>,
                     .device = ExecutionSpace::name(),
                     .vector_instructions = detail::instruction_set()};
#if defined(KOKKOS_ENABLE_CUDA)
  if constexpr (std::is_same_v<ExecutionSpace, Kokkos::Cuda>) {
    const cudaDeviceProp& gpu = exec.cuda_device_prop();
    found.device = std::string(gpu.name) + ", compute capability " + std::to_string(gpu.major) +
                   "." + std::to_string(gpu.minor);
  }
#endif
  return found;
}

template <class ExecutionSpace>
void detail::check_status(const ExecutionSpace& exec, const Array& status) {
  const PortableDevice<ExecutionSpace> device(exec, "plesio::check_status");
  check_status(static_cast<const Device&>(device), status);
}

template <class ExecutionSpace>
void check_status(const ExecutionSpace& exec, Workspace& workspace) {
  const detail::PortableDevice<ExecutionSpace> device(exec, "plesio::check_status");
  device.wait();
  const detail::Scratch scratch(device, &workspace);  // It throws the fault of an earlier call.
}

#define PLESIO_INSTANTIATE(Space)                       \
  template Capabilities capabilities(const Space&);     \
  template void check_status(const Space&, Workspace&); \
  template void detail::check_status(const Space&, const detail::Array&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio
