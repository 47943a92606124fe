// Kokkos, and all that differs between its versions and back ends.
#pragma once

#include <Kokkos_Core.hpp>
#include <mutex>

#include <plesio/detail/lanes/team.hpp>
#include <plesio/detail/view.hpp>

// PLESIO_FOR_EACH_SPACE(F) expands to F(Space) for each enabled execution space.
#if defined(KOKKOS_ENABLE_SERIAL)
#define PLESIO_SERIAL_SPACE(F) F(Kokkos::Serial)
#else
#define PLESIO_SERIAL_SPACE(F)
#endif

#if defined(KOKKOS_ENABLE_OPENMP)
#define PLESIO_THREADED_SPACE(F) F(Kokkos::OpenMP)
#elif defined(KOKKOS_ENABLE_THREADS)
#define PLESIO_THREADED_SPACE(F) F(Kokkos::Threads)
#else
#define PLESIO_THREADED_SPACE(F)
#endif

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define PLESIO_DEVICE_SPACE(F) F(Kokkos::DefaultExecutionSpace)
#else
#define PLESIO_DEVICE_SPACE(F)
#endif

#define PLESIO_FOR_EACH_SPACE(F) \
  PLESIO_SERIAL_SPACE(F) PLESIO_THREADED_SPACE(F) PLESIO_DEVICE_SPACE(F)

namespace plesio::detail {

template <class ExecutionSpace>
inline constexpr bool is_host_space = can_access<ExecutionSpace, Kokkos::HostSpace>;

#if defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

/// Hold this while a host runs a kernel that uses scratch memory, reduces or scans: before 4.4,
/// host spaces share one buffer for those between all calling threads, without a lock.
[[nodiscard]] inline std::unique_lock<std::mutex> lock_host_scratch() {
#if KOKKOS_VERSION < 40400
  static std::mutex mutex;
  return std::unique_lock(mutex);
#else
  return {};
#endif
}

/// Waits for one instance.
template <class ExecutionSpace>
void fence(const ExecutionSpace& exec) {
#if KOKKOS_VERSION < 30500
  exec.fence();
#else
  exec.fence("plesio::wait");
#endif
}

/// Names a call for Kokkos Tools, native kernels included.
class Region {
 public:
  explicit Region(const char* name) : active_(Kokkos::Profiling::profileLibraryLoaded()) {
    if (active_) Kokkos::Profiling::pushRegion(name);
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() {
    if (active_) Kokkos::Profiling::popRegion();
  }

 private:
  bool active_;
};

}  // namespace plesio::detail
