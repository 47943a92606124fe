#pragma once

#include "points/cuda/warp_entry.cuh"
#include "points/search.hpp"
#include "points/tree.hpp"

namespace plesio::detail {

/// One warp's way through the tree, for the queries inside a Region: a Box, or a single point. It
/// stays within the positions from `first` to `last`.
///
/// Each lane measures one child of the open node, and those within reach are taken nearest first.
template <class Scalar, class Region>
class TreeWalk {
 public:
  static constexpr int32_t no_leaf = -1;

  /// Works outward from the leaf `home`, which the caller visits itself.
  __device__ TreeWalk(const Search<Scalar>& search, const Tree<Scalar>& tree, const Region& region,
                      int32_t first, int32_t last, int32_t home)
      : search_(search), tree_(tree), region_(region), first_(first), last_(last), parent_(home) {}

  /// Works down from the root.
  __device__ TreeWalk(const Search<Scalar>& search, const Tree<Scalar>& tree, const Region& region,
                      int32_t first, int32_t last)
      : TreeWalk(search, tree, region, first, last, 0) {
    level_ = top_ = level_apart(first, last);
    parent_ = node_at(first, level_) / fanout;
    key_ = 0;
    measure_child();
  }

  __device__ __forceinline__ int32_t next_leaf(const Reach<Scalar>& reach) {
    return next_leaf(reach, [](const Box<Scalar>&, int, int32_t) { return true; });
  }

  /// The next leaf within `reach` that `enters(box, level, node)` accepts, as it has its parents.
  template <class Enters>
  __device__ __forceinline__ int32_t next_leaf(const Reach<Scalar>& reach, const Enters& enters) {
    while (true) {
      if (!search_.reaches(reach, gap_, least_index_)) key_ = done;
      int child = 0;
      bool is_entered = false;
      while (!is_entered && take_nearest(child)) {
        is_entered = enters(tree_.boxes[first_box_ + child], level_, parent_ * fanout + child);
      }
      if (!is_entered) {
        do {
          if (!leave_parent()) return no_leaf;
        } while (!any_lane(key_ != done));
      } else if (level_ == 0) {
        return parent_ * fanout + child;
      } else {
        descend(child);
      }
      measure_child();
    }
  }

 private:
  static constexpr bool is_packet = std::is_same_v<Region, Box<Scalar>>;
  // A lone query starts with no bound, and a coarse order could lead it through much of the tree.
  static constexpr bool orders_exactly = std::is_same_v<Region, Point<Scalar>>;
  static constexpr uint32_t done = ~0U;

  __device__ __forceinline__ bool take_nearest(int& child) {
    if constexpr (!orders_exactly) {
      const uint32_t least = warp_min(key_);
      if (least == done) return false;
      child = static_cast<int>(least % fanout);
    } else {
      const uint32_t waiting = ballot(key_ != done);
      if (waiting == 0) return false;
      child = lane_of_least(search_.entry(gap_, least_index_), waiting);
    }
    if (lane_id() == child) key_ = done;
    return true;
  }

  __device__ __forceinline__ void descend(int child) {
    postponed_ = 2 * postponed_ + (key_ != done);
    --level_;
    parent_ = parent_ * fanout + child;
    key_ = 0;
  }

  /// Goes up one level. Returns false once every position has been covered.
  __device__ __forceinline__ bool leave_parent() {
    if (++level_ > top_) {
      if (node_at(first_, level_) == node_at(last_, level_)) return false;
      top_ = level_;
      key_ = lane_id() == (parent_ & (fanout - 1)) ? done : 0;
    } else {
      key_ = postponed_ % 2 == 0 ? done : 0;
      postponed_ /= 2;
    }
    parent_ >>= fanout_bits;
    return true;
  }

  __device__ __forceinline__ void measure_child() {
    if (!overlaps(level_, parent_ * fanout + lane_id(), first_, last_)) key_ = done;
    first_box_ = tree_.level_start(level_) + parent_ * fanout;
    // Idle lanes measure the first child: a branch here would make the whole loop divergent.
    const Box<Scalar> box = tree_.boxes[first_box_ + (key_ == done ? 0 : lane_id())];
    least_index_ = box.least_index;
    gap_ = squared_distance(box, region_);
    if constexpr (is_packet) {
      key_ |= search_.order_key(squared_distance(box, region_.center()), least_index_, lane_id());
    } else if constexpr (!orders_exactly) {
      key_ |= search_.order_key(gap_, least_index_, lane_id());
    }
  }

  const Search<Scalar>& search_;
  const Tree<Scalar>& tree_;
  Region region_;
  int32_t first_;
  int32_t last_;

  int32_t parent_;          // The open node; its children are at `level_`.
  uint32_t first_box_ = 0;  // Of those children.
  int level_ = -1;
  int top_ = -1;  // The highest level so far.

  // This lane's child.
  uint32_t key_ = done;     // Its place in the coarse order, while it waits.
  uint32_t postponed_ = 0;  // Whether it waits at the levels above, one bit each.
  Scalar gap_ = 0;          // No query is nearer to it.
  int32_t least_index_ = 0;
};

}  // namespace plesio::detail
