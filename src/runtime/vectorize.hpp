// For host loops that the compiler vectorizes by itself. Kernels that need more are in simd/
// folders.
#pragma once

#include <plesio/detail/arithmetic.hpp>
#include "runtime/simd/instruction_sets.hpp"

#if defined(__x86_64__) && !defined(PLESIO_DEVICE_PASS)
#define PLESIO_CHOOSE_AVX2
#endif

namespace plesio::detail {

#if defined(PLESIO_CHOOSE_AVX2)
// Flattening compiles a private copy of all that `body` calls for this target, so no function with
// AVX2 instructions can reach the rest of the program through the linker.
template <class Body>
__attribute__((target("avx2,bmi"), flatten)) void run_with_avx2(const Body& body) {
  body();
}
#endif

/// Runs `body()`. Put a sizable piece of work inside: the choice is made on each call.
template <class Body>
void vectorized(const Body& body) {
#if defined(PLESIO_CHOOSE_AVX2)
  if (uses_avx2()) return run_with_avx2(body);
#endif
  body();
}

}  // namespace plesio::detail
