// A ball's way through the periodic images of a tree.
//
// In each image it searches as in open space, from a query that is moved the other way and with a
// limit that allows for the rounding of that. What it finds is then measured by the contract.
//
// That allowance is a share of the cell, and would let a query through all of a clump that is
// narrower. So narrow nodes are also bounded by the contract's own formula.
#pragma once

#include <plesio/detail/search/periodicity.hpp>
#include <plesio/detail/search/queries.hpp>
#include <plesio/detail/search/whole_nodes.hpp>
#include <plesio/match.hpp>

namespace plesio::detail {

/// A query that looks into one image of the points.
template <class Scalar>
struct NearImage {
  /// The contract's displacement. It is monotonic, so it takes the corners of a box to bounds on
  /// the displacements of all that is inside.
  PLESIO_INLINE Vector3<Scalar> towards(const Vector3<Scalar>& position) const {
    return plus(minus(position, query), translation);
  }

  /// The displacements to what a box holds.
  PLESIO_INLINE Box<Scalar> towards(const Box<Scalar>& box) const {
    const Vector3<Scalar> low = towards(Vector3<Scalar>{box.low[0], box.low[1], box.low[2]});
    const Vector3<Scalar> high = towards(Vector3<Scalar>{box.high[0], box.high[1], box.high[2]});
    return {{low.x, low.y, low.z}, {high.x, high.y, high.z}, box.least_index};
  }

  PLESIO_INLINE Scalar key(const Point<Scalar>& p) const {
    return length_in(norm, towards(position_of(p)));
  }
  PLESIO_INLINE Scalar bound(const Box<Scalar>& box) const {
    const Box<Scalar> moved = towards(box);
    const auto apart = [&](int c) { return gap<Scalar>(moved.low[c], moved.high[c], 0, 0); };
    return length_in(norm, Vector3<Scalar>{apart(0), apart(1), apart(2)});
  }
  PLESIO_INLINE Scalar order(const Box<Scalar>& /*box*/, Scalar bound) const { return bound; }

  PLESIO_INLINE Scalar farthest(const Box<Scalar>& box) const {
    return length_in(norm, farthest_corner(box, {query.x, query.y, query.z, 0}, translation));
  }

  Vector3<Scalar> query;
  Vector3<Scalar> translation;
  Norm norm = Norm::l2;
};

template <class Scalar>
PLESIO_INLINE Scalar widest_side(const Box<Scalar>& box) {
  const auto side = [&](int c) { return box.high[c] - box.low[c]; };
  return larger(side(0), larger(side(1), side(2)));
}

/// Whether a box is so narrow that the slack would swamp its bounds.
template <class Scalar>
PLESIO_INLINE bool is_blurred(const Box<Scalar>& box, Scalar slack) {
  return widest_side(box) <= 8 * slack;
}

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

  /// For the points that were moved from one cell, where the caller has them.
  PLESIO_INLINE NearImage<Scalar> exactly(const Vector3<Scalar>& query, const Shift& cell) const {
    if (!wraps) return {query, translation, norm};
    return {query, periodicity.lattice.translation(periodicity.given(minus(image, cell))), norm};
  }

  const Periodicity<Scalar>& periodicity;
  Shift image;
  Vector3<Scalar> translation;  // The contract's, unless the points were moved.
  bool wraps;
  Norm norm;
};

/// A NearImage for a tree whose points may have been moved into one cell, with rounding.
template <class Scalar>
struct NearMovedImage {
  /// A lower bound on the contract's distance, from the one to the tree's copy of a point.
  PLESIO_INLINE Scalar at_least(Scalar distance) const {
    if (!wraps) return larger(Scalar{0}, distance);
    if (image.norm != Norm::l2) return larger(Scalar{0}, distance * share - 2 * slack);
    return square(larger(Scalar{0}, std::sqrt(distance) * share - slack));
  }

  PLESIO_INLINE Scalar bound(const Box<Scalar>& box) const { return at_least(image.bound(box)); }

  /// Of the boxes that hold the query, the one that has it nearest to its middle goes first.
  PLESIO_INLINE Scalar order(const Box<Scalar>& box, Scalar bound) const {
    return smaller(largest<Scalar>,
                   bound + squared_norm(position_of(image.towards(box).center())) / 1024);
  }

  /// See SharpensBounds.
  PLESIO_INLINE bool has_loose_bounds() const { return wraps; }
  PLESIO_INLINE bool is_loose(const Box<Scalar>& box) const { return is_blurred(box, slack); }
  PLESIO_INLINE Scalar sharpened(Scalar bound, int32_t slot) const {
    const SiteBox<Scalar> node = exact.periodicity.site_boxes[slot];
    return node.is_mixed ? bound : exact.exactly(image.query, node.cell).bound(node.box);
  }

  /// `slack` counts only if the points were moved.
  PLESIO_INLINE static NearMovedImage in(const TreeImage<Scalar>& image, const Point<Scalar>& query,
                                         Scalar slack) {
    return {{position_of(query), image.translation, image.norm},
            image,
            image.wraps,
            slack,
            static_cast<Scalar>(1 - 2 * image.periodicity.relative_slack)};
  }

  NearImage<Scalar> image;
  const TreeImage<Scalar>& exact;
  bool wraps;
  Scalar slack;
  Scalar share;  // What the relative slack leaves of a distance.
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
