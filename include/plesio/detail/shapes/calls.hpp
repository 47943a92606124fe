// The library's entry points for shapes, compiled for each enabled execution space.
#pragma once

#include <memory>

#include <plesio/detail/shapes/request.hpp>
#include <plesio/shape_results.hpp>

namespace plesio::detail::shapes {

template <class ExecutionSpace, class Scalar>
struct ShapeCalls {
  using Memory = typename ExecutionSpace::memory_space;
  using Stored = StoredShapes<Scalar>;

  static void store(const ExecutionSpace& exec, const ShapeSet& shapes, const Cell& cell,
                    const ShapeOptions& options, std::shared_ptr<Stored>& stored);
  static void refit(const ExecutionSpace& exec, const ShapeSet& shapes, const ShapeOptions& options,
                    Stored* stored);

  static void closest(const ExecutionSpace& exec, const Stored* stored, const PointSet& points,
                      const ClosestOptions& options, ClosestPoints<Scalar, Memory>& results);
  static void locate(const ExecutionSpace& exec, const Stored* stored, const PointSet& points,
                     const ShapeOptions& options, Locations<Scalar, Memory>& results);
  static void cast(const ExecutionSpace& exec, const Stored* stored, const PointSet& origins,
                   const PointSet& directions, const CastOptions& options,
                   RayHits<Scalar, Memory>& results);
  static void overlaps(const ExecutionSpace& exec, const Stored* stored, const ShapeSet& queries,
                       const OverlapOptions& options, Matches<Scalar, Memory>& results);
  static void visit(const ExecutionSpace& exec, const Stored* stored, const ShapeSet& queries,
                    const OverlapOptions& options, const OverlapCallback<Scalar>& callback);

  static void enclose(const ExecutionSpace& exec, const Stored* stored, Enclosure question,
                      const PointSet& points, const ShapeOptions& options, const Array& results);

  /// The same into a new View, of bool or of Scalar.
  template <class T>
  static Kokkos::View<T*, Memory> enclose(const ExecutionSpace& exec, const Stored* stored,
                                          Enclosure question, const PointSet& points,
                                          const ShapeOptions& options);
};

template <class Scalar>
struct IndexedShapes {
  ShapeTree<Scalar> tree;
  ShapeCell<Scalar> cell;
  std::shared_ptr<const void> memory;
};

/// Throws Error unless the index is built.
template <class Scalar>
IndexedShapes<Scalar> indexed_shapes(const StoredShapes<Scalar>* stored);

}  // namespace plesio::detail::shapes
