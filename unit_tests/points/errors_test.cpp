// What bad calls say, and that they leave their objects as they were.
#include <new>

#include <plesio/plesio.hpp>
#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/results.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

using Points = RowMajor<float**>;
using Clouds = RowMajor<float***>;
using Integers = RowMajor<int32_t*>;

#define EXPECT_ERROR(call, ...) \
  EXPECT_TRUE(fails_with([&] { static_cast<void>(call); }, {__VA_ARGS__}))

class Errors : public testing::Test {
 protected:
  Space exec_;
  Problem problem_ = Generator(Shape::uniform, Precision::float32).problem(90, 17);
  Points points_ = to_points<float>(problem_.points);
  Points queries_ = to_points<float>(*problem_.queries);
};

TEST_F(Errors, Dimensions) {
  const Points flat("flat", 5, 2);
  EXPECT_ERROR(knn(exec_, points_, flat, 1),
               "plesio::knn: queries have 2 coordinates but points have 3");
  EXPECT_ERROR(ball_query(exec_, points_, flat, 1, 1), "plesio::ball_query", "2", "3");
  EXPECT_ERROR(radius_search(exec_, points_, flat, 1), "plesio::radius_search", "2", "3");
  EXPECT_ERROR(PointIndex(exec_, points_).knn(exec_, flat, 1), "plesio::PointIndex::knn", "2", "3");
  EXPECT_ERROR(knn(exec_, Points("none", 5, 0), self, 1), "plesio::knn", "0 coordinates");
}

TEST_F(Errors, NumbersOutOfRange) {
  EXPECT_ERROR(knn(exec_, points_, self, -4), "plesio::knn", "k", "-4");
  EXPECT_ERROR(knn(exec_, points_, self, int64_t{1} << 62), "plesio::knn", "4611686018427387904");
  EXPECT_ERROR(ball_query(exec_, points_, self, 1, -4), "max_neighbors", "-4");
  EXPECT_ERROR(knn(exec_, points_, self, 1, {.max_radius = -2.5}), "max_radius", "-2.5");
  EXPECT_ERROR(ball_query(exec_, points_, self, -2.5, 1), "radius", "-2.5");
  EXPECT_ERROR(radius_search(exec_, points_, self, not_a_number), "radius", "nan");
}

TEST_F(Errors, CountsOfRows) {
  EXPECT_ERROR(knn(exec_, points(-3, points_), self, 1), "plesio::knn", "-3");
  EXPECT_ERROR(PointIndex(exec_, points(int64_t{1} << 31, points_)), "2147483648", "2147483647");
  EXPECT_ERROR(PointIndex(exec_, points(RowMajor<float*>("x", 4), RowMajor<float*>("y", 5))),
               "plesio::points", "4", "5");
}

TEST_F(Errors, RadiiOfTheWrongShapeOrType) {
  EXPECT_ERROR(ball_query(exec_, points_, queries_, RowMajor<float*>("radii", 16), 1), "radi", "16",
               "17");
  EXPECT_ERROR(ball_query(exec_, points_, queries_, Integers("radii", 17), 1), "radi", "float");
}

TEST_F(Errors, BatchesThatDoNotMatch) {
  const Clouds four("four", 4, 10, 3);
  EXPECT_ERROR(knn(exec_, four, Clouds("five", 5, 10, 3), 1), "plesio::knn", "cloud", "4", "5");
  EXPECT_ERROR(knn(exec_, four, queries_, 1), "cloud", "4", "1");
  EXPECT_ERROR(knn(exec_, batch(four, Integers("lengths", 7)), self, 1), "lengths", "7", "4");
  EXPECT_ERROR(knn(exec_, batch(four, RowMajor<float*>("lengths", 4)), self, 1), "lengths",
               "integers");
  EXPECT_ERROR(knn(exec_, packed(points_, Integers("offsets", 0)), self, 1), "offsets");
}

