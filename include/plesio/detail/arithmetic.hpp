// The contract's arithmetic, for host and device code, whatever the flags it is compiled with.
//
// Plesio's own files define PLESIO_CONTRACTION_OFF. Their flags keep operators exact, so they use
// plain ones, which vectorize. A user's file may allow the compiler to fuse, reorder, assume that
// values are finite, and on a GPU flush subnormal numbers. There each operation below is shielded,
// at the cost of at most a move between registers. For flushing on a CPU, see subnormals.hpp.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#if defined(__HIPCC__)
#include <hip/hip_runtime.h>  // For memcpy and the math functions on a GPU.
#endif

#if defined(PLESIO_CONTRACTION_OFF)
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || __FINITE_MATH_ONLY__
#error "Plesio's own targets must not be given fast-math options; set those on your targets only"
#endif
// An inline function has one body here and another in users' files. The tag gives each its own
// symbol, or the linker would keep only one of them.
#define PLESIO_SYMBOL __attribute__((abi_tag("plesio")))
#if defined(__NVCC__)
#pragma nv_diag_suppress 2648, 2651  // It takes the tag of a member template for a second one.
#endif
#else
#define PLESIO_SYMBOL
#endif

#if defined(__CUDACC__) || defined(__HIPCC__)
#define PLESIO_ANYWHERE PLESIO_SYMBOL __host__ __device__
#else
#define PLESIO_ANYWHERE PLESIO_SYMBOL
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define PLESIO_DEVICE_PASS
#define PLESIO_INLINE PLESIO_ANYWHERE inline __attribute__((always_inline))
#else
#define PLESIO_INLINE PLESIO_ANYWHERE inline
#endif

/// For a path so seldom taken that inlining it would only cost registers.
#define PLESIO_RARE PLESIO_ANYWHERE inline __attribute__((noinline))

