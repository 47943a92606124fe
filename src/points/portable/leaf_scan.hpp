// How the queries of a packet go through the 32 leaves of one node, nearest first.
#pragma once

#include "points/portable/packet.hpp"

namespace plesio::detail {

/// The child that a single query takes next.
template <class Scalar>
struct Nearest {
  using Value = Nearest;

  PLESIO_INLINE static Nearest identity() { return {Entry<Scalar>::none(), 0}; }
  PLESIO_INLINE static Nearest join(const Nearest& a, const Nearest& b) {
    const bool takes_b = b.order < a.order || (!(a.order < b.order) && b.child > a.child);
    return takes_b ? b : a;
  }

  Entry<Scalar> order;
  int32_t child;
};

/// The corners of the leaves' boxes, and their least indices.
template <class Scalar>
struct LeafBoxes {
  PLESIO_INLINE void set(int child, const Box<Scalar>& box) {
    lows.set(child, {box.low[0], box.low[1], box.low[2], box.least_index});
    highs.set(child, {box.high[0], box.high[1], box.high[2], 0});
  }

  PLESIO_INLINE Box<Scalar> operator[](int child) const {
    const Point<Scalar> low = lows[child];
    const Point<Scalar> high = highs[child];
    return {{low.x, low.y, low.z}, {high.x, high.y, high.z}, low.index};
  }

  Tile<Scalar> lows;
  Tile<Scalar> highs;
};

template <class ExecutionSpace, class Scalar>
struct LeafScan {
  /// One lane scans the waiting leaves that it reaches, nearest first.
  template <class Collector>
  PLESIO_INLINE void scan_alone(Collector& collector, int lane, uint32_t waiting) const {
    waiting &=
        positions_within(base, node_at(packet.first[lane], 0), node_at(packet.last[lane], 0));
    if constexpr (Lanes<ExecutionSpace>::is_host) {
      scan_in_key_order(collector, lane, waiting);
    } else {
      scan_in_exact_order(collector, lane, waiting);
    }
  }

  /// A CPU measures all boxes once, and picks each next leaf, with its vector lanes.
  template <class Collector>
  PLESIO_INLINE void scan_in_key_order(Collector& collector, int lane, uint32_t waiting) const {
    const Search<Scalar>& search = job.search;
    const Point<Scalar> query = packet.points[lane];
    Scalar gaps[fanout];
    uint32_t keys[fanout];
    for (int child = 0; child < fanout; ++child)
      gaps[child] = squared_distance(boxes[child], query);
    for (int child = 0; child < fanout; ++child) {
      keys[child] = search.order_key(gaps[child], boxes.lows.index[child], child) |
                    ((waiting >> child & 1) - 1);
    }
    // Keys differ, and those already taken wrap around to the top.
    for (uint32_t next = 0;;) {
      const Reach<Scalar> own = packet.reach(lane);
      const Scalar bound = search.bound(own);
      uint32_t ahead = ~0U;
      for (int child = 0; child < fanout; ++child) {
        ahead = smaller(ahead,
                        (keys[child] | (static_cast<uint32_t>(gaps[child] <= bound) - 1)) - next);
      }
      if (ahead >= ~next) return;
      const int child = static_cast<int>((next + ahead) % fanout);
      next += ahead + 1;
      if (!search.reaches(own, gaps[child], boxes.lows.index[child])) continue;
      const int32_t start = (base + child) * fanout;
      packet.scan(search, collector, lane, job.tree.points + start,
                  positions_within(start, packet.first[lane], packet.last[lane]));
    }
  }

  /// A GPU's thread has no registers for so many gaps, and measures the boxes again.
  template <class Collector>
  PLESIO_INLINE void scan_in_exact_order(Collector& collector, int lane, uint32_t waiting) const {
    const Point<Scalar> query = packet.points[lane];
    const int32_t first = packet.first[lane];
    const int32_t last = packet.last[lane];
    while (true) {
      const Reach<Scalar> own = packet.reach(lane);
      Nearest<Scalar> nearest{own.worst, -1};
      for (uint32_t rest = waiting; rest != 0; rest &= rest - 1) {
        const int child = lowest_bit(rest);
        const Box<Scalar> box = boxes[child];
        const Scalar distance = squared_distance(box, query);
        const Entry<Scalar> order = job.search.entry(distance, box.least_index);
        const bool is_reached = job.search.reaches(own, distance, box.least_index);
        waiting ^= static_cast<uint32_t>(!is_reached) << child;
        if (is_reached & (order < nearest.order)) nearest = {order, child};
      }
      if (nearest.child < 0) return;
      waiting &= ~(1U << nearest.child);
      const int32_t start = (base + nearest.child) * fanout;
      const uint32_t allowed = positions_within(start, first, last);
      if (job.search.wants_nearest_only() && allowed == ~0U) {
        packet.offer_nearest(job.search, collector, lane, job.tree.points + start);
        continue;
      }
      packet.scan(job.search, collector, lane, job.tree.points + start, allowed);
    }
  }

  /// All of a GPU's lanes serve a single query, each with one box and then with one point.
  template <class Collector>
  PLESIO_INLINE void scan_together(Collector& collector, uint32_t waiting) const {
    const Search<Scalar>& search = job.search;
    const Point<Scalar> query = packet.points[0];
    waiting &= positions_within(base, node_at(packet.first[0], 0), node_at(packet.last[0], 0));
    while (true) {
      const Reach<Scalar> own = packet.reach(0);
      const uint32_t least = lanes.min(fanout, [&](int child) {
        const Box<Scalar> box = boxes[child];
        const Scalar gap = squared_distance(box, query);
        const bool is_near =
            ((waiting >> child & 1) != 0) & search.reaches(own, gap, box.least_index);
        return is_near ? search.order_key(gap, box.least_index, child) : ~0U;
      });
      if (least == ~0U) return;
      waiting &= ~(1U << least % fanout);
      const int32_t start = (base + static_cast<int>(least % fanout)) * fanout;
      const Point<Scalar>* leaf = job.tree.points + start;
      const uint32_t candidates =
          positions_within(start, packet.first[0], packet.last[0]) &
          lanes.vote(fanout, [&](int slot) {
            return search.reaches(own, squared_distance(query, leaf[slot]), leaf[slot].index);
          });
      if (candidates == 0) continue;
      lanes.each_in(1, [&](int lane) {
        for (uint32_t rest = candidates; rest != 0; rest &= rest - 1) {
          const Point<Scalar> p = leaf[lowest_bit(rest)];
          packet.offer(search, collector, lane, squared_distance(query, p), p.index);
        }
      });
    }
  }

  const Lanes<ExecutionSpace>& lanes;
  const Job<Scalar>& job;
  Packet<Scalar>& packet;
  const LeafBoxes<Scalar>& boxes;
  int32_t base;  // The first leaf.
};

}  // namespace plesio::detail
