// Every point within a radius, for packets of queries: the schedule behind `for_each_match`,
// `count` and `radius_search`.
//
// A packet walks the tree together, in the order of its storage, and each lane notes its hits. Once
// a lane has no room left, all lanes measure theirs and hand them over. So a query's matches come
// by image and then by position, whichever queries share its packet.
#pragma once

#include <plesio/detail/search/cursor.hpp>
#include <plesio/detail/search/images.hpp>
#include <plesio/detail/search/leaf_filter.hpp>
#include <plesio/detail/search/near.hpp>
#include <plesio/detail/search/whole_nodes.hpp>

namespace plesio::detail {

template <class Scalar>
struct MatchSearch {
  PLESIO_INLINE bool is_periodic() const { return periodicity.window != nullptr; }
  /// In a cell, any norm goes by the Euclidean ball around its own.
  PLESIO_INLINE bool is_wide() const { return set.metric.is_wide() && !is_periodic(); }
  PLESIO_INLINE int64_t packets() const { return divide_up(set.queries.rows, packet_size); }

  /// See `own_matches`.
  PLESIO_INLINE int32_t own_matches_of(const Query<Scalar>& query) const {
    return own_matches(set, query, sorted_queries == tree.points, [&](const Point<Scalar>& own) {
      return length_in(set.metric.norm, minus(position_of(own), position_of(query.point)));
    });
  }

  QuerySet<Scalar> set;
  Tree<Scalar> tree;
  Periodicity<Scalar> periodicity;
  const Point<Scalar>* sorted_queries = nullptr;
  int packet_size = lane_count;  // One, for queries that would share no leaves.
};

/// Takes the matches of one query after another, with a `State` for each.
template <class Visitor, class Scalar>
concept MatchVisitor = requires(const Visitor& visitor, typename Visitor::State state,
                                const Query<Scalar>& query, const Match<Scalar>& match) {
  state = visitor.begin(query);
  { visitor.visit(state, match) } -> std::same_as<Next>;
  visitor.end(state, query);
};

/// A visitor that needs only their number. See whole_nodes.hpp.
template <class Visitor>
concept OnlyCounts = requires(const Visitor& visitor, typename Visitor::State state) {
  { visitor.add(state, 1) } -> std::same_as<Next>;
};

template <LaneModel Lanes, class Scalar, MatchVisitor<Scalar> Visitor, bool Periodic>
class MatchPacket {
  static constexpr int most_noted = 16;  // Leaves. Fifty matches lie in about seven.
  /// An exact filter's hits are the matches, so they need only be counted.
  static constexpr bool counts_hits = OnlyCounts<Visitor> && !Periodic;

 public:
  struct Storage {
    LeafFilter<Lanes, Scalar, std::conditional_t<counts_hits, Exactly<L2>, L2>> filter;
    Hits noted[counts_hits ? 1 : most_noted][lane_count];
  };

  PLESIO_INLINE MatchPacket(const Lanes& lanes, const MatchSearch<Scalar>& search,
                            const Visitor& visitor, Storage& storage)
      : lanes_(lanes), search_(search), visitor_(visitor), storage_(storage) {}

  PLESIO_INLINE void run(int64_t packet) {
    const int64_t start = packet * search_.packet_size;
    const auto size = clamp<int64_t>(search_.set.queries.rows - start, 0, search_.packet_size);
    const uint32_t members = positions_within(0, 0, static_cast<int32_t>(size) - 1);
    lanes_.each([&](int lane) { query_[lane] = Query<Scalar>::idle(); });
    each_in(lanes_, members, [&](int lane) {
      query_[lane] = search_.set.query(static_cast<int32_t>(start + lane), search_.sorted_queries);
      if (Periodic && query_[lane].can_match() && search_.periodicity.wraps()) {
        // Sorted queries may be the tree's own points, which have been moved.
        query_[lane].point = search_.set.queries[query_[lane].cloud].load(query_[lane].point.index);
      }
      state_[lane] = visitor_.begin(query_[lane]);
      if constexpr (OnlyCounts<Visitor>)
        visitor_.add(state_[lane], -search_.own_matches_of(query_[lane]));
    });

    uint32_t waiting = vote_in(lanes_, members, [&](int lane) { return query_[lane].can_match(); });
    while (lanes_.uniform(waiting != 0)) {
      const int32_t cloud =
          lanes_.from(lowest_bit(waiting), [&](int lane) { return query_[lane].cloud; });
      const uint32_t same =
          vote_in(lanes_, waiting, [&](int lane) { return query_[lane].cloud == cloud; });
      search_cloud(search_.set.points.span(cloud), same);
      waiting &= ~same;
    }
    each_in(lanes_, members, [&](int lane) { visitor_.end(state_[lane], query_[lane]); });
  }

