// A Candidate in the form that a sorting network exchanges fastest.
#pragma once

#include "select/register_list.hpp"

namespace plesio::detail {

#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900)
/// The bits of a float candidate are a finite double that orders as the candidate does. Four
/// selects would make an exchange wait for the integer pipe, while these GPUs have a fast double
/// pipe that idles.
template <>
struct PackedCandidate<float, true> {
  __device__ __forceinline__ static PackedCandidate of(const Candidate<float>& candidate) {
    return {__hiloint2double(__float_as_int(candidate.key), candidate.index)};
  }

  __device__ __forceinline__ Candidate<float> unpacked() const {
    return {__double2loint(bits), __int_as_float(__double2hiint(bits))};
  }

  /// Adding zero moves both halves at once. The assembler turns a branch around it into a
  /// predicate, but a predicate into selects.
  __device__ __forceinline__ static void order(const PackedCandidate a, const PackedCandidate b,
                                               PackedCandidate& low, PackedCandidate& high) {
    asm("{ .reg .pred swap; setp.lt.f64 swap, %2, %1; selp.f64 %0, %2, %1, swap; }"
        : "=d"(low.bits)
        : "d"(a.bits), "d"(b.bits));
    high = b;
    asm("{ .reg .pred swap; setp.lt.f64 swap, %0, %1;"
        "@!swap bra kept; add.f64 %0, %1, 0d0000000000000000; kept: }"
        : "+d"(high.bits)
        : "d"(a.bits));
  }

  double bits;
};

/// The same move spares a double candidate two of its six selects.
template <>
PLESIO_INLINE void PackedCandidate<double, true>::order(const PackedCandidate a,
                                                        const PackedCandidate b,
                                                        PackedCandidate& low,
                                                        PackedCandidate& high) {
  const bool swap = b.candidate < a.candidate;
  low = {Candidate<double>::select(swap, b.candidate, a.candidate)};
  high = {{swap ? a.candidate.index : b.candidate.index, b.candidate.key}};
  asm("{ .reg .pred swap; setp.ne.s32 swap, %2, 0;"
      "@!swap bra kept; add.f64 %0, %1, 0d0000000000000000; kept: }"
      : "+d"(high.candidate.key)
      : "d"(a.candidate.key), "r"(static_cast<int>(swap)));
}
#endif

}  // namespace plesio::detail
