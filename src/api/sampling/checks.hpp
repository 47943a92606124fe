// Checks the arguments of farthest point sampling. Each function throws Error or changes nothing.
#pragma once

#include <plesio/sampling_options.hpp>
#include "api/points/checks.hpp"

namespace plesio::detail {

CloudShape check_sampling(const DeviceTraits& device, const PointSet& points, int64_t count,
                          const SamplingOptions& options);

/// Returns the results with an axis for the clouds, which those of a single cloud may lack.
SampleViews check_samples(const DeviceTraits& device, const CloudShape& points, int64_t count,
                          SampleViews results);

/// Fetches the values that live on a device, and throws as a host would for bad ones.
void explain_sampling(const Device& device, PointSet points, int64_t count,
                      SamplingOptions options);

}  // namespace plesio::detail
