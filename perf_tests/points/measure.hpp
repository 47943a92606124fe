// Times one case with a warm workspace and reused results, then checks what the last call wrote.
#pragma once

#include <cstdint>

#include <plesio/plesio.hpp>

#include "points/problem.hpp"

namespace plesio::perf {

template <class Scalar>
class Measurer {
 public:
  Measurer(const Case& c, Backend backend) : case_(c), backend_(backend), problem_(c) {}

  Measurement measure() {
    if (case_.task == Task::build) return time_build();
    if (case_.task == Task::radius_search) {
      return time_search<Matches<Scalar>>(first_cloud(problem_.points),
                                          first_cloud(problem_.queries));
    }
    if (case_.clouds == 1) {
      return time_search<Neighbors<Scalar>>(first_cloud(problem_.points),
                                            first_cloud(problem_.queries));
    }
    return time_search<BatchedNeighbors<Scalar>>(problem_.points, problem_.queries);
  }

 private:
  Measurement time_build() {
    const auto points = first_cloud(problem_.points);
    const PointIndexOptions options{.backend = backend_, .workspace = &workspace_};
    const double milliseconds = time_call(exec_, [&] { index_.rebuild(exec_, points, options); });
    check_sample(problem_, answer_of(index_.knn(exec_, self, case_.k)));
    return {
        .milliseconds = milliseconds,
        .counters = {{"B", per_item(workspace_.bytes())}, {"B kept", per_item(index_.bytes())}}};
  }

  template <class Results, class Points>
  Measurement time_search(const Points& points, const Points& queries) {
    Results results;
    const auto call = [&] {
      if (case_.is_self()) {
        search(points, self, results);
      } else {
        search(points, queries, results);
      }
    };
    call();
    Kokkos::deep_copy(exec_, results.indices, -1);  // Only timed calls can now pass the check.
    const double milliseconds = time_call(exec_, call);
    check_sample(problem_, answer_of(results));
    return {
        .milliseconds = milliseconds,
        .label = case_.method == Method::automatic ? short_name(plan_.method, plan_.launch) : "",
        .counters = {{"B", per_item(workspace_.bytes())}}};
  }

  template <class Points, class Queries, class Results>
  void search(const Points& points, const Queries& queries, Results& results) {
    if constexpr (!detail::NeighborResults<Results>) {
      radius_search(exec_, points, queries, case_.radius, results, options<RadiusSearchOptions>());
    } else if (case_.is_periodic) {
      index_.rebuild(exec_, points, Cell::orthorhombic(1, 1, 1),
                     {.backend = backend_, .workspace = &workspace_});
      index_.knn(exec_, queries, case_.k, results, options<KnnOptions>());
    } else if (case_.task == Task::knn) {
      knn(exec_, points, queries, case_.k, results, options<KnnOptions>());
    } else {
      ball_query(exec_, points, queries, case_.radius, case_.k, results,
                 options<BallQueryOptions>());
    }
  }

  template <class Options>
  Options options() {
    Options chosen;
    chosen.backend = backend_;
    chosen.method = case_.method;
    chosen.launch = case_.launch;
    chosen.workspace = &workspace_;
    chosen.plan = &plan_;
    return chosen;
  }

  template <class Results>
  static Answer<Scalar> answer_of(const Results& results) {
    Answer<Scalar> answer{.indices = results.indices.data()};
    if constexpr (detail::NeighborResults<Results>) {
      answer.squared_distances = results.squared_distances.data();
      answer.counts = results.counts.data();
    } else {
      answer.offsets = results.offsets.data();
    }
    return answer;
  }

  /// Bytes per point or query. Points that query themselves count once.
  double per_item(std::size_t bytes) const {
    const std::int64_t items = case_.clouds * (case_.points + case_.queries);
    return static_cast<double>(bytes) / static_cast<double>(items);
  }

  Case case_;
  Backend backend_;
  Space exec_;
  Problem<Scalar> problem_;
  Workspace workspace_;
  PointIndex<Scalar> index_;
  Plan plan_;
};

inline Measurement measure(const Case& c, Backend backend) {
  return c.is_double ? Measurer<double>(c, backend).measure()
                     : Measurer<float>(c, backend).measure();
}

}  // namespace plesio::perf
