#include "c/status.hpp"

#include <cstdio>
#include <cstring>
#include <new>

namespace plesio::c {
namespace {

thread_local char message[1024] = "";  // Reporting must work without memory.

/// An Error names its cause only in words.
plesio_status status_of(const Error& error) {
  const auto says = [&](const char* words) { return std::strstr(error.what(), words) != nullptr; };
  if (says("out of memory")) return PLESIO_OUT_OF_MEMORY;
  if (says("CUDA failed") || says("HIP failed")) return PLESIO_FAILED;
  return dynamic_cast<const BadState*>(&error) != nullptr ? PLESIO_BAD_STATE : PLESIO_BAD_ARGUMENT;
}

}  // namespace

plesio_status report_failure(const char* call) noexcept {
  const auto report = [&](plesio_status status, const char* cause) {
    std::snprintf(message, sizeof message, "%s: %s", call, cause);
    return status;
  };
  try {
    throw;
  } catch (const Error& error) {
    std::snprintf(message, sizeof message, "%s", error.what());
    return status_of(error);
  } catch (const std::bad_alloc&) {
    return report(PLESIO_OUT_OF_MEMORY, "out of memory on the host");
  } catch (const std::exception& error) {
    return report(PLESIO_FAILED, error.what());
  } catch (...) {
    return report(PLESIO_FAILED, "an unknown exception");
  }
}

}  // namespace plesio::c

const char* plesio_message() {
  return plesio::c::message;
}
