// Each way to pass points and to receive results.
#include <algorithm>
#include <utility>

#include <plesio/plesio.hpp>
#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/results.hpp"

namespace plesio::test {
namespace {

constexpr int n = 150;
constexpr int m = 37;
constexpr int k = 5;

using Kokkos::ALL;
using Range = std::pair<int, int>;

/// A copy of a row-major View in another layout, or inside a larger View.
template <class To, class From>
To copied(const To& to, const From& from) {
  Kokkos::deep_copy(to, from);
  return to;
}

/// Coordinates scattered as in an array of structures of arrays.
template <class Scalar>
struct Tiles {
  KOKKOS_INLINE_FUNCTION Scalar operator()(int i, int c) const { return tiles(i / 10, c, i % 10); }

  RowMajor<Scalar***> tiles;
};

template <class Scalar>
Tiles<Scalar> to_tiles(const Rows& rows) {
  const int64_t tiles = rows.size() / 10 + 1;
  std::vector<double> values(tiles * rows.dimensions * 10);
  for (int64_t i = 0; i < rows.size(); ++i) {
    for (int c = 0; c < rows.dimensions; ++c) {
      values[(i / 10 * rows.dimensions + c) * 10 + i % 10] = rows.values[i * rows.dimensions + c];
    }
  }
  return {to_view<Scalar***>(values, tiles, rows.dimensions, 10)};
}

template <class Scalar>
class Views : public testing::Test {
 protected:
  using Left = Kokkos::View<Scalar**, Kokkos::LayoutLeft, Memory>;

  Views() { use(3); }

  void use(int dimensions) {
    use(Generator(Shape::uniform, precision_of<Scalar>, dimensions).problem(n, m));
  }

  /// Two stacked clouds, as rank-3 Views.
  std::pair<RowMajor<Scalar***>, RowMajor<Scalar***>> use_batch() {
    Generator make(Shape::uniform, precision_of<Scalar>);
    const Rows points = make.batch({n, n}, Packing::stacked);
    use(make.problem(points, make.batch({m, m}, Packing::stacked)));
    return {RowMajor<Scalar***>(points_.data(), 2, n, 3),
            RowMajor<Scalar***>(queries_.data(), 2, m, 3)};
  }

  void use(const Problem& problem) {
    problem_ = problem;
    points_ = to_points<Scalar>(problem.points);
    queries_ = to_points<Scalar>(*problem.queries);
  }

  /// Runs `search(path)` on each available path, and checks the Answer that it returns.
  template <class Search>
  void expect_right(const Question& question, const Search& search) {
    for (const Path& path : all_paths()) {
      if (!is_available(path, problem_, question)) continue;
      ASSERT_TRUE(is_right(search(path), problem_, question)) << path;
    }
  }

  template <class Points, class Queries, class Results>
  void search(const Path& path, const Points& points, const Queries& queries, Results& results,
              int wanted = k) {
    const KnnOptions options = on(path, KnnOptions{}, &workspace_);
    if (!path.index) return knn(Space(), points, queries, wanted, results, options);
    index_.rebuild(Space(), points, {path.index->backend, path.index->method, &workspace_});
    index_.knn(Space(), queries, wanted, results, options);
  }

  template <bool Batched = false, class Points, class Queries>
  void expect_same_neighbors(const Points& points, const Queries& queries) {
    Neighbors<Scalar, Memory, Batched> results;
    expect_right({.k = k}, [&](const Path& path) {
      spoil(results.indices, results.squared_distances, results.counts);
      search(path, points, queries, results);
      return to_answer(results);
    });
    EXPECT_EQ(to_vector(points_),
              std::vector<Scalar>(problem_.points.values.begin(), problem_.points.values.end()));
  }

  /// Searches into Views of the caller's, and copies those to row-major ones to read them.
  template <class Points, class Indices, class Distances, class Counts>
  void expect_filled(const Points& points, const Points& queries, const Indices& indices,
                     const Distances& distances, const Counts& counts) {
    expect_right({.k = k}, [&](const Path& path) {
      spoil(indices, distances, counts);
      const NeighborViews views{indices, distances, counts};
      search(path, points, queries, views);
      return Answer{read<int32_t>(indices), read<double>(distances), read<int32_t>(counts)};
    });
  }

  template <class T, class View>
  static std::vector<T> read(const View& view) {
    Kokkos::LayoutRight layout;
    for (int axis = 0; axis < detail::rank_of<View>; ++axis)
      layout.dimension[axis] = view.extent(axis);
    return to_vector_of<T>(copied(RowMajor<typename View::data_type>("copy", layout), view));
  }

