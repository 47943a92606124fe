#pragma once

#include <plesio/detail/lanes/warp.hpp>
#include "runtime/cuda/device.hpp"

namespace plesio::detail {

/// Runs a kernel on lanes. See Occupancy.
template <class Kernel>
void launch_lanes(const CudaDevice& device, const char* label, const Kernel& kernel,
                  const Workers& workers) {
  device.check(launch_on_warps(device.stream(), kernel, workers), label);
}

}  // namespace plesio::detail
