#include "points/harness/runner.hpp"

#include <map>
#include <tuple>
#include <utility>

#include <plesio/plesio.hpp>
#include "points/harness/callbacks.hpp"
#include "points/harness/lockstep.hpp"
#include "points/harness/results.hpp"
#include "runtime/access.hpp"

namespace plesio::test {
namespace {

template <class Scalar, class MemorySpace>
class PlacedRows {
 public:
  explicit PlacedRows(const Rows& rows)
      : rows_(rows),
        values_(to_points<Scalar, MemorySpace>(rows)),
        narrow_(to_view<int32_t*, MemorySpace>(rows.bounds, rows.bounds.size())),
        wide_(to_view<int64_t*, MemorySpace>(rows.bounds, rows.bounds.size())) {}

  /// Calls `use` with the rows as a caller would pass them.
  template <class Use>
  void pass(const Use& use) const {
    const RowMajor<Scalar***, MemorySpace> stacked(values_.data(), rows_.clouds, rows_.capacity(),
                                                   rows_.dimensions);
    const int64_t largest = rows_.largest_cloud;
    switch (rows_.packing) {
      case Packing::single: return use(values_);
      case Packing::stacked: return use(stacked);
      case Packing::lengths:
        return use(rows_.wide_bounds ? batch(stacked, wide_) : batch(stacked, narrow_));
      case Packing::offsets:
        return use(rows_.wide_bounds ? packed(values_, wide_, largest)
                                     : packed(values_, narrow_, largest));
    }
  }

 private:
  Rows rows_;
  RowMajor<Scalar**, MemorySpace> values_;
  RowMajor<int32_t*, MemorySpace> narrow_;
  RowMajor<int64_t*, MemorySpace> wide_;
};

template <class ExecutionSpace, class Scalar>
class KokkosRunner final : public Runner {
  using MemorySpace = typename ExecutionSpace::memory_space;
  using Index = PointIndex<Scalar, MemorySpace>;

 public:
  explicit KokkosRunner(const Problem& problem)
      : points_(problem.points),
        cloud_count_(problem.points.clouds),
        query_count_(problem.query_rows().size()),
        cell_(problem.cell),
        box_(problem.box),
        query_rows_(problem.query_rows()) {
    if (problem.queries) queries_.emplace(*problem.queries);
    rows_.status = to_view<int32_t, MemorySpace>(std::vector<int32_t>(1));
  }

  Answer answer(const Question& question, const Path& path) override {
    prepare(question);
    std::optional<Answer> by_user_code;
    const auto search = [&](const auto& queries) {
      if (path.via == Via::lockstep) return ask_in_lockstep(queries, question, path);
      if (path.via != Via::search)
        return void(by_user_code = ask_user_code(queries, question, path));
      if (path.index) return ask_index(index_for(path), queries, question, path);
      points_.pass([&](const auto& points) { ask(points, queries, question, path); });
    };
    queries_ ? queries_->pass(search) : search(self);

    if (by_user_code) return *by_user_code;
    if (question.kind == Kind::radius_search) return to_answer(matches_);
    Neighbors<Scalar, MemorySpace> written = rows_;
    if (!question.with_distances) written.squared_distances = {};
    return to_answer(written);
  }

  Answer sample(const Sampling& sampling, const Path& path) override {
    const auto counts = to_view<int32_t*, MemorySpace>(sampling.counts, sampling.counts.size());
    const auto starts = to_view<int64_t*, MemorySpace>(sampling.starts, sampling.starts.size());
    SamplingOptions options{.backend = path.backend,
                            .method = path.method,
                            .workspace = path.has_workspace ? workspace_ : nullptr};
    if (!sampling.counts.empty()) options.counts = counts;
    if (!sampling.starts.empty()) options.starts = starts;

    const auto indices = blank_view<int32_t**, MemorySpace>(cloud_count_, sampling.count);
    const auto found = blank_view<int32_t*, MemorySpace>(cloud_count_);
    spoil(indices, found);
    points_.pass([&](const auto& points) {
      farthest_points(exec_, points, sampling.count, SampleViews{indices, found, rows_.status},
                      options);
    });
    return {.indices = to_vector(indices), .counts = to_vector(found)};
  }

  void check_status() override {
    plesio::check_status(exec_, rows_.status);
    plesio::check_status(exec_, matches_.status);
  }

  Plan plan() const override { return plan_; }

