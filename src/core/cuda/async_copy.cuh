// Copies from global to shared memory that overlap with arithmetic: cp.async on compute capability
// 8.0 and up, ordinary loads before it.
#pragma once

#include <cuda_pipeline_primitives.h>

namespace plesio::detail {

template <class T>
__device__ __forceinline__ void start_copy(T* shared, const T* global) {
  __pipeline_memcpy_async(shared, global, sizeof(T));
}

/// Waits for this thread's copies. A barrier must follow before other threads read them.
__device__ __forceinline__ void finish_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

}  // namespace plesio::detail
