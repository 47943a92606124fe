// A gauge measures from a leaf of queries, a lane each, to one image of the tree. It has:
//
//     move_to(image)
//     near()                     a cursor's query, around the active lanes
//     least(node), most(node)    for each lane, bounds on its distances that hold after rounding
//     open(leaf)(query)          one query's distances, with a lane for each point of the leaf
//     open(leaf).to(point)       if it has that, each query's distance to one of those points
#pragma once

#include "clusters/space.hpp"

namespace plesio::detail::clusters {

/// Bounds on the distances from one box to another that is translated. These are the steps of the
/// contract's formula, each of which is monotonic.
template <class Scalar>
PLESIO_INLINE Separation<Scalar> apart(const Box<Scalar>& from, const Box<Scalar>& to,
                                       const Vector3<Scalar>& translation) {
  Scalar least[3];
  Scalar most[3];
  PLESIO_UNROLL
  for (int c = 0; c < 3; ++c) {
    const Scalar low = (to.low[c] - from.high[c]) + translation[c];
    const Scalar high = (to.high[c] - from.low[c]) + translation[c];
    least[c] = gap<Scalar>(low, high, 0, 0);
    most[c] = larger(high, -low);
  }
  return {squared_norm(least[0], least[1], least[2]), squared_norm(most[0], most[1], most[2])};
}

template <class Scalar>
PLESIO_INLINE Box<Scalar> box_at(const Point<Scalar>& p) {
  return {{p.x, p.y, p.z}, {p.x, p.y, p.z}, p.index};
}

template <class Distances, class Scalar>
concept MeasuresPoints = requires(const Distances& distances) {
  distances.to(Point<Scalar>{});
};

/// What every gauge knows about its queries.
template <LaneModel Lanes, class Scalar>
class QueryLeaf {
 public:
  PLESIO_INLINE QueryLeaf(const Lanes& lanes, const Space<Scalar>& space, int32_t home,
                          uint32_t active)
      : lanes_(lanes),
        space_(space),
        home_(home),
        own_(one_for_each_lane(lanes, space.queries.tree.points + home * fanout)),
        region_(active == space.queries.present_in(home)
                    ? space.queries.tree.box(0, home)
                    : join_boxes(lanes, [&](int lane) {
                        return has_lane(active, lane) ? box_at(own_[lane]) : Box<Scalar>::empty();
                      })) {}

  PLESIO_INLINE const Box<Scalar>& region() const { return region_; }

 protected:
  using Points = decltype(one_for_each_lane(std::declval<const Lanes&>(),
                                            std::declval<const Point<Scalar>*>()));

  PLESIO_INLINE Points points_of(int32_t leaf) const {
    return one_for_each_lane(lanes_, space_.points.tree.points + leaf * fanout);
  }

  PLESIO_INLINE Point<Scalar> query(int lane) const {
    return space_.queries.tree.points[home_ * fanout + lane];
  }

  const Lanes& lanes_;
  const Space<Scalar>& space_;
  int32_t home_;
  Points own_;
  Box<Scalar> region_;
};

/// Up to 3 dimensions, in open space or in a cell whose points stay where they are.
template <LaneModel Lanes, class Scalar>
class NarrowGauge : public QueryLeaf<Lanes, Scalar> {
 public:
  using QueryLeaf<Lanes, Scalar>::QueryLeaf;

  struct Near {
    PLESIO_INLINE Scalar bound(const Box<Scalar>& box) const {
      return apart(region, box, translation).least;
    }
    PLESIO_INLINE Scalar order(const Box<Scalar>& /*box*/, Scalar bound) const { return bound; }

    Box<Scalar> region;
    Vector3<Scalar> translation;
  };

  PLESIO_INLINE void move_to(const Shift& image) {
    translation_ = this->space_.tiling.translation(image);
  }

  PLESIO_INLINE Near near() const { return {this->region_, translation_}; }

  PLESIO_INLINE PerLane<Lanes, Scalar> least(const Node<Scalar>& node) const {
    return per_lane(this->lanes_, [&](int lane) { return to(node, lane).least; });
  }

  PLESIO_INLINE PerLane<Lanes, Scalar> most(const Node<Scalar>& node) const {
    return per_lane(this->lanes_, [&](int lane) { return to(node, lane).most; });
  }

