// A CPU finds compressed rows only once: a team keeps the indices in its part of the job's memo
// while it counts them, and later copies them into place. Rows that did not fit are walked again.
#pragma once

#include <array>

#include "core/portable/vectorize.hpp"
#include "pairs/rows.hpp"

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

__attribute__((target("avx2"))) inline int pack_with_avx2(const Candidates<true>& batch,
                                                          int32_t* out) {
  int found = 0;
  for (int k = 0; k < Candidates<true>::size; k += 8) {
    const __m256i flags = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(batch.is_pair + k));
    const __m256i indices = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(batch.index + k));
    const int mask = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_slli_epi32(flags, 31)));
    const __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&set_bits[mask]));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + found),
                        _mm256_permutevar8x32_epi32(indices, order));
    found += __builtin_popcount(mask);
  }
  return found;
}
#endif

/// Writes the pairs' indices to `out`, which must have room for a whole batch. Returns how many.
PLESIO_INLINE int pack(const Candidates<true>& batch, int32_t* out) {
#if defined(PLESIO_PACK_WITH_AVX2)
  if (has_avx2()) return pack_with_avx2(batch, out);
#endif
  int found = 0;
  for (int k = 0; k < Candidates<true>::size; ++k) {
    out[found] = batch.index[k];
    found += batch.is_pair[k];
  }
  return found;
}

/// The rows of one team's tasks, one after another.
class Recording {
  using Batch = Candidates<true>;

 public:
  PLESIO_INLINE Recording(const RowJob& job, int64_t first_task, int tasks)
      : job_(job),
        words_(reinterpret_cast<int32_t*>(job.memo) + first_task * job.memo_depth),
        limit_(int64_t{tasks} * job.memo_depth - Batch::size) {}

  template <bool Plain, class Real>
  PLESIO_INLINE void record(const SortedParticles<Real>& sorted, int64_t task) {
    Walk<Real, true, Plain> walk(sorted, sorted.task(task));
    if (walk.is_ghost()) return;
    const int64_t before = used_;
    walk.run(*this);
    job_.set_count(walk.row(), saturated(used_ - before));
  }

  PLESIO_INLINE void take(const Batch& batch, Image /*image*/) {
    int32_t dropped[Batch::size];
    used_ += pack(batch, used_ <= limit_ ? words_ + used_ : dropped);
  }

  /// Returns false if the row must be walked again.
  PLESIO_INLINE bool replay(int32_t row) {
    const Rows& rows = job_.rows;
    if (row >= rows.count) return true;
    const int64_t before = used_;
    used_ += rows.counts[row];
    if (used_ > limit_ || rows.offsets[row + 1] > job_.capacity) return false;
    int32_t* out = rows.indices + rows.offsets[row];
    for (int64_t k = 0; k < used_ - before; ++k) out[k] = words_[before + k];
    return true;
  }

 private:
  const RowJob& job_;
  int32_t* words_;
  int64_t limit_;
  int64_t used_ = 0;
};

}  // namespace plesio::detail::pairs
