#include "points/cases.hpp"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "tool/io/strings.hpp"

namespace plesio::perf {
namespace {

double pair_count(const PointCase& c) {
  return static_cast<double>(c.clouds * c.points) * static_cast<double>(c.query_count());
}

/// Input, index, workspace and results.
double needed_bytes(const PointCase& c) {
  const std::int64_t scalar = c.is_double ? 8 : 4;
  const std::int64_t per_point = scalar * (2 * c.dimensions + 24) + (c.is_periodic ? 32 : 0);
  const std::int64_t per_neighbor = scalar + 4 + (c.is_periodic ? 12 : 0);
  const std::int64_t arrays =
      c.clouds * ((c.points + c.queries) * per_point +
                  (c.task == Task::sample ? 1 : c.query_count()) * c.k * per_neighbor);
  const double tiles = c.dimensions > 3 ? 0x1p30 : 0x1p28;
  return static_cast<double>(arrays) + std::min(tiles, 16 * pair_count(c));
}

constexpr std::pair<const char*, Distribution> distributions[] = {
    {"uniform", Distribution::uniform},
    {"clustered", Distribution::clustered},
    {"surface", Distribution::surface},
    {"identical points", Distribution::identical},
    {"a line", Distribution::line},
    {"a plane", Distribution::plane},
    {"one far outlier", Distribution::outlier}};

/// [clouds x] points x queries
std::string shape_name(const PointCase& c) {
  return (c.clouds > 1 ? count_name(c.clouds) + " x " : "") + count_name(c.points) +
         (c.is_self() ? " self" : " x " + count_name(c.queries));
}

/// The same uniform points under a ball that holds k of them on average.
PointCase with_ball(PointCase c, Task task = Task::ball_query, int k = 32) {
  c.task = task;
  c.k = k;
  c.radius = radius_holding(k, c.points);
  return c;
}

class PointCases {
 public:
  explicit PointCases(const Suite& suite) : suite_(suite) {}

  void add_tables() const {
    add_knn("knn", {});
    add_knn("double", {.is_double = true});
    add_knn("periodic", {.is_periodic = true});
    for (const std::int64_t points : {medium_, large_}) {
      for (const auto& [name, distribution] : distributions) {
        if (distribution == Distribution::clustered || distribution == Distribution::surface)
          continue;
        add_row("degenerate", name + (", " + count_name(points)),
                {.distribution = distribution, .points = points});
      }
    }
    for (const PointCase& c : batches()) add_row("batch knn", shape_name(c), c);
    for (const PointCase& c : batches()) add_row("batch ball", shape_name(c), with_ball(c));
    for (const int dimensions : {64, 128}) {
      add_row("features", io::concat("d=", dimensions),
              {.clouds = clouds_, .points = 1024, .dimensions = dimensions, .k = 20});
    }
    add_row("other", "knn from distant queries",
            {.query_distribution = Distribution::distant, .points = medium_, .queries = medium_});
    add_row(
        "other", "ball of radius 0.5",
        {.task = Task::ball_query, .points = medium_, .queries = medium_, .k = 32, .radius = 0.5});
    add_matches();
    add_wide();
    add_hard();
  }

  void add_sweeps() const {
    const auto points = suite_.half_decades(1000, suite_.is_quick ? large_ : 100 * million);
    const auto queries = suite_.half_decades(1, large_);
    const auto dimensions = suite_.sweep({1, 2, 3, 4, 7, 8, 15, 16, 32, 64, 128, 256});
    const auto cloud_sizes = suite_.half_decades(100, suite_.size(1000, 30'000, 30'000));
    const PointCase ball = {.task = Task::ball_query, .points = medium_};
    const PointCase features = {.points = suite_.size(1024, 8192, 32768), .k = 20};

    add_sweep("knn", "points", &PointCase::points, points, {});
    add_sweep("knn", "queries", &PointCase::queries, queries, {.points = medium_});
    add_sweep("knn", "k", &PointCase::k, ks(), {.points = medium_});
    add_sweep("knn", "dimensions", &PointCase::dimensions, dimensions, features);
    add_sweep("ball", "points", &PointCase::points, points, ball);
    add_sweep("ball", "queries", &PointCase::queries, queries, ball);
    add_distributions("knn", {});
    if (suite_.is_quick) return;

    add_distributions("ball", ball);
    add_sweep("clustered knn", "points", &PointCase::points,
              {10'000, 100'000, million, 10 * million, 100 * million},
              {.distribution = Distribution::clustered});
    add_sweep("1000 queries", "points", &PointCase::points, points, {.queries = 1000});
    add_sweep("batch knn", "points", &PointCase::points, cloud_sizes, {.clouds = clouds_});
    add_sweep("batch ball", "points", &PointCase::points, cloud_sizes,
              {.task = Task::ball_query, .clouds = clouds_});
    add_sweep("batch knn", "dimensions", &PointCase::dimensions, dimensions,
              {.clouds = clouds_, .points = 1024, .k = 20});
    add_sweep("4D knn", "points", &PointCase::points, suite_.half_decades(1000, large_),
              {.dimensions = 4});
    add_sweep("8D knn", "points", &PointCase::points, suite_.half_decades(1000, medium_),
              {.dimensions = 8});
    add_sweep("L1 knn", "points", &PointCase::points, suite_.half_decades(1000, large_),
              {.norm = Norm::l1});
    add_sweep("features", "points", &PointCase::points, cloud_sizes, {.dimensions = 64, .k = 20});
  }