 private:
  /// Open space, in the place of a TreeImage.
  struct OpenSpace {
    PLESIO_INLINE static Point<Scalar> opposite(const Point<Scalar>& query) { return query; }

    PLESIO_INLINE static Match<Scalar> measure(const Point<Scalar>& query, const Point<Scalar>& p,
                                               const Clouds<Scalar>& /*points*/,
                                               int32_t /*cloud*/) {
      return {-1, p.index, squared_distance(query, p), {}};
    }

    PLESIO_INLINE static Scalar farthest(const Box<Scalar>& box, const Point<Scalar>& query,
                                         Scalar /*margin*/) {
      return farthest_squared_distance(box, query);
    }
  };

  PLESIO_INLINE void search_cloud(Span cloud, uint32_t members) {
    if constexpr (Periodic) {
      search_images(cloud, members);
    } else {
      walk(
          cloud, members, [](int) { return OpenSpace{}; },
          [&](int lane) { return query_[lane].limit; });
    }
  }

  /// Takes the least image that some lane has left, with all lanes that want the same. Where points
  /// have been moved into one cell, a lane counts its images from its query's own cell.
  PLESIO_INLINE void search_images(Span cloud, uint32_t members) {
    const Periodicity<Scalar>& periodicity = search_.periodicity;
    const bool wraps = periodicity.wraps();
    const Norm norm = search_.set.metric.norm;
    PerLane<Lanes, ImageSteps> steps;
    PerLane<Lanes, Shift> origin;
    PerLane<Lanes, Scalar> limit = {};
    PerLane<Lanes, Scalar> slack = {};
    each_in(lanes_, members, [&](int lane) {
      if (!has_images(query_[lane], search_.tree.points)) return;
      const ImageFinder<Scalar> finder(periodicity, query_[lane].point, norm);
      steps[lane] = ImageSteps(finder, query_[lane].limit);
      if (wraps) origin[lane] = periodicity.cell_of(query_[lane].point);
      limit[lane] = loosened(query_[lane].limit, finder);
      if constexpr (OnlyCounts<Visitor>) margin_[lane] = corner_margin(query_[lane].limit, finder);
      slack[lane] = finder.rounded_slack();
    });
    slack_ = lanes_.max([&](int lane) { return slack[lane]; });
    while (true) {
      uint32_t takers = vote_in(lanes_, members, [&](int lane) {
        return steps[lane].has_next() && query_[lane].can_match();
      });
      if (lanes_.uniform(takers == 0)) return;
      const auto keep_least = [&](const auto& step) {
        const int32_t least = lanes_.min(
            [&](int lane) { return has_lane(takers, lane) ? step(lane) : largest<int32_t>; });
        takers = vote_in(lanes_, takers, [&](int lane) { return step(lane) == least; });
      };
      keep_least([&](int lane) { return steps[lane].next().x - origin[lane].x; });
      keep_least([&](int lane) { return steps[lane].next().y - origin[lane].y; });
      keep_least([&](int lane) { return steps[lane].next().z - origin[lane].z; });
      walk(
          cloud, takers,
          [&](int lane) { return TreeImage<Scalar>(periodicity, steps[lane].next(), wraps, norm); },
          [&](int lane) { return limit[lane]; });
      each_in(lanes_, takers, [&](int lane) { steps[lane].advance(); });
    }
  }

