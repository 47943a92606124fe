// What every distributed call works with. The steps between local searches touch little data, so
// they are Kokkos kernels on every back end.
#pragma once

#include "core/errors.hpp"
#include "core/portable/device.hpp"
#include "core/portable/subnormals.hpp"
#include "core/scratch.hpp"
#include "distributed/courier.hpp"

namespace plesio::detail::mpi {

template <class ExecutionSpace>
struct Call {
  Call(const ExecutionSpace& exec, const distributed::Communicator& communicator, const char* name)
      : region(name),
        mode(exec),
        device(exec, name),
        ranks(communicator, name),
        courier(ranks, device, device.pinned_allocator()) {}

  Region region;
  KeepSubnormalsOn<ExecutionSpace> mode;
  PortableDevice<ExecutionSpace> device;
  Collective ranks;
  Courier courier;
};

}  // namespace plesio::detail::mpi
