#pragma once

#include <array>
#include <cstdint>

namespace plesio {

/// How many of each cell vector are added to a neighbor's position. The displacement of a pair is
/// `(x_j - x_i) + ((x*a + y*b) + z*c)`, rounded step by step, for the caller's own positions.
struct Shift {
  std::int32_t x = 0;
  std::int32_t y = 0;
  std::int32_t z = 0;

  bool operator==(const Shift&) const = default;
};

/// The space that points live in: open, which is the default, or periodic along any of three
/// vectors. A cell has no origin and no walls, so positions may lie anywhere.
///
/// The vectors may be rotated or left-handed, and are rounded to the points' precision. Those of
/// open axes are ignored. With 2D points, only `a` and `b` may be periodic, in the xy plane.
struct Cell {
  using Vector = std::array<double, 3>;

  std::array<Vector, 3> vectors = {};  ///< The rows a, b and c.
  std::array<bool, 3> periodic = {};

  static constexpr Cell open() { return {}; }

  static constexpr Cell orthorhombic(double x, double y, double z,
                                     std::array<bool, 3> periodic = {true, true, true}) {
    return triclinic({x, 0, 0}, {0, y, 0}, {0, 0, z}, periodic);
  }

  static constexpr Cell triclinic(const Vector& a, const Vector& b, const Vector& c,
                                  std::array<bool, 3> periodic = {true, true, true}) {
    return {{a, b, c}, periodic};
  }

  /// These two are the cells of the plane.
  static constexpr Cell rectangular(double x, double y,
                                    std::array<bool, 2> periodic = {true, true}) {
    return oblique({x, 0}, {0, y}, periodic);
  }

  static constexpr Cell oblique(const std::array<double, 2>& a, const std::array<double, 2>& b,
                                std::array<bool, 2> periodic = {true, true}) {
    return triclinic({a[0], a[1], 0}, {b[0], b[1], 0}, {}, {periodic[0], periodic[1], false});
  }

  /// Whether any axis is.
  constexpr bool is_periodic() const { return periodic[0] || periodic[1] || periodic[2]; }

  bool operator==(const Cell&) const = default;
};

}  // namespace plesio
