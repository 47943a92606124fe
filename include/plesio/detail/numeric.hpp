// Small numeric helpers that host code and every kind of kernel share.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include <plesio/detail/arithmetic.hpp>

#if defined(PLESIO_DEVICE_PASS)
#define PLESIO_PRAGMA(text) _Pragma(#text)
#define PLESIO_UNROLL PLESIO_PRAGMA(unroll)
#define PLESIO_UNROLL_BY(count) PLESIO_PRAGMA(unroll count)
#else
#define PLESIO_UNROLL
#define PLESIO_UNROLL_BY(count)
#endif

namespace plesio::detail {

using std::int32_t;
using std::int64_t;
using std::size_t;
using std::uint32_t;
using std::uint64_t;

template <class T>
inline constexpr T largest = std::numeric_limits<T>::max();
/// By its bits, since Clang warns of the named one in a user's file with fast math.
template <class Scalar>
inline constexpr auto infinity = static_cast<Scalar>(std::bit_cast<float>(0x7f800000));
template <class Scalar>
inline constexpr Scalar not_a_number = std::numeric_limits<Scalar>::quiet_NaN();

/// The first 32 bits of a number. For numbers that are not negative, they order as the numbers do.
template <class Scalar>
PLESIO_INLINE uint32_t high_word(Scalar value) {
  return static_cast<uint32_t>(bit_cast<Bits<Scalar>>(value) >> (8 * sizeof(Scalar) - 32));
}

/// These two return `a` when `b` is NaN.
template <class T>
PLESIO_INLINE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
PLESIO_INLINE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

/// These two take one instruction on a GPU. Neither number may be NaN.
template <class Scalar>
PLESIO_INLINE Scalar lesser(Scalar a, Scalar b) {
#if defined(__CUDA_ARCH__) && !defined(PLESIO_CONTRACTION_OFF)
  if constexpr (std::is_same_v<Scalar, double>) {
    return fmin(a, b);
  } else {
    asm("min.f32 %0, %0, %1;" : "+f"(a) : "f"(b));  // Written out, it keeps subnormal numbers.
    return a;
  }
#elif defined(__CUDA_ARCH__)
  return fmin(a, b);
#else
  return smaller(a, b);
#endif
}

template <class Scalar>
PLESIO_INLINE Scalar greater(Scalar a, Scalar b) {
#if defined(__CUDA_ARCH__) && !defined(PLESIO_CONTRACTION_OFF)
  if constexpr (std::is_same_v<Scalar, double>) {
    return fmax(a, b);
  } else {
    asm("max.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  }
#elif defined(__CUDA_ARCH__)
  return fmax(a, b);
#else
  return larger(a, b);
#endif
}

template <class T>
PLESIO_INLINE constexpr T clamp(T value, T low, T high) {
  return smaller(larger(low, value), high);
}

PLESIO_INLINE constexpr int64_t divide_up(int64_t count, int64_t size) {
  return (count + size - 1) / size;
}

/// The i-th of some fractions of 2³² that spread evenly, and keep to no row of a lattice.
PLESIO_INLINE constexpr uint32_t golden_fraction(uint32_t i) {
  return (i + 1) * 0x9e3779b9U;
}

/// The number of bits needed to write `value`: 0 for 0.
PLESIO_INLINE int bit_width(uint64_t value) {
#if defined(__CUDA_ARCH__)
  return 64 - __clzll(static_cast<long long>(value));
#else
  return value == 0 ? 0 : 64 - __builtin_clzll(value);
#endif
}

PLESIO_INLINE int bit_count(uint32_t mask) {
#if defined(__CUDA_ARCH__)
  return __popc(mask);
#else
  return __builtin_popcount(mask);
#endif
}

/// The position of the lowest set bit; `mask` must not be zero.
PLESIO_INLINE int lowest_bit(uint32_t mask) {
#if defined(__CUDA_ARCH__)
  return __ffs(static_cast<int>(mask)) - 1;
#else
  return __builtin_ctz(mask);
#endif
}

/// The position of the highest set bit; `mask` must not be zero.
PLESIO_INLINE int highest_bit(uint32_t mask) {
#if defined(__CUDA_ARCH__)
  int bit = 0;  // The compiler would take three instructions for `31 - __clz(mask)`.
  asm("bfind.u32 %0, %1;" : "=r"(bit) : "r"(mask));
  return bit;
#else
  return 31 - __builtin_clz(mask);
#endif
}

/// Shifts in a 1 if `value` is negative: one instruction on a GPU.
template <class Real>
PLESIO_INLINE uint32_t append_sign(uint32_t bits, Real value) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(Real) == sizeof(float)) {
    return __funnelshift_l(__float_as_uint(value), bits, 1);
  } else {
    return __funnelshift_l(__double2hiint(value), bits, 1);
  }
#else
  return bits << 1 | static_cast<uint32_t>(value < 0);
#endif
}

/// Bit j is `test(j)`. CPUs vectorize this.
template <int Count, class Test>
PLESIO_INLINE uint32_t mask_where(const Test& test) {
  uint32_t mask = 0;
  for (int j = 0; j < Count; ++j) mask |= static_cast<uint32_t>(test(j)) << j;
  return mask;
}

/// The first i in [begin, end) for which `before(i)` is false, or `end`.
template <class Index, class Predicate>
PLESIO_INLINE Index partition_point(Index begin, Index end, const Predicate& before) {
  while (begin < end) {
    const Index middle = begin + (end - begin) / 2;
    if (before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace plesio::detail
