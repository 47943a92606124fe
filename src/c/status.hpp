// Turns exceptions into a status and a message.
#pragma once

#include <plesio.h>

#include <plesio/error.hpp>

namespace plesio::c {

/// The call itself is right, but it comes at the wrong time.
class BadState : public Error {
 public:
  using Error::Error;
};

/// Call it while an exception is being handled.
plesio_status report_failure(const char* call) noexcept;

template <class Body>
plesio_status guarded(const char* call, const Body& body) noexcept {
  try {
    body();
    return PLESIO_OK;
  } catch (...) {
    return report_failure(call);
  }
}

}  // namespace plesio::c
