// Loads for kernels that stream rows.
#pragma once

#include "runtime/cuda/async_copy.cuh"

namespace plesio::detail::vectors {

/// To a `shared_address`, and without a branch, for loops in which every instruction counts.
template <class T>
__device__ __forceinline__ void start_copy_if(bool copies, uint32_t to, const T* from) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == sizeof(uint4)) {
    asm volatile(
        "{ .reg .pred p; setp.ne.b32 p, %2, 0; @p cp.async.cg.shared.global [%0], [%1], 16; }" ::
            "r"(to),
        "l"(from), "r"(int{copies})
        : "memory");
    return;
  }
#endif
  if (copies) start_copy(static_cast<T*>(__cvta_shared_to_generic(to)), from);
}

__device__ __forceinline__ void prefetch_to_l2(const void* global) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
}

}  // namespace plesio::detail::vectors
