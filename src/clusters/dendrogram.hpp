// The single-linkage hierarchy of a forest whose edges are in ascending order: for each point and
// each edge, the next edge that its cluster joins by. It takes a logarithmic number of rounds.
//
// Each round contracts every vertex's lightest edge. Those edges inside a new vertex that are
// lighter than any edge out of it all hold its innermost edge in their clusters. So they form one
// chain of the hierarchy, in their own order, which ends at that lightest edge out.
#pragma once

#include "clusters/forest.hpp"
#include "runtime/scratch.hpp"
#include "runtime/sum.hpp"

namespace plesio::detail::clusters {

/// It comes after every edge.
inline constexpr int32_t no_edge = largest<int32_t>;

struct Contraction {
  int32_t* ends;       // [edge][2]: its vertices in this round, or `none` once it has a chain.
  int32_t* joined;     // A forest of the points, whose roots are the vertices.
  int32_t* lightest;   // By vertex: the edge out.
  int32_t* innermost;  // The same in the round before, which names the vertex's chain.
  int32_t* parents;    // By edge.
  uint64_t* chains;    // By edge: [chain | edge]
};

struct StartVertices {
  PLESIO_INLINE void operator()(int64_t point) const {
    all.joined[point] = static_cast<int32_t>(point);
    all.lightest[point] = no_edge;
  }

  Contraction all;
};

template <class Atomics>
struct FindLightest {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto edge = static_cast<int32_t>(item);
    const int32_t* ends = all.ends + 2 * item;
    if (ends[0] == ends[1]) return;
    for (int side = 0; side < 2; ++side) {
      int32_t* lightest = all.lightest + ends[side];
      if (edge < Atomics::peek(lightest)) Atomics::min(lightest, edge);
    }
  }

  Contraction all;
};

struct ChainOrHook {
  PLESIO_INLINE void operator()(int64_t edge) const {
    int32_t* ends = all.ends + 2 * edge;
    const int32_t a = smaller(ends[0], ends[1]);
    const int32_t b = larger(ends[0], ends[1]);
    if (a == none) return;
    if (a == b) {
      if (edge > all.lightest[a]) return;
      all.chains[edge] = static_cast<uint64_t>(all.innermost[a]) << 32 | edge;
      all.parents[edge] = all.lightest[a];
      ends[0] = ends[1] = none;
    } else if (all.lightest[b] == edge) {
      all.joined[b] = a;
    } else if (all.lightest[a] == edge) {
      all.joined[a] = b;
    }
  }

  Contraction all;
};

/// Counts the edges that have no chain yet. It runs once the two arrays by vertex are swapped.
template <class Atomics>
struct Contract : Sum<int32_t> {
  PLESIO_INLINE int32_t operator()(int64_t edge) const {
    int32_t* ends = all.ends + 2 * edge;
    if (ends[0] == none) return 0;
    for (int side = 0; side < 2; ++side) {
      ends[side] = Forest<Atomics>{all.joined}.find(ends[side]);
      Atomics::poke(all.lightest + ends[side], no_edge);
    }
    return 1;
  }

  Contraction all;
};

struct FollowChains {
  PLESIO_INLINE void operator()(int64_t i) const {
    if (sorted[i] >> 32 == sorted[i + 1] >> 32)
      parents[sorted[i] & ~0U] = static_cast<int32_t>(sorted[i + 1] & ~0U);
  }

  const uint64_t* sorted;
  int32_t* parents;
};

struct Dendrogram {
  int32_t points = 0;
  int32_t edges = 0;
  int32_t* of_points = nullptr;  // Their parents, or `no_edge`.
  int32_t* of_edges = nullptr;
};

template <class Device>
class FindParents {
  using Atomics = typename Device::Atomics;

 public:
  FindParents() = default;

  FindParents(Carver& carver, const Device& device, int32_t points)
      : contraction_{.joined = carver.take<int32_t>(points),
                     .lightest = carver.take<int32_t>(points),
                     .innermost = carver.take<int32_t>(points),
                     .chains = carver.take<uint64_t>(points)},
        other_chains_(carver.take<uint64_t>(points)),
        left_(carver.take<int32_t>(1)),
        spare_(carver.take<std::byte>(device.spare_bytes(points))) {}

  /// Fills `tree`, and overwrites `ends`.
  void run(const Device& device, int32_t* ends, const Dendrogram& tree) const {
    Contraction all = contraction_;
    all.ends = ends;
    all.parents = tree.of_edges;

    device.for_each("plesio::start_vertices", tree.points, StartVertices{all});
    for (bool is_first = true; is_first || device.read(left_) != 0; is_first = false) {
      device.for_each("plesio::find_lightest", tree.edges, FindLightest<Atomics>{all});
      if (is_first) device.copy(tree.of_points, all.lightest, tree.points * sizeof(int32_t));
      device.for_each("plesio::chain_or_hook", tree.edges, ChainOrHook{all});
      std::swap(all.lightest, all.innermost);
      device.reduce("plesio::contract", tree.edges, Contract<Atomics>{{}, all}, left_, spare_);
    }
    if (tree.edges == 0) return;
    const uint64_t* sorted =
        device.sort(all.chains, other_chains_, tree.edges, 32, 32 + bit_width(tree.edges), spare_);
    device.for_each("plesio::follow_chains", tree.edges - 1, FollowChains{sorted, tree.of_edges});
  }

 private:
  Contraction contraction_ = {};
  uint64_t* other_chains_ = nullptr;
  int32_t* left_ = nullptr;
  void* spare_ = nullptr;
};

}  // namespace plesio::detail::clusters
