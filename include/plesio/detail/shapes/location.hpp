// Whether a simplex holds a point, by exact signs: so no point falls between two cells.
#pragma once

#include <plesio/detail/shapes/hulls.hpp>
#include <plesio/detail/shapes/simplex_distance.hpp>

namespace plesio::detail::shapes {

/// What a filter in the shape's own precision can tell.
enum class Guess { no, yes, unsure };

/// From shares of a weight, each with at most this error.
template <class Scalar>
PLESIO_INLINE Guess guess_from(Scalar least, Scalar most, Scalar error) {
  const bool is_outside = (most > error) & (least < -error);
  const bool is_inside = (least > error) | (most < -error);
  return is_outside ? Guess::no : is_inside ? Guess::yes : Guess::unsure;
}

template <class Scalar>
PLESIO_INLINE Guess guess_in_tetrahedron(const Shape<Scalar>& cell, const Vector3<Scalar>& p) {
  const Vector3<Scalar> a = minus(cell.at[0], p);
  const Vector3<Scalar> b = minus(cell.at[1], p);
  const Vector3<Scalar> c = minus(cell.at[2], p);
  const Vector3<Scalar> d = minus(cell.at[3], p);
  const auto volume = [](const auto& u, const auto& v, const auto& w) {  // It may fuse.
    return u.x * (v.y * w.z - v.z * w.y) + u.y * (v.z * w.x - v.x * w.z) +
           u.z * (v.x * w.y - v.y * w.x);
  };
  const Scalar shares[4] = {volume(b, c, d), -volume(a, c, d), volume(d, a, b), -volume(c, a, b)};

  // Six terms, each in 8 roundings. With a size of at least `floor`, underflow is less than that.
  constexpr auto floor = by_precision<Scalar>(0x1p-34, 0x1p-320);
  const auto size = by_axis([&](int i) {
    return greater(greater(greater(absolute(a[i]), absolute(b[i])), floor),
                   greater(absolute(c[i]), absolute(d[i])));
  });
  const Scalar terms = product(product(8 * size.x, size.y), size.z);
  if (!is_finite(terms)) return Guess::unsure;
  return guess_from(lesser(lesser(shares[0], shares[1]), lesser(shares[2], shares[3])),
                    greater(greater(shares[0], shares[1]), greater(shares[2], shares[3])),
                    terms * by_precision<Scalar>(0x1p-21, 0x1p-50));
}

/// Neither inside nor outside if the simplex has no volume or area to divide.
PLESIO_INLINE Proportions proportions_in(const Shape<double>& cell, const Position& p,
                                         double tolerance) {
  const auto to = [&](int corner) { return Arrow{p, cell.at[corner]}; };
  Proportions found;
  if (cell.kind == Kind::tetrahedra) {
    found.set(0, determinant(to(1), to(2), to(3), tolerance));
    found.set(1, -determinant(to(0), to(2), to(3), tolerance));
    found.set(2, determinant(to(3), to(0), to(1), tolerance));
    found.set(3, -determinant(to(2), to(0), to(1), tolerance));
  } else if (cell.kind == Kind::triangles) {
    const bool is_level = cell.at[0].z == p.z && cell.at[1].z == p.z && cell.at[2].z == p.z;
    if (!is_level && determinant_out_of_line(to(0), to(1), to(2)).sign() != 0)
      return {{}, true, true};
    PLESIO_UNROLL_BY(1)
    for (int axis = 2; axis >= 0 && !found.has_positive && !found.has_negative; --axis) {
      found.set(0, determinant(axis_arrow(axis), to(1), to(2), tolerance));
      found.set(1, determinant(axis_arrow(axis), to(2), to(0), tolerance));
      found.set(2, determinant(axis_arrow(axis), to(0), to(1), tolerance));
    }
  }
  return found;
}

/// The key is zero if the simplex holds the point, and infinite otherwise.
template <class Scalar>
PLESIO_RARE Nearest<Scalar> locate_in(const Shape<Scalar> simplex, const Vector3<Scalar> p) {
  const Shape<double> cell = simplex.widened();
  const Position point = vector_cast<double>(p);
  const Proportions found = proportions_in(cell, point, tolerance_of<Scalar>);
  Nearest<Scalar> place{infinity<Scalar>, {}};
  if (found.is_inside()) {
    double weights[4];
    found.normalize(weights);
    for (int i = 0; i < 4; ++i) place.weights[i] = converted<Scalar>(weights[i]);
    place.key = 0;
  } else if (!found.is_outside() && hulls_meet({cell}, {Shape<double>::point(point)})) {
    place = nearest_on_faces(simplex, p);
    place.key = 0;
  }
  return place;
}

template <class Scalar>
PLESIO_INLINE bool holds(const Shape<Scalar>& simplex, const Vector3<Scalar>& p) {
  const Guess guess =
      simplex.kind == Kind::tetrahedra ? guess_in_tetrahedron(simplex, p) : Guess::unsure;
  return guess == Guess::unsure ? locate_in(simplex, p).key == 0 : guess == Guess::yes;
}

}  // namespace plesio::detail::shapes
