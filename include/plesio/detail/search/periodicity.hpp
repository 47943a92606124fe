// The cell of a PointIndex, and which images of its points a ball can touch.
//
// Cells and images are counted along `Periodicity::steps`, and only a result's shift along the
// caller's vectors. The two differ in a skewed cell.
#pragma once

#include <cmath>

#include <plesio/detail/basis.hpp>
#include <plesio/detail/search/clouds.hpp>

namespace plesio::detail {

template <class Scalar>
PLESIO_INLINE Vector3<Scalar> position_of(const Point<Scalar>& p) {
  return {p.x, p.y, p.z};
}

PLESIO_INLINE bool is_zero(const Shift& shift) {
  return (shift.x | shift.y | shift.z) == 0;
}

/// A query may look at this many images, and 8 more for each neighbor that it asks for.
inline constexpr double most_images = 1 << 24;

/// Where the points lie, in the coordinates of Periodicity::along.
struct Window {
  PLESIO_INLINE static Window empty() {
    constexpr double far = infinity<double>;
    return {{far, far, far}, {-far, -far, -far}, 0};
  }

  PLESIO_INLINE static Window join(Window a, const Window& b) {
    for (int axis = 0; axis < 3; ++axis) {
      a.low[axis] = smaller(a.low[axis], b.low[axis]);
      a.high[axis] = larger(a.high[axis], b.high[axis]);
    }
    a.magnitude = larger(a.magnitude, b.magnitude);
    return a;
  }

  double low[3];
  double high[3];
  double magnitude;  // Bounds the numbers that the periodic axes bring into a displacement.
};

/// A dozen roundings of numbers up to `magnitude`, in wrapping and in the formula, move a point by
/// less.
template <class Scalar>
PLESIO_INLINE double rounding_slack(double magnitude) {
  constexpr double roundings = std::is_same_v<Scalar, float> ? 0x1p-20 : 0x1p-49;
  constexpr double underflow = std::is_same_v<Scalar, float> ? 0x1p-73 : 0x1p-535;
  return roundings * magnitude + underflow;
}

/// Around a node's points where the caller has them, with the cell that they were moved from. It
/// bounds distances without any slack, unless it mixes cells.
template <class Scalar>
struct SiteBox {
  Box<Scalar> box;
  Shift cell;
  bool is_mixed;
};

template <class Scalar>
struct Periodicity {
  /// Points that overhang the cell by less than this stay where they are.
  static constexpr double widest_unwrapped = 1.25;
  /// Keeps the difference of any two cell numbers within 32 bits.
  static constexpr double farthest_cell = 1 << 28;

  PLESIO_INLINE static int32_t whole(double cells) {
    constexpr double most = 3 * farthest_cell;
    return static_cast<int32_t>(clamp(cells, -most, most));
  }

  PLESIO_INLINE bool is_periodic(int axis) const { return cells_per_length[axis] != 0; }

  /// In cells along a periodic axis; along an open one, a length at right angles to all others.
  PLESIO_INLINE double along(int axis, const Point<Scalar>& p) const {
    return dot(vector_cast<double>(position_of(p)), directions[axis]);
  }

  PLESIO_INLINE Window window_of(const Point<Scalar>& p) const {
    if (!p.is_present()) return Window::empty();
    Window own{};
    for (int axis = 0; axis < 3; ++axis) {
      own.low[axis] = own.high[axis] = along(axis, p);
      own.magnitude += product(3 * (std::fabs(own.low[axis]) + 2), lengths[axis]);
    }
    if (basis.is_skewed) own.magnitude += given_magnitude(p);
    return own;
  }

  /// A point's share of the terms of the contract's translation, which round four times where the
  /// slack allows for sixteen. Infinite if its shifts might not fit.
  PLESIO_INLINE double given_magnitude(const Point<Scalar>& p) const {
    const Vector3<Scalar> f = lattice.fractional(position_of(p));
    const Vector3<Scalar> cells{std::fabs(f.x), std::fabs(f.y), std::fabs(f.z)};
    const bool fits = cells.x + cells.y + cells.z < static_cast<Scalar>(farthest_cell);
    return fits ? dot(vector_cast<double>(cells), given_lengths) / 2 : infinity<double>;
  }

  /// Whether the tree holds the points moved into one cell, and not the caller's own.
  PLESIO_INLINE bool wraps() const {
    bool is_wide = false;
    for (int axis = 0; axis < 3; ++axis) {
      is_wide |= is_periodic(axis) && window->high[axis] - window->low[axis] > widest_unwrapped;
    }
    return is_wide;
  }

  PLESIO_INLINE Shift cell_of(const Point<Scalar>& p) const {
    const auto cell = [&](int axis) {
      const double number = clamp(std::floor(along(axis, p)), -farthest_cell, farthest_cell);
      return is_periodic(axis) ? static_cast<int32_t>(number) : 0;
    };
    return {cell(0), cell(1), cell(2)};
  }

  /// For the tree's `box` in one slot.
  PLESIO_INLINE SiteBox<Scalar> site_box(const Box<Scalar>& box, int32_t slot) const {
    return wraps() ? site_boxes[slot] : SiteBox<Scalar>{box, {}, false};
  }

  /// From a shift along `steps` to one along `lattice`.
  PLESIO_INLINE Shift given(const Shift& shift) const {
    return basis.is_skewed ? basis.to_given(shift) : shift;
  }

