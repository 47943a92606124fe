#include "python/host.hpp"

#include <mutex>

#include <plesio/detail/subnormals.hpp>
#include "runtime/openmp_threads.hpp"
#include "runtime/portable/device.hpp"

namespace plesio::python {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
static_assert(std::is_same_v<detail::PortableDevice<Host>, HostDevice>);

bool owns_kokkos = false;
/// OpenMP may then be waiting for threads that are gone. See `release_openmp_threads`.
const bool was_imported_after_fork = detail::is_forked_process();
bool is_forked = was_imported_after_fork;
int chosen_threads = 0;

/// With one thread, since it only allocates.
void start_kokkos() {
  if (Kokkos::is_initialized()) return;
#if KOKKOS_VERSION < 30700
  Kokkos::InitArguments settings;
  settings.disable_warnings = true;
  settings.num_threads = 1;
#else
  Kokkos::InitializationSettings settings;
  settings.set_disable_warnings(true).set_num_threads(1);
#if defined(KOKKOS_ENABLE_CUDA)
  // Kokkos makes its GPU the current one.
  if (int current = 0; cudaGetDevice(&current) == cudaSuccess) settings.set_device_id(current);
#endif
#endif
  detail::with_openmp_limit(1, [&] { Kokkos::initialize(settings); });
  owns_kokkos = !is_forked;
}

}  // namespace

void with_host(const char* call, detail::StopFlag stop, int threads,
               const std::function<void(const HostDevice&, const detail::Device&)>& body) {
  static std::once_flag started;
  std::call_once(started, start_kokkos);
  const Host exec;
  const detail::Region region(call);
  const detail::KeepSubnormals mode;
  const detail::OpenMpThreads team(threads);
  const detail::UseThreads use(team);
  const HostDevice device(exec, call, stop);
  body(device, device);
}

bool kokkos_has_gpu() {
  return !std::is_same_v<Host, Kokkos::DefaultExecutionSpace>;
}

int host_threads() {
  if (was_imported_after_fork || (is_forked && chosen_threads == 0)) return 1;
  return detail::wanted_threads(chosen_threads);
}

void choose_threads(int count) {
  chosen_threads = count;
}

void note_fork() {
  is_forked = true;
  chosen_threads = 0;
  owns_kokkos = false;  // Ending it would wait for the threads that the parent had.
}

void stop_kokkos() {
  if (owns_kokkos && Kokkos::is_initialized()) detail::with_openmp_limit(1, Kokkos::finalize);
}

}  // namespace plesio::python
