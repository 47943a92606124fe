// The one walk of the tree. Each lane measures one child of the open node, and those within reach
// are entered one after another. Most orders keep no stack of bounds: on the way up they measure a
// node again.
#pragma once

#include <plesio/detail/search/candidate.hpp>
#include <plesio/detail/search/tree.hpp>

namespace plesio::detail {

/// In which order the children of a node are entered.
enum class Order {
  coarse,    // By the leading bits of the query's `order`, in one step.
  exact,     // By (bound, least index): without a limit, a coarse order can stray far.
  position,  // As they are stored. It starts from the root, and heeds only the limit of a reach.
  stacked,   // By the leading bits of the bound, which it keeps. It starts from the root.
};

/// A tree that stores siblings side by side: `children(level, parent)[lane]` is a Node, and one
/// that does not exist is out of any reach. It is walked in the last two orders.
template <class Nodes>
concept KeepsColumns = requires(const Nodes& tree) {
  tree.children(0, 0);
};

/// It has `bounds` and `orders`, for all children of a node and all their coordinates.
template <class Query>
concept MeasuresSiblings = Query::measures_siblings;

template <class Query, class Scalar>
concept TreeQuery = MeasuresSiblings<Query> ||
    requires(const Query& query, const Box<Scalar>& box) {
  { query.bound(box) } -> std::same_as<Scalar>;
  { query.order(box, Scalar{}) } -> std::same_as<Scalar>;
};

/// It has a dearer and better bound for the nodes that it picks, which then orders them too. Only
/// the first two orders ask for it. A slot is a node's place among the tree's boxes.
template <class Query, class Scalar>
concept SharpensBounds = requires(const Query& query, const Box<Scalar>& box, int32_t slot) {
  { query.has_loose_bounds() && query.is_loose(box) } -> std::same_as<bool>;
  { query.sharpened(Scalar{}, slot) } -> std::same_as<Scalar>;
};

inline constexpr int32_t no_leaf = -1;

/// It stays within the positions from `first` to `last`.
template <LaneModel Lanes, class Scalar, class Query, Order ChildOrder, class Nodes = Tree<Scalar>>
class TreeCursor {
  static_assert(KeepsColumns<Nodes> || TreeQuery<Query, Scalar>);

 public:
  /// Works outward from the leaf `home`, which the caller visits itself. `by_index` is as in Reach.
  PLESIO_INLINE TreeCursor(const Lanes& lanes, const Nodes& tree, const Query& query, int32_t first,
                           int32_t last, bool by_index, int32_t home)
      : lanes_(lanes),
        tree_(tree),
        query_(query),
        first_(first),
        last_(last),
        by_index_(by_index),
        parent_(home) {
    if constexpr (ChildOrder == Order::stacked && !Lanes::is_serial) {
      for (auto& places : stack_) places = {};
    }
    if constexpr (measures_again) lanes.each([&](int lane) { place_[lane] = done; });
  }

  /// Works down from the root.
  PLESIO_INLINE TreeCursor(const Lanes& lanes, const Nodes& tree, const Query& query, int32_t first,
                           int32_t last, bool by_index = false)
      : TreeCursor(lanes, tree, query, first, last, by_index, 0) {
    level_ = top_ = level_apart(first, last);
    parent_ = node_at(first, level_) / fanout;
    if constexpr (measures_again) {
      lanes.each([&](int lane) { place_[lane] = 0; });
      measure_children();
    }
  }

  PLESIO_INLINE int32_t next_leaf(const Reach<Scalar>& reach) {
    if constexpr (ChildOrder == Order::stacked) {
      return next_from_stack(reach);
    } else {
      return next_leaf(reach, [](const Box<Scalar>&, int, int32_t) { return true; });
    }
  }

  /// The next leaf within `reach` that `enters(box, level, node)` accepts, as it has its parents.
  template <class Enters>
  PLESIO_INLINE int32_t next_leaf(const Reach<Scalar>& reach, const Enters& enters) {
    if constexpr (ChildOrder == Order::position) {
      return next_in_position(reach, enters);
    } else {
      return next_nearest(reach, enters);
    }
  }

