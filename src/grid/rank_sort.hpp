// A GPU sorts a few small structures in one step: an item's place is the number of smaller ones.
// A file that instantiates this must include its back end's lanes.
#pragma once

#include <plesio/detail/grid/rules.hpp>
#include <plesio/detail/lanes/lanes.hpp>

namespace plesio::detail::pairs {

template <LaneModel Lanes>
struct RankInStructure {
  struct Storage {};

  static constexpr Occupancy occupancy{.warps_per_block = 4, .loops = false};

  PLESIO_INLINE int64_t items() const { return count; }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& /*storage*/, std::byte* /*memory*/,
                                int64_t i) const {
    if (i >= count) return;
    const int next = snapshot.structure_of(static_cast<int32_t>(i)) + 1;
    const int32_t begin = snapshot.starts[next - 1];
    const int32_t end = next < snapshot.structures ? snapshot.starts[next] : count;
    const uint64_t own = unsorted[i];
    const int32_t place = begin + lanes.sum([&](int lane) {
      int32_t smaller_ones = 0;
      PLESIO_UNROLL_BY(8)
      for (int32_t k = begin + lane; k < end; k += lane_count)
        smaller_ones += unsorted[k] < own ? 1 : 0;
      return smaller_ones;
    });
    on_lane(lanes, 0, [&] { sorted[place] = own; });
  }

  Snapshot snapshot;
  const uint64_t* unsorted;
  uint64_t* sorted;
  int32_t count;
};

/// Returns `sorted`.
template <class AnyDevice>
uint64_t* rank_sort(const AnyDevice& device, const Snapshot& snapshot, const uint64_t* unsorted,
                    uint64_t* sorted, int32_t count) {
  launch_lanes(device, "plesio::pairs::rank_in_structure",
               RankInStructure<typename AnyDevice::Lanes>{snapshot, unsorted, sorted, count},
               Workers{count});
  return sorted;
}

}  // namespace plesio::detail::pairs
