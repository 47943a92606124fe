// The entry points of point searches: they pick the back end and own the results' Views.
#include <plesio/detail/point_calls.hpp>

#include "core/access.hpp"
#include "core/dispatch.hpp"
#include "core/portable/views.hpp"
#include "points/pipeline.hpp"

namespace plesio::detail {
namespace {

Reporting reporting_if(bool waits) {
  return waits ? Reporting::at_once : Reporting::next_call;
}

/// Calls `body(device, pipeline, problem)` for a request that has passed its checks.
template <class ExecutionSpace, class Scalar, class Body>
void with_problem(const ExecutionSpace& exec, const Searched<Scalar>& searched,
                  const PointRequest& request, const Body& body) {
  dispatch(exec, call_name(request.question, searched.is_index), request.options.backend,
           [&]<class Device>(const Device& device) {
             body(device, Pipeline<Device, Scalar>{},
                  check_request(device.traits(), searched, request));
           });
}

template <class ExecutionSpace, class View>
void provide_status(const ExecutionSpace& exec, const Device& device, View& status) {
  if (status.data() != nullptr) return;
  status = allocate_view<View>(exec, device.traits().call, "plesio::status");
  device.clear(status.data(), sizeof(int32_t));
}

/// Gives `results` one row per query; `rows` is (queries) or (clouds, queries in each).
template <class ExecutionSpace, class Results, class... Extents>
void shape_rows(const ExecutionSpace& exec, const char* call, Results& results,
                const Problem& problem, Extents... rows) {
  const int64_t k = problem.request.k;
  auto& storage = Access::storage(results);
  results.indices = reuse_rows(exec, call, "plesio::indices", storage.indices, rows..., k);
  results.squared_distances =
      reuse_rows(exec, call, "plesio::squared_distances", storage.squared_distances, rows..., k);
  results.counts = reuse_rows(exec, call, "plesio::counts", storage.counts, rows...);
  results.shifts = problem.is_periodic
                       ? reuse_rows(exec, call, "plesio::shifts", storage.shifts, rows..., k)
                       : decltype(results.shifts)();
}

template <class ExecutionSpace, class Scalar, class Memory, bool Batched>
void search_into(const ExecutionSpace& exec, const Searched<Scalar>& searched,
                 const PointRequest& request, Neighbors<Scalar, Memory, Batched>& results) {
  with_problem(
      exec, searched, request, [&](const auto& device, auto pipeline, const Problem& problem) {
        const char* call = device.traits().call;
        const CloudShape& queries = problem.queries;
        auto next = results;
        if constexpr (Batched) {
          if (!queries.batched) {
            fail(call, "BatchedNeighbors need queries [cloud][point][coordinate]; use Neighbors");
          }
          shape_rows(exec, call, next, problem, int64_t{queries.count},
                     int64_t{queries.cloud_rows});
        } else {
          shape_rows(exec, call, next, problem, int64_t{queries.rows});
        }
        provide_status(exec, device, next.status);
        const Array shifts = problem.is_periodic ? Array(next.shifts) : Array();
        pipeline.find_neighbors(
            device, searched, problem,
            {next.indices, next.squared_distances, next.counts, next.status, shifts},
            reporting_if(request.waits));
        results = next;
      });
}

}  // namespace

template <class ExecutionSpace, class Scalar>
void PointCalls<ExecutionSpace, Scalar>::search(const ExecutionSpace& exec,
                                                const Searched<Scalar>& searched,
                                                const PointRequest& request,
                                                const NeighborViews& results) {
  with_problem(
      exec, searched, request, [&](const auto& device, auto pipeline, const Problem& problem) {
        check_results(device.traits(), problem, results, element_of<Scalar>());
        pipeline.find_neighbors(device, searched, problem, results, reporting_if(request.waits));
      });
}

template <class ExecutionSpace, class Scalar>
void PointCalls<ExecutionSpace, Scalar>::search(const ExecutionSpace& exec,
                                                const Searched<Scalar>& searched,
                                                const PointRequest& request,
                                                Neighbors<Scalar, Memory>& results) {
  search_into(exec, searched, request, results);
}

template <class ExecutionSpace, class Scalar>
void PointCalls<ExecutionSpace, Scalar>::search(const ExecutionSpace& exec,
                                                const Searched<Scalar>& searched,
                                                const PointRequest& request,
                                                BatchedNeighbors<Scalar, Memory>& results) {
  search_into(exec, searched, request, results);
}

template <class ExecutionSpace, class Scalar>
void PointCalls<ExecutionSpace, Scalar>::search(const ExecutionSpace& exec,
                                                const Searched<Scalar>& searched,
                                                const PointRequest& request,
                                                Matches<Scalar, Memory>& results) {
  with_problem(
      exec, searched, request, [&](const auto& device, auto pipeline, const Problem& problem) {
        const char* call = device.traits().call;
        auto next = results;
        provide_status(exec, device, next.status);
        pipeline.find_matches(device, searched, problem, [&](int64_t total) {
          auto& storage = Access::storage(next);
          next.offsets = reuse_rows(exec, call, "plesio::offsets", storage.offsets,
                                    int64_t{problem.queries.rows} + 1);
          next.indices = reuse_rows(exec, call, "plesio::indices", storage.indices, total);
          next.squared_distances =
              reuse_rows(exec, call, "plesio::squared_distances", storage.squared_distances,
                         request.with_distances ? total : 0);
          next.shifts = reuse_rows(exec, call, "plesio::shifts", storage.shifts,
                                   problem.is_periodic ? total : 0);
          return MatchArrays<Scalar>{
              next.offsets.data(), next.indices.data(),
              request.with_distances ? next.squared_distances.data() : nullptr, next.shifts.data()};
        });
        results = next;
      });
}

template <class ExecutionSpace, class Scalar>
void PointCalls<ExecutionSpace, Scalar>::store(const ExecutionSpace& exec, const PointSet& points,
                                               const Cell& cell, const PointIndexOptions& options,
                                               std::shared_ptr<StoredPoints<Scalar>>& stored,
                                               bool waits) {
  dispatch(exec, stored ? "plesio::PointIndex::rebuild" : "plesio::PointIndex", options.backend,
           [&]<class Device>(const Device& device) {
             Pipeline<Device, Scalar>::store(device, points, cell, options, reporting_if(waits),
                                             stored);
           });
}

template <class Scalar>
IndexSize size_of(const StoredPoints<Scalar>* stored) {
  if (stored == nullptr) return {};
  return {stored->clouds.rows, stored->clouds.dimensions, stored->bytes};
}

template <class Scalar>
Cell cell_of(const StoredPoints<Scalar>* stored) {
  return stored == nullptr ? Cell::open() : stored->cell;
}

template Cell cell_of(const StoredPoints<float>*);
template Cell cell_of(const StoredPoints<double>*);
template IndexSize size_of(const StoredPoints<float>*);
template IndexSize size_of(const StoredPoints<double>*);

#define PLESIO_INSTANTIATE(Space)           \
  template struct PointCalls<Space, float>; \
  template struct PointCalls<Space, double>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