  std::size_t workspace_bytes() const override { return workspace_->bytes(); }

  std::size_t index_bytes() const override {
    std::size_t bytes = 0;
    for (const auto& entry : indices_) bytes += entry.second.bytes();
    return bytes;
  }

 private:
  void prepare(const Question& question) {
    plan_ = {};
    radius_ = question.radius;
    if (!question.radii.empty()) {
      radius_ = question.radii_precision == Precision::float32
                    ? place(question.radii, narrow_radii_)
                    : place(question.radii, wide_radii_);
    }
    detail::Access::is_squared(radius_) = question.is_squared;
    if (question.kind == Kind::radius_search) {
      return spoil(matches_.offsets, matches_.indices, matches_.squared_distances);
    }
    const auto k = static_cast<std::size_t>(question.k);
    if (rows_.counts.extent(0) != query_count_ || rows_.indices.extent(1) != k) {
      rows_.indices = blank_view<int32_t**, MemorySpace>(query_count_, k);
      rows_.squared_distances = blank_view<Scalar**, MemorySpace>(query_count_, k);
      rows_.counts = blank_view<int32_t*, MemorySpace>(query_count_);
      if (cell_.is_periodic()) rows_.shifts = blank_view<Shift**, MemorySpace>(query_count_, k);
    }
    spoil(rows_.indices, rows_.squared_distances, rows_.counts);
    views_ =
        NeighborViews{.indices = rows_.indices, .counts = rows_.counts, .status = rows_.status};
    if (question.with_distances) views_.squared_distances = rows_.squared_distances;
    if (!cell_.is_periodic()) return;
    spoil(rows_.shifts);
    views_.shifts = rows_.shifts;
  }

  template <class View>
  static Radius place(const std::vector<double>& radii, View& view) {
    if (view.size() != radii.size())
      view = blank_view<typename View::data_type, MemorySpace>(radii.size());
    assign(view, radii);
    return view;
  }

  const Index& index_for(const Path& path) {
    PointIndexOptions options = *path.index;
    const std::tuple key(options.backend, options.method, path.has_workspace);
    if (!indices_.contains(key)) {
      options.workspace = path.has_workspace ? workspace_ : nullptr;
      points_.pass([&](const auto& points) {
        indices_.emplace(key, box_.lengths.empty() ? Index(exec_, points, cell_, options)
                                                   : Index(exec_, points, box_, options));
      });
    }
    return indices_.at(key);
  }

  KnnOptions knn_options(const Question& question, const Path& path) {
    const KnnOptions options{.exclude_self = question.exclude_self,
                             .max_radius = radius_,
                             .norm = question.norm,
                             .plan = &plan_};
    return on(path, options, workspace_);
  }

  BallQueryOptions ball_options(const Question& question, const Path& path) {
    const BallQueryOptions options{.exclude_self = question.exclude_self,
                                   .keep = question.keep,
                                   .strict = question.strict,
                                   .padding = question.padding,
                                   .norm = question.norm,
                                   .plan = &plan_};
    return on(path, options, workspace_);
  }

  RadiusSearchOptions radius_options(const Question& question, const Path& path) {
    const RadiusSearchOptions options{.exclude_self = question.exclude_self,
                                      .strict = question.strict,
                                      .with_distances = question.with_distances,
                                      .norm = question.norm,
                                      .plan = &plan_};
    return on(path, options, workspace_);
  }

  template <class Points, class Queries>
  void ask(const Points& points, const Queries& queries, const Question& question,
           const Path& path) {
    switch (question.kind) {
      case Kind::knn:
        return knn(exec_, points, queries, question.k, views_, knn_options(question, path));
      case Kind::ball_query:
        return ball_query(exec_, points, queries, radius_, question.k, views_,
                          ball_options(question, path));
      case Kind::radius_search:
        return radius_search(exec_, points, queries, radius_, matches_,
                             radius_options(question, path));
    }
  }

  template <class Queries>
  void ask_index(const Index& index, const Queries& queries, const Question& question,
                 const Path& path) {
    switch (question.kind) {
      case Kind::knn:
        return index.knn(exec_, queries, question.k, views_, knn_options(question, path));
      case Kind::ball_query:
        return index.ball_query(exec_, queries, radius_, question.k, views_,
                                ball_options(question, path));
      case Kind::radius_search:
        return index.radius_search(exec_, queries, radius_, matches_,
                                   radius_options(question, path));
    }
  }

