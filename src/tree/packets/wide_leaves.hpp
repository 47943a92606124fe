#pragma once

#include <plesio/detail/search/leaf_filter.hpp>
#include <plesio/detail/search/wide.hpp>
#include "tree/packets/home.hpp"

namespace plesio::detail {

/// TreeLeaves under a wide metric, where few of a packet's queries reach any one leaf. So they wait
/// in scratch memory, and the cursor stops above the leaves. The lanes hold a node's leaves, and
/// then a leaf's points, while the queries that reach them pass by.
template <LaneModel Lanes, class Scalar>
class WideLeaves {
  using Cursor = TreeCursor<Lanes, Scalar, NearWideBox<Scalar>, Order::coarse>;

 public:
  struct Ball {
    WidePoint<Scalar> center;
    Scalar bound;       // For rough distances.
    int32_t end_index;  // No point from it on can count.
  };

  struct Storage {
    Ball balls[lane_count];
    WideBox<Scalar> region;
    WidePoint<Scalar> middle;
    uint32_t reaching[fanout];  // For each leaf of the open node, the queries that do.
    uint32_t hits[lane_count];  // Where votes are dear.
  };

  static constexpr bool heeds_choice = true;
  static constexpr bool loops = false;
  static constexpr bool measures_batches = true;

  PLESIO_INLINE WideLeaves(const Packet<Lanes, Scalar>& packet, Storage& storage,
                           std::byte* /*memory*/)
      : lanes_(packet.lanes),
        tree_(packet.arguments.tree),
        upper_tree_(packet.arguments.upper_tree),
        metric_(packet.arguments.search.metric),
        queries_(packet.queries),
        storage_(storage),
        first_(lanes_.uniform(packet.arguments.search.points.span(packet.cloud).begin)),
        last_(lanes_.uniform(packet.arguments.search.points.span(packet.cloud).end() - 1)),
        home_(tree_.further == 0 || packet.arguments.is_self_search()
                  ? home_leaf(packet, first_, last_)
                  : no_leaf),
        guess_(tree_.further == 0 ? packet.arguments.guess : 0),
        node_(home_ != no_leaf                          ? home_ >> fanout_bits
              : node_at(first_, 1) == node_at(last_, 1) ? node_at(first_, 1)
                                                        : no_leaf),
        askers_(packet.matching),
        reach_{lanes_.max([&](int lane) { return queries_[lane].limit; }),
               Candidate<Scalar>::none(), packet.arguments.search.by_index},
        cursor_(start(packet)),
        steps_left_(packet.arguments.stragglers.budget) {}

  /// Only in up to 3 dimensions. In more, too many queries lie near a face.
  PLESIO_INLINE uint32_t guess_limits() {
    if (guess_ == 0) return 0;
    const Scalar guess = guess_in(metric_.norm, guess_ * variance_of(lanes_, tree_, home_));
    reach_.limit = smaller(reach_.limit, guess);
    const uint32_t guessing = lower_limits(lanes_, queries_, guess);
    each_in(lanes_, guessing, [&](int lane) { storage_.balls[lane].bound = rough(guess); });
    lanes_.sync();
    return guessing;
  }

  template <class Collector>
  PLESIO_INLINE bool next(const Collector& collector, PacketHits<Lanes>& hits) {
    // Reaches shrink most in the first leaves.
    bool is_stale = visited_ == 1 || visited_ == 3;
    while (waiting_ == 0 || is_stale) {
      if (waiting_ == 0 && !open_next_node(collector)) return false;
      if (visited_ != 0) find_reaching();
      is_stale = false;
    }
    if (--steps_left_ < 0) return false;
    const int child = take_child();
    const int32_t leaf = node_ * fanout + child;
    hits.base = leaf * fanout;
    hits.masks = filter(leaf, visited_++ == 0 ? askers_ : storage_.reaching[child]);
    keep_within(lanes_, hits.masks, hits.base, first_, last_);
    return true;
  }

  /// Turns positions into points, all at once, so that their loads overlap whichever branches the
  /// metric takes.
  template <int Count>
  PLESIO_INLINE void measure(int lane, Candidate<Scalar> (&hits)[Count]) const {
    const Slots<Count> slots;
    Point<Scalar> points[Count];
    slots.each([&](int i) { points[i] = tree_.points[hits[i].index]; });
    const WidePoint<Scalar>& own = storage_.balls[lane].center;
    const auto distances = metric_.distances(slots, [&](int c, int i) {
      const int32_t position = hits[i].index;
      const Scalar* further = tree_.further_in(position >> fanout_bits) + (position & (fanout - 1));
      return separation(own.at[c], coordinate(c, points[i], further));
    });
    slots.each([&](int i) { hits[i] = {points[i].index, distances[i]}; });
  }

