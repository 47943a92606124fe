#pragma once

#include <cstdint>
#include <limits>

#include <plesio/detail/arithmetic.hpp>

namespace plesio::perf {

/// A SplitMix64 stream for each (seed, item), so that threads can draw items in any order.
class Random {
 public:
  PLESIO_INLINE Random(std::uint64_t seed, std::uint64_t item) : state_(mix(mix(seed) + item)) {}

  /// In [0, 1), with every bit of Scalar's precision random.
  template <class Scalar = double>
  PLESIO_INLINE Scalar uniform() {
    constexpr int bits = std::numeric_limits<Scalar>::digits;
    state_ += 0x9e3779b97f4a7c15;
    return static_cast<Scalar>(mix(state_) >> (64 - bits)) /
           static_cast<Scalar>(std::uint64_t{1} << bits);
  }

 private:
  PLESIO_INLINE static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t state_;
};

}  // namespace plesio::perf
