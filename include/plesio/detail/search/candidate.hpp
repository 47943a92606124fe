#pragma once

#include <type_traits>

#include <plesio/cell.hpp>
#include <plesio/detail/lanes/lanes.hpp>

namespace plesio::detail {

/// One periodic image of a point, ordered by (index, shift).
struct ImageId {
  PLESIO_INLINE bool operator<(const ImageId& other) const {
    if (index != other.index) return index < other.index;
    if (shift.x != other.shift.x) return shift.x < other.shift.x;
    return shift.y != other.shift.y ? shift.y < other.shift.y : shift.z < other.shift.z;
  }

  template <class Change>
  PLESIO_INLINE ImageId map(const Change& change) const {
    return {change(index), {change(shift.x), change(shift.y), change(shift.z)}};
  }

  int32_t index;
  Shift shift;
};

/// A possible neighbor, ordered by (key, index). The key is a distance or minus a score, and never
/// NaN. With a 32-bit index it is never negative either, and a float candidate is one 64-bit word.
template <class Key, class Index = int32_t>
struct alignas(sizeof(Key) + sizeof(Index) == 8 ? 8 : 16) Candidate {
  static constexpr bool is_narrow = std::is_same_v<Index, int32_t>;

  /// What an empty place holds: it comes after every candidate.
  PLESIO_INLINE static Candidate none() {
    if constexpr (std::is_integral_v<Index>) {
      return {largest<Index>, infinity<Key>};
    } else {
      return {{largest<int32_t>, {}}, infinity<Key>};
    }
  }

  /// `first ? a : b`, member by member, which compiles to selects and not to a branch.
  PLESIO_INLINE static Candidate select(bool first, Candidate a, Candidate b) {
    return {first ? a.index : b.index, first ? a.key : b.key};
  }

  PLESIO_INLINE bool is_real() const {
    if constexpr (is_narrow) {
      return index != largest<int32_t>;
    } else {
      return key < infinity<Key>;
    }
  }

  PLESIO_INLINE bool operator<(const Candidate& other) const {
    if constexpr (is_narrow && std::is_same_v<Key, float>) {
#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900)
      // Doubles order as their bits do, and these GPUs compare them in a pipe that is otherwise
      // idle.
      return __hiloint2double(__float_as_int(key), index) <
             __hiloint2double(__float_as_int(other.key), other.index);
#else
      return bits() < other.bits();
#endif
    } else {
      return (key < other.key) | ((key == other.key) & (index < other.index));
    }
  }

  /// The bits of floats that are not negative order as the floats do.
  PLESIO_INLINE uint64_t bits() const {
    return uint64_t{bit_cast<uint32_t>(key)} << 32 | static_cast<uint32_t>(index);
  }

  template <class Change>
  PLESIO_INLINE Candidate map(const Change& change) const {
    return {map_numbers(index, change), change(key)};
  }

  Index index;
  Key key;
};

static_assert(sizeof(Candidate<float>) == 8);

/// What a point must beat to be worth a look, for one query or for the neediest of several.
template <class Scalar>
struct Reach {
  PLESIO_INLINE static Reach within(Scalar limit) {
    return {limit, Candidate<Scalar>::none(), false};
  }

  PLESIO_INLINE Candidate<Scalar> candidate(Scalar distance, int32_t index) const {
    return {index, by_index ? 0 : distance};
  }

  /// Whether a point is within reach, or a box with this least index may hold one that is.
  PLESIO_INLINE bool admits(Scalar distance, int32_t index) const {
    return (distance <= limit) & (candidate(distance, index) < worst);
  }

  /// No point beyond this distance is within reach.
  PLESIO_INLINE Scalar bound() const { return by_index ? limit : smaller(limit, worst.key); }

  /// Whether a scan in index order can still find something from `index` on.
  PLESIO_INLINE bool wants_more(int32_t index) const {
    return (limit >= 0) & (Candidate<Scalar>{index, 0} < worst);
  }

  Scalar limit;             // Negative if nothing is within reach.
  Candidate<Scalar> worst;  // Of the neighbors kept so far; none until they are enough.
  bool by_index;            // All points then have the key zero, so the first ones win.
};

}  // namespace plesio::detail
