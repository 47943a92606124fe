// Each point's squared distance to its k-th nearest, by ordinary kNN searches. They take a share of
// the points at a time, so that memory does not grow with k.
#pragma once

#include "api/clusters/run.hpp"
#include "api/points/api.hpp"

namespace plesio::detail::clusters {

template <class Scalar>
struct GatherQueries {
  PLESIO_INLINE void operator()(int64_t row) const {
    const int32_t dimensions = points.given.dimensions;
    const Coordinates<Scalar> from = points.given[points.index(first + row)];
    for (int32_t c = 0; c < dimensions; ++c) rows[row * dimensions + c] = from[c];
  }

  int64_t first;
  SortedPoints<Scalar> points;
  Scalar* rows;
};

template <class Scalar>
struct KeepLastColumn {
  PLESIO_INLINE void operator()(int64_t row) const {
    cores[first + row] = distances[(row + 1) * k - 1];
  }

  int64_t first;
  int64_t k;
  const Scalar* distances;
  Scalar* cores;
};

template <class Device, class Scalar>
class CoreDistances {
 public:
  CoreDistances() = default;

  CoreDistances(Carver& carver, const Run<Device, Scalar>& run, int32_t k) : k_(k) {
    const SortedPoints<Scalar>& points = run.points();
    constexpr int64_t bytes_in_search = 16 * sizeof(Scalar);
    const int64_t bytes_each = k_ * int64_t{sizeof(int32_t) + sizeof(Scalar)} + bytes_in_search;
    const int64_t budget = larger<int64_t>(int64_t{24} * points.present, 1 << 18);
    share_ = clamp<int64_t>(budget / bytes_each, 1, points.present);
    rows_ = carver.take<Scalar>(share_ * points.given.dimensions);
    indices_ = carver.take<int32_t>(share_ * k);
    distances_ = carver.take<Scalar>(share_ * k);
  }

  /// A point with fewer than k within a finite distance gets infinity.
  void find(Run<Device, Scalar>& run, Scalar* cores) const {
    const Device& device = run.device;
    const SortedPoints<Scalar>& points = run.points();
    const int64_t dimensions = points.given.dimensions;
    const KnnOptions options{.max_radius = any_finite_distance<Scalar>(),
                             .workspace = &run.scratch().nested()};
    device.clear(cores, run.positions() * sizeof(Scalar));
    run.in_slices(points.present, fanout, share_, [&](int64_t done, int64_t size) {
      run.report("core distances", done, points.present);
      device.for_each("plesio::gather_queries", size, GatherQueries<Scalar>{done, points, rows_});
      const PointSet queries{.coordinates = array_of(rows_, {size, dimensions}, dimensions)};
      const NeighborViews found{array_of(indices_, {size, k_}, k_),
                                array_of(distances_, {size, k_}, k_)};
      PointApi<Device, Scalar>::find_neighbors(
          device, run.target(), request(queries, k_, options),
          [&](const CheckedRequest& /*checked*/) { return found; }, Reporting::at_once);
      device.for_each("plesio::keep_last_column", size,
                      KeepLastColumn<Scalar>{done, k_, distances_, cores});
    });
    run.report("core distances", points.present, points.present);
  }

 private:
  int64_t k_ = 0;
  int64_t share_ = 0;
  Scalar* rows_ = nullptr;
  int32_t* indices_ = nullptr;
  Scalar* distances_ = nullptr;
};

}  // namespace plesio::detail::clusters
