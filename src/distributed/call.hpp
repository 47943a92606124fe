// What every distributed call works with. The steps between local searches touch little data, so
// they are Kokkos kernels on every back end.
#pragma once

#include <plesio/detail/subnormals.hpp>
#include "distributed/exchange.hpp"
#include "runtime/errors.hpp"
#include "runtime/portable/device.hpp"
#include "runtime/scratch.hpp"

namespace plesio::detail::mpi {

#if defined(KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC)
inline constexpr bool kokkos_pools_memory = true;
#else
inline constexpr bool kokkos_pools_memory = false;
#endif

template <class ExecutionSpace>
struct Call {
  Call(const ExecutionSpace& exec, const distributed::Communicator& communicator, const char* name)
      : region(name),
        device(exec, name),
        ranks(communicator, name),
        exchange(ranks, device, device.pinned_allocator(), kokkos_pools_memory) {}

  Region region;
  KeepSubnormals mode;
  PortableDevice<ExecutionSpace> device;
  Collective ranks;
  Exchange exchange;
};

}  // namespace plesio::detail::mpi
