// Chooses the grids of a search, and bounds the rounding of its filter.
#pragma once

#include <cmath>
#include <vector>

#include <plesio/detail/grid/grid.hpp>
#include <plesio/detail/numeric.hpp>
#include "grid/problem.hpp"
#include "grid/tuning.hpp"

namespace plesio::detail::pairs {

/// Sorts radii or types into size classes. The classes that have particles become the levels.
struct SizeClasses {
  /// `scale` is a radius, or a type's cutoff with itself.
  PLESIO_INLINE int of_scale(double scale) const {
    int size_class = 0;
    for (double limit = (largest_scale + skin) / 2;
         size_class < tuning::most_levels - 1 && scale + skin <= limit; limit /= 2) {
      ++size_class;
    }
    return size_class;
  }

  PLESIO_INLINE int of_size(double size) const {
    return of_scale(type_scales != nullptr ? type_scales[static_cast<int>(size)] : size);
  }

  /// The number of occupied classes before this one.
  PLESIO_INLINE int level_of(int size_class) const {
    int level = 0;
    for (int before = 0; before < size_class; ++before) level += occupied >> before & 1;
    return level;
  }

  const double* type_scales = nullptr;  // On the device.
  double largest_scale = 0;
  double skin = 0;
  /// One bit for each class.
  int occupied = 0;
};

struct Census {
  int32_t counts[tuning::most_levels];
  /// Each class's largest radius over the largest of all, to the nearest float.
  float shares[tuning::most_levels];
};

/// What planning needs to know of the particles.
struct Survey {
  Vector3<double> lower;
  Vector3<double> upper;
  SizeClasses classes;
  Census census = {};
};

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

  Vector3<double> axes[3];
  double origin[3] = {};
  /// The period, unless the axis is open.
  double extent[3] = {};
  /// As in Grid.
  double yx = 0, zx = 0, zy = 0;
  /// The periodic axis of the cell that each of these stands for, or `open`, or `folded`.
  int cell_axes[3] = {open, open, open};
};

struct GridPlan {
  SizeClasses classes;
  std::vector<Frame> frames;
  // These are as in SortedParticles.
  std::vector<Grid<double>> grids;
  std::vector<Level> levels;
  std::vector<double> type_reaches;
  int64_t tasks = 0;
  double margin = 0;
  double bin_margin = 0;
  bool splits_rows = false;
  bool is_folded = false;

  bool filters_in_float = false;
  uint64_t keys = 0;
  int directory_shift = 0;

  /// With the skin.
  double largest_reach = 0;
  /// Bounds how far the contract's distances, and those between placed particles, are from the
  /// truth.
  double rounding = 0;
  bool needs_images = false;
  /// No list of these particles has fewer entries.
  double fewest_pairs = 0;
};

/// Throws Error if the shifts of these particles cannot be stored.
GridPlan plan_grids(const PairProblem& problem, const Survey& survey);

}  // namespace plesio::detail::pairs
