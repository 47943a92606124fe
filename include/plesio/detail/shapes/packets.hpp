// Hands each of 32 queries the shapes whose bounds touch its region, in the order of their
// positions. The queries share one walk of the tree, and then each lane takes its own shapes.
#pragma once

#include <plesio/detail/shapes/reader.hpp>
#include <plesio/detail/shapes/regions.hpp>

namespace plesio::detail::shapes {

template <class Scalar>
struct PacketStorage {
  static constexpr int most_noted = 8;

  struct alignas(8) Touched {
    int32_t first;
    uint32_t mask;
  };

  Box<Scalar> regions[lane_count];
  Touched noted[most_noted][lane_count];  // Taken leaf by leaf, they would leave most lanes idle.
};

/// For each of the `queries`, a mask of the boxes that touch its region.
template <LaneModel Lanes, class Scalar>
PLESIO_INLINE PerLane<Lanes, uint32_t> touched_in(const Lanes& lanes,
                                                  const LeafBounds<Lanes, Scalar>& boxes,
                                                  const PacketStorage<Scalar>& storage,
                                                  uint32_t queries) {
  PerLane<Lanes, uint32_t> masks = {};
  while (queries != 0) {
    const int query = highest_bit(queries);
    queries ^= 1U << query;
    const Box<Scalar> region = storage.regions[query];
    const uint32_t mask = lanes.vote([&](int lane) { return touch(boxes[lane], region); });
    on_lane(lanes, query, [&] { masks[query] = mask; });
  }
  return masks;
}

/// Calls `visit(lane, position)` for the lanes of `members`, whose regions are in `storage`.
/// Returns those that have not returned Next::stop. With `Prunes`, a lane skips the nodes that only
/// have indices above its region's `least_index`, which it may lower.
template <bool Prunes, LaneModel Lanes, class Scalar, class Visit>
PLESIO_INLINE uint32_t visit_touched(const Lanes& lanes, const ShapeTree<Scalar>& tree,
                                     PacketStorage<Scalar>& storage, uint32_t members,
                                     const Visit& visit) {
  const Box<Scalar> all = join_boxes(lanes, [&](int lane) {
    return has_lane(members, lane) ? storage.regions[lane] : Box<Scalar>::empty();
  });
  auto cursor = cursor_in<Order::position>(lanes, tree, InRegion<Scalar>{all});
  PerLane<Lanes, int> noted = {};
  for (bool has_more = true; has_more && members != 0;) {
    uint32_t touching = 0;
    const int32_t which =
        cursor.next_leaf(Reach<Scalar>::within(0), [&](const Box<Scalar> box, int, int32_t) {
          touching = members & lanes.vote([&](int lane) {
            const Box<Scalar> region = storage.regions[lane];
            return touch(box, region) & (!Prunes || box.least_index <= region.least_index);
          });
          return touching != 0;
        });
    has_more = which != no_leaf;
    if (has_more) {
      const Leaf<Scalar> leaf = tree.leaf(which);
      const auto masks =
          touched_in(lanes, LeafBounds<Lanes, Scalar>(lanes, tree, leaf), storage, touching);
      each_in(lanes, touching, [&](int lane) {
        storage.noted[noted[lane]][lane] = {which * fanout, masks[lane] & leaf.own};
        noted[lane] += static_cast<int>((masks[lane] & leaf.own) != 0);
      });
      if (!lanes.any([&](int lane) { return noted[lane] == storage.most_noted; })) continue;
    }
    PerLane<Lanes, int> has_stopped = {};
    each_in(lanes, members, [&](int lane) {
      typename PacketStorage<Scalar>::Touched touched{0, 0};
      for (int taken = 0; has_stopped[lane] == 0 && (touched.mask != 0 || taken < noted[lane]);) {
        if (touched.mask == 0) touched = storage.noted[taken++][lane];
        has_stopped[lane] = visit(lane, touched.first + lowest_bit(touched.mask)) == Next::stop;
        touched.mask &= touched.mask - 1;
      }
      noted[lane] = 0;
    });
    members &= ~lanes.vote([&](int lane) { return has_stopped[lane] != 0; });
  }
  return members;
}

/// The kernel. See Occupancy. Its visitor has:
///
///     State begin(query)
///     Box region(query)                                 by default, the bounds of its shape
///     Next visit(state, query, tree, position, image)
///     void end(state, query, tree)
template <class Scalar, class Visitor, bool Periodic>
struct VisitPackets {
  using Storage = PacketStorage<Scalar>;

  static constexpr bool prunes = std::is_same_v<typename Visitor::State, Holder<Scalar>>;

  static constexpr Occupancy occupancy{.warps_per_block = 2,
                                       .resident_warps = sizeof(Scalar) == 4 && !Periodic ? 28 : 16,
                                       .loops = false};

  PLESIO_INLINE int64_t items() const { return search.batches(); }

