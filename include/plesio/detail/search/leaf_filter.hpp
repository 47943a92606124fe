// Finds which of 32 points may be within the bound of each query of a packet. Whoever takes these
// hits measures them again, unless the norm is `Exactly` one.
#pragma once

#include <plesio/detail/search/norms.hpp>
#include <plesio/detail/search/tree.hpp>

namespace plesio::detail {

/// Some of 32 consecutive points: bit j of `mask` is the point at `base + j`.
struct alignas(8) Hits {
  int32_t base;
  uint32_t mask;
};

template <class Scalar>
struct alignas(16) Ball {
  Scalar x, y, z;
  Scalar bound;  // Already `widened`, if the norm is rough.
};

/// Makes a filter use the contract's own formula, which takes two more instructions.
template <class N>
struct Exactly : N {};

template <class N>
inline constexpr bool is_exact = false;

template <class N>
inline constexpr bool is_exact<Exactly<N>> = true;

template <class N, class Scalar>
PLESIO_INLINE bool may_hold(const Ball<Scalar>& ball, Scalar x, Scalar y, Scalar z) {
  if constexpr (is_exact<N>) {
    return length_in<N>(minus(ball.x, x), minus(ball.y, y), minus(ball.z, z)) <= ball.bound;
  } else {
    return rough_length_in<N>(ball.x - x, ball.y - y, ball.z - z) <= ball.bound;
  }
}

template <class Scalar>
PLESIO_INLINE Ball<Scalar> ball_around(const Point<Scalar>& center, Scalar bound) {
  return {center.x, center.y, center.z, widened(bound)};
}

/// Points in scratch memory, as one row per coordinate. Rows are aligned to 16 bytes.
template <class Scalar>
struct PointRows {
  /// Bit j says whether point j may be in the ball.
  template <class N, int Count = fanout>
  PLESIO_INLINE uint32_t filter(const Ball<Scalar>& ball) const {
#if defined(PLESIO_DEVICE_PASS)
    constexpr int width = 16 / sizeof(Scalar);
    struct alignas(16) Vector {
      Scalar at[width];
    };
    uint32_t mask = 0;
    PLESIO_UNROLL
    for (int j = Count / width - 1; j >= 0; --j) {
      const Vector xs = reinterpret_cast<const Vector*>(x)[j];
      const Vector ys = reinterpret_cast<const Vector*>(y)[j];
      const Vector zs = reinterpret_cast<const Vector*>(z)[j];
      PLESIO_UNROLL
      for (int i = width - 1; i >= 0; --i) {
        if constexpr (is_exact<N>) {
          mask = 2 * mask + static_cast<uint32_t>(may_hold<N>(ball, xs.at[i], ys.at[i], zs.at[i]));
        } else {
          mask = append_sign(mask, rough_length_in<N>(ball.x - xs.at[i], ball.y - ys.at[i],
                                                      ball.z - zs.at[i], -ball.bound));
        }
      }
    }
    return mask;
#else
    return mask_where<Count>([&](int j) { return passes<N>(ball, j); });
#endif
  }

  template <class N>
  PLESIO_INLINE bool passes(const Ball<Scalar>& ball, int j) const {
    return may_hold<N>(ball, x[j], y[j], z[j]);
  }

  const Scalar* x;
  const Scalar* y;
  const Scalar* z;
};

/// It lives in scratch memory.
///
/// Most leaves are reached by only a few queries of a packet. So on a GPU the lanes swap roles:
/// they hold the leaf's points, and the queries that reach it pass by.
template <LaneModel Lanes, class Scalar, class N = L2>
class LeafFilter {
 public:
  using Masks = PerLane<Lanes, uint32_t>;

