// Finds the leaves that only repeat shapes. No bound can rule out a copy of the best shape, so a
// search would otherwise look at every one. Copies have one center, and the sort is stable: they
// lie side by side, in the order of their indices.
#pragma once

#include <plesio/detail/shapes/tree.hpp>

namespace plesio::detail::shapes {

/// Whether a leaf's box lies within that of the leaf before it.
template <class Scalar>
PLESIO_INLINE bool lies_in_previous(const ShapeTree<Scalar>& tree, int32_t leaf) {
  const auto side = [&](int32_t of, int is_high, int c) {
    return tree.boxes[tree.family(0, of / fanout)].sides[is_high][c][of % fanout];
  };
  bool is_inside = true;
  PLESIO_UNROLL
  for (int c = 0; c < 3; ++c) {
    is_inside &=
        (side(leaf, 0, c) >= side(leaf - 1, 0, c)) & (side(leaf, 1, c) <= side(leaf - 1, 1, c));
  }
  return is_inside;
}

/// Whether the leaf before it has the bits of each of its shapes, under a lesser index.
template <LaneModel Lanes, class Scalar>
PLESIO_INLINE bool repeats_previous(const Lanes& lanes, const ShapeTree<Scalar>& tree,
                                    int32_t which) {
  const Leaf<Scalar> leaf = tree.leaf(which);
  const Leaf<Scalar> previous = tree.leaf(which - 1);
  const int vectors = vectors_of(tree.kind);
  for (uint32_t left = leaf.own; left != 0;) {
    const int own = lowest_bit(left);
    const auto equals_in = [&](const Leaf<Scalar>& other) {
      return lanes.vote([&](int lane) {
        Bits<Scalar> differences = 0;
        for (int i = 0; i < vectors; ++i) {
          for (int c = 0; c < 3; ++c) {
            differences |= bit_cast<Bits<Scalar>>(other.vectors[i].rows[c][lane]) ^
                           bit_cast<Bits<Scalar>>(leaf.vectors[i].rows[c][own]);
          }
        }
        return differences == 0;
      });
    };
    const uint32_t originals = equals_in(previous);
    if (originals == 0) return false;
    const int32_t first = previous.indices[lowest_bit(originals)];
    const uint32_t copies =
        equals_in(leaf) & lanes.vote([&](int lane) { return leaf.indices[lane] > first; });
    if (!has_lane(copies, own)) return false;
    left &= ~copies;
  }
  return true;
}

/// Among the leaves under `parent`, once all leaves have their boxes.
template <LaneModel Lanes, class Scalar>
PLESIO_INLINE void mark_copies(const Lanes& lanes, const ShapeTree<Scalar>& tree, int32_t parent) {
  const int32_t first = parent * fanout;
  const uint32_t suspects =
      positions_within(first, 1, tree.leaves() - 1) & lanes.vote([&](int lane) {
        return lies_in_previous(tree, clamp(first + lane, 1, tree.leaves() - 1));
      });
  uint32_t copies = 0;
  for (uint32_t rest = suspects; rest != 0; rest &= rest - 1) {
    const int lane = lowest_bit(rest);
    if (repeats_previous(lanes, tree, first + lane)) copies |= 1U << lane;
  }
  int32_t* least_indices = tree.boxes[tree.family(0, parent)].least_index;
  each_in(lanes, copies, [&](int lane) { least_indices[lane] = tree.only_copies; });
  lanes.sync();
}

}  // namespace plesio::detail::shapes
