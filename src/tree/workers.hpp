// How many workers a kernel gets, and where their memory lies.
#pragma once

#include <plesio/detail/lanes/lanes.hpp>
#include "runtime/device.hpp"

namespace plesio::detail {

/// The largest k that the lanes of a packet keep in registers.
inline constexpr int32_t most_kept_in_registers = 64;
inline constexpr int32_t most_kept_under_other_norms = 32;
/// Up to here, L1 and L∞ walk a 3D tree as L2 does. More sizes would take minutes to compile.
inline constexpr int most_kept_in_norm_packets = 16;

constexpr bool fits_3d_packets(int32_t dimensions, bool is_in_box, int32_t kept) {
  return dimensions <= 3 && !is_in_box && kept <= most_kept_in_norm_packets;
}

/// A GPU's packets find more neighbors in the tree by further passes, each for at least this many.
inline constexpr int32_t fewest_in_later_pass = 48;

/// Native warps with a query each come in blocks of this many.
inline constexpr int query_warps = 8;

/// Whether portable brute force goes by packets. Slices do if their queries fill much of one.
inline bool scans_packets(Launch launch, int32_t queries) {
  return launch == Launch::thread_per_query || (launch == Launch::split_points && queries >= 8);
}

/// What decides the memory of a search's workers.
struct SearchShape {
  int32_t queries;
  int32_t dimensions;
  int32_t kept;
  int32_t slices;
  size_t scalar_bytes;
};

/// Memory that does not fit in scratch, for a large k or many dimensions, spills into device
/// memory. Then there are only as many workers as that has room for.
struct WorkerNeed {
  /// Zero if scratch memory is enough.
  size_t spill_bytes(const DeviceTraits& device) const;

  Workers workers(const DeviceTraits& device, std::byte* spill) const;

  int64_t wanted;
  size_t bytes_each;
  size_t most_in_scratch;  // For a group.
  int group = 1;           // Workers that share their scratch memory.
};

/// The memory of a packet whose lanes keep their best in memory: a tile, in more than 3 dimensions,
/// and then the lists.
struct PacketLayout {
  explicit PacketLayout(const SearchShape& shape);

  WorkerNeed need(const SearchShape& shape) const;

  int size;  // Its queries.
  int64_t list_stride;
  size_t tile_bytes;
};

/// The memory of a CPU's packet: for each query a row of distances and one of indices, and three
/// more rows to sort in.
struct SurvivorLayout {
  explicit SurvivorLayout(const SearchShape& shape);

  WorkerNeed need(const SearchShape& shape) const;

  int64_t most;  // A query with this many drops all but its best.
  int64_t row;   // With room for one more leaf.
  int size;      // Its queries.
};

/// For a GPU's lanes that serve one query at a time in the tree, from this k on.
inline constexpr int32_t fewest_in_buckets = lane_count + 1;
inline constexpr int bucket_warps = 2;
WorkerNeed bucket_need(const DeviceTraits& device, const SearchShape& shape);

/// For lanes that serve one query at a time, with candidates of this size.
WorkerNeed single_query_need(const DeviceTraits& device, const SearchShape& shape,
                             size_t candidate_bytes, bool is_serial);

}  // namespace plesio::detail
