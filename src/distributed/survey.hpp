// Describes a rank's points by the tight boxes of a coarse grid. Unlike runs of sorted points, such
// a box never spans the gap between two parts of a domain, or that to a stray point.
#pragma once

#include "distributed/rank_tree.hpp"
#include "distributed/steps.hpp"

namespace plesio::detail::mpi {

/// Takes each point to its image within half a cell of an anchor. With one of the rank's points as
/// the anchor, a domain that crosses a face of the cell stays in one piece.
template <class Scalar>
struct Locate {
  using Value = Window;

  PLESIO_INLINE static Value identity() { return Window::empty(); }
  PLESIO_INLINE static Value join(const Value& a, const Value& b) { return Window::join(a, b); }

  PLESIO_INLINE Value operator()(int64_t row) const {
    const Point<Scalar> p = points.point(static_cast<int32_t>(row));
    if (!p.is_present()) return Window::empty();
    Window place = periodicity.window_of(widened(p));
    for (int axis = 0; axis < 3; ++axis) {
      double at = clamp(place.low[axis], -largest<double>, largest<double>);
      if (periodicity.is_periodic(axis)) at -= std::rint(at - anchor[axis]);
      place.low[axis] = place.high[axis] = at;
    }
    return place;
  }

  Clouds<Scalar> points;
  Periodicity<double> periodicity;
  Vector3<double> anchor = {0.5, 0.5, 0.5};
};

template <class Scalar, class Atomics>
struct GrowBoxes {
  PLESIO_INLINE void operator()(int64_t item) const {
    const Window place = locate(item * stride);
    if (place.low[0] > place.high[0]) return;
    int part = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double at = (place.low[axis] / 2 - hull.low[axis] / 2) * parts_per_half[axis];
      part = part * parts_per_axis + static_cast<int>(clamp<double>(at, 0, parts_per_axis - 1));
    }
    for (int axis = 0; axis < 3; ++axis) {
      const double at = place.low[axis];
      if (at < known[part].low[axis]) Atomics::min(&boxes[part].low[axis], at);
      if (at > known[part].high[axis]) Atomics::max(&boxes[part].high[axis], at);
    }
  }

  Locate<Scalar> locate;
  Window hull;
  double parts_per_half[3];
  int64_t stride;
  const Window* known;  // Inside `boxes`.
  Window* boxes;
};

template <class Scalar>
struct BoundFurtherAxes {
  using Value = FurtherSides;

  PLESIO_INLINE static Value identity() { return {}; }
  PLESIO_INLINE static Value join(const Value& a, const Value& b) { return Value::join(a, b); }

  PLESIO_INLINE Value operator()(int64_t row) const {
    const Coordinates<Scalar> p = points[0][row];
    FurtherSides around;
    if (!is_finite(p, points.dimensions)) return around;
    PLESIO_UNROLL
    for (int c = 3; c < most_tree_dimensions; ++c) {
      if (c < points.dimensions) around.sides[c - 3] = {p[c], p[c]};
    }
    return around;
  }

  Clouds<Scalar> points;
};

/// It waits.
template <class Device, class Scalar>
std::vector<Window> boxes_around(const Device& device, Scratch& scratch,
                                 const Clouds<Scalar>& points, const SearchCell& cell) {
  if (points.rows == 0) return {};
  Locate<Scalar> locate{points, cell.periodicity<double>()};
  if (cell.is_periodic()) {
    const Window first = total_of(device, scratch, "plesio::find_anchor", 1, locate);
    if (is_finite(first.low[0])) locate.anchor = {first.low[0], first.low[1], first.low[2]};
  }
  const Window hull = total_of(device, scratch, "plesio::bound_domain", points.rows, locate);

  Window* boxes = upload_array(device, scratch, std::vector(2 * most_boxes, Window::empty()));
  Window* known = boxes + most_boxes;
  // The boxes of a sample hold nearly all points, which then need no atomics. A prime stride does
  // not keep to one row of a lattice.
  constexpr int64_t sample_stride = 61;
  GrowBoxes<Scalar, typename Device::Atomics> grow{locate, hull, {}, sample_stride, known, boxes};
  for (int axis = 0; axis < 3; ++axis) {
    const double half = hull.high[axis] / 2 - hull.low[axis] / 2;
    grow.parts_per_half[axis] = half > 0 ? parts_per_axis / half : 0;
  }
  device.for_each("plesio::sample_boxes", divide_up(points.rows, sample_stride), grow);
  device.copy(known, boxes, most_boxes * sizeof(Window));
  grow.stride = 1;
  device.for_each("plesio::grow_boxes", points.rows, grow);
  return simplify(download_array(device, boxes, most_boxes), hull);
}

/// Collective, with the same cell on all ranks. A skewed cell may be divided along the caller's
/// vectors or along the short ones, and boxes fit only in the same basis.
template <class Device, class Scalar>
Survey survey(Collective& ranks, const Device& device, Scratch& scratch,
              const Clouds<Scalar>& points, const SearchCell& cell) {
  const auto along = [&](const SearchCell& basis) {
    Survey made{basis};
    ranks.attempt([&] { made.boxes = boxes_around(device, scratch, points, basis); });
    return made;
  };
  if (ranks.size() == 1) return {cell};
  if (!cell.is_skewed()) return along(cell);
  return tighter_of(ranks, along(cell), along(cell.with_given_vectors()));
}

/// Collective, with the same `dimensions` on all ranks. The nodes are carved from `kept`.
template <class Device, class Scalar>
RankTree build_rank_tree(Collective& ranks, const Device& device, Scratch& kept, Scratch& passing,
                         const Clouds<Scalar>& points, const SearchCell& cell, int64_t dimensions) {
  std::vector<FurtherSides> further(dimensions > 3 ? 1 : 0);
  ranks.attempt([&] {
    if (further.empty() || ranks.size() == 1) return;
    further[0] = total_of(device, passing, "plesio::bound_further_axes", points.rows,
                          BoundFurtherAxes<Scalar>{points});
  });
  return gather_rank_tree(ranks, device, kept, survey(ranks, device, passing, points, cell),
                          further);
}

}  // namespace plesio::detail::mpi
