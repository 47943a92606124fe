// Sorting networks on one thread's registers. Sizes are powers of two.
#pragma once

namespace plesio::detail {

template <class T>
__device__ __forceinline__ void order_pair(T& low, T& high) {
  const bool swap = high < low;
  const T least = T::select(swap, high, low);
  high = T::select(swap, low, high);
  low = least;
}

/// Batcher's odd-even merge of the two sorted halves of `Count` values that lie `Stride` apart.
template <int Count, int Stride, class T>
__device__ __forceinline__ void merge_halves(T* values) {
  if constexpr (Count == 2) {
    order_pair(values[0], values[Stride]);
  } else {
    merge_halves<Count / 2, 2 * Stride>(values);
    merge_halves<Count / 2, 2 * Stride>(values + Stride);
#pragma unroll
    for (int i = 1; i + 1 < Count; i += 2) order_pair(values[i * Stride], values[(i + 1) * Stride]);
  }
}

template <int Count, class T>
__device__ __forceinline__ void sort_network(T* values) {
  if constexpr (Count > 1) {
    sort_network<Count / 2>(values);
    sort_network<Count / 2>(values + Count / 2);
    merge_halves<Count, 1>(values);
  }
}

/// Sorts values that first rise and then fall.
template <int Count, class T>
__device__ __forceinline__ void sort_bitonic(T* values) {
  if constexpr (Count > 1) {
#pragma unroll
    for (int i = 0; i < Count / 2; ++i) order_pair(values[i], values[i + Count / 2]);
    sort_bitonic<Count / 2>(values);
    sort_bitonic<Count / 2>(values + Count / 2);
  }
}

/// Leaves in `best`, which is sorted, the smallest of it and `batch`, sorted.
template <int Size, int Batch, class T>
__device__ __forceinline__ void keep_smallest(T (&best)[Size], T (&batch)[Batch]) {
  static_assert(Batch <= Size);
  sort_network<Batch>(batch);
#pragma unroll
  for (int i = 0; i < Batch; ++i) {
    order_pair(best[Size - 1 - i], batch[i]);
  }
  sort_bitonic<Size>(best);
}

}  // namespace plesio::detail
