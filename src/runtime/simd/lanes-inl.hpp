// Lanes in a CPU's vector registers, and the device that runs kernels on them.
#if defined(PLESIO_RUNTIME_SIMD_LANES) == defined(HWY_TARGET_TOGGLE)
#if defined(PLESIO_RUNTIME_SIMD_LANES)
#undef PLESIO_RUNTIME_SIMD_LANES
#else
#define PLESIO_RUNTIME_SIMD_LANES
#endif

#include <hwy/highway.h>
#include <array>

#include "runtime/host_lanes.hpp"
#include "runtime/prefetch.hpp"
#include "runtime/simd/host.hpp"

// Flattening inlines the engine into a kernel, and so compiles it for that kernel's instructions.
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
#define PLESIO_SIMD_KERNEL
#else
#define PLESIO_SIMD_KERNEL HWY_FLATTEN
#endif

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A vector of T. A whole number of them holds the lanes.
template <class T>
using Tag = hn::CappedTag<T, 16>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
inline constexpr int width = static_cast<int>(hn::MaxLanes(Tag<T>()));

template <class T>
HWY_INLINE uint32_t bits_of(hn::Mask<Tag<T>> mask) {
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(Tag<T>(), mask, bytes);
  uint16_t bits = 0;
  std::memcpy(&bits, bytes, sizeof(bits));
#if HWY_TARGET == HWY_AVX3
  // g++ 12 may widen a mask by storing it to the stack, and leave the upper bytes as they were.
  asm("" : "+r"(bits));
#endif
  return bits;
}

/// Moves the lanes of a mask to the front of any number of vectors. Below 16 lanes, Highway 1.0.3's
/// own would copy its table to the stack each time.
template <class T>
class Packer {
 public:
  HWY_INLINE explicit Packer(hn::Mask<Tag<T>> mask) : mask_(mask), bits_(bits_of<T>(mask)) {}

  int count() const { return bit_count(bits_); }

  /// It writes a whole vector.
  HWY_INLINE void store(Vector<T> values, T* out) const {
    if constexpr (n == 1 || n == 16) {
      hn::StoreU(hn::Compress(values, mask_), Tag<T>(), out);
    } else {
      constexpr hn::Repartition<int32_t, Tag<T>> d;
      const auto order =
          hn::PromoteTo(d, hn::LoadU(hn::Rebind<uint8_t, decltype(d)>(), orders[bits_].data()));
      const auto packed =
          hn::TableLookupLanes(hn::BitCast(d, values), hn::IndicesFromVec(d, order));
      hn::StoreU(hn::BitCast(Tag<T>(), packed), Tag<T>(), out);
    }
  }

 private:
  static constexpr int n = width<T>;
  static constexpr int words = sizeof(T) / sizeof(int32_t);

  /// By mask: the 32-bit words of its lanes.
  static constexpr auto orders = [] {
    std::array<std::array<uint8_t, n * words>, 1 << smaller(n, 8)> table = {};
    for (size_t mask = 0; mask < table.size(); ++mask) {
      for (int word = 0, found = 0; word < n * words; ++word) {
        if ((mask >> word / words & 1) != 0) table[mask][found++] = static_cast<uint8_t>(word);
      }
    }
    return table;
  }();

  hn::Mask<Tag<T>> mask_;
  uint32_t bits_;
};

/// The compiler vectorizes what each lane does by itself. These are the steps that it cannot.
struct SimdLanes : ArrayLanes {
  static constexpr bool calls_out_of_line = true;

  template <class Body>
  PLESIO_SIMD_KERNEL HWY_NOINLINE static auto call(const Body& body) {
    return body();
  }

  template <class Test>
  uint32_t vote(const Test& test) const {
    constexpr Tag<int32_t> d;
    alignas(64) int32_t flags[lane_count];
    for (int lane = 0; lane < lane_count; ++lane) flags[lane] = -static_cast<int32_t>(test(lane));
    uint32_t mask = 0;
    for (int at = 0; at < lane_count; at += width<int32_t>) {
      mask |= bits_of<int32_t>(hn::MaskFromVec(hn::Load(d, flags + at))) << at;
    }
    return mask;
  }

  template <class Test>
  bool any(const Test& test) const {
    return vote(test) != 0;
  }

  template <class Value>
  auto min(const Value& value) const {
    return extreme<false>(value);
  }

  template <class Value>
  auto max(const Value& value) const {
    return extreme<true>(value);
  }

  template <class T>
  static void prefetch_all(const T* values, int count) {
    constexpr size_t line = 64;
    for (size_t at = 0; at < count * sizeof(T); at += line)
      prefetch(reinterpret_cast<const std::byte*>(values) + at);
  }

