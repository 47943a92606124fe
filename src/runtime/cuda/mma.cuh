// A warp's tensor-core product of halves, summed in float. All lanes call these together.
#pragma once

#include "runtime/cuda/async_copy.cuh"

namespace plesio::detail {

/// Loads four matrices of 8 lines from shared memory. Each lane names one line of 16 bytes, and
/// gets word `lane % 4` of line `lane / 4` of each matrix.
__device__ __forceinline__ void load_matrices(uint32_t (&to)[4], const void* line) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(shared_address(line))
               : "memory");
}

/// Adds the products of 16 rows and 8 columns over 16 components.
///
/// With g = lane / 4, a lane holds two pairs of components: of row g in `a[0]` and `a[2]`, of row
/// g + 8 in `a[1]` and `a[3]`, and of column g. It gets the sums of row g, then of row g + 8, with
/// the column 2 * (lane % 4) and the next.
__device__ __forceinline__ void add_product(float (&sums)[4], const uint32_t (&a)[4],
                                            uint32_t b_first, uint32_t b_second) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
#endif
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_first), "r"(b_second));
}

}  // namespace plesio::detail
