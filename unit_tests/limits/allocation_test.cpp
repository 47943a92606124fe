// Every call when memory runs out, and long runs that must need no more of it.
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>

#include <plesio/plesio.hpp>
#include "limits/failing_allocations.hpp"
#include "support/random.hpp"
#include "support/runtime.hpp"
#include "support/views.hpp"

namespace plesio::test {
namespace {

using Points = RowMajor<float**>;
using Values = std::vector<double>;

Points random_rows(int rows, int columns, std::uint64_t seed = 0) {
  Random random(seed);
  Values values(static_cast<std::size_t>(rows) * columns);
  for (double& value : values) value = random.uniform();
  return to_view<float**>(values, rows, columns);
}

template <class View>
Values values_of(const View& view) {
  return to_vector_of<double>(view);
}

/// For a call that returns a View.
template <class Call>
testing::AssertionResult returns_or_throws(const Call& call) {
  return survives_each_failure([&] {
    const auto result = std::make_shared<Values>();
    return Scenario{[&call, result] { *result = values_of(call()); }, [result] { return *result; }};
  });
}

/// For a call that changes the object that `make` returns.
template <class Make, class Call, class Observe>
testing::AssertionResult changes_or_throws(const Make& make, const Call& call,
                                           const Observe& observe, bool may_empty = false) {
  return survives_each_failure([&] {
    const auto object = std::make_shared<decltype(make())>(make());
    return Scenario{[&call, object] { call(*object); },
                    [&observe, object] { return observe(*object); }, may_empty};
  });
}

class OutOfMemory : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (std::ranges::count(backends(), backend_) == 0) GTEST_SKIP() << "no such back end";
  }

  ~OutOfMemory() override { std::filesystem::remove(file_); }

  Space exec_;
  Backend backend_ = GetParam();
  Cell cell_ = Cell::orthorhombic(1, 1, 1);
  Points few_ = random_rows(40, 3, 1);
  Points points_ = random_rows(300, 3);
  Points vectors_ = random_rows(300, 16);
  Points queries_ = random_rows(20, 16, 1);
  RowMajor<std::int64_t*> ids_ = to_view<std::int64_t*>(std::vector{3, 7}, 2);
  std::filesystem::path file_ = testing::TempDir() + "plesio_limits_" + std::to_string(getpid());
};

INSTANTIATE_TEST_SUITE_P(, OutOfMemory, testing::Values(Backend::portable, Backend::native));

TEST_P(OutOfMemory, PointSearches) {
  const auto earlier = [&] { return knn(exec_, few_, self, 2); };
  const auto indices = [](const auto& results) { return values_of(results.indices); };
  const PointIndex periodic(exec_, points_, cell_);
  for (const Method method : {Method::tree, Method::brute_force, Method::gemm}) {
    const auto search = [&](Neighbors<float>& results) {
      knn(exec_, points_, few_, 5, results, {.backend = backend_, .method = method});
    };
    EXPECT_TRUE(changes_or_throws(earlier, search, indices)) << to_string(method);
  }
  const auto ball = [&](Neighbors<float>& results) {
    periodic.ball_query(exec_, few_, 0.3, 5, results, {.backend = backend_});
  };
  EXPECT_TRUE(changes_or_throws(earlier, ball, indices));
  const auto all = [&](Matches<float>& results) {
    periodic.radius_search(exec_, self, 0.2, results,
                           {.with_distances = true, .backend = backend_});
  };
  EXPECT_TRUE(
      changes_or_throws([&] { return radius_search(exec_, few_, self, 0.1); }, all, indices));
  EXPECT_TRUE(returns_or_throws(
      [&] { return farthest_points(exec_, points_, 9, {.backend = backend_}).indices; }));
}

TEST_P(OutOfMemory, PointIndex) {
  EXPECT_TRUE(changes_or_throws(
      [&] { return PointIndex(exec_, few_); },
      [&](PointIndex<float>& index) { index.rebuild(exec_, points_, cell_, {backend_}); },
      [&](const PointIndex<float>& index) {
        return values_of(index.knn(exec_, self, 3).indices);
      }));
}

