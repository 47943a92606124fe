// A norm is a small type. A distance joins its terms, in the contract's order.
#pragma once

#include <cmath>

#include <plesio/detail/lattice.hpp>
#include <plesio/detail/search/geometry.hpp>
#include <plesio/options.hpp>

namespace plesio::detail {

struct SumOfTerms {
  template <class Scalar>
  PLESIO_INLINE static Scalar join(Scalar a, Scalar b) {
    if constexpr (std::is_integral_v<Scalar>) {
      return a + b;
    } else {
      return plus(a, b);
    }
  }
};

/// Its distances are squared.
struct L2 : SumOfTerms {
  static constexpr Norm norm = Norm::l2;

  /// What one coordinate adds to a distance.
  template <class Scalar>
  PLESIO_INLINE static Scalar term(Scalar difference) {
    return square(difference);
  }

  /// `join(sum, term(difference))` for a filter, which may round otherwise. See `widened`.
  template <class Scalar>
  PLESIO_INLINE static Scalar add_roughly(Scalar sum, Scalar difference) {
#if defined(PLESIO_DEVICE_PASS)
    return std::fma(difference, difference, sum);
#else
    return sum + difference * difference;
#endif
  }
};

struct L1 : SumOfTerms {
  static constexpr Norm norm = Norm::l1;

  template <class Scalar>
  PLESIO_INLINE static Scalar term(Scalar difference) {
    return absolute(difference);
  }

  template <class Scalar>
  PLESIO_INLINE static Scalar add_roughly(Scalar sum, Scalar difference) {
    return sum + absolute(difference);
  }
};

struct LInf {
  static constexpr Norm norm = Norm::linf;

  template <class Scalar>
  PLESIO_INLINE static Scalar term(Scalar difference) {
    return absolute(difference);
  }

  /// By their bits, so that NaN prevails as it does in a sum.
  template <class Scalar>
  PLESIO_INLINE static Scalar join(Scalar a, Scalar b) {
    return bit_cast<Scalar>(larger(bit_cast<Bits<Scalar>>(a), bit_cast<Bits<Scalar>>(b)));
  }

  template <class Scalar>
  PLESIO_INLINE static Scalar add_roughly(Scalar most, Scalar difference) {
    return join(most, term(difference));
  }
};

/// Calls `body` with the type of a norm.
template <class Body>
void with_norm(Norm norm, const Body& body) {
  norm == Norm::l2 ? body(L2{}) : norm == Norm::l1 ? body(L1{}) : body(LInf{});
}

template <class N, class Scalar>
PLESIO_INLINE Scalar length_in(Scalar dx, Scalar dy, Scalar dz) {
  return N::join(N::join(N::term(dx), N::term(dy)), N::term(dz));
}

/// For code that is compiled once for all norms.
template <class Scalar>
PLESIO_INLINE Scalar length_in(Norm norm, const Vector3<Scalar>& v) {
  if (norm == Norm::l2) return length_in<L2>(v.x, v.y, v.z);
  return norm == Norm::l1 ? length_in<L1>(v.x, v.y, v.z) : length_in<LInf>(v.x, v.y, v.z);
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
  if constexpr (!std::is_base_of_v<SumOfTerms, N>) return start + length_in<N>(dx, dy, dz);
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
