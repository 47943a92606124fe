// The steps between the searches of DBSCAN. Friends of friends is the case where all are core.
#pragma once

#include "clusters/link.hpp"
#include "clusters/numbering.hpp"

namespace plesio::detail::clusters {

/// Which points are core, by position.
template <class Scalar>
struct Cores {
  PLESIO_INLINE bool is_core(int64_t position) const {
    return counts == nullptr ? position < points.present : counts[position] >= enough;
  }

  SortedPoints<Scalar> points;
  int32_t* counts;  // Null if one is enough.
  int32_t enough;
};

/// Sets the flags, which start as false, in the caller's order.
template <class Scalar>
struct WriteCores {
  PLESIO_INLINE void operator()(int64_t position) const {
    if (cores.is_core(position)) flags[cores.points.index(position)] = true;
  }

  Cores<Scalar> cores;
  bool* flags;
};

/// A point outside `owned` has neighbors that are not here. It takes its owner's word for being
/// core, and is never a border point.
template <class Scalar>
struct AdoptCores {
  PLESIO_INLINE void operator()(int64_t position) const {
    const int32_t index = cores.points.index(position);
    if (index < owned.begin || index >= owned.end())
      cores.counts[position] = flags[index] ? cores.enough : 0;
  }

  Cores<Scalar> cores;
  const bool* flags;
  Span owned;
};

/// Only a point that has a neighbor, and too few of them, looks for a core point.
template <class Scalar>
struct ChooseBorders {
  PLESIO_INLINE void operator()(int64_t position) const {
    nearest[position] = none;
    floors[position] =
        cores.counts[position] > 1 && !cores.is_core(position) ? 0 : infinity<Scalar>;
  }

  Cores<Scalar> cores;
  int32_t* nearest;
  Scalar* floors;
};

/// For Numbering. An item is a position, and a group is named by its root.
template <class Scalar, class Atomics>
struct LinkedMembers {
  PLESIO_INLINE Member member(int32_t position) const {
    const uint32_t group = position < points.present ? links.groups[position] : 0;
    int32_t root = none;
    int32_t weight = 1;
    if (group != 0) {
      root = position;
      weight = lowest_bit(group) == position % fanout ? bit_count(group) : 0;
    } else if (has_borders && position < points.present) {
      root = roots[position];
    }
    if (root != none) root = Forest<Atomics>{links.parents}.find(root);
    roots[position] = root;
    return {index(position), root, weight};
  }

  PLESIO_INLINE int32_t settled(int64_t position) const { return roots[position]; }
  PLESIO_INLINE int32_t index(int64_t position) const { return points.index(position); }

  SortedPoints<Scalar> points;
  Links<Scalar> links;
  int32_t* roots;  // At first, each border point's core point.
  bool has_borders;
};

}  // namespace plesio::detail::clusters
