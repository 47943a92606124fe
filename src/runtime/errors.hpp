#pragma once

#include <sstream>

#include <plesio/error.hpp>

namespace plesio::detail {

/// Throws "<call>: <parts...>".
template <class... Parts>
[[noreturn]] void fail(const char* call, const Parts&... parts) {
  std::ostringstream message;
  message << call << ": ";
  (message << ... << parts);
  throw Error(message.str());
}

}  // namespace plesio::detail
