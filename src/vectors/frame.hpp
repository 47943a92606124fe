// Fits the frame of a sketch to the data. Every frame gives the exact answer, and a good one a
// tight filter. Medians of a sample keep a few huge vectors from spoiling it for the rest. Each
// cloud of a batch has a frame of its own, from a smaller sample.
#pragma once

#include <cmath>

#include "runtime/scratch.hpp"
#include "vectors/sketch.hpp"

namespace plesio::detail::vectors {

inline constexpr int frame_samples = 31;
inline constexpr int cloud_frame_samples = 7;

/// Whether `value(i)` is the median of the sampled values that `counts` accepts.
template <int Samples, class Values, class Counts>
PLESIO_INLINE bool is_median(int i, const Values& value, const Counts& counts) {
  const auto mine = value(i);
  int total = 0;
  int before = 0;
  PLESIO_UNROLL
  for (int j = 0; j < Samples; ++j) {
    const auto other = value(j);
    if (!counts(other)) continue;
    ++total;
    if (other < mine || (other == mine && j < i)) ++before;
  }
  return total == 0 ? i == 0 : counts(mine) && before == (total - 1) / 2;
}

template <class Value, int Samples = frame_samples>
struct FrameSample {
  using Scalar = Widened<Value>;

  /// The sample of one cloud.
  PLESIO_INLINE FrameSample of(int64_t cloud) const {
    return {rows, squared_norms, frame + cloud * (rows.columns + 1), spreads + cloud * Samples,
            segments == nullptr ? nullptr : segments + cloud};
  }

  PLESIO_INLINE Scalar operator()(int i, int64_t c) const {
    const RowRange own =
        segments != nullptr ? segments->rows : RowRange{0, static_cast<int32_t>(rows.rows)};
    const int64_t row =
        smaller(own.begin + int64_t{2 * i + 1} * own.size() / (2 * Samples), rows.rows - 1);
    const Scalar value = widen(rows.at<const Value>(row, c));
    return squared_norms != nullptr ? value / std::sqrt(squared_norms[row]) : value;
  }

  Matrix rows;
  const float* squared_norms;
  Scalar* frame;
  double* spreads;  // [cloud][Samples]
  const Segment* segments = nullptr;
};

template <class Value, int Samples>
struct FitCenter {
  PLESIO_INLINE void operator()(int64_t item) const {
    const int64_t columns = all.rows.columns;
    const auto sample = all.of(item / columns / Samples);
    const auto i = static_cast<int>(item / columns % Samples);
    const int64_t c = item % columns;
    const auto value = [&](int j) { return sample(j, c); };
    const auto counts = [](Widened<Value> x) { return is_finite(x); };
    if (is_median<Samples>(i, value, counts)) sample.frame[c] = counts(value(i)) ? value(i) : 0;
  }

  FrameSample<Value, Samples> all;
};

template <class Value, int Samples>
struct MeasureSpreads {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t item) const {
    const auto sample = all.of(item / Samples);
    const auto i = static_cast<int>(item % Samples);
    const double length = lanes.sum(sample.rows.columns, [&](int64_t c) {
      return square(static_cast<double>(sample(i, c)) - sample.frame[c]);
    });
    if (lanes.leads()) sample.spreads[i] = std::sqrt(length);
  }

  FrameSample<Value, Samples> all;
};

template <class Value, int Samples>
struct FitScale {
  PLESIO_INLINE void operator()(int64_t item) const {
    constexpr int most_doublings = std::is_same_v<Value, double> ? 400 : 100;
    const auto sample = all.of(item / Samples);
    const auto i = static_cast<int>(item % Samples);
    const auto value = [&](int j) { return sample.spreads[j]; };
    const auto counts = [](double spread) { return spread > 0 && is_finite(spread); };
    if (!is_median<Samples>(i, value, counts)) return;
    int exponent = 0;
    if (counts(value(i))) std::frexp(value(i) / typical_norm, &exponent);
    sample.frame[sample.rows.columns] = static_cast<Widened<Value>>(
        std::ldexp(1.0, clamp(-exponent, -most_doublings, +most_doublings)));
  }

  FrameSample<Value, Samples> all;
};

/// There must be at least one row.
template <class AnyDevice, class Value, int Samples>
void fit_frame(const AnyDevice& device, const FrameSample<Value, Samples>& sample,
               int64_t clouds = 1) {
  const int64_t samples = clouds * Samples;
  device.for_each("plesio::fit_center", samples * sample.rows.columns,
                  FitCenter<Value, Samples>{sample});
  for_each_row(device, "plesio::measure_spreads", samples, MeasureSpreads<Value, Samples>{sample});
  device.for_each("plesio::fit_scale", samples, FitScale<Value, Samples>{sample});
}

}  // namespace plesio::detail::vectors
