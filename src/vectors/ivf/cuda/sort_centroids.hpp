// The native way to find many probes: measure every centroid, and sort them for each query.
#pragma once

#include "vectors/ivf/probes.hpp"

namespace plesio::detail {

class CudaDevice;

namespace ivf {

/// One block holds a query's keys.
inline constexpr std::int32_t most_sorted_centroids = 8192;

/// `keys` is room for each pair of a query and a centroid.
void sort_centroids(const CudaDevice& device, const Centroids& centroids,
                    const Rows<float>& queries, int32_t probes, float* keys,
                    const ProbeWriter& writer);

}  // namespace ivf
}  // namespace plesio::detail
