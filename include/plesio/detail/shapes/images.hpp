// The periodic images of boxes and spheres. Their centers stand for them among the points of
// search/periodicity.hpp, and a query looks as much further as the widest of them reaches.
#pragma once

#include <plesio/detail/search/images.hpp>
#include <plesio/detail/shapes/shape.hpp>

namespace plesio::detail::shapes {

struct CellExtent {
  Window window;
  double widest;
};

template <class Scalar>
struct ShapeCell : Periodicity<Scalar> {
  PLESIO_INLINE bool is_open() const { return extent == nullptr; }

  /// The cell out of which the tree has moved a shape.
  PLESIO_INLINE Shift home_of(const Shape<Scalar>& shape) const {
    return this->wraps() ? this->cell_of(shape.center()) : Shift{};
  }

  PLESIO_INLINE Box<Scalar> moved_back(Box<Scalar> box, const Shift& cells, Scalar room) const {
    const Vector3<Scalar> translation = this->steps.translation(cells);
    PLESIO_UNROLL
    for (int c = 0; c < 3; ++c) {
      box.low[c] = minus(minus(box.low[c], translation[c]), room);
      box.high[c] = plus(minus(box.high[c], translation[c]), room);
    }
    return box;
  }

  CellExtent* extent = nullptr;  // Null in open space.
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

/// The images of the tree in which a shape may come within `distance` of a center.
template <class Scalar>
struct ImagesNear : ImageSteps {
  ImagesNear() = default;

  PLESIO_INLINE ImagesNear(const ShapeCell<Scalar>& cell, const ImageFinder<Scalar>& finder,
                           double distance)
      : ImageSteps(finder, converted<Scalar>(smaller<double>(square(distance + cell.extent->widest),
                                                             largest<Scalar>))),
        room(room_for(cell, finder, distance)) {}

  /// What a region must grow by, for the rounding of moving it and the shapes.
  PLESIO_INLINE static Scalar room_for(const ShapeCell<Scalar>& cell,
                                       const ImageFinder<Scalar>& finder, double distance) {
    return converted<Scalar>(2 * finder.slack() +
                             4 * cell.relative_slack * (distance + cell.extent->widest));
  }

  Scalar room = 0;
};

}  // namespace plesio::detail::shapes
