// Chooses how farthest point sampling is spread over a device.
#pragma once

#include <plesio/detail/search/clouds.hpp>
#include "runtime/device.hpp"

namespace plesio::detail {

/// Whether `count` picks from each cloud are enough to pay for a tree.
bool samples_by_tree(const DeviceTraits& device, const CloudShape& points, int64_t count,
                     Method method);

/// The portable teams that share a cloud.
int32_t sampling_slices(const DeviceTraits& device, const CloudShape& points);

/// The native blocks that share a cloud are a group. This is where they compare their points.
enum class Venue { block, cluster, grid };

inline constexpr int most_group_threads = 512;  // In each block.
inline constexpr int most_cluster_blocks = 8;
inline constexpr int most_grid_blocks = 256;

/// Points in a thread's registers. They take half of those that it has in a full block.
inline constexpr int least_held = 4;
template <class Scalar>
inline constexpr int most_held = 64 / sizeof(Scalar);

struct GroupPlan {
  Venue venue = Venue::block;
  int32_t groups = 0;
  int32_t blocks = 1;  // Of each group.
  int32_t threads = 0;
  int32_t held = 0;  // Zero in more than 3 dimensions, and else a power of two.
};

/// `cluster_blocks` is the most that a cluster may have, and 1 on a GPU without clusters.
GroupPlan plan_native_groups(const DeviceTraits& device, const CloudShape& points, int held_at_most,
                             int cluster_blocks);

}  // namespace plesio::detail
