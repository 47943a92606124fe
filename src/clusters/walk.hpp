// The engine for clusters. None of its searches stores a pair.
//
// Each leaf of the tree is a packet of 32 queries, which walk the tree together, image by image. A
// gauge measures, and a collector does one of five things with the distances: it counts them, bins
// them, groups its own leaf, links it to others, or keeps the least that leaves a component.
//
// Dense data stay cheap in two ways. A node that lies wholly within reach is counted at once, and a
// node whose points share a component has that label, so that the component's own points skip it.
#pragma once

#include <plesio/detail/search/cursor.hpp>
#include "clusters/gauges.hpp"

namespace plesio::detail::clusters {

/// How a collector goes through the tree.
struct Route {
  Order order = Order::position;
  Images images = Images::every;
  bool starts_home = false;  // It sees its own leaf before any other,
  bool stays_home = false;   // or no other at all.
};

/// The positions to search in one image.
struct Positions {
  int32_t first;
  int32_t last;
};

/// What all collectors know. Each also has:
///
///     route                          a Route
///     active()                       the lanes that are still searching
///     reach()
///     enters(gauge, node)            the lanes that must look inside
///     take(leaf, lanes, distances)   with `distances(query)` from the gauge
///     finish()
template <LaneModel Lanes, class Scalar>
struct Packet {
  PLESIO_INLINE int32_t position(int lane) const { return home * fanout + lane; }

  PLESIO_INLINE static bool wants_images() { return true; }

  /// One that meets each pair from one end only searches the earlier positions of its own image,
  /// and all of every second other image.
  PLESIO_INLINE Positions positions() const {
    const int32_t last = space.points.present - 1;
    return {0, is_one_way && is_home_image ? smaller(position(fanout - 1), last) : last};
  }

  PLESIO_INLINE uint32_t within(const PerLane<Lanes, Scalar>& distances, Scalar limit) const {
    return lanes.vote([&](int lane) { return distances[lane] <= limit; });
  }

  /// For each of the `queries`, the points of a leaf within `limit`. If many ask, it is cheaper to
  /// show all lanes each point than to let them vote on each query.
  template <class Distances>
  PLESIO_INLINE PerLane<Lanes, uint32_t> friends_in(int32_t leaf, uint32_t queries,
                                                    const Distances& distances,
                                                    Scalar limit) const {
    PerLane<Lanes, uint32_t> friends = {};
    if constexpr (!Lanes::is_serial && MeasuresPoints<Distances, Scalar>) {
      if (bit_count(queries) >= (Lanes::has_cheap_votes ? 18 : 8)) {
        PLESIO_UNROLL_BY(8)
        for (int other = fanout - 1; other >= 0; --other) {
          const auto keys = distances.to(space.points.tree.points[leaf * fanout + other]);
          lanes.each([&](int lane) {
            friends[lane] = 2 * friends[lane] + static_cast<uint32_t>(keys[lane] <= limit);
          });
        }
        return per_lane(lanes,
                        [&](int lane) { return has_lane(queries, lane) ? friends[lane] : 0; });
      }
    }
    for (; queries != 0; queries &= queries - 1) {
      const int query = lowest_bit(queries);
      const uint32_t found = within(distances(query), limit);
      on_lane(lanes, query, [&] { friends[query] = found; });
    }
    return friends;
  }

  PLESIO_INLINE bool holds_home(const Node<Scalar>& node) const {
    return is_home_image && node.holds(home);
  }

  const Lanes& lanes;
  const Space<Scalar>& space;
  int32_t home;
  bool is_one_way = false;
  bool is_home_image = true;
};

/// The kernel. See Occupancy.
template <class Device, class Scalar, template <class, class> class Gauge, class Task>
struct WalkLeaves {
  using Lanes = typename Device::Lanes;
  using Collector = typename Task::template Collector<Lanes, typename Device::Atomics>;
  using OwnGauge = Gauge<Lanes, Scalar>;
  using Storage = typename Collector::Storage;

