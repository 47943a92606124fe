// Stores for results that should not push a kernel's inputs out of the cache. They are `__stcs`,
// which Clang lacks.
#pragma once

#include <cuda_runtime.h>
#include <cstdint>

namespace plesio::detail {

__device__ __forceinline__ void store_past_cache(int32_t* place, int32_t value) {
  asm volatile("st.global.cs.s32 [%0], %1;" ::"l"(place), "r"(value) : "memory");
}

__device__ __forceinline__ void store_past_cache(int4* place, const int4& value) {
  asm volatile("st.global.cs.v4.s32 [%0], {%1, %2, %3, %4};" ::"l"(place), "r"(value.x),
               "r"(value.y), "r"(value.z), "r"(value.w)
               : "memory");
}

}  // namespace plesio::detail
