#pragma once

#include <vector>

namespace plesio {

/// A space of up to 16 dimensions in which each coordinate wraps by itself, as an angle does.
/// Unlike in a Cell, only the nearest image of a point counts, so results have no shifts.
///
/// Coordinates are reduced to `fmod(x, length)`, plus the length if that is negative, or zero if
/// that rounds to the length. Two of them that then differ by d are `min(|d|, length - |d|)` apart.
struct PeriodicBox {
  /// One for each coordinate, rounded to the points' precision. Infinity leaves an axis open.
  std::vector<double> lengths;

  bool operator==(const PeriodicBox&) const = default;
};

}  // namespace plesio
