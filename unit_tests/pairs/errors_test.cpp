#include <gtest/gtest.h>

#include <cmath>
#include <initializer_list>
#include <string_view>

#include "pairs/harness/check.hpp"
#include "pairs/harness/runner.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {
namespace {

const std::vector<Triple> three = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};

testing::AssertionResult refused(const Scene& scene, PairOptions options,
                                 std::initializer_list<std::string_view> parts) {
  for (const Backend backend : backends()) {
    options.backend = backend;
    auto result = fails_with([&] { make_list(options, scene.is_double)->build(scene); }, parts);
    if (!result) return result;
  }
  return testing::AssertionSuccess();
}

TEST(PairErrors, Positions) {
  EXPECT_TRUE(refused({.positions = {{0, 0, 0}, {0, NAN, 0}, {INFINITY, 0, 0}}}, {.cutoff = 1},
                      {"plesio::NeighborList::build", "particle 1", "y = ", "finite"}));
  EXPECT_TRUE(refused({.positions = {{1e30, 0, 0}}, .cell = Cell::orthorhombic(1, 1, 1)},
                      {.cutoff = 1}, {"1e+30 cells", "wrap"}));
}

TEST(PairErrors, Cells) {
  const auto in = [](const Cell& cell) { return Scene{.positions = three, .cell = cell}; };
  EXPECT_TRUE(refused(in(Cell::orthorhombic(2, 3, 0)), {.cutoff = 1}, {"singular", "vector c"}));
  EXPECT_TRUE(refused(in(Cell::triclinic({1, 2, 3}, {4, 5, 6}, {7, 8, 9})), {.cutoff = 1},
                      {"singular", "(7, 8, 9)"}));
  EXPECT_TRUE(refused(in(Cell::orthorhombic(2, NAN, 2)), {.cutoff = 1}, {"vector b", "finite"}));
  EXPECT_TRUE(refused(in(Cell::orthorhombic(1, 1, 1)), {.cutoff = 1e6}, {"periods", "510"}));
  EXPECT_TRUE(refused({.positions = three, .cell = Cell::orthorhombic(2, 2, 2), .dimensions = 2},
                      {.cutoff = 1}, {"vector c", "2 coordinates"}));
}

TEST(PairErrors, Options) {
  const Scene scene{.positions = three};
  EXPECT_TRUE(refused(scene, {.cutoff = -1}, {"cutoff is -1"}));
  EXPECT_TRUE(refused(scene, {.cutoff = INFINITY}, {"cutoff is inf"}));
  EXPECT_TRUE(refused(scene, {.cutoff = 1, .skin = -0.5}, {"skin is -0.5"}));
  EXPECT_TRUE(refused(scene, {.cutoff = 1, .radii = Radii::sum}, {"only one"}));
  EXPECT_TRUE(refused(scene, {.radii = Radii::sum}, {"need radii"}));
  EXPECT_TRUE(refused(scene, {.type_cutoffs = {{1, 2}, {3, 1}}}, {"symmetric"}));
  EXPECT_TRUE(refused(scene, {.type_cutoffs = {{1, 2}, {2}}}, {"row 1", "needs 2"}));
  EXPECT_TRUE(refused(scene, {.cutoff = 1, .newton = true}, {"newton", "half"}));
  EXPECT_TRUE(
      refused(scene, {.cutoff = 1, .relative_skin = 0.1}, {"relative_skin needs", "radii"}));
  EXPECT_TRUE(refused(scene, {.radii = Radii::sum, .relative_skin = 30}, {"relative_skin is 30"}));
  EXPECT_TRUE(refused(scene, {.radii = Radii::own, .half = true}, {"own radius", "half"}));
}

TEST(PairErrors, System) {
  const PairOptions cutoff{.cutoff = 1};
  EXPECT_TRUE(refused({.positions = three, .rows = RowRange{2, 1}}, cutoff, {"from 2 to 1"}));
  EXPECT_TRUE(refused({.positions = three, .owned = 1, .rows = RowRange{0, 2}}, cutoff,
                      {"from 0 to 2", "owned"}));
  EXPECT_TRUE(
      refused({.positions = three, .molecules = {1, 1}}, cutoff, {"molecules has shape 2"}));
  EXPECT_TRUE(
      refused({.positions = three, .excluded = {{0, 1}}, .excluded_shifts = {{0, 1 << 30, 0}}},
              cutoff, {"pair 0", "shifts within"}));
  EXPECT_TRUE(refused({.positions = three, .radii = {1, 1, -2}}, {.radii = Radii::sum},
                      {"particle 2", "radius -2"}));
  EXPECT_TRUE(refused({.positions = three, .radii = {1, 1}}, {.radii = Radii::sum},
                      {"radii has shape 2", "3 particles"}));
  EXPECT_TRUE(refused({.positions = three, .radii = {1, 1, 1}}, {}, {"has radii"}));
  EXPECT_TRUE(refused({.positions = three, .types = {0, 1, 0}}, {.type_cutoffs = {{1}}},
                      {"particle 1", "type 1"}));
  EXPECT_TRUE(refused({.positions = three, .owned = 4}, cutoff, {"owned is 4"}));
  EXPECT_TRUE(refused({.positions = three, .owned = 1}, {.cutoff = 1, .half = true, .newton = true},
                      {"need ids"}));
  EXPECT_TRUE(refused({.positions = three, .excluded = {{0, 1}, {2, 3}}}, cutoff,
                      {"excluded pair 1 is (2, 3)"}));
  EXPECT_TRUE(refused({.positions = three, .offsets = {0, 2}, .cells = {Cell()}}, cutoff,
                      {"from 0 to 2", "particles, 3"}));
  EXPECT_TRUE(refused({.positions = three, .offsets = {0, 4, 3}, .cells = {Cell(), Cell()}}, cutoff,
                      {"fall from 4 to 3"}));
  EXPECT_TRUE(refused(
      {.positions = three, .offsets = {0, 1, 3}, .cells = {Cell(), Cell::orthorhombic(0, 1, 1)}},
      cutoff, {"cell 1 is singular"}));
}