// --use_fast_math makes even __fmul_rn flush, but leaves an instruction that is written out.
#if defined(__CUDA_ARCH__) && !defined(PLESIO_CONTRACTION_OFF)
#define PLESIO_IN_PTX(operation, result, a, b)                            \
  if constexpr (sizeof(result) == sizeof(float)) {                        \
    asm(operation ".rn.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b)); \
  } else {                                                                \
    asm(operation ".rn.f64 %0, %1, %2;" : "=d"(result) : "d"(a), "d"(b)); \
  }
#endif

namespace plesio::detail {

template <class T>
concept Floating = std::is_floating_point_v<T>;

/// The unsigned integer as wide as Scalar.
template <class Scalar>
using Bits = std::conditional_t<sizeof(Scalar) == 4, std::uint32_t, std::uint64_t>;

template <class To, class From>
PLESIO_INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

/// The same value, of which the compiler then knows nothing.
template <class Scalar>
PLESIO_INLINE Scalar opaque(Scalar value) {
#if defined(PLESIO_CONTRACTION_OFF) || defined(__CUDA_ARCH__)
  // Nothing to hide: the operators are exact, or not used.
#elif defined(__HIP_DEVICE_COMPILE__)
  asm("" : "+v"(value));
#elif defined(__x86_64__) && !defined(PLESIO_DEVICE_PASS)
  asm("" : "+x"(value));
#elif defined(__aarch64__) && !defined(PLESIO_DEVICE_PASS)
  asm("" : "+w"(value));
#else
  const volatile Scalar stored = value;
  value = stored;
#endif
  return value;
}

/// This and the next three round once, and take no part in any other operation.
template <Floating Scalar>
PLESIO_INLINE Scalar plus(Scalar a, Scalar b) {
#if defined(PLESIO_IN_PTX)
  PLESIO_IN_PTX("add", a, a, b)
  return a;
#else
  return opaque(opaque(a) + opaque(b));
#endif
}

template <Floating Scalar>
PLESIO_INLINE Scalar minus(Scalar a, Scalar b) {
#if defined(PLESIO_IN_PTX)
  PLESIO_IN_PTX("sub", a, a, b)
  return a;
#else
  return opaque(opaque(a) - opaque(b));
#endif
}

template <class Scalar>
PLESIO_INLINE Scalar product(Scalar a, Scalar b) {
#if defined(PLESIO_IN_PTX)
  PLESIO_IN_PTX("mul", a, a, b)
  return a;
#elif defined(__CUDA_ARCH__)
  // Kernels stay free to fuse in their filters.
  if constexpr (sizeof(Scalar) == sizeof(float)) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
#else
  return opaque(opaque(a) * opaque(b));
#endif
}

template <Floating Scalar>
PLESIO_INLINE Scalar quotient(Scalar a, Scalar b) {
#if defined(PLESIO_IN_PTX)
  PLESIO_IN_PTX("div", a, a, b)
  return a;
#elif defined(PLESIO_CONTRACTION_OFF)
  return a / b;
#else
  const volatile Scalar divisor = b;  // Or divisions by one number might share its reciprocal.
  return opaque(opaque(a) / divisor);
#endif
}

template <class Scalar>
PLESIO_INLINE Scalar square(Scalar a) {
  return product(a, a);
}

template <class Scalar>
PLESIO_INLINE Scalar absolute(Scalar a) {
#if defined(PLESIO_CONTRACTION_OFF)
  return std::fabs(a);
#else
  return bit_cast<Scalar>(static_cast<Bits<Scalar>>(bit_cast<Bits<Scalar>>(a) << 1) >> 1);
#endif
}

template <class Scalar>
PLESIO_INLINE Scalar squared_norm(Scalar dx, Scalar dy, Scalar dz) {
  return plus(plus(square(dx), square(dy)), square(dz));
}

/// A `static_cast` that keeps subnormal numbers.
template <class To, class From>
PLESIO_INLINE To converted(From value) {
  auto result = static_cast<To>(value);
#if defined(PLESIO_IN_PTX)
  if constexpr (std::is_same_v<To, float> && std::is_same_v<From, double>) {
    asm("cvt.rn.f32.f64 %0, %1;" : "=f"(result) : "d"(value));
  } else if constexpr (std::is_same_v<To, double> && std::is_same_v<From, float>) {
    asm("cvt.f64.f32 %0, %1;" : "=d"(result) : "f"(value));
  }
#endif
  return result;
}

template <Floating Scalar>
PLESIO_INLINE Scalar square_root(Scalar a) {
#if defined(PLESIO_CONTRACTION_OFF)
  return std::sqrt(a);
#else
  // Fast math estimates the roots of floats only, and rounding a root twice changes nothing.
  return converted<Scalar>(opaque(std::sqrt(opaque(converted<double>(a)))));
#endif
}

/// `distance < limit`, and false for a NaN distance. Neither may be negative or -0, nor the limit
/// NaN: then their bits order as they do, and no flag changes how integers compare.
template <class Scalar>
PLESIO_INLINE bool is_below(Scalar distance, Scalar limit) {
#if defined(PLESIO_CONTRACTION_OFF)
  return distance < limit;
#else
  return bit_cast<Bits<Scalar>>(distance) < bit_cast<Bits<Scalar>>(limit);
#endif
}

/// `distance <= limit`, likewise.
template <class Scalar>
PLESIO_INLINE bool is_at_most(Scalar distance, Scalar limit) {
#if defined(PLESIO_CONTRACTION_OFF)
  return distance <= limit;
#else
  return bit_cast<Bits<Scalar>>(distance) <= bit_cast<Bits<Scalar>>(limit);
#endif
}

template <class Scalar>
PLESIO_INLINE bool is_finite(Scalar value) {
  constexpr auto most =
      static_cast<Scalar>(sizeof(Scalar) == 4 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023);
#if defined(PLESIO_CONTRACTION_OFF)
  return value >= -most && value <= most;
#else
  return bit_cast<Bits<Scalar>>(opaque(value)) << 1 <= bit_cast<Bits<Scalar>>(most) << 1;
#endif
}

}  // namespace plesio::detail

#undef PLESIO_IN_PTX