  template <class Images, class Limits>
  PLESIO_INLINE void walk(Span cloud, uint32_t members, const Images& image,
                          const Limits& limit_of) {
    PerLane<Lanes, Scalar> x = {}, y = {}, z = {}, limit;  // Apart, for a CPU's vector lanes.
    lanes_.each([&](int lane) { limit[lane] = -1; });
    each_in(lanes_, members, [&](int lane) {
      const Point<Scalar> moved = image(lane).opposite(query_[lane].point);
      x[lane] = moved.x;
      y[lane] = moved.y;
      z[lane] = moved.z;
      limit[lane] = limit_of(lane);
    });
    const auto center = [&](int lane) { return Point<Scalar>{x[lane], y[lane], z[lane], 0}; };
    const NearBox<Scalar> near{join_boxes(lanes_, [&](int lane) {
      return has_lane(members, lane) ? Box<Scalar>::around(center(lane)) : Box<Scalar>::empty();
    })};
    const auto reach = Reach<Scalar>::within(lanes_.max([&](int lane) { return limit[lane]; }));
    const int32_t first = lanes_.uniform(cloud.begin);
    const int32_t last = lanes_.uniform(cloud.end() - 1);
    TreeCursor<Lanes, Scalar, NearBox<Scalar>, Order::position> cursor(lanes_, search_.tree, near,
                                                                       first, last);

    PerLane<Lanes, int> noted = {};
    for (bool has_more = true; has_more;) {
      uint32_t reaching = 0;
      const int32_t leaf = cursor.next_leaf(reach, [&](const Box<Scalar> box, int level,
                                                       int32_t node) {
        reaching = lanes_.vote(
            [&](int lane) { return squared_distance(box, center(lane)) <= limit[lane]; });
        if constexpr (Periodic) {
          if (lanes_.uniform(reaching != 0 && is_blurred(box, slack_))) [[unlikely]] {
            if (!reaches_exactly(box, level, node, cloud, reaching, image, limit)) return false;
          }
        }
        if constexpr (OnlyCounts<Visitor>) {
          if (level != 0 && lanes_.uniform(reaching != 0 && may_be_whole(box, level, reach.limit)))
              [[unlikely]]
            return !takes_whole(level, node, cloud, reaching, limit, [&](int lane) {
              return image(lane).farthest(box, query_[lane].point, margin_[lane]);
            });
        }
        return reaching != 0;
      });
      has_more = leaf != no_leaf;
      if (has_more) {
        const int32_t base = leaf * fanout;
        const auto points =
            per_lane(lanes_, [&](int lane) { return search_.tree.points[base + lane]; });
        auto hits = storage_.filter(
            lanes_, [&](int lane) { return points[lane]; },
            [&](int lane) {
              return counts_hits ? Ball<Scalar>{x[lane], y[lane], z[lane], limit[lane]}
                                 : ball_around(center(lane), limit[lane]);
            },
            reaching);
        keep_within(lanes_, hits, base, first, last);
        if constexpr (counts_hits) {
          each_in(lanes_, reaching, [&](int lane) { add(lane, bit_count(hits[lane]), limit); });
          continue;
        }
        each_in(lanes_, reaching, [&](int lane) {
          storage_.noted[noted[lane]][lane] = {base, hits[lane]};
          noted[lane] += static_cast<int>(hits[lane] != 0);
        });
        if (!lanes_.any([&](int lane) { return noted[lane] == most_noted; })) continue;
      }
      each_in(lanes_, counts_hits ? 0 : members, [&](int lane) {
        if (hand_over(lane, noted[lane], image(lane)) == Next::stop)
          limit[lane] = query_[lane].limit = -1;
        noted[lane] = 0;
      });
    }
  }

  /// Leaves only those lanes `reaching` that do so without any slack. Returns whether to go on.
  template <class Images>
  PLESIO_INLINE bool reaches_exactly(const Box<Scalar>& box, int level, int32_t node, Span cloud,
                                     uint32_t& reaching, const Images& image,
                                     PerLane<Lanes, Scalar>& limit) {
    const SiteBox<Scalar> given =
        search_.periodicity.site_box(box, search_.tree.level_start(level) + node);
    if (lanes_.uniform(given.is_mixed)) return true;
    PerLane<Lanes, Scalar> farthest = {};
    reaching = out_of_line(lanes_, [&] {
      return vote_in(lanes_, reaching, [&](int lane) {
        const NearImage<Scalar> near =
            image(lane).exactly(position_of(query_[lane].point), given.cell);
        if constexpr (OnlyCounts<Visitor>) farthest[lane] = near.farthest(given.box);
        return near.bound(given.box) <= query_[lane].limit;
      });
    });
    if constexpr (OnlyCounts<Visitor>) {
      if (lanes_.uniform(reaching != 0 && level != 0)) {
        return !takes_whole(level, node, cloud, reaching, limit,
                            [&](int lane) { return farthest[lane]; });
      }
    }
    return reaching != 0;
  }

  /// All lanes that reach a node take it, or none does: its children would count twice.
  template <class Farthest>
  PLESIO_INLINE bool takes_whole(int level, int32_t node, Span cloud, uint32_t reaching,
                                 PerLane<Lanes, Scalar>& limit, const Farthest& farthest) {
    const int32_t size = whole_size(search_.tree, level, node, cloud.begin, cloud.end() - 1);
    const uint32_t whole = vote_in(lanes_, reaching, [&](int lane) {
      return size != 0 && farthest(lane) <= query_[lane].limit;
    });
    if (whole != reaching) return false;
    each_in(lanes_, reaching, [&](int lane) { add(lane, size, limit); });
    return true;
  }

