// Checks the arguments of point searches. Each function throws Error or changes nothing.
#pragma once

#include <plesio/detail/point_request.hpp>
#include <plesio/detail/search/clouds.hpp>
#include <plesio/neighbor_views.hpp>
#include "runtime/device.hpp"
#include "tree/periodic/search_cell.hpp"

namespace plesio::detail {

/// A request that has passed its checks.
struct CheckedRequest {
  const PointRequest& request;
  CloudShape points;
  CloudShape queries;
  bool is_self_search;
  bool is_index;
  bool has_tree;
  bool is_periodic;  // In a Cell.
  bool is_in_box;
  int32_t kept;  // The most neighbors that a row can get; zero if it takes all.
};

const char* call_name(SearchKind kind, bool is_index);

/// Of the largest packed cloud, for one who cannot read the offsets.
int32_t guessed_cloud_size(const PointSet& set, int32_t rows);

CloudShape check_points(const DeviceTraits& device, const PointSet& set, const char* name);

/// Throws unless such queries can search such points.
void check_match(const DeviceTraits& device, const CloudShape& points, const CloudShape& queries);

/// Throws unless `method` can search points of this shape.
void check_method(const DeviceTraits& device, Method method, const CloudShape& points);

/// Throws unless an index of this method and shape can have the boundary.
SearchCell check_boundary(const DeviceTraits& device, const Boundary& boundary, Element scalar,
                          Method method, const CloudShape& points);

template <class Scalar>
CheckedRequest check_request(const DeviceTraits& device, const SearchTarget<Scalar>& target,
                             const PointRequest& request);

/// These two fetch the values that live on a device, and throw as a host would for bad ones.
void explain_points(const Device& device, PointSet points);
template <class Scalar>
void explain_request(const Device& device, SearchTarget<Scalar> target, PointRequest request);

void check_counts(const DeviceTraits& device, const CheckedRequest& checked, const Array& counts);
void check_results(const DeviceTraits& device, const CheckedRequest& checked,
                   const NeighborViews& results, Element scalar);

}  // namespace plesio::detail
