// How far the contract's distances, and those between placed particles, may be from the truth.
#pragma once

#include "grid/problem.hpp"
#include "runtime/short_cell.hpp"

namespace plesio::detail::pairs {

/// Rounding a fractional displacement finds the nearest image only well short of half a cell.
inline constexpr double nearest_image_share = 0.49;

PLESIO_INLINE Vector3<double> absolute(const Vector3<double>& v) {
  return {std::fabs(v.x), std::fabs(v.y), std::fabs(v.z)};
}

/// A box around all positions.
struct Bounds {
  PLESIO_INLINE Vector3<double> magnitude() const {
    return {larger(-lower.x, upper.x), larger(-lower.y, upper.y), larger(-lower.z, upper.z)};
  }

  /// These two bound cells along a periodic axis: from the origin, and between two positions.
  PLESIO_INLINE double cells_away(const CellGeometry& cell, int axis) const {
    return dot(absolute(cell.lattice.inverse[axis]), magnitude());
  }

  PLESIO_INLINE double cells_apart(const CellGeometry& cell, int axis) const {
    const Vector3<double> rate = absolute(cell.lattice.inverse[axis]);
    const Vector3<double> span = minus(upper, lower);
    double cells = 0;
    for (int c = 0; c < 3; ++c) cells += rate[c] != 0 ? product(rate[c], span[c]) : 0;
    return cells;
  }

  Vector3<double> lower;
  Vector3<double> upper;
};

struct Rounding {
  PLESIO_INLINE double at(double distance) const { return absolute + product(relative, distance); }

  double absolute = 0;
  double relative = 0;
};

/// The contract rounds the difference of two positions and three multiples of the given vectors.
/// Placing a particle rounds its turned coordinates and the multiples that wrap them.
struct CellRounding : Rounding {
  PLESIO_INLINE CellRounding(const CellGeometry& given, const ShortCell& searched,
                             const Bounds& bounds, Element precision)
      : most_cells_away(precision == Element::float64 ? 0x1p27 : 0x1p18) {
    const double by_contract = 6 * roundoff(precision);
    const double by_placing = 16 * roundoff(Element::float64);
    // Below this, squares are no longer normal numbers.
    absolute = unshifted = precision == Element::float64 ? 0x1p-500 : 0x1p-62;
    relative = by_contract;
    const CellGeometry& cell = searched.geometry;
    for (int k = 0; k < 3; ++k) {
      if (given.is_periodic(k)) {
        const double error = product(by_contract, length(given.lattice.vectors[k]));
        absolute += product(error, bounds.cells_apart(given, k));
        relative += error / given.widths[k];
        per_step = larger(per_step, error);
        cells_away = larger(cells_away, bounds.cells_away(given, k));
      }
      if (cell.is_periodic(k)) {
        const double away = bounds.cells_away(cell, k);
        const double skew = product(by_placing, searched.vector_error(given, k));
        placing += product(away + 2, product(by_placing, length(cell.lattice.vectors[k])) + skew);
        relative += skew / cell.widths[k];
        cells_away = larger(cells_away, away);
      }
      const Vector3<double> direction = pairs::absolute(cell.frame[k]);
      if (direction.x + direction.y + direction.z != 1 || squared_norm(direction) != 1) {
        placing += product(by_placing, dot(direction, bounds.magnitude()));
      }
    }
    absolute += placing;
    unshifted += placing;
  }

  PLESIO_INLINE bool is_too_many_cells_away() const { return !(cells_away <= most_cells_away); }
  PLESIO_INLINE bool is_too_coarse() const {
    return !(absolute <= longest_length(Element::float64));
  }

  /// The part of `absolute` that is not the contract's.
  double placing = 0;
  /// In place of `absolute`, for a pair whose shift is known. See ShiftMargins.
  double unshifted;
  double per_step = 0;
  double cells_away = 0;
  double most_cells_away;
};

}  // namespace plesio::detail::pairs
