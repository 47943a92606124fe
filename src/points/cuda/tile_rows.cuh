#pragma once

#include "points/tree.hpp"

namespace plesio::detail {

/// 32 points in shared memory, as one aligned row per coordinate, and a cheap filter over them.
///
/// Fused arithmetic takes a quarter fewer instructions than the contract's. The two differ by less
/// than 7 roundings of the distance, plus underflows, so a bound that is widened loses nothing.
template <class Scalar>
struct TileRows {
  /// The points that may be within `bound`; the highest bit is the first point.
  __device__ __forceinline__ uint32_t filter(const Point<Scalar>& query, Scalar bound) const {
    uint32_t mask = 0;
    each_distance(query, -widened(bound), [&](Scalar excess) {
      mask = __funnelshift_l(high_word(excess), mask, 1);  // Shifts the sign in.
    });
    return mask;
  }

  /// At least the exact squared distance to the nearest point.
  __device__ __forceinline__ Scalar bound_on_nearest(const Point<Scalar>& query) const {
    Scalar least = infinity<Scalar>;
    each_distance(query, 0, [&](Scalar distance) { least = fmin(least, distance); });
    return widened(least);
  }

  __device__ __forceinline__ static Scalar widened(Scalar distance) {
    constexpr bool is_float = std::is_same_v<Scalar, float>;
    constexpr Scalar eight_roundings = is_float ? 0x1p-21 : 0x1p-50;
    constexpr Scalar least_normal = is_float ? 0x1p-126 : 0x1p-1022;
    return fma(distance, 1 + eight_roundings, least_normal);
  }

  /// Calls `visit(start + squared distance)` for each point in turn.
  template <class Visit>
  __device__ __forceinline__ void each_distance(const Point<Scalar>& query, Scalar start,
                                                const Visit& visit) const {
    constexpr int width = 16 / sizeof(Scalar);
    struct alignas(16) Vector {
      Scalar at[width];
    };
#pragma unroll
    for (int j = 0; j < fanout / width; ++j) {
      const Vector xs = reinterpret_cast<const Vector*>(x)[j];
      const Vector ys = reinterpret_cast<const Vector*>(y)[j];
      const Vector zs = reinterpret_cast<const Vector*>(z)[j];
#pragma unroll
      for (int i = 0; i < width; ++i) {
        const Scalar dx = query.x - xs.at[i];
        const Scalar dy = query.y - ys.at[i];
        const Scalar dz = query.z - zs.at[i];
        visit(fma(dz, dz, fma(dy, dy, fma(dx, dx, start))));
      }
    }
  }

  const Scalar* x;
  const Scalar* y;
  const Scalar* z;
};

}  // namespace plesio::detail
