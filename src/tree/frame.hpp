// The box that the curve's cells tile. A few far outliers would crowd all other points into one
// cell, so it leaves out what lies far from a sample of the points.
#pragma once

#include <plesio/detail/search/clouds.hpp>

namespace plesio::detail {

template <class Scalar>
struct JoinsBoxes {
  using Value = Box<Scalar>;

  PLESIO_INLINE static Value identity() { return Value::empty(); }
  PLESIO_INLINE static Value join(const Value& a, const Value& b) { return Value::join(a, b); }
};

template <class Scalar>
struct BoundSample : JoinsBoxes<Scalar> {
  static constexpr int size = 256;

  PLESIO_INLINE Box<Scalar> operator()(int64_t item) const {
    const uint64_t fraction = golden_fraction(static_cast<uint32_t>(item));
    return Box<Scalar>::around(clouds.point(static_cast<int32_t>(fraction * clouds.rows >> 32)));
  }

  Clouds<Scalar> clouds;
};

template <class Scalar>
struct BoundPoints : JoinsBoxes<Scalar> {
  static constexpr int most_sides_away = 16;

  PLESIO_INLINE Box<Scalar> operator()(int64_t row) const {
    const Point<Scalar> p = clouds.point(static_cast<int32_t>(row));
    return sample != nullptr && is_far(p, *sample) ? Box<Scalar>::empty() : Box<Scalar>::around(p);
  }

  PLESIO_INLINE static bool is_far(const Point<Scalar>& p, const Box<Scalar> box) {
    Scalar side = 0;
    for (int c = 0; c < 3; ++c) side = larger(side, box.high[c] - box.low[c]);
    return side > 0 && squared_distance(box, p) > square(most_sides_away * side);
  }

  Clouds<Scalar> clouds;
  const Box<Scalar>* sample = nullptr;
};

template <class Device, class Scalar>
void fit_frame(const Device& device, const Clouds<Scalar>& clouds, Box<Scalar>* frame,
               Box<Scalar>* sample, void* spare) {
  // With fewer, ordering a crowded cell costs little beside the launch that a sample takes.
  constexpr int32_t fewest_sampled = 1 << 15;
  BoundPoints<Scalar> bound{{}, clouds};
  if (clouds.cloud_rows >= fewest_sampled) {
    device.reduce("plesio::bound_sample", BoundSample<Scalar>::size,
                  BoundSample<Scalar>{{}, clouds}, sample, spare);
    bound.sample = sample;
  }
  device.reduce("plesio::bound_points", clouds.rows, bound, frame, spare);
}

}  // namespace plesio::detail
