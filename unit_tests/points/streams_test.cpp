// Searches that overlap in time, and CUDA graphs.
#include <future>

#include <plesio/plesio.hpp>
#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/results.hpp"
#include "support/graphs.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

constexpr int point_count = 3000;
constexpr int query_count = 100;
const Question nearest_question{.k = 12};
const Question ball_question{.kind = Kind::ball_query, .k = 6, .radius = 0.15};

/// What one thread or stream owns: its queries, workspace and results.
template <class Scalar>
class Searcher {
 public:
  explicit Searcher(const Problem& problem) : queries_(to_points<Scalar>(*problem.queries)) {}

  void search(const Space& exec, const PointIndex<Scalar>& index, const Path& path) {
    index.knn(exec, queries_, nearest_question.k, nearest_, on(path, KnnOptions{}, &workspace_));
    index.ball_query(exec, queries_, ball_question.radius, ball_question.k, inside_,
                     first_on(path, &workspace_));
  }

  /// Rebuilds and searches the index, then repeats the ball query without it.
  void step(const Space& exec, const RowMajor<Scalar**>& points, PointIndex<Scalar>& index,
            const Path& path) {
    index.rebuild(exec, points, {.backend = path.backend, .workspace = &workspace_});
    search(exec, index, path);
    ball_query(exec, points, queries_, ball_question.radius, ball_question.k, direct_,
               first_on(path, &workspace_));
  }

  void replace_queries(const Problem& problem) { assign(queries_, problem.queries->values); }

  testing::AssertionResult has_answered(const Problem& problem) const {
    const auto verdict = is_right(to_answer(nearest_), problem, nearest_question);
    return verdict ? is_right(to_answer(inside_), problem, ball_question) : verdict;
  }

  bool agrees_without_index() const { return to_answer(direct_) == to_answer(inside_); }

 private:
  RowMajor<Scalar**> queries_;
  Workspace workspace_;
  Neighbors<Scalar> nearest_;
  Neighbors<Scalar> inside_;
  Neighbors<Scalar> direct_;
};

/// Two sets of queries for one index.
template <class Scalar>
class Concurrency : public testing::Test {
 protected:
  Generator make_{Shape::uniform, precision_of<Scalar>};
  Problem first_ = make_.problem(point_count, query_count);
  Problem second_ = make_.problem(first_.points, make_.cloud(query_count + 33));
  RowMajor<Scalar**> points_ = to_points<Scalar>(first_.points);
  PointIndex<Scalar> index_{Space(), points_};
};

using Scalars = testing::Types<float, double>;
TYPED_TEST_SUITE(Concurrency, Scalars);

TYPED_TEST(Concurrency, TwoHostThreadsShareAnIndex) {
  if (!takes_calls_from_any_thread()) GTEST_SKIP();
  for (const Path& path : direct_paths()) {
    Searcher<TypeParam> first(this->first_);
    Searcher<TypeParam> second(this->second_);
    const auto work = [&](Searcher<TypeParam>* searcher) {
      for (int round = 0; round < 5; ++round) searcher->search(Space(), this->index_, path);
    };
    auto other_thread = std::async(std::launch::async, work, &second);
    work(&first);
    other_thread.get();
    ASSERT_TRUE(first.has_answered(this->first_)) << path;
    ASSERT_TRUE(second.has_answered(this->second_)) << path;
  }
}

TYPED_TEST(Concurrency, EachThreadRebuildsItsOwnIndex) {
  if (!takes_calls_from_any_thread()) GTEST_SKIP();
  const Path path{.method = Method::tree};
  const auto work = [&](Searcher<TypeParam>* searcher) {
    PointIndex<TypeParam> index;
    for (int round = 0; round < 5; ++round) searcher->step(Space(), this->points_, index, path);
    Space().fence();
  };
  Searcher<TypeParam> first(this->first_);
  Searcher<TypeParam> second(this->second_);
  auto other_thread = std::async(std::launch::async, work, &second);
  work(&first);
  other_thread.get();
  EXPECT_TRUE(first.has_answered(this->first_) && first.agrees_without_index());
  EXPECT_TRUE(second.has_answered(this->second_) && second.agrees_without_index());
}

#if defined(KOKKOS_ENABLE_CUDA)

