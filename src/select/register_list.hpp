// The best K of one lane, in its registers. Batches are merged in through Batcher's odd-even
// networks, in which `T::order(a, b, low, high)` sorts a pair.
#pragma once

#include <plesio/detail/search/candidate.hpp>

namespace plesio::detail {

/// Merges M sorted values with N others; each lie `Stride` apart.
template <int M, int N, int Stride = 1, class T>
PLESIO_INLINE void merge_network(const T* a, const T* b, T (&merged)[M + N]) {
  if constexpr (M == 0 || N == 0) {
    PLESIO_UNROLL
    for (int i = 0; i < M + N; ++i) merged[i] = (M == 0 ? b : a)[i * Stride];
  } else if constexpr (M == 1 && N == 1) {
    T::order(a[0], b[0], merged[0], merged[1]);
  } else {
    constexpr int odd_count = M / 2 + N / 2;
    constexpr int even_count = M + N - odd_count;
    T evens[even_count];
    T odds[odd_count];
    merge_network<M - M / 2, N - N / 2, 2 * Stride>(a, b, evens);
    merge_network<M / 2, N / 2, 2 * Stride>(a + Stride, b + Stride, odds);
    // The last place is a pair's unless one list has a value left over.
    merged[M + N - 1] = even_count == odd_count ? odds[odd_count - 1] : evens[even_count - 1];
    merged[0] = evens[0];
    PLESIO_UNROLL
    for (int i = 0; i < odd_count && i + 1 < even_count; ++i) {
      T::order(odds[i], evens[i + 1], merged[2 * i + 1], merged[2 * i + 2]);
    }
  }
}

template <int Count, class T>
PLESIO_INLINE void sort_network(const T* values, T (&sorted)[Count]) {
  if constexpr (Count == 1) {
    sorted[0] = values[0];
  } else {
    constexpr int half = Count / 2;
    T left[half];
    T right[Count - half];
    sort_network(values, left);
    sort_network(values + half, right);
    merge_network<half, Count - half>(left, right, sorted);
  }
}

/// A candidate as a network holds it. The native path has faster ones.
template <class Scalar, bool Native>
struct PackedCandidate {
  PLESIO_INLINE static PackedCandidate of(const Candidate<Scalar>& candidate) {
    return {candidate};
  }
  PLESIO_INLINE Candidate<Scalar> unpacked() const { return candidate; }

  PLESIO_INLINE static void order(const PackedCandidate a, const PackedCandidate b,
                                  PackedCandidate& low, PackedCandidate& high) {
    const bool swap = b.candidate < a.candidate;
    low = {Candidate<Scalar>::select(swap, b.candidate, a.candidate)};
    high = {Candidate<Scalar>::select(swap, a.candidate, b.candidate)};
  }

  Candidate<Scalar> candidate;
};

/// Index it only with constants, or it leaves the registers.
template <class Scalar, int K, bool Native>
class RegisterList {
  using Item = Candidate<Scalar>;
  using Packed = PackedCandidate<Scalar, Native>;

 public:
  /// It keeps `kept` candidates in its last places. Those before hold a least one.
  PLESIO_INLINE void reset(int kept) {
    PLESIO_UNROLL
    for (int j = 0; j < K; ++j) set(j, j < K - kept ? Item{0, 0} : Item::none());
  }

  PLESIO_INLINE Item operator[](int j) const { return best_[j].unpacked(); }
  PLESIO_INLINE void set(int j, const Item& item) { best_[j] = Packed::of(item); }
  PLESIO_INLINE Item worst() const { return (*this)[K - 1]; }

  /// Takes in `Batch` results of `next()`. The compiler drops the comparisons that serve only those
  /// that fall out.
  template <int Batch, class Make>
  PLESIO_INLINE void merge(const Make& next) {
    Packed batch[Batch];
    Packed sorted[Batch];
    Packed merged[K + Batch];
    PLESIO_UNROLL
    for (int i = 0; i < Batch; ++i) batch[i] = Packed::of(next(i));
    sort_network(batch, sorted);
    merge_network<K, Batch>(best_, sorted, merged);
    PLESIO_UNROLL
    for (int j = 0; j < K; ++j) best_[j] = merged[j];
  }

 private:
  Packed best_[K];
};

}  // namespace plesio::detail