  template <class Queries>
  Answer ask_user_code(const Queries& queries, const Question& question, const Path& path) {
    const Index& index = index_for(path);
    const auto ask_view = [&] {
      return AskView<Scalar, MemorySpace>(index.view(), query_rows_, question);
    };
    if (question.kind == Kind::knn)
      return ask_view().nearest(exec_, question.with_distances, cell_.is_periodic());

    const CountOptions counting{
        .exclude_self = question.exclude_self, .strict = question.strict, .norm = question.norm};
    const MatchLog<Scalar, MemorySpace> log(
        to_vector(index.count(exec_, queries, radius_, on(path, counting, workspace_))));
    if (path.via == Via::view) {
      ask_view().log_matches(exec_, log);
    } else {
      index.for_each_match(exec_, queries, radius_, log,
                           {question.exclude_self, question.strict, question.norm, path.backend,
                            path.launch, workspace_, &plan_});
    }
    return log.as_answer(question.with_distances, cell_.is_periodic());
  }

  template <class Queries>
  void ask_in_lockstep([[maybe_unused]] const Queries& queries,
                       [[maybe_unused]] const Question& question,
                       [[maybe_unused]] const Path& path) {
#if defined(PLESIO_TESTS_LOCKSTEP)
    if (!stored_) {
      points_.pass([&](const auto& points) {
        detail::PointCalls<ExecutionSpace, Scalar>::store(
            exec_, detail::describe<Scalar>(exec_, points),
            box_.lengths.empty() ? detail::Boundary(cell_) : box_, {}, stored_);
      });
    }
    const detail::SearchTarget<Scalar> target{.is_index = true, .index = stored_.get()};
    const detail::PointSet asking = detail::describe<Scalar>(exec_, queries);
    if (question.kind != Kind::radius_search) {
      return Lockstep<Scalar>::find_neighbors(
          target,
          question.kind == Kind::knn
              ? detail::request(asking, question.k, knn_options(question, path))
              : detail::request(asking, radius_, question.k, ball_options(question, path)),
          views_);
    }
    Lockstep<Scalar>::find_matches(
        target, detail::request(asking, radius_, radius_options(question, path)),
        [&](int64_t total) {
          Kokkos::realloc(matches_.offsets, query_count_ + 1);
          Kokkos::realloc(matches_.indices, total);
          Kokkos::realloc(matches_.squared_distances, question.with_distances ? total : 0);
          Kokkos::realloc(matches_.shifts, cell_.is_periodic() ? total : 0);
          return detail::MatchLists<Scalar>{
              matches_.offsets.data(), matches_.indices.data(),
              question.with_distances ? matches_.squared_distances.data() : nullptr,
              cell_.is_periodic() ? matches_.shifts.data() : nullptr};
        });
#endif
  }

  ExecutionSpace exec_;
  PlacedRows<Scalar, MemorySpace> points_;
  std::optional<PlacedRows<Scalar, MemorySpace>> queries_;
  std::size_t cloud_count_;
  std::size_t query_count_;
  Cell cell_;
  PeriodicBox box_;
  Rows query_rows_;
  Workspace own_workspace_;
  Workspace* workspace_ = shared_workspace_or(&own_workspace_);
  std::shared_ptr<detail::StoredPoints<Scalar>> stored_;  // For Via::lockstep.
  std::map<std::tuple<Backend, Method, bool>, Index> indices_;

  Radius radius_ = 0.0;
  RowMajor<float*, MemorySpace> narrow_radii_;
  RowMajor<double*, MemorySpace> wide_radii_;

  Neighbors<Scalar, MemorySpace> rows_;  // Only holds the Views behind `views_`.
  NeighborViews views_;
  Matches<Scalar, MemorySpace> matches_;
  Plan plan_;
};

template <class ExecutionSpace>
std::unique_ptr<Runner> runner_on(const Problem& problem) {
  if (problem.precision == Precision::float32) {
    return std::make_unique<KokkosRunner<ExecutionSpace, float>>(problem);
  }
  return std::make_unique<KokkosRunner<ExecutionSpace, double>>(problem);
}

}  // namespace

std::unique_ptr<Runner> make_runner(const Problem& problem) {
  return runner_on<Space>(problem);
}

std::unique_ptr<Runner> make_host_runner(const Problem& problem) {
  return runner_on<HostSpace>(problem);
}

}  // namespace plesio::test
