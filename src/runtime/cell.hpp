#pragma once

#include <cmath>

#include <plesio/cell.hpp>
#include <plesio/detail/array.hpp>
#include <plesio/detail/lattice.hpp>

namespace plesio::detail {

/// A checked cell, for host and device. Its vectors are already rounded to the points' precision,
/// so `lattice.as<Scalar>()` gives the contract's displacements.
struct CellGeometry {
  PLESIO_INLINE bool is_periodic(int axis) const { return frame_axis(axis) < periodic_axes; }

  /// Where a cell axis stands in `axes`.
  PLESIO_INLINE int frame_axis(int axis) const {
    return axes[0] == axis ? 0 : axes[1] == axis ? 1 : 2;
  }

  Lattice<double> lattice;
  /// The distance between opposite faces, by cell axis; infinite for an open one.
  double widths[3] = {};

  int periodic_axes = 0;
  /// The cell's axes, periodic ones first.
  int axes[3] = {};
  /// Orthonormal directions, of which the first k + 1 span the first k + 1 periodic vectors.
  Vector3<double> frame[3];
  /// Periodic vector `axes[k]` in that frame: lower triangular, with a positive diagonal.
  double triangle[3][3] = {};
};

/// Throws Error for periodic vectors that are not finite, leave the points' dimensions, or are
/// singular once rounded to `precision`. The message calls the cell `name`.
CellGeometry check_cell(const char* call, const Cell& cell, Element precision, int dimensions,
                        const char* name = "the cell");

PLESIO_INLINE double length(const Vector3<double>& v) {
  return std::sqrt(squared_norm(v));
}

}  // namespace plesio::detail
