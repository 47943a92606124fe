// The steps of a GhostSearch.
#pragma once

#include <plesio/match.hpp>
#include <plesio/pair_options.hpp>
#include "distributed/rank_search.hpp"
#include "distributed/routes.hpp"

namespace plesio::detail::mpi {

/// How far from a particle a list stores another. It never falls as either radius grows.
template <class Scalar>
struct StoredReach {
  /// A little more, to cover the list's rounding.
  PLESIO_INLINE double operator()(double own, double other) const {
    const double size = radii == Radii::sum ? own + other : larger(own, other);
    const double reach = (radii == Radii::own ? own : size) + skin + relative_skin * size;
    return reach * (1 + 0x1p-18) + underflow_of<Scalar>;
  }

  Radii radii;
  double skin;
  double relative_skin;
};

/// Sends each particle to the ranks where it may pair with one that is no larger.
template <class Scalar>
struct VisitRouter {
  template <class Visit>
  PLESIO_INLINE bool operator()(int32_t row, const Visit& visit) const {
    const RankSearch<Scalar> search(rank_tree, metric, queries, row);
    search.each_rank_within(reach(radii[row], radii[row]), [&](int32_t rank) {
      visit(rank);
      return true;
    });
    return false;
  }

  RankTree rank_tree;
  Clouds<Scalar> queries;
  Reals radii;
  StoredReach<Scalar> reach;
  PointMetric<Scalar> metric = {};
};

/// For each own particle, a bit for each partner that needs it.
struct GhostMarks {
  PLESIO_INLINE int64_t words() const { return divide_up(partner_count, 32); }

  template <class Atomics>
  PLESIO_INLINE void mark(int32_t row, int32_t rank) const {
    const int32_t partner =
        partition_point(0, partner_count, [&](int32_t p) { return partners[p] < rank; });
    Atomics::bit_or(&bits[row * words() + partner / 32], 1U << partner % 32);
  }

  const int32_t* partners = nullptr;  // Their ranks, ascending.
  int32_t partner_count = 0;
  uint32_t* bits = nullptr;
};

template <class Scalar>
struct MarkedRouter {
  template <class Visit>
  PLESIO_INLINE bool operator()(int32_t row, const Visit& visit) const {
    for (int64_t word = 0; word < marks.words(); ++word) {
      for (uint32_t bits = marks.bits[row * marks.words() + word]; bits != 0; bits &= bits - 1)
        visit(marks.partners[32 * word + lowest_bit(bits)]);
    }
    return false;
  }

  RankTree rank_tree;
  Clouds<Scalar> queries;
  GhostMarks marks;
};

/// A visitor travels as its coordinates and its radius.
template <class Scalar>
struct PackVisitors {
  PLESIO_INLINE void operator()(int64_t slot) const {
    const Coordinates<Scalar> position = positions[0][rows[slot]];
    Scalar* to = packed + slot * (positions.dimensions + 1);
    for (int32_t c = 0; c < positions.dimensions; ++c) to[c] = position[c];
    to[positions.dimensions] = static_cast<Scalar>(radii[rows[slot]]);
  }

  Clouds<Scalar> positions;
  Reals radii;
  const int32_t* rows;
  Scalar* packed;
};

PLESIO_INLINE int32_t sender_of(int64_t item, const Share* shares, int32_t count) {
  return shares[partition_point(1, count, [&](int32_t s) { return shares[s].begin <= item; }) - 1]
      .rank;
}

struct LargestRadius {
  using Value = double;

  PLESIO_INLINE static Value identity() { return 0; }
  PLESIO_INLINE static Value join(Value a, Value b) { return larger(a, b); }
  PLESIO_INLINE Value operator()(int64_t row) const { return radii[row]; }

  Reals radii;
};

/// Each visitor's ball holds all of its pairs with particles here that are no larger.
template <class Scalar>
struct SizeBalls {
  PLESIO_INLINE void operator()(int64_t visitor) const {
    balls[visitor] = reach(radii[visitor], smaller(radii[visitor], largest_here));
  }

  Reals radii;
  double largest_here;
  StoredReach<Scalar> reach;
  double* balls;
};

template <class Scalar, class Atomics>
struct MarkPair {
  PLESIO_INLINE void operator()(const Match<Scalar>& match) const {
    const double visitor = visitors_radii[match.query];
    const double own = radii[match.index];
    if (match.squared_distance <= square(reach(own, visitor))) is_needed[match.query] = true;
    if (match.squared_distance <= square(reach(visitor, own)))
      marks.mark<Atomics>(match.index, sender_of(match.query, senders, sender_count));
  }

  Reals radii;
  Reals visitors_radii;
  StoredReach<Scalar> reach;
  const Share* senders;
  int32_t sender_count;
  GhostMarks marks;
  bool* is_needed;  // By visitor.
};

template <class Atomics>
struct MarkRequested {
  PLESIO_INLINE void operator()(int64_t item) const {
    routes.each_copy(item, [&](int32_t rank, int32_t slot) {
      if (is_needed[slot]) marks.mark<Atomics>(static_cast<int32_t>(item), rank);
    });
  }

  Routes routes;
  const bool* is_needed;
  GhostMarks marks;
};

}  // namespace plesio::detail::mpi
