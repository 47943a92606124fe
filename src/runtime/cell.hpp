#pragma once

#include <cmath>

#include <plesio/cell.hpp>
#include <plesio/detail/array.hpp>
#include <plesio/detail/lattice.hpp>
#include <plesio/detail/numeric.hpp>

namespace plesio::detail {

PLESIO_INLINE double length(const Vector3<double>& v) {
  return std::sqrt(squared_norm(v));
}

PLESIO_INLINE Vector3<double> divided(const Vector3<double>& v, double by) {
  return {v.x / by, v.y / by, v.z / by};
}

/// A checked cell, for host and device. Its vectors are already rounded to the points' precision,
/// so `lattice.as<Scalar>()` gives the contract's displacements.
///
/// To make one, `add_periodic` each periodic vector, in the order of the axes, and then `finish`.
struct CellGeometry {
  PLESIO_INLINE bool is_periodic(int axis) const { return frame_axis(axis) < periodic_axes; }

  /// Where a cell axis stands in `axes`.
  PLESIO_INLINE int frame_axis(int axis) const {
    return axes[0] == axis ? 0 : axes[1] == axis ? 1 : 2;
  }

  /// Returns false if, to within `epsilon`, the vector is zero or depends on the earlier ones.
  PLESIO_INLINE bool add_periodic(int axis, const Vector3<double>& v, double epsilon) {
    const int k = periodic_axes++;
    // A triangular cell is its own frame. The general formulas give the same values, but slowly.
    is_triangular = is_triangular && v[k] > 1e-150 && (k > 0 || v.y == 0) && (k > 1 || v.z == 0);
    const Vector3<double> part = is_triangular ? v : orthogonal_part(v, k);
    const double height = is_triangular ? v[k] : length(part);
    if (!(height > 4 * epsilon * length(v))) return false;
    axes[k] = axis;
    lattice.vectors[axis] = v;
    frame[k] = is_triangular ? unit_vector(k) : divided(part, height);
    for (int c = 0; c < k; ++c) triangle[k][c] = dot(v, frame[c]);
    triangle[k][k] = height;
    return true;
  }

  PLESIO_INLINE void finish() {
    for (int axis = 0, k = periodic_axes, next = 0; axis < 3; ++axis) {
      if (next < periodic_axes && axes[next] == axis) {
        ++next;
      } else {
        axes[k++] = axis;
      }
    }
    complete_frame();
    invert();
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
  bool is_triangular = true;

 private:
  PLESIO_INLINE static Vector3<double> unit_vector(int k) {
    return {k == 0 ? 1.0 : 0, k == 1 ? 1.0 : 0, k == 2 ? 1.0 : 0};
  }

  /// What is left of `v` without its parts along the first `count` directions. The second round
  /// removes what rounding left in the first.
  PLESIO_INLINE Vector3<double> orthogonal_part(Vector3<double> v, int count) const {
    for (int round = 0; round < 2; ++round) {
      for (int k = 0; k < count; ++k) v = minus(v, times(dot(v, frame[k]), frame[k]));
    }
    return v;
  }

  /// Takes the coordinate axes that are most nearly orthogonal to the frame so far.
  PLESIO_INLINE void complete_frame() {
    for (int k = periodic_axes; k < 3; ++k) {
      Vector3<double> best;
      for (int c = 0; c < 3; ++c) {
        const Vector3<double> part = orthogonal_part(unit_vector(c), k);
        if (squared_norm(part) > squared_norm(best)) best = part;
      }
      frame[k] = divided(best, length(best));
    }
  }

  PLESIO_INLINE void invert() {
    for (int k = periodic_axes - 1; k >= 0; --k) {
      Vector3<double> column = frame[k];
      for (int later = k + 1; later < periodic_axes; ++later) {
        column = minus(column, times(triangle[later][k], lattice.inverse[axes[later]]));
      }
      lattice.inverse[axes[k]] = divided(column, triangle[k][k]);
    }
    for (int axis = 0; axis < 3; ++axis) {
      widths[axis] = is_periodic(axis) ? 1 / length(lattice.inverse[axis]) : infinity<double>;
    }
  }
};

/// What a cell's entries must stay within.
PLESIO_INLINE double longest_cell_entry(Element precision) {
  return precision == Element::float32 ? largest<float> : 1e150;
}

PLESIO_INLINE double epsilon_of(Element precision) {
  return precision == Element::float32 ? 0x1p-23 : 0x1p-52;
}

PLESIO_INLINE Vector3<double> rounded_to(Element precision, const Vector3<double>& v) {
  return precision == Element::float32 ? vector_cast<double>(vector_cast<float>(v)) : v;
}

/// Throws Error for periodic vectors that are not finite, leave the points' dimensions, or are
/// singular once rounded to `precision`. The message calls the cell `name`.
CellGeometry check_cell(const char* call, const Cell& cell, Element precision, int dimensions,
                        const char* name = "the cell");

}  // namespace plesio::detail