  PLESIO_INLINE void add(int lane, int32_t matches, PerLane<Lanes, Scalar>& limit) {
    if (visitor_.add(state_[lane], matches) == Next::stop) limit[lane] = query_[lane].limit = -1;
  }

  template <class Image>
  PLESIO_INLINE Next hand_over(int lane, int noted, const Image& image) {
    constexpr int batch = Lanes::is_serial ? 1 : 4;  // Loads in flight.
    const Query<Scalar>& query = query_[lane];
    Hits hits{0, 0};
    for (int taken = 0; hits.mask != 0 || taken < noted;) {
      Point<Scalar> points[batch];
      bool is_hit[batch];
      PLESIO_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (hits.mask == 0 && taken < noted) hits = storage_.noted[taken++][lane];
        is_hit[i] = hits.mask != 0;
        points[i] = search_.tree.points[hits.base + lowest_bit(hits.mask | 1U << 31)];
        hits.mask &= hits.mask - 1;
      }
      const auto match_of = [&](int i) {
        Match<Scalar> match =
            image.measure(query.point, points[i], search_.set.points, query.cloud);
        match.query = query.row;
        return match;
      };
      // Without conditions between them, calls that add to one sum in memory store it only once.
      if constexpr (batch > 1 && !Periodic && std::is_empty_v<typename Visitor::State>) {
        bool are_all = true;
        PLESIO_UNROLL
        for (int i = 0; i < batch; ++i) are_all &= is_hit[i] & counts(query, match_of(i));
        if (are_all) {
          PLESIO_UNROLL
          for (int i = 0; i < batch; ++i) {
            if (visitor_.visit(state_[lane], match_of(i)) == Next::stop) return Next::stop;
          }
          continue;
        }
      }
      PLESIO_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (!is_hit[i] || (Periodic && !points[i].is_present())) continue;
        const Match<Scalar> match = match_of(i);
        if (counts(query, match) && visitor_.visit(state_[lane], match) == Next::stop)
          return Next::stop;
      }
    }
    return Next::go_on;
  }

  PLESIO_INLINE bool counts(const Query<Scalar>& query, const Match<Scalar>& match) const {
    const bool is_self = !OnlyCounts<Visitor> &&
                         search_.set.excludes(query.point.index, match.index) &&
                         is_zero(match.shift);
    return !is_self & is_at_most(match.squared_distance, query.limit);
  }

  const Lanes& lanes_;
  const MatchSearch<Scalar>& search_;
  const Visitor& visitor_;
  Storage& storage_;
  PerLane<Lanes, Query<Scalar>> query_;
  PerLane<Lanes, typename Visitor::State> state_ = {};
  PerLane<Lanes, Scalar> margin_ = {};  // For counts in a cell.
  Scalar slack_ = 0;                    // In a cell, the largest of any lane.
};

/// For a visitor that wants its periodic kernel's registers capped.
template <class Visitor>
inline constexpr int resident_warps_in_cell = 0;

/// The kernel. See Occupancy.
template <LaneModel Lanes, class Scalar, MatchVisitor<Scalar> Visitor, bool Periodic>
struct VisitMatches {
  using Packet = MatchPacket<Lanes, Scalar, Visitor, Periodic>;
  using Storage = typename Packet::Storage;

  static constexpr Occupancy occupancy{
      .warps_per_block = 2,
      .resident_warps = Periodic ? resident_warps_in_cell<Visitor> : 0,
      .loops = false};

  PLESIO_INLINE int64_t items() const { return search.packets(); }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& storage, std::byte* /*memory*/,
                                int64_t packet) const {
    Packet(lanes, search, visitor, storage).run(packet);
  }

  MatchSearch<Scalar> search;
  Visitor visitor;
};

/// Calls `launch(kernel, workers)`.
template <LaneModel Lanes, class Scalar, class Visitor, class Launch>
void visit_matches(const MatchSearch<Scalar>& search, const Visitor& visitor,
                   const Launch& launch) {
  const Workers workers{search.packets()};
  if (search.is_periodic()) {
    launch(VisitMatches<Lanes, Scalar, Visitor, true>{search, visitor}, workers);
  } else {
    launch(VisitMatches<Lanes, Scalar, Visitor, false>{search, visitor}, workers);
  }
}

}  // namespace plesio::detail
