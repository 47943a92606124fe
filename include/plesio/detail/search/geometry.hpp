// The first 3 coordinates of points and boxes. Missing ones are zero, which changes no distance.
#pragma once

#include <plesio/detail/lanes/lanes.hpp>

namespace plesio::detail {

/// A row that can be nobody's neighbor has NaN coordinates, which fail every comparison.
template <class Scalar>
struct alignas(16) Point {
  PLESIO_INLINE static Point absent(int32_t index) {
    return {not_a_number<Scalar>, not_a_number<Scalar>, not_a_number<Scalar>, index};
  }

  PLESIO_INLINE bool is_present() const { return is_finite(x); }

  template <class Change>
  PLESIO_INLINE Point map(const Change& change) const {
    return {change(x), change(y), change(z), change(index)};
  }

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

/// One side of a box.
template <class Scalar>
struct alignas(2 * sizeof(Scalar)) Interval {
  Scalar low;
  Scalar high;
};

/// Consecutive boxes, one for each lane. All 32 must be readable.
template <class Scalar>
class BoxColumns {
 public:
  template <class Lanes>
  BoxColumns(const Lanes& lanes, const Box<Scalar>* boxes) {
    static_assert(sizeof(Box<Scalar>) == 8 * sizeof(Scalar));
    lanes.transpose(boxes, words_);
  }

  Box<Scalar> operator[](int lane) const {
    return {{words_[0][lane], words_[1][lane], words_[2][lane]},
            {words_[3][lane], words_[4][lane], words_[5][lane]},
            static_cast<int32_t>(bit_cast<Bits<Scalar>>(words_[6][lane]))};
  }

 private:
  alignas(64) Scalar words_[8][lane_count];
};

/// The same for points.
template <class Scalar>
class LeafColumns {
 public:
  template <class Lanes>
  LeafColumns(const Lanes& lanes, const Point<Scalar>* points) {
    lanes.transpose(points, words_);
  }

  Point<Scalar> operator[](int lane) const {
    return {words_[0][lane], words_[1][lane], words_[2][lane],
            static_cast<int32_t>(bit_cast<Bits<Scalar>>(words_[3][lane]))};
  }

 private:
  alignas(64) Scalar words_[4][lane_count];
};

/// Lanes in a CPU's vector registers, for which loading everything is cheaper than choosing.
template <class Lanes>
concept Transposes = requires(const Lanes& lanes, float (&columns)[8][lane_count]) {
  lanes.transpose(nullptr, columns);
};

/// 32 consecutive points or boxes, to be indexed by lane.
template <LaneModel Lanes, template <class> class Shape, class Scalar>
PLESIO_INLINE auto one_for_each_lane(const Lanes& lanes, const Shape<Scalar>* shapes) {
  if constexpr (Transposes<Lanes>) {
    using Columns = std::conditional_t<std::is_same_v<Shape<Scalar>, Box<Scalar>>,
                                       BoxColumns<Scalar>, LeafColumns<Scalar>>;
    return Columns(lanes, shapes);
  } else if constexpr (Lanes::held == 1) {
    return per_lane(lanes, [&](int lane) { return shapes[lane]; });
  } else {
    return shapes;
  }
}

/// The box around `box(lane)` of all lanes.
template <LaneModel Lanes, class Boxes>
PLESIO_INLINE auto join_boxes(const Lanes& lanes, const Boxes& box) {
  decltype(box(0)) all;
  if constexpr (Lanes::is_serial && !Transposes<Lanes>) {
    all = box(0);
    lanes.each([&](int lane) { all = all.join(all, box(lane)); });
  } else {
    const auto own = per_lane(lanes, box);
    PLESIO_UNROLL
    for (int c = 0; c < 3; ++c) {
      all.low[c] = lanes.min([&](int lane) { return own[lane].low[c]; });
      all.high[c] = lanes.max([&](int lane) { return own[lane].high[c]; });
    }
    all.least_index = lanes.min([&](int lane) { return own[lane].least_index; });
  }
  return all;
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

}  // namespace plesio::detail