  void add_file(const io::PointTable& file) const {
    add_sweep("file", "k", &PointCase::k, {1, 16, 64},
              {.file = &file,
               .points = static_cast<std::int64_t>(file.rows),
               .dimensions = static_cast<std::int64_t>(file.columns),
               .is_double = file.is_double()});
  }

 private:
  /// On both sides of each size that the native kernels are compiled for.
  std::vector<std::int64_t> ks() const {
    return suite_.sweep({1, 2, 4, 8, 9, 16, 17, 32, 33, 48, 49, 64, 65, 96, 97, 128, 129, 256});
  }

  std::vector<PointCase> batches() const {
    const PointCase smallest{.clouds = clouds_, .points = 1024, .queries = 1024};
    if (suite_.is_quick && suite_.device.is_host) return {smallest};
    return {smallest,
            {.clouds = 32, .points = 4096, .queries = 1024},
            {.clouds = 16, .points = 16384, .queries = 4096},
            {.points = 100'000, .queries = 10'000},
            {.points = million, .queries = 16},
            {.points = million, .queries = million}};
  }

  void add_matches() const {
    const auto add = [&](const char* call, const PointCase& c) {
      add_row("matches", io::concat(call, ", ", shape_name(c), ", ", c.k, " each"), c);
    };
    add("radius search", with_ball({.points = medium_}, Task::radius_search));
    add("count", with_ball({.points = large_}, Task::count, 50));
    const PointCase all{.task = Task::count, .points = medium_, .radius = 2};
    add_row("matches", io::concat("count, ", shape_name(all), ", all points each"), all);
    add("callback", with_ball({.points = large_}, Task::callback, 50));
    add("periodic callback",
        with_ball({.points = large_, .is_periodic = true}, Task::callback, 50));
    add("view", with_ball({.points = medium_}, Task::view, 50));
  }

