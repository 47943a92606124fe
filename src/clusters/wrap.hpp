// Builds the tree of points that are spread over several cells.
//
// Distances to a node are bounded only to within the slack if its points come from different cells,
// which would make ties and tight crowds quadratic. So for the sort alone, each cell's points move
// a little way of their own, and a crowd falls apart by cell.
#pragma once

#include "clusters/space.hpp"

namespace plesio::detail::clusters {

template <class Scalar>
struct Wrapping {
  /// As WrapPoints does it, so that the searches of a PointIndex can use the tree.
  PLESIO_INLINE Vector3<Scalar> moved(const Point<Scalar>& p, const Shift& from) const {
    return minus(position_of(p), tiling.cell.steps.translation(from));
  }

  Cloud<Scalar> given;
  Tiling<Scalar> tiling;
};

/// Writes packed rows of 3.
template <class Scalar>
struct NudgePoints : Wrapping<Scalar> {
  PLESIO_INLINE void operator()(int64_t row) const {
    const Point<Scalar> p = this->given.point(static_cast<int32_t>(row));
    const Shift from = p.is_present() ? this->tiling.cell.cell_of(p) : Shift{};
    const Vector3<Scalar> position = this->moved(p, from);
    uint32_t hash = golden_fraction(golden_fraction(golden_fraction(from.x) + from.y) + from.z);
    for (int c = 0; c < 3; ++c) {
      hash = golden_fraction(hash ^ hash >> 16);
      rows[3 * row + c] = position[c] + static_cast<Scalar>(0x1p-33 * hash * this->tiling.slack);
    }
  }

  Scalar* rows;
};

/// Takes the nudges back.
template <class Scalar>
struct SettlePoints : Wrapping<Scalar> {
  PLESIO_INLINE void operator()(int64_t position) const {
    if (!points[position].is_present()) return;
    const Point<Scalar> p = this->given.load(points[position].index);
    const Vector3<Scalar> settled = this->moved(p, this->tiling.cell.cell_of(p));
    points[position] = {settled.x, settled.y, settled.z, p.index};
  }

  Point<Scalar>* points;
};

template <class Scalar>
struct FitSiteBoxes {
  PLESIO_INLINE SiteBox<Scalar> child(int32_t i) const {
    if (level != 0) return boxes[set.slot(level - 1, i)];
    const Site<Scalar> site = space.site(set, i);
    return {Box<Scalar>::around(site.point), site.cell, false};
  }

  PLESIO_INLINE void operator()(int64_t item) const {
    const auto node = static_cast<int32_t>(item);
    SiteBox<Scalar> all = child(node * fanout);
    for (int i = 1; i < smaller(fanout, children - node * fanout); ++i) {
      const SiteBox<Scalar> next = child(node * fanout + i);
      all.box = Box<Scalar>::join(all.box, next.box);
      all.is_mixed |= next.is_mixed || !is_zero(minus(next.cell, all.cell));
    }
    boxes[set.slot(level, node)] = all;
  }

  Space<Scalar> space;
  SortedPoints<Scalar> set;
  SiteBox<Scalar>* boxes;
  int level;
  int32_t children;
};

}  // namespace plesio::detail::clusters
