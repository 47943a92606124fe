// Copies from global to shared memory that overlap with arithmetic: cp.async on compute capability
// 8.0 and up, ordinary loads before it.
#pragma once

#include <cuda_pipeline_primitives.h>
#include <cstdint>

namespace plesio::detail {

__device__ __forceinline__ uint32_t shared_address(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

template <class T>
__device__ __forceinline__ void start_copy(T* shared, const T* global) {
  __pipeline_memcpy_async(shared, global, sizeof(T));
}

/// Closes a group of this thread's copies.
__device__ __forceinline__ void commit_copies() {
  __pipeline_commit();
}

/// Waits until only this thread's last `Groups` groups may be unfinished.
template <int Groups>
__device__ __forceinline__ void await_copies() {
  __pipeline_wait_prior(Groups);
}

/// Waits for this thread's copies. A barrier must follow before other threads read them.
__device__ __forceinline__ void finish_copies() {
  commit_copies();
  await_copies<0>();
}

}  // namespace plesio::detail
