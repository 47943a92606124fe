// The one exact predicate: the determinant of three differences of points. Its sign is always
// right, and its value is as accurate as is asked.
//
// The formula in double serves wherever its error bound allows. Otherwise the terms are added as
// integers, which neither overflow nor underflow, and which no compiler flag can change.
#pragma once

#include <plesio/detail/shapes/shape.hpp>

namespace plesio::detail::shapes {

using Position = Vector3<double>;

/// `to - from`, unrounded.
struct Arrow {
  Position from;
  Position to;
};

PLESIO_INLINE Arrow axis_arrow(int axis) {
  return {{}, by_axis([&](int c) { return c == axis ? 1.0 : 0.0; })};
}

/// fraction * 2^exponent
struct Scaled {
  PLESIO_INLINE int sign() const { return (fraction > 0 ? 1 : 0) - (fraction < 0 ? 1 : 0); }
  PLESIO_INLINE Scaled operator-() const { return {-fraction, exponent}; }

  /// In units of 2^unit.
  PLESIO_INLINE double in(int unit) const {
    return exponent == unit ? fraction : ldexp(fraction, exponent - unit);
  }

  double fraction = 0;
  int exponent = 0;
};

PLESIO_INLINE double ratio(const Scaled& a, const Scaled& b) {
  return Scaled{quotient(a.fraction, b.fraction), a.exponent}.in(b.exponent);
}

/// The product of three doubles, as digits to the base 2³².
struct Term {
  static constexpr int length = 6;
  static constexpr int bias = 3 * 1075;

  PLESIO_INLINE static int field_of(double x) {
    return static_cast<int>(bit_cast<uint64_t>(x) >> 52 & 0x7ff);
  }

  /// The weight of the lowest bit, plus `bias`.
  PLESIO_INLINE static int exponent_of(const double (&factors)[3]) {
    int sum = 0;
    for (const double x : factors) sum += larger(field_of(x), 1);
    return sum;
  }

  PLESIO_INLINE explicit Term(const double (&factors)[3])
      : place(exponent_of(factors) / 32), digits{1U << exponent_of(factors) % 32} {
    for (const double x : factors) {
      const auto bits = bit_cast<uint64_t>(x);
      const uint64_t low = bits & ~0U;
      const uint64_t high = (bits >> 32 & 0xfffff) | (field_of(x) == 0 ? 0 : 0x100000);
      uint64_t carry = 0;
      for (uint32_t& digit : digits) {
        const uint64_t sum = digit * low + (carry & ~0U);
        carry = (sum >> 32) + (carry >> 32) + digit * high;
        digit = static_cast<uint32_t>(sum);
      }
      sign = bits >> 63 != 0 ? -sign : sign;
    }
  }

  int place;  // Of the first digit.
  uint32_t digits[length];
  int64_t sign = 1;
};

/// Each difference is exactly the sum of two doubles, of which the second is mostly zero.
class ExpandedDeterminant {
 public:
  PLESIO_INLINE ExpandedDeterminant(const Arrow& u, const Arrow& v, const Arrow& w) {
    split(u, parts_[0]);
    split(v, parts_[1]);
    split(w, parts_[2]);
  }

  /// It adds a window of places at a time, from the lowest. Digits are signed, so the highest one
  /// that is not zero has the sign and nearly the size of the whole.
  PLESIO_INLINE Scaled value() const {
    constexpr int window = 16;
    int lowest = largest<int>;
    int highest = -1;
    each_term([&](const double(&factors)[3]) {
      lowest = smaller(lowest, Term::exponent_of(factors) / 32);
      highest = larger(highest, Term::exponent_of(factors) / 32 + Term::length);
    });
    Scaled total;
    int64_t carry = 0;
    for (int first = lowest; first <= highest; first += window) {
      int64_t sums[window] = {};
      each_term([&](const double(&factors)[3]) {
        const Term term(factors);
        for (int i = 0; i < Term::length; ++i) {
          const int place = term.place + i - first;
          if (place >= 0 && place < window) sums[place] += term.sign * term.digits[i];
        }
      });
      for (int place = 0; place < window && first + place <= highest; ++place) {
        const int64_t sum = sums[place] + carry;
        const auto digit = static_cast<int32_t>(sum);
        carry = (sum - digit) >> 32;
        const int exponent = 32 * (first + place) - Term::bias;
        if (digit != 0) total = {plus(static_cast<double>(digit), total.in(exponent)), exponent};
      }
    }
    return total;
  }

