// The exact definition of a pair, for the library's kernels and the caller's.
#pragma once

#include <cstdint>

#include <plesio/detail/basis.hpp>
#include <plesio/pair_options.hpp>

namespace plesio::detail::pairs {

/// The first i in [begin, end) with `sorted[i] >= value`, or `end`.
template <class T>
PLESIO_INLINE std::int32_t lower_bound(const T* sorted, std::int32_t begin, std::int32_t end,
                                       T value) {
  while (begin < end) {
    const std::int32_t middle = begin + ((end - begin) >> 1);
    const bool before = sorted[middle] < value;
    begin = before ? middle + 1 : begin;
    end = before ? end : middle;
  }
  return begin;
}

/// The shift between two wrapped positions, as three biased 10-bit fields. Images compare as their
/// shifts do lexicographically.
using Image = std::uint32_t;

inline constexpr int image_bits = 10;
inline constexpr int image_bias = 1 << (image_bits - 1);
inline constexpr Image home_image =
    ((image_bias << image_bits | image_bias) << image_bits) | image_bias;

PLESIO_INLINE Shift shift_of(Image image) {
  constexpr Image field = (1U << image_bits) - 1;
  return {static_cast<int>(image >> 2 * image_bits) - image_bias,
          static_cast<int>(image >> image_bits & field) - image_bias,
          static_cast<int>(image & field) - image_bias};
}

template <class Scalar>
PLESIO_INLINE Pair<Scalar> pair_of(std::int32_t i, std::int32_t j, const Shift& shift,
                                   const Vector3<Scalar>& displacement) {
  return {i, j, shift, displacement, squared_norm(displacement)};
}

/// A pair's reach from its particles' sizes. A size is a radius or a type.
struct PairReach {
  template <class Scalar>
  PLESIO_INLINE Scalar between(Scalar a, Scalar b) const {
    if (radii == Radii::sum) return plus(a, b);
    if (radii == Radii::larger) return a < b ? b : a;
    if (types == 0) return static_cast<Scalar>(cutoff);
    return static_cast<Scalar>(type_cutoffs[static_cast<int>(a) * types + static_cast<int>(b)]);
  }

  const double* type_cutoffs = nullptr;
  double cutoff = 0;
  int types = 0;
  Radii radii = Radii::none;
};

template <class Scalar>
PLESIO_INLINE bool is_within(Scalar squared_distance, Scalar reach, bool strict) {
  const Scalar limit = square(reach);
  return strict ? is_below(squared_distance, limit) : is_at_most(squared_distance, limit);
}

/// The particles as a search found them. Doubles hold either precision exactly, so only the
/// arithmetic on them depends on the caller's.
struct Snapshot {
  PLESIO_INLINE int structure_of(std::int32_t i) const {
    return lower_bound(starts, 1, structures, i + 1) - 1;
  }

  template <class Scalar>
  PLESIO_INLINE Scalar size(std::int32_t i) const {
    return sizes == nullptr ? 0 : converted<Scalar>(sizes[i]);
  }

  template <class Scalar>
  PLESIO_INLINE Pair<Scalar> pair(int structure, std::int32_t i, std::int32_t j,
                                  Image image) const {
    const auto from = vector_cast<Scalar>(positions[i]);
    const auto to = vector_cast<Scalar>(positions[j]);
    if (wraps == nullptr) return pair_of(i, j, Shift{}, minus(to, from));
    const Shift shift = plus(shift_of(image), minus(wraps[i], wraps[j]));
    const auto lattice = lattices[structure].template as<Scalar>();
    return pair_of(i, j, shift, lattice.displacement(from, to, shift));
  }

  /// By how many cell vectors particle i has been moved since, given where it is `now` in `cell`.
  /// Not yet rounded to integers.
  PLESIO_INLINE Vector3<double> cells_moved(int structure, std::int32_t i,
                                            const Vector3<double>& now,
                                            const Lattice<double>& cell) const {
    return minus(cell.fractional(now), lattices[structure].fractional(positions[i]));
  }

  Vector3<double>* positions = nullptr;
  /// The cell vectors that wrapping took off each position. Null if nothing is periodic.
  Shift* wraps = nullptr;
  /// Null with a single cutoff.
  double* sizes = nullptr;
  /// These two are by structure.
  const Lattice<double>* lattices = nullptr;
  const std::int32_t* starts = nullptr;
  int structures = 0;
};

/// Excluded pairs in both directions, as sorted keys.
struct Exclusions {
  PLESIO_INLINE std::uint64_t key(std::int32_t i, std::int32_t j) const {
    return static_cast<std::uint64_t>(i) << index_bits | static_cast<std::uint64_t>(j);
  }

  PLESIO_INLINE std::int32_t partner(std::int32_t k) const {
    return static_cast<std::int32_t>(keys[k] & ((std::uint64_t{1} << index_bits) - 1));
  }

  PLESIO_INLINE Exclusions of(std::int32_t i) const {
    const std::int32_t begin = lower_bound(keys, 0, count, key(i, 0));
    return {keys + begin, lower_bound(keys, begin, count, key(i + 1, 0)) - begin, index_bits};
  }

  PLESIO_INLINE bool contains(std::int32_t i, std::int32_t j) const {
    const std::int32_t k = lower_bound(keys, 0, count, key(i, j));
    return k < count && keys[k] == key(i, j);
  }

  const std::uint64_t* keys = nullptr;
  std::int32_t count = 0;
  int index_bits = 0;
};

struct PairRules {
  /// Whether a pair is stored, exclusions and `half` aside. `is_near` spares the distance test.
  PLESIO_INLINE bool accepts(int structure, std::int32_t i, std::int32_t j, Image image,
                             bool is_near) const {
    bool is_own_ghost = false;
    if (ids != nullptr && j >= owned) {
      // By parity, so that neither rank gets most of the pairs between them.
      is_own_ghost = ids[i] == ids[j];
      if (!is_own_ghost && (ids[i] < ids[j]) != (((ids[i] ^ ids[j]) & 1) != 0)) return false;
    }
    if (is_near && !is_own_ghost) return true;
    return is_double ? measure<double>(structure, i, j, image, is_own_ghost)
                     : measure<float>(structure, i, j, image, is_own_ghost);
  }

  template <class Scalar>
  PLESIO_INLINE bool measure(int structure, std::int32_t i, std::int32_t j, Image image,
                             bool only_forward) const {
    const Pair<Scalar> pair = snapshot.pair<Scalar>(structure, i, j, image);
    const Vector3<Scalar>& d = pair.displacement;
    if (only_forward && (d.x != 0 ? d.x : d.y != 0 ? d.y : d.z) < 0) return false;
    const Scalar bare = reach.between(snapshot.size<Scalar>(i), snapshot.size<Scalar>(j));
    return is_within(pair.squared_distance, plus(bare, static_cast<Scalar>(skin)),
                     strict && skin == 0);
  }

  Snapshot snapshot;
  PairReach reach;
  /// Null unless owned-ghost pairs are kept once.
  std::int64_t* ids = nullptr;
  double skin = 0;
  std::int32_t owned = 0;
  bool half = false;
  bool strict = false;
  bool is_double = false;
};

}  // namespace plesio::detail::pairs
