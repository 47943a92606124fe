// A warp per query: a set of lanes serves one query, each lane with one point at a time.
#pragma once

#include "tree/single/sources.hpp"

namespace plesio::detail {

template <LaneModel Lanes, class Scalar, class Source, class Collector>
struct SearchOneByOne {
  struct Storage {};

  static constexpr Occupancy occupancy{.warps_per_block = Collector::warps_per_block};

  PLESIO_INLINE int64_t items() const {
    return int64_t{arguments.query_count()} * arguments.slices;
  }

  double nanoseconds() const { return arguments.scan_nanoseconds(); }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& /*storage*/, std::byte* memory,
                                int64_t item) const {
    const bool is_split = !Lanes::is_native && arguments.slices != 1;
    const auto slice = static_cast<int32_t>(is_split ? item / arguments.query_count() : 0);
    const int32_t position = arguments.position(is_split ? item % arguments.query_count() : item);
    const Query<Scalar> query = arguments.query(position);
    if (!query.has_row()) return;
    Collector collector(lanes, arguments, query, memory);
    const bool is_complete =
        !query.can_match() || Source::run(lanes, arguments, query, position, slice, collector);
    if (bool* gave_up = arguments.patience.gave_up; gave_up != nullptr)
      on_lane(lanes, 0, [&] { gave_up[position] = !is_complete; });
    if (is_complete && !arguments.patience.only_tries) collector.finish(slice);
  }

  KernelArguments<Scalar> arguments;
};

template <class Source, class Collector, class Device, class Scalar>
void launch_one_by_one(const Device& device, const char* label,
                       const KernelArguments<Scalar>& arguments, const WorkerNeed& need) {
  using Lanes = typename Device::Lanes;
  Workers workers = need.workers(device.traits(), arguments.spill);
  // Only the device knows how few stragglers there are.
  const int64_t resident = int64_t{Lanes::is_native ? 64 : 32} * device.traits().processors;
  if (arguments.resumes) workers.count = smaller(workers.count, resident);
  launch_lanes(device, label, SearchOneByOne<Lanes, Scalar, Source, Collector>{arguments}, workers);
}

/// With the collector that suits the search.
template <class Source, class Device, class Scalar>
void search_one_by_one(const Device& device, const char* label,
                       const KernelArguments<Scalar>& arguments) {
  using Lanes = typename Device::Lanes;
  if constexpr (!Lanes::is_serial && Source::walks) {
    if (arguments.search.kept >= fewest_in_buckets) {
      return launch_one_by_one<Source, BestOfOne<Lanes, Scalar, true>>(
          device, label, arguments, bucket_need(device.traits(), arguments.shape()));
    }
  }
  const WorkerNeed need = single_query_need(device.traits(), arguments.shape(),
                                            sizeof(Candidate<Scalar>), Lanes::is_serial);
  if constexpr (Source::walks) {
    if (arguments.search.takes_all && arguments.search.lists.indices == nullptr)
      return launch_one_by_one<Source, CountOfOne<Lanes, Scalar, Source::is_wide>>(device, label,
                                                                                   arguments, need);
  }
  if (arguments.search.takes_all) {
    launch_one_by_one<Source, MatchesOfOne<Lanes, Scalar>>(device, label, arguments, need);
  } else {
    launch_one_by_one<Source, BestOfOne<Lanes, Scalar>>(device, label, arguments, need);
  }
}

/// Takes every slice's best, then every slice's second best, until a round adds nothing.
template <LaneModel Lanes, class Scalar>
struct MergeSlices {
  struct Storage {};

  static constexpr Occupancy occupancy{.warps_per_block = query_warps,
                                       .resident_warps = query_warps};

  PLESIO_INLINE int64_t items() const { return arguments.search.queries.rows; }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& /*storage*/, std::byte* memory,
                                int64_t position) const {
    constexpr int loads = Lanes::is_serial ? 1 : 4;  // In flight.
    const Query<Scalar> query = arguments.query(static_cast<int32_t>(position));
    if (!query.has_row()) return;
    BestOfOne<Lanes, Scalar> best(lanes, arguments, query, memory);
    uint32_t added = ~0U;
    for (int32_t j = 0; j < arguments.search.kept && added != 0; ++j) {
      added = 0;
      for (int32_t first = 0; first < arguments.slices; first += loads * lane_count) {
        PerLane<Lanes, Candidate<Scalar>> heads[loads];
        PLESIO_UNROLL
        for (int i = 0; i < loads; ++i) {
          heads[i] = per_lane(lanes, [&](int lane) {
            const int32_t slice = first + i * lane_count + lane;
            return slice < arguments.slices ? arguments.partial(query.row, j, slice)
                                            : Candidate<Scalar>::none();
          });
        }
        PLESIO_UNROLL
        for (const auto& head : heads) {
          const uint32_t better =
              lanes.vote([&](int lane) { return head[lane] < best.reach().worst; });
          best.add(better, [&](int lane) { return head[lane]; });
          added |= better;
        }
      }
    }
    best.write_row();
  }

  KernelArguments<Scalar> arguments;
};

}  // namespace plesio::detail
