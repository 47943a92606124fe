#pragma once

#include <plesio/detail/arithmetic.hpp>

namespace plesio::detail {

/// A CPU keeps only a few scattered loads in flight unless it is told of them early.
PLESIO_INLINE void prefetch([[maybe_unused]] const void* address) {
#if !defined(PLESIO_DEVICE_PASS)
  __builtin_prefetch(address);
  asm volatile("");  // Or g++ drops calls of functions that do nothing else.
#endif
}

}  // namespace plesio::detail
