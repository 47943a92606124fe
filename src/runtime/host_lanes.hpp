// Runs a kernel on lanes on a host, where one thread is one worker. See Occupancy.
#pragma once

#include <plesio/detail/lanes/lanes.hpp>
#include "runtime/threads.hpp"

namespace plesio::detail {

/// The most memory that a host's worker may have outside a spill.
inline constexpr size_t most_host_scratch = 64 << 10;

/// Consecutive items share one Storage.
template <class Lanes, class Kernel>
void run_items(const Kernel& kernel, std::byte* spill, StopFlag stop, int64_t first, int64_t end) {
  typename Kernel::Storage storage;
  alignas(64) std::byte scratch[most_host_scratch];
  for (int64_t item = first; item < end && !stop.is_set(); ++item) {
    kernel(Lanes{}, storage, spill != nullptr ? spill : scratch, item);
  }
}

/// Calls `run(spill, first, end)` for pieces of a kernel's items. A kernel whose few items take
/// long says so in `nanoseconds()`.
template <class Kernel, class Run>
void share_items(const HostLoop& loop, const Kernel& kernel, const Workers& workers,
                 const Run& run) {
  if (workers.count == 0) return;
  Load load{.most_workers = workers.count};
  if constexpr (requires { kernel.nanoseconds(); }) load.nanoseconds = kernel.nanoseconds();
  const auto piece = [&](int worker, int64_t first, int64_t end) {
    run(workers.spill == nullptr ? nullptr : workers.spill + worker * workers.bytes, first, end);
  };
  loop(kernel.items(), std::cref(piece), load);
}

}  // namespace plesio::detail