TEST_P(OutOfMemory, ShapeIndex) {
  const auto solid = to_view<int**>(std::vector{0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}, 4, 3);
  const auto make = [&] { return ShapeIndex(exec_, triangles(few_, solid)); };
  EXPECT_TRUE(changes_or_throws(
      make,
      [&](ShapeIndex<float>& index) {
        index.rebuild(exec_, spheres(points_, 0.1), cell_, {backend_});
      },
      [&](const ShapeIndex<float>& index) {
        return values_of(index.closest(exec_, few_).indices);
      }));
  const ShapeIndex mesh = make();
  EXPECT_TRUE(returns_or_throws(
      [&] { return mesh.closest(exec_, points_, {.backend = backend_}).points; }));
  EXPECT_TRUE(returns_or_throws(
      [&] { return mesh.overlaps(exec_, spheres(points_, 0.2), {.backend = backend_}).indices; }));
  EXPECT_TRUE(returns_or_throws([&] {
    return mesh.cast(exec_, points_, points_, {.hits = Hits::all, .backend = backend_}).t;
  }));
  EXPECT_TRUE(
      returns_or_throws([&] { return make().signed_distance(exec_, points_, {backend_}); }));
}

TEST_P(OutOfMemory, Clusters) {
  const ClusterOptions options{.cell = cell_, .backend = backend_};
  const HierarchyOptions tree{.min_points = 3, .cell = cell_, .backend = backend_};
  EXPECT_TRUE(returns_or_throws([&] { return dbscan(exec_, points_, 0.1, 3, options).labels; }));
  EXPECT_TRUE(returns_or_throws([&] { return spanning_tree(exec_, points_, tree).edges; }));
  EXPECT_TRUE(returns_or_throws([&] { return hdbscan(exec_, points_, 5, tree).labels; }));
  EXPECT_TRUE(returns_or_throws([&] {
    return pair_histogram(exec_, points_, few_, {0.0, 0.1, 0.2}, options);
  }));
}

TEST_P(OutOfMemory, NeighborList) {
  for (const RowLayout layout : {RowLayout::compressed, RowLayout::column_major}) {
    const auto make = [&] {
      NeighborList<float> list(
          {.cutoff = 0.2, .skin = 0.05, .layout = layout, .backend = backend_});
      list.build(exec_, few_);
      return list;
    };
    const auto rows = [&](const NeighborList<float>& list) {
      if (!list.is_built()) return Values();
      return layout == RowLayout::compressed ? values_of(list.indices()) : values_of(list.counts());
    };
    EXPECT_TRUE(changes_or_throws(
        make, [&](NeighborList<float>& list) { list.update(exec_, points_, {cell_}); }, rows,
        true));
  }
  EXPECT_TRUE(returns_or_throws([&] { return spatial_order(exec_, points_, 0.2); }));
}

/// What both kinds of index have. `search(index)` returns VectorNeighbors.
template <class Index, class Make, class Search>
void expect_to_survive_updates(const Make& make, const Search& search, const Points& more,
                               const RowMajor<std::int64_t*>& ids, Backend backend,
                               const std::filesystem::path& file) {
  const Space exec;
  const auto observe = [&](const Index& index) {
    Values values = values_of(search(index).ids);
    values.push_back(static_cast<double>(index.size()));
    return values;
  };
  const auto add = [&](Index& index) { index.add(exec, more, {.backend = backend}); };
  EXPECT_TRUE(changes_or_throws(make, add, observe));
  const auto remove = [&](Index& index) { index.remove(exec, ids, {backend}); };
  EXPECT_TRUE(changes_or_throws(make, remove, observe));

  const Index index = make();
  index.save(exec, file);
  EXPECT_TRUE(returns_or_throws([&] { return index.reconstruct(exec, ids, {backend}); }));
  EXPECT_TRUE(
      returns_or_throws([&] { return search(Index::load(exec, file, {.backend = backend})).ids; }));
}