  template <LaneModel Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& storage, std::byte* /*memory*/,
                                int64_t item) const {
    if (item >= items()) return;
    const uint32_t own = search.lanes_in(item);
    PerLane<Lanes, ShapeQuery<Scalar>> queries = {};
    PerLane<Lanes, typename Visitor::State> states = {};
    lanes.each([&](int lane) { storage.regions[lane] = Box<Scalar>::empty(); });
    each_in(lanes, own, [&](int lane) {
      queries[lane] = search.query(item, lane);
      storage.regions[lane] = region_of(queries[lane]);
      states[lane] = visitor.begin(queries[lane]);
      if constexpr (requires { visitor.taker.skips(0); })
        queries[lane].can_match &= !visitor.taker.skips(queries[lane].row);
    });
    lanes.sync();
    uint32_t members = lanes.vote([&](int lane) { return queries[lane].can_match; });

    const ShapeTree<Scalar>& tree = search.tree;
    const auto visit = [&](int lane, int32_t position, const Image<Scalar>& image) {
      const Next next = visitor.visit(states[lane], queries[lane], tree, position, image);
      if constexpr (prunes) storage.regions[lane].least_index = states[lane].id.index;
      return next;
    };
    if constexpr (Periodic) {
      const ShapeCell<Scalar>& cell = search.cell;
      PerLane<Lanes, ImagesNear<Scalar>> images = {};
      each_in(lanes, members, [&](int lane) {
        images[lane] = ImagesNear<Scalar>::touching(cell, queries[lane].shape);
        if (images[lane].is_refused()) *search.is_refused = 1;
      });
      while ((members &= lanes.vote([&](int lane) { return images[lane].has_next(); })) != 0) {
        each_in(lanes, members, [&](int lane) {
          storage.regions[lane] =
              cell.moved_back(region_of(queries[lane]), images[lane].next(), images[lane].room);
        });
        lanes.sync();
        members =
            visit_touched<prunes>(lanes, tree, storage, members, [&](int lane, int32_t position) {
              return visit(lane, position,
                           image_of(cell, tree.shape(position), images[lane].next()));
            });
        each_in(lanes, members, [&](int lane) { images[lane].advance(); });
      }
    } else {
      // A call to the exact test would make a GPU spill registers throughout the walk. So a first
      // walk does without, and only the lanes that it could not serve take the second.
      if constexpr (prunes && !Lanes::is_serial) {
        if (tree.kind == Kind::tetrahedra && members != 0) {
          members &= ~visit_touched<true>(lanes, tree, storage, members, [&](int lane, int32_t at) {
            const bool is_sure = states[lane].try_offer(tree, at, queries[lane].point());
            storage.regions[lane].least_index = states[lane].id.index;
            return is_sure ? Next::go_on : Next::stop;
          });
        }
      }
      if (members != 0) {
        visit_touched<prunes>(lanes, tree, storage, members, [&](int lane, int32_t position) {
          return visit(lane, position, {});
        });
      }
    }
    each_in(lanes, own, [&](int lane) { visitor.end(states[lane], queries[lane], tree); });
  }

  PLESIO_INLINE Box<Scalar> region_of(const ShapeQuery<Scalar>& query) const {
    Box<Scalar> region = query.shape.bounds();
    if constexpr (requires { Visitor::has_own_region; })
      region = visitor.region(query, search.tree);
    region.least_index = largest<int32_t>;
    return region;
  }

  ShapeSearch<Scalar> search;
  Visitor visitor;
};

/// Which of the overlaps of a query count, by the numbers of the two.
enum class Pairing { all, others, later };

/// Passes the overlaps among the touched shapes on to `Taker`, which has `begin(row)`,
/// `take(state, match)`, `end(state, row)` and perhaps `skips(row)`. With `AreBoxes`, both sides
/// are boxes in open space, so touching is all.
template <class Scalar, class Taker, bool AreBoxes = false>
struct Overlaps {
  using State = typename Taker::State;

  PLESIO_INLINE State begin(const ShapeQuery<Scalar>& query) const {
    return taker.begin(query.row);
  }

  PLESIO_INLINE Next visit(State& state, const ShapeQuery<Scalar>& query,
                           const ShapeTree<Scalar>& tree, int32_t position,
                           const Image<Scalar>& image) const {
    const ImageId own{query.row, {}};
    const ImageId other{tree.indices[position], image.shift};
    if (pairing != Pairing::all && !(own < other) && (pairing == Pairing::later || !(other < own)))
      return Next::go_on;
    if (!AreBoxes && !overlap(query.shape, tree.shape(position), image.offset)) return Next::go_on;
    return taker.take(state, Match<Scalar>{query.row, other.index, 0, other.shift});
  }

  PLESIO_INLINE void end(State& state, const ShapeQuery<Scalar>& query,
                         const ShapeTree<Scalar>& /*tree*/) const {
    taker.end(state, query.row);
  }

  Pairing pairing;
  Taker taker;
};

/// Calls `launch(kernel)`.
template <class Scalar, class Taker, class Launch>
void find_overlaps(const ShapeSearch<Scalar>& search, Pairing pairing, const Taker& taker,
                   const Launch& launch) {
  if (search.are_boxes()) {
    launch(VisitPackets<Scalar, Overlaps<Scalar, Taker, true>, false>{search, {pairing, taker}});
  } else if (search.cell.is_open()) {
    launch(VisitPackets<Scalar, Overlaps<Scalar, Taker>, false>{search, {pairing, taker}});
  } else {
    launch(VisitPackets<Scalar, Overlaps<Scalar, Taker>, true>{search, {pairing, taker}});
  }
}

}  // namespace plesio::detail::shapes
