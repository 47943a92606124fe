// Stopping a call on the host from outside, such as from a signal handler.
#pragma once

#include <atomic>
#include <exception>

#include <plesio/detail/arithmetic.hpp>

namespace plesio::detail {

/// What a stopped call throws. It is no Error, since some steps retry after one.
class Stopped : public std::exception {
 public:
  const char* what() const noexcept override { return "the call was stopped"; }
};

/// Watches a flag that, once set, stays set until the call has ended. By default there is none.
///
/// A host device then skips what is left of the running kernel, and throws before anything can read
/// its unfinished results. A kernel whose single items can take a second
/// should also test the flag in its own loop.
class StopFlag {
 public:
  StopFlag() = default;
  explicit StopFlag(const std::atomic<bool>& flag) : flag_(&flag) {}

  bool exists() const { return flag_ != nullptr; }

  PLESIO_INLINE bool is_set() const {
#if defined(PLESIO_DEVICE_PASS)
    return false;
#else
    return flag_ != nullptr && flag_->load(std::memory_order_relaxed);
#endif
  }

  void throw_if_set() const {
    if (is_set()) throw Stopped();
  }

 private:
  const std::atomic<bool>* flag_ = nullptr;
};

}  // namespace plesio::detail
