// Picks the back end for a Kokkos execution space instance.
#pragma once

#include <type_traits>

#include <plesio/detail/subnormals.hpp>
#include "runtime/errors.hpp"
#include "runtime/portable/device.hpp"

#if defined(PLESIO_ENABLE_NATIVE) && defined(KOKKOS_ENABLE_CUDA)
#include "runtime/cuda/device.hpp"
#define PLESIO_KOKKOS_REACHES_NATIVE
#endif

namespace plesio::detail {

#if defined(PLESIO_KOKKOS_REACHES_NATIVE)
template <class ExecutionSpace>
inline constexpr bool has_native = std::is_same_v<ExecutionSpace, Kokkos::Cuda>;
#else
template <class ExecutionSpace>
inline constexpr bool has_native = false;
#endif

/// Returns `body(device)` for a CudaDevice or a PortableDevice on the stream of `exec`.
template <class ExecutionSpace, class Body>
auto dispatch(const ExecutionSpace& exec, const char* call, Backend backend, const Body& body) {
  const Region region(call);
  const KeepSubnormals mode;
#if defined(PLESIO_KOKKOS_REACHES_NATIVE)
  if constexpr (has_native<ExecutionSpace>) {
    if (backend != Backend::portable) {
      return body(CudaDevice(exec.cuda_device(), exec.cuda_stream(), call,
                             PortableDevice<ExecutionSpace>::allocator(exec)));
    }
  }
#endif
  if (backend == Backend::native) {
    fail(call, "backend native is not available on Kokkos::", ExecutionSpace::name(),
         "; it needs Kokkos::Cuda and a build with PLESIO_ENABLE_NATIVE");
  }
  return body(PortableDevice<ExecutionSpace>(exec, call));
}

}  // namespace plesio::detail