  struct Leaf {
    PLESIO_INLINE PerLane<Lanes, Scalar> operator()(int query) const {
      const Point<Scalar> from = gauge.query(query);
      return per_lane(gauge.lanes_, [&](int lane) { return gauge.between(from, points[lane]); });
    }

    PLESIO_INLINE PerLane<Lanes, Scalar> to(const Point<Scalar>& point) const {
      return per_lane(gauge.lanes_,
                      [&](int lane) { return gauge.between(gauge.own_[lane], point); });
    }

    const NarrowGauge& gauge;
    typename QueryLeaf<Lanes, Scalar>::Points points;
  };

  PLESIO_INLINE Leaf open(int32_t leaf) const { return {*this, this->points_of(leaf)}; }

 private:
  PLESIO_INLINE Scalar between(const Point<Scalar>& from, const Point<Scalar>& to) const {
    return squared_norm(plus(minus(position_of(to), position_of(from)), translation_));
  }

  PLESIO_INLINE Separation<Scalar> to(const Node<Scalar>& node, int lane) const {
    return apart(box_at(this->own_[lane]), node.box, translation_);
  }

  Vector3<Scalar> translation_;
};

/// For a tree whose points were moved into one cell, with rounding. Distances come from the sites.
template <LaneModel Lanes, class Scalar>
class WrappedGauge : public QueryLeaf<Lanes, Scalar> {
 public:
  struct Near {
    PLESIO_INLINE Separation<Scalar> loosely(const Box<Scalar>& from, Box<Scalar> to) const {
      for (Scalar& low : to.low) low -= slack;
      for (Scalar& high : to.high) high += slack;
      const Separation<Scalar> moved = apart(from, to, translation);
      return {smaller(moved.least, largest<Scalar>) * share, moved.most / share};
    }

    PLESIO_INLINE Scalar bound(const Box<Scalar>& box) const { return loosely(region, box).least; }
    PLESIO_INLINE Scalar order(const Box<Scalar>& /*box*/, Scalar bound) const { return bound; }

    Box<Scalar> region;
    Vector3<Scalar> translation;
    Scalar slack;
    Scalar share;  // What the relative slack leaves of a squared distance.
  };

  PLESIO_INLINE WrappedGauge(const Lanes& lanes, const Space<Scalar>& space, int32_t home,
                             uint32_t active)
      : QueryLeaf<Lanes, Scalar>(lanes, space, home, active),
        sites_(sites_of(space.queries, home)) {}

  PLESIO_INLINE void move_to(const Shift& image) { image_ = image; }

  PLESIO_INLINE Near near() const {
    const Tiling<Scalar>& tiling = this->space_.tiling;
    return {this->region_, tiling.cell.steps.translation(image_),
            static_cast<Scalar>(smaller<double>(2 * tiling.slack, largest<Scalar>)),
            static_cast<Scalar>(square(1 - 3 * tiling.cell.relative_slack))};
  }

  PLESIO_INLINE PerLane<Lanes, Scalar> least(const Node<Scalar>& node) const {
    return bounds(node, false);
  }

  PLESIO_INLINE PerLane<Lanes, Scalar> most(const Node<Scalar>& node) const {
    return bounds(node, true);
  }

  PLESIO_INLINE auto open(int32_t leaf) const {
    return [this, sites = sites_of(this->space_.points, leaf)](int query) {
      return distances(query, sites);
    };
  }

 private:
  using Sites = PerLane<Lanes, Site<Scalar>>;

  PLESIO_INLINE Sites sites_of(const SortedPoints<Scalar>& set, int32_t leaf) const {
    return out_of_line(this->lanes_, [&] {
      return per_lane(this->lanes_,
                      [&](int lane) { return this->space_.site(set, leaf * fanout + lane); });
    });
  }

  PLESIO_INLINE PerLane<Lanes, Scalar> distances(int query, const Sites& sites) const {
    return out_of_line(this->lanes_, [&] {
      const auto of_query = [&](const auto& part) {
        return this->lanes_.from(query, [&](int lane) { return part(sites_[lane]); });
      };
      const Site<Scalar> from{of_query([](const Site<Scalar>& site) { return site.point; }),
                              {of_query([](const Site<Scalar>& site) { return site.cell.x; }),
                               of_query([](const Site<Scalar>& site) { return site.cell.y; }),
                               of_query([](const Site<Scalar>& site) { return site.cell.z; })}};
      return per_lane(this->lanes_,
                      [&](int lane) { return this->space_.distance(from, sites[lane], image_); });
    });
  }

