// Points and boxes in up to 3 dimensions. Missing coordinates are zero, which changes no distance.
#pragma once

#include "core/numeric.hpp"

namespace plesio::detail {

/// A row that can be nobody's neighbor has NaN coordinates, which fail every comparison.
template <class Scalar>
struct alignas(16) Point {
  PLESIO_INLINE static Point absent(int32_t index) {
    return {not_a_number<Scalar>, not_a_number<Scalar>, not_a_number<Scalar>, index};
  }

  PLESIO_INLINE bool is_present() const { return is_finite(x); }

  Scalar x, y, z;
  int32_t index;  // In its cloud.
};

template <class Scalar>
struct alignas(16) Box {
  PLESIO_INLINE static Box empty() {
    constexpr Scalar far = infinity<Scalar>;
    return {{far, far, far}, {-far, -far, -far}, largest<int32_t>};
  }

  PLESIO_INLINE static Box around(const Point<Scalar>& p) {
    return p.is_present() ? Box{{p.x, p.y, p.z}, {p.x, p.y, p.z}, p.index} : empty();
  }

  PLESIO_INLINE static Box join(Box a, const Box& b) {
    for (int c = 0; c < 3; ++c) {
      a.low[c] = smaller(a.low[c], b.low[c]);
      a.high[c] = larger(a.high[c], b.high[c]);
    }
    a.least_index = smaller(a.least_index, b.least_index);
    return a;
  }

  PLESIO_INLINE Point<Scalar> center() const {
    return {low[0] / 2 + high[0] / 2, low[1] / 2 + high[1] / 2, low[2] / 2 + high[2] / 2, 0};
  }

  Scalar low[3];
  Scalar high[3];
  int32_t least_index;  // Prunes ties, and turns "first in index order" into a nearest search.
};

template <class Scalar>
PLESIO_INLINE Scalar squared_distance(const Point<Scalar>& a, const Point<Scalar>& b) {
  return squared_norm(a.x - b.x, a.y - b.y, a.z - b.z);
}

/// The distance between two intervals.
template <class Scalar>
PLESIO_INLINE Scalar gap(Scalar low_a, Scalar high_a, Scalar low_b, Scalar high_b) {
#if defined(__CUDA_ARCH__)
#if __CUDA_ARCH__ >= 900
  // Floats that are not negative order as their bits.
  if constexpr (std::is_same_v<Scalar, float>) {
    return __int_as_float(
        __vimax_s32_relu(__float_as_int(low_a - high_b), __float_as_int(low_b - high_a)));
  }
#endif
  return fmax(fmax(low_a - high_b, low_b - high_a), Scalar{0});
#else
  // Comparing floats with zero would become a branch, and keep a loop from being vectorized.
  using Signed = std::make_signed_t<Bits<Scalar>>;
  const auto bits = bit_cast<Signed>(larger(low_a - high_b, low_b - high_a));
  return bit_cast<Scalar>(bits & ~(bits >> (8 * sizeof(Scalar) - 1)));
#endif
}

// Rounding is monotonic, so a box distance computed with the point formula never exceeds the
// distance to a point inside the box. Pruning therefore needs no epsilon.
template <class Scalar>
PLESIO_INLINE Scalar squared_distance(const Box<Scalar>& a, const Box<Scalar>& b) {
  return squared_norm(gap(a.low[0], a.high[0], b.low[0], b.high[0]),
                      gap(a.low[1], a.high[1], b.low[1], b.high[1]),
                      gap(a.low[2], a.high[2], b.low[2], b.high[2]));
}

template <class Scalar>
PLESIO_INLINE Scalar squared_distance(const Box<Scalar>& box, const Point<Scalar>& p) {
  return squared_norm(gap(box.low[0], box.high[0], p.x, p.x),
                      gap(box.low[1], box.high[1], p.y, p.y),
                      gap(box.low[2], box.high[2], p.z, p.z));
}

}  // namespace plesio::detail
