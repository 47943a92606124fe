#pragma once

#include "runtime/host_lanes.hpp"
#include "runtime/portable/device.hpp"

namespace plesio::detail {

/// Runs a kernel on lanes. See Occupancy.
template <class Device, class Kernel>
void launch_lanes(const Device& device, const char* label, const Kernel& kernel,
                  const Workers& workers) {
  if constexpr (Device::is_host) {
    const Region region(label);
    share_items(device.loop(), kernel, workers, [&](std::byte* spill, int64_t first, int64_t end) {
      vectorized([&] {
        run_items<typename Device::Lanes>(kernel, spill, device.stop_flag(), first, end);
      });
    });
  } else {
    launch_on_teams(device.exec(), label, kernel, workers);
  }
}

}  // namespace plesio::detail
