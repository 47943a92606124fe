// What needs Kokkos itself: ways to give positions and take results, other spaces, and allocation.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <plesio/plesio.hpp>
#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/runtime.hpp"
#include "support/views.hpp"

namespace plesio::test {
namespace {

constexpr int count = 3000;
const ParticleSystem box{.cell = Cell::orthorhombic(12, 12, 12)};

std::vector<float> random_values(int size) {
  Random random(1);
  std::vector<float> values(size);
  for (float& value : values) value = static_cast<float>(12 * random.uniform());
  return values;
}

struct CountPairs {
  KOKKOS_INLINE_FUNCTION void operator()(const Pair<float>& /*pair*/, std::int64_t& sum) const {
    ++sum;
  }
};

struct Longest {
  KOKKOS_INLINE_FUNCTION void operator()(const Pair<float>& pair, float& longest) const {
    if (pair.squared_distance > longest) longest = pair.squared_distance;
  }
};

// As a host code has it: a member that is set up later, and Views with room to spare.
TEST(PairViews, ADefaultListAndLongerViews) {
  const Space exec;
  const auto x = to_view<float**>(std::vector<float>{0, 1, 2, NAN}, 4, 1);
  const auto radii = to_view<float*>(std::vector<float>{1, 0, 0, -1, -1}, 5);
  NeighborList<float> list;
  EXPECT_FALSE(list.is_built());
  EXPECT_TRUE(fails_with([&] { list.update(exec, x); }, {"no options"}));

  list = NeighborList<float>({.radii = Radii::larger, .skin = 0.1});
  EXPECT_TRUE(fails_with([&] { list.build(exec, x, {.radii = radii}); }, {"states its count"}));
  EXPECT_TRUE(fails_with([&] { list.build(exec, x, {.radii = radii, .count = 5}); }, {"only 4"}));
  list.build(exec, x, {.radii = radii, .count = 3});
  EXPECT_FALSE(list.update(exec, x));
  EXPECT_EQ(to_vector(list.counts()), (std::vector{1, 1, 0}));
  std::int64_t pairs = 0;
  list.reduce_pairs(exec, x, {.radii = radii, .count = 3}, CountPairs{}, pairs);
  EXPECT_EQ(pairs, 2);
}

TEST(PairViews, StridedAndSeparateCoordinates) {
  const Space exec;
  const auto wide = to_view<float**>(random_values(5 * count), count, 5);
  const auto column = [&](int c) { return Kokkos::subview(wide, Kokkos::ALL(), c); };
  const auto strided = Kokkos::subview(wide, Kokkos::ALL(), std::pair(1, 4));
  const auto separate = points(column(1), column(2), column(3));
  const Kokkos::View<float* [3], Kokkos::LayoutLeft, Memory> left("left", count);
  Kokkos::deep_copy(left, strided);

  NeighborList<float> list({.cutoff = 1.5});
  list.build(exec, left, box);
  const auto expected = to_vector(list.indices());
  list.build(exec, strided, box);
  EXPECT_TRUE(to_vector(list.indices()) == expected);
  list.build(exec, separate, box);
  EXPECT_TRUE(to_vector(list.indices()) == expected);
  EXPECT_FALSE(list.needs_rebuild(exec, separate, box));

  std::int64_t pairs = 0;
  list.reduce_pairs(exec, separate, box, CountPairs{}, pairs);
  EXPECT_EQ(pairs, std::ssize(expected));
}

TEST(PairViews, ReductionsTakeVariablesViewsAndReducers) {
  const Space exec;
  const auto x = to_view<float**>(random_values(3 * count), count, 3);
  NeighborList<float> list({.cutoff = 1.5, .skin = 0.5});
  list.build(exec, x, box);

  std::int64_t unlisted = 0;
  reduce_pairs(exec, x, box, list.options(), CountPairs{}, unlisted);
  const Kokkos::View<std::int64_t, Memory> listed("listed");
  list.reduce_pairs(exec, x, box, CountPairs{}, listed);
  EXPECT_EQ(to_vector(listed)[0], unlisted);
  EXPECT_GT(list.stored_pairs(), 2 * unlisted);

  float longest = 0;
  list.reduce_pairs(exec, x, box, Longest{}, Kokkos::Max<float>(longest));
  EXPECT_GT(longest, 2.24F);
  EXPECT_LE(longest, 2.25F);
}

TEST(PairViews, ColumnsConvertToLayoutLeft) {
  const auto x = to_view<float**>(std::vector{0, 1, 2}, 3, 1);
  NeighborList<float> list({.cutoff = 1, .layout = RowLayout::column_major, .sort_rows = true});
  list.build(Space(), x);
  const Kokkos::View<const int**, Kokkos::LayoutLeft, Memory> columns = list.padded_indices();
  std::vector<int> expected = {1, 0, 1, -1, 2, -1};
  expected.resize(columns.size(), -1);
  EXPECT_EQ(to_vector(columns), expected);
  EXPECT_TRUE(fails_with([&] { static_cast<void>(list.offsets()); }, {"padded_indices"}));
}

TEST(PairViews, TheHostGivesTheSameOrder) {
  const std::vector<float> values = random_values(3 * count);
  std::vector<float> sizes = random_values(count);
  for (float& size : sizes) size = 0.5F / (size + 0.1F);
  const auto radii = to_view<float*>(sizes, count);
  const auto host_radii = to_view<float*, Kokkos::HostSpace>(sizes, count);
  const Cell cell = Cell::triclinic({12, 1, 0}, {3, 12, 1}, {-2, 4, 12});

  for (const PairOptions& options :
       {PairOptions{.cutoff = 1.5}, PairOptions{.radii = Radii::sum}}) {
    ParticleSystem system{.cell = cell};
    if (options.radii != Radii::none) system.radii = radii;
    NeighborList<float> list(options);
    list.build(Space(), to_view<float**>(values, count, 3), system);
    if (options.radii != Radii::none) system.radii = host_radii;
    NeighborList<float, Kokkos::HostSpace> host(options);
    host.build(HostSpace(), to_view<float**, Kokkos::HostSpace>(values, count, 3), system);
    EXPECT_TRUE(to_vector(list.indices()) == to_vector(host.indices()));
  }
}

TEST(PairViews, RebuildsAllocateNothing) {
  const Space exec;
  const auto x = to_view<float**>(random_values(3 * count), count, 3);
  for (const Backend backend : backends()) {
    for (const RowLayout layout : {RowLayout::compressed, RowLayout::column_major}) {
      NeighborList<float> list({.cutoff = 1.5, .layout = layout, .backend = backend});
      list.build(exec, x, box);
      const auto rebuild = [&] {
        EXPECT_FALSE(list.update(exec, x, box));
        list.build(exec, x, box);
      };
      EXPECT_EQ(allocations_in(rebuild), 0);
    }
  }
}

TEST(PairViews, ARebuildAfterGrowthAllocatesNothing) {
  const Space exec;
  const auto x = to_view<float**>(random_values(3 * count), count, 3);
  const auto start = Kokkos::subview(x, std::pair(0, count / 2), Kokkos::ALL);
  std::vector<float> sizes = random_values(count);
  for (float& size : sizes) size = 0.5F / (size + 0.1F);
  const auto radii = to_view<float*>(sizes, count);
  for (const Backend backend : backends()) {
    NeighborList<float> equal({.cutoff = 1.5, .backend = backend});
    equal.build(exec, start);
    equal.build(exec, x);
    EXPECT_EQ(allocations_in([&] { equal.build(exec, x); }), 0);

    NeighborList<float> sized({.radii = Radii::sum, .backend = backend});
    sized.build(exec, start, {.radii = Kokkos::subview(radii, std::pair(0, count / 2))});
    sized.build(exec, x, {.radii = radii});
    EXPECT_EQ(allocations_in([&] { sized.build(exec, x, {.radii = radii}); }), 0);
  }
}

static_assert(!std::is_copy_constructible_v<NeighborList<float>> &&
                  !std::is_copy_assignable_v<NeighborList<float>>,
              "a copy would share its rows");

TEST(PairViews, SystemsAndViewsHoldTheirArrays) {
  const auto x = to_view<float**>(std::vector{0, 1, 0, 1}, 4, 1);
  const auto radii = to_view<float*>(std::vector{1, 1, 0, 0}, 4);
  const auto make_system = [&] {
    const std::vector<std::int64_t> offsets = {0, 2, 4};
    return ParticleSystem{.radii = radii,
                          .excluded = to_view<int**>(std::vector{2, 3}, 1, 2),
                          .structures = {offsets, std::vector<Cell>(2)}};
  };
  const int before = radii.use_count();
  NeighborList<float> list({.radii = Radii::sum});
  {
    const ParticleSystem system = make_system();
    EXPECT_EQ(radii.use_count(), before + 1);
    list.build(Space(), x, system);
    EXPECT_EQ(to_vector(list.counts()), (std::vector{1, 1, 0, 0}));
  }
  {
    const auto view = list.view(x, make_system());
    EXPECT_EQ(radii.use_count(), before + 2) << "the list and its view";
  }
  EXPECT_EQ(radii.use_count(), before + 1);
}

TEST(PairViews, ACallWithoutASystemKeepsTheLatest) {
  const Space exec;
  const auto x = to_view<float**>(std::vector{0, 1, 8, 4}, 4, 1);
  const auto excluded = to_view<int**>(std::vector{0, 1}, 1, 2);
  for (const Backend backend : backends()) {
    assign(excluded, std::vector{0, 1});
    NeighborList<float> list({.cutoff = 1.2, .skin = 0.3, .backend = backend});
    list.build(exec, x,
               {.cell = Cell::orthorhombic(9, 0, 0, {true, false, false}), .excluded = excluded});
    EXPECT_FALSE(list.update(exec, x));
    list.build(exec, x);
    EXPECT_EQ(to_vector(list.indices()), (std::vector{2, 0}));

    assign(excluded, std::vector{0, 2});
    EXPECT_TRUE(list.update(exec, x));
    EXPECT_EQ(to_vector(list.indices()), (std::vector{1, 0}));

    const auto fewer = Kokkos::subview(x, std::pair(0, 3), Kokkos::ALL);
    EXPECT_TRUE(fails_with([&] { list.update(exec, fewer); }, {"3 particles", "was for 4"}));
    list.build(exec, fewer, {});
    list.build(exec, x);
    EXPECT_EQ(to_vector(list.indices()), (std::vector{1, 0}));
  }
}

TEST(PairViews, SpatialOrderKeepsStructuresAndLeavesOutGhosts) {
  const auto x = to_view<float**>(std::vector{9, 1, 5, 7, 3, 0, 2}, 7, 1);
  EXPECT_EQ(to_vector(spatial_order(Space(), x, 1)), (std::vector{5, 1, 6, 4, 2, 3, 0}));

  const std::vector<std::int64_t> offsets = {0, 3, 7};
  const std::vector<Cell> cells(2);
  const ParticleSystem system{.owned = 5, .structures = {offsets, cells}};
  EXPECT_EQ(to_vector(spatial_order(Space(), x, 1, system)), (std::vector{1, 2, 0, 4, 3}));
}

struct SumIndices {
  KOKKOS_INLINE_FUNCTION void operator()(const Pair<float>& pair, std::int64_t& sum) const {
    sum += pair.j;
  }
};

TEST(HugeList, HoldsMoreThan2To31Pairs) {
  if (!on_device()) GTEST_SKIP() << "it takes 10 GB, so it runs only on a GPU";
  constexpr std::int64_t coincident = 50'000;
  const RowMajor<float**> x("x", coincident, 3);
  for (const Backend backend : backends()) {
    for (const RowLayout layout : {RowLayout::compressed, RowLayout::column_major}) {
      NeighborList<float> list({.cutoff = 1, .layout = layout, .backend = backend});
      try {
        list.build(Space(), x);
      } catch (const Error& error) {
        if (std::string_view(error.what()).find("out of memory") == std::string_view::npos) throw;
        GTEST_SKIP() << error.what();
      }
      EXPECT_EQ(list.stored_pairs(), 2'499'950'000);
      std::int64_t sum = 0;
      list.reduce_pairs(Space(), x, {}, SumIndices{}, sum);
      EXPECT_EQ(sum, (coincident - 1) * (coincident - 1) * coincident / 2);
    }
  }
}

}  // namespace
}  // namespace plesio::test
