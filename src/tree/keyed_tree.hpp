#pragma once

#include <plesio/detail/search/tree.hpp>
#include "tree/curve.hpp"

namespace plesio::detail {

/// A tree that knows how its points were sorted.
template <class Scalar>
struct KeyedTree : Tree<Scalar> {
  /// In up to 3 dimensions, the leaf of a cloud into which a point would be sorted: a good place to
  /// start its search.
  template <LaneModel Lanes>
  PLESIO_INLINE int32_t home_leaf(const Lanes& lanes, const Point<Scalar>& p, int32_t cloud,
                                  int32_t first, int32_t last) const {
    const uint64_t key = curve.key(*frame, cloud, p);
    const auto starts_before = [&](int32_t leaf) {
      const uint64_t leaf_key = leaf_keys[leaf];
      return leaf_key != key ? leaf_key < key : morton_less(this->points[leaf * fanout], p);
    };
    return partition_point(lanes, node_at(first, 0) + 1, node_at(last, 0) + 1, starts_before) - 1;
  }

  uint64_t* leaf_keys = nullptr;  // Of each leaf's first point.
  Box<Scalar>* frame = nullptr;   // Around all points but far outliers.
  Curve curve;
  int32_t likely_size = 0;  // Of a cloud, as the order assumes it.
};

}  // namespace plesio::detail
