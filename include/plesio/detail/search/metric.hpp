// Distances in up to 16 dimensions, under any norm, in open space or a PeriodicBox.
//
// All but L2 in open 3D space is "wide", and shares most kernels: they branch on the metric around
// their innermost loops. Every step below is monotonic after rounding, so the distance to a box
// never exceeds that to a point in it.
#pragma once

#include <plesio/detail/search/norms.hpp>
#include <plesio/detail/search/tree.hpp>

namespace plesio::detail {

/// The least and the greatest absolute difference along one axis.
template <class Scalar>
struct Separation {
  Scalar least;
  Scalar most;
};

template <Floating Scalar>
PLESIO_INLINE Separation<Scalar> separation(Scalar a, Scalar b) {
  const Scalar difference = absolute(minus(a, b));
  return {difference, difference};
}

template <class Scalar>
PLESIO_INLINE Separation<Scalar> separation(const Interval<Scalar> a, const Interval<Scalar> b) {
  using Signed = std::make_signed_t<Bits<Scalar>>;
  const auto largest_or_zero = [](Scalar u, Scalar v) {
    return bit_cast<Scalar>(larger<Signed>(larger(bit_cast<Signed>(u), bit_cast<Signed>(v)), 0));
  };
  return {largest_or_zero(minus(a.low, b.high), minus(b.low, a.high)),
          largest_or_zero(minus(a.high, b.low), minus(b.high, a.low))};
}

/// A norm, and whether the way round a period is worth trying.
template <class N, bool Wraps>
struct Form : N {
  template <class Scalar>
  PLESIO_INLINE static Scalar shortest(const Separation<Scalar>& apart, Scalar period) {
    if constexpr (!Wraps) return apart.least;
    const Scalar around = minus(period, apart.most);
    return is_below(around, apart.least) ? around : apart.least;
  }
};

template <class Scalar>
struct PointMetric {
  PointMetric() {
    for (Scalar& period : periods) period = infinity<Scalar>;
  }

  PLESIO_INLINE bool is_wide() const { return dimensions > 3 || norm != Norm::l2 || wraps; }

  /// `periods[c]` for any c. Indexing would move a kernel's arguments to slow memory.
  PLESIO_INLINE Scalar period(int64_t c) const {
    Scalar found = infinity<Scalar>;
    if (!wraps) return found;
    PLESIO_UNROLL
    for (int axis = 0; axis < most_tree_dimensions; ++axis)
      found = axis == c ? periods[axis] : found;
    return found;
  }

  /// Coordinate c, moved into the box. Doing so again changes nothing.
  PLESIO_INLINE Scalar reduced(int c, Scalar x) const {
    const Scalar length = period(c);
    if (!is_finite(length) || (x >= 0 && x < length)) return x;
    const Scalar rest = std::fmod(x, length);
    const Scalar inside = rest < 0 ? plus(rest, length) : rest;
    return inside == length ? 0 : inside;
  }

  template <class Body>
  PLESIO_INLINE auto with_form(const Body& body) const {
    if (norm == Norm::l2) return wraps ? body(Form<L2, true>{}) : body(Form<L2, false>{});
    return norm == Norm::l1 ? body(Form<L1, true>{}) : body(Form<LInf, true>{});
  }

  /// Each lane's distance, from its Separation `apart(c, lane)` along each axis.
  template <class Lanes, class Apart>
  PLESIO_INLINE PerLane<Lanes, Scalar> distances(const Lanes& lanes, const Apart& apart) const {
    return out_of_line(lanes, [&] {
      return with_form([&](auto form) { return join_terms(form, lanes, apart); });
    });
  }

  /// One distance, from `apart(c)`.
  template <class Apart>
  PLESIO_INLINE Scalar distance(const Apart& apart) const {
    return distances(SingleLane{}, [&](int c, int) { return apart(c); })[0];
  }

  /// The contract's order, four terms at a time. It asks for zeros up to a multiple of four.
  template <class F, class Lanes, class Apart>
  PLESIO_INLINE PerLane<Lanes, Scalar> join_terms(F /*form*/, const Lanes& lanes,
                                                  const Apart& apart) const {
    const auto term = [&](int c, int lane) {
      return F::term(F::shortest(apart(c, lane), periods[c]));
    };
    const auto pair = [&](int c, int lane) { return F::join(term(c, lane), term(c + 1, lane)); };
    const auto four = [&](int c, int lane) { return F::join(pair(c, lane), pair(c + 2, lane)); };
    PerLane<Lanes, Scalar> total;
    if (dimensions <= 3) {
      lanes.each([&](int lane) { total[lane] = F::join(pair(0, lane), term(2, lane)); });
      return total;
    }
    lanes.each([&](int lane) { total[lane] = four(0, lane); });
    if (dimensions <= 4) return total;
    lanes.each([&](int lane) { total[lane] = F::join(total[lane], four(4, lane)); });
    if (dimensions <= 8) return total;
    PerLane<Lanes, Scalar> rest;
    lanes.each([&](int lane) { rest[lane] = four(8, lane); });
    if (dimensions > 12)
      lanes.each([&](int lane) { rest[lane] = F::join(rest[lane], four(12, lane)); });
    lanes.each([&](int lane) { total[lane] = F::join(total[lane], rest[lane]); });
    return total;
  }

  int32_t dimensions = 0;
  Norm norm = Norm::l2;
  bool wraps = false;
  Scalar periods[most_tree_dimensions];  // On a GPU, index them only with constants.

 private:
  struct SingleLane {
    static constexpr int held = 1;

    template <class Body>
    PLESIO_INLINE static void each(const Body& body) {
      body(0);
    }
  };
};

}  // namespace plesio::detail
