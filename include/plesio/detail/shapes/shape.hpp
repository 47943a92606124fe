// One shape, as kernels hold it. Missing coordinates are zero. No file here needs a Kokkos header.
#pragma once

#include <plesio/detail/lattice.hpp>
#include <plesio/detail/search/norms.hpp>

namespace plesio::detail::shapes {

enum class Kind { boxes, spheres, segments, triangles, tetrahedra };

/// The corners of a simplex, and zero for the other kinds.
PLESIO_INLINE constexpr int corners_of(Kind kind) {
  return kind < Kind::segments ? 0 : static_cast<int>(kind);
}

/// Those that define a shape: a box has two corners, and a sphere its center and its radius.
PLESIO_INLINE constexpr int vectors_of(Kind kind) {
  return larger(corners_of(kind), 2);
}

static_assert(corners_of(Kind::segments) == 2 && corners_of(Kind::tetrahedra) == 4);

/// `narrow` in float, and `wide` in double.
template <class Scalar>
PLESIO_INLINE constexpr Scalar by_precision(double narrow, double wide) {
  return static_cast<Scalar>(std::is_same_v<Scalar, float> ? narrow : wide);
}

/// Shapes stay within this and queries within twice as much, so that no squared distance overflows.
template <class Scalar>
inline constexpr Scalar farthest = by_precision<Scalar>(0x1p60, 0x1p500);

/// Below this length, squares underflow.
template <class Scalar>
inline constexpr Scalar shortest = by_precision<Scalar>(0x1p-62, 0x1p-510);

/// These two are for filters: within two units in the last place, unless a number is subnormal.
template <class Scalar>
PLESIO_INLINE Scalar rough_root(Scalar x) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::is_same_v<Scalar, float>) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else
#endif
    return std::sqrt(x);
}

template <class Scalar>
PLESIO_INLINE Scalar rough_inverse(Scalar x) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::is_same_v<Scalar, float>) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else
#endif
    return 1 / x;
}

/// It may fuse.
template <class Scalar>
PLESIO_INLINE Scalar rough_dot(const Vector3<Scalar>& u, const Vector3<Scalar>& v) {
  return u.x * v.x + u.y * v.y + u.z * v.z;
}

/// The vector of `component(axis)`.
template <class Component>
PLESIO_INLINE auto by_axis(const Component& component) {
  return Vector3<decltype(component(0))>{component(0), component(1), component(2)};
}

template <class Scalar>
PLESIO_INLINE Vector3<Scalar> cross(const Vector3<Scalar>& u, const Vector3<Scalar>& v) {
  return by_axis([&](int c) {
    return minus(product(u[(c + 1) % 3], v[(c + 2) % 3]), product(u[(c + 2) % 3], v[(c + 1) % 3]));
  });
}

template <class Scalar>
PLESIO_INLINE Scalar largest_component(const Vector3<Scalar>& v) {
  return greater(absolute(v.x), greater(absolute(v.y), absolute(v.z)));
}

template <class Scalar>
PLESIO_INLINE int longest_axis(const Vector3<Scalar>& v) {
  const Scalar most = largest_component(v);
  return absolute(v.x) == most ? 0 : absolute(v.y) == most ? 1 : 2;
}

template <class Scalar>
PLESIO_INLINE bool is_same(const Vector3<Scalar>& u, const Vector3<Scalar>& v) {
  return (u.x == v.x) & (u.y == v.y) & (u.z == v.z);
}

/// By x, then y, then z.
template <class Scalar>
PLESIO_INLINE bool comes_before(const Vector3<Scalar>& u, const Vector3<Scalar>& v) {
  return u.x != v.x ? u.x < v.x : u.y != v.y ? u.y < v.y : u.z < v.z;
}

/// False for NaN.
template <class Scalar>
PLESIO_INLINE bool is_within(const Vector3<Scalar>& v, Scalar limit) {
  return is_at_most(absolute(v.x), limit) & is_at_most(absolute(v.y), limit) &
         is_at_most(absolute(v.z), limit);
}

template <class Scalar>
PLESIO_INLINE Box<Scalar> box_between(const Vector3<Scalar>& low, const Vector3<Scalar>& high) {
  return {{low.x, low.y, low.z}, {high.x, high.y, high.z}, 0};
}

