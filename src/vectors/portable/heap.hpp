// The k best entries so far, as a heap with the worst on top. It is always full: of padding at
// first.
#pragma once

#include "vectors/pairs.hpp"

namespace plesio::detail::vectors {

template <class Scalar>
struct BestHeap {
  PLESIO_INLINE const Entry<Scalar>& worst() const { return entries[0]; }

  PLESIO_INLINE void offer(const Entry<Scalar>& entry) const {
    if (entry < worst()) replace_top(entry, size);
  }

  /// Best first; it is no heap afterwards.
  PLESIO_INLINE void sort() const {
    for (int32_t last = size - 1; last > 0; --last) {
      const Entry<Scalar> moved = entries[last];
      entries[last] = worst();
      replace_top(moved, last);
    }
  }

  Entry<Scalar>* entries;
  int32_t size;

 private:
  PLESIO_INLINE void replace_top(const Entry<Scalar>& entry, int64_t end) const {
    int64_t hole = 0;
    for (int64_t child = 1; child < end; child = 2 * hole + 1) {
      if (child + 1 < end && entries[child] < entries[child + 1]) ++child;
      if (!(entry < entries[child])) break;
      entries[hole] = entries[child];
      hole = child;
    }
    entries[hole] = entry;
  }
};

}  // namespace plesio::detail::vectors
