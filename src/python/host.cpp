#include "python/host.hpp"

#include <mutex>
#include <type_traits>

#include "runtime/errors.hpp"
#include "runtime/portable/device.hpp"
#include "runtime/portable/subnormals.hpp"

namespace plesio::python {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
static_assert(std::is_same_v<detail::PortableDevice<Host>, HostDevice>);

bool owns_kokkos = false;
bool has_one_thread = false;

void start_kokkos() {
  if (Kokkos::is_initialized()) return;
#if KOKKOS_VERSION < 30700
  Kokkos::InitArguments settings;
  settings.disable_warnings = true;
  if (has_one_thread) settings.num_threads = 1;
#else
  Kokkos::InitializationSettings settings;
  settings.set_disable_warnings(true);
  if (has_one_thread) settings.set_num_threads(1);
#if defined(KOKKOS_ENABLE_CUDA)
  // Kokkos makes its GPU the current one.
  if (int current = 0; cudaGetDevice(&current) == cudaSuccess) settings.set_device_id(current);
#endif
#endif
  Kokkos::initialize(settings);
  owns_kokkos = true;
}

Host instance([[maybe_unused]] const char* call) {
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION >= 40000
  // OpenMP would wait for the pool that it had before the fork, unless the team is of one.
  if (has_one_thread) return Host(1);
#else
  if (has_one_thread && Host().concurrency() > 1) {
    detail::fail(call, "this Kokkos would wait forever for the threads that it had before the ",
                 "fork; start processes with 'spawn', or build with OpenMP and Kokkos 4.0 or up");
  }
#endif
  return {};
}

}  // namespace

void with_host(const char* call, detail::StopFlag stop,
               const std::function<void(const HostDevice&, const detail::Device&)>& body) {
  static std::once_flag started;
  std::call_once(started, start_kokkos);
  const Host exec = instance(call);
  const detail::Region region(call);
  const detail::KeepSubnormalsOn<Host> mode(exec);
  const HostDevice device(exec, call, stop);
  body(device, device);
  device.wait();
}

bool kokkos_has_gpu() {
  return !std::is_same_v<Host, Kokkos::DefaultExecutionSpace>;
}

void use_one_thread() {
  has_one_thread = true;
  owns_kokkos = false;  // Ending it would wait for the threads that the parent had.
}

void stop_kokkos() {
  if (owns_kokkos && Kokkos::is_initialized()) Kokkos::finalize();
}

}  // namespace plesio::python
