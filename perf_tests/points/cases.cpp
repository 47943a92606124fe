#include "points/cases.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace plesio::perf {
namespace {

using Cases = std::vector<NamedCase>;

constexpr std::int64_t million = 1'000'000;
constexpr std::int64_t ten_million = 10'000'000;

constexpr std::array<Case, 6> batches{{
    {.clouds = 32, .points = 1024, .queries = 1024},
    {.clouds = 32, .points = 4096, .queries = 1024},
    {.clouds = 16, .points = 16384, .queries = 4096},
    {.points = 100'000, .queries = 10'000},
    {.points = million, .queries = 16},
    {.points = million, .queries = million},
}};

/// Powers of ten from 10⁴ up are written as "1e4".
std::string count_name(std::int64_t count) {
  const std::string digits = std::to_string(count);
  const bool is_round = digits.size() > 4 && digits.find_last_not_of('0') == 0;
  return is_round ? digits.substr(0, 1) + "e" + std::to_string(digits.size() - 1) : digits;
}

/// [clouds x] points [x queries]
std::string shape_name(const Case& c) {
  std::string name = c.clouds > 1 ? count_name(c.clouds) + "x" : "";
  name += count_name(c.points);
  return c.is_self() ? name : name + "x" + count_name(c.queries);
}

/// The same uniform points under a ball that holds 32 of them on average, away from the faces.
Case with_ball(Case c, Task task = Task::ball_query) {
  c.task = task;
  c.k = 32;
  c.radius = std::cbrt(32 / (static_cast<double>(c.points) * 4 / 3 * std::numbers::pi));
  return c;
}

void add(Cases& cases, const std::string& prefix, const Case& c, const std::string& suffix = "") {
  cases.push_back({prefix + shape_name(c) + suffix, c});
}

void add_knn(Cases& cases, const std::string& group, const Case& variant = {}) {
  const auto add_row = [&](const std::string& data, Case c) {
    c.is_double = variant.is_double;
    c.is_periodic = variant.is_periodic;
    add(cases, group + "/" + data + "_", c, "_k" + std::to_string(c.k));
  };
  add_row("uniform", {.points = 100'000, .queries = 10'000});
  add_row("uniform", {.points = million});
  add_row("uniform", {.points = ten_million});
  add_row("uniform", {.points = ten_million, .queries = ten_million});
  add_row("uniform", {.points = ten_million, .queries = ten_million, .k = 1});
  add_row("clustered", {.distribution = Distribution::clustered, .points = ten_million});
  if (!variant.is_periodic)
    add_row("surface", {.distribution = Distribution::surface, .points = ten_million});
  add_row("uniform", {.points = million, .k = 64});
}

void add_degenerate(Cases& cases, std::int64_t points) {
  add(cases, "degenerate/identical_", {.distribution = Distribution::identical, .points = points});
  add(cases, "degenerate/line_", {.distribution = Distribution::line, .points = points});
  add(cases, "degenerate/plane_", {.distribution = Distribution::plane, .points = points});
  add(cases, "degenerate/outlier_", {.distribution = Distribution::outlier, .points = points});
}

void add_other_searches(Cases& cases) {
  add(cases, "other/distant_queries_",
      {.query_distribution = Distribution::distant, .points = million, .queries = million});
  add(cases, "other/large_ball_",
      {.task = Task::ball_query, .points = million, .queries = million, .k = 32, .radius = 0.5});
  add(cases, "other/radius_search_", with_ball({.points = million}, Task::radius_search));
  add(cases, "build/uniform_", {.task = Task::build, .points = million});
}

/// Every method and launch, for setting the thresholds at which the library changes between them.
void add_forced(Cases& cases, const std::string& prefix, Case c) {
  constexpr std::int64_t most_brute_force_pairs = 10'000'000'000;
  constexpr std::array<std::pair<Method, Launch>, 5> choices{{
      {Method::brute_force, Launch::thread_per_query},
      {Method::brute_force, Launch::warp_per_query},
      {Method::brute_force, Launch::split_points},
      {Method::tree, Launch::thread_per_query},
      {Method::tree, Launch::warp_per_query},
  }};
  const std::int64_t pairs = c.clouds * c.points * c.query_count();
  for (const auto& [method, launch] : choices) {
    if (method == Method::brute_force && pairs > most_brute_force_pairs) continue;
    c.method = method;
    c.launch = launch;
    cases.push_back({prefix + shape_name(c) + "_" + short_name(method, launch), c});
  }
}

}  // namespace

std::vector<NamedCase> gpu_cases() {
  Cases cases;
  add_knn(cases, "knn");
  for (const Case& c : batches) add(cases, "batch/knn_", c);
  for (const Case& c : batches) add(cases, "batch/ball_", with_ball(c));
  for (const int dimensions : {64, 128}) {
    add(cases, "features/", {.clouds = 32, .points = 1024, .dimensions = dimensions, .k = 20},
        "_d" + std::to_string(dimensions));
  }
  add_knn(cases, "double", {.is_double = true});
  add_knn(cases, "periodic", {.is_periodic = true});
  add_degenerate(cases, million);
  add_degenerate(cases, ten_million);
  add_other_searches(cases);
  add(cases, "build/uniform_", {.task = Task::build, .points = ten_million});
  for (const Case& c : batches) add_forced(cases, "forced/knn_", c);
  for (const Case& c : batches) add_forced(cases, "forced/ball_", with_ball(c));
  return cases;
}

std::vector<NamedCase> cpu_cases() {
  Cases cases;
  add(cases, "knn/uniform_", {.points = million}, "_k16");
  add(cases, "double/uniform_", {.points = million, .is_double = true}, "_k16");
  add(cases, "periodic/uniform_", {.points = million, .is_periodic = true}, "_k16");
  add_degenerate(cases, million);
  add_other_searches(cases);
  return cases;
}

std::string short_name(Method method, Launch launch) {
  const auto first_word = [](const std::string& name) { return name.substr(0, name.find('_')); };
  return first_word(to_string(method)) + "-" + first_word(to_string(launch));
}

}  // namespace plesio::perf
