// Times each call for clusters, with its build, and checks it against the searches of a PointIndex.
#include "clusters/cases.hpp"

#include <cmath>
#include <numeric>
#include <stdexcept>

#include <plesio/clusters.hpp>
#include <plesio/point_index.hpp>
#include <plesio/workspace.hpp>

#include "support/space.hpp"

namespace plesio::perf {
namespace {

struct ClusterCase {
  Distribution distribution;
  std::int64_t points;
  Cell cell;
  Backend backend;
};

void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(std::string("it is not true that ") + what);
}

template <class Scalar>
class ClusterRun {
  static constexpr int min_points = 10;
  static constexpr int sampled = 8;

 public:
  ClusterRun(const ClusterCase& c, const Timer& timer)
      : case_(c),
        timer_(timer),
        clouds_(draw_clouds<Scalar>(c.distribution, 1, 1, c.points, 3)),
        options_{.cell = c.cell, .backend = c.backend, .workspace = &workspace_} {}

  Measurement friends() {
    return groups(1, [&] { return friends_of_friends(exec_, points(), link(), options_); });
  }

  Measurement dense_groups() {
    return groups(min_points,
                  [&] { return dbscan(exec_, points(), link(), min_points, options_); });
  }

  Measurement plain_tree() { return tree(1); }
  Measurement mutual_tree() { return tree(min_points); }

  Measurement stable_groups() {
    Groups<> found;
    Measurement measured =
        time(found, [&] { return hdbscan(exec_, points(), min_points, hierarchy(min_points)); });
    const auto sizes = host_copy(found.sizes);
    for (int g = 0; g < found.count; ++g)
      require(sizes(g) >= min_points, "groups are large enough");
    measured.counters["groups"] = found.count;
    return measured;
  }

  /// Out to 1,000 neighbors each, for uniform points.
  Measurement histogram() {
    const double radius = radius_holding(1000, case_.points);
    std::vector<double> edges;
    for (int e = 0; e <= 32; ++e) edges.push_back(radius * e / 32);
    Kokkos::View<std::int64_t*, Space::memory_space> found;
    Measurement measured =
        time(found, [&] { return pair_histogram(exec_, points(), self, edges, options_); });
    const auto bins = host_copy(found);
    const auto sum = [](const auto& view) {
      return std::accumulate(view.data(), view.data() + view.size(), std::int64_t{0});
    };
    const std::int64_t ordered =
        case_.distribution == Distribution::identical
            ? case_.points * (case_.points - 1)
            : sum(host_copy(
                  index().count(exec_, self, radius, {.exclude_self = true, .strict = true})));
    require(2 * sum(bins) == ordered, "the bins hold all pairs");
    return measured;
  }

 private:
  auto points() const { return first_cloud(clouds_); }
  auto sample() const { return Kokkos::subview(points(), std::pair{0, sampled}, Kokkos::ALL()); }
  PointIndex<Scalar> index() const { return {exec_, points(), case_.cell}; }
  double link() const { return 0.2 / std::cbrt(static_cast<double>(case_.points)); }

  HierarchyOptions hierarchy(int least) {
    return {least, case_.cell, {}, case_.backend, &workspace_};
  }

  /// Each call allocates its results, once those of the last are freed.
  template <class Results, class Call>
  Measurement time(Results& results, const Call& call) {
    const MemoryWatch watch;
    const auto again = [&] {
      results = {};
      results = call();
    };
    again();
    const auto items = static_cast<double>(case_.points);
    return {.milliseconds = timer_(again), .items = items, .peak_bytes = watch.peak()};
  }

  template <class Call>
  Measurement groups(int enough, const Call& call) {
    Groups<> found;
    Measurement measured = time(found, call);
    measured.counters["groups"] = found.count;
    if (case_.distribution == Distribution::identical) {
      require(found.count == 1 && host_copy(found.sizes)(0) == case_.points, "one group holds all");
      return measured;
    }
    const auto labels = host_copy(found.labels);
    const auto is_core = host_copy(found.is_core);
    const Matches<Scalar> matches = index().radius_search(exec_, sample(), link());
    const auto offsets = host_copy(matches.offsets);
    const auto indices = host_copy(matches.indices);
    for (int q = 0; q < sampled; ++q) {
      const bool has_enough = offsets(q + 1) - offsets(q) >= enough;
      require(enough == 1 || is_core(q) == has_enough, "core points have enough neighbors");
      for (std::int64_t j = offsets(q); has_enough && j < offsets(q + 1); ++j) {
        const bool is_linked = enough == 1 || is_core(indices(j));
        require(is_linked ? labels(indices(j)) == labels(q) : labels(indices(j)) >= 0,
                "neighbors share a group");
      }
    }
    return measured;
  }

  Measurement tree(int least) {
    SpanningTree<Scalar> found;
    Measurement measured =
        time(found, [&] { return spanning_tree(exec_, points(), hierarchy(least)); });
    const auto edges = host_copy(found.edges);
    const auto lengths = host_copy(found.squared_lengths);
    require(edges.extent_int(0) == case_.points - 1, "the tree spans all points");
    const int k = std::max(least, 2);
    const auto floors = host_copy(index().knn(exec_, sample(), k).squared_distances);
    std::vector<bool> is_seen(sampled);
    for (int e = 0; e < edges.extent_int(0); ++e) {
      require(e == 0 || lengths(e - 1) <= lengths(e), "lengths ascend");
      for (const int end : {edges(e, 0), edges(e, 1)}) {
        if (end >= sampled || is_seen[end]) continue;
        is_seen[end] = true;
        require(least == 1 ? lengths(e) == floors(end, k - 1) : lengths(e) >= floors(end, k - 1),
                "a point's first edge fits its neighbors");
      }
    }
    return measured;
  }

  Space exec_;
  ClusterCase case_;
  const Timer& timer_;
  decltype(draw_clouds<Scalar>({}, 1, 1, 1, 3)) clouds_;
  Workspace workspace_;
  ClusterOptions options_;
};

template <class Scalar>
void add_table(const Suite& suite, const std::string& table, const Cell& cell) {
  using Run = ClusterRun<Scalar>;
  const std::pair<const char*, Measurement (Run::*)()> calls[] = {
      {"friends of friends", &Run::friends}, {"DBSCAN", &Run::dense_groups},
      {"spanning tree", &Run::plain_tree},   {"mutual reachability", &Run::mutual_tree},
      {"HDBSCAN", &Run::stable_groups},      {"histogram", &Run::histogram}};
  const std::pair<const char*, Distribution> clouds[] = {{"uniform", Distribution::uniform},
                                                         {"clustered", Distribution::clustered},
                                                         {"coincident", Distribution::identical}};
  const std::int64_t points = suite.size(2000, million, 10 * million);
  for (const auto& [call, measure] : calls) {
    for (const auto& [cloud, distribution] : clouds) {
      if (measure == &Run::histogram && distribution == Distribution::clustered) continue;
      for (const Backend backend : suite.backends()) {
        suite.add(table, std::string(call) + ", " + cloud, to_string(backend),
                  60.0 * sizeof(Scalar) * static_cast<double>(points),
                  [c = ClusterCase{distribution, points, cell, backend},
                   own = measure](const Timer& timer) { return (Run(c, timer).*own)(); });
      }
    }
  }
}

}  // namespace

void add_cluster_cases(const Suite& suite) {
  add_table<float>(suite, "clusters", Cell::open());
  add_table<float>(suite, "clusters periodic", Cell::orthorhombic(1, 1, 1));
  add_table<double>(suite, "clusters double", Cell::open());
}

}  // namespace plesio::perf
