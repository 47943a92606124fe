// Finds where a surface is open: the edges of triangles, or in 2D the ends of segments, that no
// neighbor runs through in the other direction. They are matched by their coordinates, so a mesh
// whose faces each have vertices of their own is closed too.
#pragma once

#include <plesio/detail/shapes/tree.hpp>

namespace plesio::detail::shapes {

/// Edge k of a triangle runs from its corner k to the next. Edge k of a segment is its end k.
template <class Scalar>
struct Edge {
  /// `number` counts the edges of all positions.
  PLESIO_INLINE Edge(const ShapeTree<Scalar>& tree, uint32_t number) {
    const auto corners = static_cast<uint32_t>(corners_of(tree.kind));
    const auto position = static_cast<int32_t>(number / corners);
    const VectorRows<Scalar>* vectors = tree.vectors_in(position / fanout);
    const Vector3<Scalar> from = vectors[number % corners][position % fanout];
    const Vector3<Scalar> to =
        corners == 2 ? from : vectors[(number + 1) % corners][position % fanout];
    const bool is_reversed = corners == 2 ? number % 2 == 0 : comes_before(to, from);
    first = is_reversed ? to : from;
    second = is_reversed ? from : to;
    direction = corners == 3 && is_same(from, to) ? 0 : is_reversed ? -1 : 1;
  }

  PLESIO_INLINE bool operator==(const Edge& other) const {
    return is_same(first, other.first) & is_same(second, other.second);
  }

  PLESIO_INLINE uint32_t hash() const {
    uint64_t mixed = 0;
    for (int c = 0; c < 6; ++c) {
      mixed = (mixed ^ mixed >> 29 ^ bit_cast<Bits<Scalar>>(c < 3 ? first[c] : second[c - 3])) *
              0x9e3779b97f4a7c15;
      mixed ^= mixed >> 32;
    }
    return static_cast<uint32_t>(mixed * 0xbf58476d1ce4e5b9 >> 32);
  }

  Vector3<Scalar> first;
  Vector3<Scalar> second;
  int direction;  // 1 from the first to the second, -1 back, and 0 if it has no length.
};

/// The edges that are left when opposite ones have cancelled.
struct Rim {
  /// Beyond about this, a tree of dipoles takes a CPU less time than a sum over the rim.
  static constexpr int most_listed = 1 << 11;

  uint32_t* edges = nullptr;  // Twice the number of each, plus one if it runs back.
  int64_t size = 0;
};

template <class Scalar>
struct HashEdges {
  PLESIO_INLINE void operator()(int64_t number) const {
    words[number] =
        uint64_t{Edge<Scalar>(tree, static_cast<uint32_t>(number)).hash()} << 32 | number;
  }

  ShapeTree<Scalar> tree;
  uint64_t* words;
};

/// The first of equal edges adds up their directions. Without a rim, it writes how many are left to
/// `counts`, and finds the least edge, by (index, corner), that an odd number of shapes have. With
/// a rim, it lists them, from the sums of those counts.
template <class Scalar, class Atomics>
struct CancelEdges {
  PLESIO_INLINE void operator()(int64_t i) const {
    const auto edge_at = [&](int64_t j) {
      return Edge<Scalar>(tree, static_cast<uint32_t>(sorted[j]));
    };
    const auto may_match = [&](int64_t j) {
      return j >= 0 && j < count && (sorted[j] ^ sorted[i]) >> 32 == 0;
    };
    const Edge<Scalar> own = edge_at(i);
    if (rim == nullptr) counts[i] = 0;
    for (int64_t j = i - 1; may_match(j); --j) {
      if (edge_at(j) == own) return;
    }
    int64_t left = own.direction;
    for (int64_t j = i + 1; may_match(j); ++j) {
      if (const Edge<Scalar> other = edge_at(j); other == own) left += other.direction;
    }
    const auto number = static_cast<uint32_t>(sorted[i]);
    if (rim != nullptr) {
      for (int64_t j = counts[i]; j < counts[i + 1]; ++j) rim[j] = 2 * number + (left < 0 ? 1 : 0);
      return;
    }
    counts[i] = larger(left, -left);
    const auto corners = static_cast<uint32_t>(corners_of(tree.kind));
    if (left % 2 != 0)
      Atomics::min(least_open, static_cast<uint32_t>(tree.indices[number / corners]) * corners +
                                   number % corners);
  }

  ShapeTree<Scalar> tree;
  const uint64_t* sorted;
  int64_t count;
  int64_t* counts;
  uint32_t* least_open;
  uint32_t* rim = nullptr;
};

}  // namespace plesio::detail::shapes
