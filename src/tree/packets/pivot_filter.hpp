// Rules out points for a whole packet at once, where the packet is far from all of them.
//
// From afar, a box is much nearer than the points in it, and prunes nothing. But the difference of
// two squared distances from a query q is linear in q. With a pivot s and d = p - s,
//
//     |q - p|² - |q - s|² = Σ dᵢ (dᵢ + 2 (sᵢ - qᵢ)),
//
// so its least value over the packet's box is at a corner, however far away that is.
#pragma once

#include <plesio/detail/search/norms.hpp>

namespace plesio::detail {

template <class Scalar>
class alignas(16) PivotFilter {
 public:
  PivotFilter() = default;

  /// `most` is the greatest `excess` of any query in the box.
  PLESIO_INLINE PivotFilter(const Point<Scalar>& pivot, const Box<Scalar>& queries, Scalar most)
      : pivot_{pivot.x, pivot.y, pivot.z}, most_(most) {
    PLESIO_UNROLL
    for (int c = 0; c < 3; ++c) {
      const Scalar low = 2 * (pivot_[c] - queries.high[c]);
      const Scalar high = 2 * (pivot_[c] - queries.low[c]);
      const Scalar margin = slack * larger(-low, high);
      sides_[c] = {low - margin, high + margin};
    }
  }

  /// At least the difference above, for any point that the contract puts within `bound` of the
  /// query. It is infinite where a sum could overflow.
  PLESIO_INLINE static Scalar excess(const Point<Scalar>& query, Scalar bound,
                                     const Point<Scalar>& pivot) {
    const Scalar to_pivot = squared_distance(query, pivot);
    if (!(larger(bound, to_pivot) < largest<Scalar> / 64)) return infinity<Scalar>;
    return widened(bound) - to_pivot * (1 - slack / 2) + least_normal;
  }

  /// Each term is off by less than 8 roundings of its two parts, which `slack` takes from both.
  PLESIO_INLINE bool may_matter(Scalar x, Scalar y, Scalar z) const {
    const auto term = [&](int c, Scalar coordinate) {
      const Scalar d = coordinate - pivot_[c];
      return d * (d * (1 - slack) + (d > 0 ? sides_[c].low : sides_[c].high));
    };
    return !(term(0, x) + term(1, y) + term(2, z) > most_);
  }

 private:
  static constexpr Scalar slack = 8 * std::numeric_limits<Scalar>::epsilon();  // 16 roundings.
  static constexpr Scalar least_normal = std::numeric_limits<Scalar>::min();

  Scalar pivot_[3];
  Scalar most_;
  Interval<Scalar> sides_[3];  // Of 2 (s - q).
};

}  // namespace plesio::detail
