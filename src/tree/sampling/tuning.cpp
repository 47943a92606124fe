#include "tree/sampling/tuning.hpp"

#include <algorithm>

namespace plesio::detail {
namespace {

// Sizes count coordinates, of which a point has at least 3.
struct Slicing {
  int64_t least_cloud;  // Below this, a launch per pick costs more than slices save.
  int64_t least_slice;
  int64_t teams_per_processor;
};

constexpr Slicing cpu{.least_cloud = 200'000, .least_slice = 50'000, .teams_per_processor = 1};
constexpr Slicing portable_gpu{
    .least_cloud = 36'000, .least_slice = 6000, .teams_per_processor = 2};

// The same for native groups.
constexpr int64_t least_cloud_for_cluster = 6200;
constexpr int64_t least_share = 3000;

/// Packed clouds without a `largest_cloud` may be as large as all rows, but seldom are.
int64_t planned_size(const CloudShape& points) {
  if (!points.packed || points.likely_size < points.rows) return points.likely_size;
  return std::min<int64_t>(points.rows, 2 * divide_up(points.rows, points.count));
}

int64_t coordinates_of(const CloudShape& points) {
  return planned_size(points) * std::max(points.dimensions, 3);
}

}  // namespace

bool samples_by_tree(const DeviceTraits& device, const CloudShape& points, int64_t count,
                     Method method) {
  if (points.dimensions > 3 || points.rows == 0 || count == 0) return false;
  if (method != Method::automatic) return method == Method::tree;
  const int64_t size = planned_size(points);
  const int64_t picks = std::min(count, size);
  if (device.is_host) return size >= 8192 && picks >= 512;
  // A GPU's sweep over fewer rows takes no less time.
  const int64_t swept =
      std::max<int64_t>(points.rows, device.backend == Backend::native ? 1'000'000 : 2'500'000);
  return size > 1 << 16 && picks >= 256 && picks * swept >= 3'000'000'000;
}

int32_t sampling_slices(const DeviceTraits& device, const CloudShape& points) {
  const Slicing& table = device.is_host ? cpu : portable_gpu;
  if (coordinates_of(points) < table.least_cloud) return 1;
  const int64_t for_occupancy = device.processors * table.teams_per_processor / points.count;
  return static_cast<int32_t>(
      std::clamp<int64_t>(for_occupancy, 1, coordinates_of(points) / table.least_slice));
}

GroupPlan plan_native_groups(const DeviceTraits& device, const CloudShape& points, int held_at_most,
                             int cluster_blocks) {
  const int64_t size = std::max<int64_t>(planned_size(points), 1);
  const bool is_wide = points.dimensions > 3;
  const int64_t needed = is_wide ? 1 : divide_up(size, int64_t{most_group_threads} * held_at_most);
  const int64_t affordable = std::min<int64_t>(
      device.processors / points.count,
      is_wide ? divide_up(size, 128) : divide_up(coordinates_of(points), least_share));
  const int64_t near_blocks = cluster_blocks;

  GroupPlan plan{.groups = points.count};
  int64_t blocks = std::max(needed, affordable);
  if (needed > near_blocks ||
      (is_wide && size > near_blocks * 2 * most_group_threads && blocks > near_blocks)) {
    // The blocks of a grid wait for each other, so all must be resident.
    plan.venue = Venue::grid;
    blocks = std::min<int64_t>({blocks, device.processors, most_grid_blocks});
    plan.groups = std::min(points.count, static_cast<int32_t>(device.processors / blocks));
  } else {
    blocks = coordinates_of(points) < least_cloud_for_cluster ? 1 : std::min(blocks, near_blocks);
    plan.venue = blocks == 1 ? Venue::block : Venue::cluster;
  }
  plan.blocks = static_cast<int32_t>(blocks);

  const int64_t share = divide_up(size, blocks);
  if (!is_wide) {
    plan.held = least_held;
    while (plan.held < held_at_most && share > int64_t{256} * plan.held) plan.held *= 2;
  }
  const int64_t warps = divide_up(share, int64_t{32} * std::max(plan.held, 1));
  plan.threads = static_cast<int32_t>(std::min<int64_t>(32 * warps, most_group_threads));
  return plan;
}

}  // namespace plesio::detail
