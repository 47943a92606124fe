// The steps of a minimum spanning tree. In each of Borůvka's rounds, every component takes its
// least edge by (length, lesser index, greater index). That order is total, so the tree is unique.
//
// A point keeps what its last search found. While that is still in another component, it is still
// the point's best, and afterwards it is a floor that may spare the point its next search.
#pragma once

#include "clusters/near_lists.hpp"
#include "clusters/results.hpp"
#include "runtime/sum.hpp"

namespace plesio::detail::clusters {

/// A component is named by the position of its root. Once it has joined another, its `bounds` and
/// `pairs` stay as they are, and are the edge that it joined by.
template <class Scalar>
struct Components {
  static constexpr uint64_t no_pair = ~uint64_t{0};

  PLESIO_INLINE void open(int32_t root) const {
    search.bounds[root] = bit_cast<Bits<Scalar>>(largest<Scalar>);
    pairs[root] = no_pair;
  }

  /// The point's edge, if it is as short as any of its component.
  PLESIO_INLINE uint64_t pair_of(int32_t position) const {
    const int32_t other = search.nearest[position];
    if (other == none ||
        bit_cast<Bits<Scalar>>(search.keys[position]) != search.bounds[labels[position]]) {
      return no_pair;
    }
    const auto a = static_cast<uint64_t>(points.index(position));
    const auto b = static_cast<uint64_t>(points.index(other));
    return smaller(a, b) << 32 | larger(a, b);
  }

  SortedPoints<Scalar> points;
  FindStrangers<Scalar> search;
  int32_t* labels;
  int32_t* joined;  // A forest of the roots.
  uint64_t* pairs;
};

/// Counts the points that can have edges. An item is a position of a whole leaf.
template <class Scalar>
struct StartComponents : Sum<int32_t> {
  PLESIO_INLINE int32_t operator()(int64_t item) const {
    const auto position = static_cast<int32_t>(item);
    const Scalar core =
        position < all.points.present ? all.search.core(position) : infinity<Scalar>;
    all.labels[position] = all.joined[position] = is_finite(core) ? position : none;
    all.search.nearest[position] = none;
    all.search.keys[position] = core;
    all.open(position);
    return is_finite(core) ? 1 : 0;
  }

  Components<Scalar> all;
};

/// Bounds each component's edge, by the finds that still hold and by the next point in the tree.
template <class Scalar, class Atomics>
struct BoundComponents {
  PLESIO_INLINE void operator()(int64_t item) const {
    const auto position = static_cast<int32_t>(item);
    const int32_t label = search.labels[position];
    if (label == none) return;
    int32_t& nearest = search.nearest[position];
    if (nearest != none && search.labels[nearest] == label) nearest = none;
    if (nearest == none) near.consult(space, search, position);
    if (nearest != none) search.template offer<Atomics>(label, search.keys[position]);
    const int32_t next = position + 1 < space.points.present ? search.labels[position + 1] : none;
    if (next == none || next == label) return;
    const Scalar key = larger(space.distance(position, position + 1),
                              larger(search.core(position), search.core(position + 1)));
    search.template offer<Atomics>(label, key);
    search.template offer<Atomics>(next, key);
  }

  Space<Scalar> space;
  FindStrangers<Scalar> search;
  NearLists<Scalar> near;
};

template <class Scalar, class Atomics>
struct ChooseEdges {
  PLESIO_INLINE void operator()(int64_t position) const {
    const uint64_t pair = all.pair_of(static_cast<int32_t>(position));
    if (pair == all.no_pair) return;
    uint64_t* least = all.pairs + all.labels[position];
    if (pair < Atomics::peek(least)) Atomics::min(least, pair);
  }

  Components<Scalar> all;
};

/// Counts the new edges. Of two components that chose each other, the lesser stays a root.
template <class Scalar>
struct JoinComponents : Sum<int32_t> {
  PLESIO_INLINE int32_t operator()(int64_t position) const {
    const uint64_t pair = all.pair_of(static_cast<int32_t>(position));
    const int32_t own = all.labels[position];
    if (pair == all.no_pair || pair != all.pairs[own]) return 0;
    const int32_t other = all.labels[all.search.nearest[position]];
    if (own < other && all.pairs[other] == pair) return 0;
    all.joined[own] = other;
    return 1;
  }

  Components<Scalar> all;
};

template <class Scalar, class Atomics>
struct RelabelPoints {
  PLESIO_INLINE void operator()(int64_t position) const {
    int32_t& label = all.labels[position];
    if (label == none) return;
    label = Forest<Atomics>{all.joined}.find(label);
    if (label == position) all.open(label);
  }

  Components<Scalar> all;
};

/// Edges sort by one field after another, in words of [field | root].
template <class Scalar>
struct SortEdgesBy {
  enum Field { greater, lesser, low_bits, high_bits };

  PLESIO_INLINE void operator()(int64_t item) const {
    const uint32_t root = is_first ? item : words[item];
    const uint64_t pair = all.pairs[root];
    uint64_t value = field == greater ? pair : pair >> 32;
    if (field >= low_bits) {
      const uint64_t length = all.search.bounds[root];
      value = field == low_bits ? length : high_word(bit_cast<Scalar>(all.search.bounds[root]));
      if (pair == all.no_pair) value = ~0U;
    }
    words[item] = value << 32 | root;
  }

  Components<Scalar> all;
  Field field;
  bool is_first;
  uint64_t* words;
};

/// After a sort by the high bits alone, each edge finds its rank among the few that share those. It
/// counts the edges that have too many such ties.
template <class Scalar>
struct RankTiedEdges : Sum<int32_t> {
  static constexpr int most_ties = 32;  // On either side.

  PLESIO_INLINE int32_t operator()(int64_t item) const {
    const uint64_t word = words[item];
    const auto is_tied = [&](int64_t other) {
      return other >= 0 && other < edges && (words[other] ^ word) >> 32 == 0;
    };
    if (is_tied(item - most_ties) || is_tied(item + most_ties)) return 1;
    const auto comes_first = [&](uint32_t a, uint32_t b) {
      const Bits<Scalar>* lengths = all.search.bounds;
      const bool may_differ = sizeof(Scalar) > sizeof(uint32_t) && lengths[a] != lengths[b];
      return may_differ ? lengths[a] < lengths[b] : all.pairs[a] < all.pairs[b];
    };
    int64_t place = item;
    for (int64_t i = item - 1; is_tied(i); --i) place -= comes_first(word, words[i]) ? 1 : 0;
    for (int64_t i = item + 1; is_tied(i); ++i) place += comes_first(words[i], word) ? 1 : 0;
    sorted[place] = word;
    return 0;
  }

  Components<Scalar> all;
  int32_t edges;
  const uint64_t* words;
  uint64_t* sorted;
};

template <class Scalar>
struct WriteEdges {
  PLESIO_INLINE void operator()(int64_t edge) const {
    const auto root = static_cast<uint32_t>(sorted[edge]);
    edges.ends[2 * edge] = static_cast<int32_t>(all.pairs[root] >> 32);
    edges.ends[2 * edge + 1] = static_cast<int32_t>(all.pairs[root] & ~0U);
    edges.squared_lengths[edge] = bit_cast<Scalar>(all.search.bounds[root]);
  }

  Components<Scalar> all;
  const uint64_t* sorted;
  EdgeArrays<Scalar> edges;
};

}  // namespace plesio::detail::clusters
