// The entry points of point searches: they pick the back end and own the results' Views.
#include <plesio/detail/point_calls.hpp>
#include <plesio/point_index_view.hpp>

#include "api/points/api.hpp"
#include "kokkos/dispatch.hpp"
#include "kokkos/status_view.hpp"
#include "runtime/access.hpp"
#include "runtime/portable/views.hpp"

namespace plesio::detail {
namespace {

Reporting reporting_if(bool waits) {
  return waits ? Reporting::at_once : Reporting::next_call;
}

/// Calls `body(device, api)` on the back end that the request asks for.
template <class ExecutionSpace, class Scalar, class Body>
void enter(const ExecutionSpace& exec, const SearchTarget<Scalar>& target,
           const PointRequest& request, const Body& body) {
  dispatch(exec, call_name(request.kind, target.is_index), request.options.backend,
           [&]<class Device>(const Device& device) { body(device, PointApi<Device, Scalar>{}); });
}

/// Gives `results` one row per query; `rows` is (queries) or (clouds, queries in each).
template <class ExecutionSpace, class Results, class... Extents>
void shape_rows(const ExecutionSpace& exec, const char* call, Results& results,
                const CheckedRequest& checked, Extents... rows) {
  const int64_t k = checked.request.k;
  auto& storage = Access::storage(results);
  results.indices = reuse_rows(exec, call, "plesio::indices", storage.indices, rows..., k);
  results.squared_distances =
      reuse_rows(exec, call, "plesio::squared_distances", storage.squared_distances, rows..., k);
  results.counts = reuse_rows(exec, call, "plesio::counts", storage.counts, rows...);
  results.shifts = checked.is_periodic
                       ? reuse_rows(exec, call, "plesio::shifts", storage.shifts, rows..., k)
                       : decltype(results.shifts)();
}

template <class ExecutionSpace, class Scalar, class Memory, bool Batched>
void search_into(const ExecutionSpace& exec, const SearchTarget<Scalar>& target,
                 const PointRequest& request, Neighbors<Scalar, Memory, Batched>& results) {
  enter(exec, target, request, [&](const auto& device, auto api) {
    auto next = results;
    const auto provide = [&](const CheckedRequest& checked) {
      const char* call = device.traits().call;
      const CloudShape& queries = checked.queries;
      if constexpr (Batched) {
        if (!queries.batched)
          fail(call, "BatchedNeighbors need queries [cloud][point][coordinate]; use Neighbors");
        shape_rows(exec, call, next, checked, int64_t{queries.count}, int64_t{queries.cloud_rows});
      } else {
        shape_rows(exec, call, next, checked, int64_t{queries.rows});
      }
      provide_status(exec, device, next.status);
      const Array shifts = checked.is_periodic ? Array(next.shifts) : Array();
      return NeighborViews{next.indices, next.squared_distances, next.counts, next.status, shifts};
    };
    api.find_neighbors(device, target, request, provide, reporting_if(request.waits));
    results = next;
  });
}

}  // namespace

template <class ExecutionSpace, class Scalar>
void PointCalls<ExecutionSpace, Scalar>::search(const ExecutionSpace& exec,
                                                const SearchTarget<Scalar>& target,
                                                const PointRequest& request,
                                                const NeighborViews& results) {
  enter(exec, target, request, [&](const auto& device, auto api) {
    api.find_neighbors(
        device, target, request, [&](const CheckedRequest&) { return results; },
        reporting_if(request.waits));
  });
}

template <class ExecutionSpace, class Scalar>
void PointCalls<ExecutionSpace, Scalar>::search(const ExecutionSpace& exec,
                                                const SearchTarget<Scalar>& target,
                                                const PointRequest& request,
                                                Neighbors<Scalar, Memory>& results) {
  search_into(exec, target, request, results);
}

template <class ExecutionSpace, class Scalar>
void PointCalls<ExecutionSpace, Scalar>::search(const ExecutionSpace& exec,
                                                const SearchTarget<Scalar>& target,
                                                const PointRequest& request,
                                                BatchedNeighbors<Scalar, Memory>& results) {
  search_into(exec, target, request, results);
}

template <class ExecutionSpace, class Scalar>
void PointCalls<ExecutionSpace, Scalar>::search(const ExecutionSpace& exec,
                                                const SearchTarget<Scalar>& target,
                                                const PointRequest& request,
                                                Matches<Scalar, Memory>& results) {
  enter(exec, target, request, [&](const auto& device, auto api) {
    auto next = results;
    api.find_matches(device, target, request, [&](const CheckedRequest& checked, int64_t total) {
      const char* call = device.traits().call;
      auto& storage = Access::storage(next);
      provide_status(exec, device, next.status);
      next.offsets = reuse_rows(exec, call, "plesio::offsets", storage.offsets,
                                int64_t{checked.queries.rows} + 1);
      next.indices = reuse_rows(exec, call, "plesio::indices", storage.indices, total);
      next.squared_distances =
          reuse_rows(exec, call, "plesio::squared_distances", storage.squared_distances,
                     request.with_distances ? total : 0);
      next.shifts =
          reuse_rows(exec, call, "plesio::shifts", storage.shifts, checked.is_periodic ? total : 0);
      return MatchLists<Scalar>{next.offsets.data(), next.indices.data(),
                                request.with_distances ? next.squared_distances.data() : nullptr,
                                checked.is_periodic ? next.shifts.data() : nullptr};
    });
    results = next;
  });
}

template <class ExecutionSpace, class Scalar>
void PointCalls<ExecutionSpace, Scalar>::count(const ExecutionSpace& exec,
                                               const SearchTarget<Scalar>& target,
                                               const PointRequest& request, const Array& counts) {
  enter(exec, target, request, [&](const auto& device, auto api) {
    api.count(
        device, target, request, [&](const CheckedRequest&) { return counts; },
        reporting_if(request.waits));
  });
}

template <class ExecutionSpace, class Scalar>
auto PointCalls<ExecutionSpace, Scalar>::count(const ExecutionSpace& exec,
                                               const SearchTarget<Scalar>& target,
                                               const PointRequest& request)
    -> Kokkos::View<int64_t*, Memory> {
  Kokkos::View<int64_t*, Memory> counts;
  enter(exec, target, request, [&](const auto& device, auto api) {
    const auto provide = [&](const CheckedRequest& checked) {
      counts = allocate_view<decltype(counts)>(exec, device.traits().call, "plesio::counts",
                                               checked.queries.rows);
      return Array(counts);
    };
    api.count(device, target, request, provide, reporting_if(request.waits));
  });
  return counts;
}

template <class ExecutionSpace, class Scalar>
void PointCalls<ExecutionSpace, Scalar>::visit(const ExecutionSpace& exec,
                                               const SearchTarget<Scalar>& target,
                                               const PointRequest& request,
                                               const Callback<Scalar>& callback) {
  enter(exec, target, request, [&](const auto& device, auto api) {
    api.visit(device, target, request, callback, reporting_if(request.waits));
  });
}

template <class ExecutionSpace, class Scalar>
void PointCalls<ExecutionSpace, Scalar>::store(const ExecutionSpace& exec, const PointSet& points,
                                               const Boundary& boundary,
                                               const PointIndexOptions& options,
                                               std::shared_ptr<StoredPoints<Scalar>>& stored,
                                               bool waits) {
  dispatch(exec, stored ? "plesio::PointIndex::rebuild" : "plesio::PointIndex", options.backend,
           [&]<class Device>(const Device& device) {
             PointApi<Device, Scalar>::store(device, points, boundary, options, reporting_if(waits),
                                             stored);
           });
}

template <class Scalar>
IndexSize size_of(const StoredPoints<Scalar>* stored) {
  if (stored == nullptr) return {};
  return {stored->clouds.rows, stored->clouds.dimensions, stored->bytes};
}

template <class Scalar>
Boundary boundary_of(const StoredPoints<Scalar>* stored) {
  return stored == nullptr ? Boundary() : stored->boundary;
}

template <class Scalar>
IndexedPoints<Scalar> indexed_points(const StoredPoints<Scalar>* stored) {
  constexpr const char* call = "plesio::PointIndex::view";
  if (stored == nullptr) fail(call, "the index holds no points yet; call rebuild first");
  if (!stored->has_tree) {
    fail(call,
         "the index has no tree; it needs at most 16 coordinates, and method automatic or tree");
  }
  return {stored->clouds, stored->tree, stored->periodicity, stored->metric, stored->memory};
}

template IndexedPoints<float> indexed_points(const StoredPoints<float>*);
template IndexedPoints<double> indexed_points(const StoredPoints<double>*);
template Boundary boundary_of(const StoredPoints<float>*);
template Boundary boundary_of(const StoredPoints<double>*);
template IndexSize size_of(const StoredPoints<float>*);
template IndexSize size_of(const StoredPoints<double>*);

#define PLESIO_INSTANTIATE(Space)           \
  template struct PointCalls<Space, float>; \
  template struct PointCalls<Space, double>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
