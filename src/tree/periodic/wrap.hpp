// Prepares the points of a periodic index for their tree.
#pragma once

#include <plesio/detail/search/metric.hpp>
#include <plesio/detail/search/periodicity.hpp>
#include <plesio/periodic_box.hpp>

namespace plesio::detail {

template <class Scalar>
struct BoundWindow {
  using Value = Window;

  PLESIO_INLINE static Value identity() { return Window::empty(); }
  PLESIO_INLINE static Value join(const Value& a, const Value& b) { return Window::join(a, b); }
  PLESIO_INLINE Value operator()(int64_t row) const {
    return periodicity.window_of(clouds.point(static_cast<int32_t>(row)));
  }

  Clouds<Scalar> clouds;
  Periodicity<Scalar> periodicity;
};

/// Writes the points that the tree is to hold, as packed rows of 3.
template <class Scalar>
struct WrapPoints {
  PLESIO_INLINE void operator()(int64_t row) const {
    const Point<Scalar> p = clouds.point(static_cast<int32_t>(row));
    Vector3<Scalar> position = position_of(p);
    if (p.is_present() && periodicity.wraps()) {
      position = minus(position, periodicity.steps.translation(periodicity.cell_of(p)));
    }
    for (int c = 0; c < 3; ++c) wrapped[3 * row + c] = position[c];
  }

  Clouds<Scalar> clouds;
  Periodicity<Scalar> periodicity;
  Scalar* wrapped;
};

/// Fills the window, and returns the clouds to build the tree from.
template <class Device, class Scalar>
Clouds<Scalar> wrap_points(const Device& device, const Clouds<Scalar>& clouds,
                           const Periodicity<Scalar>& periodicity, Scalar* wrapped, void* spare) {
  device.reduce("plesio::bound_window", clouds.rows, BoundWindow<Scalar>{clouds, periodicity},
                periodicity.window, spare);
  device.for_each("plesio::wrap_points", clouds.rows,
                  WrapPoints<Scalar>{clouds, periodicity, wrapped});
  return {clouds, wrapped, int64_t{3} * clouds.cloud_rows, 3, 1, clouds.spans};
}

template <class Scalar>
PointMetric<Scalar> metric_of(const PeriodicBox& box, int32_t dimensions) {
  PointMetric<Scalar> metric;
  metric.dimensions = dimensions;
  for (size_t c = 0; c < box.lengths.size(); ++c) {
    metric.periods[c] = static_cast<Scalar>(box.lengths[c]);
    metric.wraps |= is_finite(box.lengths[c]);
  }
  return metric;
}

template <class Scalar>
struct ReduceCoordinates {
  PLESIO_INLINE void operator()(int64_t item) const {
    values[item] = metric.reduced(static_cast<int>(item % metric.dimensions), values[item]);
  }

  PointMetric<Scalar> metric;
  Scalar* values;
};

/// Moves packed rows of the library's own into a PeriodicBox, if there is one.
template <class Device, class Scalar>
void move_into_box(const Device& device, const Clouds<Scalar>& clouds,
                   const PointMetric<Scalar>& metric) {
  if (!metric.wraps) return;
  device.for_each("plesio::move_into_box", int64_t{clouds.rows} * clouds.dimensions,
                  ReduceCoordinates<Scalar>{metric, const_cast<Scalar*>(clouds.data)});
}

}  // namespace plesio::detail
