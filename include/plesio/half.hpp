#pragma once

#include <cstdint>

#include <plesio/detail/arithmetic.hpp>

namespace plesio {

/// An IEEE 754 half-precision number, for storage. Unlike Kokkos's `half_t`, which is float on most
/// hosts, it has 16 bits everywhere.
class Half {
 public:
  Half() = default;

  /// Rounds to nearest, ties to even; from 65520 on, to infinity.
  PLESIO_INLINE explicit Half(float value) {
#if defined(__CUDA_ARCH__)
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits_) : "f"(value));
#else
    const std::uint32_t magnitude = bits_of(value) & ~float_sign;
    std::uint32_t rounded = 0;
    if (magnitude >= bits_of(0x1p16F)) {
      rounded = magnitude > float_infinity ? half_infinity | 0x200 : half_infinity;
    } else if (magnitude < bits_of(0x1p-14F)) {
      // Floats near 0.5 are as far apart as subnormal halves, so the addition does the rounding.
      rounded = bits_of(float_of(magnitude) + 0.5F) - bits_of(0.5F);
    } else {
      const std::uint32_t odd = magnitude >> shift & 1;
      rounded = (magnitude - exponent_gap + (1U << (shift - 1)) - 1 + odd) >> shift;
    }
    bits_ = static_cast<std::uint16_t>((bits_of(value) & float_sign) >> 16 | rounded);
#endif
  }

  PLESIO_INLINE explicit operator float() const {
#if defined(__CUDA_ARCH__)
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits_));
    return value;
#else
    // Masks in place of branches keep loops over halves vectorizable.
    const std::uint32_t bits = bits_;
    const std::uint32_t exponent = bits & half_infinity;
    const std::uint32_t special = -static_cast<std::uint32_t>(exponent == half_infinity);
    const std::uint32_t subnormal = -static_cast<std::uint32_t>(exponent == 0);
    const std::uint32_t widened = ((bits & 0x7fff) << shift) + exponent_gap +
                                  (special & exponent_gap) + (subnormal & 1U << 23);
    const float magnitude = float_of(widened) - float_of(subnormal & bits_of(0x1p-14F));
    return float_of(bits_of(magnitude) | (bits << 16 & float_sign));
#endif
  }

 private:
  static constexpr int shift = 23 - 10;
  static constexpr std::uint32_t exponent_gap = (127 - 15) << 23;
  static constexpr std::uint32_t half_infinity = 0x7c00;
  static constexpr std::uint32_t float_infinity = 0x7f800000;
  static constexpr std::uint32_t float_sign = 0x80000000;

  PLESIO_INLINE static std::uint32_t bits_of(float value) {
    return detail::bit_cast<std::uint32_t>(value);
  }

  PLESIO_INLINE static float float_of(std::uint32_t bits) {
    return detail::bit_cast<float>(bits);
  }

  std::uint16_t bits_;
};

}  // namespace plesio