  Problem problem_;
  RowMajor<Scalar**> points_;
  RowMajor<Scalar**> queries_;
  Workspace workspace_;
  PointIndex<Scalar> index_;
};

using Scalars = testing::Types<float, double>;
TYPED_TEST_SUITE(Views, Scalars);

TYPED_TEST(Views, ColumnMajorPoints) {
  using Left = typename TestFixture::Left;
  for (const int dimensions : {1, 2, 3, 4, 40}) {
    this->use(dimensions);
    this->expect_same_neighbors(copied(Left("points", n, dimensions), this->points_),
                                copied(Left("queries", m, dimensions), this->queries_));
  }
}

TYPED_TEST(Views, ConstUnmanagedPointsWithAStaticExtent) {
  using Fixed =
      Kokkos::View<const TypeParam* [3], Kokkos::LayoutRight, Memory, Kokkos::MemoryUnmanaged>;
  this->expect_same_neighbors(Fixed(this->points_.data(), n), this->queries_);
}

// The window starts at an odd element, so its rows are not aligned for wide loads.
TYPED_TEST(Views, WindowsIntoLargerArrays) {
  for (const int dimensions : {3, 8}) {
    this->use(dimensions);
    const RowMajor<TypeParam**> wide("wide", n + 2, dimensions + 3);
    const typename TestFixture::Left tall("tall", m + 5, dimensions + 1);
    const Range columns(1, dimensions + 1);
    this->expect_same_neighbors(
        copied(Kokkos::subview(wide, Range(2, n + 2), columns), this->points_),
        copied(Kokkos::subview(tall, Range(3, m + 3), columns), this->queries_));
  }
}

TYPED_TEST(Views, PackedRowsThatAreNotAligned) {
  for (const int dimensions : {3, 4, 32}) {
    this->use(dimensions);
    const RowMajor<TypeParam*> memory("memory", n * dimensions + 1);
    const RowMajor<TypeParam**> shifted(memory.data() + 1, n, dimensions);
    this->expect_same_neighbors(copied(shifted, this->points_), this->queries_);
  }
}

TYPED_TEST(Views, SeparateCoordinateArrays) {
  const auto column = [](const auto& view, int c) { return Kokkos::subview(view, ALL, c); };
  const auto& p = this->points_;
  const auto& q = this->queries_;
  this->expect_same_neighbors(points(column(p, 0), column(p, 1), column(p, 2)),
                              points(column(q, 0), column(q, 1), column(q, 2)));
  this->use(2);
  this->expect_same_neighbors(points(column(p, 0), column(p, 1)), q);
  this->use(1);
  this->expect_same_neighbors(p, points(RowMajor<TypeParam*>(q.data(), m)));
}

TYPED_TEST(Views, Accessors) {
  for (const int dimensions : {3, 6}) {
    this->use(dimensions);
    this->expect_same_neighbors(
        points(n, to_tiles<TypeParam>(this->problem_.points), dimensions),
        points(m, to_tiles<TypeParam>(*this->problem_.queries), dimensions));
  }
}

TYPED_TEST(Views, ColumnMajorBatches) {
  using Left = Kokkos::View<TypeParam***, Kokkos::LayoutLeft, Memory>;
  const auto [clouds, queries] = this->use_batch();
  this->template expect_same_neighbors<true>(copied(Left("points", 2, n, 3), clouds),
                                             copied(Left("queries", 2, m, 3), queries));
}

TYPED_TEST(Views, PackedAccessorWithStridedOffsets) {
  this->use_batch();
  const auto offsets = to_view<int64_t**>(std::vector{0, 0, n, m, 2 * n, 2 * m}, 3, 2);
  this->expect_same_neighbors(packed(points(2 * n, to_tiles<TypeParam>(this->problem_.points)),
                                     Kokkos::subview(offsets, ALL, 0)),
                              packed(this->queries_, Kokkos::subview(offsets, ALL, 1)));
}

TYPED_TEST(Views, ResultsInEitherLayoutAndWidth) {
  using Left = typename TestFixture::Left;
  this->expect_filled(this->points_, this->queries_, RowMajor<int64_t**>("indices", m, k),
                      Left("distances", m, k), RowMajor<int64_t*>("counts", m));
  this->expect_filled(this->points_, this->queries_,
                      Kokkos::View<int32_t**, Kokkos::LayoutLeft, Memory>("indices", m, k),
                      RowMajor<TypeParam**>("distances", m, k), RowMajor<int32_t*>("counts", m));
}

TYPED_TEST(Views, ResultsOfRankThree) {
  const auto [clouds, queries] = this->use_batch();
  this->expect_filled(clouds, queries,
                      Kokkos::View<int64_t***, Kokkos::LayoutLeft, Memory>("indices", 2, m, k),
                      RowMajor<TypeParam***>("distances", 2, m, k),
                      Kokkos::View<int32_t**, Kokkos::LayoutLeft, Memory>("counts", 2, m));
}

TYPED_TEST(Views, IndicesAloneInAWindowWithPadding) {
  this->use(Generator(Shape::uniform, precision_of<TypeParam>).problem(k - 2, m));
  const RowMajor<int64_t**> larger("larger", m + 2, k + 2);
  const auto window = Kokkos::subview(larger, Range(1, m + 1), Range(1, k + 1));
  this->expect_right({.k = k, .with_distances = false}, [&](const Path& path) {
    spoil(larger);
    const NeighborViews views{.indices = window};
    this->search(path, this->points_, this->queries_, views);
    const std::vector<int64_t> all = to_vector(larger);
    EXPECT_EQ(std::count(all.begin(), all.end(), -1), 2 * m) << path;
    EXPECT_EQ(std::count(all.begin(), all.end(), -7), std::ssize(all) - m * k) << path;
    return Answer{.indices = TestFixture::template read<int32_t>(window),
                  .counts = std::vector<int32_t>(m, k - 2)};
  });
}

// Packed and aligned, packed only, and with gaps between the rows.
TYPED_TEST(Views, ShiftsOfAnOpenSearchAreZero) {
  using Window = Kokkos::View<Shift**, Kokkos::LayoutStride, Memory, Kokkos::MemoryUnmanaged>;
  for (const int wanted : {1, k, 8}) {
    for (const auto& [start, gap] : {Range(0, 0), Range(1, 0), Range(0, 4)}) {
      const int stride = wanted + gap;
      const std::vector<Shift> before(start + m * stride + 2, Shift{7, 7, 7});
      std::vector<Shift> after = before;
      for (int i = 0; i < m; ++i) std::fill_n(&after[start + i * stride], wanted, Shift{});

      const RowMajor<int32_t**> indices("indices", m, wanted);
      const RowMajor<int32_t*> counts("counts", m);
      this->expect_right(
          {.k = wanted, .with_distances = false}, [&, first = start](const Path& path) {
            const auto memory = to_view<Shift*>(before, before.size());
            const Window shifts(memory.data() + first, Kokkos::LayoutStride(m, stride, wanted, 1));
            const NeighborViews views{.indices = indices, .counts = counts, .shifts = shifts};
            this->search(path, this->points_, this->queries_, views, wanted);
            EXPECT_EQ(to_vector(memory), after) << path;
            return Answer{.indices = to_vector(indices), .counts = to_vector(counts)};
          });
    }
  }
}

TYPED_TEST(Views, CallsThatReturnTheirResults) {
  const Space exec;
  const Question ball{.kind = Kind::ball_query, .k = k, .radius = 0.3};
  const Question all{.kind = Kind::radius_search, .radius = 0.3, .with_distances = false};
  const auto expect_each_call = [&](const auto& cloud, const auto& queries) {
    const Problem& problem = this->problem_;
    EXPECT_TRUE(is_right(to_answer(knn(exec, cloud, queries, k)), problem, {.k = k}));
    EXPECT_TRUE(is_right(to_answer(ball_query(exec, cloud, queries, 0.3, k)), problem, ball));
    EXPECT_TRUE(is_right(to_answer(radius_search(exec, cloud, queries, 0.3)), problem, all));
    const PointIndex index(exec, cloud);
    EXPECT_TRUE(is_right(to_answer(index.knn(exec, queries, k)), problem, {.k = k}));
    EXPECT_TRUE(is_right(to_answer(index.ball_query(exec, queries, 0.3, k)), problem, ball));
    EXPECT_TRUE(is_right(to_answer(index.radius_search(exec, queries, 0.3)), problem, all));
  };
  expect_each_call(this->points_, this->queries_);
  const auto [clouds, queries] = this->use_batch();
  expect_each_call(clouds, queries);
  this->problem_.queries.reset();
  expect_each_call(clouds, self);
  EXPECT_EQ(knn(exec, clouds, self, k).indices.extent_int(1), n);
}

}  // namespace
}  // namespace plesio::test
