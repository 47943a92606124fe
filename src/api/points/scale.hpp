// Whether the squares of a cloud's distances fit its precision. If they do not, every pair
// overflows or ties at zero, and no answer means anything.
#pragma once

#include <cmath>

#include <plesio/detail/search/clouds.hpp>
#include "runtime/faults.hpp"

namespace plesio::detail {

/// It samples three points at a time and looks at their closest pair, on which neither an outlier,
/// nor padding with one huge value, nor a second far cluster has any effect.
template <class Scalar>
class ScaleCheck {
 public:
  struct Verdict {
    int32_t fault = 0;
    Scalar scale = 0;  // Of the pair that decided.
  };

  ScaleCheck() = default;

  /// Sampled points are farther apart than neighbors and nearer than the farthest pair, so both
  /// limits keep a margin. The lower one grows as the spacing on a surface falls.
  explicit ScaleCheck(const CloudShape& shape) {
    using Limits = std::numeric_limits<Scalar>;
    const double points = larger(shape.likely_size, 1);
    const double spacings = smaller(shape.dimensions == 1 ? points : std::sqrt(points), 0x1p19);
    least_ = static_cast<Scalar>(std::sqrt(Limits::min()) * 16 * spacings);
    most_ = static_cast<Scalar>(std::sqrt(Limits::max() / larger(shape.dimensions, 1)) / 16);
  }

  /// A cloud passes once most samples so far are in range, which is nearly always at the first.
  PLESIO_INLINE Verdict operator()(const Cloud<Scalar>& cloud) const {
    Verdict verdict;
    int lead = 0;
    for (uint32_t sample = 0; sample < most_samples && cloud.size > 1 && lead <= 0; ++sample) {
      const Triple triple = measure(cloud, sample);
      if (triple.pairs == 0 || (triple.closest > most_ && triple.pairs < 3)) continue;
      if (triple.closest >= least_ && triple.closest <= most_) {
        ++lead;
      } else {
        --lead;
        verdict = {triple.closest > most_ ? too_wide : too_narrow, triple.closest};
      }
    }
    return lead < 0 ? verdict : Verdict{};
  }

 private:
  static constexpr uint32_t most_samples = 32;

  /// The pairs of finite points that do not coincide, by their largest difference in a coordinate.
  struct Triple {
    int pairs;
    Scalar closest;
  };

  PLESIO_INLINE static Triple measure(const Cloud<Scalar>& cloud, uint32_t sample) {
    const auto row = [&](uint32_t i) {
      const uint64_t fraction = golden_fraction(3 * sample + i);
      return cloud[static_cast<int64_t>(fraction * cloud.size >> 32)];
    };
    const Coordinates<Scalar> rows[3] = {row(0), row(1), row(2)};
    Scalar spans[3] = {};
    Scalar zeros[3] = {};  // NaN for a pair that is not finite.
    for (int32_t c = 0; c < cloud.dimensions; ++c) {
      const Scalar halves[3] = {rows[0][c] / 2, rows[1][c] / 2, rows[2][c] / 2};
      for (int i = 0; i < 3; ++i) {
        const Scalar span = std::fabs(halves[i] - halves[(i + 1) % 3]);
        spans[i] = larger(spans[i], span);
        zeros[i] += 0 * span;
      }
    }
    Triple triple{0, largest<Scalar>};
    for (int i = 0; i < 3; ++i) {
      if (zeros[i] != 0 || spans[i] == 0) continue;
      triple = {triple.pairs + 1, smaller(triple.closest, 2 * spans[i])};
    }
    return triple;
  }

  Scalar least_ = 0;
  Scalar most_ = infinity<Scalar>;
};

}  // namespace plesio::detail
