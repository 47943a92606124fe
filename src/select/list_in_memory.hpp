#pragma once

#include <plesio/detail/search/candidate.hpp>
#include "runtime/vectorize.hpp"
#include "select/heap.hpp"

namespace plesio::detail {

/// Puts an item into a sorted list, whose last one drops out.
template <class Item>
PLESIO_INLINE void insert_sorted(Item* list, int32_t size, const Item& item) {
  int32_t hole = size - 1;
  for (; hole > 0 && item < list[hole - 1]; --hole) list[hole] = list[hole - 1];
  list[hole] = item;
}

#if defined(PLESIO_CHOOSE_AVX2) && !defined(__CUDACC__) && (__GNUC__ >= 12 || __clang__)
/// A CPU cannot predict where an item goes, so here each place takes the middle one of its
/// predecessor, itself and the item. The bytes of float candidates order as integers.
inline void insert_sorted(Candidate<float>* list, int32_t size, const Candidate<float>& item) {
  using Four = int64_t __attribute__((vector_size(32)));
  const Four keys = Four{} + bit_cast<int64_t>(item);
  Four previous = keys;
  int32_t j = 0;
  for (; j + 4 <= size; j += 4) {
    Four own;
    memcpy(&own, list + j, sizeof(Four));
    const Four greater = own > keys ? own : keys;
    const Four before = __builtin_shufflevector(previous, greater, 3, 4, 5, 6);
    own = own > keys ? before : own;
    memcpy(static_cast<void*>(list + j), &own, sizeof(Four));
    previous = greater;
  }
  for (int64_t carried = previous[3]; j < size; ++j) {
    const auto own = bit_cast<int64_t>(list[j]);
    list[j] = bit_cast<Candidate<float>>(smaller(own, carried));
    carried = larger(own, carried);
  }
}
#endif

/// The best k of one thread, in k places of memory: a sorted list if k is small, else a Heap.
template <class Item, bool OnCpu>
class ListInMemory {
 public:
  ListInMemory() = default;
  PLESIO_INLINE ListInMemory(Item* items, int32_t k) : heap_{items, k} {}

  /// Starts from `at(j)` for each j below k, which ascend.
  template <class At>
  PLESIO_INLINE void fill(const At& at) const {
    for (int32_t j = 0; j < heap_.size; ++j)
      heap_.items[is_heap() ? heap_.size - 1 - j : j] = at(j);
  }

  PLESIO_INLINE Item worst() const { return heap_.items[is_heap() ? 0 : heap_.size - 1]; }

  /// The item must come before the worst.
  PLESIO_INLINE void insert(const Item& item) const {
    is_heap() ? heap_.offer(item) : insert_sorted(heap_.items, heap_.size, item);
  }

  /// Leaves the memory in ascending order, and returns how many items are real.
  PLESIO_INLINE int32_t finish() const {
    if (is_heap()) heap_.sort();
    return partition_point(0, heap_.size, [&](int32_t j) { return heap_.items[j].is_real(); });
  }

 private:
  PLESIO_INLINE bool is_heap() const { return heap_.size > (OnCpu ? 48 : 4); }

  Heap<Item> heap_;
};

}  // namespace plesio::detail
