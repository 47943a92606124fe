// The caller's arrays as kernels read them, whatever their types and strides.
#pragma once

#include <plesio/detail/lattice.hpp>
#include "grid/problem.hpp"
#include "runtime/arrays.hpp"
#include "runtime/scratch.hpp"

namespace plesio::detail::pairs {

/// Column c of a rank-2 array, as a rank-1 array.
inline Array column_of(Array array, int c) {
  const int64_t bytes = c * array.stride[1] * (is_wide(array) ? 8 : 4);
  if (array.data != nullptr) array.data = static_cast<char*>(array.data) + bytes;
  array.rank = 1;
  return array;
}

struct ParticleInput {
  ParticleInput() = default;

  /// Without sizes.
  explicit ParticleInput(const Array& positions)
      : dimensions(static_cast<int>(positions.extent[1])) {
    for (int c = 0; c < dimensions; ++c) axes[c] = Reals(column_of(positions, c));
  }

  PLESIO_INLINE Vector3<double> position(int64_t i) const {
    return {axes[0][i], dimensions > 1 ? axes[1][i] : 0, dimensions > 2 ? axes[2][i] : 0};
  }

  /// The radius or the type; zero with a single cutoff.
  PLESIO_INLINE double size(int64_t i) const {
    if (radii.data != nullptr) return radii[i];
    return types.data != nullptr ? static_cast<double>(types[i]) : 0;
  }

  PLESIO_INLINE static bool is_valid(const Vector3<double>& p) {
    return is_finite(p.x) && is_finite(p.y) && is_finite(p.z);
  }

  PLESIO_INLINE bool is_valid(double size) const { return size >= 0 && size <= largest_size; }

  Reals axes[3];
  Reals radii;
  Integers types;
  double largest_size = 0;
  int dimensions = 0;
};

/// Integers for each particle, and a search's copy of them if it needs one.
struct KeptLabels {
  PLESIO_INLINE void copy(int64_t i) const {
    if (kept != nullptr) kept[i] = given[i];
  }

  PLESIO_INLINE bool has_changed(int64_t i) const { return kept != nullptr && given[i] != kept[i]; }

  Integers given;
  int64_t* kept = nullptr;
};

struct ExcludedPair {
  int32_t first;
  int32_t second;
  Shift shift;
};

/// The caller's excluded pairs, as kernels read them.
struct GivenExclusions {
  explicit GivenExclusions(const Array& excluded)
      : first(column_of(excluded, 0)), second(column_of(excluded, 1)) {
    for (int c = 2; c < excluded.extent[1]; ++c) shifts[c - 2] = Integers(column_of(excluded, c));
  }

  PLESIO_INLINE int64_t shift(int64_t k, int axis) const {
    return shifts[axis].data == nullptr ? 0 : shifts[axis][k];
  }

  /// Only after the values have been checked.
  PLESIO_INLINE ExcludedPair operator[](int64_t k) const {
    return {static_cast<int32_t>(first[k]),
            static_cast<int32_t>(second[k]),
            {static_cast<int32_t>(shift(k, 0)), static_cast<int32_t>(shift(k, 1)),
             static_cast<int32_t>(shift(k, 2))}};
  }

  PLESIO_INLINE bool is_valid(int64_t k, int32_t particles) const {
    bool fits = smaller(first[k], second[k]) >= 0 && larger(first[k], second[k]) < particles;
    for (int c = 0; c < 3; ++c)
      fits &= shift(k, c) >= -longest_shift && shift(k, c) <= longest_shift;
    return fits;
  }

  static constexpr int64_t longest_shift = 1 << 29;

  Integers first;
  Integers second;
  Integers shifts[3];
};

/// Positions behind an accessor are first copied to `scratch`.
inline Array read_positions(const PointSet& given, Scratch& scratch) {
  Array positions = given.coordinates;
  if (const Packer& packer = given.packer; packer.pack != nullptr) {
    const int64_t bytes = positions.extent[0] * positions.extent[1] * (is_wide(positions) ? 8 : 4);
    positions.data = scratch.carve([&](Carver& carver) { return carver.take<char>(bytes); });
    positions.stride[0] = positions.extent[1];
    positions.stride[1] = 1;
    packer.pack(packer.exec, packer.source, positions.data);
  }
  return positions;
}

inline ParticleInput read_particles(const PairProblem& problem, Scratch& scratch) {
  ParticleInput input(read_positions(problem.positions, scratch));
  if (problem.reach.types != 0) {
    input.types = Integers(problem.sizes);
    input.largest_size = problem.reach.types - 1;
  } else if (problem.has_sizes()) {
    input.radii = Reals(problem.sizes);
    input.largest_size = longest_length(problem.precision);
  }
  return input;
}

}  // namespace plesio::detail::pairs
