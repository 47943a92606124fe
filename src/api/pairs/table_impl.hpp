// Defines write_table. One file per back end includes it.
#pragma once

#include <plesio/neighbor_list_view.hpp>
#include "api/pairs/table.hpp"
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

template <class Scalar>
struct CountPairsInReach {
  PLESIO_INLINE void operator()(int64_t i) const {
    int64_t count = 0;
    if (i < list.rows()) {
      list.for_each_neighbor(static_cast<int32_t>(i), [&](const Pair<Scalar>&) { ++count; });
    }
    counts[i] = count;
  }

  StridedList<Scalar> list;
  int64_t* counts;
};

/// Several lanes can share a row only if none of its entries is dropped.
template <class Scalar>
struct WritePairs {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto i = static_cast<int32_t>(item / lanes);
    const auto lane = static_cast<int32_t>(item % lanes);
    const auto row = list.row(i);
    int64_t place = offsets[i] + lane;
    for (int32_t k = lane; k < row.size(); k += lanes) {
      const Pair<Scalar> pair = row.pair(k);
      if (tests_reach && !row.in_reach(pair)) continue;
      write(place, pair);
      place += lanes;
    }
  }

  PLESIO_INLINE void write(int64_t place, const Pair<Scalar>& pair) const {
    table.i[place] = pair.i;
    table.j[place] = pair.j;
    table.shifts[3 * place] = pair.shift.x;
    table.shifts[3 * place + 1] = pair.shift.y;
    table.shifts[3 * place + 2] = pair.shift.z;
    if (table.displacements == nullptr) return;
    static_cast<Vector3<Scalar>*>(table.displacements)[place] = pair.displacement;
    static_cast<Scalar*>(table.squared_distances)[place] = pair.squared_distance;
  }

  StridedList<Scalar> list;
  const int64_t* offsets;
  PairTable table;
  int32_t lanes;
  bool tests_reach;
};

template <class Scalar, class AnyDevice>
void write_table_in(const AnyDevice& device, const TableRequest& request) {
  const auto& [state, positions, system, options, tests_reach, workspace, reserve] = request;
  const StridedList<Scalar> list(
      current_list(device.traits().call, &state, positions, system, options),
      {static_cast<const Scalar*>(positions.data), positions.stride[0], positions.stride[1]});
  const int64_t rows = state.rows.count;

  Scratch scratch(device, workspace);
  int64_t* offsets = state.rows.offsets;
  int64_t total = state.pairs;
  if (tests_reach) {
    std::byte* spare = nullptr;
    scratch.carve([&](Carver& carver) {
      offsets = carver.take<int64_t>(rows + 1);
      spare = carver.take<std::byte>(device.spare_bytes(rows + 1));
    });
    device.for_each_vectorized("plesio::pairs::count_in_reach", rows + 1,
                               CountPairsInReach<Scalar>{list, offsets});
    device.scan(offsets, rows + 1, spare);
    total = device.read(offsets + rows);
  }
  const int32_t lanes = AnyDevice::is_host || tests_reach ? 1 : 16;
  device.for_each_vectorized("plesio::pairs::write_table", rows * lanes,
                             WritePairs<Scalar>{list, offsets, reserve(total), lanes, tests_reach});
}

template <class AnyDevice>
void write_table(const AnyDevice& device, const TableRequest& request) {
  is_wide(request.positions) ? write_table_in<double>(device, request)
                             : write_table_in<float>(device, request);
}

}  // namespace plesio::detail::pairs
