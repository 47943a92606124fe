// Farthest point sampling from plain arguments to results, for one back end. It needs no Kokkos.
#pragma once

#include <cstdint>

#include <plesio/detail/point_request.hpp>
#include <plesio/sampling_options.hpp>
#include "runtime/faults.hpp"

namespace plesio::detail {

inline constexpr const char* sampling_call = "plesio::farthest_points";

/// Checks its arguments, then samples. `points` hold Scalar and have rank 2 or 3. It is compiled
/// for float and double, on CudaDevice and on each PortableDevice.
template <class Scalar, class Device>
void sample_farthest(const Device& device, const PointSet& points, std::int64_t count,
                     const SamplingOptions& options, const SampleViews& results,
                     Reporting reporting = Reporting::next_call);

}  // namespace plesio::detail