 private:
  PLESIO_INLINE static void split(const Arrow& arrow, double (&parts)[3][2]) {
    for (int c = 0; c < 3; ++c) {
      const double rounded = minus(arrow.to[c], arrow.from[c]);
      const double taken = minus(arrow.to[c], rounded);
      parts[c][0] = rounded;
      parts[c][1] = plus(minus(arrow.to[c], plus(rounded, taken)), minus(taken, arrow.from[c]));
    }
  }

  template <class Body>
  PLESIO_INLINE void each_term(const Body& body) const {
    PLESIO_UNROLL_BY(1)
    for (int order = 0; order < 6; ++order) {
      const int step = 1 + order / 3;  // One for an even permutation of the axes, two for an odd.
      const double* u = parts_[0][order % 3];
      const double* v = parts_[1][(order + step) % 3];
      const double* w = parts_[2][(order + 2 * step) % 3];
      if (u[0] == 0 || v[0] == 0 || w[0] == 0) continue;
      const int rests = (u[1] != 0 ? 1 : 0) | (v[1] != 0 ? 2 : 0) | (w[1] != 0 ? 4 : 0);
      PLESIO_UNROLL_BY(1)
      for (int taken = rests; taken >= 0; taken = taken == 0 ? -1 : (taken - 1) & rests) {
        const double factors[3] = {step == 1 ? u[taken & 1] : -u[taken & 1], v[taken >> 1 & 1],
                                   w[taken >> 2]};
        body(factors);
      }
    }
  }

  double parts_[3][3][2];
};

PLESIO_RARE Scaled exact_determinant(const Arrow u, const Arrow v, const Arrow w) {
  return ExpandedDeterminant(u, v, w).value();
}

/// u · (v × w), with a relative error below `tolerance`. The default is enough for the sign.
PLESIO_INLINE Scaled determinant(const Arrow& u, const Arrow& v, const Arrow& w,
                                 double tolerance = 1) {
  const Position a = minus(u.to, u.from);
  const Position b = minus(v.to, v.from);
  const Position c = minus(w.to, w.from);
  const double value = dot(a, cross(b, c));

  // A term takes part in 8 roundings of 2⁻⁵³. Underflow in the cross product grows by a factor of
  // `a`.
  const auto share = [&](int i, int j, int k) {
    const double terms = plus(absolute(product(b[j], c[k])), absolute(product(b[k], c[j])));
    return product(absolute(a[i]), plus(terms, 0x1p-950));
  };
  const double terms = plus(plus(share(0, 1, 2), share(1, 2, 0)), plus(share(2, 0, 1), 0x1p-900));
  const bool serves =
      is_finite(terms) && is_below(product(terms, 0x1.2p-50), product(absolute(value), tolerance));
  return serves ? Scaled{value} : exact_determinant(u, v, w);
}

/// The same in one place, for code that needs many and is seldom run.
PLESIO_RARE Scaled determinant_out_of_line(const Arrow u, const Arrow v, const Arrow w,
                                           double tolerance = 1) {
  return determinant(u, v, w, tolerance);
}

/// Of the determinants behind a result in this precision.
template <class Scalar>
inline constexpr double tolerance_of = by_precision<Scalar>(0x1p-28, 0x1p-40);

/// Barycentric weights, before they are divided by their sum.
struct Proportions {
  PLESIO_INLINE void set(int corner, const Scaled& share) {
    shares[corner] = share;
    has_positive |= share.fraction > 0;
    has_negative |= share.fraction < 0;
  }

  PLESIO_INLINE bool is_outside() const { return has_positive && has_negative; }
  PLESIO_INLINE bool is_inside() const { return has_positive != has_negative; }

  /// Only if it is inside.
  PLESIO_INLINE void normalize(double (&weights)[4]) const {
    int unit = -largest<int>;
    for (const Scaled& share : shares)
      unit = share.sign() == 0 ? unit : larger(unit, share.exponent);
    double total = 0;
    PLESIO_UNROLL
    for (int i = 0; i < 4; ++i) total = plus(total, weights[i] = absolute(shares[i].in(unit)));
    for (double& weight : weights) weight = quotient(weight, total);
  }

  Scaled shares[4];
  bool has_positive = false;
  bool has_negative = false;
};

}  // namespace plesio::detail::shapes
