// Runs the kernels of a GPU on a host. One thread plays the 32 lanes, as it does on any CPU, but
// the engine is not told so, and picks the collectors and filters of a GPU.
#pragma once

#include <functional>

#include <plesio/detail/point_request.hpp>
#include <plesio/neighbor_views.hpp>
#include "tree/parameters.hpp"

namespace plesio::test {

template <class Scalar>
struct Lockstep {
  static void find_neighbors(const detail::SearchTarget<Scalar>& target,
                             const detail::PointRequest& request, const NeighborViews& results);

  static void find_matches(const detail::SearchTarget<Scalar>& target,
                           const detail::PointRequest& request,
                           const std::function<detail::MatchLists<Scalar>(std::int64_t)>& provide);
};

}  // namespace plesio::test
