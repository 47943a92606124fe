#pragma once

#include <plesio/detail/shapes/determinant.hpp>

namespace plesio::detail::shapes {

/// A sum of angles, as a product of complex numbers and a count of whole turns. That takes one
/// arctangent in all, which is Plesio's own, so that it has the same bits everywhere.
class Turns {
 public:
  /// Adds the angle of (x, y), from -pi to pi. `is_positive` stands for the sign of y.
  PLESIO_INLINE void add(double x, double y, bool is_positive) {
    const double signed_y = is_positive ? absolute(y) : -absolute(y);
    const double next_x = minus(product(x_, x), product(y_, signed_y));
    const double next_y = plus(product(x_, signed_y), product(y_, x));
    const double size = larger(absolute(next_x), absolute(next_y));
    if (size == 0) return;
    const bool was_upper = is_upper();
    x_ = next_x / size;
    y_ = next_y / size;
    if (was_upper == is_positive && is_upper() != is_positive) whole_ += is_positive ? 1 : -1;
  }

  PLESIO_INLINE double value() const {
    constexpr int halvings = 10;
    constexpr double half_turn = 3.141592653589793;
    double x = absolute(x_);
    for (int i = 0; i < halvings; ++i) x = plus(x, std::sqrt(plus(square(x), square(y_))));
    const double slope = absolute(y_) / x;
    const double series = minus(1.0, product(square(slope), minus(1.0 / 3, square(slope) / 5)));
    const double acute = product(product(slope, series), (1 << halvings) / (2 * half_turn));
    const double part = x_ < 0 ? minus(0.5, acute) : acute;
    return plus(static_cast<double>(whole_), is_upper() ? part : -part);
  }

 private:
  /// From 0 up to pi.
  PLESIO_INLINE bool is_upper() const { return y_ > 0 || (y_ == 0 && x_ > 0); }

  double x_ = 1;
  double y_ = 0;
  int32_t whole_ = 0;
};

}  // namespace plesio::detail::shapes
