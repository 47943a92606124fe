// Fills NearLists. The search runs on a copy of the tree whose indices are the positions, so that
// it finds positions, and writes its rows in order.
#pragma once

#include "api/clusters/run.hpp"
#include "api/points/api.hpp"
#include "clusters/near_lists.hpp"

namespace plesio::detail::clusters {

template <class Scalar>
struct NumberByPosition {
  PLESIO_INLINE void operator()(int64_t position) const {
    const Point<Scalar> p = from[position];
    to[position] = {p.x, p.y, p.z, static_cast<int32_t>(position)};
  }

  const Point<Scalar>* from;
  Point<Scalar>* to;
};

template <class Device, class Scalar>
class NearSearch {
 public:
  /// It cannot pause, so a long one is not for a caller who watches the progress.
  static bool serves(const Run<Device, Scalar>& run) {
    const bool is_long = Device::is_host && run.rows() > 1 << 21;
    return !run.space().metric.is_wide() && !run.space().tiling.wraps &&
           run.points().present > NearLists<Scalar>::length && !(is_long && run.is_watched());
  }

  NearSearch() = default;

  NearSearch(Carver& carver, const Run<Device, Scalar>& run)
      : points_(carver.take<Point<Scalar>>(run.positions())),
        boxes_(carver.take<Box<Scalar>>(run.points().node_slots() + fanout)) {}

  void fill(Run<Device, Scalar>& run, const NearLists<Scalar>& near) const {
    const Device& device = run.device;
    StoredPoints<Scalar> index = *run.target().index;
    device.for_each("plesio::number_by_position", run.positions(),
                    NumberByPosition<Scalar>{index.tree.points, points_});
    index.periodicity.window = nullptr;  // In open space.
    index.tree.points = points_;
    index.tree.boxes = boxes_;
    index.clouds = {index.clouds, &points_->x, 0, sizeof(Point<Scalar>) / sizeof(Scalar), 1};
    fit_tree(device, run.rows(), index.tree);

    constexpr int64_t k = NearLists<Scalar>::length;
    const KnnOptions options{.exclude_self = true,
                             .max_radius = any_finite_distance<Scalar>(),
                             .workspace = &run.scratch().nested()};
    PointApi<Device, Scalar>::find_neighbors(
        device, {.is_index = true, .index = &index}, request({}, k, options),
        [&](const CheckedRequest& /*checked*/) {
          return NeighborViews{array_of(near.lists->others, {run.rows(), k}, k)};
        },
        Reporting::at_once);
    device.for_each("plesio::start_lists", run.points().present,
                    StartLists<Scalar>{run.space(), near});
  }

 private:
  Point<Scalar>* points_ = nullptr;
  Box<Scalar>* boxes_ = nullptr;
};

}  // namespace plesio::detail::clusters
