// A binary max-heap in memory, for one thread.
#pragma once

#include <iterator>

#include <plesio/detail/numeric.hpp>

namespace plesio::detail {

/// Puts `value` at `hole` or below it, among the first `size` values.
template <class Values, class T>
PLESIO_INLINE void sift_down(const Values& values, uint32_t size, uint32_t hole, T value) {
  for (uint32_t child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
    child += static_cast<uint32_t>(T(values[child]) < T(values[smaller(child + 1, size - 1)]));
    const T larger_child = values[child];
    if (!(value < larger_child)) break;
    values[hole] = larger_child;
    hole = child;
  }
  values[hole] = value;
}

template <class Values>
PLESIO_INLINE void make_heap(const Values& values, uint32_t size) {
  using Value = std::iter_value_t<Values>;
  for (uint32_t i = size / 2; i-- > 0;) sift_down(values, size, i, Value(values[i]));
}

/// Turns a heap into ascending order.
template <class Values>
PLESIO_INLINE void sort_heap(const Values& values, uint32_t size) {
  using Value = std::iter_value_t<Values>;
  while (size > 1) {
    const Value last = values[--size];
    values[size] = Value(values[0]);
    sift_down(values, size, 0, last);
  }
}

/// The best candidates so far, with the worst on top. It is always full: of `none` at first.
template <class Item>
struct Heap {
  PLESIO_INLINE const Item& worst() const { return items[0]; }

  PLESIO_INLINE void offer(const Item& item) const {
    if (item < worst()) sift_down(items, size, 0, item);
  }

  /// Best first; it is no heap afterwards.
  PLESIO_INLINE void sort() const { sort_heap(items, size); }

  Item* items;
  int32_t size;
};

}  // namespace plesio::detail
