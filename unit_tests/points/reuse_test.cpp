// Indices, results and workspaces that serve more than one call.
#include <utility>

#include <plesio/plesio.hpp>
#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/results.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

template <class Scalar>
class Reuse : public testing::Test {
 protected:
  static Problem cloud(int64_t points, Shape shape = Shape::uniform, int dimensions = 3) {
    return Generator(shape, precision_of<Scalar>, dimensions).self_problem(points);
  }

  static auto view(const Problem& problem) { return to_points<Scalar>(problem.points); }
};

using Scalars = testing::Types<float, double>;
TYPED_TEST_SUITE(Reuse, Scalars);

TYPED_TEST(Reuse, IndexOwnsItsPoints) {
  const Space exec;
  for (const int dimensions : {3, 5}) {
    const Problem problem = this->cloud(100, Shape::uniform, dimensions);
    for (const Path& path : all_paths()) {
      if (!path.index || !is_available(path, problem, {.k = 4})) continue;
      const auto input = this->view(problem);
      const PointIndex index(exec, input, *path.index);
      spoil(input);
      const auto results = index.knn(exec, self, 4, on(path, KnnOptions{}));
      ASSERT_TRUE(is_right(to_answer(results), problem, {.k = 4})) << path;
    }
  }
}

TYPED_TEST(Reuse, IndexOwnsItsLengthsAndOffsets) {
  const Space exec;
  for (const Packing packing : {Packing::lengths, Packing::offsets}) {
    Generator make(Shape::uniform, precision_of<TypeParam>);
    const Problem problem = make.problem(make.batch({40, 7}, packing));
    const auto rows = this->view(problem);
    for (const Backend backend : backends()) {
      const auto bounds = to_view<int32_t*>(problem.points.bounds, problem.points.bounds.size());
      PointIndex<TypeParam> index;
      if (packing == Packing::lengths) {
        index.rebuild(exec, batch(RowMajor<TypeParam***>(rows.data(), 2, 40, 3), bounds),
                      {backend});
      } else {
        index.rebuild(exec, packed(rows, bounds), {backend});
      }
      spoil(bounds);
      EXPECT_EQ(index.size(), problem.points.size());
      EXPECT_TRUE(is_right(to_answer(index.knn(exec, self, 9)), problem, {.k = 9}));
    }
  }
}

TYPED_TEST(Reuse, RebuildWithOtherSizesAndDimensions) {
  const Space exec;
  const std::vector<Problem> problems = {
      this->cloud(100), this->cloud(1100, Shape::outlier),  this->cloud(40, Shape::non_finite),
      this->cloud(0),   this->cloud(90, Shape::uniform, 9), this->cloud(300, Shape::lattice, 2)};
  for (const Backend backend : backends()) {
    PointIndex<TypeParam> index;
    Neighbors<TypeParam> results;
    for (const Problem& problem : problems) {
      const int dimensions = problem.points.dimensions;
      index.rebuild(exec, this->view(problem), {backend});
      EXPECT_EQ(index.size(), problem.points.size());
      EXPECT_EQ(index.dimensions(), dimensions);
      const Method method = dimensions <= 3 ? Method::tree : Method::brute_force;
      index.knn(exec, self, 3, results, {.backend = backend, .method = method});
      ASSERT_TRUE(is_right(to_answer(results), problem, {.k = 3})) << to_string(backend);
    }
  }
}

TYPED_TEST(Reuse, IndexSurvivesAMove) {
  const Problem problem = this->cloud(100);
  PointIndex<TypeParam> index;
  EXPECT_EQ(index.size(), 0);
  EXPECT_EQ(index.bytes(), 0U);
  index = PointIndex(Space(), this->view(problem));
  const PointIndex<TypeParam> moved(std::move(index));
  EXPECT_TRUE(is_right(to_answer(moved.knn(Space(), self, 3)), problem, {.k = 3}));
}

TYPED_TEST(Reuse, NeighborsKeepTheirStorageWhileTheQueriesFit) {
  const Space exec;
  Neighbors<TypeParam> results;
  const auto search = [&](int64_t points, int k) {
    const Problem problem = this->cloud(points);
    knn(exec, this->view(problem), self, k, results);
    EXPECT_EQ(results.indices.extent_int(0), points);
    EXPECT_TRUE(is_right(to_answer(results), problem, {.k = k}));
    return results.indices;
  };
  const auto first = search(100, 4);
  EXPECT_EQ(search(60, 4).data(), first.data());
  EXPECT_EQ(search(100, 4).data(), first.data());
  search(300, 4);
  search(300, 7);
  search(0, 7);
  search(20, 2);
}

