// Every call when memory runs out, and long runs that must need no more of it.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <memory>
#include <numeric>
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

/// `call(results, earlier)` fills results that have served it once, with `earlier` true.
template <class Results, class Call, class Observe>
testing::AssertionResult refills_or_throws(const Call& call, const Observe& observe) {
  const auto make = [&] {
    Results results;
    call(results, true);
    return results;
  };
  return changes_or_throws(
      make, [&](Results& results) { call(results, false); }, observe);
}

/// For a call that writes to a View of the caller's.
template <class T, class Call>
testing::AssertionResult fills_or_throws(std::size_t size, const Call& call) {
  using View = Kokkos::View<T*, Memory>;
  return changes_or_throws([&] { return View("mine", size); }, call, values_of<View>);
}

struct SumIndices {
  KOKKOS_FUNCTION void operator()(const Match<float>& match) const {
    sums(match.query) += match.index + 1;
  }

  Kokkos::View<int*, Memory> sums;
};

constexpr auto indices_of = [](const auto& results) { return values_of(results.indices); };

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
  const PointIndex periodic(exec_, points_, cell_);
  for (const Method method : {Method::tree, Method::brute_force, Method::gemm}) {
    const auto search = [&](Neighbors<float>& results) {
      knn(exec_, points_, few_, 5, results, {.backend = backend_, .method = method});
    };
    EXPECT_TRUE(changes_or_throws(earlier, search, indices_of)) << to_string(method);
  }
  const auto ball = [&](Neighbors<float>& results) {
    periodic.ball_query(exec_, few_, 0.3, 5, results, {.backend = backend_});
  };
  EXPECT_TRUE(changes_or_throws(earlier, ball, indices_of));
  const auto all = [&](Matches<float>& results) {
    periodic.radius_search(exec_, self, 0.2, results,
                           {.with_distances = true, .backend = backend_});
  };
  EXPECT_TRUE(
      changes_or_throws([&] { return radius_search(exec_, few_, self, 0.1); }, all, indices_of));
  for (const Method method : {Method::automatic, Method::tree}) {
    EXPECT_TRUE(returns_or_throws([&] {
      return farthest_points(exec_, points_, 9, {.backend = backend_, .method = method}).indices;
    }));
  }
}

