#include "tree/workers.hpp"

#include <algorithm>
#include <bit>

#include "runtime/host_lanes.hpp"
#include "select/buckets.hpp"
#include "select/top_k.hpp"

namespace plesio::detail {
namespace {

constexpr size_t spill_cap = size_t{256} << 20;
constexpr size_t most_in_packet_scratch = 20 << 10;

bool spills(const WorkerNeed& need) {
  return need.bytes_each * need.group > need.most_in_scratch;
}

int64_t spilling_workers(const DeviceTraits& device, const WorkerNeed& need) {
  const int64_t resident = int64_t{device.processors} * (device.is_host ? 1 : 16);
  const auto affordable = static_cast<int64_t>(spill_cap / (need.bytes_each * need.group));
  return need.group *
         std::max<int64_t>(1, std::min({divide_up(need.wanted, need.group), resident, affordable}));
}

}  // namespace

size_t WorkerNeed::spill_bytes(const DeviceTraits& device) const {
  return spills(*this) ? spilling_workers(device, *this) * bytes_each : 0;
}

Workers WorkerNeed::workers(const DeviceTraits& device, std::byte* spill) const {
  if (spills(*this)) return {spilling_workers(device, *this), bytes_each, spill};
  return {std::min(wanted, int64_t{device.processors} * 8192 * group), bytes_each};
}

// An odd stride keeps the lanes in different banks.
PacketLayout::PacketLayout(const SearchShape& shape)
    : size(lane_count),
      list_stride(shape.kept | 1),
      tile_bytes(shape.dimensions > 3 ? shape.scalar_bytes * lane_count * shape.dimensions : 0) {
  // A large k takes a smaller packet, unless lanes are to share the cost of a wide tile. No packet
  // may straddle two leaves.
  const size_t fitting = most_in_packet_scratch / (2 * shape.scalar_bytes * list_stride);
  if (tile_bytes == 0)
    size = static_cast<int>(std::bit_floor(std::clamp<size_t>(fitting, 1, size)));
  size = std::clamp(shape.queries, 1, size);
}

WorkerNeed PacketLayout::need(const SearchShape& shape) const {
  return {divide_up(shape.queries, size) * shape.slices,
          divide_up(tile_bytes + 2 * shape.scalar_bytes * list_stride * size, 16) * size_t{16},
          most_in_packet_scratch};
}

SurvivorLayout::SurvivorLayout(const SearchShape& shape)
    : most(int64_t{shape.kept} * 3 / 2 + 40),
      row(divide_up(most + lane_count, lane_count) * lane_count) {
  constexpr size_t cache_bytes = 1 << 20;
  const size_t fitting = cache_bytes / (2 * shape.scalar_bytes * row);
  size = static_cast<int>(std::bit_floor(std::clamp<size_t>(fitting, 1, lane_count)));
}

WorkerNeed SurvivorLayout::need(const SearchShape& shape) const {
  return {divide_up(shape.queries, size), shape.scalar_bytes * row * (2 * size + 3),
          most_host_scratch};
}

WorkerNeed bucket_need(const DeviceTraits& device, const SearchShape& shape) {
  const int group =
      device.backend == Backend::native ? std::clamp(shape.queries, 1, bucket_warps) : 1;
  return {divide_up(shape.queries, group) * group,
          BucketLayout(shape.kept).bytes(2 * shape.scalar_bytes), size_t{23 << 10} * group, group};
}

WorkerNeed single_query_need(const DeviceTraits& device, const SearchShape& shape,
                             size_t candidate_bytes, bool is_serial) {
  const bool is_native = device.backend == Backend::native;
  // With fewer queries than warps, the idle warps need no memory.
  const int group = is_native ? std::clamp(shape.queries, 1, query_warps) : 1;
  return {divide_up(shape.queries, group) * group * shape.slices,
          candidate_bytes * TopKBuffer<int>::capacity_for(shape.kept, is_serial),
          size_t{is_native ? 28U : 12U} << 10, group};
}

}  // namespace plesio::detail
