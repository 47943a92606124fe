// The entry points of ShapeIndex: they pick the back end and own the results' Views.
#include <plesio/detail/shapes/calls.hpp>

#include "api/shapes/api.hpp"
#include "api/shapes/stored.hpp"
#include "kokkos/dispatch.hpp"
#include "runtime/access.hpp"
#include "runtime/portable/views.hpp"

namespace plesio::detail::shapes {

namespace {

/// Calls `body(api)` on the back end that the options ask for.
template <class Scalar, class ExecutionSpace, class Options, class Body>
void enter(const ExecutionSpace& exec, const char* call, const Options& options, const Body& body) {
  dispatch(exec, call, options.backend, [&]<class Device>(const Device& device) {
    body(ShapeApi<Device, Scalar>{device, options.workspace, Reporting::next_call});
  });
}

/// Gives results their Views.
template <class ExecutionSpace>
struct ResultViews {
  template <class View, class... Extents>
  auto* operator()(const char* label, View& view, View& storage, int64_t rows,
                   Extents... extents) const {
    view = reuse_rows(exec, call, label, storage, rows, int64_t{extents}...);
    return view.size() == 0 ? nullptr : view.data();
  }

  template <class Scalar, class Memory>
  ShapeRows<Scalar> common(Results<Scalar, Memory>& results, const RowCounts& counts) const {
    auto& storage = Access::storage(results);
    return {.indices = (*this)("plesio::indices", results.indices, storage.indices, counts.entries),
            .weights = (*this)("plesio::weights", results.weights, storage.weights, counts.entries,
                               counts.corners)};
  }

  template <class Scalar, class Memory>
  ShapeRows<Scalar> locations(Locations<Scalar, Memory>& results, const RowCounts& counts) const {
    ShapeRows<Scalar> rows = common(results, counts);
    rows.shifts = (*this)("plesio::shifts", results.shifts, Access::storage(results).shifts,
                          counts.is_periodic ? counts.entries : 0);
    return rows;
  }

  const ExecutionSpace& exec;
  const char* call;
};

/// Calls `body(api, views, next)`, and replaces `results` by `next` if that succeeds.
template <class Scalar, class ExecutionSpace, class Options, class Into, class Body>
void fill(const ExecutionSpace& exec, const char* call, const Options& options, Into& results,
          const Body& body) {
  enter<Scalar>(exec, call, options, [&](const auto& api) {
    Into next = results;
    body(api, ResultViews<ExecutionSpace>{exec, call}, next);
    results = next;
  });
}

const char* name_of(Enclosure question) {
  if (question == Enclosure::contains) return "plesio::ShapeIndex::contains";
  if (question == Enclosure::signed_distance) return "plesio::ShapeIndex::signed_distance";
  return "plesio::ShapeIndex::winding_number";
}

template <class ExecutionSpace>
bool is_capturing([[maybe_unused]] const ExecutionSpace& exec) {
#if defined(KOKKOS_ENABLE_CUDA)
  if constexpr (std::is_same_v<ExecutionSpace, Kokkos::Cuda>) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    cudaStreamIsCapturing(exec.cuda_stream(), &status);
    return status != cudaStreamCaptureStatusNone;
  }
#endif
  return false;
}

}  // namespace

template <class ExecutionSpace, class Scalar>
void ShapeCalls<ExecutionSpace, Scalar>::store(const ExecutionSpace& exec, const ShapeSet& shapes,
                                               const Cell& cell, const ShapeOptions& options,
                                               std::shared_ptr<Stored>& stored) {
  enter<Scalar>(exec, stored ? "plesio::ShapeIndex::rebuild" : "plesio::ShapeIndex", options,
                [&](const auto& api) { api.store(shapes, cell, stored); });
}

template <class ExecutionSpace, class Scalar>
void ShapeCalls<ExecutionSpace, Scalar>::refit(const ExecutionSpace& exec, const ShapeSet& shapes,
                                               const ShapeOptions& options, Stored* stored) {
  enter<Scalar>(exec, "plesio::ShapeIndex::refit", options, [&](auto api) {
    Workspace empty;
    // A graph can neither wait nor, without a workspace, leave word for a later call.
    if (api.workspace == nullptr && is_capturing(exec)) {
      api.workspace = &empty;
      api.reporting = Reporting::assertion;
    }
    api.refit(stored, shapes);
  });
}

template <class ExecutionSpace, class Scalar>
void ShapeCalls<ExecutionSpace, Scalar>::closest(const ExecutionSpace& exec, const Stored* stored,
                                                 const PointSet& points,
                                                 const ClosestOptions& options,
                                                 ClosestPoints<Scalar, Memory>& results) {
  fill<Scalar>(exec, "plesio::ShapeIndex::closest", options, results,
               [&](const auto& api, const auto& views, auto& next) {
                 api.closest(stored, points, options.max_radius, [&](const RowCounts& counts) {
                   auto& storage = Access::storage(next);
                   ShapeRows<Scalar> rows = views.locations(next, counts);
                   rows.keys = views("plesio::squared_distances", next.squared_distances,
                                     storage.keys, counts.entries);
                   rows.points = views("plesio::points", next.points, storage.points,
                                       counts.entries, counts.dimensions);
                   return rows;
                 });
               });
}

