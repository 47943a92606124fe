// Prepares the points of a periodic index for their tree.
//
// Moving points into one cell rounds them, so within a clump their copies tell little. The sort
// therefore sees them on a lattice about as coarse as the slack, and orders those that then
// coincide by the caller's coordinates. A clump falls apart by cell, and gets tight SiteBoxes.
#pragma once

#include <plesio/detail/search/metric.hpp>
#include <plesio/detail/search/periodicity.hpp>
#include <plesio/periodic_box.hpp>
#include "tree/build.hpp"

namespace plesio::detail {

template <class Scalar>
struct BoundWindow {
  using Value = Window;

  PLESIO_INLINE static Value identity() { return Window::empty(); }
  PLESIO_INLINE static Value join(const Value& a, const Value& b) { return Window::join(a, b); }
  PLESIO_INLINE Value operator()(int64_t row) const {
    return periodicity.window_of(clouds.point(static_cast<int32_t>(row)));
  }

  Clouds<Scalar> clouds;
  Periodicity<Scalar> periodicity;
};

/// Rounds to the last place of `scale`.
template <class Scalar>
PLESIO_INLINE Vector3<Scalar> coarsened(const Vector3<Scalar>& v, Scalar scale) {
  const auto along = [&](Scalar x) {
    return absolute(x) < scale ? minus(plus(x, scale), scale) : x;
  };
  return {along(v.x), along(v.y), along(v.z)};
}

/// Writes the points that are to be sorted, as packed rows of 3.
template <class Scalar>
struct WrapPoints {
  PLESIO_INLINE void operator()(int64_t row) const {
    const Point<Scalar> p = clouds.point(static_cast<int32_t>(row));
    Vector3<Scalar> position = position_of(p);
    if (p.is_present() && periodicity.wraps()) {
      position = minus(position, periodicity.steps.translation(periodicity.cell_of(p)));
      const double scale = smaller<double>(16 * periodicity.window->magnitude, largest<Scalar> / 2);
      if (periodicity.site_boxes != nullptr)
        position = coarsened(position, converted<Scalar>(scale));
    }
    for (int c = 0; c < 3; ++c) wrapped[3 * row + c] = position[c];
  }

  Clouds<Scalar> clouds;
  Periodicity<Scalar> periodicity;
  Scalar* wrapped;
};

template <class Device, class Scalar>
void fill_window(const Device& device, const Clouds<Scalar>& clouds,
                 const Periodicity<Scalar>& periodicity, void* spare) {
  device.reduce("plesio::bound_window", clouds.rows, BoundWindow<Scalar>{clouds, periodicity},
                periodicity.window, spare);
}

/// Returns the clouds to sort. The window must be filled.
template <class Device, class Scalar>
Clouds<Scalar> wrap_points(const Device& device, const Clouds<Scalar>& clouds,
                           const Periodicity<Scalar>& periodicity, Scalar* wrapped) {
  device.for_each("plesio::wrap_points", clouds.rows,
                  WrapPoints<Scalar>{clouds, periodicity, wrapped});
  return {clouds, wrapped, int64_t{3} * clouds.cloud_rows, 3, 1, clouds.spans};
}

/// A point where the caller has it, the cell that it is moved from, and where the tree has it.
template <class Scalar>
struct MovedPoint {
  Point<Scalar> given;
  Shift cell;
  Vector3<Scalar> moved;
};

/// An item is a node. A leaf also puts its points where they belong, which `moves(position, index)`
/// tells as a MovedPoint.
template <class Scalar, class Moves>
struct FitSiteBoxes : FitBoxes<Scalar> {
  PLESIO_INLINE SiteBox<Scalar> child(int32_t i) const {
    if (this->level != 0) return site_boxes[this->tree.level_start(this->level - 1) + i];
    Point<Scalar>& p = this->tree.points[i];
    if (!p.is_present()) return {Box<Scalar>::empty(), {}, false};
    const MovedPoint<Scalar> found = moves(i, p.index);
    p = {found.moved.x, found.moved.y, found.moved.z, p.index};
    return {Box<Scalar>::around(found.given), found.cell, false};
  }

