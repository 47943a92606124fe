// Ways to hand points to Plesio. A View [point][coordinate] or [cloud][point][coordinate] of float
// or double, in any layout, needs none of them: pass it as it is.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <plesio/detail/point_sources.hpp>

namespace plesio {

/// In place of the queries: the points query themselves, and are sorted only once.
inline constexpr detail::Self self;

/// Points in any other storage. `accessor(i, c)` returns coordinate c of point i as float or
/// double, and must be callable on the execution space. A Cabana slice is such an accessor.
template <class Accessor>
detail::AccessedPoints<Accessor> points(std::int64_t count, const Accessor& accessor,
                                        int dimensions = 3) {
  return {accessor, count, dimensions};
}

/// Points whose 1 to 3 coordinates sit in separate rank-1 Views of one length.
template <detail::ViewLike X, detail::ViewLike... Others>
auto points(const X& x, const Others&... others) {
  return detail::columns(x, others...);
}

/// A batch [cloud][point][coordinate] in which only the first `lengths(c)` rows of cloud c count.
/// Queries past their cloud's length get only padding.
///
/// Bad lengths are an error. See `check_status` for a call that does not wait.
template <detail::ViewLike View, detail::ViewLike Lengths>
detail::Batch<View> batch(const View& clouds, const Lengths& lengths) {
  static_assert(detail::rank_of<View> == 3, "plesio::batch: clouds are [cloud][point][coordinate]");
  return {.points = clouds, .lengths = lengths};
}

/// Clouds packed one after another: cloud c is the rows from `offsets(c)` up to `offsets(c + 1)`.
/// Offsets start at 0 and never fall; rows past the last one belong to no cloud. Bad offsets are
/// treated as bad lengths are.
///
/// Plesio does not wait to read offsets that are on a device, so it plans for one large cloud.
/// `largest_cloud` lets it plan for less. A wrong value can cost time, never a neighbor.
template <class Points, detail::ViewLike Offsets>
detail::Batch<Points> packed(const Points& points, const Offsets& offsets,
                             std::int64_t largest_cloud = 0) {
  static_assert(!detail::is_batched<Points>, "plesio::packed: points are [point][coordinate]");
  return {.points = points, .offsets = offsets, .largest_cloud = largest_cloud};
}

}  // namespace plesio