  /// Word w of the lane's own struct goes to `columns[w][lane]`.
  template <class Word>
  static void transpose(const void* structs, Word (&columns)[8][lane_count]) {
    constexpr Tag<Word> d;
    constexpr int n = width<Word>;
    alignas(64) Word alternating[4][2 * lane_count];  // Words w and w + 4.
    for (int at = 0; at < 2 * lane_count; at += n) {
      Vector<Word> words[4];
      hn::LoadInterleaved4(d, static_cast<const Word*>(structs) + 4 * at, words[0], words[1],
                           words[2], words[3]);
      for (int w = 0; w < 4; ++w) hn::Store(words[w], d, alternating[w] + at);
    }
    for (int w = 0; w < 4; ++w) {
      for (int at = 0; at < lane_count; at += n) {
        Vector<Word> low, high;
        hn::LoadInterleaved2(d, alternating[w] + 2 * at, low, high);
        hn::StoreU(low, d, columns[w] + at);
        hn::StoreU(high, d, columns[w + 4] + at);
      }
    }
  }

  template <class Word>
  static void transpose(const void* structs, Word (&columns)[4][lane_count]) {
    constexpr Tag<Word> d;
    for (int at = 0; at < lane_count; at += width<Word>) {
      Vector<Word> words[4];
      hn::LoadInterleaved4(d, static_cast<const Word*>(structs) + 4 * at, words[0], words[1],
                           words[2], words[3]);
      for (int w = 0; w < 4; ++w) hn::StoreU(words[w], d, columns[w] + at);
    }
  }

  template <int Count>
  static bool any_set(const int32_t (&flags)[Count]) {
    constexpr Tag<int32_t> d;
    auto any = hn::Zero(d);
    for (int at = 0; at < Count; at += width<int32_t>) any = hn::Or(any, hn::LoadU(d, flags + at));
    return !hn::AllFalse(d, hn::Gt(any, hn::Zero(d)));
  }

  /// Moves the values whose flags are set to `out`, which has room for all. Returns how many.
  template <class T, int Count>
  static int pack(const int32_t (&flags)[Count], const T* values, T* out) {
    static_assert(Count % width<T> == 0);
    constexpr Tag<T> d;
    constexpr hn::RebindToSigned<Tag<T>> of_signs;
    constexpr hn::Rebind<int32_t, Tag<T>> of_flags;
    int found = 0;
    for (int at = 0; at < Count; at += width<T>) {
      const auto widened = [&](auto narrow) {
        if constexpr (sizeof(T) == sizeof(int32_t)) {
          return narrow;
        } else {
          return hn::PromoteTo(of_signs, narrow);
        }
      };
      const auto signs = widened(hn::LoadU(of_flags, flags + at));
      const Packer<T> packer(hn::RebindMask(d, hn::Gt(signs, hn::Zero(of_signs))));
      packer.store(hn::LoadU(d, values + at), out + found);
      found += packer.count();
    }
    return found;
  }

 private:
  template <bool Greatest, class Value>
  static auto extreme(const Value& value) {
    using T = decltype(value(0));
    constexpr Tag<T> d;
    alignas(64) T values[lane_count];
    for (int lane = 0; lane < lane_count; ++lane) values[lane] = value(lane);
    Vector<T> best = hn::Load(d, values);
    for (int at = width<T>; at < lane_count; at += width<T>) {
      const Vector<T> more = hn::Load(d, values + at);
      best = Greatest ? hn::Max(best, more) : hn::Min(best, more);
    }
    return hn::GetLane(Greatest ? hn::MaxOfLanes(d, best) : hn::MinOfLanes(d, best));
  }
};

/// It has of a Device what kernels on lanes need.
struct SimdDevice {
  using Lanes = SimdLanes;
  using Atomics = HostAtomics;

  static constexpr bool is_host = true;

  const DeviceTraits& traits() const { return host.traits; }

  const SimdHost& host;
};

template <class Kernel>
PLESIO_SIMD_KERNEL HWY_NOINLINE void run_kernel(const Kernel& kernel, std::byte* spill,
                                                StopFlag stop, int64_t first, int64_t end) {
  run_items<SimdLanes>(kernel, spill, stop, first, end);
}

template <class Kernel>
void launch_lanes(const SimdDevice& device, const char* /*label*/, const Kernel& kernel,
                  const Workers& workers) {
  const HostLoop& loop = device.host.loop;
  share_items(loop, kernel, workers, [&](std::byte* spill, int64_t first, int64_t end) {
    run_kernel(kernel, spill, loop.stop_flag(), first, end);
  });
}

}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#undef PLESIO_SIMD_KERNEL
#endif
