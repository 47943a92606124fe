#pragma once

#include "core/numeric.hpp"

namespace plesio::detail {

/// A candidate neighbor, ordered by (rank, index). The rank is never negative or NaN.
template <class Scalar>
struct alignas(2 * sizeof(Scalar)) Entry {
  /// What an empty place holds: it comes after every candidate.
  PLESIO_INLINE static Entry none() { return {largest<int32_t>, infinity<Scalar>}; }

  /// `first ? a : b`, member by member, which compiles to selects and not to a branch.
  PLESIO_INLINE static Entry select(bool first, Entry a, Entry b) {
    return {first ? a.index : b.index, first ? a.rank : b.rank};
  }

  PLESIO_INLINE bool is_real() const { return index != largest<int32_t>; }

  PLESIO_INLINE bool operator<(const Entry& other) const {
    if constexpr (std::is_same_v<Scalar, float>) {
      // The bits of non-negative floats order as the floats do.
#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900)
      // So do those of doubles, and these GPUs compare doubles in a pipe that is otherwise idle.
      return __hiloint2double(__float_as_int(rank), index) <
             __hiloint2double(__float_as_int(other.rank), other.index);
#else
      return bits() < other.bits();
#endif
    } else {
      return (rank < other.rank) | ((rank == other.rank) & (index < other.index));
    }
  }

  PLESIO_INLINE uint64_t bits() const {
    return uint64_t{bit_cast<uint32_t>(rank)} << 32 | static_cast<uint32_t>(index);
  }

  int32_t index;
  Scalar rank;
};

}  // namespace plesio::detail
