// A thread per query: a set of lanes takes a packet of consecutive queries.
//
// A source yields the hits of all lanes among some points. It has:
//
//     guess_limits()             may lower the lanes' limits, and returns those lanes
//     next(collector, hits)      returns false at the end
//     measure(lane, position)    a hit's index and exact distance
//     tighten(collector)         for when reaches have shrunk
//     is_complete()              false if it gave up
//     heeds_choice               see `KernelArguments::chosen`
//     loops                      see Occupancy
//
// A collector has `reach(lane)`; `take(hits, is_last, source)`, which returns whether reaches may
// have shrunk; and `write()`.
#pragma once

#include "tree/kernels.hpp"

namespace plesio::detail {

/// The lanes' hits among the points from `base` on.
template <class Lanes>
struct PacketHits {
  int32_t base = 0;
  PerLane<Lanes, uint32_t> masks = {};
};

/// One round of a packet: the queries that can match are all of one cloud.
template <class Lanes, class Scalar>
struct Packet {
  const Lanes& lanes;
  const KernelArguments<Scalar>& arguments;
  PerLane<Lanes, Query<Scalar>>& queries;
  uint32_t members;   // The lanes that get a row.
  uint32_t matching;  // Those that can match.
  int32_t start;      // The position of the first lane's query.
  int32_t cloud;
  int32_t slice;
  Span rows;  // Of the cloud, for a scan.
};

/// A bound on the worst of every lane. Its key and its index may come from different lanes.
template <LaneModel Lanes, class Scalar, class Collector>
PLESIO_INLINE Candidate<Scalar> worst_of_all(const Lanes& lanes,
                                             const PerLane<Lanes, Query<Scalar>>& queries,
                                             const Collector& collector) {
  const auto worst = per_lane(lanes, [&](int lane) {
    return Candidate<Scalar>::select(queries[lane].can_match(), collector.reach(lane).worst,
                                     {0, 0});
  });
  return {lanes.max([&](int lane) { return worst[lane].index; }),
          bit_cast<Scalar>(
              lanes.max([&](int lane) { return bit_cast<Bits<Scalar>>(worst[lane].key); }))};
}

/// The layout of a packet that needs no memory beside its Storage.
struct FullPacket {
  static constexpr int size = lane_count;
};

template <class Device, class Scalar, class Source, class Collector>
struct SearchPackets {
  using Lanes = typename Device::Lanes;
  using Layout = typename Collector::Layout;

  struct Storage {
    typename Source::Storage source;
    typename Collector::Storage collector;
  };

  static constexpr Occupancy occupancy{Collector::occupancy.warps_per_block,
                                       Collector::occupancy.resident_warps,
                                       Collector::occupancy.loops || Source::loops};

  PLESIO_INLINE int64_t items() const {
    return divide_up(arguments.search.queries.rows, layout.size) * slices();
  }

  /// As a rule no query gives up, and a worker for each packet would take long to find that out.
  Workers workers(const DeviceTraits& device) const {
    const bool is_mostly_idle = Source::loops && arguments.chosen != nullptr;
    return {is_mostly_idle ? smaller(items(), int64_t{128} * device.processors) : items()};
  }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& storage, std::byte* memory,
                                int64_t item) const {
    const SearchParameters<Scalar>& search = arguments.search;
    const auto slice = static_cast<int32_t>(item % slices());
    const int64_t start = item / slices() * layout.size;

    // Each round serves the waiting lanes of one cloud. Lanes whose guess fell short wait on.
    uint32_t waiting = lanes.vote(
        [&](int lane) { return (lane < layout.size) & (start + lane < search.queries.rows); });
    if (Source::heeds_choice && arguments.chosen != nullptr) {
      waiting = lanes.vote(
          [&](int lane) { return has_lane(waiting, lane) && arguments.chosen[start + lane]; });
    }
    bool may_guess = Collector::gains_from_a_guess;
    while (lanes.uniform(waiting != 0)) {
      auto queries = per_lane(lanes, [&](int lane) {
        if (!has_lane(waiting, lane)) return Query<Scalar>::idle();
        return search.query(static_cast<int32_t>(start + lane), arguments.sorted_queries);
      });
      const uint32_t matching = lanes.vote([&](int lane) { return queries[lane].can_match(); });
      const int32_t cloud =
          lanes.from(highest_bit(matching | 1), [&](int lane) { return queries[lane].cloud; });
      const uint32_t others =
          vote_in(lanes, matching, [&](int lane) { return queries[lane].cloud != cloud; });
      each_in(lanes, others, [&](int lane) { queries[lane] = Query<Scalar>::idle(); });
      const Packet<Lanes, Scalar> packet{lanes,
                                         arguments,
                                         queries,
                                         waiting & ~others,
                                         matching & ~others,
                                         static_cast<int32_t>(start),
                                         cloud,
                                         slice,
                                         rows_of(cloud, slice)};
      waiting = others;

      Collector collector(packet, layout, storage.collector, memory);
      if (matching != 0) {
        Source source(packet, storage.source, memory);
        const uint32_t guessing = lanes.uniform(may_guess) ? source.guess_limits() : 0;
        if (!collect(source, collector)) {
          leave_behind(packet);
          continue;
        }
        const uint32_t short_of_neighbors = vote_in(
            lanes, guessing, [&](int lane) { return !collector.reach(lane).worst.is_real(); });
        each_in(lanes, short_of_neighbors, [&](int lane) { queries[lane].row = -1; });
        waiting |= short_of_neighbors;
        may_guess = Collector::gains_from_a_guess && short_of_neighbors == 0;
      }
      collector.write();
      lanes.sync();
    }
  }

  double nanoseconds() const { return arguments.scan_nanoseconds(); }

  PLESIO_INLINE int32_t slices() const { return Collector::takes_slices ? arguments.slices : 1; }

  PLESIO_INLINE Span rows_of(int32_t cloud, int32_t slice) const {
    const int32_t size = arguments.search.points.span(cloud).size;
    return Collector::takes_slices ? arguments.slice_of(size, slice) : Span{0, size};
  }

  PLESIO_INLINE static bool collect(Source& source, Collector& collector) {
    for (bool has_more = true; has_more;) {
      PacketHits<Lanes> hits;
      has_more = source.next(collector, hits);
      if (collector.take(hits, !has_more, source)) source.tighten(collector);
    }
    return source.is_complete();
  }

  /// Lists the packet's queries as stragglers.
  PLESIO_INLINE void leave_behind(const Packet<Lanes, Scalar>& packet) const {
    const Lanes& lanes = packet.lanes;
    const Stragglers& stragglers = arguments.stragglers;
    const uint32_t leaving = lanes.vote([&](int lane) { return packet.queries[lane].has_row(); });
    const int32_t first = lanes.from(0, [&](int lane) {
      return lane == 0 ? Device::Atomics::add(stragglers.count, bit_count(leaving)) : 0;
    });
    each_in(lanes, leaving, [&](int lane) {
      stragglers.positions[first + rank_in(leaving, lane)] = packet.start + lane;
    });
    lanes.sync();
  }

  KernelArguments<Scalar> arguments;
  Layout layout;
};

}  // namespace plesio::detail
