// A program that is linked with -ffast-math starts with its CPU set to treat subnormal numbers as
// zero, in all of its code. The contract keeps them.
#pragma once

#include <cstdint>

#include <plesio/detail/arithmetic.hpp>

namespace plesio::detail {

/// The bits of the calling thread's floating-point mode that flush. A GPU has no such mode.
class FlushMode {
 public:
  /// Returns the bits that were set.
  PLESIO_INLINE static std::uint64_t turn_off() {
    const std::uint64_t mode = read();
    if ((mode & flush_bits) != 0) write(mode & ~flush_bits);
    return mode & flush_bits;
  }

  PLESIO_INLINE static void restore(std::uint64_t bits) {
    if (bits != 0) write(read() | bits);
  }

 private:
#if defined(__x86_64__) && !defined(PLESIO_DEVICE_PASS)
  static constexpr std::uint64_t flush_bits = 1 << 15 | 1 << 6;  // Results, and operands.

  PLESIO_INLINE static std::uint64_t read() {
    std::uint32_t mode = 0;
    asm volatile("stmxcsr %0" : "=m"(mode));
    return mode;
  }

  PLESIO_INLINE static void write(std::uint64_t mode) {
    const auto word = static_cast<std::uint32_t>(mode);
    asm volatile("ldmxcsr %0" : : "m"(word) : "memory");
  }
#elif defined(__aarch64__) && !defined(PLESIO_DEVICE_PASS)
  static constexpr std::uint64_t flush_bits = 1 << 24;

  PLESIO_INLINE static std::uint64_t read() {
    std::uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }

  PLESIO_INLINE static void write(std::uint64_t mode) {
    asm volatile("msr fpcr, %0" : : "r"(mode) : "memory");
  }
#else
  static constexpr std::uint64_t flush_bits = 0;

  PLESIO_INLINE static std::uint64_t read() {
    return 0;
  }
  PLESIO_INLINE static void write(std::uint64_t /*mode*/) {}
#endif
};

/// While it lives, the calling thread keeps subnormal numbers. That holds for arithmetic between a
/// load and a store in its scope: compilers may move what stays in registers out of it.
class KeepSubnormals {
 public:
  PLESIO_INLINE KeepSubnormals() : bits_(FlushMode::turn_off()) {}
  KeepSubnormals(const KeepSubnormals&) = delete;
  KeepSubnormals& operator=(const KeepSubnormals&) = delete;
  PLESIO_INLINE ~KeepSubnormals() { FlushMode::restore(bits_); }

 private:
  std::uint64_t bits_;
};

/// Whether flushing may have changed a sum of three squares. Above this limit, a subnormal term
/// can alter only a partial sum that is below half a unit in the last place of the whole.
template <class Scalar>
PLESIO_INLINE bool may_be_flushed([[maybe_unused]] Scalar squared_distance) {
#if defined(PLESIO_DEVICE_PASS) || defined(PLESIO_CONTRACTION_OFF)
  return false;  // The library's own threads never flush.
#else
  return is_below(squared_distance, static_cast<Scalar>(sizeof(Scalar) == 4 ? 0x1p-70 : 0x1p-900));
#endif
}

/// Sets `result` to `compute()` with subnormal numbers kept, for code too short to switch modes.
template <class Result, class Compute>
PLESIO_RARE void compute_unflushed(Result& result, const Compute& compute) {
  const KeepSubnormals mode;
  result = compute();
}

}  // namespace plesio::detail