  /// Point j of the leaf is `point(j)`. Lanes outside `reaching` get an empty mask.
  template <class Points, class Balls>
  PLESIO_INLINE Masks operator()(const Lanes& lanes, const Points& point, const Balls& ball,
                                 uint32_t reaching) {
    if constexpr (Lanes::is_serial) {
      stage(lanes, point);
      Masks found = {};
      each_in(lanes, reaching, [&](int lane) {
        const Ball<Scalar> own = ball(lane);
        found[lane] = lanes.vote([&](int j) { return rows(0).template passes<N>(own, j); });
      });
      return found;
    } else {
      each_in(lanes, reaching, [&](int lane) { balls_[rank_in(reaching, lane)] = ball(lane); });
      // The last round may run on into stale balls, whose masks nobody reads.
      if constexpr (Lanes::has_cheap_votes) {
        filter_by_votes(lanes, point, bit_count(reaching));
      } else {
        filter_in_quarters(lanes, point, bit_count(reaching));
      }
      lanes.sync();
      return per_lane(lanes, [&](int lane) {
        return has_lane(reaching, lane) ? masks_[rank_in(reaching, lane)] : 0U;
      });
    }
  }

  /// For each lane, at least the distance from `query(lane)` to the nearest point of the leaf.
  template <class Points, class Queries>
  PLESIO_INLINE PerLane<Lanes, Scalar> bounds_on_nearest(const Lanes& lanes, const Points& point,
                                                         const Queries& query) {
    lanes.each([&](int lane) { balls_[lane] = ball_around(point(lane), Scalar{0}); });
    lanes.sync();
    const auto bounds = per_lane(lanes, [&](int lane) {
      const Point<Scalar> own = query(lane);
      Scalar least = infinity<Scalar>;
      PLESIO_UNROLL_BY(8)
      for (const Ball<Scalar> p : balls_) {
        least = std::fmin(least, rough_length_in<N>(p.x - own.x, p.y - own.y, p.z - own.z));
      }
      return widened(least);
    });
    lanes.sync();
    return bounds;
  }

 private:
  /// Each lane holds one point, and a vote gives a query's mask.
  template <class Points>
  PLESIO_INLINE void filter_by_votes(const Lanes& lanes, const Points& point, int count) {
    constexpr int round = 4;
    struct alignas(16) Found {
      uint32_t masks[round];
    };
    lanes.sync();
    PLESIO_UNROLL_BY(1)
    for (int first = 0; first < count; first += round) {
      Found found;
      PLESIO_UNROLL
      for (int i = 0; i < round; ++i) {
        const Ball<Scalar> ball = balls_[first + i];
        found.masks[i] = lanes.vote([&](int lane) {
          const Point<Scalar> p = point(lane);
          return may_hold<N>(ball, p.x, p.y, p.z);
        });
      }
      on_lane(lanes, 0, [&] { *reinterpret_cast<Found*>(masks_ + first) = found; });
    }
  }

  /// Four lanes share a query. Each tests eight points, and writes one byte of its mask.
  template <class Points>
  PLESIO_INLINE void filter_in_quarters(const Lanes& lanes, const Points& point, int count) {
    stage(lanes, point);
    lanes.each([&](int lane) {
      const PointRows<Scalar> quarter = rows(lane % 4 * 8);
      PLESIO_UNROLL_BY(1)
      for (int first = 0; first < count; first += lane_count / 4) {
        reinterpret_cast<unsigned char*>(masks_ + first)[lane] =
            static_cast<unsigned char>(quarter.template filter<N, 8>(balls_[first + lane / 4]));
      }
    });
  }

  template <class Points>
  PLESIO_INLINE void stage(const Lanes& lanes, const Points& point) {
    lanes.each([&](int lane) {
      const Point<Scalar> p = point(lane);
      staged_[0][lane] = p.x;
      staged_[1][lane] = p.y;
      staged_[2][lane] = p.z;
    });
    lanes.sync();
  }

  PLESIO_INLINE PointRows<Scalar> rows(int first) const {
    return {staged_[0] + first, staged_[1] + first, staged_[2] + first};
  }

  Ball<Scalar> balls_[lane_count];
  alignas(16) uint32_t masks_[lane_count];
  alignas(16) Scalar staged_[3][Lanes::has_cheap_votes ? 1 : lane_count];
};

/// `hits` without the points of other clouds, which a leaf at either end of a cloud also holds.
template <LaneModel Lanes>
PLESIO_INLINE void keep_within(const Lanes& lanes, PerLane<Lanes, uint32_t>& hits, int32_t base,
                               int32_t first, int32_t last) {
  if (base >= first && last - base >= fanout - 1) return;
  lanes.each([&](int lane) { hits[lane] &= positions_within(base, first, last); });
}

}  // namespace plesio::detail