TEST_P(OutOfMemory, EachSearchInEachSpace) {
  const auto expect_to_survive = [&](const Points& points, const auto& boundary, Norm norm) {
    SCOPED_TRACE(testing::Message() << points.extent(1) << "D, " << to_string(norm));
    const Points queries = random_rows(300, points.extent_int(1), 2);
    const double radius = 0.07 * points.extent_int(1);
    EXPECT_TRUE(changes_or_throws(
        [&] { return PointIndex(exec_, few_); },
        [&](PointIndex<float>& index) { index.rebuild(exec_, points, boundary, {backend_}); },
        [&](const PointIndex<float>& index) { return indices_of(index.knn(exec_, self, 3)); }));
    const PointIndex index(exec_, points, boundary);
    for (const int k : {3, 200}) {
      const auto nearest = [&](Neighbors<float>& results, bool earlier) {
        index.knn(exec_, earlier ? points : queries, k, results,
                  {.norm = norm, .backend = backend_});
      };
      EXPECT_TRUE(refills_or_throws<Neighbors<float>>(nearest, indices_of)) << k;
    }
    const auto all = [&](Matches<float>& results, bool earlier) {
      index.radius_search(exec_, queries, earlier ? 1.1 * radius : radius, results,
                          {.norm = norm, .backend = backend_});
    };
    EXPECT_TRUE(refills_or_throws<Matches<float>>(
        all, [](const Matches<float>& results) { return values_of(results.offsets); }));
    EXPECT_TRUE(returns_or_throws(
        [&] { return index.count(exec_, queries, radius, {.norm = norm, .backend = backend_}); }));
    EXPECT_TRUE(fills_or_throws<int>(300, [&](const auto& counts) {
      index.count(exec_, queries, radius, counts, {.norm = norm, .backend = backend_});
    }));
    EXPECT_TRUE(fills_or_throws<int>(300, [&](const auto& sums) {
      index.for_each_match(exec_, queries, radius, SumIndices{sums},
                           {.norm = norm, .backend = backend_});
    }));
  };
  expect_to_survive(points_, Cell::open(), Norm::l2);
  expect_to_survive(points_, cell_, Norm::linf);
  expect_to_survive(random_rows(300, 6), PeriodicBox{Values(6, 1)}, Norm::l1);
  expect_to_survive(vectors_, Cell::open(), Norm::l2);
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

TEST_P(OutOfMemory, ShapeIndexWithStorageToReuse) {
  const auto rebuild = [&](ShapeIndex<float>& index, bool earlier) {
    index.rebuild(exec_, spheres(earlier ? points_ : few_, 0.1), cell_, {backend_});
  };
  EXPECT_TRUE(refills_or_throws<ShapeIndex<float>>(
      rebuild, [&](const auto& index) { return indices_of(index.closest(exec_, few_)); }));

  const ShapeIndex balls(exec_, spheres(points_, 0.1));
  const ShapeIndex grains(exec_, spheres(points_, 0.1), cell_);
  const Points others = random_rows(300, 3, 2);
  const auto closest = [&](auto& results, bool earlier) {
    grains.closest(exec_, earlier ? points_ : others, results, {.backend = backend_});
  };
  EXPECT_TRUE(refills_or_throws<ClosestPoints<float>>(closest, indices_of));
  const auto locate = [&](auto& results, bool earlier) {
    grains.locate(exec_, earlier ? points_ : others, results, {backend_});
  };
  EXPECT_TRUE(refills_or_throws<Locations<float>>(locate, indices_of));
  const auto overlaps = [&](auto& results, bool earlier) {
    grains.overlaps(exec_, self, results, {.half = !earlier, .backend = backend_});
  };
  EXPECT_TRUE(refills_or_throws<Matches<float>>(overlaps, indices_of));
  for (const Hits hits : {Hits::first, Hits::all}) {
    const auto cast = [&](auto& results, bool earlier) {
      balls.cast(exec_, earlier ? few_ : others, earlier ? few_ : points_, results,
                 {.hits = hits, .backend = backend_});
    };
    EXPECT_TRUE(refills_or_throws<RayHits<float>>(cast, indices_of));
  }
  EXPECT_TRUE(fills_or_throws<bool>(
      300, [&](const auto& inside) { grains.contains(exec_, others, inside, {backend_}); }));
  EXPECT_TRUE(fills_or_throws<int>(300, [&](const auto& sums) {
    grains.for_each_match(exec_, others, SumIndices{sums}, {.backend = backend_});
  }));
}

TEST_P(OutOfMemory, WindingNumbersOfASoup) {
  std::vector<int> corners(2100);  // So many open edges are summed as dipoles.
  std::iota(corners.begin(), corners.end(), 0);
  const auto soup = triangles(random_rows(2100, 3), to_view<int**>(corners, 700, 3));
  EXPECT_TRUE(fills_or_throws<float>(40, [&](const auto& numbers) {
    ShapeIndex(exec_, soup).winding_number(exec_, few_, numbers, {backend_});
  }));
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
  const ClusterOptions in_box{.box = {Values(16, 1)}, .backend = backend_};
  EXPECT_TRUE(
      returns_or_throws([&] { return friends_of_friends(exec_, vectors_, 0.8, in_box).sizes; }));
  EXPECT_TRUE(returns_or_throws([&] {
    return pair_histogram(exec_, vectors_, self, {0, 1}, in_box);
  }));
}

TEST_P(OutOfMemory, Edges) {
  const auto cells = to_view<float**>(Values{1, 0, 0, 0, 1, 0, 0, 0, 1}, 3, 3);
  const auto offsets = to_view<int*>(std::vector{0, 100, 300}, 3);
  const auto neighbors = [](const Edges<float>& edges) { return values_of(edges.j); };
  const auto survives = [&](const Points& positions, const StructureViews& structures,
                            EdgeOptions options) {
    options.backend = backend_;
    const auto find = [&](Edges<float>& edges, bool earlier) {
      EdgeOptions own = options;
      if (earlier) own.cutoff /= 2;
      find_edges(exec_, positions, structures, own, edges);
    };
    return refills_or_throws<Edges<float>>(find, neighbors);
  };
  const StructureViews two{.cells = cells, .offsets = offsets};
  EXPECT_TRUE(survives(points_, two, {.cutoff = 0.2}));
  EXPECT_TRUE(survives(points_, two, {.cutoff = 0.2, .capacity = 4000}));
  EXPECT_TRUE(survives(points_, two, {.cutoff = 0.2, .capacity = 4000, .max_neighbors = 3}));
  // The host plans these: one for its size, and one for its extent.
  EXPECT_TRUE(survives(random_rows(1 << 15, 3), {.cells = cells}, {.cutoff = 0.01}));
  const auto wide = to_view<float**>(Values{0, 0.7, 1e6}, 3, 1);
  EXPECT_TRUE(survives(wide, {}, {.cutoff = 1, .max_neighbors = 1}));
}

TEST_P(OutOfMemory, AWorkspaceServesAgain) {
  struct Step {
    Workspace workspace;
    Values labels;
  };
  const auto cluster = [&](Step& step, bool earlier) {
    const HierarchyOptions options{.backend = backend_, .workspace = &step.workspace};
    step.labels = values_of(hdbscan(exec_, earlier ? few_ : points_, 5, options).labels);
  };
  EXPECT_TRUE(refills_or_throws<Step>(cluster, [](const Step& step) { return step.labels; }));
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

  Values sizes(300);
  for (int i = 0; i < 300; ++i) sizes[i] = std::ldexp(0.3, -i % 20);
  const ParticleSystem system{.radii = to_view<float*>(sizes, 300),
                              .molecules = to_view<int*>(std::vector(300, -1), 300)};
  EXPECT_TRUE(returns_or_throws([&] {
    NeighborList<float> list({.radii = Radii::own, .relative_skin = 0.1, .backend = backend_});
    list.build(exec_, points_, system);
    return to_view<double*>(values_of(list.counts()), 300);
  }));
}

/// What every kind of vector index has. `search(index)` returns VectorNeighbors.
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
  const IvfPqIndex index = make();
  EXPECT_TRUE(returns_or_throws([&] {
    const auto probes = index.probes_for(exec_, queries_, 3, 0.5, queries_, {.backend = backend_});
    return to_view<double*>(std::vector{probes.value_or(0)}, 1);
  }));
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
  EXPECT_TRUE(changes_or_throws(
      [&] { return IvfFlatIndex(exec_, 16, 4); },
      [&](IvfFlatIndex<>& index) {
        index.train(exec_, vectors_, {.centroid_iterations = 1, .backend = backend_});
      },
      [&](const IvfFlatIndex<>& index) {
        return index.is_trained() ? values_of(index.centroids(exec_)) : Values();
      }));
  EXPECT_TRUE(returns_or_throws([&] { return make().centroids(exec_); }));
  expect_to_survive_updates<IvfFlatIndex<>>(make, search, vectors_, ids_, backend_, file_);
  const IvfFlatIndex index = make();
  for (const Method method : {Method::brute_force, Method::gemm}) {
    const auto refill = [&](VectorNeighbors<>& results, bool earlier) {
      index.search(exec_, queries_, 8, earlier ? 1 : 4, results, {{}, backend_, method});
    };
    EXPECT_TRUE(refills_or_throws<VectorNeighbors<>>(
        refill, [](const auto& results) { return values_of(results.ids); }));
  }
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
