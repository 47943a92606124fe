#pragma once

#include <plesio/detail/search/leaf_filter.hpp>
#include <plesio/detail/search/wide.hpp>
#include "tree/packets/schedule.hpp"

namespace plesio::detail {

/// TreeLeaves under a wide metric. The queries wait in scratch memory. At a box each lane tests its
/// own; at a leaf the lanes hold the points, and the queries that reach it pass by.
template <LaneModel Lanes, class Scalar>
class WideLeaves {
  using Cursor = TreeCursor<Lanes, Scalar, NearWideBox<Scalar>, Order::coarse>;

 public:
  struct Ball {
    WidePoint<Scalar> center;
    Scalar bound;  // For rough distances.
  };

  struct Storage {
    Ball balls[lane_count];
    WideBox<Scalar> region;
    WidePoint<Scalar> middle;
  };

  static constexpr bool heeds_choice = true;

  PLESIO_INLINE WideLeaves(const Packet<Lanes, Scalar>& packet, Storage& storage,
                           std::byte* /*memory*/)
      : lanes_(packet.lanes),
        tree_(packet.arguments.tree),
        metric_(packet.arguments.search.metric),
        queries_(packet.queries),
        storage_(storage),
        first_(lanes_.uniform(packet.arguments.search.points.span(packet.cloud).begin)),
        last_(lanes_.uniform(packet.arguments.search.points.span(packet.cloud).end() - 1)),
        home_(packet.arguments.is_self_search() ? node_at(packet.start, 0) : no_leaf),
        reach_{lanes_.max([&](int lane) { return queries_[lane].limit; }),
               Candidate<Scalar>::none(), packet.arguments.search.by_index},
        cursor_(start(packet)),
        steps_left_(packet.arguments.stragglers.budget) {}

  PLESIO_INLINE uint32_t guess_limits() const { return 0; }

  template <class Collector>
  PLESIO_INLINE bool next(const Collector& collector, PacketHits<Lanes>& hits) {
    int32_t leaf = home_;
    uint32_t reaching = 0;
    if (leaf == no_leaf) {
      leaf = cursor_.next_leaf(reach_, [&](const Box<Scalar>& box, int level, int32_t node) {
        reaching = lanes_reaching(collector, box, level, node);
        return reaching != 0;
      });
      if (leaf == no_leaf) return false;
    } else {
      reaching = lanes_.vote([&](int lane) { return queries_[lane].can_match(); });
    }
    home_ = no_leaf;
    hits.base = leaf * fanout;
    hits.masks = filter(leaf, reaching);
    if (lanes_.any([&](int lane) { return hits.masks[lane] != 0; }))
      transpose_bits(lanes_, hits.masks);
    keep_within(lanes_, hits.masks, hits.base, first_, last_);
    return true;
  }

  PLESIO_INLINE Candidate<Scalar> measure(int lane, int32_t position) const {
    const Point<Scalar> p = tree_.points[position];
    const Scalar* further = tree_.further_in(position >> fanout_bits) + (position & (fanout - 1));
    const WidePoint<Scalar>& own = storage_.balls[lane].center;
    return {p.index, metric_.distance(
                         [&](int c) { return separation(own.at[c], coordinate(c, p, further)); })};
  }

  template <class Collector>
  PLESIO_INLINE void tighten(const Collector& collector) {
    reach_.worst = worst_of_all<Lanes, Scalar>(lanes_, queries_, collector);
    lanes_.sync();
    lanes_.each(
        [&](int lane) { storage_.balls[lane].bound = rough(collector.reach(lane).bound()); });
    lanes_.sync();
  }

  PLESIO_INLINE bool is_complete() const { return lanes_.uniform(steps_left_ >= 0); }

 private:
  /// A rough sum of 16 terms is off by 16 roundings, and the contract's by 5.
  PLESIO_INLINE static Scalar rough(Scalar bound) { return widened(widened(widened(bound))); }

