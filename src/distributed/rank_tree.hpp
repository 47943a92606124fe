// Where the ranks' points lie: a few boxes for each rank, under a binary tree of boxes.
//
// Boxes are in the coordinates of Periodicity::along. Along a periodic axis a box stands for all of
// its images, so a search for ranks never counts images, and unwrapped points cost nothing extra.
#pragma once

#include <vector>

#include <plesio/detail/search/metric.hpp>
#include "distributed/collective.hpp"
#include "runtime/scratch.hpp"
#include "tree/periodic/search_cell.hpp"

namespace plesio::detail::mpi {

/// A rank's points are boxed in a grid with this many parts along each axis.
inline constexpr int parts_per_axis = 4;
inline constexpr int most_boxes = parts_per_axis * parts_per_axis * parts_per_axis;

template <class Scalar>
PLESIO_INLINE Point<double> widened(const Point<Scalar>& p) {
  return {p.x, p.y, p.z, p.index};
}

/// Nodes are in preorder, and each says where a walk goes on, so walks need no stack.
struct RankNode {
  Window box;
  int32_t rank;  // -1 for a box around other boxes.
  int32_t after_miss;
  int32_t after_hit;  // Past the rank's other boxes.
};

/// Around all points of some ranks, along the axes after the third.
struct FurtherSides {
  PLESIO_INLINE FurtherSides() {
    for (auto& side : sides) side = {infinity<double>, -infinity<double>};
  }

  PLESIO_INLINE static FurtherSides join(FurtherSides a, const FurtherSides& b) {
    PLESIO_UNROLL
    for (int c = 0; c < most_tree_dimensions - 3; ++c)
      a.sides[c] = {smaller(a.sides[c].low, b.sides[c].low),
                    larger(a.sides[c].high, b.sides[c].high)};
    return a;
  }

  struct {
    double low;
    double high;
  } sides[most_tree_dimensions - 3];
};

struct RankTree {
  PLESIO_INLINE bool has_others() const { return others_end != 0; }

  Periodicity<double> periodicity;
  bool is_periodic = false;
  bool is_oblique = false;
  const RankNode* nodes = nullptr;
  const FurtherSides* further = nullptr;  // For each node, above 3 dimensions.
  int32_t others_end = 0;                 // This rank's own boxes come after those of the others.
  int32_t own_end = 0;
};

/// Drops the empty boxes of a grid, and joins those that together nearly fill a box. A block or a
/// slab of many points ends up as one.
std::vector<Window> simplify(std::vector<Window> boxes, const Window& hull);

/// One rank's boxes, and the cell whose steps give their coordinates.
struct Survey {
  SearchCell cell;
  std::vector<Window> boxes = {};
};

/// Collective. Takes the second survey, of the same points, if its boxes are clearly smaller.
const Survey& tighter_of(Collective& ranks, const Survey& usual, const Survey& other);

/// Collective. The nodes are carved from `scratch`. `own_further` has one entry on all ranks, or
/// none.
RankTree gather_rank_tree(Collective& ranks, const Device& device, Scratch& scratch,
                          const Survey& own, const std::vector<FurtherSides>& own_further);

}  // namespace plesio::detail::mpi
