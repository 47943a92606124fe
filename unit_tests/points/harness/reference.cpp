#include "points/harness/reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "points/harness/distance.hpp"
#include "points/harness/images.hpp"

namespace plesio::test {
namespace {

double radius_of(const Question& question, int64_t query) {
  if (question.radii.empty()) return question.radius;
  const double radius = question.radii[query];
  return question.radii_precision == Precision::float32 ? static_cast<float>(radius) : radius;
}

std::optional<int64_t> cloud_of(const Rows& rows, int64_t row) {
  for (int64_t cloud = 0; cloud < rows.clouds; ++cloud) {
    const Span span = rows.cloud(cloud);
    if (span.begin <= row && row < span.end) return cloud;
  }
  return std::nullopt;
}

/// In index order, with all images up to `farthest` away. A coordinate that is not finite makes
/// every distance NaN or infinite.
template <class Scalar>
std::vector<Neighbor> within_radius(const Problem& problem, const Question& question, int64_t query,
                                    double farthest) {
  const Rows& queries = problem.query_rows();
  const std::optional<int64_t> cloud = cloud_of(queries, query);
  const auto radius = static_cast<Scalar>(radius_of(question, query));
  if (!cloud || !(radius >= 0)) return {};

  const int dimensions = queries.dimensions;
  const Scalar limit = question.norm != Norm::l2 || question.is_squared ? radius : radius * radius;
  const Span points = problem.points.cloud(*cloud);
  const int64_t excluded = question.exclude_self ? query - queries.cloud(*cloud).begin : -1;
  std::vector<Neighbor> inside;
  const auto offer = [&](Scalar distance, int32_t i, const std::array<int32_t, 3>& shift) {
    const bool is_inside = question.strict ? distance < limit : distance <= limit;
    const bool is_excluded = i == excluded && shift == std::array<int32_t, 3>{};
    if (is_inside && std::isfinite(distance) && !is_excluded)
      inside.push_back({distance, i, shift});
  };
  const Images<Scalar> images(problem.cell, problem.unskew, dimensions, question.norm);
  const double* from = &queries.values[query * dimensions];
  for (int32_t i = 0; i < points.end - points.begin; ++i) {
    const double* to = &problem.points.values[(points.begin + i) * dimensions];
    if (problem.cell.is_periodic()) {
      const auto before = std::ssize(inside);
      images.each_within(
          from, to, std::min<double>(question.is_squared ? std::sqrt(radius) : radius, farthest),
          [&](Scalar distance, const auto& shift) { offer(distance, i, shift); });
      std::ranges::sort(inside.begin() + before, inside.end(), {}, &Neighbor::shift);
    } else {
      offer(distance_of<Scalar>(from, to, dimensions, question.norm, problem.box), i, {});
    }
  }
  return inside;
}

/// Images never end, so a search for the nearest widens until it surely has them.
std::vector<Neighbor> candidates_of(const Problem& problem, const Question& question,
                                    int64_t query) {
  const auto within =
      problem.precision == Precision::float32 ? within_radius<float> : within_radius<double>;
  if (!problem.cell.is_periodic() || question.kind != Kind::knn)
    return within(problem, question, query, infinity);
  for (double farthest = 0.5;; farthest *= 1.5) {
    std::vector<Neighbor> inside = within(problem, question, query, farthest);
    const double key = question.norm == Norm::l2 ? farthest * farthest : farthest;
    const int64_t sure =
        std::ranges::count_if(inside, [&](const Neighbor& n) { return n.squared_distance < key; });
    if (sure >= question.k || inside.empty() ||
        (question.is_squared ? farthest * farthest : farthest) > radius_of(question, query))
      return inside;
  }
}

std::vector<Neighbor> neighbors_of(const Problem& problem, const Question& question,
                                   int64_t query) {
  std::vector<Neighbor> inside = candidates_of(problem, question, query);
  if (question.kind == Kind::radius_search) return inside;
  const auto end = inside.begin() + std::min(question.k, std::ssize(inside));
  if (question.kind == Kind::knn || question.keep == Keep::nearest) {
    std::partial_sort(inside.begin(), end, inside.end());
  }
  return {inside.begin(), end};
}

template <class Scalar>
std::vector<int32_t> picks_of(const Rows& points, Span cloud, int64_t wanted, int64_t start) {
  const auto at = [&](int64_t i) { return &points.values[(cloud.begin + i) * points.dimensions]; };
  std::vector<int32_t> finite;
  for (int32_t i = 0; i < cloud.end - cloud.begin; ++i) {
    const auto is_finite = [](double x) { return std::isfinite(static_cast<Scalar>(x)); };
    if (std::all_of(at(i), at(i) + points.dimensions, is_finite)) finite.push_back(i);
  }
  std::vector<int32_t> picks;
  std::vector<Scalar> nearest(finite.size(), std::numeric_limits<Scalar>::infinity());
  while (std::ssize(picks) < std::min(wanted, std::ssize(finite))) {
    const bool takes_start = picks.empty() && std::ranges::binary_search(finite, start);
    picks.push_back(takes_start ? static_cast<int32_t>(start)
                                : finite[std::ranges::max_element(nearest) - nearest.begin()]);
    for (std::size_t i = 0; i < finite.size(); ++i) {
      nearest[i] = std::min(nearest[i], distance_of<Scalar>(at(finite[i]), at(picks.back()),
                                                            points.dimensions, Norm::l2));
    }
  }
  return picks;
}

}  // namespace

Answer brute_force(const Problem& problem, const Sampling& sampling) {
  const auto pick = problem.precision == Precision::float32 ? picks_of<float> : picks_of<double>;
  Answer answer;
  for (int64_t c = 0; c < problem.points.clouds; ++c) {
    std::vector<int32_t> picks = pick(problem.points, problem.points.cloud(c),
                                      sampling.counts.empty() ? sampling.count : sampling.counts[c],
                                      sampling.starts.empty() ? 0 : sampling.starts[c]);
    answer.counts.push_back(static_cast<int32_t>(picks.size()));
    picks.resize(sampling.count, -1);
    answer.indices.insert(answer.indices.end(), picks.begin(), picks.end());
  }
  return answer;
}

std::vector<Expected> brute_force(const Problem& problem, const Question& question,
                                  int64_t most_queries) {
  const int64_t queries = problem.query_rows().size();
  const int64_t sample = std::min(queries, most_queries);
  std::vector<Expected> expected;
  for (int64_t i = 0; i < sample; ++i) {
    const int64_t query = i * (queries - 1) / std::max<int64_t>(sample - 1, 1);
    expected.push_back({query, neighbors_of(problem, question, query)});
  }
  return expected;
}

double radius_holding(const Problem& problem, int64_t count, Norm norm) {
  std::vector<double> farthest;
  for (const Expected& row : brute_force(problem, {.k = count, .norm = norm}, 7)) {
    if (!row.neighbors.empty()) farthest.push_back(row.neighbors.back().squared_distance);
  }
  if (farthest.empty()) return 1;
  std::ranges::sort(farthest);
  const double key = farthest[farthest.size() / 2];
  return norm == Norm::l2 ? std::sqrt(key) : key;
}

}  // namespace plesio::test
