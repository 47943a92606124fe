#pragma once

#include <stdexcept>

namespace plesio {

/// Every failure that Plesio reports, running out of memory included. The message names the call,
/// the argument, its value and what is allowed. A failed call leaves its objects as they were.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace plesio
