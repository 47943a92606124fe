// Writes compressed rows out as a PairTable. A file that instantiates this must include its back
// end's lanes.
#pragma once

#include <plesio/detail/lanes/lanes.hpp>
#include "api/pairs/table.hpp"

namespace plesio::detail::pairs {

/// `AnyRows::row(i)` has `size()` and `pair(k)`. An item is a row.
template <LaneModel Lanes, class Scalar, class AnyRows>
struct WritePairs {
  /// A GPU's lanes store consecutive numbers, which takes a third of the transactions.
  struct Storage {
    int32_t shifts[3 * lane_count];
    Scalar displacements[3 * lane_count];
  };

  static constexpr int sector_entries = 4;
  static constexpr Occupancy occupancy{.warps_per_block = 4, .loops = false};

  PLESIO_INLINE int64_t items() const { return count; }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& storage, std::byte* /*memory*/,
                                int64_t i) const {
    if (i >= count) return;
    const auto row = rows.row(static_cast<int32_t>(i));
    const int64_t start = offsets[i];
    const int32_t size = row.size();
    if constexpr (Lanes::is_serial) {
      for (int32_t k = 0; k < size; ++k) table.write(start + k, row.pair(k));
    } else {
      auto* displacements = static_cast<Scalar*>(table.displacements);
      // Steps start on whole sectors of memory, which parts of one would have to read first.
      const int64_t end = start + size;
      for (int64_t first = start - start % sector_entries; first < end; first += lane_count) {
        lanes.each([&](int lane) {
          const int64_t place = first + lane;
          if (place < start || place >= end) return;
          const Pair<Scalar> pair = row.pair(static_cast<int32_t>(place - start));
          table.write_scalars(place, pair);
          table.write_axes(storage.shifts, lane, pair.shift);
          if (displacements != nullptr)
            table.write_axes(storage.displacements, lane, pair.displacement);
        });
        const int64_t at = first * table.axes;
        const auto skipped = static_cast<int>(larger<int64_t>(start - first, 0)) * table.axes;
        const auto staged =
            static_cast<int>(smaller<int64_t>(end - first, lane_count)) * table.axes;
        for_range(lanes, staged, [&](int k) {
          if (k < skipped) return;
          table.shifts[at + k] = storage.shifts[k];
          if (displacements != nullptr) displacements[at + k] = storage.displacements[k];
        });
      }
    }
  }

  AnyRows rows;
  int64_t count;
  const int64_t* offsets;
  PairTable table;
};

template <class Scalar, class AnyDevice, class AnyRows>
void write_pairs(const AnyDevice& device, const AnyRows& rows, int64_t count,
                 const int64_t* offsets, const PairTable& table) {
  launch_lanes(device, "plesio::pairs::write_table",
               WritePairs<typename AnyDevice::Lanes, Scalar, AnyRows>{rows, count, offsets, table},
               Workers{count});
}

}  // namespace plesio::detail::pairs
