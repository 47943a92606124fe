// The small parts of a Walk.
#pragma once

#include <cstdint>
#include <type_traits>

#include <plesio/detail/grid/rules.hpp>
#include <plesio/detail/numeric.hpp>

namespace plesio::detail::pairs {

/// Consecutive sites of one run: a CPU's vector lanes, or the loads that a GPU thread overlaps.
template <bool OnHost>
struct Candidates {
  static constexpr int size = OnHost ? 16 : 4;
  using Flag = std::conditional_t<OnHost, std::int32_t, bool>;

  std::int32_t index[size];
  Flag is_pair[size];
};

/// The library's own CPU kernels have a quicker model of this.
struct PlainFlags {
  template <class Flag, int Count>
  PLESIO_INLINE static bool any_set(const Flag (&flags)[Count]) {
    Flag any = false;
    PLESIO_UNROLL
    for (int k = 0; k < Count; ++k) any |= flags[k];
    return any;
  }
};

/// A set of nearby places: bit b stands for `last - b`.
struct alignas(8) HitMask {
  static constexpr int most = 32;

  PLESIO_INLINE int count() const { return bit_count(bits); }

  /// Takes out the first place. An empty set stays empty.
  PLESIO_INLINE std::int32_t pop() {
#if defined(__CUDA_ARCH__)
    const int top = 31 - __clz(static_cast<int>(bits | 1));
#else
    const int top = 31 - __builtin_clz(bits | 1);
#endif
    bits &= ~(1U << top);
    return last - top;
  }

  PLESIO_INLINE void remove(std::int32_t place) {
    const auto bit = static_cast<std::uint32_t>(last - place);
    if (bit < most) bits &= ~(1U << bit);
  }

  std::uint32_t bits;
  std::int32_t last;
};

struct IndexRange {
  PLESIO_INLINE bool lacks(std::int32_t index) const {
    return static_cast<std::uint32_t>(index - first) >= count;
  }

  std::int32_t first = 0;
  std::uint32_t count = 0;
};

/// Inlined, the exact test would take a GPU's registers from the filter.
PLESIO_RARE bool rules_accept(const PairRules* rules, int structure, std::int32_t i, std::int32_t j,
                              Image image, bool is_near) {
  return rules->accepts(structure, i, j, image, is_near);
}

PLESIO_RARE Shift shift_by_rules(const PairRules* rules, int structure, std::int32_t i,
                                 std::int32_t j, Image image) {
  return rules->snapshot.shift(structure, i, j, image);
}

}  // namespace plesio::detail::pairs
