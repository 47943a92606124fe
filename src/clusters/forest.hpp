// Components of points: a union-find that any number of threads may share, and the labels of nodes.
#pragma once

#include "clusters/space.hpp"
#include "tree/build.hpp"

namespace plesio::detail::clusters {

/// A root is its own parent. Every parent that an item has had stays its ancestor, so a stale one
/// is still right.
template <class Atomics>
struct Forest {
  /// It halves the path.
  PLESIO_INLINE int32_t find(int32_t item) const {
    while (true) {
      const int32_t parent = Atomics::peek(parents + item);
      if (parent == item) return item;
      const int32_t above = Atomics::peek(parents + parent);
      if (above == parent) return parent;
      Atomics::poke(parents + item, above);
      item = above;
    }
  }

  /// Hangs the greater root under the lesser, so no cycle can form. Returns the lesser.
  PLESIO_INLINE int32_t unite(int32_t a, int32_t b) const {
    while (true) {
      const int32_t first = find(a);
      const int32_t second = find(b);
      a = smaller(first, second);
      b = larger(first, second);
      if (a == b || Atomics::compare_exchange(parents + b, b, a) == b) return a;
    }
  }

  int32_t* parents;
};

template <class Step>
struct Spread {
  static constexpr int run = 256;
  static constexpr int ways = 1024;

  PLESIO_INLINE void operator()(int64_t i) const {
    const int64_t item = (i / run % ways * runs_each + i / run / ways) * run + i % run;
    if (item < count) step(item);
  }

  Step step;
  int64_t count;
  int64_t runs_each;
};

/// For a step that finds the root of each item. A GPU starts its items in order, so on a chain that
/// leads to later ones, its first threads would walk the whole length alone. Here they start all
/// along it, and shorten it for each other.
template <class Device, class Step>
void for_each_spread(const Device& device, const char* label, int64_t count, const Step& step) {
  constexpr int round = Spread<Step>::run * Spread<Step>::ways;
  if constexpr (Device::is_host) {
    device.for_each(label, count, step);
  } else {
    const int64_t runs_each = divide_up(count, round);
    device.for_each(label, runs_each == 1 ? count : runs_each * round,
                    Spread<Step>{step, count, runs_each});
  }
}

/// The label of a node whose points are in several components. If none is in any, it is `none`.
inline constexpr int32_t mixed = -2;

/// The label that some consecutive points or nodes share.
PLESIO_INLINE int32_t shared_label(const int32_t* labels, int count) {
  uint32_t least = ~0U;  // Without its sign, `none` is the greatest.
  int32_t most = none;
  bool has_mixed = false;
  for (int i = 0; i < count; ++i) {
    least = smaller(least, static_cast<uint32_t>(labels[i]));
    most = larger(most, labels[i]);
    has_mixed |= labels[i] == mixed;
  }
  return has_mixed || least != static_cast<uint32_t>(most) ? mixed : most;
}

struct LabelNodes {
  PLESIO_INLINE void operator()(int64_t node) const {
    labels[node] =
        shared_label(of_children + node * fanout,
                     static_cast<int>(smaller<int64_t>(fanout, children - node * fanout)));
  }

  const int32_t* of_children;
  int32_t children;
  int32_t* labels;
};

/// Fills `labels`, by slot. Without `of_points`, those of the leaves are there already.
template <class Device, class Scalar>
void label_nodes(const Device& device, const SortedPoints<Scalar>& points, int32_t* labels,
                 const int32_t* of_points = nullptr) {
  each_level(points.present, [&](int level, int32_t nodes, int32_t children) {
    const int32_t* below = level == 0 ? of_points : labels + points.slot(level - 1, 0);
    if (below == nullptr) return;
    device.for_each_vectorized("plesio::label_nodes", nodes,
                               LabelNodes{below, children, labels + points.slot(level, 0)});
  });
}

}  // namespace plesio::detail::clusters