TEST(PairErrors, NothingIsIgnored) {
  const Scene sized{.positions = three, .radii = {1, 1, 1}};
  const Scene typed{.positions = three, .types = {0, 0, 0}};
  const Scene both{.positions = three, .radii = sized.radii, .types = typed.types};
  EXPECT_TRUE(refused(sized, {.cutoff = 1}, {"has radii", "option radii"}));
  EXPECT_TRUE(refused(typed, {.cutoff = 1}, {"has types", "option type_cutoffs"}));
  EXPECT_TRUE(refused(both, {.radii = Radii::sum}, {"has types"}));
  EXPECT_TRUE(refused(both, {.type_cutoffs = {{1}}}, {"has radii"}));
  EXPECT_TRUE(refused({.positions = three, .owned = 1, .ids = {0, 1, 2}},
                      {.cutoff = 1, .half = true}, {"has ids", "option newton"}));
  EXPECT_TRUE(refused({.positions = three,
                       .cell = Cell::orthorhombic(4, 4, 4),
                       .offsets = {0, 3},
                       .cells = {Cell()}},
                      {.cutoff = 1}, {"cell or structures"}));
  EXPECT_TRUE(fails_with([&] { unlisted_pairs(sized, {.cutoff = 1}); }, {"has radii"}));
  EXPECT_TRUE(
      fails_with([&] { unlisted_pairs({.positions = three}, {.cutoff = 1, .sort_rows = true}); },
                 {"sort_rows"}));
}

TEST(PairErrors, ScalesWhoseSquaresAreOutOfRange) {
  for (const double scale : {3e22, 1e-23, 1e-60, 1e160, 1e-170}) {
    SCOPED_TRACE(scale);
    const bool is_double = scale > 1e100 || scale < 1e-100;
    const char* fault = scale > 1 ? "overflow" : "underflow";
    const char* type = is_double ? "in double" : "in float";
    Scene scene{.positions = {{0, 0, 0}, {scale, 0, 0}, {3 * scale, 0, 0}}, .is_double = is_double};
    const PairOptions options{.cutoff = 1.5 * scale};
    EXPECT_TRUE(refused(scene, options, {"cutoff is", fault, type, "scale all lengths"}));
    EXPECT_TRUE(fails_with([&] { unlisted_pairs(scene, options); }, {fault}));
    if (scale == 1e-60) continue;  // Such positions and radii are zero in float.
    if (scale < 1) {
      EXPECT_TRUE(refused(scene, {.cutoff = 0}, {"extent of the positions", fault}));
    }

    scene.types = {0, 0, 0};
    EXPECT_TRUE(refused(scene, {.type_cutoffs = {{scale}}}, {"type_cutoffs[0][0]", fault}));
    scene.types.clear();
    scene.radii = {scale, 0, scale};
    EXPECT_TRUE(refused(scene, {.radii = Radii::sum}, {"radius", fault, type}));
  }
}

TEST(PairErrors, TooLargeAListStatesItsSize) {
  EXPECT_TRUE(refused({.positions = std::vector<Triple>(50'000)},
                      {.cutoff = 1, .max_bytes = std::size_t{1} << 32},
                      {"2499950000 pairs", "9999800000 bytes", "max_bytes"}));
  EXPECT_TRUE(refused({.positions = std::vector<Triple>(5000), .cell = Cell::orthorhombic(1, 1, 1)},
                      {.cutoff = 400}, {"too large", "at least", "out of memory"}));
}

TEST(PairErrors, AFailureLeavesTheOldListOrNone) {
  for (const Backend backend : backends()) {
    for (const RowLayout layout : all_layouts) {
      const Scene good{.positions = three};
      const auto list =
          make_list({.cutoff = 1, .layout = layout, .max_bytes = 1000, .backend = backend});
      EXPECT_TRUE(fails_with([&] { list->entries(good); }, {"not built"}));
      list->build(good);
      const std::vector<Found> before = list->entries(good);

      EXPECT_TRUE(fails_with([&] { list->update({.positions = {{NAN, 0, 0}}}); }, {"particle 0"}));
      EXPECT_TRUE(same_pairs(list->entries(good), before));
      EXPECT_TRUE(fails_with(
          [&] {
            list->entries({.positions = {{0, 0, 0}}});
          },
          {"number of particles changed"}));

      EXPECT_TRUE(fails_with([&] { list->build({.positions = std::vector<Triple>(40)}); },
                             {"1560 pairs", "max_bytes is 1000"}));
      EXPECT_FALSE(list->is_built());
      EXPECT_TRUE(list->update(good));
      EXPECT_TRUE(same_pairs(list->entries(good), before));
    }
  }
}

}  // namespace
}  // namespace plesio::test