  template <class Collector>
  PLESIO_INLINE void tighten(const Collector& collector) {
    reach_.worst = worst_of_all<Lanes, Scalar>(lanes_, queries_, collector);
    lanes_.sync();
    lanes_.each([&](int lane) {
      const Reach<Scalar> own = collector.reach(lane);
      storage_.balls[lane].bound = rough(own.bound());
      if (own.worst.key == 0) storage_.balls[lane].end_index = own.worst.index;
    });
    lanes_.sync();
  }

  PLESIO_INLINE bool is_complete() const { return lanes_.uniform(steps_left_ >= 0); }

 private:
  /// One lane's hits, in the place of lanes.
  template <int Count>
  struct Slots {
    static constexpr int held = Count;

    template <class Body>
    PLESIO_INLINE static void each(const Body& body) {
      PLESIO_UNROLL
      for (int i = 0; i < Count; ++i) body(i);
    }
  };

  /// A rough sum of 16 terms is off by 16 roundings, and the contract's by 5.
  PLESIO_INLINE static Scalar rough(Scalar bound) { return widened(widened(widened(bound))); }

  PLESIO_INLINE Cursor start(const Packet<Lanes, Scalar>& packet) const {
    lanes_.each([&](int lane) { storage_.hits[lane] = 0; });
    each_in(lanes_, packet.matching, [&](int lane) {
      storage_.balls[lane] = {WidePoint<Scalar>::of(packet.arguments.search, queries_[lane]),
                              rough(queries_[lane].limit), largest<int32_t>};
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
    const int32_t first = node_at(first_, 0);
    const int32_t last = node_at(last_, 0);
    if (node_ == no_leaf) return Cursor(lanes_, upper_tree_, near, first, last, reach_.by_index);
    return Cursor(lanes_, upper_tree_, near, first, last, reach_.by_index, node_);
  }

  template <class Collector>
  PLESIO_INLINE bool open_next_node(const Collector& collector) {
    if (visited_ != 0 || node_ == no_leaf) {
      node_ = cursor_.next_leaf(reach_, [&](const Box<Scalar>& box, int level, int32_t node) {
        askers_ = lanes_reaching(collector, box, level, node);
        return askers_ != 0;
      });
      if (node_ == no_leaf) return false;
    }
    waiting_ = positions_within(node_ * fanout, node_at(first_, 0), node_at(last_, 0));
    is_ordered_ = Lanes::has_cheap_votes || visited_ == 0 || reach_.by_index;
    if (is_ordered_) order_leaves();
    return true;
  }

  /// With no steps left, the walk soon runs dry.
  template <class Collector>
  PLESIO_INLINE uint32_t lanes_reaching(const Collector& collector, const Box<Scalar> box,
                                        int level, int32_t node) {
    const Interval<Scalar>* further =
        upper_tree_.further_under(level, node >> fanout_bits) + (node & (fanout - 1));
    const auto bounds = metric_.distances(lanes_, [&](int c, int lane) {
      return separation(storage_.balls[lane].center.side(c), side(c, box, further));
    });
    const bool has_steps = --steps_left_ >= 0;
    return lanes_.vote([&](int lane) {
      return has_steps & collector.reach(lane).admits(bounds[lane], box.least_index);
    });
  }

  /// The home leaf first, and then by the distance from the packet's middle.
  PLESIO_INLINE void order_leaves() {
    const auto boxes = one_for_each_lane(lanes_, &tree_.box(0, node_ * fanout));
    const auto gaps =
        distances_to_boxes(lanes_, metric_, storage_.middle, boxes, tree_.further_under(0, node_));
    lanes_.each([&](int lane) {
      const uint32_t key =
          (reach_.by_index ? boxes[lane].least_index : high_word(gaps[lane])) & ~(1U << 31);
      place_[lane] = (node_ * fanout + lane == home_ ? 0 : (key & ~31U) + fanout) | lane;
    });
  }

  PLESIO_INLINE int take_child() {
    const auto place = [&](int lane) { return has_lane(waiting_, lane) ? place_[lane] : ~0U; };
    const int child =
        is_ordered_ ? static_cast<int>(lanes_.min(place) % fanout) : lowest_bit(waiting_);
    waiting_ &= ~(1U << child);
    return child;
  }

  /// In the innermost loops, the other norms also gain from a form that does not wrap.
  template <class Body>
  PLESIO_INLINE auto with_form(const Body& body) const {
    if (metric_.wraps || metric_.norm == Norm::l2) return metric_.with_form(body);
    return metric_.norm == Norm::l1 ? body(Form<L1, false>{}) : body(Form<LInf, false>{});
  }

  /// Adds the terms of `apart(c, i)` to `sums[i]`.
  template <class F, int Count, class Apart>
  PLESIO_INLINE void measure_roughly(F /*form*/, Scalar (&sums)[Count], const Apart& apart) const {
    PLESIO_UNROLL
    for (int c = 0; c < most_tree_dimensions; ++c) {
      if (c != 0 && c % 4 == 0 && c >= metric_.dimensions) break;
      PLESIO_UNROLL
      for (int i = 0; i < Count; ++i)
        sums[i] = F::add_roughly(sums[i], F::shortest(apart(c, i), metric_.periods[c]));
    }
  }

  PLESIO_INLINE void find_reaching() {
    constexpr int held = 8;  // Sides in registers.
    lanes_.sync();
    lanes_.each([&](int lane) {
      const Box<Scalar> box = tree_.box(0, node_ * fanout + lane);
      const Interval<Scalar>* further = tree_.further_under(0, node_) + lane;
      Interval<Scalar> sides[held];
      PLESIO_UNROLL
      for (int c = 0; c < held; ++c)
        sides[c] = c < 3 + tree_.further ? side(c, box, further) : Interval<Scalar>{0, 0};
      storage_.reaching[lane] = with_form([&](auto form) {
        uint32_t found = 0;
        PLESIO_UNROLL_BY(1)
        for (uint32_t rest = askers_; rest != 0;) {
          const int asker = highest_bit(rest);
          const Ball& ball = storage_.balls[asker];
          rest ^= 1U << asker;
          Scalar gap[1] = {};
          measure_roughly(form, gap, [&](int c, int) {
            return separation(ball.center.side(c),
                              c < held ? sides[c % held] : side(c, box, further));
          });
          const bool reaches = (gap[0] <= ball.bound) & (box.least_index < ball.end_index);
          found |= reaches ? 1U << asker : 0;
        }
        return found;
      });
    });
    lanes_.sync();
    waiting_ &= lanes_.vote([&](int lane) { return storage_.reaching[lane] != 0; });
  }

  /// For each query, the points of a leaf that its ball may hold.
  PLESIO_INLINE PerLane<Lanes, uint32_t> filter(int32_t leaf, uint32_t reaching) const {
    const auto points = per_lane(lanes_, [&](int lane) {
      const Point<Scalar> first = tree_.points[leaf * fanout + lane];
      const Scalar* further = tree_.further_in(leaf) + lane;
      WidePoint<Scalar> p = {};
      PLESIO_UNROLL
      for (int c = 0; c < most_tree_dimensions; ++c) {
        if ((c == 3 || (c != 0 && c % 4 == 0)) && c >= 3 + tree_.further) break;
        p.at[c] = coordinate(c, first, further);
      }
      return p;
    });
    auto hits = with_form([&](auto form) {
      return pass_balls(form, points, lanes_.uniform(static_cast<int32_t>(reaching)));
    });
    if constexpr (!Lanes::has_cheap_votes) {
      lanes_.sync();
      lanes_.each([&](int lane) {
        hits[lane] = storage_.hits[lane];
        storage_.hits[lane] = 0;
      });
      lanes_.sync();
    }
    return hits;
  }

  /// Two at a time, which halves the branches.
  template <class F>
  PLESIO_INLINE PerLane<Lanes, uint32_t> pass_balls(F form,
                                                    const PerLane<Lanes, WidePoint<Scalar>>& points,
                                                    uint32_t tried) const {
    PerLane<Lanes, uint32_t> hits = {};
    PLESIO_UNROLL_BY(1)
    while (tried != 0) {
      const int owners[2] = {highest_bit(tried), lowest_bit(tried)};
      tried &= ~(1U << owners[0] | 1U << owners[1]);
      PerLane<Lanes, Scalar[2]> sums = {};
      lanes_.each([&](int lane) {
        measure_roughly(form, sums[lane], [&](int c, int i) {
          return separation(storage_.balls[owners[i]].center.at[c], points[lane].at[c]);
        });
      });
      PLESIO_UNROLL
      for (int i = 0; i < 2; ++i) {
        const auto holds = [&](int lane) {
          return sums[lane][i] <= storage_.balls[owners[i]].bound;
        };
        if constexpr (Lanes::has_cheap_votes) {
          const uint32_t held = lanes_.vote(holds);
          lanes_.each([&](int lane) { hits[lane] = lane == owners[i] ? held : hits[lane]; });
        } else {
          lanes_.each([&](int lane) {
            if (holds(lane) & (i == 0 || owners[0] != owners[1]))
              lanes_.count_up(storage_.hits + owners[i], 1U << lane);
          });
        }
      }
    }
    return hits;
  }

  const Lanes& lanes_;
  const Tree<Scalar>& tree_;
  const Tree<Scalar>& upper_tree_;
  const PointMetric<Scalar>& metric_;
  PerLane<Lanes, Query<Scalar>>& queries_;
  Storage& storage_;
  int32_t first_;  // These two are the positions of the cloud.
  int32_t last_;
  int32_t home_;  // Above 3 dimensions, only a self search has one.
  float guess_;
  int32_t node_;         // The open one, or at first the one to start with if that is known.
  uint32_t askers_;      // The queries that reach it.
  Reach<Scalar> reach_;  // Of the neediest lane.
  Cursor cursor_;
  int32_t steps_left_;
  int32_t visited_ = 0;
  uint32_t waiting_ = 0;  // Of the open node's leaves.
  bool is_ordered_ = false;
  PerLane<Lanes, uint32_t> place_ = {};
};

}  // namespace plesio::detail