  Lattice<Scalar> lattice;  // The caller's.
  Lattice<Scalar> steps;
  Basis basis;
  double relative_slack = 0;  // The part of the slack that grows with the distance itself.
  double longest_reach = infinity<double>;  // Beyond it, shifts might not fit.
  Vector3<double> given_lengths = {};
  Vector3<double> directions[3] = {};
  double widths[3] = {};
  double cells_per_length[3] = {};
  double lengths[3] = {};
  Window* window = nullptr;               // Null for an open cell.
  SiteBox<Scalar>* site_boxes = nullptr;  // Of a tree of points that `wraps`, laid out as its own.
};

/// A box of whole shifts of the tree's points.
struct ImageRange {
  PLESIO_INLINE double volume() const {
    double images = 1;
    for (int axis = 0; axis < 3; ++axis) images *= larger(1.0 + high[axis] - low[axis], 0.0);
    return images;
  }

  PLESIO_INLINE bool has_shifts() const {
    return volume() != 0 && (low[0] | low[1] | low[2] | high[0] | high[1] | high[2]) != 0;
  }

  int32_t low[3];
  int32_t high[3];
};

/// One query's place among the images.
template <class Scalar>
class ImageFinder {
 public:
  /// For shapes, `extents` says how much further to look along each axis, in the units of `along`.
  PLESIO_INLINE ImageFinder(const Periodicity<Scalar>& periodicity, const Point<Scalar>& query,
                            Norm norm = Norm::l2, const Vector3<double>& extents = {})
      : periodicity_(periodicity), norm_(norm), wraps_(periodicity.wraps()) {
    const Window own = periodicity.window_of(query);
    const Window& points = *periodicity.window;
    // Along open axes, a point is as large as the query plus the distance: see `relative_slack`.
    const double size =
        std::fabs(double{query.x}) + std::fabs(double{query.y}) + std::fabs(double{query.z});
    slack_ = rounding_slack<Scalar>(3 * size + own.magnitude + points.magnitude);
    is_too_far_ = own.magnitude + points.magnitude == infinity<double>;

    for (int axis = 0; axis < 3; ++axis) {
      const bool is_moved = wraps_ && periodicity.is_periodic(axis);
      low_[axis] = own.low[axis] - (is_moved ? 1 : points.high[axis]) - extents[axis];
      high_[axis] = own.low[axis] - (is_moved ? 0 : points.low[axis]) + extents[axis];
      if (periodicity.is_periodic(axis)) {
        const double farthest =
            larger(std::fabs(own.low[axis]), larger(-points.low[axis], points.high[axis]));
        is_too_far_ |= !(farthest < Periodicity<Scalar>::farthest_cell);
      } else {
        open_gap_ += square(larger(0.0, larger(low_[axis], -high_[axis])));
      }
    }
  }

  PLESIO_INLINE bool wraps() const { return wraps_; }

  /// The squared Euclidean radius of a ball around all that is within a key.
  PLESIO_INLINE double enclosing(Scalar key) const {
    const auto wide = converted<double>(key);
    if (norm_ == Norm::l2) return wide;
    return square(wide) * (norm_ == Norm::l1 ? 1 : 3);
  }

  /// Whether shifts would not fit their integers.
  PLESIO_INLINE bool is_too_far() const { return is_too_far_; }

  /// How much a distance to one of the tree's points may differ from the contract's.
  PLESIO_INLINE double slack() const { return slack_; }
  PLESIO_INLINE double relative_slack() const { return periodicity_.relative_slack; }

  /// The slack with room for its own rounding.
  PLESIO_INLINE Scalar rounded_slack() const {
    return converted<Scalar>(smaller<double>(1.01 * slack_, largest<Scalar>));
  }

  /// The image whose middle is nearest.
  PLESIO_INLINE int32_t nearest(int axis) const {
    return periodicity_.is_periodic(axis)
               ? periodicity_.whole(std::rint(low_[axis] / 2 + high_[axis] / 2))
               : 0;
  }

  /// A quick test that what is within a key touches no image but the points' own.
  PLESIO_INLINE bool stays_inside(Scalar bound) const {
    double room = infinity<double>;
    for (int axis = 0; axis < 3; ++axis) {
      const double cells = smaller(1 + low_[axis], 1 - high_[axis]);
      if (periodicity_.is_periodic(axis)) room = smaller(room, cells * periodicity_.widths[axis]);
    }
    return square(larger(0.0, room - 2 * slack_)) > enclosing(bound) * (1 + 8 * relative_slack());
  }

  /// The images that may hold a point within a key.
  PLESIO_INLINE ImageRange within(Scalar bound) const {
    const double distance = std::sqrt(enclosing(bound));
    const double slack = slack_ + relative_slack() * distance;
    const double radius = smaller(distance + slack, 0x1.fp511);
    const double in_plane = square(radius) - open_gap_;
    ImageRange range{{0, 0, 0}, {-1, -1, -1}};
    if (!(in_plane >= 0)) return range;
    double reach = std::sqrt(in_plane) + slack;
    if (reach > periodicity_.longest_reach) reach = infinity<double>;
    for (int axis = 0; axis < 3; ++axis) {
      const double cells = reach * periodicity_.cells_per_length[axis];
      const bool repeats = periodicity_.is_periodic(axis);
      range.low[axis] = repeats ? periodicity_.whole(std::ceil(low_[axis] - cells)) : 0;
      range.high[axis] = repeats ? periodicity_.whole(std::floor(high_[axis] + cells)) : 0;
    }
    return range;
  }

 private:
  const Periodicity<Scalar>& periodicity_;
  Norm norm_;
  bool wraps_;
  bool is_too_far_;
  double slack_;
  double open_gap_ = 0;  // Squared, across the open axes.
  double low_[3];        // From the points' far side to the query.
  double high_[3];
};

}  // namespace plesio::detail