  void add_wide() const {
    const std::int64_t points = suite_.size(2000, 100'000, million);
    const auto add = [&](const std::string& row, PointCase c) {
      c.points = points;
      add_row("wide", row, c);
    };
    for (const int dimensions : {4, 6, 8, 12, 16})
      add(io::concat(dimensions, "D"), {.dimensions = dimensions});
    add("4D, double", {.dimensions = 4, .is_double = true});
    add("8D, double", {.dimensions = 8, .is_double = true});
    add("16D of intrinsic dimension 3", {.distribution = Distribution::curved, .dimensions = 16});
    add("8D with unequal axes", {.distribution = Distribution::unequal, .dimensions = 8});
    add("L1", {.norm = Norm::l1});
    add("Linf", {.norm = Norm::linf});
    add("L1, double", {.norm = Norm::l1, .is_double = true});
  }

  void add_hard() const {
    const std::int64_t points = suite_.size(2000, 100'000, million);
    for (const int k : {65, 128, 1024})
      add_row("hard", io::concat("k=", k), {.points = points, .k = k});
    const std::int64_t some = points / 5;
    add_row("hard", "a sphere from its center",
            {.distribution = Distribution::surface,
             .query_distribution = Distribution::center,
             .points = some,
             .queries = some,
             .k = 8});
    add_row("hard", "a tilted plane from 100 widths",
            {.distribution = Distribution::tilted,
             .query_distribution = Distribution::above_tilted,
             .points = some,
             .queries = some,
             .k = 8});
    add_row("hard", "farthest points",
            {.task = Task::sample, .points = 10 * points, .k = suite_.size(600, 16384, 16384)});
    add_row("features", "d=64, clouds far apart",
            {.distribution = Distribution::apart,
             .clouds = clouds_,
             .points = 1024,
             .dimensions = 64,
             .k = 20});
  }

  void add_knn(const std::string& table, const PointCase& variant) const {
    const auto add = [&](const char* data, PointCase c) {
      c.is_double = variant.is_double;
      c.is_periodic = variant.is_periodic;
      const std::string row = io::concat(data, ", ", shape_name(c), ", k=", c.k);
      add_row(table, row, c);
#if defined(PLESIO_HAVE_NANOFLANN)
      if (table == "knn" && c.points <= medium_) {
        suite_.add(table, row, "nanoflann", needed_bytes(c),
                   [c](const Timer& timer) { return measure_nanoflann(c, timer); });
      }
#endif
    };
    add("uniform", {.points = medium_ / 10, .queries = medium_ / 100});
    add("uniform", {.points = medium_});
    add("uniform", {.points = large_});
    add("uniform", {.points = large_, .queries = large_});
    add("uniform", {.points = large_, .queries = large_, .k = 1});
    add("clustered", {.distribution = Distribution::clustered, .points = large_});
    if (!variant.is_periodic) {
      add("surface", {.distribution = Distribution::surface, .points = large_});
    }
    add("uniform", {.points = medium_, .k = 64});
    if (suite_.device.is_host && table == "knn") {
      add("clustered", {.distribution = Distribution::clustered, .points = medium_});
      add("uniform", {.points = medium_, .queries = medium_, .k = 1});
    }
  }

  void add(const std::string& table, const std::string& row, const std::string& column,
           const PointCase& c) const {
    suite_.add(table, row, column, needed_bytes(c),
               [c](const Timer& timer) { return measure(c, timer); });
  }

  void add_row(const std::string& table, const std::string& row, PointCase c) const {
    for (const Backend backend : suite_.backends()) {
      c.backend = backend;
      add(table, row, to_string(backend), c);
    }
  }

  void add_sweep(const char* search, const char* axis, std::int64_t PointCase::*swept,
                 const std::vector<std::int64_t>& values, const PointCase& fixed) const {
    for (const Backend backend : suite_.backends()) {
      for (const std::int64_t value : values) {
        PointCase c = fixed;
        c.*swept = value;
        c.backend = backend;
        add_choices(sweep_name(search, axis, backend), count_name(value), c);
      }
    }
  }

  /// A small and a large self-search, and few uniform queries among many points. A ball keeps the
  /// radius that it has among uniform points.
  void add_distributions(const char* search, PointCase c) const {
    std::vector<std::pair<std::int64_t, std::int64_t>> shapes = {{medium_, PointCase::self}};
    if (!suite_.is_quick) shapes.insert(shapes.end(), {{10'000, PointCase::self}, {medium_, 1000}});
    for (const Backend backend : suite_.backends()) {
      c.backend = backend;
      for (const auto& shape : shapes) {
        std::tie(c.points, c.queries) = shape;
        for (const auto& [name, distribution] : distributions) {
          c.distribution = distribution;
          add_choices(sweep_name(search, "distribution", backend), name + (", " + shape_name(c)),
                      c);
        }
      }
    }
  }

  void add_choices(const std::string& table, const std::string& row, PointCase c) const {
    if (c.task == Task::ball_query) c = with_ball(c);
    for (const auto& [method, launch] : choices(c)) {
      c.method = method;
      c.launch = launch;
      add(table, row, short_name(method, launch), c);
    }
  }

  /// The automatic choice, then all that can be forced, but for those that would take too long.
  std::vector<std::pair<Method, Launch>> choices(const PointCase& c) const {
    const bool has_threads = c.backend != Backend::native || (c.dimensions <= 3 && c.k <= 64);
    const auto most_values = static_cast<double>(suite_.size(10, 4000, 40'000) * million);
    std::vector<std::pair<Method, Launch>> all = {{Method::automatic, Launch::automatic}};
    if (c.query_count() > 10 * million) return all;
    if (c.dimensions <= 16) {
      all.emplace_back(Method::tree, Launch::thread_per_query);
      all.emplace_back(Method::tree, Launch::warp_per_query);
    }
    if (c.dimensions > 3 && c.task == Task::knn && pair_count(c) <= 10 * most_values)
      all.emplace_back(Method::gemm, Launch::automatic);
    if (pair_count(c) * static_cast<double>(c.dimensions) <= most_values) {
      if (has_threads) all.emplace_back(Method::brute_force, Launch::thread_per_query);
      all.emplace_back(Method::brute_force, Launch::warp_per_query);
      all.emplace_back(Method::brute_force, Launch::split_points);
    }
    return all;
  }

  const Suite& suite_;
  const std::int64_t medium_ = suite_.size(3000, million, million);
  const std::int64_t large_ = suite_.size(10'000, 10 * million, 10 * million);
  const std::int64_t clouds_ = suite_.size(2, 32, 32);
};

}  // namespace

std::string short_name(Method method, Launch launch) {
  const auto first_word = [](const std::string& name) { return name.substr(0, name.find('_')); };
  if (method == Method::automatic || method == Method::gemm) return to_string(method);
  return first_word(to_string(method)) + "-" + first_word(to_string(launch));
}

void add_point_cases(const Suite& suite) {
  PointCases(suite).add_tables();
  PointCases(suite).add_sweeps();
}

void add_file_cases(const Suite& suite, const io::PointTable& file) {
  PointCases(suite).add_file(file);
}

}  // namespace plesio::perf
