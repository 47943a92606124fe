#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <utility>

#include <plesio/detail/lanes/array.hpp>
#include <plesio/detail/owner.hpp>
#include <plesio/detail/search/callbacks.hpp>
#include <plesio/detail/subnormals.hpp>

namespace plesio {
namespace detail {

template <class Scalar>
struct IndexedPoints {
  Clouds<Scalar> points;
  Tree<Scalar> tree;
  Periodicity<Scalar> periodicity;
  PointMetric<Scalar> metric;
  std::shared_ptr<const void> memory;
};

}  // namespace detail

/// A PointIndex, for searching from one thread inside your own kernel. Capture it by value, and
/// take a new one after each `rebuild`.
///
/// A kernel cannot throw. What would be an Error elsewhere ends it through `Kokkos::abort`.
template <class Scalar>
class PointIndexView {
 public:
  explicit PointIndexView(detail::IndexedPoints<Scalar> indexed)
      : points_(indexed.points),
        tree_(indexed.tree),
        periodicity_(indexed.periodicity),
        metric_(indexed.metric),
        owner_(std::move(indexed.memory)),
        cloud_(points_.count == 1 ? 0 : -1) {}

  /// The view of one cloud of a batch.
  PLESIO_INLINE PointIndexView cloud(std::int32_t which) const {
    PointIndexView one = *this;
    one.cloud_ = which;
    return one;
  }

  /// The least by (squared distance, index, shift). If there is none within `max_radius`, it has
  /// index -1 and distance +infinity.
  PLESIO_INLINE Match<Scalar> nearest(const Vector3<Scalar>& point,
                                      DeviceRadius max_radius = detail::infinity<double>) const {
    if (metric_.is_wide()) return nearest_wide(widen(point, 3), max_radius);
    const detail::KeepSubnormals mode;
    const detail::Query<Scalar> query = query_at(point, max_radius);
    Match<Scalar> best{-1, -1, detail::infinity<Scalar>, {}};
    if (!detail::has_images(query, tree_.points)) return best;
    if (periodicity_.window == nullptr) return nearest_in_open_space(query);

    // The nearest image tells how many others are in reach.
    const detail::ImageFinder<Scalar> finder(periodicity_, query.point);
    if (finder.is_too_far()) refuse_images();
    const Shift home{finder.nearest(0), finder.nearest(1), finder.nearest(2)};
    improve(best, query, finder, home);
    detail::ImageSteps steps(finder, best.index < 0 ? query.limit : best.squared_distance);
    if (steps.is_refused()) refuse_images();
    for (; steps.has_next(); steps.advance()) {
      if (!detail::is_zero(detail::minus(steps.next(), home)))
        improve(best, query, finder, steps.next());
    }
    return best;
  }

  /// Calls `body(const Match<Scalar>&)` for each point with d² <= r*r, in the order of
  /// `PointIndex::for_each_match`. It may return a Next.
  template <class Body>
  PLESIO_INLINE void for_each_match(const Vector3<Scalar>& point, DeviceRadius radius,
                                    const Body& body) const {
    if (metric_.is_wide()) return for_each_wide_match(widen(point, 3), radius, body);
    const detail::KeepSubnormals mode;
    const detail::Query<Scalar> query = query_at(point, radius);
    if (!detail::has_images(query, tree_.points)) return;
    const auto offer = [&](const Match<Scalar>& match) {
      const bool is_within = detail::is_at_most(match.squared_distance, query.limit);
      return is_within ? detail::call_back(body, match) : Next::go_on;
    };
    if (periodicity_.window == nullptr) {
      const auto reach = detail::Reach<Scalar>::within(query.limit);
      walk<detail::Order::position>(query, query.point, reach, AnyNode{}, [&](const Point& p) {
        return offer({-1, p.index, detail::squared_distance(query.point, p), {}});
      });
      return;
    }

    const detail::ImageFinder<Scalar> finder(periodicity_, query.point);
    const auto reach = detail::Reach<Scalar>::within(detail::loosened(query.limit, finder));
    const Scalar slack = finder.rounded_slack();
    detail::ImageSteps steps(finder, query.limit);
    if (steps.is_refused()) refuse_images();
    for (; steps.has_next(); steps.advance()) {
      const detail::TreeImage<Scalar> image(periodicity_, steps.next(), finder.wraps());
      const auto enters = [&](const detail::Box<Scalar>& box, int level, std::int32_t node) {
        if (!detail::is_blurred(box, slack)) return true;
        const auto given = periodicity_.site_box(box, tree_.level_start(level) + node);
        return given.is_mixed ||
               detail::is_at_most(image.exactly(point, given.cell).bound(given.box), query.limit);
      };
      const Next next = walk<detail::Order::position>(
          query, image.opposite(query.point), reach, enters,
          [&](const Point& p) { return offer(image.measure(query.point, p, points_, cloud_)); });
      if (next == Next::stop) return;
    }
  }