template <class Scalar>
PLESIO_INLINE bool touch(const Box<Scalar>& a, const Box<Scalar>& b) {
  return (a.low[0] <= b.high[0]) & (a.low[1] <= b.high[1]) & (a.low[2] <= b.high[2]) &
         (b.low[0] <= a.high[0]) & (b.low[1] <= a.high[1]) & (b.low[2] <= a.high[2]);
}

/// A box is its low and its high corner, and a point is a box. A sphere is its center, and its
/// radius as the next x. Unused places repeat the first.
template <class Scalar>
struct Shape {
  PLESIO_INLINE static Shape box(const Vector3<Scalar>& low, const Vector3<Scalar>& high) {
    return {Kind::boxes, {low, high, low, low}};
  }

  PLESIO_INLINE static Shape point(const Vector3<Scalar>& p) { return box(p, p); }

  PLESIO_INLINE static Shape sphere(const Vector3<Scalar>& center, Scalar radius) {
    return {Kind::spheres, {center, {radius}, center, center}};
  }

  PLESIO_INLINE int corners() const { return corners_of(kind); }
  PLESIO_INLINE Scalar radius() const { return at[1].x; }

  /// A sphere's has room for the rounding of every test of it.
  PLESIO_INLINE Box<Scalar> bounds() const {
    if (kind == Kind::spheres) {
      constexpr auto margin = by_precision<Scalar>(0x1p-20, 0x1p-40);
      constexpr auto spacing = by_precision<Scalar>(0x1p-22, 0x1p-51);
      const Scalar reach = plus(plus(radius(), product(margin, radius())), shortest<Scalar>);
      const auto room =
          by_axis([&](int c) { return plus(reach, product(spacing, absolute(at[0][c]))); });
      return box_between(minus(at[0], room), plus(at[0], room));
    }
    return box_between(by_axis([&](int c) {
                         return lesser(lesser(at[0][c], at[1][c]), lesser(at[2][c], at[3][c]));
                       }),
                       by_axis([&](int c) {
                         return greater(greater(at[0][c], at[1][c]), greater(at[2][c], at[3][c]));
                       }));
  }

  PLESIO_INLINE Point<Scalar> center() const {
    return kind == Kind::spheres ? Point<Scalar>{at[0].x, at[0].y, at[0].z, 0} : bounds().center();
  }

  PLESIO_INLINE bool is_inverted() const {
    if (kind == Kind::spheres) return radius() < 0;
    return kind == Kind::boxes && (at[1].x < at[0].x || at[1].y < at[0].y || at[1].z < at[0].z);
  }

  PLESIO_INLINE bool is_sound(Scalar limit) const {
    return is_within(at[0], limit) & is_within(at[1], limit) & is_within(at[2], limit) &
           is_within(at[3], limit) & !is_inverted();
  }

  PLESIO_INLINE Shape<double> widened() const {
    return {kind,
            {vector_cast<double>(at[0]), vector_cast<double>(at[1]), vector_cast<double>(at[2]),
             vector_cast<double>(at[3])}};
  }

  Kind kind;
  Vector3<Scalar> at[4];
};

template <class Scalar>
PLESIO_INLINE bool can_answer(const Vector3<Scalar>& point) {
  return is_within(point, 2 * farthest<Scalar>);
}

/// Cuts an infinite box or sphere down to one that meets the same shapes. Returns false for a query
/// that cannot be answered.
template <class Scalar>
PLESIO_INLINE bool trim_query(Shape<Scalar>& query) {
  constexpr Scalar limit = 2 * farthest<Scalar>;
  const auto is_number = [](const Vector3<Scalar>& v) { return is_within(v, infinity<Scalar>); };
  if (query.corners() != 0) return query.is_sound(limit);
  if (!is_number(query.at[0]) || !is_number(query.at[1]) || query.is_inverted()) return false;
  const Vector3<Scalar> low = query.at[0];
  const Vector3<Scalar> high = query.at[1];
  if (query.kind == Kind::spheres) {
    query.at[1].x = smaller(query.radius(), 4 * limit);
    return can_answer(low);
  }
  query = Shape<Scalar>::box(by_axis([&](int c) { return larger(low[c], -limit); }),
                             by_axis([&](int c) { return smaller(high[c], limit); }));
  return !query.is_inverted();
}

}  // namespace plesio::detail::shapes
