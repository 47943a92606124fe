#include "tool/device_search.hpp"

#include <plesio/plesio.hpp>
#include "tool/transfers.hpp"

namespace plesio::tool {
namespace {

template <class Points, class Queries>
Plan call_library(const Execution& exec, const Points& points, const Queries& queries,
                  const SearchSettings& settings, const NeighborViews& results) {
  Plan plan;
  const auto k = static_cast<std::int64_t>(settings.k);
  if (settings.radius) {
    ball_query(exec, points, queries, *settings.radius, k, results,
               BallQueryOptions{.exclude_self = settings.exclude_self,
                                .backend = settings.backend,
                                .method = settings.method,
                                .plan = &plan});
  } else {
    knn(exec, points, queries, k, results,
        KnnOptions{.exclude_self = settings.exclude_self,
                   .backend = settings.backend,
                   .method = settings.method,
                   .plan = &plan});
  }
  exec.fence();
  return plan;
}

std::string describe(const Plan& plan) {
  return std::string(to_string(plan.backend)) + ", " + to_string(plan.method) + ", " +
         to_string(plan.launch);
}

}  // namespace

template <class Scalar>
SearchRun find_neighbors(const Device& /*device*/, const Search<Scalar>& search,
                         Answer<Scalar>& answer) {
  const Execution exec;
  const SearchSettings& settings = search.settings;
  const char* call = settings.radius ? "plesio::ball_query" : "plesio::knn";
  const std::size_t rows = search.queries.size();

  const OnHost<std::int32_t**> host_indices(answer.indices.data(), rows, settings.k);
  const OnHost<Scalar**> host_distances(answer.squared_distances.data(), rows, settings.k);
  const OnHost<std::int32_t*> host_counts(answer.counts.data(), rows);
  const auto indices = mirror(call, host_indices);
  const auto distances = mirror(call, host_distances);
  const auto counts = mirror(call, host_counts);
  const NeighborViews results{.indices = indices, .squared_distances = distances, .counts = counts};

  Stopwatch watch;
  const auto points = upload(call, search.points);
  const auto queries = search.is_self_search ? points : upload(call, search.queries);
  const Milliseconds upload_time = watch.lap();

  const Plan plan = search.is_self_search ? call_library(exec, points, self, settings, results)
                                          : call_library(exec, points, queries, settings, results);
  SearchRun done{.path = describe(plan), .search_time = watch.lap()};

  if constexpr (!shares_host_memory) {
    Kokkos::deep_copy(host_indices, indices);
    Kokkos::deep_copy(host_distances, distances);
    Kokkos::deep_copy(host_counts, counts);
    done.copy_time = upload_time + watch.lap();
  }
  return done;
}

template SearchRun find_neighbors(const Device&, const Search<float>&, Answer<float>&);
template SearchRun find_neighbors(const Device&, const Search<double>&, Answer<double>&);

}  // namespace plesio::tool
