// A binary max-heap, for one thread, over anything with operator[].
#pragma once

#include "core/numeric.hpp"

namespace plesio::detail {

/// Puts `value` at `hole` or below it, among the first `size` values.
template <class Values, class T>
PLESIO_INLINE void sift_down(const Values& values, uint32_t size, uint32_t hole, T value) {
  for (uint32_t child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
    child += static_cast<uint32_t>(values[child] < values[smaller(child + 1, size - 1)]);
    const T larger_child = values[child];
    if (!(value < larger_child)) break;
    values[hole] = larger_child;
    hole = child;
  }
  values[hole] = value;
}

template <class Values>
PLESIO_INLINE void make_heap(const Values& values, uint32_t size) {
  for (uint32_t i = size / 2; i-- > 0;) sift_down(values, size, i, values[i]);
}

/// Turns a heap into ascending order.
template <class Values>
PLESIO_INLINE void sort_heap(const Values& values, uint32_t size) {
  while (size > 1) {
    const auto last = values[--size];
    values[size] = values[0];
    sift_down(values, size, 0, last);
  }
}

}  // namespace plesio::detail