TEST_F(Errors, LengthPastTheArrayOnAHost) {
  using Host = Kokkos::HostSpace;
  const RowMajor<float***, Host> cloud("cloud", 1, 4, 3);
  const auto lengths = to_view<int32_t*, Host>(std::vector{6}, 1);
  EXPECT_ERROR(knn(HostSpace(), batch(cloud, lengths), self, 1), "plesio::knn", "length", "6", "4");
}

TEST_F(Errors, ResultViewsOfTheWrongShapeOrType) {
  const RowMajor<int32_t**> indices("indices", 17, 4);
  const auto into = [&](const NeighborViews& views) { knn(exec_, points_, queries_, 4, views); };
  EXPECT_ERROR(into({}), "plesio::knn", "indices");
  EXPECT_ERROR(into({RowMajor<int32_t**>("narrow", 17, 3)}), "indices", "17 x 3", "17 x 4");
  EXPECT_ERROR(into({Points("reals", 17, 4)}), "indices", "integers");
  EXPECT_ERROR(into({RowMajor<const int32_t**>(indices)}), "indices", "const");
  EXPECT_ERROR(into({indices, Points("short", 16, 4)}), "squared_distances", "16 x 4");
  EXPECT_ERROR(into({indices, RowMajor<double**>("wide", 17, 4)}), "squared_distances");
  EXPECT_ERROR(into({.indices = indices, .counts = Integers("short", 16)}), "counts", "16");
  EXPECT_ERROR(into({.indices = indices, .status = Integers("vector", 2)}), "status");
  EXPECT_EQ(to_vector(indices), std::vector<int32_t>(indices.size()));
}

TEST_F(Errors, UnavailableChoices) {
  const Points wide("wide", 10, 17);
  EXPECT_ERROR(knn(exec_, wide, self, 1, {.method = Method::tree}), "tree", "17", "16");
  EXPECT_ERROR(PointIndex(exec_, wide, {.method = Method::tree}), "plesio::PointIndex", "tree");
  EXPECT_ERROR(ball_query(exec_, wide, self, 1, 1, {.method = Method::gemm}), "gemm", "nearest");
  EXPECT_ERROR(radius_search(exec_, wide, self, 1, {.launch = Launch::split_points}),
               "split_points");
  EXPECT_ERROR(PointIndex<float>().knn(exec_, queries_, 1), "plesio::PointIndex::knn", "rebuild");
}

TEST_F(Errors, MemoryThatTheDeviceCannotReach) {
  if (!on_device()) GTEST_SKIP() << "there is only one memory space";
  using Host = Kokkos::HostSpace;
  const RowMajor<float*, Host> radii("radii", 17);
  const RowMajor<int32_t*, Host> offsets("offsets", 2);
  const NeighborViews views{RowMajor<int32_t**, Host>("indices", 17, 1)};
  EXPECT_ERROR(ball_query(exec_, points_, queries_, radii, 1), "cannot reach", "radi");
  EXPECT_ERROR(knn(exec_, packed(points_, offsets), self, 1), "cannot reach", "offsets");
  EXPECT_ERROR(knn(exec_, points_, queries_, 1, views), "cannot reach", "indices");

  Workspace workspace;
  const KnnOptions options{.method = Method::tree, .workspace = &workspace};
  const auto on_host = to_points<float, Host>(problem_.points);
  EXPECT_NO_THROW(static_cast<void>(knn(HostSpace(), on_host, self, 1, options)));
  EXPECT_ERROR(knn(exec_, points_, self, 1, options), "workspace");
}

TEST_F(Errors, RefusedCallsChangeNothing) {
  PointIndex index(exec_, points_);
  auto results = index.knn(exec_, queries_, 3);
  const Points wide("wide", 200, 17);
  EXPECT_ERROR(index.rebuild(exec_, wide, {.method = Method::tree}), "plesio::PointIndex::rebuild");
  EXPECT_ERROR(index.knn(exec_, wide, 5, results), "coordinates");
  EXPECT_ERROR(knn(exec_, wide, self, 5, results, {.method = Method::tree}), "tree");
  EXPECT_TRUE(is_right(to_answer(results), problem_, {.k = 3}));
  EXPECT_TRUE(is_right(to_answer(index.knn(exec_, queries_, 3)), problem_, {.k = 3}));
}

