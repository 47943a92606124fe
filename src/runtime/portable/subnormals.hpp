#pragma once

#include <cstdint>
#include <vector>

#include <plesio/detail/subnormals.hpp>
#include "runtime/portable/kokkos.hpp"

namespace plesio::detail {

/// KeepSubnormals for the calling thread and the threads of a host instance. Those inherit their
/// mode, so they are visited only if the caller flushes, and other programs pay for no launch.
template <class ExecutionSpace>
class KeepSubnormalsOn {
 public:
  explicit KeepSubnormalsOn(const ExecutionSpace& exec) : exec_(exec) {
    if (!is_host_space<ExecutionSpace> || !caller_.was_flushing()) return;
    modes_.resize(exec.concurrency());
    each_thread({modes_.data(), false});
  }

  KeepSubnormalsOn(const KeepSubnormalsOn&) = delete;
  KeepSubnormalsOn& operator=(const KeepSubnormalsOn&) = delete;
  ~KeepSubnormalsOn() { each_thread({modes_.data(), true}); }

  struct Switch {
    void operator()(int thread) const {
      if (restores) return FlushMode::restore(modes[thread]);
      modes[thread] = FlushMode::turn_off();
    }

    std::uint64_t* modes;
    bool restores;
  };

 private:
  /// A static schedule gives each thread one step, and the same one each time.
  void each_thread([[maybe_unused]] const Switch& step) const {
    if constexpr (is_host_space<ExecutionSpace>) {
      if (modes_.size() < 2) return;
      Kokkos::RangePolicy<ExecutionSpace, Kokkos::Schedule<Kokkos::Static>> threads(
          exec_, 0, static_cast<int>(modes_.size()));
      Kokkos::parallel_for("plesio::switch_flushing", threads.set_chunk_size(1), step);
      fence(exec_);
    }
  }

  const ExecutionSpace& exec_;
  KeepSubnormals caller_;
  std::vector<std::uint64_t> modes_;
};

}  // namespace plesio::detail
