// A warp per query, with lanes across points: for any k, and for `radius_search`.
#pragma once

#include "core/cuda/device.hpp"
#include "points/job.hpp"

namespace plesio::detail {

template <class Scalar>
void launch_tree_warps(const CudaDevice& device, const Job<Scalar>& job);

/// Launch::warp_per_query and Launch::split_points, in any number of dimensions.
template <class Scalar>
void launch_scan_warps(const CudaDevice& device, const Job<Scalar>& job);

}  // namespace plesio::detail