 private:
  static constexpr uint32_t done = ~0U;
  static constexpr bool measures_again = ChildOrder == Order::coarse || ChildOrder == Order::exact;

  /// A CPU would clear even the arrays that an order never reads.
  template <bool IsUsed, class T>
  using UsedIf = LaneValues<T, IsUsed ? Lanes::held : 1>;

  PLESIO_INLINE void find_children() {
    if constexpr (KeepsColumns<Nodes>) {
      first_box_ = tree_.family(level_, parent_);
    } else {
      first_box_ = tree_.level_start(level_) + parent_ * fanout;
    }
  }

  PLESIO_INLINE decltype(auto) box_of(int child) const {
    if constexpr (KeepsColumns<Nodes>) {
      return tree_.boxes[first_box_][child];
    } else {
      return tree_.boxes[first_box_ + child];
    }
  }

  /// A mask of the waiting children is all the state that this order needs. Lane l keeps level l's.
  template <class Enters>
  PLESIO_INLINE int32_t next_in_position(const Reach<Scalar>& reach, const Enters& enters) {
    while (true) {
      if (!is_measured_) {
        find_children();
        waiting_ = children_within(reach);
      }
      is_measured_ = true;
      while (waiting_ == 0) {
        if (level_ == top_) return no_leaf;
        waiting_ = lanes_.from(++level_, [&](int lane) { return postponed_[lane]; });
        parent_ >>= fanout_bits;
        find_children();
      }
      const int child = lowest_bit(waiting_);
      const int32_t node = parent_ * fanout + child;
      waiting_ &= waiting_ - 1;
      if (!enters(box_of(child), level_, node)) continue;
      if (level_ == 0) return node;
      on_lane(lanes_, level_, [&] { postponed_[level_] = waiting_; });
      --level_;
      parent_ = node;
      is_measured_ = false;
    }
  }

  PLESIO_INLINE uint32_t children_within(const Reach<Scalar>& reach) const {
    const int32_t base = parent_ * fanout;
    const int32_t last = node_at(last_, level_);
    const uint32_t own = positions_within(base, node_at(first_, level_), last);
    if constexpr (KeepsColumns<Nodes>) {
      const auto all = tree_.children(level_, parent_);
      return lanes_.vote([&](int lane) { return query_.bound(all[lane]) <= reach.limit; });
    } else if constexpr (const Box<Scalar>* boxes = &box_of(0); MeasuresSiblings<Query>) {
      const auto bounds = query_.bounds(lanes_, one_for_each_lane(lanes_, boxes),
                                        tree_.further_under(level_, parent_));
      return own & lanes_.vote([&](int lane) { return bounds[lane] <= reach.limit; });
    } else if constexpr (Transposes<Lanes>) {
      const BoxColumns<Scalar> all(lanes_, boxes);
      return own & lanes_.vote([&](int lane) { return query_.bound(all[lane]) <= reach.limit; });
    } else {
      const auto is_within = [&](int lane) {
        const Box<Scalar> box = boxes[smaller(lane, last - base)];
        return query_.bound(box) <= reach.limit;
      };
      return own == ~0U ? lanes_.vote(is_within) : vote_in(lanes_, own, is_within);
    }
  }

  PLESIO_INLINE int32_t next_from_stack(const Reach<Scalar>& reach) {
    const uint32_t farthest = high_word(reach.bound()) | 31U;
    if (!is_measured_) place_children(reach);
    is_measured_ = true;
    while (true) {
      // Without the complements, g++ would copy the places for a CPU's lanes in narrow pieces.
      const uint32_t least = ~lanes_.max([&](int lane) { return ~top_of_stack()[lane]; });
      if (least <= farthest) {
        auto& places = top_of_stack();
        lanes_.each([&](int lane) { places[lane] = places[lane] == least ? done : places[lane]; });
        const int32_t node = parent_ * fanout + static_cast<int32_t>(least % fanout);
        if (level_ == 0) return node;
        --level_;
        parent_ = node;
        shift_stack</*Pushes=*/true>();
        place_children(reach);
      } else {
        if (level_ == top_) return no_leaf;
        ++level_;
        parent_ >>= fanout_bits;
        shift_stack</*Pushes=*/false>();
      }
    }
  }

