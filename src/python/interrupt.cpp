#include "python/interrupt.hpp"

#include <nanobind/nanobind.h>

namespace plesio::python {
namespace {

namespace nb = nanobind;

std::atomic<bool> interrupted = false;
static_assert(std::atomic<bool>::is_always_lock_free, "a signal handler may take no lock");

void note_interrupt(int /*signal*/) {
  interrupted = true;
}

/// Never released, since statics outlive the interpreter.
nb::handle attribute_of(const char* module, const char* name) {
  return nb::getattr(nb::module_::import_(module), name).release();
}

nb::handle main_thread, handler_of, default_handler;

}  // namespace

void prepare_interrupts() {
  main_thread = attribute_of("threading", "main_thread");
  // signal.getsignal wraps this one in a search of an enum, which takes microseconds.
  handler_of = attribute_of("_signal", "getsignal");
  default_handler = attribute_of("signal", "default_int_handler");
}

bool is_interruptible() {
  return handler_of(SIGINT).is(default_handler) &&
         nb::cast<unsigned long>(main_thread().attr("ident")) == PyThread_get_thread_ident();
}

InterruptWatch::InterruptWatch(bool is_active) : is_active_(is_active) {
  if (!is_active_) return;
  struct sigaction action = {};
  action.sa_handler = note_interrupt;
  sigemptyset(&action.sa_mask);
  sigaction(SIGINT, &action, &displaced_);
}

InterruptWatch::~InterruptWatch() {
  if (!is_active_) return;
  sigaction(SIGINT, &displaced_, nullptr);
  if (interrupted.exchange(false)) std::raise(SIGINT);
}

detail::StopFlag InterruptWatch::flag() const {
  return is_active_ ? detail::StopFlag(interrupted) : detail::StopFlag();
}

void throw_interrupt() {
  // Another library's handler may have kept the signal from Python.
  if (PyErr_CheckSignals() == 0) PyErr_SetNone(PyExc_KeyboardInterrupt);
  throw nb::python_error();
}

}  // namespace plesio::python
