// Answers questions through the calls that run a user's code.
#pragma once

#include <algorithm>
#include <numeric>
#include <tuple>
#include <vector>

#include <plesio/point_index.hpp>
#include "points/harness/problem.hpp"
#include "support/views.hpp"

namespace plesio::test {

/// Keeps each query's matches as they come. It has room for those that were counted, and uses no
/// atomics, so it also shows calls that overlap.
template <class Scalar, class MemorySpace>
struct MatchLog {
  explicit MatchLog(const std::vector<int64_t>& counts)
      : MatchLog(offsets_of(counts), counts.size()) {}

  KOKKOS_INLINE_FUNCTION void operator()(const Match<Scalar>& match) const {
    const int64_t place = offsets(match.query) + taken(match.query)++;
    if (place < offsets(match.query + 1)) matches(place) = match;
  }

  std::vector<Match<Scalar>> as_they_came() const {
    const std::vector<int64_t> ends = to_vector(offsets);
    if (offsets_of(to_vector(taken)) != ends)
      throw Error("the callbacks are not as many as were counted");
    return to_vector(matches);
  }

  Answer as_answer(bool with_distances, bool with_shifts) const {
    std::vector<Match<Scalar>> all = as_they_came();
    std::ranges::sort(all, {}, [](const Match<Scalar>& m) {
      return std::tuple(m.query, m.index, m.shift.x, m.shift.y, m.shift.z);
    });
    Answer answer{.offsets = to_vector(offsets)};
    for (const Match<Scalar>& match : all) {
      answer.indices.push_back(match.index);
      if (with_distances) answer.squared_distances.push_back(match.squared_distance);
      if (with_shifts) answer.shifts.push_back(match.shift);
    }
    return answer;
  }

  RowMajor<int64_t*, MemorySpace> offsets;
  RowMajor<int64_t*, MemorySpace> taken;
  RowMajor<Match<Scalar>*, MemorySpace> matches;

 private:
  MatchLog(const std::vector<int64_t>& ends, std::size_t queries)
      : offsets(to_view<int64_t*, MemorySpace>(ends, ends.size())),
        taken(to_view<int64_t*, MemorySpace>(std::vector<int64_t>(queries), queries)),
        matches(blank_view<Match<Scalar>*, MemorySpace>(ends.back())) {}

  static std::vector<int64_t> offsets_of(const std::vector<int64_t>& counts) {
    std::vector<int64_t> ends(counts.size() + 1);
    std::partial_sum(counts.begin(), counts.end(), ends.begin() + 1);
    return ends;
  }
};

/// Each query asks a view, from a thread of its own.
template <class Scalar, class MemorySpace>
struct AskView {
  AskView(const PointIndexView<Scalar>& view, const Rows& queries, const Question& question)
      : view(view),
        points(to_view<Scalar**, MemorySpace>(queries.values, queries.size(), queries.dimensions)),
        clouds(to_view<int32_t*, MemorySpace>(clouds_of(queries), queries.size())),
        radii(to_view<double*, MemorySpace>(radii_of(question, queries.size()), queries.size())),
        is_squared(question.is_squared) {}

  /// `use(point)`, with the type that a view takes for it.
  template <class Use>
  KOKKOS_INLINE_FUNCTION auto with_point(int32_t q, const Use& use) const {
    Kokkos::Array<Scalar, wide_view_dimensions> p = {};
    for (int c = 0; c < points.extent_int(1); ++c) p[c] = points(q, c);
    return points.extent(1) > 3 ? use(p) : use(Vector3<Scalar>{p[0], p[1], p[2]});
  }

  KOKKOS_INLINE_FUNCTION Match<Scalar> nearest_to(int32_t q) const {
    if (clouds(q) < 0) return {-1, -1, detail::infinity<Scalar>, {}};
    return with_point(q,
                      [&](const auto& p) { return view.cloud(clouds(q)).nearest(p, radius(q)); });
  }

  KOKKOS_INLINE_FUNCTION void log_matches_of(int32_t q,
                                             const MatchLog<Scalar, MemorySpace>& log) const {
    if (clouds(q) < 0) return;
    const auto note = [&](Match<Scalar> match) {
      match.query = q;
      log(match);
    };
    with_point(q, [&](const auto& p) { view.cloud(clouds(q)).for_each_match(p, radius(q), note); });
  }

  KOKKOS_INLINE_FUNCTION DeviceRadius radius(int32_t q) const {
    return is_squared ? DeviceRadius(squared(radii(q))) : DeviceRadius(radii(q));
  }

  template <class ExecutionSpace>
  void log_matches(const ExecutionSpace& exec, const MatchLog<Scalar, MemorySpace>& log) const {
    const AskView ask = *this;
    Kokkos::parallel_for(
        "log", Kokkos::RangePolicy<ExecutionSpace>(exec, 0, points.extent_int(0)),
        KOKKOS_LAMBDA(int32_t q) { ask.log_matches_of(q, log); });
  }

  template <class ExecutionSpace>
  Answer nearest(const ExecutionSpace& exec, bool with_distances, bool with_shifts) const {
    const AskView ask = *this;
    const auto found = blank_view<Match<Scalar>*, MemorySpace>(points.extent(0));
    Kokkos::parallel_for(
        "nearest", Kokkos::RangePolicy<ExecutionSpace>(exec, 0, points.extent_int(0)),
        KOKKOS_LAMBDA(int32_t q) { found(q) = ask.nearest_to(q); });
    Answer answer;
    for (const Match<Scalar>& match : to_vector(found)) {
      answer.indices.push_back(match.index);
      answer.counts.push_back(match.index < 0 ? 0 : 1);
      if (with_distances) answer.squared_distances.push_back(match.squared_distance);
      if (with_shifts) answer.shifts.push_back(match.shift);
    }
    return answer;
  }

  /// -1 for a row of padding.
  static std::vector<int32_t> clouds_of(const Rows& queries) {
    std::vector<int32_t> all(queries.size(), -1);
    for (int32_t c = 0; c < queries.clouds; ++c) {
      std::fill(all.begin() + queries.cloud(c).begin, all.begin() + queries.cloud(c).end, c);
    }
    return all;
  }

  static std::vector<double> radii_of(const Question& question, int64_t queries) {
    std::vector<double> all =
        question.radii.empty() ? std::vector(queries, question.radius) : question.radii;
    if (question.radii.empty() || question.radii_precision == Precision::float64) return all;
    for (double& radius : all) radius = static_cast<float>(radius);
    return all;
  }

  PointIndexView<Scalar> view;
  RowMajor<Scalar**, MemorySpace> points;
  RowMajor<int32_t*, MemorySpace> clouds;
  RowMajor<double*, MemorySpace> radii;
  bool is_squared;
};

}  // namespace plesio::test
