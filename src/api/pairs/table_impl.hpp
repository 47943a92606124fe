// Defines write_table. A file that instantiates it must include its back end's lanes.
#pragma once

#include <plesio/detail/lanes/lanes.hpp>
#include <plesio/neighbor_list_view.hpp>
#include "api/pairs/write_pairs.hpp"
#include "runtime/scratch.hpp"

namespace plesio::detail::pairs {

template <class Scalar>
struct StridedPositions {
  PLESIO_INLINE Scalar operator()(int32_t i, int c) const {
    return data[i * row_stride + c * coordinate_stride];
  }

  const Scalar* data;
  int64_t row_stride;
  int64_t coordinate_stride;
};

template <class Scalar>
using StridedList = NeighborListView<Scalar, StridedPositions<Scalar>>;

/// The rows of a list that `is_simple`. A kernel that serves only those takes half the registers.
template <class Scalar>
struct NearestImages {
  struct Row {
    PLESIO_INLINE int32_t size() const { return any.size(); }

    PLESIO_INLINE Pair<Scalar> pair(int32_t k) const {
      return any.measure_nearest(any.index(k), any.view_.position(any.index(k)));
    }

    typename StridedList<Scalar>::Row any;
  };

  bool is_simple() const { return list.is_simple(); }
  PLESIO_INLINE Row row(int32_t i) const { return {list.row(i)}; }

  StridedList<Scalar> list;
};

/// Copies the entries that are in reach to the front of the same row of `kept`.
template <LaneModel Lanes, class Scalar>
struct KeepInReach {
  struct Storage {};

  static constexpr Occupancy occupancy{.warps_per_block = 4};

  PLESIO_INLINE int64_t items() const { return kept.count; }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& /*storage*/, std::byte* /*memory*/,
                                int64_t i) const {
    const auto row = list.row(static_cast<int32_t>(i));
    const int64_t start = kept.offsets[i];
    const auto copy = [&](int32_t from, int32_t to) {
      kept.indices[start + to] = row.index(from);
      if (images != nullptr) kept.images[start + to] = images[start + from];
    };
    int32_t count = 0;
    if constexpr (Lanes::is_serial) {
      for (int32_t k = 0; k < row.size(); ++k) {
        copy(k, count);  // Whether or not it is in reach: a CPU cannot predict that.
        count += row.in_reach(row.pair(k)) ? 1 : 0;
      }
    } else {
      for (int32_t first = 0; first < row.size(); first += lane_count) {
        const uint32_t hits = lanes.vote([&](int lane) {
          return lane < row.size() - first && row.in_reach(row.pair(first + lane));
        });
        each_in(lanes, hits, [&](int lane) { copy(first + lane, count + rank_in(hits, lane)); });
        count += bit_count(hits);
      }
    }
    on_lane(lanes, 0, [&] { totals[i] = kept.counts[i] = count; });
  }

  StridedList<Scalar> list;
  const Image* images;
  Rows kept;
  int64_t* totals;
};

template <class Scalar, class AnyDevice>
void write_table_in(const AnyDevice& device, const TableRequest& request) {
  const auto& [state, positions, system, options, tests_reach, workspace, reserve] = request;
  CurrentList list = current_list(device.traits().call, &state, positions, system, options);
  const StridedPositions<Scalar> accessor{static_cast<const Scalar*>(positions.data),
                                          positions.stride[0], positions.stride[1]};
  const int64_t rows = state.rows.count;

  Scratch scratch(device, workspace);
  int64_t* offsets = state.rows.offsets;
  int64_t total = state.pairs;
  if (tests_reach) {
    Rows kept = list.rows;
    std::byte* spare = scratch.carve([&, entries = total](Carver& carver) {
      kept.indices = carver.take<int32_t>(entries);
      kept.images = carver.take<Image>(list.rows.images != nullptr ? entries : 0);
      kept.counts = carver.take<int32_t>(rows);
      offsets = carver.take<int64_t>(rows + 1);
      return carver.take<std::byte>(device.spare_bytes(rows + 1));
    });
    device.clear(offsets + rows, sizeof(int64_t));
    using Keep = KeepInReach<typename AnyDevice::Lanes, Scalar>;
    launch_lanes(device, "plesio::pairs::keep_in_reach",
                 Keep{{list, accessor}, list.rows.images, kept, offsets},
                 Workers{smaller<int64_t>(rows, int64_t{256} * device.traits().processors)});
    device.scan(offsets, rows + 1, spare);
    total = device.read(offsets + rows);
    list.rows = kept;
  }
  const NearestImages<Scalar> nearest{{list, accessor}};
  if (nearest.is_simple())
    return write_pairs<Scalar>(device, nearest, rows, offsets, reserve(total));
  write_pairs<Scalar>(device, nearest.list, rows, offsets, reserve(total));
}

template <class AnyDevice>
void write_table(const AnyDevice& device, const TableRequest& request) {
  is_wide(request.positions) ? write_table_in<double>(device, request)
                             : write_table_in<float>(device, request);
}

}  // namespace plesio::detail::pairs
