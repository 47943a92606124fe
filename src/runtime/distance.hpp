// The contract's order of summation, for any number of dimensions.
#pragma once

#include <plesio/detail/search/norms.hpp>

namespace plesio::detail {

inline constexpr int partial_sums = 32;

/// `Count` sums at once. Coordinate c goes to partial sum c mod 32, in rising order, and the
/// partial sums are added as a balanced tree of adjacent pairs. `add(c, sums)` adds coordinate c's
/// terms.
///
/// Partial sums that get no coordinate are zero and change nothing, so they are skipped.
template <class N = SumOfTerms, class Scalar, int Count, class Add>
PLESIO_INLINE void sum_in_order(int32_t dimensions, Scalar (&sums)[Count], const Add& add,
                                const N& norm = {}) {
  constexpr int levels = 6;
  Scalar subtrees[levels][Count] = {};  // Finished left subtrees that await a right one.
  const int used = smaller(dimensions, int32_t{partial_sums});
  for (int part = 0; part < used; ++part) {
    for (Scalar& sum : sums) sum = 0;
    for (int64_t c = part; c < dimensions; c += partial_sums) add(c, sums);
    PLESIO_UNROLL
    for (int level = 0; level < levels; ++level) {
      const int carried = (1 << level) - 1;
      if ((part & carried) != carried) continue;
      if ((part >> level & 1) != 0) {
        for (int i = 0; i < Count; ++i) sums[i] = norm.join(sums[i], subtrees[level][i]);
      } else {
        for (int i = 0; i < Count; ++i) subtrees[level][i] = sums[i];
      }
    }
  }
  for (Scalar& sum : sums) sum = 0;
  PLESIO_UNROLL
  for (int level = 0; level < levels; ++level) {
    if ((used >> level & 1) == 0) continue;
    for (int i = 0; i < Count; ++i) sums[i] = norm.join(sums[i], subtrees[level][i]);
  }
}

/// Adds up to 32 finished partial sums in the contract's order. It overwrites them.
template <class N = SumOfTerms, class Scalar, int Count>
PLESIO_INLINE Scalar add_partial_sums(Scalar (&sums)[Count]) {
  PLESIO_UNROLL
  for (int stride = 1; stride < Count; stride *= 2) {
    PLESIO_UNROLL
    for (int i = 0; i + stride < Count; i += 2 * stride)
      sums[i] = N::join(sums[i], sums[i + stride]);
  }
  return sums[0];
}

}  // namespace plesio::detail
