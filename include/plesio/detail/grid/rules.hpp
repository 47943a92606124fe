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

/// The shift between two wrapped positions along a cell's short vectors, as three biased 10-bit
/// fields. Images compare as those shifts do lexicographically.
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

/// The whole numbers of cells that take these nearest to zero. None is -0, as no integer is.
template <class Scalar>
PLESIO_INLINE Vector3<Scalar> cells_back(const Vector3<Scalar>& cells) {
  // At this size a unit in the last place is 1. A CPU may lack an instruction that rounds.
  constexpr auto coarse = static_cast<Scalar>(sizeof(Scalar) == 4 ? 0x1.8p23 : 0x1.8p52);
  const Vector3<Scalar> all{coarse, coarse, coarse};
  return minus(all, plus(all, cells));
}

PLESIO_INLINE bool precedes(const Shift& a, const Shift& b) {
  return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

PLESIO_INLINE bool is_same(const Shift& a, const Shift& b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}

template <class Scalar>
PLESIO_INLINE Pair<Scalar> pair_of(std::int32_t i, std::int32_t j, const Shift& shift,
                                   const Vector3<Scalar>& displacement) {
  return {i, j, shift, displacement, squared_norm(displacement)};
}

/// A pair's reach from the sizes of i and j. A size is a radius or a type.
struct PairReach {
  template <class Scalar>
  PLESIO_INLINE Scalar between(Scalar a, Scalar b) const {
    if (radii == Radii::sum) return plus(a, b);
    if (radii == Radii::larger) return a < b ? b : a;
    if (radii == Radii::own) return a;
    if (types == 0) return static_cast<Scalar>(cutoff);
    return static_cast<Scalar>(type_cutoffs[static_cast<int>(a) * types + static_cast<int>(b)]);
  }

  /// Even for `Radii::own`, the relative skin follows the larger radius: either particle may move.
  template <class Scalar>
  PLESIO_INLINE Scalar with_skin(Scalar a, Scalar b) const {
    const Scalar reach = between(a, b);
    const Scalar scale = radii == Radii::own && a < b ? b : reach;
    return plus(plus(reach, static_cast<Scalar>(skin)),
                product(static_cast<Scalar>(relative_skin), scale));
  }

  PLESIO_INLINE bool has_skin() const { return skin != 0 || relative_skin != 0; }

  const double* type_cutoffs = nullptr;
  double cutoff = 0;
  double skin = 0;
  double relative_skin = 0;
  int types = 0;
  Radii radii = Radii::none;
};

/// The least squared distance that is out of reach.
template <class Scalar>
PLESIO_INLINE Scalar first_beyond(Scalar reach, bool strict) {
  return bit_cast<Scalar>(bit_cast<Bits<Scalar>>(square(reach)) + (strict ? 0U : 1U));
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

  PLESIO_INLINE bool is_skewed(int structure) const {
    return bases != nullptr && bases[structure].is_skewed;
  }

  /// From a shift along a structure's short vectors to one along the caller's.
  PLESIO_INLINE Shift to_given(int structure, const Shift& shift) const {
    return is_skewed(structure) ? bases[structure].to_given(shift) : shift;
  }

  PLESIO_INLINE Shift shift(int structure, std::int32_t i, std::int32_t j, Image image) const {
    if (wraps == nullptr) return {};
    return plus(to_given(structure, shift_of(image)), minus(wraps[i], wraps[j]));
  }

  template <class Scalar>
  PLESIO_INLINE Pair<Scalar> pair(int structure, std::int32_t i, std::int32_t j,
                                  Image image) const {
    const auto from = vector_cast<Scalar>(positions[i]);
    const auto to = vector_cast<Scalar>(positions[j]);
    if (wraps == nullptr) return pair_of(i, j, Shift{}, minus(to, from));
    const Shift cells = shift(structure, i, j, image);
    const auto lattice = lattices[structure].template as<Scalar>();
    return pair_of(i, j, cells, lattice.displacement(from, to, cells));
  }

  /// By how many short vectors particle i has been moved since, given where it is `now` in `cell`.
  PLESIO_INLINE Vector3<double> cells_moved(int structure, std::int32_t i,
                                            const Vector3<double>& now,
                                            const Lattice<double>& cell) const {
    const auto moved = minus(cell.fractional(now), lattices[structure].fractional(positions[i]));
    return is_skewed(structure) ? bases[structure].to_short(moved) : moved;
  }

  /// The nearest whole number of the caller's vectors.
  PLESIO_INLINE Shift jump(int structure, const Vector3<double>& cells_moved) const {
    return to_given(structure, nearest_shift(cells_moved));
  }

  Vector3<double>* positions = nullptr;
  /// The cell vectors that wrapping took off each position. Null if nothing is periodic.
  Shift* wraps = nullptr;
  /// Null with a single cutoff.
  double* sizes = nullptr;
  /// These three are by structure. The bases may be null if no cell is skewed.
  const Lattice<double>* lattices = nullptr;
  const Basis* bases = nullptr;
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
    return {keys + begin, shifts == nullptr ? nullptr : shifts + begin,
            lower_bound(keys, begin, count, key(i + 1, 0)) - begin, index_bits};
  }

  /// `shift()` gives the pair's, which is seldom needed.
  template <class GetShift>
  PLESIO_INLINE bool contains(std::int32_t i, std::int32_t j, const GetShift& shift) const {
    for (std::int32_t k = lower_bound(keys, 0, count, key(i, j)); k < count && keys[k] == key(i, j);
         ++k) {
      if (shifts == nullptr || is_same(shifts[k], shift())) return true;
    }
    return false;
  }

  const std::uint64_t* keys = nullptr;
  /// Null if all images are excluded.
  const Shift* shifts = nullptr;
  std::int32_t count = 0;
  int index_bits = 0;
};

struct PairRules {
  /// Whether a pair is stored, exclusions and `half` aside. `is_near` spares the distance test.
  PLESIO_INLINE bool accepts(int structure, std::int32_t i, std::int32_t j, Image image,
                             bool is_near) const {
    if (share_molecule(i, j)) return false;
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
    const Scalar limit = reach.with_skin(snapshot.size<Scalar>(i), snapshot.size<Scalar>(j));
    return is_below(pair.squared_distance, first_beyond(limit, strict && !reach.has_skin()));
  }

  PLESIO_INLINE bool share_molecule(std::int32_t i, std::int32_t j) const {
    return molecules != nullptr && (molecules[i] == molecules[j]) & (molecules[i] >= 0);
  }

  Snapshot snapshot;
  PairReach reach;
  /// Null unless owned-ghost pairs are kept once.
  std::int64_t* ids = nullptr;
  std::int64_t* molecules = nullptr;
  std::int32_t owned = 0;
  /// Rows before the first are empty, and particles from the end on have none.
  std::int32_t first_row = 0;
  std::int32_t end_row = 0;
  bool half = false;
  bool strict = false;
  bool is_double = false;
};

}  // namespace plesio::detail::pairs
