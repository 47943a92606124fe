#pragma once

#include <plesio/detail/search/cursor.hpp>
#include <plesio/detail/search/leaf_filter.hpp>
#include <plesio/detail/search/near.hpp>
#include "tree/packets/home.hpp"

namespace plesio::detail {

/// The source of the leaves that some lane reaches, from the packet's home leaf outward.
template <LaneModel Lanes, class Scalar, class N = L2>
class TreeLeaves {
 public:
  using Storage = LeafFilter<Lanes, Scalar, N>;

  static constexpr bool heeds_choice = false;
  static constexpr bool loops = false;

  PLESIO_INLINE TreeLeaves(const Packet<Lanes, Scalar>& packet, Storage& filter,
                           std::byte* /*memory*/)
      : lanes_(packet.lanes),
        arguments_(packet.arguments),
        queries_(packet.queries),
        filter_(filter),
        first_(lanes_.uniform(arguments_.search.points.span(packet.cloud).begin)),
        last_(lanes_.uniform(arguments_.search.points.span(packet.cloud).end() - 1)),
        home_(home_leaf(packet, first_, last_)),
        cursor_(lanes_, arguments_.tree, {region()}, first_, last_, arguments_.search.by_index,
                home_),
        reach_{lanes_.max([&](int lane) { return queries_[lane].limit; }),
               Candidate<Scalar>::none(), arguments_.search.by_index},
        steps_left_(arguments_.stragglers.budget) {}

  /// Without a limit, a lane would take in many points only to drop them for nearer ones.
  PLESIO_INLINE uint32_t guess_limits() {
    if (arguments_.guess == 0) return 0;
    const Scalar guess =
        guess_in(N::norm, arguments_.guess * variance_of(lanes_, arguments_.tree, home_));
    reach_.limit = smaller(reach_.limit, guess);
    return lower_limits(lanes_, queries_, guess);
  }

  template <class Collector>
  PLESIO_INLINE bool next(const Collector& collector, PacketHits<Lanes>& hits) {
    int32_t leaf = home_;
    uint32_t reaching = 0;
    PerLane<Lanes, Point<Scalar>> points;
    if (leaf == no_leaf) {
      leaf = cursor_.next_leaf(reach_, [&](const Box<Scalar> box, int level, int32_t node) {
        // Most leaves are entered, so their points start to load during the test.
        if (level == 0) points = load(node);
        reaching = lanes_reaching(collector, box);
        return reaching != 0;
      });
      if (leaf == no_leaf) return false;
    } else {
      reaching = lanes_.vote([&](int lane) { return queries_[lane].can_match(); });
      points = load(leaf);
    }

    hits.base = leaf * fanout;
    auto bounds = per_lane(lanes_, [&](int lane) { return collector.reach(lane).bound(); });
    if (Collector::keeps_one && leaf == home_ && arguments_.search.wants_nearest_only()) {
      lower_to_nearest(bounds, points, hits.base);
    }
    home_ = no_leaf;
    hits.masks = filter_(
        lanes_, [&](int lane) { return points[lane]; },
        [&](int lane) { return ball_around(queries_[lane].point, bounds[lane]); }, reaching);
    keep_within(lanes_, hits.masks, hits.base, first_, last_);
    return true;
  }

  PLESIO_INLINE Candidate<Scalar> measure(int lane, int32_t position) const {
    const Point<Scalar> p = arguments_.tree.points[position];
    return {p.index, distance_in<N>(queries_[lane].point, p)};
  }

  template <class Collector>
  PLESIO_INLINE void tighten(const Collector& collector) {
    reach_.worst = worst_of_all<Lanes, Scalar>(lanes_, queries_, collector);
  }

  PLESIO_INLINE bool is_complete() const { return lanes_.uniform(steps_left_ >= 0); }

 private:
  PLESIO_INLINE PerLane<Lanes, Point<Scalar>> load(int32_t leaf) const {
    return per_lane(lanes_, [&](int lane) { return arguments_.tree.points[leaf * fanout + lane]; });
  }

  PLESIO_INLINE Box<Scalar> region() const {
    return join_boxes(lanes_, [&](int lane) {
      return queries_[lane].can_match() ? Box<Scalar>::around(queries_[lane].point)
                                        : Box<Scalar>::empty();
    });
  }

  /// The lanes whose own reach touches a box. With no steps left, the walk soon runs dry.
  template <class Collector>
  PLESIO_INLINE uint32_t lanes_reaching(const Collector& collector, const Box<Scalar>& box) {
    const bool has_steps = --steps_left_ >= 0;
    return lanes_.vote([&](int lane) {
      return has_steps & collector.reach(lane).admits(distance_in<N>(box, queries_[lane].point),
                                                      box.least_index);
    });
  }

  /// Otherwise all 32 points of the home leaf would be hits, each for a round of its own.
  PLESIO_INLINE void lower_to_nearest(PerLane<Lanes, Scalar>& bounds,
                                      const PerLane<Lanes, Point<Scalar>>& points, int32_t base) {
    const auto own_point = [&](int lane) {
      const bool is_own = (base + lane >= first_) & (base + lane <= last_);
      return Point<Scalar>{is_own ? points[lane].x : not_a_number<Scalar>, points[lane].y,
                           points[lane].z, 0};
    };
    const auto nearest = filter_.bounds_on_nearest(lanes_, own_point,
                                                   [&](int lane) { return queries_[lane].point; });
    lanes_.each([&](int lane) { bounds[lane] = smaller(bounds[lane], nearest[lane]); });
  }

  const Lanes& lanes_;
  const KernelArguments<Scalar>& arguments_;
  PerLane<Lanes, Query<Scalar>>& queries_;
  Storage& filter_;
  int32_t first_;  // These two are the positions of the cloud.
  int32_t last_;
  int32_t home_;  // Until it has been visited.
  TreeCursor<Lanes, Scalar, NearBox<Scalar, N>, Order::coarse> cursor_;
  Reach<Scalar> reach_;  // Of the neediest lane.
  int32_t steps_left_;
};

}  // namespace plesio::detail
