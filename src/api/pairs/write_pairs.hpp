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

  static constexpr Occupancy occupancy{.warps_per_block = 4};

  PLESIO_INLINE int64_t items() const { return count; }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& storage, std::byte* /*memory*/,
                                int64_t i) const {
    const auto row = rows.row(static_cast<int32_t>(i));
    const int64_t start = offsets[i];
    const int32_t size = row.size();
    if constexpr (Lanes::is_serial) {
      for (int32_t k = 0; k < size; ++k) table.write(start + k, row.pair(k));
    } else {
      auto* displacements = static_cast<Scalar*>(table.displacements);
      for (int32_t left = size; left > 0; left -= lane_count) {
        const int32_t first = size - left;
        lanes.each([&](int lane) {
          if (lane >= left) return;
          const Pair<Scalar> pair = row.pair(first + lane);
          table.write_scalars(start + first + lane, pair);
          table.write_axes(storage.shifts, lane, pair.shift);
          if (displacements != nullptr)
            table.write_axes(storage.displacements, lane, pair.displacement);
        });
        const int64_t at = (start + first) * table.axes;
        for_range(lanes, smaller(left, lane_count) * table.axes, [&](int k) {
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

inline Workers workers_for_rows(const Device& device, int64_t rows) {
  return {smaller(rows, int64_t{256} * device.traits().processors)};
}

template <class Scalar, class AnyDevice, class AnyRows>
void write_pairs(const AnyDevice& device, const AnyRows& rows, int64_t count,
                 const int64_t* offsets, const PairTable& table) {
  launch_lanes(device, "plesio::pairs::write_table",
               WritePairs<typename AnyDevice::Lanes, Scalar, AnyRows>{rows, count, offsets, table},
               workers_for_rows(device, count));
}

}  // namespace plesio::detail::pairs