template <class ExecutionSpace, class Scalar>
void ShapeCalls<ExecutionSpace, Scalar>::locate(const ExecutionSpace& exec, const Stored* stored,
                                                const PointSet& points, const ShapeOptions& options,
                                                Locations<Scalar, Memory>& results) {
  fill<Scalar>(exec, "plesio::ShapeIndex::locate", options, results,
               [&](const auto& api, const auto& views, auto& next) {
                 api.locate(stored, points,
                            [&](const RowCounts& counts) { return views.locations(next, counts); });
               });
}

template <class ExecutionSpace, class Scalar>
void ShapeCalls<ExecutionSpace, Scalar>::cast(const ExecutionSpace& exec, const Stored* stored,
                                              const PointSet& origins, const PointSet& directions,
                                              const CastOptions& options,
                                              RayHits<Scalar, Memory>& results) {
  fill<Scalar>(exec, "plesio::ShapeIndex::cast", options, results,
               [&](const auto& api, const auto& views, auto& next) {
                 api.cast(stored, origins, directions, options, [&](const RowCounts& counts) {
                   auto& storage = Access::storage(next);
                   ShapeRows<Scalar> rows = views.common(next, counts);
                   rows.keys = views("plesio::t", next.t, storage.keys, counts.entries);
                   rows.offsets = views("plesio::offsets", next.offsets, storage.offsets,
                                        options.hits == Hits::all ? counts.queries + 1 : 0);
                   return rows;
                 });
               });
}

template <class ExecutionSpace, class Scalar>
void ShapeCalls<ExecutionSpace, Scalar>::overlaps(const ExecutionSpace& exec, const Stored* stored,
                                                  const ShapeSet& queries,
                                                  const OverlapOptions& options,
                                                  Matches<Scalar, Memory>& results) {
  fill<Scalar>(
      exec, "plesio::ShapeIndex::overlaps", options, results,
      [&](const auto& api, const auto& views, auto& next) {
        api.overlaps(stored, queries, options, [&](const RowCounts& counts) {
          auto& storage = Access::storage(next);
          next.squared_distances = {};
          return ShapeRows<Scalar>{
              .offsets =
                  views("plesio::offsets", next.offsets, storage.offsets, counts.queries + 1),
              .indices = views("plesio::indices", next.indices, storage.indices, counts.entries),
              .shifts = views("plesio::shifts", next.shifts, storage.shifts,
                              counts.is_periodic ? counts.entries : 0)};
        });
      });
}

template <class ExecutionSpace, class Scalar>
void ShapeCalls<ExecutionSpace, Scalar>::visit(const ExecutionSpace& exec, const Stored* stored,
                                               const ShapeSet& queries,
                                               const OverlapOptions& options,
                                               const OverlapCallback<Scalar>& callback) {
  enter<Scalar>(exec, "plesio::ShapeIndex::for_each_match", options,
                [&](const auto& api) { api.visit(stored, queries, options, callback); });
}

template <class ExecutionSpace, class Scalar>
void ShapeCalls<ExecutionSpace, Scalar>::enclose(const ExecutionSpace& exec, const Stored* stored,
                                                 Enclosure question, const PointSet& points,
                                                 const ShapeOptions& options,
                                                 const Array& results) {
  enter<Scalar>(exec, name_of(question), options, [&](const auto& api) {
    api.enclose(stored, question, points, [&](int32_t) { return results; });
  });
}

template <class ExecutionSpace, class Scalar>
template <class T>
auto ShapeCalls<ExecutionSpace, Scalar>::enclose(const ExecutionSpace& exec, const Stored* stored,
                                                 Enclosure question, const PointSet& points,
                                                 const ShapeOptions& options)
    -> Kokkos::View<T*, Memory> {
  Kokkos::View<T*, Memory> results;
  enter<Scalar>(exec, name_of(question), options, [&](const auto& api) {
    api.enclose(stored, question, points, [&](int32_t count) {
      results = allocate_view<Kokkos::View<T*, Memory>>(exec, name_of(question), "plesio::results",
                                                        count);
      return Array(results);
    });
  });
  return results;
}

template <class Scalar>
IndexedShapes<Scalar> indexed_shapes(const StoredShapes<Scalar>* stored) {
  const StoredShapes<Scalar>& built = require_built("plesio::ShapeIndex::view", stored);
  return {built.tree, built.cell, built.memory};
}

template IndexedShapes<float> indexed_shapes(const StoredShapes<float>*);
template IndexedShapes<double> indexed_shapes(const StoredShapes<double>*);

#define PLESIO_INSTANTIATE_ENCLOSE(Space, Scalar, T)                                          \
  template Kokkos::View<std::add_pointer_t<T>, Space::memory_space>                           \
  ShapeCalls<Space, Scalar>::enclose<T>(const Space&, const StoredShapes<Scalar>*, Enclosure, \
                                        const PointSet&, const ShapeOptions&);
#define PLESIO_INSTANTIATE(Space)                 \
  template struct ShapeCalls<Space, float>;       \
  template struct ShapeCalls<Space, double>;      \
  PLESIO_INSTANTIATE_ENCLOSE(Space, float, bool)  \
  PLESIO_INSTANTIATE_ENCLOSE(Space, float, float) \
  PLESIO_INSTANTIATE_ENCLOSE(Space, double, bool) \
  PLESIO_INSTANTIATE_ENCLOSE(Space, double, double)
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail::shapes
