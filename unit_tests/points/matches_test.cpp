// What is particular to `count`, `for_each_match`, `view` and squared radii. That they find the
// right matches is checked with every radius search, as a Via.
#include <gtest/gtest.h>

#include <plesio/plesio.hpp>
#include "points/harness/callbacks.hpp"
#include "points/harness/check.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/paths.hpp"
#include "points/harness/reference.hpp"
#include "points/harness/results.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {

/// Logs up to three matches of each query.
struct StopAfterThree {
  KOKKOS_INLINE_FUNCTION Next operator()(const Match<float>& match) const {
    log(match);
    return log.taken(match.query) < 3 ? Next::go_on : Next::stop;
  }

  MatchLog<float, Memory> log;
};

namespace {

using Sequence = std::vector<std::tuple<int32_t, int32_t, int32_t, int32_t, int32_t>>;

Sequence sequence_of(const std::vector<Match<float>>& matches) {
  Sequence all;
  for (const Match<float>& m : matches)
    all.emplace_back(m.query, m.index, m.shift.x, m.shift.y, m.shift.z);
  return all;
}

constexpr Launch both_launches[] = {Launch::thread_per_query, Launch::warp_per_query};

/// Open space, a cell around the points, and one so small that the index moves them into it.
const Cell match_cells[] = {Cell::open(), Cell::orthorhombic(1, 1, 1),
                            Cell::triclinic({0.6, 0, 0}, {0.1, 0.7, 0}, {0, 0.2, 0.5})};

template <class ExecutionSpace>
Sequence order_on(const Rows& rows, const Cell& cell, const MatchOptions& options,
                  bool by_view = false) {
  using Where = typename ExecutionSpace::memory_space;
  const ExecutionSpace exec;
  const auto offsets = to_view<int32_t*, Where>(rows.bounds, rows.bounds.size());
  const PointIndex index(exec, packed(to_points<float, Where>(rows), offsets), cell,
                         {.backend = options.backend});
  const MatchLog<float, Where> log(to_vector(index.count(exec, self, 0.15)));
  if (by_view) {
    AskView<float, Where>(index.view(), rows, {.radius = 0.15}).log_matches(exec, log);
  } else {
    index.for_each_match(exec, self, 0.15, log, options);
  }
  return sequence_of(log.as_they_came());
}

TEST(Counts, TheirWorkspaceTellsOfABadRadius) {
  const Space exec;
  const auto points = to_view<float**>(std::vector<float>{0, 1, 2}, 3, 1);
  const auto radii = to_view<float*>(std::vector<float>{1, -1, 1}, 3);
  const PointIndex index(exec, points);
  for (const Backend backend : backends()) {
    Workspace workspace;
    const auto count_and_ask = [&] {
      static_cast<void>(
          index.count(exec, self, radii, {.backend = backend, .workspace = &workspace}));
      check_status(exec, workspace);
    };
    EXPECT_TRUE(fails_with(count_and_ask, {"radius"}));
    EXPECT_NO_THROW(check_status(exec, workspace));
  }
}

TEST(Callbacks, ComeInOneOrderEverywhere) {
  for (const bool has_core : {false, true}) {
    Rows rows =
        Generator(Shape::uniform, Precision::float32).batch({1500, 0, 40, 700}, Packing::offsets);
    // A dense core makes runs of equal keys, which are sorted by other code.
    for (int64_t i = 0; has_core && i < 900; ++i) rows.values[i] *= 1e-6;
    for (const Cell& cell : match_cells) {
      const Sequence expected = order_on<HostSpace>(rows, cell, {});
      ASSERT_GT(expected.size(), 10'000U);
      EXPECT_TRUE(order_on<Space>(rows, cell, {}, true) == expected);
      for (const Backend backend : backends()) {
        for (const Launch launch : both_launches) {
          EXPECT_TRUE(order_on<Space>(rows, cell, {.backend = backend, .launch = launch}) ==
                      expected)
              << to_string(backend) << ' ' << to_string(launch);
        }
      }
    }
  }
}

TEST(Callbacks, ComeInOneOrderAbove3Dimensions) {
  for (const Shape shape : {Shape::uniform, Shape::identical}) {
    const Rows rows = Generator(shape, Precision::float32, 4)
                          .batch({shape == Shape::uniform ? 3000 : 150, 0, 40}, Packing::offsets);
    const Sequence expected = order_on<HostSpace>(rows, {}, {});
    ASSERT_GT(expected.size(), 4000U);
    for (const Backend backend : backends())
      EXPECT_TRUE(order_on<Space>(rows, {}, {.backend = backend}) == expected);
  }
}

TEST(Callbacks, StopEndsOnlyItsOwnQuery) {
  const Space exec;
  const auto points = to_points<float>(Generator(Shape::uniform, Precision::float32).cloud(900));
  for (const Cell& cell : match_cells) {
    const PointIndex index(exec, points, cell);
    for (const double radius : {0.08, 0.6}) {
      const std::vector<int64_t> counts = to_vector(index.count(exec, self, radius));
      const MatchLog<float, Memory> all(counts);
      index.for_each_match(exec, self, radius, all);
      Sequence expected;
      std::vector<int64_t> capped(counts.size());
      for (const auto& match : sequence_of(all.as_they_came())) {
        if (int64_t& taken = capped[std::get<0>(match)]; taken < 3) {
          ++taken;
          expected.push_back(match);
        }
      }
      for (const Backend backend : backends()) {
        for (const Launch launch : both_launches) {
          const StopAfterThree body{MatchLog<float, Memory>(capped)};
          index.for_each_match(exec, self, radius, body, {.backend = backend, .launch = launch});
          EXPECT_TRUE(sequence_of(body.log.as_they_came()) == expected);
        }
      }
    }
  }
}

TEST(Counts, StopAtTheirLimitOnEveryPath) {
  const Space exec;
  for (const int dimensions : {3, 5}) {
    const auto points =
        to_points<double>(Generator(Shape::non_finite, Precision::float64, dimensions).cloud(500));
    const PointIndex index(exec, points);
    const std::vector<int64_t> offsets = to_vector(index.radius_search(exec, self, 0.35).offsets);
    for (const int64_t at_most : {0, 1, 7, 40, 1000}) {
      std::vector<int32_t> expected;
      for (int q = 0; q < 500; ++q)
        expected.push_back(static_cast<int32_t>(std::min(at_most, offsets[q + 1] - offsets[q])));
      for (const Path& path : direct_paths()) {
        const Problem like{"", Precision::float64, {.dimensions = dimensions}};
        if (!is_available(path, like, {.kind = Kind::radius_search})) continue;
        const RowMajor<int32_t*> counts("counts", 500);
        spoil(counts);
        index.count(exec, self, 0.35, counts, on(path, CountOptions{.at_most = at_most}));
        EXPECT_EQ(to_vector(counts), expected) << path << ", at most " << at_most;
      }
    }
  }
}

// A radius search counts first, and Via::callbacks calls `count`.
TEST(Counts, TakeWholeNodesOnEveryPath) {
  std::vector<Path> paths = all_paths();
  std::erase_if(paths, [](const Path& path) { return path.method != Method::tree || !path.index; });
  for (int seed = first_seed(); seed < first_seed() + random_cases(60) && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    const int dimensions = random.pick({1, 2, 3, 3, 3, 5});
    const Shape shape = random.pick({Shape::uniform, Shape::lattice, Shape::identical,
                                     Shape::tight_clusters, Shape::non_finite});
    Generator generator(shape, random.pick({Precision::float32, Precision::float64}), dimensions,
                        seed);
    const Packing packing = random.pick({Packing::lengths, Packing::offsets});
    Problem problem = random.one_in(2)
                          ? generator.problem(3300, 5)
                          : generator.problem(generator.batch({1100, 0, 2300}, packing),
                                              generator.batch({2, 1, 3}, packing));
    if (random.one_in(4)) {
      problem.box.lengths.assign(dimensions, random.pick({0.7, 8.0}));
    } else if (dimensions == 3 && shape != Shape::lattice) {
      problem.cell = match_cells[random.below(3)];
    }
    const Norm norm = random.pick({Norm::l2, Norm::l2, Norm::l1, Norm::linf});
    const double radius = problem.cell.is_periodic()
                              ? random.pick({0.0, 0.8, 1.1})
                              : random.pick({radius_holding(problem, 2000, norm), 4.0, infinity});
    EXPECT_TRUE(is_exact(problem,
                         {{.kind = Kind::radius_search,
                           .radius = radius,
                           .exclude_self = random.one_in(2),
                           .strict = random.one_in(2),
                           .with_distances = false,
                           .norm = norm}},
                         paths));
  }
}

// Enough points for whole nodes on two levels. Each radius is some point's distance.
TEST(Counts, OfThePointsThemselvesInVastBalls) {
  const Space exec;
  for (const Shape shape : {Shape::identical, Shape::non_finite}) {
    for (const int dimensions : {1, 4}) {
      if (shape == Shape::non_finite && dimensions > 3) continue;  // Too much surface to be quick.
      const Problem problem = Generator(shape, Precision::float32, dimensions).self_problem(44'000);
      const PointIndex index(exec, to_points<float>(problem.points));
      const double radius = radius_holding(problem, 34'000);
      const std::vector<Expected> expected = brute_force(
          problem, {.kind = Kind::radius_search, .radius = radius, .exclude_self = true}, 12);
      for (const Backend backend : backends()) {
        for (const int64_t at_most : {1500, 43'999}) {
          const std::vector<int64_t> counts = to_vector(index.count(
              exec, self, radius, {.exclude_self = true, .at_most = at_most, .backend = backend}));
          for (const Expected& one : expected)
            EXPECT_EQ(counts[one.query], std::min<int64_t>(std::ssize(one.neighbors), at_most));
        }
      }
    }
  }
}

TEST(SquaredRadii, KeepTheKthNeighbor) {
  const Space exec;
  const PointIndex index(
      exec, to_points<float>(Generator(Shape::uniform, Precision::float32).cloud(2000)));
  const auto farthest =
      Kokkos::subview(index.knn(exec, self, 8).squared_distances, Kokkos::ALL(), 7);
  EXPECT_EQ(to_vector(index.count(exec, self, squared(farthest))), std::vector<int64_t>(2000, 8));
  EXPECT_EQ(to_vector(index.count(exec, self, squared(farthest), {.strict = true})),
            std::vector<int64_t>(2000, 7));
}

TEST(Callbacks, BadRequestsNameTheirCause) {
  const Space exec;
  const auto points = to_view<float**>(std::vector{0, 1, 3}, 3, 1);
  const PointIndex index(exec, points);
  const PointIndex flat(exec, points, {.method = Method::brute_force});
  const PointIndex periodic(exec, points, Cell::orthorhombic(4, 1, 1, {true, false, false}));
  const MatchLog<float, Memory> log(std::vector<int64_t>(3));

  EXPECT_TRUE(
      fails_with([&] { flat.for_each_match(exec, self, 1, log); }, {"for_each_match", "no tree"}));
  EXPECT_TRUE(fails_with([&] { (void)flat.view(); }, {"view", "no tree"}));
  EXPECT_TRUE(fails_with([&] { (void)PointIndex<float>().view(); }, {"view", "no points yet"}));
  EXPECT_TRUE(fails_with([&] { index.for_each_match(exec, self, -1, log); }, {"radius is -1"}));
  EXPECT_TRUE(fails_with([&] { periodic.for_each_match(exec, self, 1e9, log); }, {"2^24 images"}));
  EXPECT_TRUE(fails_with([&] { (void)periodic.count(exec, self, 1e9); }, {"count", "2^24 images"}));
  EXPECT_TRUE(
      fails_with([&] { (void)index.count(exec, self, 1, {.at_most = -2}); }, {"at_most is -2"}));
  EXPECT_TRUE(fails_with([&] { index.count(exec, self, 1, RowMajor<int32_t*>("two", 2)); },
                         {"counts has the shape 2"}));
  EXPECT_TRUE(fails_with(
      [&] { (void)index.knn(exec, self, 1, {.max_radius = squared(1.0), .norm = Norm::l1}); },
      {"l1 does not square"}));
  EXPECT_TRUE(log.as_they_came().empty());
}

}  // namespace
}  // namespace plesio::test
