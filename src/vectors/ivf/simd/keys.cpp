#include "vectors/ivf/simd/keys.hpp"

#include "runtime/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vectors/ivf/simd/keys.cpp"
#include <hwy/foreach_target.h>

#include "runtime/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::ivf::HWY_NAMESPACE {

using namespace detail::HWY_NAMESPACE;  // NOLINT(google-build-using-namespace)

/// The sums of a block's codes, with a lane for each slot.
template <int Bits>
class CodeSums {
  static constexpr Tag<float> d{};
  static constexpr Tag<int32_t> of_words{};
  static constexpr int n = width<float>;
  static constexpr int symbols = 1 << Bits;

 public:
  /// Of the slots that one pass takes.
  struct Sums {
    // g++ would compile an implicit one for another target than NEON's own constructors.
    HWY_INLINE Sums() {}  // NOLINT(modernize-use-equals-default)
    HWY_INLINE Sums(Vector<float> first, Vector<float> second) : low(first), high(second) {}

    HWY_INLINE Sums operator+(const Sums& other) const {
      return {hn::Add(low, other.low), hn::Add(high, other.high)};
    }

    Vector<float> low, high;
  };

  /// Permuting registers beats loading one value at a time, unless the table takes too many.
  static constexpr bool pays = n >= 4 && symbols <= (n == 16 ? 16 : 4) * n;

  /// In the order of `Scan::key`.
  HWY_INLINE static Sums of(const float* table, const uint32_t* code, int subquantizers) {
    Sums total{hn::Zero(d), hn::Zero(d)};
    for (int first = 0; first < subquantizers; first += Scan::run) {
      const int count = smaller(subquantizers - first, Scan::run);
      Sums waiting[6];  // Left subtrees, by their height.
      int height = 0;
      for (int j = 0; j < count; ++j) {
        Sums sum = look_up(table + (first + j) * symbols, code, first + j);
        for (height = 0; (j >> height & 1) != 0; ++height) sum = waiting[height] + sum;
        waiting[height] = sum;
      }
      Sums sum = waiting[height];
      while (count >> ++height != 0) {
        if ((count >> height & 1) != 0) sum = waiting[height] + sum;
      }
      total = total + sum;
    }
    return total;
  }

 private:
  /// With other bits above it.
  HWY_INLINE static Vector<int32_t> symbol_of(const uint32_t* code, int j) {
    constexpr Tag<uint32_t> u;
    const uint32_t* words = code + j * Bits / 32 * block_slots;
    const int shift = j * Bits % 32;
    Vector<uint32_t> symbol = hn::ShiftRightSame(hn::LoadU(u, words), shift);
    if (32 % Bits != 0 && shift + Bits > 32) {
      symbol = hn::Or(symbol, hn::ShiftLeftSame(hn::LoadU(u, words + block_slots), 32 - shift));
    }
    return hn::BitCast(of_words, symbol);
  }

  template <int Count>
  HWY_INLINE static Vector<float> pick(const float* table, Vector<int32_t> symbol) {
    if constexpr (Count == n) {
      const auto lanes = hn::IndicesFromVec(d, hn::And(symbol, hn::Set(of_words, n - 1)));
      return hn::TableLookupLanes(hn::LoadU(d, table), lanes);
#if HWY_TARGET == HWY_AVX3
    } else if constexpr (Count == 2 * n) {  // Highway 1.0.3 has no look-up in two vectors.
      return Vector<float>{
          _mm512_permutex2var_ps(hn::LoadU(d, table).raw, symbol.raw, hn::LoadU(d, table + n).raw)};
#endif
    } else {
      const auto is_upper = hn::RebindMask(d, hn::TestBit(symbol, hn::Set(of_words, Count / 2)));
      return hn::IfThenElse(is_upper, pick<Count / 2>(table + Count / 2, symbol),
                            pick<Count / 2>(table, symbol));
    }
  }

  HWY_INLINE static Sums look_up(const float* table, const uint32_t* code, int j) {
    return {pick<symbols>(table, symbol_of(code, j)), pick<symbols>(table, symbol_of(code + n, j))};
  }
};

template <int Bits>
HWY_FLATTEN uint32_t find_keys(const Scan& scan, const float* table, const Probe& probe,
                               int32_t block, float limit, float* keys) {
  if constexpr (CodeSums<Bits>::pays) {
    constexpr Tag<float> d;
    for (int slot = 0; slot < block_slots; slot += 2 * width<float>) {
      const auto sums =
          CodeSums<Bits>::of(table, scan.blocks.row(block, 0) + slot, scan.shape.subquantizers);
      hn::StoreU(sums.low, d, keys + slot);
      hn::StoreU(sums.high, d, keys + slot + width<float>);
    }
    for (int slot = 0; slot < block_slots; ++slot)
      keys[slot] = scan.base_of(probe, block, slot) + keys[slot];
  } else {
    for (int slot = 0; slot < block_slots; ++slot)
      keys[slot] = scan.key<true, Bits>(table, probe, block, slot);
  }
  return SimdLanes().vote([&](int slot) { return keys[slot] <= limit; });
}

FindKeys keys_for(int bits) {
  FindKeys found = nullptr;
  with_bits(bits, [&](auto known) { found = find_keys<decltype(known)::value>; });
  return found;
}

}  // namespace plesio::detail::ivf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail::ivf {

HWY_EXPORT(keys_for);

FindKeys simd_keys_for(int bits) {
  return HWY_DYNAMIC_DISPATCH(keys_for)(bits);
}

}  // namespace plesio::detail::ivf
#endif
