// A case's points and queries, and the check of an answer against them.
#pragma once

#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "core/numeric.hpp"
#include "points/cases.hpp"
#include "support/space.hpp"

namespace plesio::perf {

template <class Scalar>
struct Problem {
  explicit Problem(const Case& c)
      : what(c),
        points(draw_clouds<Scalar>(c.distribution, 1, c.clouds, c.points, c.dimensions)),
        queries(c.is_self() ? points
                            : draw_clouds<Scalar>(c.query_distribution, 2, c.clouds, c.queries,
                                                  c.dimensions)) {}

  Case what;
  Clouds<Scalar> points;
  Clouds<Scalar> queries;
};

template <class Scalar>
auto first_cloud(const Clouds<Scalar>& clouds) {
  return Kokkos::subview(clouds, 0, Kokkos::ALL, Kokkos::ALL);
}

/// Rows of k entries with counts, or compressed rows with offsets.
template <class Scalar>
struct Answer {
  const std::int32_t* indices = nullptr;
  const Scalar* squared_distances = nullptr;
  const std::int32_t* counts = nullptr;
  const std::int64_t* offsets = nullptr;
};

/// Brute force for one query, as a sum over the points that needs no sorting. A row is right if its
/// entries are in the ball and in order, and it leaves out no point that comes before its end.
template <class Scalar>
struct RowFaults {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, std::int64_t& faults) const {
    const std::int64_t begin = answer.offsets ? answer.offsets[row] : row * k;
    const std::int64_t count =
        answer.offsets ? answer.offsets[row + 1] - begin : answer.counts[row];
    const bool is_full = !answer.offsets && count == k;
    if (i < count && !is_sound(begin + i, i == 0)) ++faults;

    const bool is_due = in_ball(i) && (!is_full || precedes(i, answer.indices[begin + k - 1]));
    if (is_due && !is_listed(i, begin, begin + count)) ++faults;
  }

  KOKKOS_INLINE_FUNCTION bool is_sound(std::int64_t entry, bool is_first) const {
    const std::int32_t i = answer.indices[entry];
    if (!in_ball(i)) return false;
    if (answer.squared_distances && answer.squared_distances[entry] != distance(i)) return false;
    return is_first || precedes(answer.indices[entry - 1], i);
  }

  KOKKOS_INLINE_FUNCTION bool is_listed(std::int64_t i, std::int64_t begin,
                                        std::int64_t end) const {
    while (begin < end && answer.indices[begin] != i) ++begin;
    return begin < end;
  }

  KOKKOS_INLINE_FUNCTION bool in_ball(std::int64_t i) const {
    return distance(i) <= detail::square(radius);
  }

  KOKKOS_INLINE_FUNCTION bool precedes(std::int64_t a, std::int64_t b) const {
    return by_distance && distance(a) != distance(b) ? distance(a) < distance(b) : a < b;
  }

  /// Squared, and NaN for an index that is out of range.
  KOKKOS_INLINE_FUNCTION Scalar distance(std::int64_t i) const {
    if (i < 0 || i >= point_count) return detail::not_a_number<Scalar>;
    const Scalar* point = points + i * dimensions;
    if (dimensions == 3) {
      return detail::squared_norm(apart(point, 0), apart(point, 1), apart(point, 2));
    }
    Scalar sums[32] = {};
    for (int c = 0; c < dimensions; ++c) sums[c % 32] += detail::square(point[c] - query[c]);
    for (int step = 1; step < 32; step *= 2) {
      for (int c = 0; c < 32; c += 2 * step) sums[c] += sums[c + step];
    }
    return sums[0];
  }

  /// In the periodic cases, only the nearest image of a point can be a neighbor.
  KOKKOS_INLINE_FUNCTION Scalar apart(const Scalar* point, int c) const {
    const Scalar difference = point[c] - query[c];
    return is_periodic ? difference - std::rint(difference) : difference;
  }

  const Scalar* points;
  std::int64_t point_count;
  const Scalar* query;
  int dimensions;
  Scalar radius;
  bool by_distance;
  bool is_periodic;
  std::int64_t k;
  std::int64_t row;
  Answer<Scalar> answer;
};

/// Throws unless 16 rows, spread from the first to the last, are exactly right.
template <class Scalar>
void check_sample(const Problem<Scalar>& problem, const Answer<Scalar>& answer) {
  constexpr std::int64_t samples = 16;
  const Case& c = problem.what;
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    const std::int64_t row = sample * (c.clouds * c.query_count() - 1) / (samples - 1);
    const std::int64_t cloud = row / c.query_count();
    const RowFaults<Scalar> count_faults{
        .points = problem.points.data() + cloud * c.points * c.dimensions,
        .point_count = c.points,
        .query = problem.queries.data() + row * c.dimensions,
        .dimensions = c.dimensions,
        .radius = static_cast<Scalar>(c.radius),
        .by_distance = c.task == Task::knn || c.task == Task::build,
        .is_periodic = c.is_periodic,
        .k = c.k,
        .row = row,
        .answer = answer};
    std::int64_t faults = 0;
    Kokkos::parallel_reduce("perf::check_row", Range(0, c.points), count_faults, faults);
    if (faults > 0) {
      throw std::runtime_error("query " + std::to_string(row) + " differs from brute force");
    }
  }
}

}  // namespace plesio::perf
