// Random choices that are the same on every device.
#pragma once

#include <plesio/detail/numeric.hpp>

namespace plesio::detail::ivf {

/// The `index`-th number of the SplitMix64 stream that starts at `seed`.
PLESIO_INLINE uint64_t random_bits(uint64_t seed, uint64_t index) {
  uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15;
  for (int round = 0; round < 2; ++round) {
    bits ^= bits >> (round == 0 ? 30 : 27);
    bits *= round == 0 ? 0xbf58476d1ce4e5b9 : 0x94d049bb133111eb;
  }
  return bits ^ bits >> 31;
}

/// Distinct random rows: one from each of `count` equal stretches.
struct Picks {
  PLESIO_INLINE int64_t operator[](int64_t i) const {
    if (count == rows) return i;
    const int64_t first = i * rows / count;
    const auto choices = static_cast<uint64_t>((i + 1) * rows / count - first);
    return first + static_cast<int64_t>((random_bits(seed, i) >> 32) * choices >> 32);
  }

  int64_t rows;
  int64_t count;
  uint64_t seed = 0;
};

}  // namespace plesio::detail::ivf
