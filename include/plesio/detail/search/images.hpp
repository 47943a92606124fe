// A ball's way through the periodic images of a tree.
//
// In each image it searches as in open space, from a query that is moved the other way and with a
// limit that allows for the rounding of that. What it finds is then measured by the contract.
#pragma once

#include <plesio/detail/search/periodicity.hpp>
#include <plesio/detail/search/queries.hpp>
#include <plesio/detail/search/whole_nodes.hpp>
#include <plesio/match.hpp>

namespace plesio::detail {

/// One image of a tree's points.
template <class Scalar>
struct TreeImage {
  PLESIO_INLINE TreeImage(const Periodicity<Scalar>& periodicity, const Shift& image, bool wraps,
                          Norm norm = Norm::l2)
      : periodicity(periodicity),
        image(image),
        translation(wraps ? periodicity.steps.translation(image)
                          : periodicity.lattice.translation(periodicity.given(image))),
        wraps(wraps),
        norm(norm) {}

  /// Where a query would be if the points stayed.
  PLESIO_INLINE Point<Scalar> opposite(const Point<Scalar>& query) const {
    return {query.x - translation.x, query.y - translation.y, query.z - translation.z, query.index};
  }

  /// The contract's distance and shift for `p`, a present point of the tree over `cloud`.
  PLESIO_INLINE Match<Scalar> measure(const Point<Scalar>& query, const Point<Scalar>& p,
                                      const Clouds<Scalar>& points, int32_t cloud) const {
    const Vector3<Scalar> from = position_of(query);
    if (!wraps) {
      return {-1, p.index, length_in(norm, plus(minus(position_of(p), from), translation)),
              periodicity.given(image)};
    }
    const Point<Scalar> given = points[cloud].load(p.index);
    const Shift shift = periodicity.given(minus(image, periodicity.cell_of(given)));
    return {-1, p.index,
            length_in(norm, periodicity.lattice.displacement(from, position_of(given), shift)),
            shift};
  }

  /// No point of the box measures more. `margin` is from `corner_margin`.
  PLESIO_INLINE Scalar farthest(const Box<Scalar>& box, const Point<Scalar>& query,
                                Scalar margin) const {
    return length_in(norm,
                     plus(farthest_corner(box, query, translation), {margin, margin, margin}));
  }

  const Periodicity<Scalar>& periodicity;
  Shift image;
  Vector3<Scalar> translation;  // The contract's, unless the points were moved.
  bool wraps;
  Norm norm;
};

/// The squared Euclidean limit to search with from `opposite(query)`, so as to miss nothing within
/// `limit`.
template <class Scalar>
PLESIO_INLINE Scalar loosened(Scalar limit, const ImageFinder<Scalar>& finder) {
  const double radius = std::sqrt(finder.enclosing(limit)) + 2 * finder.slack();
  const double loose = square(radius * (1 + 4 * finder.relative_slack()));
  return converted<Scalar>(smaller<double>(loose, largest<Scalar>));
}

/// How far a point within `limit` may lie outside its box, as the contract sees it. Points that
/// were not moved are measured by the very formula of their boxes.
template <class Scalar>
PLESIO_INLINE Scalar corner_margin(Scalar limit, const ImageFinder<Scalar>& finder) {
  const double radius = std::sqrt(finder.enclosing(limit));
  return converted<Scalar>(
      finder.wraps() ? 2 * finder.slack() + 4 * finder.relative_slack() * radius : 0);
}

/// Goes through the images that a ball can touch, in ascending order.
class ImageSteps {
 public:
  ImageSteps() = default;

  /// It has no steps if the ball is refused.
  template <class Scalar>
  PLESIO_INLINE ImageSteps(const ImageFinder<Scalar>& finder, Scalar limit)
      : range_(finder.within(limit)),
        next_{range_.low[0], range_.low[1], range_.low[2]},
        is_refused_(finder.is_too_far() || range_.volume() > most_images),
        has_next_(!is_refused_ && range_.volume() != 0) {}

  PLESIO_INLINE bool is_refused() const { return is_refused_; }
  PLESIO_INLINE bool has_next() const { return has_next_; }
  PLESIO_INLINE const Shift& next() const { return next_; }
  PLESIO_INLINE void end() { has_next_ = false; }

  PLESIO_INLINE void advance() {
    if (++next_.z <= range_.high[2]) return;
    next_.z = range_.low[2];
    if (++next_.y <= range_.high[1]) return;
    next_.y = range_.low[1];
    if (++next_.x > range_.high[0]) end();
  }

 private:
  ImageRange range_ = {};
  Shift next_;
  bool is_refused_ = false;
  bool has_next_ = false;
};

/// Absent points end their cloud, so only a cloud without any others starts with one.
template <class Scalar>
PLESIO_INLINE bool has_images(const Query<Scalar>& query, const Point<Scalar>* sorted_points) {
  return query.can_match() && sorted_points[query.first].is_present();
}

}  // namespace plesio::detail