template <class Scalar, class Points>
testing::AssertionResult replays(const Graph& graph, cudaStream_t stream, const Points& points,
                                 Searcher<Scalar>& searcher, const Problem& problem) {
  assign(points, problem.points.values);
  searcher.replace_queries(problem);
  EXPECT_EQ(cudaGraphLaunch(graph.get(), stream), cudaSuccess);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  EXPECT_TRUE(problem.cell.is_periodic() || searcher.agrees_without_index());
  return searcher.has_answered(problem);
}

TYPED_TEST(Concurrency, TwoStreamsShareAnIndex) {
  const Stream streams[2];
  const Kokkos::Cuda one(static_cast<cudaStream_t>(streams[0]));
  const Kokkos::Cuda other(static_cast<cudaStream_t>(streams[1]));
  for (const Path& path : direct_paths()) {
    Searcher<TypeParam> first(this->first_);
    Searcher<TypeParam> second(this->second_);
    for (int round = 0; round < 10; ++round) {
      first.search(one, this->index_, path);
      second.search(other, this->index_, path);
    }
    ASSERT_TRUE(first.has_answered(this->first_)) << path;
    ASSERT_TRUE(second.has_answered(this->second_)) << path;
  }
}

TYPED_TEST(Concurrency, GraphReplaysOnNewData) {
  const Stream stream;
  const Kokkos::Cuda exec(static_cast<cudaStream_t>(stream));
  for (const Path& path : direct_paths()) {
    if (!can_capture(path.backend)) continue;
    Searcher<TypeParam> searcher(this->first_);
    assign(this->points_, this->first_.points.values);
    const auto step = [&] { searcher.step(exec, this->points_, this->index_, path); };
    step();
    exec.fence();
    const Graph graph = capture(stream, step);
    ASSERT_TRUE(graph != nullptr) << path;
    for (const Shape shape : {Shape::outlier, Shape::non_finite}) {
      const Problem problem =
          Generator(shape, precision_of<TypeParam>).problem(point_count, query_count);
      ASSERT_TRUE(replays(graph, stream, this->points_, searcher, problem)) << path;
    }
  }
}

TYPED_TEST(Concurrency, GraphReplaysInAPeriodicCell) {
  const Stream stream;
  const Kokkos::Cuda exec(static_cast<cudaStream_t>(stream));
  Problem problem =
      Generator(Shape::lattice, precision_of<TypeParam>).problem(point_count, query_count);
  problem.cell = Cell::orthorhombic(1, 3, 2);
  for (const Path& path : automatic_index_paths()) {
    if (!can_capture(path.backend)) continue;
    Searcher<TypeParam> searcher(this->first_);
    Workspace workspace;
    assign(this->points_, this->first_.points.values);
    const auto step = [&] {
      this->index_.rebuild(exec, this->points_, problem.cell,
                           {.backend = path.backend, .workspace = &workspace});
      searcher.search(exec, this->index_, path);
    };
    step();
    exec.fence();
    const Graph graph = capture(stream, step);
    ASSERT_TRUE(graph != nullptr) << path;
    ASSERT_TRUE(replays(graph, stream, this->points_, searcher, problem)) << path;
  }
}

// A graph holds the steps for any data: here, small balls come to hold most of the cloud.
TYPED_TEST(Concurrency, GraphReplaysAnEarlyExitScan) {
  const Stream stream;
  const Kokkos::Cuda exec(static_cast<cudaStream_t>(stream));
  const Problem sparse = this->make_.problem(16'000, 4000);
  const Problem dense = Generator(Shape::geometric, precision_of<TypeParam>).problem(16'000, 4000);
  for (const Path& path : automatic_index_paths()) {
    if (!can_capture(path.backend)) continue;
    Searcher<TypeParam> searcher(sparse);
    const auto points = to_points<TypeParam>(sparse.points);
    const auto step = [&] { searcher.step(exec, points, this->index_, path); };
    step();
    exec.fence();
    const Graph graph = capture(stream, step);
    ASSERT_TRUE(graph != nullptr) << path;
    ASSERT_TRUE(replays(graph, stream, points, searcher, dense)) << path;
    ASSERT_TRUE(replays(graph, stream, points, searcher, sparse)) << path;
  }
}

#endif

}  // namespace
}  // namespace plesio::test
