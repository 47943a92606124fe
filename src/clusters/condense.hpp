// Condenses a dendrogram. An edge is small if its cluster has fewer points than the least size, and
// otherwise large. A large edge with two large children is a split, and each run of large edges
// between splits is one cluster of the condensed tree.
#pragma once

#include "clusters/dendrogram.hpp"
#include "clusters/numbering.hpp"
#include "clusters/selection.hpp"

namespace plesio::detail::clusters {

template <class Scalar>
struct Condensing {
  PLESIO_INLINE bool is_large(int64_t edge) const { return weights[edge] >= 0; }

  /// Whether a large edge is the first of its cluster, from above.
  PLESIO_INLINE bool is_top(int64_t edge) const {
    const int32_t parent = tree.of_edges[edge];
    return parent == no_edge || weights[parent] == 0;
  }

  PLESIO_INLINE double density(int32_t edge) const {
    return edge == no_edge ? 0 : density_at(squared_lengths[edge]);
  }

  /// Of a large edge, once the tops are numbered.
  template <class Atomics>
  PLESIO_INLINE int32_t cluster_of(int32_t edge) const {
    return static_cast<int32_t>(tops_before[Forest<Atomics>{upward}.find(edge)]);
  }

  Dendrogram tree;
  const Scalar* squared_lengths;
  int32_t least_size;
  int32_t* weights;  // By edge: the points that fall out there, or minus the size of a small one.
  int32_t* upward;   // A forest of the edges.
  int64_t* tops_before;
  CondensedCluster* clusters;
};

/// The second child to arrive at an edge climbs on, as long as the edge is small.
template <class Scalar, class Atomics>
struct WeighEdges {
  PLESIO_INLINE void operator()(int64_t point) const {
    int32_t size = 1;
    for (int32_t edge = all.tree.of_points[point]; edge != no_edge;) {
      const int32_t sibling = Atomics::add(all.weights + edge, size);
      size += sibling;
      if (sibling == 0 || size >= all.least_size) return;
      Atomics::poke(all.weights + edge, -size);
      edge = all.tree.of_edges[edge];
    }
  }

  Condensing<Scalar> all;
};

template <class Scalar>
struct HangSmallEdges {
  PLESIO_INLINE void operator()(int64_t edge) const {
    const int32_t parent = all.tree.of_edges[edge];
    all.upward[edge] =
        all.is_large(edge) || parent == no_edge ? static_cast<int32_t>(edge) : parent;
  }

  Condensing<Scalar> all;
};

/// Replaces each point's parent by the large edge at which it falls out.
template <class Scalar, class Atomics>
struct FindFalls {
  PLESIO_INLINE void operator()(int64_t point) const {
    int32_t& edge = all.tree.of_points[point];
    if (edge == no_edge) return;
    edge = Forest<Atomics>{all.upward}.find(edge);
    if (!all.is_large(edge)) edge = no_edge;
  }

  Condensing<Scalar> all;
};

template <class Scalar>
struct HangLargeEdges {
  PLESIO_INLINE void operator()(int64_t edge) const {
    all.tops_before[edge] = 0;
    if (edge == all.tree.edges || !all.is_large(edge)) return;
    if (all.is_top(edge)) {
      all.tops_before[edge] = 1;
    } else {
      all.upward[edge] = all.tree.of_edges[edge];
    }
  }

  Condensing<Scalar> all;
};

/// A cluster's last edge has two large children or two small ones. It goes from the top down and
/// hangs each edge under its top, since one cluster may be a chain of nearly all edges.
template <class Scalar, class Atomics>
struct DateClusters {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto edge = static_cast<int32_t>(all.tree.edges - 1 - item);
    if (!all.is_large(edge)) return;
    Atomics::poke(all.upward + edge, Forest<Atomics>{all.upward}.find(edge));
    CondensedCluster& cluster = all.clusters[all.template cluster_of<Atomics>(edge)];
    if (all.weights[edge] == 0 || all.weights[edge] >= all.least_size)
      cluster.death = all.density(edge);
    if (!all.is_top(edge)) return;
    const int32_t split = all.tree.of_edges[edge];
    cluster.birth = all.density(split);
    cluster.parent = split == no_edge ? none : all.template cluster_of<Atomics>(split);
  }

  Condensing<Scalar> all;
};

template <class Scalar, class Atomics>
struct SumLives {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto edge = static_cast<int32_t>(item);
    const int32_t fallen = all.weights[edge];
    if (fallen <= 0) return;
    CondensedCluster& cluster = all.clusters[all.template cluster_of<Atomics>(edge)];
    Atomics::add(&cluster.fallen, fallen);
    if (cluster.death == cluster.birth || !is_finite(cluster.death)) return;
    const double share = (all.density(edge) - cluster.birth) / (cluster.death - cluster.birth);
    Atomics::add(&cluster.lives,
                 static_cast<uint64_t>(std::rint(share * cluster.whole_life)) * fallen);
  }

  Condensing<Scalar> all;
};

/// For Numbering. An item is a point, and a group is a chosen cluster.
template <class Scalar, class Atomics>
struct ChosenMembers {
  PLESIO_INLINE Member member(int32_t point) const { return {point, settled(point), 1}; }
  PLESIO_INLINE static int32_t index(int64_t point) { return static_cast<int32_t>(point); }

  PLESIO_INLINE int32_t settled(int64_t point) const {
    const int32_t edge = all.tree.of_points[point];
    return edge == no_edge ? none : chosen[all.template cluster_of<Atomics>(edge)];
  }

  Condensing<Scalar> all;
  const int32_t* chosen;
};

template <class Scalar, class Atomics>
struct WriteProbabilities {
  PLESIO_INLINE void operator()(int64_t point) const {
    const int32_t cluster = members.settled(point);
    probabilities[point] = 0;
    if (cluster == none) return;
    const double own = members.all.density(members.all.tree.of_points[point]);
    const double last = members.all.clusters[cluster].death;
    probabilities[point] = own >= last ? 1 : converted<float>(own / last);
  }

  ChosenMembers<Scalar, Atomics> members;
  float* probabilities;
};

}  // namespace plesio::detail::clusters