  static constexpr Route route = Collector::route;
  static constexpr int resident_warps = !std::is_same_v<OwnGauge, NarrowGauge<Lanes, float>> ? 0
                                        : Lanes::has_cheap_votes                             ? 40
                                                                                             : 32;
  static constexpr Occupancy occupancy{
      .warps_per_block = 4, .resident_warps = resident_warps, .loops = false};

  PLESIO_INLINE int64_t items() const { return leaves.size; }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& storage, std::byte* /*memory*/,
                                int64_t item) const {
    if (item >= items()) return;
    Collector collector({lanes, space, static_cast<int32_t>(leaves.begin + item)}, task, storage);
    if (collector.active() != 0) {
      OwnGauge gauge(lanes, space, collector.home, collector.active());
      if constexpr (route.stays_home) {
        collector.take(collector.home, collector.active(), gauge.open(collector.home));
      } else if constexpr (requires { gauge.move_to(Shift{}); }) {
        walk_images(gauge, collector);
      } else {
        walk(gauge, collector);
      }
    }
    collector.finish();
  }

  /// The queries' own image comes first, since it may shorten their reach.
  PLESIO_INLINE void walk_images(OwnGauge& gauge, Collector& collector) const {
    ImageRange range = {};
    for (int32_t next = 0, count = 0;;) {
      walk(gauge, collector);
      if (collector.is_home_image) {
        collector.is_home_image = false;
        if (!space.tiling.repeats || !collector.wants_images()) return;
        range = space.tiling.images_near(gauge.region(), collector.reach().limit, route.images);
        if (range.volume() > most_images) {
          return on_lane(collector.lanes, 0, [&] { Device::Atomics::store(is_refused, 1); });
        }
        count = static_cast<int32_t>(range.volume());
      }
      Shift image;
      do {
        if (next == count || collector.active() == 0) return;
        image = image_in(range, next++);
      } while (collector.is_one_way ? !is_positive(image) : is_zero(image));
      gauge.move_to(image);
    }
  }

  PLESIO_INLINE void walk(const OwnGauge& gauge, Collector& collector) const {
    using Cursor = TreeCursor<Lanes, Scalar, typename OwnGauge::Near, route.order>;
    const Tree<Scalar>& tree = space.points.tree;
    const auto [first, last] = collector.positions();
    const int32_t home = route.starts_home && collector.is_home_image ? collector.home : no_leaf;
    Cursor cursor = route.order == Order::coarse && home != no_leaf
                        ? Cursor(collector.lanes, tree, gauge.near(), first, last, false, home)
                        : Cursor(collector.lanes, tree, gauge.near(), first, last);
    uint32_t reaching = 0;
    const auto enters = [&](const Box<Scalar> box, int level, int32_t node) {
      reaching = level == 0 && node == home ? 0 : collector.enters(gauge, {box, level, node});
      return reaching != 0;
    };
    if (home != no_leaf) reaching = collector.enters(gauge, {tree.box(0, home), 0, home});
    for (int32_t leaf = home;;) {
      if (reaching != 0) collector.take(leaf, reaching, gauge.open(leaf));
      if (collector.active() == 0) return;
      if ((leaf = cursor.next_leaf(collector.reach(), enters)) == no_leaf) return;
    }
  }

  PLESIO_INLINE static Shift image_in(const ImageRange& range, int32_t number) {
    const int32_t along_z = range.high[2] - range.low[2] + 1;
    const int32_t along_y = range.high[1] - range.low[1] + 1;
    return {range.low[0] + number / along_z / along_y, range.low[1] + number / along_z % along_y,
            range.low[2] + number % along_z};
  }

  PLESIO_INLINE static bool is_positive(const Shift& image) {
    return (image.x != 0 ? image.x : image.y != 0 ? image.y : image.z) > 0;
  }

  Space<Scalar> space;
  Task task;
  Span leaves;  // Of the queries.
  int32_t* is_refused;
};

}  // namespace plesio::detail::clusters
