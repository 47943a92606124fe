#pragma once

#include <cuda/atomic>

#include <plesio/detail/arithmetic.hpp>

namespace plesio::detail {

struct CudaAtomics {
  template <class T>
  using Ref = cuda::atomic_ref<T, cuda::thread_scope_device>;

  template <class T>
  PLESIO_INLINE static T add(T* target, T value) {
    return Ref<T>(*target).fetch_add(value, cuda::memory_order_relaxed);
  }
  template <class T>
  PLESIO_INLINE static T min(T* target, T value) {
    return Ref<T>(*target).fetch_min(value, cuda::memory_order_relaxed);
  }
  template <class T>
  PLESIO_INLINE static T max(T* target, T value) {
    return Ref<T>(*target).fetch_max(value, cuda::memory_order_relaxed);
  }
  template <class T>
  PLESIO_INLINE static T bit_or(T* target, T value) {
    return Ref<T>(*target).fetch_or(value, cuda::memory_order_relaxed);
  }
  template <class T>
  PLESIO_INLINE static T load(T* source) {
    return Ref<T>(*source).load(cuda::memory_order_relaxed);
  }
  template <class T>
  PLESIO_INLINE static void store(T* target, T value) {
    Ref<T>(*target).store(value, cuda::memory_order_relaxed);
  }
  template <class T>
  PLESIO_INLINE static T peek(T* source) {
    return load(source);
  }
  template <class T>
  PLESIO_INLINE static void poke(T* target, T value) {
    store(target, value);
  }
  template <class T>
  PLESIO_INLINE static T compare_exchange(T* target, T expected, T value) {
    Ref<T>(*target).compare_exchange_strong(expected, value, cuda::memory_order_relaxed);
    return expected;
  }

  PLESIO_INLINE static void fence() {
    cuda::atomic_thread_fence(cuda::memory_order_acq_rel, cuda::thread_scope_device);
  }

  PLESIO_INLINE static void pause() {
#if defined(__CUDA_ARCH__)
    __nanosleep(200);
#endif
  }
};

}  // namespace plesio::detail
