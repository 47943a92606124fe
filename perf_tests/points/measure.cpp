// Times one case with a warm workspace and reused results, then checks what the last call wrote.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <variant>
#include <vector>

#include <plesio/point_index.hpp>
#include <plesio/search.hpp>
#include <plesio/workspace.hpp>

#include "points/cases.hpp"
#include "points/nanoflann_peer.hpp"
#include "support/check.hpp"
#include "tree/curve.hpp"

namespace plesio::perf {
namespace {

template <class Scalar>
Clouds<Scalar> points_of(const PointCase& c) {
  const auto dimensions = static_cast<int>(c.dimensions);
  if (c.file == nullptr) {
    return draw_clouds<Scalar>(c.distribution, 1, c.clouds, c.points, dimensions);
  }
  const Kokkos::View<const Scalar***, Kokkos::LayoutRight, Kokkos::HostSpace> read(
      std::get<std::vector<Scalar>>(c.file->values).data(), 1, c.points, dimensions);
  Clouds<Scalar> points("perf::file", 1, c.points, dimensions);
  Kokkos::deep_copy(points, read);
  return points;
}

template <class Scalar>
struct CaseData {
  explicit CaseData(const PointCase& c)
      : points(points_of<Scalar>(c)),
        queries(c.is_self() ? points
                            : draw_clouds<Scalar>(c.query_distribution, 2, c.clouds, c.queries,
                                                  static_cast<int>(c.dimensions))),
        input{.points = points.data(),
              .point_count = c.points,
              .queries = queries.data(),
              .query_count = c.query_count(),
              .clouds = c.clouds,
              .dimensions = static_cast<int>(c.dimensions),
              .k = c.k,
              .radius = c.radius,
              .by_index = c.task != Task::knn,
              .is_periodic = c.is_periodic,
              .norm = c.norm} {}

  Clouds<Scalar> points;
  Clouds<Scalar> queries;
  SearchInput<Scalar> input;
};

template <class Scalar>
class Measurer {
 public:
  Measurer(const PointCase& c, const Timer& timer) : case_(c), timer_(timer), data_(c) {}

  Measurement measure() {
    const auto points = first_cloud(data_.points);
    const auto queries = first_cloud(data_.queries);
    if (case_.task == Task::radius_search) return measure<Matches<Scalar>>(points, queries);
    if (case_.clouds == 1) return measure<Neighbors<Scalar>>(points, queries);
    return measure<BatchedNeighbors<Scalar>>(data_.points, data_.queries);
  }

 private:
  template <class Results, class Points>
  Measurement measure(const Points& points, const Points& queries) {
    Results results;
    const auto time_search = [&](const auto& search) {
      const auto call = [&] { case_.is_self() ? search(self) : search(queries); };
      call();
      Kokkos::deep_copy(exec_, results.indices, -1);  // Only timed calls can now pass the check.
      const double milliseconds = timer_(call);
      check(results);
      return milliseconds;
    };

    Measurement measured = describe(
        time_search([&](const auto& given) { build_and_search(points, given, results); }), results);
    if (case_.method != Method::automatic) return measured;

    build(points);
    measured.counters["build_ms"] = timer_([&] { build(points); });
    measured.counters["index_bytes_each"] =
        static_cast<double>(index_.bytes()) / static_cast<double>(case_.clouds * case_.points);
    measured.counters["query_ms"] =
        time_search([&](const auto& given) { search_index(given, results); });
    return measured;
  }

  template <class Points, class Queries, class Results>
  void build_and_search(const Points& points, const Queries& queries, Results& results) {
    if constexpr (!detail::NeighborResults<Results>) {
      radius_search(exec_, points, queries, case_.radius, results, options<RadiusSearchOptions>());
    } else if (case_.is_periodic) {
      build(points);
      search_index(queries, results);
    } else if (case_.task == Task::knn) {
      knn(exec_, points, queries, case_.k, results, options<KnnOptions>());
    } else {
      ball_query(exec_, points, queries, case_.radius, case_.k, results,
                 options<BallQueryOptions>());
    }
  }

  template <class Points>
  void build(const Points& points) {
    index_.rebuild(exec_, points, case_.is_periodic ? Cell::orthorhombic(1, 1, 1) : Cell::open(),
                   {.backend = case_.backend, .workspace = &workspace_});
  }

