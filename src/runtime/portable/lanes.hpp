#pragma once

#include <atomic>

#include "runtime/portable/device.hpp"

namespace plesio::detail {

/// The most memory that a worker may have outside a spill.
inline constexpr size_t most_worker_scratch = 28 << 10;

/// A CPU's thread is one worker. It takes a few items whenever it is free, since they differ in
/// cost and consecutive ones share their data.
template <class Lanes, class Kernel>
struct RunOnThread {
  PLESIO_INLINE void operator()([[maybe_unused]] int64_t worker) const {
#if !defined(PLESIO_DEVICE_PASS)
    typename Kernel::Storage storage;
    alignas(64) std::byte scratch[most_worker_scratch];
    std::byte* memory = workers.spill != nullptr ? workers.spill + worker * workers.bytes : scratch;
    const int64_t items = kernel.items();
    const auto grain = clamp<int64_t>(items / (16 * workers.count), 1, 64);
    vectorized<true>([&] {
      for (int64_t first = 0; (first = taken->fetch_add(grain)) < items;) {
        for (int64_t item = first; item < smaller(first + grain, items); ++item) {
          if (stop.is_set()) return;
          kernel(Lanes{}, storage, memory, item);
        }
      }
    });
#endif
  }

  Kernel kernel;
  Workers workers;
  std::atomic<int64_t>* taken;
  StopFlag stop;
};

/// Runs a kernel on lanes. See Occupancy.
template <class Device, class Kernel>
void launch_lanes(const Device& device, const char* label, const Kernel& kernel, Workers workers) {
  if constexpr (Device::is_host) {
    std::atomic<int64_t> taken = 0;
    workers.count = smaller<int64_t>(workers.count, device.traits().processors);
    device.for_each(
        label, workers.count,
        RunOnThread<typename Device::Lanes, Kernel>{kernel, workers, &taken, device.stop_flag()});
  } else {
    launch_on_teams(device.exec(), label, kernel, workers);
  }
}

}  // namespace plesio::detail
