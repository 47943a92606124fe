#pragma once

#include <cstdint>
#include <functional>

namespace plesio::perf {

/// Finds the k nearest of one query, and returns how many there are.
template <class Scalar>
using NanoflannSearch = std::function<std::int32_t(
    const Scalar* query, std::int64_t k, std::int32_t* indices, Scalar* squared_distances)>;

/// It gets the best of these.
inline constexpr int nanoflann_leaf_sizes[] = {10, 20, 40};

/// Builds nanoflann's tree over packed 3D points, which must outlive the search.
template <class Scalar>
NanoflannSearch<Scalar> nanoflann_tree(const Scalar* points, std::int64_t count, int leaf_size);

}  // namespace plesio::perf
