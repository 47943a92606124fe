#include "clusters/harness/study.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "points/harness/clouds.hpp"
#include "points/harness/distance.hpp"
#include "points/harness/skew.hpp"

namespace plesio::test::clusters {
namespace {

/// Draws most points towards a few of them, so that densities differ.
void gather(Rows& rows, Random& random) {
  const int64_t centers = 1 + random.below(6);
  for (int64_t row = centers; row < rows.size(); ++row) {
    const int64_t center = random.below(centers);
    const double share = random.one_in(5) ? 1 : std::exp2(-2 - center % 3);
    for (int c = 0; c < rows.dimensions; ++c)
      rows.at(row, c) = rows.at(center, c) + share * (rows.at(row, c) - rows.at(center, c));
  }
}

/// Puts most points onto a few of them.
void stack(Rows& rows, Random& random) {
  const int64_t centers = 1 + random.below(4);
  for (int64_t row = centers; row < rows.size(); ++row) {
    const int64_t center = random.one_in(6) ? row : random.below(centers);
    for (int c = 0; c < rows.dimensions; ++c) rows.at(row, c) = rows.at(center, c);
  }
}

void put_in_cell(Problem& problem, double side, Random& random) {
  problem.cell = random_cell(random, problem.points.dimensions, side);
  unwrap(problem.points, problem.cell, random.pick({0, 0, 1, 20}), random);
  if (problem.queries) unwrap(*problem.queries, problem.cell, random.pick({0, 0, 20}), random);
  if (random.one_in(4)) skew(problem, 30, random);
}

/// The squared distance from some point to one of its nearer neighbors, in open space.
double some_squared_distance(const Problem& problem, Random& random) {
  const Rows& rows = problem.points;
  std::vector<double> keys;
  const int64_t from = random.below(std::max<int64_t>(rows.size(), 1));
  for (int64_t to = 0; to < rows.size(); ++to) {
    const double* a = &rows.values[from * rows.dimensions];
    const double* b = &rows.values[to * rows.dimensions];
    const double key = problem.precision == Precision::float32
                           ? distance_of<float>(a, b, rows.dimensions, Norm::l2)
                           : distance_of<double>(a, b, rows.dimensions, Norm::l2);
    if (std::isfinite(key)) keys.push_back(key);
  }
  if (keys.empty()) return 1;
  std::ranges::sort(keys);
  return keys[std::min(random.pick({0, 1, 1, 2, 3, 5, 12, 50, 400}) + size_t{0}, keys.size() - 1)];
}

}  // namespace

Study random_study(int seed, int64_t most_points) {
  Random random(seed);
  const bool has_cell = random.one_in(3);
  const bool has_box = !has_cell && random.one_in(5);
  const int dimensions =
      has_cell ? random.pick({1, 2, 3, 3}) : random.pick({1, 2, 3, 3, 3, 4, 7, 16});
  const Shape shape = has_cell || has_box || random.one_in(2)
                          ? random.pick({Shape::uniform, Shape::uniform, Shape::lattice,
                                         Shape::identical, Shape::non_finite})
                          : random.pick(all_shapes);
  Generator make(shape, random.pick({Precision::float32, Precision::float64}), dimensions,
                 random.bits());
  const int64_t count =
      random.one_in(has_cell ? 25 : 8) ? most_points : random.pick({0, 1, 2, 31, 33, 64, 100, 200});
  Study study{make.self_problem(std::min(count, most_points))};
  Problem& problem = study.problem;
  if (shape == Shape::uniform && !random.one_in(3)) gather(problem.points, random);
  if (shape == Shape::uniform && random.one_in(4)) stack(problem.points, random);
  problem.queries = make.cloud(random.pick({0, 1, 40, 90}));

  study.is_squared = random.one_in(2);
  const auto some_distance = [&] {
    const double key =
        some_squared_distance(problem, random) * (has_cell ? random.pick({1, 2}) : 1);
    const double kept = has_cell ? std::min(key, shape == Shape::lattice ? 16.0 : 1.0) : key;
    return study.is_squared ? kept : std::sqrt(kept);
  };
  study.radius = some_distance();
  study.edges = {some_distance(), some_distance(), some_distance()};
  const double last = std::ranges::max(study.edges);
  for (int bins = random.pick({0, 0, 0, 40, 20000}), b = 0; b < bins; ++b)
    study.edges.push_back(last / bins * b);
  std::ranges::sort(study.edges);
  study.edges.erase(std::unique(study.edges.begin(), study.edges.end()), study.edges.end());
  if (study.edges.size() == 1) study.edges.push_back(study.edges[0] + (last < 1 ? 0.25 : last));
  study.min_points = random.pick({1, 2, 3, 4, 10, 40});
  study.min_cluster_size = random.pick({2, 3, 5, 15});

  const double side = shape == Shape::lattice ? 4 : 1;
  if (has_cell) put_in_cell(problem, side, random);
  for (int c = 0; has_box && c < dimensions; ++c)
    problem.box.lengths.push_back(side * random.pick({1.0, 1.0, 0.7, infinity}));
  return study;
}

void add_groups(Findings& findings, const std::string& call, const std::vector<int32_t>& groups) {
  std::vector<double>& labels = findings[call + " labels"];
  std::vector<double>& sizes = findings[call + " sizes"];
  std::vector<double>& firsts = findings[call + " first points"];
  std::map<int32_t, size_t> seen;
  for (const int32_t group : groups) {
    labels.push_back(-1);
    if (group < 0) continue;
    const auto [place, is_new] = seen.emplace(group, seen.size());
    if (is_new) {
      sizes.push_back(0);
      firsts.push_back(static_cast<double>(labels.size() - 1));
    }
    ++sizes[place->second];
    labels.back() = static_cast<double>(place->second);
  }
}

std::string first_difference(const Findings& found, const Findings& expected) {
  std::ostringstream text;
  text.precision(17);
  for (const auto& [name, wanted] : expected) {
    const std::vector<double>& given = found.at(name);
    const auto [here, there] = std::ranges::mismatch(given, wanted);
    if (given.size() != wanted.size()) {
      text << name << ": " << given.size() << " values in place of " << wanted.size();
    } else if (here != given.end()) {
      text << name << '[' << here - given.begin() << "] is " << *here << ", not " << *there;
    }
    if (text.tellp() != 0) break;
  }
  return text.str();
}

}  // namespace plesio::test::clusters