  template <class Queries, class Results>
  void search_index(const Queries& queries, Results& results) {
    if constexpr (!detail::NeighborResults<Results>) {
      index_.radius_search(exec_, queries, case_.radius, results, options<RadiusSearchOptions>());
    } else if (case_.task == Task::knn) {
      index_.knn(exec_, queries, case_.k, results, options<KnnOptions>());
    } else {
      index_.ball_query(exec_, queries, case_.radius, case_.k, results,
                        options<BallQueryOptions>());
    }
  }

  template <class Options>
  Options options() {
    return {.norm = case_.norm,
            .backend = case_.backend,
            .method = case_.method,
            .launch = case_.launch,
            .workspace = &workspace_,
            .plan = &plan_};
  }

  template <class Results>
  void check(const Results& results) const {
    SearchOutput<Scalar, std::int32_t> output{.indices = results.indices.data()};
    if constexpr (detail::NeighborResults<Results>) {
      output.values = results.squared_distances.data();
      output.counts = results.counts.data();
    } else {
      output.offsets = results.offsets.data();
    }
    check_sample(data_.input, output);
  }

  template <class Results>
  Measurement describe(double milliseconds, const Results& results) const {
    const PointCase& c = case_;
    const double queries = c.clouds * c.query_count();
    const double rows = c.clouds * (c.points + c.queries);
    const double output = sizeof(std::int32_t) * results.indices.size() +
                          sizeof(Scalar) * results.squared_distances.size() +
                          sizeof(Shift) * results.shifts.size();
    const bool on_tensor_cores = plan_.backend == Backend::native && plan_.method == Method::gemm;
    return {.milliseconds = milliseconds,
            .items = queries,
            .traffic = sizeof(Scalar) * rows * c.dimensions + output,
            .tensor_operations = on_tensor_cores ? 2 * queries * c.points * c.dimensions : 0,
            .peak_bytes = watch_.peak(),
            .label = short_name(plan_.method, plan_.launch),
            .counters = {{"clouds", c.clouds},
                         {"points", c.points},
                         {"queries", c.query_count()},
                         {"dimensions", c.dimensions},
                         {"k", c.k},
                         {"workspace_bytes_each", workspace_.bytes() / rows}}};
  }

  const PointCase& case_;
  const Timer& timer_;
  MemoryWatch watch_;
  Space exec_;
  CaseData<Scalar> data_;
  Workspace workspace_;
  PointIndex<Scalar> index_;
  Plan plan_;
};

}  // namespace

Measurement measure(const PointCase& c, const Timer& timer) {
  if (c.task == Task::sample) return measure_sampling(c, timer);
  if (c.task == Task::count || c.task == Task::callback || c.task == Task::view)
    return measure_user_code(c, timer);
  return c.is_double ? Measurer<double>(c, timer).measure() : Measurer<float>(c, timer).measure();
}

#if defined(PLESIO_HAVE_NANOFLANN)
Measurement measure_nanoflann(const PointCase& c, const Timer& timer) {
  CaseData<float> data(c);
  std::vector<std::array<float, 3>> queries(c.query_count());
  std::memcpy(queries.data(), data.queries.data(), queries.size() * sizeof(queries[0]));
  std::ranges::sort(queries, [](const auto& a, const auto& b) {
    return detail::morton_less<float>({a[0], a[1], a[2], 0}, {b[0], b[1], b[2], 0});
  });
  data.input.queries = queries[0].data();

  std::vector<std::int32_t> indices(c.query_count() * c.k);
  std::vector<float> squared_distances(indices.size());
  std::vector<std::int32_t> counts(c.query_count());
  const auto call = [&](int leaf_size) {
    const auto search = nanoflann_tree(data.points.data(), c.points, leaf_size);
    Kokkos::parallel_for("perf::nanoflann", Range(0, c.query_count()), [&](std::int64_t q) {
      counts[q] = search(queries[q].data(), c.k, &indices[q * c.k], &squared_distances[q * c.k]);
    });
  };
  double milliseconds = detail::infinity<double>;
  for (const int leaf_size : nanoflann_leaf_sizes) {
    milliseconds = std::min(milliseconds, timer([&] { call(leaf_size); }));
  }
  check_sample<float, std::int32_t>(data.input,
                                    {indices.data(), squared_distances.data(), counts.data()});
  return {.milliseconds = milliseconds, .items = static_cast<double>(c.query_count())};
}
#endif

}  // namespace plesio::perf