  PLESIO_INLINE void place_children(const Reach<Scalar>& reach) {
    const Scalar limit = reach.bound();
    const auto all = tree_.children(level_, parent_);
    auto& places = top_of_stack();
    lanes_.each([&](int lane) {
      const Scalar bound = query_.bound(all[lane]);
      const bool loses_tie = Query::prunes_ties & (bound == reach.worst.key) &
                             (all[lane].least_index > reach.worst.index);
      const bool can_win = !loses_tie & (all[lane].least_index != Nodes::only_copies);
      places[lane] = ((bound <= limit) & can_win) ? (high_word(bound) & ~31U) | lane : done;
    });
  }

  /// Registers cannot be indexed, so a GPU moves the stack under its top.
  PLESIO_INLINE PerLane<Lanes, uint32_t>& top_of_stack() {
    return stack_[Lanes::is_serial ? level_ : 0];
  }

  template <bool Pushes>
  PLESIO_INLINE void shift_stack() {
    PLESIO_UNROLL
    for (int i = 1; i < (Lanes::is_serial ? 0 : max_levels); ++i) {
      stack_[Pushes ? max_levels - i : i - 1] = stack_[Pushes ? max_levels - i - 1 : i];
    }
  }

  template <class Enters>
  PLESIO_INLINE int32_t next_nearest(const Reach<Scalar>& reach, const Enters& enters) {
    while (true) {
      lanes_.each([&](int lane) {
        place_[lane] = reach.admits(bound_[lane], least_index_[lane]) ? place_[lane] : done;
      });
      int child = 0;
      bool is_entered = false;
      while (!is_entered && take_next(child)) {
        is_entered = enters(box_of(child), level_, parent_ * fanout + child);
      }
      if (!is_entered) {
        do {
          if (!leave_parent()) return no_leaf;
        } while (!lanes_.any([&](int lane) { return place_[lane] != done; }));
      } else if (level_ == 0) {
        return parent_ * fanout + child;
      } else {
        descend(child);
      }
      measure_children();
    }
  }

  PLESIO_INLINE bool take_next(int& child) {
    if constexpr (ChildOrder == Order::coarse) {
      const uint32_t least = lanes_.min([&](int lane) { return place_[lane]; });
      if (least == done) return false;
      child = static_cast<int>(least % fanout);
    } else {
      const uint32_t first = nearest_children();
      if (first == 0) return false;
      child = lowest_bit(first);
    }
    lanes_.each([&](int lane) { place_[lane] = lane == child ? done : place_[lane]; });
    return true;
  }

  /// The waiting children that are least by (bound, least index). Bounds order as their bits do.
  PLESIO_INLINE uint32_t nearest_children() const {
    constexpr auto none = largest<Bits<Scalar>>;
    const auto key = per_lane(lanes_, [&](int lane) {
      return place_[lane] == done ? none : bit_cast<Bits<Scalar>>(by_index_ ? 0 : bound_[lane]);
    });
    const Bits<Scalar> least = lanes_.min([&](int lane) { return key[lane]; });
    if (least == none) return 0;
    const uint32_t tied = lanes_.vote([&](int lane) { return key[lane] == least; });
    if ((tied & (tied - 1)) == 0) return tied;
    const auto index = [&](int lane) {
      return key[lane] == least ? static_cast<uint32_t>(least_index_[lane]) : done;
    };
    const uint32_t least_index = lanes_.min(index);
    return lanes_.vote([&](int lane) { return index(lane) == least_index; });
  }

  PLESIO_INLINE void descend(int child) {
    lanes_.each([&](int lane) {
      postponed_[lane] = 2 * postponed_[lane] + static_cast<uint32_t>(place_[lane] != done);
      place_[lane] = 0;
    });
    --level_;
    parent_ = parent_ * fanout + child;
  }