  /// These two are the same, for an index of more than 3 dimensions.
  template <std::size_t Dimensions>
  PLESIO_INLINE Match<Scalar> nearest(const Kokkos::Array<Scalar, Dimensions>& point,
                                      DeviceRadius max_radius = detail::infinity<double>) const {
    return nearest_wide(widen(point), max_radius);
  }

  template <std::size_t Dimensions, class Body>
  PLESIO_INLINE void for_each_match(const Kokkos::Array<Scalar, Dimensions>& point,
                                    DeviceRadius radius, const Body& body) const {
    for_each_wide_match(widen(point), radius, body);
  }

 private:
  using Point = detail::Point<Scalar>;
  using WidePoint = detail::WidePoint<Scalar>;

  template <std::size_t Dimensions>
  PLESIO_INLINE WidePoint widen(const Kokkos::Array<Scalar, Dimensions>& point) const {
    static_assert(Dimensions > 3 && Dimensions <= detail::most_tree_dimensions,
                  "plesio::PointIndexView: give 4 to 16 coordinates, or else a plesio::Vector3");
    return widen(point, Dimensions);
  }

  template <class Row>
  PLESIO_INLINE WidePoint widen(const Row& row, int dimensions) const {
    if (dimensions != detail::larger(metric_.dimensions, 3)) {
      Kokkos::abort("plesio::PointIndexView: the point has other dimensions than the index");
    }
    const detail::KeepSubnormals mode;
    WidePoint point = WidePoint::of(row, dimensions);
    PLESIO_UNROLL
    for (int c = 0; c < detail::most_tree_dimensions; ++c)
      point.at[c] = metric_.reduced(c, point.at[c]);
    return point;
  }

  PLESIO_INLINE Match<Scalar> nearest_wide(const WidePoint& point, DeviceRadius max_radius) const {
    const detail::KeepSubnormals mode;
    const detail::ArrayLanes lanes;
    const detail::Query<Scalar> query = query_at({}, max_radius);
    auto reach = detail::Reach<Scalar>::within(query.limit);
    detail::walk_wide<detail::Order::exact>(
        lanes, tree_, detail::NearWidePoint<Scalar>{metric_, point}, query, [&] { return reach; },
        [&](std::uint32_t own, const auto& distances, const Point* points) {
          detail::each_in(lanes, own, [&](int lane) {
            admit(reach, {points[lane].index, distances[lane]});
          });
          return Next::go_on;
        });
    return best_in(reach);
  }

  template <class Body>
  PLESIO_INLINE void for_each_wide_match(const WidePoint& point, DeviceRadius radius,
                                         const Body& body) const {
    const detail::KeepSubnormals mode;
    detail::each_wide_match(
        detail::ArrayLanes{}, tree_, detail::NearWidePoint<Scalar>{metric_, point},
        query_at({}, radius), [&](std::int32_t index, Scalar distance) {
          return detail::call_back(body, Match<Scalar>{-1, index, distance, {}});
        });
  }

  PLESIO_INLINE static void admit(detail::Reach<Scalar>& reach,
                                  const detail::Candidate<Scalar>& found) {
    if (detail::is_at_most(found.key, reach.limit) && found < reach.worst) reach.worst = found;
  }

  PLESIO_INLINE static Match<Scalar> best_in(const detail::Reach<Scalar>& reach) {
    return {-1, reach.worst.is_real() ? reach.worst.index : -1, reach.worst.key, {}};
  }

  PLESIO_INLINE detail::Query<Scalar> query_at(const Vector3<Scalar>& point,
                                               DeviceRadius radius) const {
    if (cloud_ < 0 || cloud_ >= points_.count) {
      Kokkos::abort("plesio::PointIndexView: choose one of the batch's clouds with cloud(c)");
    }
    const auto limit =
        detail::limit_of<Scalar>(radius.value, detail::RadiusRule{.is_key = radius.is_squared});
    if (limit < 0) Kokkos::abort("plesio::PointIndexView: a radius must be 0 or more");
    const detail::Span span = points_.span(cloud_);
    const bool can_match = span.size != 0 && detail::is_finite(point.x) &&
                           detail::is_finite(point.y) && detail::is_finite(point.z);
    return {{point.x, point.y, point.z, -1},
            can_match ? limit : -1,
            -1,
            cloud_,
            span.begin,
            span.end() - 1};
  }

