// A cell as kernels see it, with the contract's displacement. It needs no Kokkos header.
#pragma once

#include <plesio/cell.hpp>
#include <plesio/detail/arithmetic.hpp>

namespace plesio {

/// A position or a displacement. In 2D, z is zero.
template <class Scalar>
struct Vector3 {
  PLESIO_INLINE Scalar operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  Scalar x = 0;
  Scalar y = 0;
  Scalar z = 0;
};

namespace detail {

template <class To, class From>
PLESIO_INLINE Vector3<To> vector_cast(const Vector3<From>& v) {
  return {converted<To>(v.x), converted<To>(v.y), converted<To>(v.z)};
}

template <class Scalar>
PLESIO_INLINE Vector3<Scalar> plus(const Vector3<Scalar>& u, const Vector3<Scalar>& v) {
  return {plus(u.x, v.x), plus(u.y, v.y), plus(u.z, v.z)};
}

template <class Scalar>
PLESIO_INLINE Vector3<Scalar> minus(const Vector3<Scalar>& u, const Vector3<Scalar>& v) {
  return {minus(u.x, v.x), minus(u.y, v.y), minus(u.z, v.z)};
}

PLESIO_INLINE Shift plus(const Shift& a, const Shift& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

PLESIO_INLINE Shift minus(const Shift& a, const Shift& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <class Scalar>
PLESIO_INLINE Vector3<Scalar> times(Scalar factor, const Vector3<Scalar>& v) {
  return {product(factor, v.x), product(factor, v.y), product(factor, v.z)};
}

template <class Scalar>
PLESIO_INLINE Scalar dot(const Vector3<Scalar>& u, const Vector3<Scalar>& v) {
  return plus(plus(product(u.x, v.x), product(u.y, v.y)), product(u.z, v.z));
}

template <class Scalar>
PLESIO_INLINE Scalar squared_norm(const Vector3<Scalar>& v) {
  return squared_norm(v.x, v.y, v.z);
}

/// Both kinds of vector are zero for an open axis.
template <class Scalar>
struct Lattice {
  /// (f.x*a + f.y*b) + f.z*c
  PLESIO_INLINE Vector3<Scalar> cartesian(const Vector3<Scalar>& f) const {
    return plus(plus(times(f.x, vectors[0]), times(f.y, vectors[1])), times(f.z, vectors[2]));
  }

  PLESIO_INLINE Vector3<Scalar> fractional(const Vector3<Scalar>& v) const {
    return {dot(v, inverse[0]), dot(v, inverse[1]), dot(v, inverse[2])};
  }

  PLESIO_INLINE Vector3<Scalar> translation(const Shift& shift) const {
    return cartesian(vector_cast<Scalar>(Vector3<std::int32_t>{shift.x, shift.y, shift.z}));
  }

  /// The contract's formula, from `from` to the image `shift` of `to`.
  PLESIO_INLINE Vector3<Scalar> displacement(const Vector3<Scalar>& from, const Vector3<Scalar>& to,
                                             const Shift& shift) const {
    return plus(minus(to, from), translation(shift));
  }

  template <class To>
  PLESIO_INLINE Lattice<To> as() const {
    return {
        {vector_cast<To>(vectors[0]), vector_cast<To>(vectors[1]), vector_cast<To>(vectors[2])},
        {vector_cast<To>(inverse[0]), vector_cast<To>(inverse[1]), vector_cast<To>(inverse[2])}};
  }

  Vector3<Scalar> vectors[3];
  /// The columns of the inverse. They lie in the span of the periodic vectors.
  Vector3<Scalar> inverse[3];
};

}  // namespace detail
}  // namespace plesio
