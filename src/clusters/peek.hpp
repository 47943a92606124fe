// Loads and stores of words that other threads may change, where a stale value is harmless.
//
// On a GPU, Kokkos's atomic load is a compare-and-swap, so all threads that look at the root of a
// large group would take turns. A volatile access is as good here.
#pragma once

#include <plesio/detail/arithmetic.hpp>

namespace plesio::detail::clusters {

template <class Atomics, class T>
PLESIO_INLINE T peek(T* word) {
#if defined(PLESIO_DEVICE_PASS) && defined(KOKKOS_VERSION)
  return *static_cast<volatile T*>(word);
#else
  return Atomics::load(word);
#endif
}

template <class Atomics, class T>
PLESIO_INLINE void poke(T* word, T value) {
#if defined(PLESIO_DEVICE_PASS) && defined(KOKKOS_VERSION)
  *static_cast<volatile T*>(word) = value;
#else
  Atomics::store(word, value);
#endif
}

}  // namespace plesio::detail::clusters
