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
    Tally tally;
    if (cloud.size > 1) weigh<1>(cloud, 0, tally);
    for (uint32_t first = 1; first < most_samples && cloud.size > 1 && tally.lead <= 0;
         first += together)
      weigh<together>(cloud, first, tally);
    return tally.lead < 0 ? tally.verdict : Verdict{};
  }

 private:
  static constexpr uint32_t most_samples = 33;
  static constexpr int together = 4;  // So that their loads overlap.

  struct Tally {
    int lead = 0;
    Verdict verdict;
  };

  /// Three points. A span is half the largest difference in a coordinate between two of them.
  struct Triple {
    Coordinates<Scalar> rows[3];
    Scalar spans[3];
    Scalar zeros[3];  // NaN for a pair that is not finite.
  };

  template <int Count>
  PLESIO_INLINE void weigh(const Cloud<Scalar>& cloud, uint32_t first, Tally& tally) const {
    Triple triples[Count] = {};
    PLESIO_UNROLL
    for (int i = 0; i < 3 * Count; ++i) {
      const uint64_t fraction = golden_fraction(3 * first + i);
      triples[i / 3].rows[i % 3] = cloud[static_cast<int64_t>(fraction * cloud.size >> 32)];
    }
    for (int32_t c = 0; c < cloud.dimensions; ++c) {
      PLESIO_UNROLL
      for (int i = 0; i < 3 * Count; ++i) {
        Triple& triple = triples[i / 3];
        const Scalar span = std::fabs(triple.rows[i % 3][c] / 2 - triple.rows[(i + 1) % 3][c] / 2);
        triple.spans[i % 3] = larger(triple.spans[i % 3], span);
        triple.zeros[i % 3] += 0 * span;
      }
    }
    PLESIO_UNROLL
    for (const Triple& triple : triples) {
      if (tally.lead <= 0) count(triple, tally);
    }
  }

  /// By its pairs of finite points that do not coincide.
  PLESIO_INLINE void count(const Triple& triple, Tally& tally) const {
    int pairs = 0;
    Scalar closest = largest<Scalar>;
    PLESIO_UNROLL
    for (int i = 0; i < 3; ++i) {
      if (triple.zeros[i] != 0 || triple.spans[i] == 0) continue;
      ++pairs;
      closest = smaller(closest, 2 * triple.spans[i]);
    }
    if (pairs == 0 || (closest > most_ && pairs < 3)) return;
    if (closest >= least_ && closest <= most_) {
      ++tally.lead;
    } else {
      tally = {tally.lead - 1, {closest > most_ ? too_wide : too_narrow, closest}};
    }
  }

  Scalar least_ = 0;
  Scalar most_ = infinity<Scalar>;
};

}  // namespace plesio::detail
