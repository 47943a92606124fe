// Lends the tree engine's order, which holds up at any range of scales, to a grid's SiteTree.
#pragma once

#include <vector>

#include "grid/sort_particles.hpp"
#include "tree/build.hpp"

namespace plesio::detail::pairs {

template <class Real>
struct PlaceForCurve {
  PLESIO_INLINE void operator()(int64_t i) const {
    const Site<Real> site = locate(static_cast<int32_t>(i)).site;
    placed[i] = {site.x, site.y, site.z};
  }

  Locator<Real> locate;
  Vector3<Real>* placed;
};

template <class Real>
struct TakeCurveOrder {
  PLESIO_INLINE void operator()(int64_t place) const {
    const int structure = snapshot.structure_of(static_cast<int32_t>(place));
    items[place] = snapshot.starts[structure] + points[place].index;
  }

  Snapshot snapshot;
  const Point<Real>* points;
  uint64_t* items;
};

/// Each structure is a cloud.
template <class AnyDevice>
struct CurveOrder {
  template <class Real>
  void operator()(const PlannedSearch& search, const Locator<Real>& locate, uint64_t* items) const {
    const PairProblem& problem = search.problem;
    const CloudShape shape{.rows = problem.count,
                           .count = problem.structures(),
                           .cloud_rows = problem.count,
                           // A cell's frame may turn a missing axis anywhere.
                           .dimensions = problem.is_periodic() ? 3 : problem.dimensions,
                           // So many scales need the longest keys.
                           .likely_size = largest<int32_t>,
                           .packed = problem.structures() > 1};
    KeyedTree<Real> order;
    SortBuffers<Real> buffers;
    const auto [placed, spans] = search.scratch.carve([&](Carver& carver) {
      order = carve_order<Real>(carver, shape);
      buffers = {carver, device, shape, shape.rows};
      return std::pair{carver.take<Vector3<Real>>(shape.rows),
                       carver.take<Span>(shape.packed ? shape.count : 0)};
    });
    if (shape.packed) upload_spans(problem, spans);
    device.for_each("plesio::pairs::place_for_curve", shape.rows,
                    PlaceForCurve<Real>{locate, placed});
    sort_along_curve(device, Clouds<Real>{shape, &placed->x, 0, 3, 1, spans}, order, buffers);
    device.for_each("plesio::pairs::take_curve_order", shape.rows,
                    TakeCurveOrder<Real>{locate.snapshot, order.points, items});
  }

  void upload_spans(const PairProblem& problem, Span* to) const {
    std::vector<Span> spans(problem.structures());
    for (int s = 0; s < problem.structures(); ++s)
      spans[s] = {problem.starts[s], problem.size_of(s)};
    device.upload(to, spans.data(), spans.size() * sizeof(Span));
  }

  const AnyDevice& device;
};

}  // namespace plesio::detail::pairs
