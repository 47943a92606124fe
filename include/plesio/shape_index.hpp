#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#include <plesio/cell.hpp>
#include <plesio/detail/shapes/calls.hpp>
#include <plesio/shape_index_view.hpp>
#include <plesio/shape_options.hpp>
#include <plesio/shape_results.hpp>
#include <plesio/shapes.hpp>

namespace plesio {

/// Boxes, spheres, segments, triangles or tetrahedra, prepared for many searches. The index keeps
/// its own copy. Shapes are closed sets and may be degenerate, and ties go to the least index.
///
///     plesio::ShapeIndex mesh(exec, plesio::triangles(vertices, faces));
///     auto nearest = mesh.closest(exec, points);
///
/// A bad shape is an Error that names it. A query that cannot be answered, such as a NaN point or a
/// zero direction, is a miss. With different workspaces, searches may run at once.
template <class Scalar, class MemorySpace = DefaultMemorySpace>
class ShapeIndex {
  using Enclosure = detail::shapes::Enclosure;

 public:
  /// An index to `rebuild` later. Searching it before that is an error.
  ShapeIndex() = default;

  template <class ExecutionSpace, class Shapes>
  ShapeIndex(const ExecutionSpace& exec, const Shapes& shapes, const ShapeOptions& options = {}) {
    rebuild(exec, shapes, options);
  }

  /// Only boxes and spheres may be in a periodic Cell. Each image is then a shape of its own.
  template <class ExecutionSpace, class Shapes, std::same_as<Cell> Space>
  ShapeIndex(const ExecutionSpace& exec, const Shapes& shapes, const Space& cell,
             const ShapeOptions& options = {}) {
    rebuild(exec, shapes, cell, options);
  }

  ShapeIndex(const ShapeIndex&) = delete;
  ShapeIndex& operator=(const ShapeIndex&) = delete;
  ShapeIndex(ShapeIndex&&) noexcept = default;
  ShapeIndex& operator=(ShapeIndex&&) noexcept = default;
  ~ShapeIndex() = default;

  /// Replaces the shapes, in the storage that the index has if they fit. The cell stays. It waits
  /// for the device to check them.
  template <class ExecutionSpace, class Shapes>
  void rebuild(const ExecutionSpace& exec, const Shapes& shapes, const ShapeOptions& options = {}) {
    rebuild(exec, shapes, cell(), options);
  }

  template <class ExecutionSpace, class Shapes, std::same_as<Cell> Space>
  void rebuild(const ExecutionSpace& exec, const Shapes& shapes, const Space& cell,
               const ShapeOptions& options = {}) {
    calls(exec).store(exec, detail::shapes::describe_set<Scalar>(exec, shapes), cell, options,
                      stored_);
  }

  /// Replaces the shapes by as many of their kind, and keeps their order in the tree. Results stay
  /// exact, but searches slow down as shapes drift apart. It allocates nothing, and with a
  /// workspace it does not wait. After a bad shape, the index is as it was.
  template <class ExecutionSpace, class Shapes>
  void refit(const ExecutionSpace& exec, const Shapes& shapes, const ShapeOptions& options = {}) {
    calls(exec).refit(exec, detail::shapes::describe_set<Scalar>(exec, shapes), options,
                      stored_.get());
  }

  std::int64_t size() const { return detail::shapes::facts_of(stored_.get()).size; }
  int dimensions() const { return detail::shapes::facts_of(stored_.get()).dimensions; }
  /// Open until one is given.
  Cell cell() const { return detail::shapes::facts_of(stored_.get()).cell; }
  /// The memory that it holds.
  std::size_t bytes() const { return detail::shapes::facts_of(stored_.get()).bytes; }

  /// The nearest point of any shape. Inside a solid, that is the query itself.
  template <class ExecutionSpace, class Points>
  void closest(const ExecutionSpace& exec, const Points& points,
               ClosestPoints<Scalar, MemorySpace>& results,
               const ClosestOptions& options = {}) const {
    calls(exec).closest(exec, stored_.get(), detail::describe<Scalar>(exec, points), options,
                        results);
  }

  template <class ExecutionSpace, class Points>
  [[nodiscard]] auto closest(const ExecutionSpace& exec, const Points& points,
                             const ClosestOptions& options = {}) const {
    ClosestPoints<Scalar, MemorySpace> results;
    closest(exec, points, results, options);
    return results;
  }

  /// The shape that holds each point.
  template <class ExecutionSpace, class Points>
  void locate(const ExecutionSpace& exec, const Points& points,
              Locations<Scalar, MemorySpace>& results, const ShapeOptions& options = {}) const {
    calls(exec).locate(exec, stored_.get(), detail::describe<Scalar>(exec, points), options,
                       results);
  }

  template <class ExecutionSpace, class Points>
  [[nodiscard]] auto locate(const ExecutionSpace& exec, const Points& points,
                            const ShapeOptions& options = {}) const {
    Locations<Scalar, MemorySpace> results;
    locate(exec, points, results, options);
    return results;
  }

  /// t counts in lengths of the direction. A ray that starts inside a solid hits it at `t_min`.
  template <class ExecutionSpace, class Origins, class Directions>
  void cast(const ExecutionSpace& exec, const Origins& origins, const Directions& directions,
            RayHits<Scalar, MemorySpace>& results, const CastOptions& options = {}) const {
    calls(exec).cast(exec, stored_.get(), detail::describe<Scalar>(exec, origins),
                     detail::describe<Scalar>(exec, directions), options, results);
  }

  template <class ExecutionSpace, class Origins, class Directions>
  [[nodiscard]] auto cast(const ExecutionSpace& exec, const Origins& origins,
                          const Directions& directions, const CastOptions& options = {}) const {
    RayHits<Scalar, MemorySpace> results;
    cast(exec, origins, directions, results, options);
    return results;
  }

