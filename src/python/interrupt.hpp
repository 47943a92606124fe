// Ctrl-C during a call on the CPU. Python's own handler leaves a note that only the main thread may
// read, and only with the GIL, so a call puts a handler of its own in front.
#pragma once

#include <csignal>

#include "runtime/stop_flag.hpp"

namespace plesio::python {

/// Call it once, while the module loads.
void prepare_interrupts();

/// Whether SIGINT would raise KeyboardInterrupt in this thread. A program's own handler might let
/// the call go on instead, and then its work must not be lost. It needs the GIL.
bool is_interruptible();

/// While it lives, SIGINT sets its flag. Then the signal goes on to the handler that it displaced.
class InterruptWatch {
 public:
  explicit InterruptWatch(bool is_active);
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;
  ~InterruptWatch();

  detail::StopFlag flag() const;

 private:
  bool is_active_;
  struct sigaction displaced_ = {};
};

/// Throws the KeyboardInterrupt of a stopped call. It needs the GIL.
[[noreturn]] void throw_interrupt();

}  // namespace plesio::python