  PLESIO_INLINE static void refuse_images() {
    Kokkos::abort(
        "plesio::PointIndexView: a query reaches more than 2^24 images of the cell, or it or the "
        "points lie 2^28 cells from the origin");
  }

  struct AnyNode {
    PLESIO_INLINE bool operator()(const detail::Box<Scalar>&, int, std::int32_t) const {
      return true;
    }
  };

  /// Calls `visit(point)` for those that may be within `reach` of `center`. It may shrink `reach`.
  template <detail::Order ChildOrder, class Enters, class Visit>
  PLESIO_INLINE Next walk(const detail::Query<Scalar>& query, const Point& center,
                          const detail::Reach<Scalar>& reach, const Enters& enters,
                          const Visit& visit) const {
    using namespace detail;
    const ArrayLanes lanes;
    TreeCursor<ArrayLanes, Scalar, NearPoint<Scalar>, ChildOrder> cursor(lanes, tree_, {center},
                                                                         query.first, query.last);
    for (int32_t leaf = 0; (leaf = cursor.next_leaf(reach, enters)) != no_leaf;) {
      if (visit_leaf(query, leaf, ball_around(center, reach.bound()), visit) == Next::stop)
        return Next::stop;
    }
    return Next::go_on;
  }

  template <class Visit>
  PLESIO_INLINE Next visit_leaf(const detail::Query<Scalar>& query, std::int32_t leaf,
                                const detail::Ball<Scalar>& ball, const Visit& visit) const {
    using namespace detail;
    const Point* points = tree_.points + leaf * fanout;
    uint32_t hits =
        positions_within(leaf * fanout, query.first, query.last) & ArrayLanes{}.vote([&](int lane) {
          const Point p = points[lane];
          return may_hold<L2>(ball, p.x, p.y, p.z);
        });
    for (; hits != 0; hits &= hits - 1) {
      const Point p = points[lowest_bit(hits)];
      if (p.is_present() && visit(p) == Next::stop) return Next::stop;
    }
    return Next::go_on;
  }

  PLESIO_INLINE Match<Scalar> nearest_in_open_space(const detail::Query<Scalar>& query) const {
    auto reach = detail::Reach<Scalar>::within(query.limit);
    walk<detail::Order::exact>(query, query.point, reach, AnyNode{}, [&](const Point& p) {
      admit(reach, {p.index, detail::squared_distance(query.point, p)});
      return Next::go_on;
    });
    return best_in(reach);
  }

  PLESIO_INLINE void improve(Match<Scalar>& best, const detail::Query<Scalar>& query,
                             const detail::ImageFinder<Scalar>& finder, const Shift& which) const {
    using namespace detail;
    const TreeImage<Scalar> image(periodicity_, which, finder.wraps());
    const ArrayLanes lanes;
    TreeCursor<ArrayLanes, Scalar, NearMovedImage<Scalar>, Order::exact> cursor(
        lanes, tree_, NearMovedImage<Scalar>::in(image, query.point, finder.rounded_slack()),
        query.first, query.last);
    while (true) {
      // Another image of the best point may win by its shift.
      auto reach = Reach<Scalar>::within(query.limit);
      if (best.index >= 0) reach.worst = {best.index + 1, best.squared_distance};
      const int32_t leaf = cursor.next_leaf(reach);
      if (leaf == no_leaf) return;
      const auto ball = ball_around(image.opposite(query.point), loosened(reach.bound(), finder));
      visit_leaf(query, leaf, ball, [&](const Point& p) {
        const Match<Scalar> match = image.measure(query.point, p, points_, cloud_);
        const Scalar limit = best.index < 0 ? query.limit : best.squared_distance;
        const bool wins_ties =
            best.index < 0 || ImageId{match.index, match.shift} < ImageId{best.index, best.shift};
        if (wins_ties ? is_at_most(match.squared_distance, limit)
                      : is_below(match.squared_distance, limit))
          best = match;
        return Next::go_on;
      });
    }
  }

  detail::Clouds<Scalar> points_;
  detail::Tree<Scalar> tree_;
  detail::Periodicity<Scalar> periodicity_;
  detail::PointMetric<Scalar> metric_;
  detail::Owner owner_;
  std::int32_t cloud_;
};

}  // namespace plesio
