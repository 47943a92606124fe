#pragma once

#include <plesio/detail/numeric.hpp>

namespace plesio::detail {

/// The base of a step whose values a device's `reduce` adds up.
template <class T>
struct Sum {
  using Value = T;

  PLESIO_INLINE static Value identity() { return 0; }
  PLESIO_INLINE static Value join(Value a, Value b) { return a + b; }
};

}  // namespace plesio::detail