  /// Goes up one level. Returns false once every position has been covered.
  PLESIO_INLINE bool leave_parent() {
    if (++level_ > top_) {
      if (node_at(first_, level_) == node_at(last_, level_)) return false;
      top_ = level_;
      lanes_.each([&](int lane) { place_[lane] = lane == (parent_ & (fanout - 1)) ? done : 0; });
    } else {
      lanes_.each([&](int lane) {
        place_[lane] = postponed_[lane] % 2 == 0 ? done : 0;
        postponed_[lane] /= 2;
      });
    }
    parent_ >>= fanout_bits;
    return true;
  }

  PLESIO_INLINE void measure_children() {
    find_children();
    lanes_.each([&](int lane) {
      const bool exists = overlaps(level_, parent_ * fanout + lane, first_, last_);
      place_[lane] = exists ? place_[lane] : done;
    });
    if constexpr (MeasuresSiblings<Query>) {
      const auto all = one_for_each_lane(lanes_, tree_.boxes + first_box_);
      const Interval<Scalar>* further = tree_.further_under(level_, parent_);
      bound_ = query_.bounds(lanes_, all, further);
      const auto orders = query_.orders(lanes_, all, further, bound_);
      lanes_.each([&](int lane) { place(lane, all[lane].least_index, orders[lane]); });
    } else if constexpr (Transposes<Lanes>) {
      const BoxColumns<Scalar> all(lanes_, tree_.boxes + first_box_);
      lanes_.each([&](int lane) { measure(lane, all[lane]); });
    } else {
      lanes_.each([&](int lane) {
        if (Lanes::is_serial && place_[lane] == done) return;
        // A GPU's idle lanes measure the first child: a branch would make the whole loop divergent.
        measure(lane, box_of(place_[lane] == done ? 0 : lane));
      });
    }
    if constexpr (SharpensBounds<Query, Scalar>) {
      if (query_.has_loose_bounds()) sharpen_children();
    }
  }

  PLESIO_INLINE void sharpen_children() {
    const auto all = one_for_each_lane(lanes_, tree_.boxes + first_box_);
    const uint32_t loose =
        lanes_.vote([&](int lane) { return (place_[lane] != done) & query_.is_loose(all[lane]); });
    each_in(lanes_, loose, [&](int lane) {
      bound_[lane] = query_.sharpened(bound_[lane], static_cast<int32_t>(first_box_) + lane);
      place_[lane] = 0;
      place(lane, least_index_[lane], smaller(bound_[lane], largest<Scalar>));
    });
  }

  PLESIO_INLINE void measure(int lane, const Box<Scalar> box) {
    bound_[lane] = query_.bound(box);
    place(lane, box.least_index, query_.order(box, bound_[lane]));
  }

  PLESIO_INLINE void place(int lane, int32_t least_index, [[maybe_unused]] Scalar order) {
    least_index_[lane] = least_index;
    if constexpr (ChildOrder == Order::coarse) {
      place_[lane] |= ((by_index_ ? least_index : high_word(order)) & ~31U) | lane;
    }
  }

  const Lanes& lanes_;
  const Nodes& tree_;
  Query query_;
  int32_t first_;
  int32_t last_;
  bool by_index_;
  int32_t parent_;          // The open node; its children are at `level_`.
  uint32_t first_box_ = 0;  // Of those children, or the number of their columns.
  int level_ = -1;
  int top_ = -1;  // The highest level so far.

  uint32_t waiting_ = 0;      // For Order::position.
  bool is_measured_ = false;  // For that and the next.
  alignas(Transposes<Lanes> ? 64 : 4)
      PerLane<Lanes, uint32_t> stack_[ChildOrder == Order::stacked ? max_levels : 1];  // Of places.

  // Each lane's child.
  PerLane<Lanes, uint32_t> place_;  // In the coarse order, or `done` unless it waits.
                                    // Whether it waits at the levels above, one bit each.
  UsedIf<ChildOrder != Order::stacked, uint32_t> postponed_ = {};
  UsedIf<measures_again, Scalar> bound_ = {};
  UsedIf<measures_again, int32_t> least_index_ = {};
};

}  // namespace plesio::detail