  PLESIO_INLINE Cursor start(const Packet<Lanes, Scalar>& packet) const {
    each_in(lanes_, packet.matching, [&](int lane) {
      storage_.balls[lane] = {WidePoint<Scalar>::of(packet.arguments.search, queries_[lane]),
                              rough(queries_[lane].limit)};
    });
    for_range(lanes_, most_tree_dimensions, [&](int c) {
      Interval<Scalar> side{infinity<Scalar>, -infinity<Scalar>};
      for (uint32_t rest = packet.matching; rest != 0; rest &= rest - 1) {
        const Scalar x = storage_.balls[lowest_bit(rest)].center.at[c];
        side = {smaller(side.low, x), larger(side.high, x)};
      }
      storage_.region.sides[c] = side;
      storage_.middle.at[c] = side.low / 2 + side.high / 2;
    });
    const NearWideBox<Scalar> near{metric_, storage_.region, storage_.middle};
    if (home_ == no_leaf) return Cursor(lanes_, tree_, near, first_, last_, reach_.by_index);
    return Cursor(lanes_, tree_, near, first_, last_, reach_.by_index, home_);
  }

  /// With no steps left, the walk soon runs dry.
  template <class Collector>
  PLESIO_INLINE uint32_t lanes_reaching(const Collector& collector, const Box<Scalar> box,
                                        int level, int32_t node) {
    const Interval<Scalar>* further =
        tree_.further_under(level, node >> fanout_bits) + (node & (fanout - 1));
    const auto bounds = metric_.distances(lanes_, [&](int c, int lane) {
      return separation(storage_.balls[lane].center.side(c), side(c, box, further));
    });
    const bool has_steps = --steps_left_ >= 0;
    return lanes_.vote([&](int lane) {
      return has_steps & collector.reach(lane).admits(bounds[lane], box.least_index);
    });
  }

  /// For each point of a leaf, the balls that may hold it.
  PLESIO_INLINE PerLane<Lanes, uint32_t> filter(int32_t leaf, uint32_t reaching) const {
    return per_lane(lanes_, [&](int lane) {
      const Point<Scalar> first = tree_.points[leaf * fanout + lane];
      const Scalar* further = tree_.further_in(leaf) + lane;
      WidePoint<Scalar> p;
      PLESIO_UNROLL
      for (int c = 0; c < most_tree_dimensions; ++c)
        p.at[c] = c < 3 + tree_.further ? coordinate(c, first, further) : 0;
      return metric_.with_form([&](auto form) { return balls_around(form, p, reaching); });
    });
  }

  /// Two at a time, which halves the branches.
  template <class F>
  PLESIO_INLINE uint32_t balls_around(F /*form*/, const WidePoint<Scalar>& p,
                                      uint32_t tried) const {
    uint32_t found = 0;
    PLESIO_UNROLL_BY(1)
    while (tried != 0) {
      const int owners[2] = {highest_bit(tried), lowest_bit(tried)};
      const uint32_t bits[2] = {1U << owners[0], 1U << owners[1]};
      tried &= ~(bits[0] | bits[1]);
      Scalar sums[2] = {};
      PLESIO_UNROLL
      for (int c = 0; c < most_tree_dimensions; ++c) {
        if (c != 0 && c % 4 == 0 && c >= metric_.dimensions) break;
        PLESIO_UNROLL
        for (int i = 0; i < 2; ++i) {
          const auto apart = separation(storage_.balls[owners[i]].center.at[c], p.at[c]);
          sums[i] = F::add_roughly(sums[i], F::shortest(apart, metric_.periods[c]));
        }
      }
      PLESIO_UNROLL
      for (int i = 0; i < 2; ++i) found |= sums[i] <= storage_.balls[owners[i]].bound ? bits[i] : 0;
    }
    return found;
  }

  const Lanes& lanes_;
  const Tree<Scalar>& tree_;
  const PointMetric<Scalar>& metric_;
  const PerLane<Lanes, Query<Scalar>>& queries_;
  Storage& storage_;
  int32_t first_;  // These two are the positions of the cloud.
  int32_t last_;
  int32_t home_;         // Of a self search, until it has been visited.
  Reach<Scalar> reach_;  // Of the neediest lane.
  Cursor cursor_;
  int32_t steps_left_;
};

}  // namespace plesio::detail
