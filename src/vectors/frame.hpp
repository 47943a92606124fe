// Fits the frame of a sketch to the data. Every frame gives the exact answer, and a good one a
// tight filter. Medians of a sample keep a few huge vectors from spoiling it for the rest.
#pragma once

#include <cmath>

#include "runtime/scratch.hpp"
#include "vectors/sketch.hpp"

namespace plesio::detail::vectors {

inline constexpr int frame_samples = 31;

/// Whether `value(i)` is the median of the sampled values that `counts` accepts.
template <class Values, class Counts>
PLESIO_INLINE bool is_median(int i, const Values& value, const Counts& counts) {
  const auto mine = value(i);
  int total = 0;
  int before = 0;
  PLESIO_UNROLL
  for (int j = 0; j < frame_samples; ++j) {
    const auto other = value(j);
    if (!counts(other)) continue;
    ++total;
    if (other < mine || (other == mine && j < i)) ++before;
  }
  return total == 0 ? i == 0 : counts(mine) && before == (total - 1) / 2;
}

template <class Value>
struct FrameSample {
  using Scalar = Widened<Value>;

  PLESIO_INLINE Scalar operator()(int i, int64_t c) const {
    const int64_t row = (2 * i + 1) * rows.rows / (2 * frame_samples);
    const Scalar value = widen(rows.at<const Value>(row, c));
    return squared_norms != nullptr ? value / std::sqrt(squared_norms[row]) : value;
  }

  Matrix rows;
  const float* squared_norms;
  Scalar* frame;
  double* spreads;  // [frame_samples]
};

template <class Value>
struct FitCenter {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto i = static_cast<int>(item / sample.rows.columns);
    const int64_t c = item % sample.rows.columns;
    const auto value = [&](int j) { return sample(j, c); };
    const auto counts = [](Widened<Value> x) { return is_finite(x); };
    if (is_median(i, value, counts)) sample.frame[c] = counts(value(i)) ? value(i) : 0;
  }

  FrameSample<Value> sample;
};

template <class Value>
struct MeasureSpreads {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t i) const {
    const double length = lanes.sum(sample.rows.columns, [&](int64_t c) {
      return square(static_cast<double>(sample(static_cast<int>(i), c)) - sample.frame[c]);
    });
    if (lanes.leads()) sample.spreads[i] = std::sqrt(length);
  }

  FrameSample<Value> sample;
};

template <class Value>
struct FitScale {
  PLESIO_INLINE void operator()(int64_t item) const {
    constexpr int most_doublings = std::is_same_v<Value, double> ? 400 : 100;
    const auto i = static_cast<int>(item);
    const auto value = [&](int j) { return sample.spreads[j]; };
    const auto counts = [](double spread) { return spread > 0 && is_finite(spread); };
    if (!is_median(i, value, counts)) return;
    int exponent = 0;
    if (counts(value(i))) std::frexp(value(i) / typical_norm, &exponent);
    sample.frame[sample.rows.columns] = static_cast<Widened<Value>>(
        std::ldexp(1.0, clamp(-exponent, -most_doublings, +most_doublings)));
  }

  FrameSample<Value> sample;
};

/// There must be at least one row.
template <class AnyDevice, class Value>
void fit_frame(const AnyDevice& device, const FrameSample<Value>& sample) {
  device.for_each("plesio::fit_center", frame_samples * sample.rows.columns,
                  FitCenter<Value>{sample});
  for_each_row(device, "plesio::measure_spreads", frame_samples, MeasureSpreads<Value>{sample});
  device.for_each("plesio::fit_scale", frame_samples, FitScale<Value>{sample});
}

}  // namespace plesio::detail::vectors
