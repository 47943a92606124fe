#include "tool/device.hpp"

#include <Kokkos_Core.hpp>
#include <type_traits>
#include "runtime/openmp_threads.hpp"

#include <plesio/plesio.hpp>

namespace plesio::tool {
namespace {

using Execution = Kokkos::DefaultExecutionSpace;
using HostExecution = Kokkos::DefaultHostExecutionSpace;
using Memory = Execution::memory_space;

constexpr bool shares_host_memory = std::is_same_v<Memory, Kokkos::HostSpace>;

template <class T>
using HostTable = Kokkos::View<T**, Kokkos::LayoutRight, Kokkos::HostSpace>;

// The host View itself where the execution space works in host memory.
template <class HostView>
auto mirror(const HostView& host, const char* label) {
  if constexpr (shares_host_memory) {
    return host;
  } else {
    using View = Kokkos::View<typename HostView::non_const_data_type, Kokkos::LayoutRight, Memory>;
    return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), host.layout());
  }
}

template <class Scalar>
auto upload(const Cloud<Scalar>& cloud, const char* label) {
  const HostTable<const Scalar> host(cloud.values.data(), cloud.size(), cloud.dimensions);
  auto device = mirror(host, label);
  if constexpr (!shares_host_memory) Kokkos::deep_copy(device, host);
  return device;
}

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

std::string kokkos_version() {
  return std::to_string(KOKKOS_VERSION / 10000) + '.' + std::to_string(KOKKOS_VERSION / 100 % 100) +
         '.' + std::to_string(KOKKOS_VERSION % 100);
}

}  // namespace

Device::Device() {
  detail::with_openmp_limit(detail::UseThreads::current()->count(), [] { Kokkos::initialize(); });
  info_ = {.plesio_version = version(),
           .kokkos_version = kokkos_version(),
           .execution_space = Execution::name(),
           .host_space = HostExecution::name(),
           .host_threads = detail::UseThreads::current()->count(),
           .capabilities = capabilities(Execution())};
}

Device::~Device() {
  Kokkos::finalize();
}

template <class Scalar>
SearchRun Device::run(const Search<Scalar>& search, Answer<Scalar>& answer) const {
  const Execution exec;
  const SearchSettings& settings = search.settings;
  const std::size_t rows = search.queries.size();

  const HostTable<std::int32_t> host_indices(answer.indices.data(), rows, settings.k);
  const HostTable<Scalar> host_distances(answer.squared_distances.data(), rows, settings.k);
  const Kokkos::View<std::int32_t*, Kokkos::LayoutRight, Kokkos::HostSpace> host_counts(
      answer.counts.data(), rows);
  const auto indices = mirror(host_indices, "plesio::tool::indices");
  const auto distances = mirror(host_distances, "plesio::tool::squared_distances");
  const auto counts = mirror(host_counts, "plesio::tool::counts");
  const NeighborViews results{.indices = indices, .squared_distances = distances, .counts = counts};

  Stopwatch watch;
  const auto points = upload(search.points, "plesio::tool::points");
  const auto queries =
      search.is_self_search ? points : upload(search.queries, "plesio::tool::queries");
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

template SearchRun Device::run(const Search<float>&, Answer<float>&) const;
template SearchRun Device::run(const Search<double>&, Answer<double>&) const;

}  // namespace plesio::tool
