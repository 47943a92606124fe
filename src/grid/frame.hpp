// Lays one structure's cell out for its grids. It runs on a host or a device, with the same bits.
#pragma once

#include <cmath>

#include <plesio/detail/grid/grid.hpp>
#include "grid/rounding.hpp"
#include "grid/tuning.hpp"

namespace plesio::detail::pairs {

/// Takes a structure's positions into the brick that its grids cover.
struct Frame {
  struct Placed {
    Vector3<double> position;
    Shift wraps;
  };

  static constexpr int open = -1;
  static constexpr int folded = -2;

  PLESIO_INLINE Placed place(const Vector3<double>& position) const {
    double u[3] = {dot(position, axes[0]), dot(position, axes[1]), dot(position, axes[2])};
    Shift wraps;
    PLESIO_UNROLL
    for (int k = 2; k >= 0; --k) {
      const int axis = cell_axes[k];
      if (axis == open) {
        u[k] -= origin[k];
      } else if (axis == folded) {
        u[k] = std::fmod(u[k], extent[k]);  // Exact, however far away the particle is.
        if (u[k] < 0) u[k] += extent[k];
      } else {
        const double periods = std::floor(u[k] / extent[k]);
        u[k] -= product(periods, extent[k]);
        if (k == 2) u[1] -= product(periods, zy);
        if (k >= 1) u[0] -= product(periods, k == 2 ? zx : yx);
        const auto whole = static_cast<int32_t>(periods);
        wraps = plus(wraps, {axis == 0 ? whole : 0, axis == 1 ? whole : 0, axis == 2 ? whole : 0});
      }
    }
    return {{u[0], u[1], u[2]}, wraps};
  }

  PLESIO_INLINE bool is_folded() const {
    return cell_axes[0] == folded || cell_axes[1] == folded || cell_axes[2] == folded;
  }

  PLESIO_INLINE bool is_open() const {
    return cell_axes[0] == open && cell_axes[1] == open && cell_axes[2] == open;
  }

  Vector3<double> axes[3];
  double origin[3] = {};
  /// The period, unless the axis is open.
  double extent[3] = {};
  /// As in Grid.
  double yx = 0, zx = 0, zy = 0;
  /// The periodic axis of the cell that each of these stands for, or `open`, or `folded`.
  int cell_axes[3] = {open, open, open};
};

/// Whether a search has nothing to gain from other vectors.
PLESIO_INLINE bool is_compact(const CellGeometry& cell) {
  const auto& t = cell.triangle;
  return std::fabs(t[1][0]) <= smaller(t[0][0], t[1][1]) &&
         std::fabs(t[2][0]) <= smaller(t[0][0], t[2][2]) &&
         std::fabs(t[2][1]) <= smaller(t[1][1], t[2][2]);
}

/// The cell that a search steps through: with short vectors, and open along an axis whose period
/// is so much longer than the system that no pair can have a shift.
PLESIO_INLINE ShortCell cell_to_search(const CellGeometry& given, const Bounds& bounds,
                                       double reach) {
  ShortCell cell = is_compact(given) ? ShortCell{given, {}} : shorten(given);
  const CellGeometry& all = cell.geometry;
  const auto is_idle = [&](int axis) {
    return all.is_periodic(axis) && all.widths[axis] > tuning::fewest_idle_reaches * reach &&
           bounds.cells_apart(all, axis) < 0.5;
  };
  if (!is_idle(0) && !is_idle(1) && !is_idle(2)) return cell;
  CellGeometry needed;
  for (int axis = 0; axis < 3; ++axis) {
    if (all.is_periodic(axis) && !is_idle(axis)) {
      needed.add_periodic(axis, all.lattice.vectors[axis], 0);
    }
  }
  needed.finish();
  return {needed, cell.basis};
}

/// An open axis that is well over `longest` is folded. `reach` includes its rounding.
PLESIO_INLINE Frame make_frame(const CellGeometry& cell, const Bounds& bounds, double reach,
                               double longest) {
  Frame frame{.yx = cell.triangle[1][0], .zx = cell.triangle[2][0], .zy = cell.triangle[2][1]};
  // No pair may fit twice in a fold, and no lattice of round numbers may fall on itself.
  const double fold = larger(longest, 8 * reach) / 1.618033988749895;
  for (int k = 0; k < 3; ++k) {
    frame.axes[k] = cell.frame[k];
    if (k < cell.periodic_axes) {
      frame.cell_axes[k] = cell.axes[k];
      frame.extent[k] = cell.triangle[k][k];
      continue;
    }
    double end = 0;
    for (int c = 0; c < 3; ++c) {
      const double low = product(cell.frame[k][c], bounds.lower[c]);
      const double high = product(cell.frame[k][c], bounds.upper[c]);
      frame.origin[k] += smaller(low, high);
      end += larger(low, high);
    }
    frame.extent[k] = end - frame.origin[k];
    if (frame.extent[k] > 2 * fold) {
      frame.cell_axes[k] = Frame::folded;
      frame.extent[k] = fold;
    }
  }
  return frame;
}

}  // namespace plesio::detail::pairs