TEST_P(OutOfMemory, FlatIndex) {
  const auto make = [&] {
    FlatIndex index(exec_, 16);
    index.add(exec_, queries_);
    return index;
  };
  const auto search = [&](const FlatIndex<>& index) {
    return index.search(exec_, queries_, 3, {.backend = backend_, .method = Method::gemm});
  };
  expect_to_survive_updates<FlatIndex<>>(make, search, vectors_, ids_, backend_, file_);
  const FlatIndex index = make();
  EXPECT_TRUE(returns_or_throws(
      [&] { return index.range_search(exec_, queries_, 1.5, {.backend = backend_}).ids; }));
}

TEST_P(OutOfMemory, IvfPqIndex) {
  const auto untrained = [&] { return IvfPqIndex(exec_, 16, 4, 8, {.bits = 4}); };
  const auto train = [&](IvfPqIndex<>& index) {
    index.train(exec_, vectors_,
                {.centroid_iterations = 1, .codebook_iterations = 1, .backend = backend_});
  };
  const auto codebooks = [&](const IvfPqIndex<>& index) {
    return index.is_trained() ? values_of(index.codebooks(exec_)) : Values();
  };
  EXPECT_TRUE(changes_or_throws(untrained, train, codebooks));

  const auto make = [&] {
    IvfPqIndex index = untrained();
    train(index);
    index.add(exec_, queries_);
    return index;
  };
  const auto search = [&](const IvfPqIndex<>& index) {
    return index.search(exec_, queries_, 3, 2, {.backend = backend_});
  };
  expect_to_survive_updates<IvfPqIndex<>>(make, search, vectors_, ids_, backend_, file_);
  EXPECT_TRUE(returns_or_throws(
      [&] { return kmeans(exec_, vectors_, 4, {.iterations = 2, .backend = backend_}).labels; }));
}

TEST_P(OutOfMemory, IvfFlatIndex) {
  const auto make = [&] {
    IvfFlatIndex index(exec_, 16, 4, {.metric = Metric::cosine});
    index.train(exec_, vectors_, {.centroid_iterations = 1, .backend = backend_});
    index.add(exec_, queries_, {.backend = backend_});
    return index;
  };
  const auto search = [&](const IvfFlatIndex<>& index) {
    return index.search(exec_, queries_, 3, 2, {.backend = backend_});
  };
  EXPECT_TRUE(returns_or_throws([&] { return make().centroids(exec_); }));
  expect_to_survive_updates<IvfFlatIndex<>>(make, search, vectors_, ids_, backend_, file_);
  const IvfFlatIndex index = make();
  EXPECT_TRUE(returns_or_throws([&] {
    const auto probes = index.probes_for(exec_, queries_, 3, 0.5, {.backend = backend_});
    return index
        .range_search(exec_, queries_, 0.5, probes.value_or(0), {{}, backend_, Method::gemm})
        .ids;
  }));
}

TEST(LongRun, TenThousandStepsAllocateNothing) {
  const Space exec;
  const Cell cell = Cell::orthorhombic(1, 1, 1);
  std::vector<Points> frames;
  for (int frame = 0; frame < 7; ++frame) frames.push_back(random_rows(70 - frame, 3, frame));
  for (const Backend backend : backends()) {
    Workspace workspace;
    PointIndex<float> index;
    Neighbors<float> nearest;
    NeighborList<float> list({.cutoff = 0.2, .backend = backend, .workspace = &workspace});
    const auto run = [&](int steps) {
      for (int step = 0; step < steps; ++step) {
        const Points& now = frames[step % frames.size()];
        index.rebuild(exec, now, {.backend = backend, .workspace = &workspace});
        index.knn(exec, self, 4, nearest,
                  {.backend = backend, .method = Method::tree, .workspace = &workspace});
        list.build(exec, now, {cell});
      }
    };
    run(7);
    const Values warm = values_of(nearest.indices);
    EXPECT_EQ(allocations_in([&] { run(7 * 1429); }), 0);
    EXPECT_EQ(values_of(nearest.indices), warm);
  }
}

}  // namespace
}  // namespace plesio::test
