// The periodic images of boxes and spheres. Their centers stand for them among the points of
// search/periodicity.hpp, and a query looks as much further along each axis as the widest reaches.
#pragma once

#include <plesio/detail/search/images.hpp>
#include <plesio/detail/shapes/shape.hpp>

namespace plesio::detail::shapes {

/// How far shapes reach from their centers.
struct Extents {
  PLESIO_INLINE static Extents join(const Extents& a, const Extents& b) {
    return {by_axis([&](int axis) { return larger(a.along[axis], b.along[axis]); }),
            larger(a.length, b.length)};
  }

  Vector3<double> along;  // In the units of Periodicity::along.
  double length = 0;      // In the coordinates that translations change.
};

struct CellContents {
  Window window;
  Extents widest;
};

template <class Scalar>
struct ShapeCell : Periodicity<Scalar> {
  PLESIO_INLINE bool is_open() const { return contents == nullptr; }

  /// Without the coordinates that no translation changes, and in which none rounds.
  PLESIO_INLINE Vector3<Scalar> flattened(const Vector3<Scalar>& v) const {
    const Vector3<Scalar>* vectors = this->lattice.vectors;
    return by_axis([&](int c) {
      return vectors[0][c] != 0 || vectors[1][c] != 0 || vectors[2][c] != 0 ? v[c] : 0;
    });
  }

  /// Of a box or a sphere.
  PLESIO_INLINE Extents extents_of(const Shape<Scalar>& shape) const {
    const bool is_round = shape.kind == Kind::spheres;
    const Vector3<Scalar> half = times(Scalar{0.5}, minus(shape.at[1], shape.at[0]));
    const auto along = by_axis([&](int axis) {
      const Vector3<double> direction = this->directions[axis];
      if (is_round) return shape.radius() * square_root(squared_norm(direction));
      return dot(vector_cast<double>(half), by_axis([&](int c) { return absolute(direction[c]); }));
    });
    return {along, is_round ? shape.radius()
                            : square_root(squared_norm(vector_cast<double>(flattened(half))))};
  }

  /// The cell out of which the tree has moved a shape.
  PLESIO_INLINE Shift home_of(const Shape<Scalar>& shape) const {
    return this->wraps() ? this->cell_of(shape.center()) : Shift{};
  }

  PLESIO_INLINE Box<Scalar> moved_back(Box<Scalar> box, const Shift& cells, Scalar room) const {
    if (is_zero(cells) && !this->wraps()) return box;  // Nothing has moved, so nothing rounds.
    const Vector3<Scalar> translation = this->steps.translation(cells);
    PLESIO_UNROLL
    for (int c = 0; c < 3; ++c) {
      box.low[c] = minus(minus(box.low[c], translation[c]), room);
      box.high[c] = plus(minus(box.high[c], translation[c]), room);
    }
    return box;
  }

  CellContents* contents = nullptr;  // Null in open space.
};

/// Where a query meets a shape.
template <class Scalar>
struct Image {
  Shift shift;
  Vector3<Scalar> offset;
};

/// The image of a shape in one image of the tree.
template <class Scalar>
PLESIO_INLINE Image<Scalar> image_of(const ShapeCell<Scalar>& cell, const Shape<Scalar>& shape,
                                     const Shift& image) {
  const Shift shift = cell.given(minus(image, cell.home_of(shape)));
  return {shift, cell.lattice.translation(shift)};
}

/// The images of the tree that a query must look at, and what its region must grow by for the
/// rounding of moving it and the shapes.
template <class Scalar>
struct ImagesNear : ImageSteps {
  /// For the shapes within `distance` of a center, which has extents of its own.
  PLESIO_INLINE static ImagesNear around(const ShapeCell<Scalar>& cell,
                                         const Vector3<Scalar>& center, const Extents& own,
                                         double distance) {
    const Extents& widest = cell.contents->widest;
    const double share = 4 * cell.relative_slack;
    const ImageFinder<Scalar> finder(cell, {center.x, center.y, center.z, 0}, Norm::l2,
                                     times(1 + share, plus(own.along, widest.along)));
    const double room = 2 * finder.slack() + share * (own.length + widest.length);
    const double key = smaller<double>(square(distance + room), square(8 * farthest<Scalar>));
    return {ImageSteps(finder, converted<Scalar>(key)),
            converted<Scalar>(room),
            {finder.nearest(0), finder.nearest(1), finder.nearest(2)},
            finder.is_too_far()};
  }

  /// For the shapes that overlap a box or a sphere. A box may be endless along open axes.
  PLESIO_INLINE static ImagesNear touching(const ShapeCell<Scalar>& cell,
                                           const Shape<Scalar>& query) {
    const Extents own = cell.extents_of(query);
    if (query.kind == Kind::spheres) return around(cell, query.at[0], {{}, own.length}, own.length);
    const auto along = by_axis([&](int axis) {
      return cell.is_periodic(axis) ? own.along[axis] : 16.0 * farthest<Scalar>;
    });
    return around(cell, cell.flattened(position_of(query.center())), {along, own.length}, 0);
  }

  Scalar room = 0;
  Shift nearest;
  bool is_too_far = false;
};

}  // namespace plesio::detail::shapes
