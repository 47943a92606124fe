// Which periodic images a leaf of queries must look at. Both sides of every pair are known when a
// call starts, so one allowance for rounding serves them all.
#pragma once

#include <plesio/detail/search/periodicity.hpp>
#include "runtime/cell.hpp"

namespace plesio::detail::clusters {

/// Counting takes every image within reach. Linking needs only the nearest of each point.
enum class Images { every, nearest };

template <class Scalar>
struct Tiling {
  /// Open space.
  Tiling() = default;

  /// `given` is around the caller's points and queries.
  Tiling(const Periodicity<Scalar>& periodicity, Window given)
      : cell(periodicity), repeats(true), window(given) {
    cell.window = &given;
    wraps = cell.wraps();
    cell.window = nullptr;

    // As in ImageFinder, but a coordinate that no cell vector touches never meets a translation.
    double magnitude = 4 * given.magnitude;
    double skew = 4;
    for (int axis = 0; axis < 3; ++axis) {
      const double farthest = larger(-given.low[axis], given.high[axis]);
      if (cell.is_periodic(axis)) {
        is_too_far |= !(farthest < cell.farthest_cell);
        if (wraps) window.low[axis] = 0, window.high[axis] = 1;
        span += (window.high[axis] - window.low[axis]) * cell.lengths[axis];
        skew += cell.given_lengths[axis] * length(vector_cast<double>(cell.lattice.inverse[axis]));
      } else {
        for (int c = 0; c < 3; ++c)
          magnitude += touches(c) ? 3 * farthest * std::fabs(cell.directions[axis][c]) : 0;
        if (stands_apart(axis)) continue;
        (is_untouched(axis) ? aside : span) += window.high[axis] - window.low[axis];
      }
    }
    slack = rounding_slack<Scalar>(magnitude);
    relative_slack = skew * (std::is_same_v<Scalar, float> ? 0x1p-20 : 0x1p-47);
    is_too_far |= !is_finite(slack);
  }

  /// What the contract adds to a difference for an image, whose shift is along `cell.steps`.
  PLESIO_INLINE Vector3<Scalar> translation(const Shift& image) const {
    return cell.lattice.translation(cell.given(image));
  }

  /// The images that may have a point within `limit` of a region of the tree. It has more than
  /// `most_images` if shifts might not fit.
  PLESIO_INLINE ImageRange images_near(const Box<Scalar>& region, Scalar limit,
                                       Images wanted) const {
    double distance = std::sqrt(converted<double>(limit));
    double blur = 0;  // By how much the sum's rounding can misjudge two images' squares.
    if (wanted == Images::nearest) {
      constexpr double roundings = std::is_same_v<Scalar, float> ? 0x1p-21 : 0x1p-50;
      if (aside != 0) blur = roundings * square(smaller(distance, span + aside));
      distance = smaller(distance, span + std::sqrt(blur));
    }
    const double error = 2 * (slack + relative_slack * distance);
    ImageRange range = {};
    PLESIO_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (!cell.is_periodic(axis)) continue;
      double cells = distance * cell.cells_per_length[axis];
      if (wanted == Images::nearest)
        cells = smaller(cells, nearest_within(axis, 2 * error * (distance + error) + blur));
      cells += 2 * error * cell.cells_per_length[axis];
      if (!(cells * cell.widths[axis] <= cell.longest_reach)) cells = infinity<double>;
      const Interval<double> own = along(axis, region);
      range.low[axis] = cell.whole(std::ceil(own.low - window.high[axis] - cells));
      range.high[axis] = cell.whole(std::floor(own.high - window.low[axis] + cells));
    }
    return range;
  }

  /// The same for all of the tree.
  ImageRange images_near(Scalar limit, Images wanted) const {
    constexpr Scalar far = std::is_same_v<Scalar, float> ? largest<float> : 0x1p600;
    return images_near({{-far, -far, -far}, {far, far, far}, 0}, limit, wanted);
  }

  Periodicity<Scalar> cell;
  bool repeats = false;
  bool wraps = false;  // The trees hold the points moved into one cell.
  bool is_too_far = false;
  Window window = {};  // Around what the trees hold.
  double span = 0;     // Bounds as much of a distance between those as images can shorten.
  double aside = 0;    // Bounds the rest, which can still round one image to be the nearer.
  double slack = 0;    // See ImageFinder.
  double relative_slack = 0;

 private:
  bool touches(int c) const {
    const Vector3<Scalar>* vectors = cell.lattice.vectors;
    return vectors[0][c] != 0 || vectors[1][c] != 0 || vectors[2][c] != 0;
  }

  /// Whether an open axis lies in coordinates that no translation changes.
  bool is_untouched(int axis) const {
    const Vector3<double>& along = cell.directions[axis];
    return (along.x == 0 || !touches(0)) && (along.y == 0 || !touches(1)) &&
           (along.z == 0 || !touches(2));
  }

  /// Whether the distance along an open axis, even once rounded, has no say in which image is
  /// nearest: if it is the formula's last term, or if each cell vector has a term to itself.
  bool stands_apart(int axis) const {
    const auto components = [](const auto& v) { return (v.x != 0) + (v.y != 0) + (v.z != 0); };
    const Vector3<Scalar>* v = cell.lattice.vectors;
    return (!touches(2) && cell.directions[axis].z != 0 &&
            components(cell.directions[axis]) == 1) ||
           larger(components(v[0]), larger(components(v[1]), components(v[2]))) == 1;
  }

  /// How many cells away a nearest image can be. One step a would shorten its displacement v unless
  /// |v·a| <= |a|²/2, give or take the `noise` of rounding.
  PLESIO_INLINE double nearest_within(int axis, double noise) const {
    double cells = 0;
    PLESIO_UNROLL
    for (int k = 0; k < 3; ++k) {
      if (!cell.is_periodic(k)) continue;
      cells += std::fabs(dot(cell.directions[axis], cell.directions[k])) *
               (square(cell.lengths[k]) / 2 + noise);
    }
    return cells;
  }

  PLESIO_INLINE Interval<double> along(int axis, const Box<Scalar>& region) const {
    Interval<double> sum = {};
    PLESIO_UNROLL
    for (int c = 0; c < 3; ++c) {
      const double low = cell.directions[axis][c] * region.low[c];
      const double high = cell.directions[axis][c] * region.high[c];
      sum = {sum.low + smaller(low, high), sum.high + larger(low, high)};
    }
    return {larger(sum.low, window.low[axis]), smaller(sum.high, window.high[axis])};
  }
};

}  // namespace plesio::detail::clusters
