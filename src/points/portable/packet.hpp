// Up to 32 queries in scratch memory, one per lane, and the tile of points that they share.
#pragma once

#include "core/portable/lanes.hpp"
#include "points/job.hpp"

namespace plesio::detail {

/// Bit j is `test(j)`. CPUs vectorize this.
template <int Count = fanout, class Test>
PLESIO_INLINE uint32_t mask_where(const Test& test) {
  uint32_t mask = 0;
  for (int j = 0; j < Count; ++j) mask |= static_cast<uint32_t>(test(j)) << j;
  return mask;
}

template <class Scalar>
struct alignas(32) Tile {
  PLESIO_INLINE void set(int slot, const Point<Scalar>& p) {
    x[slot] = p.x;
    y[slot] = p.y;
    z[slot] = p.z;
    index[slot] = p.index;
  }

  PLESIO_INLINE Point<Scalar> operator[](int slot) const {
    return {x[slot], y[slot], z[slot], index[slot]};
  }

  Scalar x[fanout], y[fanout], z[fanout];
  int32_t index[fanout];
};

template <class Scalar>
struct Packet {
  PLESIO_INLINE void set(int lane, const Query<Scalar>& query) {
    points.set(lane, query.point);
    limit[lane] = query.limit;
    row[lane] = query.row;
    cloud[lane] = query.cloud;
    first[lane] = query.first;
    last[lane] = query.last;
    // A query that cannot match must not widen the reach of its packet.
    set_worst(lane, query.can_match() ? Entry<Scalar>::none() : Entry<Scalar>{0, 0});
  }

  PLESIO_INLINE void set_worst(int lane, const Entry<Scalar>& worst) {
    worst_rank[lane] = worst.rank;
    worst_index[lane] = worst.index;
  }

  PLESIO_INLINE Reach<Scalar> reach(int lane) const {
    return {limit[lane], {worst_index[lane], worst_rank[lane]}};
  }

  /// Gives a point to a lane's collector, if the point is within reach and not excluded.
  template <class Collector>
  PLESIO_INLINE void offer(const Search<Scalar>& search, Collector& collector, int lane,
                           Scalar distance, int32_t index) {
    if (search.reaches(reach(lane), distance, index) &&
        !search.excludes(points.index[lane], index)) {
      set_worst(lane, collector.insert(lane, search.entry(distance, index)));
    }
  }

  /// Offers a lane those of 32 points whose bits are set in `allowed`.
  template <Norm N = Norm::l2, class Collector, class Points>
  PLESIO_INLINE void scan(const Search<Scalar>& search, Collector& collector, int lane,
                          const Points& tile, uint32_t allowed) {
    const Point<Scalar> query = points[lane];
    const Scalar bound = search.bound(reach(lane));
    const auto measure = [&](int j) { return distance_in<N>(query, Point<Scalar>(tile[j])); };
    // A GPU would have to keep the distances in memory, and measures again instead.
    Scalar distances[Collector::is_host ? fanout : 1];
    for (int j = 0; j < fanout && Collector::is_host; ++j) distances[j] = measure(j);
    const auto distance = [&](int j) { return Collector::is_host ? distances[j] : measure(j); };

    Entry<Scalar> worst = reach(lane).worst;
    for (uint32_t rest = allowed & mask_where([&](int j) { return distance(j) <= bound; });
         rest != 0; rest &= rest - 1) {
      const int j = lowest_bit(rest);
      const Entry<Scalar> entry = search.entry(distance(j), tile[j].index);
      if (entry < worst && !search.excludes(query.index, entry.index)) {
        worst = collector.insert(lane, entry);
      }
    }
    set_worst(lane, worst);
  }

  /// Offers a lane only the nearest of 32 points.
  template <class Collector>
  PLESIO_INLINE void offer_nearest(const Search<Scalar>& search, Collector& collector, int lane,
                                   const Point<Scalar>* leaf) {
    const Point<Scalar> query = points[lane];
    Entry<Scalar> nearest = Entry<Scalar>::none();
    for (int j = 0; j < fanout; ++j) {
      const Point<Scalar> p = leaf[j];
      const Entry<Scalar> entry{p.index, smaller(infinity<Scalar>, squared_distance(query, p))};
      nearest = Entry<Scalar>::select(entry < nearest, entry, nearest);
    }
    offer(search, collector, lane, nearest.rank, nearest.index);
  }

  Tile<Scalar> points;
  Scalar limit[packet_size];
  Scalar worst_rank[packet_size];
  int32_t worst_index[packet_size];
  int32_t row[packet_size];
  int32_t cloud[packet_size];
  int32_t first[packet_size];
  int32_t last[packet_size];
};

}  // namespace plesio::detail
