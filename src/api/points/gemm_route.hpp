// Method::gemm: hands a search for the nearest points to the vector search.
#pragma once

#include <plesio/neighbor_views.hpp>
#include "tree/parameters.hpp"
#include "vectors/search.hpp"

namespace plesio::detail {

template <class Scalar>
struct ListSegments {
  PLESIO_INLINE void operator()(int64_t c) const {
    const Span query_rows = queries.span(static_cast<int32_t>(c));
    const Span point_rows = points.span(static_cast<int32_t>(c));
    const int32_t end = is_needed == nullptr || *is_needed ? point_rows.end() : point_rows.begin;
    segments[c] = {{query_rows.begin, query_rows.end()}, {point_rows.begin, end}};
  }

  Clouds<Scalar> points;
  Clouds<Scalar> queries;
  const bool* is_needed;
  vectors::Segment* segments;
};

template <class Scalar>
struct ListLimits {
  PLESIO_INLINE void operator()(int64_t row) const {
    limits[row] = limit_of<Scalar>(radii.get(static_cast<int32_t>(row)), rule);
  }

  Table<float, double> radii;
  RadiusRule rule;
  Scalar* limits;
};

struct ClearShifts {
  PLESIO_INLINE void operator()(int64_t item) const {
    shifts.set(static_cast<int32_t>(item / k), static_cast<int32_t>(item % k), Shift{});
  }

  Table<Shift, Shift> shifts;
  int64_t k;
};

template <class Scalar>
Array as_array(const Clouds<Scalar>& clouds) {
  Array array;
  array.data = const_cast<Scalar*>(clouds.data);
  array.element = std::is_same_v<Scalar, float> ? Element::float32 : Element::float64;
  array.device_accessible = true;
  const auto add_axis = [&](int64_t extent, int64_t stride) {
    array.extent[array.rank] = extent;
    array.stride[array.rank++] = stride;
  };
  if (clouds.batched) add_axis(clouds.count, clouds.cloud_stride);
  add_axis(clouds.cloud_rows, clouds.row_stride);
  add_axis(clouds.dimensions, clouds.coordinate_stride);
  return array;
}

/// If `is_needed` is given and false on the device, it meets no points, and writes only padding.
template <class Device, class Scalar>
void search_by_gemm(const Device& device, Scratch& scratch, const SearchParameters<Scalar>& search,
                    int64_t k, const NeighborViews& results, const bool* is_needed) {
  const Clouds<Scalar>& points = search.points;
  const Clouds<Scalar>& queries = search.queries;
  const bool has_clouds = points.count > 1 || points.spans != nullptr || queries.spans != nullptr ||
                          is_needed != nullptr;
  const auto layout = [&](Carver& carver) {
    return std::pair{carver.take<vectors::Segment>(has_clouds ? points.count : 0),
                     carver.take<Scalar>(search.radii.given() ? queries.rows : 0)};
  };
  const auto [segments, limits] = scratch.carve(layout);
  const size_t budget = scratch.budget() - smaller(scratch.budget(), measure(layout));
  if (segments != nullptr) {
    device.for_each("plesio::list_segments", points.count,
                    ListSegments<Scalar>{points, queries, is_needed, segments});
  }
  if (limits != nullptr) {
    device.for_each("plesio::list_limits", queries.rows,
                    ListLimits<Scalar>{search.radii, search.rule, limits});
  }
  if (search.rows.shifts.given()) {
    device.for_each("plesio::clear_shifts", queries.rows * k, ClearShifts{search.rows.shifts, k});
  }
  vectors::search_vectors(
      device, scratch, budget,
      vectors::VectorSearch{.rows = as_array(points),
                            .queries = as_array(queries),
                            .segments = segments,
                            .clouds = points.count,
                            .largest_cloud = points.likely_size,
                            .exclude_self = search.exclude_self,
                            .limit = search.limit,
                            .limits = limits,
                            .method = Method::gemm,
                            .k = k,
                            .results = {.ids = results.indices,
                                        .squared_distances = results.squared_distances,
                                        .counts = results.counts}});
}

}  // namespace plesio::detail
