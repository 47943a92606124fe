// The images of one point near another, for the brute force. It shares no code with the library.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include <plesio/cell.hpp>
#include <plesio/options.hpp>
#include "points/harness/problem.hpp"

namespace plesio::test {

template <class Scalar>
class Images {
 public:
  Images(const Cell& cell, const Shifts& steps, int dimensions, Norm norm)
      : dimensions_(dimensions), norm_(norm), steps_(steps) {
    for (int axis = 0; axis < 3; ++axis) {
      if (!cell.periodic[axis]) continue;
      for (int c = 0; c < 3; ++c) rows_[axis][c] = static_cast<Scalar>(cell.vectors[axis][c]);
    }
    std::array<Row, 3> sides = {};
    for (int axis = 0; axis < 3; ++axis) {
      for (int c = 0; c < 3; ++c) {
        for (int a = 0; a < 3; ++a) sides[axis][c] += steps[axis][a] * rows_[a][c];
      }
    }
    for (int axis = 0; axis < 3; ++axis) {
      const Row& next = sides[(axis + 1) % 3];
      const Row height = without(without(sides[axis], next), without(sides[(axis + 2) % 3], next));
      for (int c = 0; c < 3; ++c) {
        duals_[axis][c] = cell.periodic[axis] ? height[c] / dot(height, height) : 0;
      }
    }
  }

  /// Calls `visit(key, shift)` for each image within `radius` and for some more, among them the
  /// nearest.
  template <class Visit>
  void each_within(const double* from, const double* to, double radius, const Visit& visit) const {
    Row apart = {};
    for (int c = 0; c < dimensions_; ++c)
      apart[c] = static_cast<Scalar>(to[c]) - static_cast<Scalar>(from[c]);
    if (!std::isfinite(dot(apart, apart))) return;
    std::array<std::int32_t, 3> low = {};
    std::array<std::int32_t, 3> high = {};
    for (int axis = 0; axis < 3; ++axis) {
      const double reach =
          (norm_ == Norm::linf ? 1.75 : 1.01) * radius * std::sqrt(dot(duals_[axis], duals_[axis]));
      low[axis] = static_cast<std::int32_t>(std::floor(-dot(apart, duals_[axis]) - reach));
      high[axis] = static_cast<std::int32_t>(std::ceil(-dot(apart, duals_[axis]) + reach));
    }
    std::array<std::int32_t, 3> s = {};
    for (s[0] = low[0]; s[0] <= high[0]; ++s[0]) {
      for (s[1] = low[1]; s[1] <= high[1]; ++s[1]) {
        for (s[2] = low[2]; s[2] <= high[2]; ++s[2]) {
          const std::array<std::int32_t, 3> shift = shift_of(s);
          visit(key(apart, shift), shift);
        }
      }
    }
  }

 private:
  using Row = std::array<double, 3>;

  static double dot(const Row& a, const Row& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

  /// `a` less its part along `b`.
  static Row without(Row a, const Row& b) {
    const double share = dot(b, b) == 0 ? 0 : dot(a, b) / dot(b, b);
    for (int c = 0; c < 3; ++c) a[c] -= share * b[c];
    return a;
  }

  std::array<std::int32_t, 3> shift_of(const std::array<std::int32_t, 3>& counts) const {
    const auto along = [&](int a) {
      const auto term = [&](int k) { return std::int64_t{counts[k]} * steps_[k][a]; };
      return static_cast<std::int32_t>(term(0) + term(1) + term(2));
    };
    return {along(0), along(1), along(2)};
  }

  Scalar key(const Row& apart, const std::array<std::int32_t, 3>& shift) const {
    const auto term = [&](int c) {
      const auto step = [&](int axis) {
        return static_cast<Scalar>(shift[axis]) * static_cast<Scalar>(rows_[axis][c]);
      };
      const Scalar difference = static_cast<Scalar>(apart[c]) + ((step(0) + step(1)) + step(2));
      return norm_ == Norm::l2 ? difference * difference : std::abs(difference);
    };
    if (norm_ == Norm::linf) return std::max({term(0), term(1), term(2)});
    return (term(0) + term(1)) + term(2);
  }

  int dimensions_;
  Norm norm_;
  Shifts steps_;
  std::array<Row, 3> rows_ = {};
  std::array<Row, 3> duals_ = {};
};

}  // namespace plesio::test
