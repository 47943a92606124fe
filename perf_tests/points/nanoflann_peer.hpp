#pragma once

#include <cstdint>
#include <functional>

namespace plesio::perf {

/// Finds the k nearest of one query, and returns how many there are.
using NanoflannSearch = std::function<std::int32_t(
    const float* query, std::int64_t k, std::int32_t* indices, float* squared_distances)>;

/// Builds nanoflann's tree over packed 3D points, which must outlive the search.
NanoflannSearch nanoflann_tree(const float* points, std::int64_t count, int leaf_size);

}  // namespace plesio::perf
