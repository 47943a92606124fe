// A norm is a small type. Distances are the sum of its terms, in the contract's order.
#pragma once

#include <cmath>

#include <plesio/detail/search/geometry.hpp>
#include <plesio/options.hpp>

namespace plesio::detail {

/// Its distances are squared.
struct L2 {
  /// What one coordinate adds to a distance.
  template <class Scalar>
  PLESIO_INLINE static Scalar term(Scalar difference) {
    return square(difference);
  }

  /// `sum + term(difference)` for a filter, which may round otherwise. See `widened`.
  template <class Scalar>
  PLESIO_INLINE static Scalar add_roughly(Scalar sum, Scalar difference) {
#if defined(PLESIO_DEVICE_PASS)
    return std::fma(difference, difference, sum);
#else
    return sum + difference * difference;
#endif
  }
};

struct L1 {
  template <class Scalar>
  PLESIO_INLINE static Scalar term(Scalar difference) {
    return std::fabs(difference);
  }

  template <class Scalar>
  PLESIO_INLINE static Scalar add_roughly(Scalar sum, Scalar difference) {
    return sum + std::fabs(difference);
  }
};

/// Calls `body` with the type of a norm.
template <class Body>
void with_norm(Norm norm, const Body& body) {
  norm == Norm::l1 ? body(L1{}) : body(L2{});
}

template <class N, class Scalar>
PLESIO_INLINE Scalar length_in(Scalar dx, Scalar dy, Scalar dz) {
  return plus(plus(N::term(dx), N::term(dy)), N::term(dz));
}

template <class N, class Scalar>
PLESIO_INLINE Scalar distance_in(const Point<Scalar>& a, const Point<Scalar>& b) {
  return length_in<N>(minus(a.x, b.x), minus(a.y, b.y), minus(a.z, b.z));
}

// Rounding is monotonic, so a box distance computed with the point formula never exceeds the
// distance to a point inside the box. Pruning therefore needs no epsilon.

template <class N, class Scalar>
PLESIO_INLINE Scalar distance_in(const Box<Scalar>& a, const Box<Scalar>& b) {
  return length_in<N>(gap(a.low[0], a.high[0], b.low[0], b.high[0]),
                      gap(a.low[1], a.high[1], b.low[1], b.high[1]),
                      gap(a.low[2], a.high[2], b.low[2], b.high[2]));
}

template <class N, class Scalar>
PLESIO_INLINE Scalar distance_in(const Box<Scalar>& box, const Point<Scalar>& p) {
  return length_in<N>(gap(box.low[0], box.high[0], p.x, p.x),
                      gap(box.low[1], box.high[1], p.y, p.y),
                      gap(box.low[2], box.high[2], p.z, p.z));
}

/// Between points, boxes, or a box and a point.
template <template <class> class A, template <class> class B, class Scalar>
PLESIO_INLINE auto squared_distance(const A<Scalar>& a, const B<Scalar>& b)
    -> decltype(distance_in<L2>(a, b)) {
  return distance_in<L2>(a, b);
}

/// `start` plus a distance, in a quarter fewer instructions than the contract's takes.
template <class N, class Scalar>
PLESIO_INLINE Scalar rough_length_in(Scalar dx, Scalar dy, Scalar dz, Scalar start = 0) {
  return N::add_roughly(N::add_roughly(N::add_roughly(start, dx), dy), dz);
}

/// A rough distance is off by less than 7 roundings, plus underflows. So a filter loses nothing
/// with a bound that is widened.
template <class Scalar>
PLESIO_INLINE Scalar widened(Scalar distance) {
  constexpr bool is_float = std::is_same_v<Scalar, float>;
  constexpr Scalar eight_roundings = is_float ? 0x1p-21 : 0x1p-50;
  constexpr Scalar least_normal = is_float ? 0x1p-126 : 0x1p-1022;
#if defined(PLESIO_DEVICE_PASS)
  return std::fma(distance, 1 + eight_roundings, least_normal);
#else
  return distance * (1 + 2 * eight_roundings) + least_normal;
#endif
}

}  // namespace plesio::detail
