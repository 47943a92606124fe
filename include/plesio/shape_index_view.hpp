#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <utility>

#include <plesio/detail/lanes/array.hpp>
#include <plesio/detail/owner.hpp>
#include <plesio/detail/search/callbacks.hpp>
#include <plesio/detail/shapes/calls.hpp>
#include <plesio/detail/shapes/casts.hpp>
#include <plesio/detail/shapes/closest.hpp>
#include <plesio/detail/subnormals.hpp>

namespace plesio {

/// These three are one row of Locations, ClosestPoints and RayHits.
template <class Scalar>
struct Location {
  std::int32_t index;
  Scalar weights[4];
  Shift shift;
};

template <class Scalar>
struct ClosestPoint : Location<Scalar> {
  Scalar squared_distance;
  Vector3<Scalar> point;
};

template <class Scalar>
struct RayHit {
  std::int32_t index;
  Scalar weights[4];
  Scalar t;
};

/// A ShapeIndex, for searching from one thread inside your own kernel. Capture it by value, and
/// take a new one after each `rebuild`. Its calls return the bits that the index's do.
///
/// A kernel cannot throw. What would be an Error elsewhere ends it through `Kokkos::abort`.
template <class Scalar>
class ShapeIndexView {
  using Shape = detail::shapes::Shape<Scalar>;

 public:
  explicit ShapeIndexView(detail::shapes::IndexedShapes<Scalar> indexed)
      : tree_(indexed.tree), cell_(indexed.cell), owner_(std::move(indexed.memory)) {}

  PLESIO_INLINE ClosestPoint<Scalar> closest(
      const Vector3<Scalar>& point, DeviceRadius max_radius = detail::infinity<double>) const {
    using namespace detail::shapes;
    const detail::KeepSubnormals mode;
    const detail::ArrayLanes lanes;
    const auto limit = detail::limit_of<Scalar>(
        max_radius.value, detail::RadiusRule{.is_key = max_radius.is_squared});
    if (limit < 0) Kokkos::abort("plesio::ShapeIndexView: a radius must be 0 or more");
    ClosestImage<Scalar> found;
    if (tree_.size != 0 && can_answer(point)) {
      found = cell_.is_open() ? closest_in_open_space(lanes, tree_, point, limit)
                              : closest_in_cell(lanes, tree_, cell_, point, limit);
    }
    if (found.is_refused) refuse_images();
    const ClosestPlace<Scalar> place = place_of(tree_, cell_, point, found);
    return {row<Location<Scalar>>(found.best.is_real() ? found.best.index : -1, place.weights,
                                  found.shift),
            found.best.key, place.point};
  }

  PLESIO_INLINE Location<Scalar> locate(const Vector3<Scalar>& point) const {
    const detail::KeepSubnormals mode;
    detail::shapes::Holder<Scalar> holder;
    if (detail::shapes::can_answer(point)) {
      each_touched(Shape::point(point), [&](std::int32_t position, const Image& image) {
        holder.offer(tree_, position, image, point);
        return Next::go_on;
      });
    }
    return row<Location<Scalar>>(holder.index(), holder.place(tree_, point).weights,
                                 holder.id.shift);
  }

  /// The first hit.
  PLESIO_INLINE RayHit<Scalar> cast(const Vector3<Scalar>& origin, const Vector3<Scalar>& direction,
                                    double t_min = 0,
                                    double t_max = detail::infinity<double>) const {
    using namespace detail::shapes;
    if (!cell_.is_open() || !(0 <= t_min && t_min <= t_max))
      Kokkos::abort("plesio::ShapeIndexView: a ray needs open space, and 0 <= t_min <= t_max");
    const detail::KeepSubnormals mode;
    const auto ray = Ray<Scalar>::of(origin, direction, t_min, t_max);
    FirstHit found;
    if (tree_.size != 0 && ray.can_hit())
      found = first_hit(detail::ArrayLanes{}, tree_, PreparedRay<Scalar>::of(ray));
    const Hit<Scalar> hit = hit_at(tree_, ray, found);
    return row<RayHit<Scalar>>(found.position < 0 ? -1 : tree_.indices[found.position], hit.weights,
                               hit.t);
  }

  /// Calls `body(const Match<Scalar>&)` for each shape that overlaps a box, in the order of
  /// `ShapeIndex::for_each_match`. It may return a Next.
  template <class Body>
  PLESIO_INLINE void for_each_match(const Vector3<Scalar>& low, const Vector3<Scalar>& high,
                                    const Body& body) const {
    each_overlap(Shape::box(low, high), body);
  }

  /// The same for a sphere.
  template <class Radius, class Body>
  requires std::is_arithmetic_v<Radius> PLESIO_INLINE void for_each_match(
      const Vector3<Scalar>& center, Radius radius, const Body& body) const {
    each_overlap(Shape::sphere(center, detail::converted<Scalar>(radius)), body);
  }

  /// The same for a point.
  template <class Body>
  PLESIO_INLINE void for_each_match(const Vector3<Scalar>& point, const Body& body) const {
    if (detail::shapes::can_answer(point)) each_overlap(Shape::point(point), body);
  }

 private:
  using Image = detail::shapes::Image<Scalar>;

  template <class Row, class Last>
  PLESIO_INLINE static Row row(std::int32_t index, const Scalar (&weights)[4], const Last& last) {
    return {index, {weights[0], weights[1], weights[2], weights[3]}, last};
  }

  PLESIO_INLINE static void refuse_images() {
    Kokkos::abort(
        "plesio::ShapeIndexView: a query reaches more than 2^24 images of the cell, or it or the "
        "shapes lie 2^28 cells from the origin");
  }

  template <class Body>
  PLESIO_INLINE void each_overlap(Shape query, const Body& body) const {
    const detail::KeepSubnormals mode;
    if (!detail::shapes::trim_query(query)) return;
    each_touched(query, [&](std::int32_t position, const Image& image) {
      if (!detail::shapes::overlap(query, tree_.shape(position), image.offset)) return Next::go_on;
      return detail::call_back(body, Match<Scalar>{-1, tree_.indices[position], 0, image.shift});
    });
  }

  /// Calls `visit(position, image)` for the shapes whose bounds touch the query's.
  template <class Visit>
  PLESIO_INLINE void each_touched(const Shape& query, const Visit& visit) const {
    using namespace detail::shapes;
    if (tree_.size == 0) return;
    if (cell_.is_open()) {
      each_in_region(tree_, query.bounds(),
                     [&](std::int32_t position) { return visit(position, Image{}); });
      return;
    }
    auto images = ImagesNear<Scalar>::touching(cell_, query);
    if (images.is_refused()) refuse_images();
    for (; images.has_next(); images.advance()) {
      const Next next = each_in_region(
          tree_, cell_.moved_back(query.bounds(), images.next(), images.room),
          [&](std::int32_t position) {
            return visit(position, image_of(cell_, tree_.shape(position), images.next()));
          });
      if (next == Next::stop) return;
    }
  }

  detail::shapes::ShapeTree<Scalar> tree_;
  detail::shapes::ShapeCell<Scalar> cell_;
  detail::Owner owner_;
};

}  // namespace plesio
