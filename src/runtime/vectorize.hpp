// Runs host kernels with AVX2 where the processor has it, from a build that does not require it.
#pragma once

#include <plesio/detail/arithmetic.hpp>

#if defined(__x86_64__) && !defined(PLESIO_DEVICE_PASS)
#define PLESIO_CHOOSE_AVX2
#endif

namespace plesio::detail {

inline bool has_avx2() {
#if defined(PLESIO_CHOOSE_AVX2)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
#else
  return false;
#endif
}

#if defined(PLESIO_CHOOSE_AVX2)
// Flattening compiles a private copy of all that `body` calls for this target, so no function with
// AVX2 instructions can reach the rest of the program through the linker.
template <class Body>
__attribute__((target("avx2,bmi"), flatten)) void run_with_avx2(const Body& body) {
  body();
}
#endif

/// Runs `body()`. Put a sizable piece of work inside: the choice is made on each call.
template <bool IsHost, class Body>
PLESIO_INLINE void vectorized(const Body& body) {
#if defined(PLESIO_CHOOSE_AVX2)
  if constexpr (IsHost) {
    if (has_avx2()) return run_with_avx2(body);
  }
#endif
  body();
}

}  // namespace plesio::detail
