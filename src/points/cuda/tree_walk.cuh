#pragma once

#include "points/cuda/warp_entry.cuh"
#include "points/job.hpp"

namespace plesio::detail {

/// One warp's way through the tree, for the queries inside a Region: a Box, or a single Point.
///
/// It starts at a home leaf and works outward. Each lane measures one child of the open node, and
/// the children within reach are taken nearest first.
template <class Scalar, class Region>
class TreeWalk {
 public:
  static constexpr int32_t no_leaf = -1;

  /// The walk stays within the positions from `first` to `last`. The caller visits `home` itself.
  __device__ TreeWalk(const Job<Scalar>& job, const Region& region, int32_t first, int32_t last,
                      int32_t home)
      : job_(job), region_(region), first_(first), last_(last), parent_(home) {}

  /// The next leaf within `reach` that `enters(level, node)` accepts, as it has the leaf's parents.
  template <class Enters>
  __device__ __forceinline__ int32_t next_leaf(const Reach<Scalar>& reach, const Enters& enters) {
    while (true) {
      is_waiting_ &= job_.search.reaches(reach, gap_, least_index_);
      if (int child = 0; find_nearest(child)) {
        const int32_t node = parent_ * fanout + child;
        is_waiting_ &= lane_id() != child;
        if (!enters(level_, node)) continue;
        if (level_ == 0) return node;
        postponed_ = 2 * postponed_ + is_waiting_;
        --level_;
        parent_ = node;
        is_waiting_ = true;
      } else if (!leave_parent()) {
        return no_leaf;
      }
      measure_child();
    }
  }

 private:
  static constexpr bool is_packet = std::is_same_v<Region, Box<Scalar>>;

  __device__ __forceinline__ bool find_nearest(int& child) const {
    if constexpr (is_packet) {
      const uint32_t least = warp_min(is_waiting_ ? order_key_ : ~0U);
      child = static_cast<int>(least % fanout);
      return least != ~0U;
    } else {
      const uint32_t waiting = ballot(is_waiting_);
      if (waiting == 0) return false;
      child = lane_of_least(job_.search.entry(gap_, least_index_), waiting);
      return true;
    }
  }

  /// Goes up one level. Returns false once every position has been covered.
  __device__ __forceinline__ bool leave_parent() {
    if (++level_ > top_) {
      if (node_at(first_, level_) == node_at(last_, level_)) return false;
      top_ = level_;
      is_waiting_ = lane_id() != (parent_ & (fanout - 1));
    } else {
      is_waiting_ = postponed_ % 2 != 0;
      postponed_ /= 2;
    }
    parent_ >>= fanout_bits;
    return true;
  }

  __device__ __forceinline__ void measure_child() {
    const int32_t node = parent_ * fanout + lane_id();
    is_waiting_ &= overlaps(level_, node, first_, last_);
    if (!is_waiting_) return;
    const Box<Scalar> box = job_.tree.box(level_, node);
    least_index_ = box.least_index;
    gap_ = squared_distance(box, region_);
    if constexpr (is_packet) {
      order_key_ =
          job_.search.order_key(squared_distance(box, region_.center()), least_index_, lane_id());
    }
  }

  const Job<Scalar>& job_;
  Region region_;
  int32_t first_;
  int32_t last_;

  int32_t parent_;  // The open node; its children are at `level_`.
  int level_ = -1;
  int top_ = -1;  // The highest level so far.

  // This lane's child.
  bool is_waiting_ = false;
  uint32_t postponed_ = 0;  // A stack of `is_waiting_` for the levels above, one bit each.
  Scalar gap_ = 0;          // No query is nearer to it.
  uint32_t order_key_ = 0;
  int32_t least_index_ = 0;
};

}  // namespace plesio::detail