// AddressSanitizer ends the program in place of refusing such an allocation.
#if !defined(__SANITIZE_ADDRESS__)
TEST_F(Errors, ResultsTooLargeForAnyMemory) {
  const Points many("many", 1 << 17, 3);
  for (const Backend backend : backends()) {
    auto results = knn(exec_, points_, queries_, 3);
    EXPECT_ERROR(knn(exec_, points_, many, 1 << 30, results, {.backend = backend}), "plesio::knn",
                 "bytes");
    EXPECT_TRUE(is_right(to_answer(results), problem_, {.k = 3}));
    knn(exec_, points_, queries_, 4, results, {.backend = backend});
    EXPECT_TRUE(is_right(to_answer(results), problem_, {.k = 4}));
  }
}
#endif

/// Grants `grants` requests, then fails in one of the two ways that an Allocator may.
Allocator failing_after(int grants, bool throws) {
  return [=](std::size_t bytes, const char* /*label*/) mutable -> std::shared_ptr<void> {
    if (grants-- <= 0) return throws ? throw std::bad_alloc() : nullptr;
    const RowMajor<char*> block("block", bytes);
    return {block.data(), [block](void*) {}};
  };
}

/// Fails each allocation of `call(workspace)` in turn, and asks `is_intact()` after each.
template <class Call, class IsIntact>
void fail_each_allocation(const Call& call, const IsIntact& is_intact) {
  for (const bool throws : {false, true}) {
    Workspace workspace(failing_after(0, throws));
    ASSERT_TRUE(fails_with([&] { call(&workspace); }, {"plesio::", "out of memory", "bytes"}));
    ASSERT_TRUE(is_intact());
  }
  for (int grants = 1;; ++grants) {
    Workspace workspace(failing_after(grants, false));
    if (!fails_with([&] { call(&workspace); }, {"out of memory"})) return Space().fence();
    ASSERT_TRUE(is_intact()) << "after " << grants << " allocations";
  }
}

TEST_F(Errors, FailingAllocatorChangesNothing) {
  Generator make(Shape::outlier, Precision::float32);
  const Question all{.kind = Kind::radius_search, .radius = 0.3, .with_distances = false};
  // Smaller clouds would reuse the objects' storage; larger ones would replace it.
  for (const int size : {15, 3000}) {
    const Points others = to_points<float>(make.cloud(size));
    for (const Backend backend : backends()) {
      const Path path{backend, Method::tree};
      PointIndex index(exec_, points_);
      auto nearest = index.knn(exec_, queries_, 3);
      auto matches = index.radius_search(exec_, queries_, 0.3);
      fail_each_allocation(
          [&](Workspace* workspace) {
            knn(exec_, others, others, 3, nearest, on(path, KnnOptions{}, workspace));
          },
          [&] { return is_right(to_answer(nearest), problem_, {.k = 3}); });
      fail_each_allocation(
          [&](Workspace* workspace) {
            radius_search(exec_, others, self, 0.1, matches,
                          on(path, RadiusSearchOptions{}, workspace));
          },
          [&] { return is_right(to_answer(matches), problem_, all); });
      fail_each_allocation(
          [&](Workspace* workspace) {
            index.rebuild(exec_, others, {backend, Method::tree, workspace});
          },
          [&] { return is_right(to_answer(index.knn(exec_, queries_, 3)), problem_, {.k = 3}); });
      EXPECT_EQ(index.size(), size);
      EXPECT_EQ(nearest.counts.extent_int(0), size);
      EXPECT_EQ(matches.offsets.extent_int(0), size + 1);
    }
  }
}

}  // namespace
}  // namespace plesio::test