  PLESIO_INLINE PerLane<Lanes, Scalar> bounds(const Node<Scalar>& node, bool wants_most) const {
    return out_of_line(this->lanes_, [&] {
      const SortedPoints<Scalar>& points = this->space_.points;
      const SiteBox<Scalar> given = points.site_boxes[points.slot(node.level, node.number)];
      const auto each = [&](const auto& separation_of) {
        return per_lane(this->lanes_, [&](int lane) {
          const Separation<Scalar> found = separation_of(lane);
          return wants_most ? found.most : found.least;
        });
      };
      const Near moved = near();
      if (given.is_mixed)
        return each([&](int lane) { return moved.loosely(box_at(this->own_[lane]), node.box); });
      return each([&](int lane) {
        const Shift shift = minus(plus(image_, sites_[lane].cell), given.cell);
        return apart(box_at(sites_[lane].point), given.box, this->space_.tiling.translation(shift));
      });
    });
  }

  Sites sites_;
  Shift image_;
};

/// Above 3 dimensions, or in a PeriodicBox. It has one image.
template <LaneModel Lanes, class Scalar>
class WideGauge : public QueryLeaf<Lanes, Scalar> {
 public:
  using QueryLeaf<Lanes, Scalar>::QueryLeaf;

  struct Near {
    static constexpr bool measures_siblings = true;

    template <class Boxes>
    PLESIO_INLINE PerLane<Lanes, Scalar> bounds(const Lanes& /*lanes*/, const Boxes& boxes,
                                                const Interval<Scalar>* further) const {
      const Interval<Scalar>* own = gauge.space_.queries.further(0, gauge.home_);
      return gauge.distances([&](int c, int lane) {
        return separation(side(c, gauge.region_, own), side(c, boxes[lane], further + lane));
      });
    }

    template <class Boxes>
    PLESIO_INLINE PerLane<Lanes, Scalar> orders(const Lanes& /*lanes*/, const Boxes& /*boxes*/,
                                                const Interval<Scalar>* /*further*/,
                                                const PerLane<Lanes, Scalar>& bounds) const {
      return bounds;
    }

    const WideGauge& gauge;
  };

  PLESIO_INLINE Near near() const { return {*this}; }

  PLESIO_INLINE PerLane<Lanes, Scalar> least(const Node<Scalar>& node) const {
    return bounds<false>(node);
  }

  PLESIO_INLINE PerLane<Lanes, Scalar> most(const Node<Scalar>& node) const {
    return bounds<true>(node);
  }

  PLESIO_INLINE auto open(int32_t leaf) const {
    return [this, leaf, points = this->points_of(leaf)](int query) {
      const Point<Scalar> from = this->query(query);
      const Scalar* own = this->space_.queries.further(this->home_ * fanout + query);
      const Scalar* further = this->space_.points.further(leaf * fanout);
      return distances([&](int c, int lane) {
        return separation(coordinate(c, from, own), coordinate(c, points[lane], further + lane));
      });
    };
  }

 private:
  /// As the metric's own, for L2 alone.
  template <class Apart>
  PLESIO_INLINE PerLane<Lanes, Scalar> distances(const Apart& apart) const {
    return out_of_line(this->lanes_, [&] {
      const PointMetric<Scalar>& metric = this->space_.metric;
      return metric.wraps ? metric.join_terms(Form<L2, true>{}, this->lanes_, apart)
                          : metric.join_terms(Form<L2, false>{}, this->lanes_, apart);
    });
  }

  /// With its two separations swapped, the formula of the least distance bounds the greatest.
  template <bool WantsMost>
  PLESIO_INLINE PerLane<Lanes, Scalar> bounds(const Node<Scalar>& node) const {
    const Scalar* own = this->space_.queries.further(this->home_ * fanout);
    const Interval<Scalar>* further = this->space_.points.further(node.level, node.number);
    return distances([&](int c, int lane) {
      const Scalar x = coordinate(c, this->own_[lane], own + lane);
      const Separation<Scalar> found = separation({x, x}, side(c, node.box, further));
      return WantsMost ? Separation<Scalar>{found.most, found.least} : found;
    });
  }
};

}  // namespace plesio::detail::clusters