  PLESIO_INLINE void operator()(int64_t item) const {
    if (!moves.are_needed()) return;
    const auto node = static_cast<int32_t>(item);
    const auto is_empty = [](const SiteBox<Scalar>& b) { return b.box.low[0] > b.box.high[0]; };
    SiteBox<Scalar> all{Box<Scalar>::empty(), {}, false};
    for (int i = 0; i < smaller(fanout, this->children - node * fanout); ++i) {
      const SiteBox<Scalar> next = child(node * fanout + i);
      if (is_empty(next)) continue;
      all.is_mixed |= next.is_mixed || (!is_empty(all) && !is_zero(minus(next.cell, all.cell)));
      all.box = Box<Scalar>::join(all.box, next.box);
      all.cell = next.cell;
    }
    site_boxes[this->tree.level_start(this->level) + node] = all;
    FitBoxes<Scalar>::operator()(item);
  }

  Moves moves;
  SiteBox<Scalar>* site_boxes;
};

/// Fits both kinds of boxes, if `moves.are_needed()`.
template <class Device, class Scalar, class Moves>
void fit_site_boxes(const Device& device, int32_t rows, const KeyedTree<Scalar>& tree,
                    const Moves& moves, SiteBox<Scalar>* site_boxes) {
  each_level(rows, [&](int level, int32_t nodes, int32_t children) {
    device.for_each("plesio::fit_site_boxes", nodes,
                    FitSiteBoxes<Scalar, Moves>{{tree, level, children}, moves, site_boxes});
  });
}

template <class Scalar>
struct MovesIntoCell {
  PLESIO_INLINE bool are_needed() const { return periodicity.wraps(); }

  PLESIO_INLINE MovedPoint<Scalar> operator()(int32_t position, int32_t index) const {
    const Point<Scalar> p = clouds[clouds.cloud_of(position)].load(index);
    const Shift cell = periodicity.cell_of(p);
    return {p, cell, minus(position_of(p), periodicity.steps.translation(cell))};
  }

  Clouds<Scalar> clouds;
  Periodicity<Scalar> periodicity;
};

/// The window must be filled. `wrapped` has room for 3 coordinates of each row.
template <class Device, class Scalar>
void build_tree_in_cell(const Device& device, const Clouds<Scalar>& clouds,
                        const Periodicity<Scalar>& periodicity, const KeyedTree<Scalar>& tree,
                        const SortBuffers<Scalar>& buffers, Scalar* wrapped) {
  sort_along_curve(device, wrap_points(device, clouds, periodicity, wrapped), tree, buffers,
                   clouds);
  fit_tree(device, clouds.rows, tree);
  fit_site_boxes(device, clouds.rows, tree, MovesIntoCell<Scalar>{clouds, periodicity},
                 periodicity.site_boxes);
}

template <class Scalar>
PointMetric<Scalar> metric_of(const PeriodicBox& box, int32_t dimensions) {
  PointMetric<Scalar> metric;
  metric.dimensions = dimensions;
  for (size_t c = 0; c < box.lengths.size(); ++c) {
    metric.periods[c] = static_cast<Scalar>(box.lengths[c]);
    metric.wraps |= is_finite(box.lengths[c]);
  }
  return metric;
}

template <class Scalar>
struct ReduceCoordinates {
  PLESIO_INLINE void operator()(int64_t item) const {
    values[item] = metric.reduced(static_cast<int>(item % metric.dimensions), values[item]);
  }

  PointMetric<Scalar> metric;
  Scalar* values;
};

/// Moves packed rows of the library's own into a PeriodicBox, if there is one.
template <class Device, class Scalar>
void move_into_box(const Device& device, const Clouds<Scalar>& clouds,
                   const PointMetric<Scalar>& metric) {
  if (!metric.wraps) return;
  device.for_each("plesio::move_into_box", int64_t{clouds.rows} * clouds.dimensions,
                  ReduceCoordinates<Scalar>{metric, const_cast<Scalar*>(clouds.data)});
}

}  // namespace plesio::detail
