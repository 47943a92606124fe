// The k best entries so far, as a heap with the worst on top. It is always full: of padding at
// first.
#pragma once

#include "core/heap.hpp"
#include "vectors/pairs.hpp"

namespace plesio::detail::vectors {

template <class Scalar>
struct BestHeap {
  PLESIO_INLINE const Entry<Scalar>& worst() const { return entries[0]; }

  PLESIO_INLINE void offer(const Entry<Scalar>& entry) const {
    if (entry < worst()) sift_down(entries, size, 0, entry);
  }

  /// Best first; it is no heap afterwards.
  PLESIO_INLINE void sort() const { sort_heap(entries, size); }

  Entry<Scalar>* entries;
  int32_t size;
};

}  // namespace plesio::detail::vectors