TYPED_TEST(Reuse, MatchesKeepTheirStorageWhileItIsLargeEnough) {
  const Space exec;
  const Problem problem = this->cloud(100);
  const auto input = this->view(problem);
  Matches<TypeParam> results;
  const auto search = [&](double radius, bool with_distances) {
    radius_search(exec, input, self, radius, results, {.with_distances = with_distances});
    const Question question{
        .kind = Kind::radius_search, .radius = radius, .with_distances = with_distances};
    EXPECT_TRUE(is_right(to_answer(results), problem, question));
    return results.indices;
  };
  const auto first = search(0.4, true);
  EXPECT_EQ(search(0.2, false).data(), first.data());
  EXPECT_EQ(search(0.4, true).data(), first.data());
  search(0.8, false);
  search(0.8, true);
}

TYPED_TEST(Reuse, WarmCallsAllocateNothingWhateverTheData) {
  const Space exec;
  const Problem warm_up = this->cloud(1500);
  const Problem later = this->cloud(1500, Shape::outlier);
  const auto input = this->view(warm_up);
  const auto queries = Kokkos::subview(input, std::pair(0, 40), Kokkos::ALL);
  for (const Path& path : direct_paths()) {
    Workspace workspace;
    PointIndex<TypeParam> index;
    Neighbors<TypeParam> nearest;
    Neighbors<TypeParam> inside;
    const auto step = [&] {
      knn(exec, input, queries, 8, nearest, on(path, KnnOptions{}, &workspace));
      index.rebuild(exec, input, {.backend = path.backend, .workspace = &workspace});
      index.ball_query(exec, self, 0.5, 4, inside, first_on(path, &workspace));
    };
    assign(input, warm_up.points.values);
    ASSERT_GT(allocations_in(step), 0) << path;
    const std::size_t bytes = workspace.bytes();
    assign(input, later.points.values);
    ASSERT_EQ(allocations_in(step), 0) << path;
    ASSERT_EQ(workspace.bytes(), bytes) << path;
  }
}

TYPED_TEST(Reuse, IndexAndResultsChangeBetweenOpenAndPeriodic) {
  const Space exec;
  Problem problem = this->cloud(300);
  const auto input = this->view(problem);
  Workspace workspace;
  PointIndex index(exec, input, Cell::orthorhombic(2, 2, 2));
  Neighbors<TypeParam> nearest;
  const auto step = [&] {
    index.rebuild(exec, input, problem.cell, {.workspace = &workspace});
    index.knn(exec, self, 8, nearest, {.workspace = &workspace});
  };
  for (const Cell& cell :
       {Cell::orthorhombic(1, 1, 1), Cell::open(), Cell::orthorhombic(1, 0.5, 1)}) {
    problem.cell = cell;
    step();
    EXPECT_EQ(allocations_in(step), 0);
    EXPECT_TRUE(is_right(to_answer(nearest), problem, {.k = 8}));
  }
}

// An Allocator promises only 16-byte alignment, and says nothing of the memory's contents.
TYPED_TEST(Reuse, WorkspaceDrawsOnTheCallersAllocator) {
  const Problem problem = this->cloud(300);
  const auto input = this->view(problem);
  std::size_t held = 0;
  const Allocator allocator = [&held](std::size_t bytes, const char* label) {
    EXPECT_TRUE(std::string(label).starts_with("plesio::"));
    const RowMajor<signed char*> block("block", bytes + 16);
    spoil(block);
    held += bytes;
    return std::shared_ptr<void>(block.data() + 16,
                                 [&held, block, bytes](void*) { held -= bytes; });
  };
  for (const Path& path : direct_paths()) {
    Workspace workspace(allocator);
    const auto results = knn(Space(), input, self, 6, on(path, KnnOptions{}, &workspace));
    ASSERT_TRUE(is_right(to_answer(results), problem, {.k = 6})) << path;
    EXPECT_EQ(workspace.bytes(), held) << path;
    EXPECT_TRUE(held > 0 || path.method != Method::tree) << path;
  }
  EXPECT_EQ(held, 0U);
}

}  // namespace
}  // namespace plesio::test
