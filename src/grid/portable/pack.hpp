// Moves the chosen lanes of a CPU's batch together.
#pragma once

#include <array>

#include "grid/rows.hpp"
#include "runtime/vectorize.hpp"

#if defined(PLESIO_CHOOSE_AVX2) && !defined(__CUDACC__)
#include <immintrin.h>
#define PLESIO_PACK_WITH_AVX2
#endif

namespace plesio::detail::pairs {

#if defined(PLESIO_PACK_WITH_AVX2)
/// By mask: the positions of its bits, one in each byte.
inline constexpr auto set_bits = [] {
  std::array<uint64_t, 256> table = {};
  for (int mask = 0; mask < 256; ++mask) {
    for (int bit = 7; bit >= 0; --bit) {
      if ((mask >> bit & 1) != 0) table[mask] = table[mask] << 8 | bit;
    }
  }
  return table;
}();

template <class T>
__attribute__((target("avx2"))) int pack_with_avx2(const Candidates<true>& batch, const T* values,
                                                   T* out) {
  static_assert(sizeof(T) == 4);
  int found = 0;
  for (int k = 0; k < Candidates<true>::size; k += 8) {
    const __m256i flags = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(batch.is_pair + k));
    const __m256i words = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(values + k));
    const int mask = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_slli_epi32(flags, 31)));
    const __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&set_bits[mask]));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + found),
                        _mm256_permutevar8x32_epi32(words, order));
    found += __builtin_popcount(mask);
  }
  return found;
}
#endif

/// Writes the pairs' values to `out`, which must have room for a whole batch. Returns how many.
template <class T>
PLESIO_INLINE int pack(const Candidates<true>& batch, const T* values, T* out) {
#if defined(PLESIO_PACK_WITH_AVX2)
  if (has_avx2()) return pack_with_avx2(batch, values, out);
#endif
  int found = 0;
  for (int k = 0; k < Candidates<true>::size; ++k) {
    out[found] = values[k];
    found += batch.is_pair[k];
  }
  return found;
}

}  // namespace plesio::detail::pairs