  /// The shapes that have a point in common with each query, in index order and without distances.
  /// Queries are points, shapes of any kind, or `plesio::self`.
  template <class ExecutionSpace, class Queries>
  void overlaps(const ExecutionSpace& exec, const Queries& queries,
                Matches<Scalar, MemorySpace>& results, const OverlapOptions& options = {}) const {
    calls(exec).overlaps(exec, stored_.get(), detail::shapes::describe_set<Scalar>(exec, queries),
                         options, results);
  }

  template <class ExecutionSpace, class Queries>
  [[nodiscard]] auto overlaps(const ExecutionSpace& exec, const Queries& queries,
                              const OverlapOptions& options = {}) const {
    Matches<Scalar, MemorySpace> results;
    overlaps(exec, queries, results, options);
    return results;
  }

  /// Calls `body(const Match<Scalar>&)` on `exec` for each of those, with a distance of zero. It
  /// may return a Next. One query's calls never overlap, and come in the same order on every back
  /// end.
  template <class ExecutionSpace, class Queries, class Body>
  void for_each_match(const ExecutionSpace& exec, const Queries& queries, const Body& body,
                      const OverlapOptions& options = {}) const {
    static_assert(
        detail::MatchCallback<Body, Scalar>,
        "plesio::ShapeIndex::for_each_match: the body must take a const plesio::Match<Scalar>&, "
        "in the precision of the index");
    calls(exec).visit(exec, stored_.get(), detail::shapes::describe_set<Scalar>(exec, queries),
                      options, detail::shapes::overlap_callback_for<Scalar>(exec, body));
  }

  /// Whether each point is in a solid, or on or inside a surface: triangles in 3D, or segments in
  /// 2D. A surface that is not closed is an error. This and the next two also fill a View of your
  /// own.
  template <class ExecutionSpace, class Points>
  [[nodiscard]] Kokkos::View<bool*, MemorySpace> contains(const ExecutionSpace& exec,
                                                          const Points& points,
                                                          const ShapeOptions& options = {}) const {
    return calls(exec).template enclose<bool>(exec, stored_.get(), Enclosure::contains,
                                              detail::describe<Scalar>(exec, points), options);
  }

  template <class ExecutionSpace, class Points, detail::ViewLike Results>
  void contains(const ExecutionSpace& exec, const Points& points, const Results& results,
                const ShapeOptions& options = {}) const {
    calls(exec).enclose(exec, stored_.get(), Enclosure::contains,
                        detail::describe<Scalar>(exec, points), options, results);
  }

  /// The distance to a closed surface, negative inside.
  template <class ExecutionSpace, class Points>
  [[nodiscard]] Kokkos::View<Scalar*, MemorySpace> signed_distance(
      const ExecutionSpace& exec, const Points& points, const ShapeOptions& options = {}) const {
    return calls(exec).template enclose<Scalar>(exec, stored_.get(), Enclosure::signed_distance,
                                                detail::describe<Scalar>(exec, points), options);
  }

  template <class ExecutionSpace, class Points, detail::ViewLike Results>
  void signed_distance(const ExecutionSpace& exec, const Points& points, const Results& results,
                       const ShapeOptions& options = {}) const {
    calls(exec).enclose(exec, stored_.get(), Enclosure::signed_distance,
                        detail::describe<Scalar>(exec, points), options, results);
  }

  /// How often a surface winds around each point: 1 inside one whose corners run counterclockwise
  /// seen from outside, 0 outside, and in between near a hole.
  template <class ExecutionSpace, class Points>
  [[nodiscard]] Kokkos::View<Scalar*, MemorySpace> winding_number(
      const ExecutionSpace& exec, const Points& points, const ShapeOptions& options = {}) const {
    return calls(exec).template enclose<Scalar>(exec, stored_.get(), Enclosure::winding_number,
                                                detail::describe<Scalar>(exec, points), options);
  }

  template <class ExecutionSpace, class Points, detail::ViewLike Results>
  void winding_number(const ExecutionSpace& exec, const Points& points, const Results& results,
                      const ShapeOptions& options = {}) const {
    calls(exec).enclose(exec, stored_.get(), Enclosure::winding_number,
                        detail::describe<Scalar>(exec, points), options, results);
  }

  /// For searching inside your own kernel, which must run after the build.
  [[nodiscard]] ShapeIndexView<Scalar> view() const {
    return ShapeIndexView<Scalar>(detail::shapes::indexed_shapes(stored_.get()));
  }

 private:
  template <class ExecutionSpace>
  static detail::shapes::ShapeCalls<ExecutionSpace, Scalar> calls(const ExecutionSpace& /*exec*/) {
    static_assert(std::is_same_v<typename ExecutionSpace::memory_space, MemorySpace>,
                  "plesio::ShapeIndex: MemorySpace must be the execution space's own memory space");
    return {};
  }

  std::shared_ptr<detail::shapes::StoredShapes<Scalar>>
      stored_;  // Never shared: it hides the type.
};

template <class ExecutionSpace, class Shapes>
ShapeIndex(const ExecutionSpace&, const Shapes&, const ShapeOptions& = {})
    -> ShapeIndex<typename Shapes::Scalar, typename ExecutionSpace::memory_space>;

template <class ExecutionSpace, class Shapes, std::same_as<Cell> Space>
ShapeIndex(const ExecutionSpace&, const Shapes&, const Space&, const ShapeOptions& = {})
    -> ShapeIndex<typename Shapes::Scalar, typename ExecutionSpace::memory_space>;

}  // namespace plesio
