// Each point's few nearest, from one kNN search. While a list still holds a stranger, it answers
// FindStrangers for its point, and afterwards it is a floor that spares most later searches.
#pragma once

#include "clusters/nearest.hpp"

namespace plesio::detail::clusters {

template <class Scalar>
struct NearLists {
  static constexpr int length = 8;

  /// Positions, by ascending distance. It ends early with `none`.
  struct alignas(16) List {
    int32_t others[length];
  };

  /// For a point without a `nearest`. Ties may go on past a list's end, so a stranger is sure to be
  /// the best only once a farther point has followed.
  PLESIO_INLINE void consult(const Space<Scalar>& space, const FindStrangers<Scalar>& search,
                             int32_t position) const {
    if (lists == nullptr || is_spent[position]) return;
    const List list = lists[position];
    const int32_t label = search.labels[position];
    int32_t best = none;
    Scalar key = 0;
    PLESIO_UNROLL
    for (int j = 0; j < length; ++j) {
      const int32_t other = list.others[j];
      if (other == none) break;
      const bool is_stranger = search.labels[other] != label;
      if (best == none && !is_stranger && j != length - 1) continue;
      const Scalar distance = space.distance(position, other);
      if (best != none && distance > key) {
        search.nearest[position] = best;
        search.keys[position] = key;
        return;
      }
      key = distance;
      if (is_stranger && (best == none || space.points.index(other) < space.points.index(best)))
        best = other;
    }
    search.keys[position] = larger(search.keys[position], key);
    is_spent[position] = true;
  }

  List* lists = nullptr;  // Null for no lists.
  bool* is_spent = nullptr;
};

/// A list knows only its own image of the tree, so it is of no use if it reaches into another.
template <class Scalar>
struct StartLists {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto position = static_cast<int32_t>(item);
    near.is_spent[position] = space.tiling.repeats && reaches_images(position);
  }

  PLESIO_INLINE bool reaches_images(int32_t position) const {
    const int32_t last = near.lists[position].others[NearLists<Scalar>::length - 1];
    if (last == none) return true;
    const Box<Scalar> own = box_at(Point<Scalar>(space.points.tree.points[position]));
    return space.tiling.images_near(own, space.distance(position, last), Images::every)
        .has_shifts();
  }

  Space<Scalar> space;
  NearLists<Scalar> near;
};

}  // namespace plesio::detail::clusters
