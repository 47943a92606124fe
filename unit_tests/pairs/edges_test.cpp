// `find_edges`, whose grids are planned on the device.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include <plesio/edges.hpp>
#include "pairs/harness/check.hpp"
#include "pairs/harness/reference.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/graphs.hpp"
#include "support/long_run.hpp"
#include "support/runtime.hpp"
#include "support/views.hpp"

namespace plesio::test {
namespace {

/// A Scene as a batch in the device's memory.
template <class Scalar>
struct DeviceBatch {
  explicit DeviceBatch(const Scene& scene)
      : positions(blank_view<Scalar**>(scene.size(), scene.dimensions)),
        cells(blank_view<double***>(std::max<std::size_t>(scene.cells.size(), 1), 3, 3)),
        periodic(blank_view<int**>(cells.extent(0), 3)),
        offsets(blank_view<std::int64_t*>(cells.extent(0) + 1)),
        batch(blank_view<int*>(scene.size())) {
    load(scene);
  }

  void load(Scene scene) const {
    if (scene.cells.empty()) {
      scene.cells = {scene.cell};
      scene.offsets = {0, scene.size()};
    }
    std::vector<Triple> vectors;
    std::vector<int> flags, structure_of;
    for (const Cell& cell : scene.cells) {
      structure_of.resize(scene.offsets[flags.size() / 3 + 1], static_cast<int>(flags.size() / 3));
      vectors.insert(vectors.end(), cell.vectors.begin(), cell.vectors.end());
      flags.insert(flags.end(), cell.periodic.begin(), cell.periodic.end());
    }
    structure_of.resize(scene.size());
    assign(positions, flatten(scene.positions, scene.dimensions));
    assign(cells, flatten(vectors, 3));
    assign(periodic, flags);
    assign(offsets, scene.offsets);
    assign(batch, structure_of);
  }

  StructureViews structures(bool by_batch = false) const {
    if (by_batch) return {.cells = cells, .periodic = periodic, .batch = batch};
    return {.cells = cells, .periodic = periodic, .offsets = offsets};
  }

  RowMajor<Scalar**> positions;
  RowMajor<double***> cells;
  RowMajor<int**> periodic;
  RowMajor<std::int64_t*> offsets;
  RowMajor<int*> batch;
};

template <class Scalar>
std::vector<char> mask_of(const Edges<Scalar>& edges) {
  return to_vector(
      Flat<char, Memory>(reinterpret_cast<char*>(edges.mask.data()), edges.mask.size()));
}

/// The real edges, in their order. Fails the test if the padding is wrong.
template <class Scalar>
std::vector<Found> real_edges(const Edges<Scalar>& edges, double cutoff) {
  const auto i = to_vector_of<int>(edges.i), j = to_vector_of<int>(edges.j);
  const auto shifts = to_vector_of<int>(edges.shifts);
  const auto vectors = to_vector(edges.vectors);
  const auto mask = mask_of(edges);
  const auto count = static_cast<std::size_t>(to_vector(edges.count)[0]);
  std::vector<Found> found;
  for (std::size_t e = 0; e < i.size(); ++e) {
    const Scalar* d = &vectors[3 * e];
    const Found edge{i[e],
                     j[e],
                     {shifts[3 * e], shifts[3 * e + 1], shifts[3 * e + 2]},
                     {d[0], d[1], d[2]},
                     (d[0] * d[0] + d[1] * d[1]) + d[2] * d[2]};
    EXPECT_EQ(mask[e] != 0, e < count);
    if (e < count) {
      found.push_back(edge);
    } else {
      EXPECT_TRUE(edge.i == 0 && edge.j == 0 && edge.shift == Found{}.shift && d[0] > cutoff)
          << edge;
    }
  }
  EXPECT_TRUE(std::ranges::is_sorted(found, {}, &Found::i));
  return found;
}

std::vector<Found> reference_edges(const Scene& scene, const EdgeOptions& options) {
  std::vector<Found> all = reference_pairs(
      scene, {.cutoff = options.cutoff, .half = options.half, .strict = options.strict});
  if (!options.max_neighbors) return all;
  std::ranges::stable_sort(all, {}, [](const Found& pair) {
    return std::pair{pair.i, pair.squared_distance};
  });
  std::vector<Found> kept;
  for (auto row = all.begin(), pair = row; pair != all.end(); ++pair) {
    if (pair->i != row->i) row = pair;
    const std::int64_t most = *options.max_neighbors;
    if (pair - row >= most) {
      if (most == 0 || !options.tie_tolerance) continue;
      const double last = row[most - 1].squared_distance;
      const double limit = *options.tie_tolerance == 0
                               ? last
                               : std::pow(std::sqrt(last) + *options.tie_tolerance, 2);
      if (pair->squared_distance > limit) continue;
    }
    kept.push_back(*pair);
  }
  return sorted(kept);
}

/// With and without a capacity. Each way has one order on all back ends.
template <class Scalar>
void expect_edges_in(const Scene& scene, EdgeOptions options, const std::vector<Found>& expected) {
  const DeviceBatch<Scalar> on(scene);
  for (const int spare : {-1, 0, 9}) {
    if (spare >= 0) options.capacity = std::ssize(expected) + spare;
    std::vector<Found> first;
    for (const Backend backend : backends()) {
      SCOPED_TRACE(testing::Message() << to_string(backend) << " with " << spare << " to spare");
      Workspace workspace;
      options.backend = backend;
      options.workspace = spare == 9 ? &workspace : nullptr;
      const auto found = real_edges(
          find_edges(Space(), on.positions, on.structures(spare == 0), options), options.cutoff);
      if (first.empty()) first = found;
      EXPECT_TRUE(same_pairs(sorted(found), expected));
      EXPECT_TRUE(same_pairs(found, first));
    }
  }
}

void expect_edges(const Scene& scene, const EdgeOptions& options) {
  const std::vector<Found> expected = reference_edges(scene, options);
  scene.is_double ? expect_edges_in<double>(scene, options, expected)
                  : expect_edges_in<float>(scene, options, expected);
}

EdgeOptions random_edge_options(Random& random, double scale = 1) {
  EdgeOptions options{.cutoff = scale * random.pick({0.0, 1.0, 1.5, between(random, 0, 2.5)}),
                      .strict = random.one_in(4)};
  if (random.one_in(3)) {
    options.max_neighbors = random.pick({0, 1, 4, 12, 1000});
    if (random.one_in(2)) options.tie_tolerance = scale * random.pick({0.0, 0.01});
  } else {
    options.half = random.one_in(3);
  }
  return options;
}

TEST(EdgeSearch, MatchBruteForce) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(120) && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    const Scene scene = random_scene(random);
    expect_edges(scene, random_edge_options(random));
  }
}

struct EdgeCase {
  EdgeOptions options;
  bool by_batch = false;
  std::string path;
  std::vector<Found> expected;
  std::vector<Found> found;
};

template <class Scalar>
void find_each(Trial& trial, const Scene& scene, std::vector<EdgeCase>& cases) {
  const DeviceBatch<Scalar> on(scene);
  for (EdgeCase& one : cases) {
    one.options.workspace = shared_workspace_or(nullptr);
    trial.on_path(one.path, [&] {
      one.found =
          real_edges(find_edges(Space(), on.positions, on.structures(one.by_batch), one.options),
                     one.options.cutoff);
    });
  }
  check_status(Space(), *shared_workspace_or(nullptr));
}

TEST(LongRun, Edges) {
  const std::vector<Backend> choices = backends();
  long_run([&](Trial& trial) {
    Random random(trial.seed());
    Scene scene = random_scene(random);
    const double scale = make_awkward(random, scene);
    std::vector<EdgeCase> cases(4);
    for (EdgeCase& one : cases) {
      one.options = random_edge_options(random, scale);
      one.expected = reference_edges(scene, one.options);
      one.options.backend = random.pick(choices);
      if (!random.one_in(3)) one.options.capacity = std::ssize(one.expected) + random.pick({0, 9});
      one.by_batch = random.one_in(2);
      one.path = std::string(to_string(one.options.backend)) +
                 (one.by_batch ? " by batch" : " by offsets") +
                 (one.options.capacity ? " with a capacity" : "");
    }
    trial.on_main_thread([&] {
      scene.is_double ? find_each<double>(trial, scene, cases)
                      : find_each<float>(trial, scene, cases);
    });
    for (const EdgeCase& one : cases)
      trial.record(one.path, same_pairs(sorted(one.found), one.expected));
  });
}

// Rows start from a shorter reach, which is too short for some.
TEST(EdgeSearch, NearestWithinALongCutoff) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(40) && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    Scene scene{.is_double = random.one_in(2)};
    if (!random.one_in(3)) scene.cell = random_cell(random, 4, 3);
    const bool has_ties = random.one_in(2);
    for (int i = 0, atoms = random.pick({1, 20, 90}); i < atoms; ++i) {
      Triple position;
      const double side = random.one_in(8) ? 4 : 1.5;
      for (double& x : position) x = between(random, 0, side);
      for (double& x : position) x = has_ties ? std::round(2 * x) / 2 : x;
      scene.positions.push_back(position);
    }
    EdgeOptions options{.cutoff = scene.cell.is_periodic() ? 6 : random.pick({3.0, 100.0, 1e9}),
                        .max_neighbors = random.pick({0, 1, 4, 12}),
                        .strict = random.one_in(2)};
    if (random.one_in(2)) options.tie_tolerance = random.pick({0.0, 0.01, 2.0});
    expect_edges(scene, options);
  }
}

/// Three atoms in four lie in a clump, which may be in several cells.
void add_clump(Random& random, int atoms, const Cell& cell, Scene& scene) {
  const double middle = random.pick({0.0, 0.0, 1.3});
  const double width = random.pick({0.0, 1e-16, 1e-7, 1e-5, 0.02});
  const int spread = random.pick({1, 1, 3});
  for (int i = 0; i < atoms; ++i) {
    const bool is_apart = random.one_in(4);
    const auto cells = static_cast<double>(random.below(spread));
    Triple position;
    for (int c = 0; c < 3; ++c) {
      position[c] = is_apart ? between(random, -2, 2) : middle + between(random, -width, width);
      position[c] += cells * cell.vectors[0][c];
    }
    scene.positions.push_back(position);
  }
}

TEST(EdgeSearch, NearestInAndAroundAClump) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(24) && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    Scene scene{.offsets = {0}, .is_double = random.one_in(3)};
    for (const int atoms : {random.pick({0, 5, 200}), seed % 24 == 0 ? 1500 : 300}) {
      scene.cells.push_back(random.one_in(3) ? Cell{} : random_cell(random, 4, 3));
      add_clump(random, atoms, scene.cells.back(), scene);
      scene.offsets.push_back(scene.size());
    }
    // An escaped atom folds the grid, or leads to a plan on the host.
    if (!scene.cells[1].is_periodic() && random.one_in(2)) scene.positions.back()[0] = 3e4;
    EdgeOptions options{.cutoff = random.pick({0.0, 1e-7, 1.0, 1.0, 2.5}),
                        .max_neighbors = random.pick({0, 1, 4, 12, 70}),
                        .strict = random.one_in(3)};
    if (random.one_in(3)) options.tie_tolerance = random.pick({0.0, 1e-8});
    expect_edges(scene, options);
  }
}

// There are 2.5·10⁹ pairs, all equally near.
TEST(EdgeSearch, NearestInALargeStack) {
  constexpr int atoms = 50'000;
  const Scene scene{.positions = std::vector<Triple>(atoms, {1, 2, 3}),
                    .cell = Cell::orthorhombic(5, 5, 5)};
  const DeviceBatch<float> on(scene);
  std::vector<int> expected(atoms, 0);
  expected[0] = 1;
  for (const Backend backend : backends()) {
    const auto edges = find_edges(Space(), on.positions, on.structures(),
                                  {.cutoff = 1, .max_neighbors = 1, .backend = backend});
    EXPECT_EQ(to_vector_of<int>(edges.j), expected);
  }
}

// Each atom has 10⁹ others within this cutoff.
TEST(EdgeSearch, NearestDoNotDependOnAVastCutoff) {
  Random random(1);
  Scene scene = gas(random, 200);
  scene.is_double = false;
  expect_edges_in<float>(scene, {.cutoff = 600, .max_neighbors = 4},
                         reference_edges(scene, {.cutoff = 3, .max_neighbors = 4}));
}

TEST(EdgeSearch, InSkewedAndVastCells) {
  for (const bool is_double : {false, true}) {
    Random random(1);
    Scene scene = gas(random, 8);
    scene.is_double = is_double;
    scene.cell = Cell::triclinic({2, 0, 0}, {38, 2, 0}, {0, 38, 2});
    expect_edges(scene, {.cutoff = 2.5, .half = true});
    expect_edges(scene, {.cutoff = 2.5, .max_neighbors = 12});

    scene.positions = gas(random, 100).positions;
    scene.cell = Cell::orthorhombic(1e5, 1e5, 1e5);
    expect_edges(scene, {.cutoff = 1.5});
    scene.positions[0] = {1e5 - 0.5, 1, 1};
    expect_edges(scene, {.cutoff = 1.5});
    expect_edges(scene, {.cutoff = 1.5, .max_neighbors = 3});
    scene.cell = {};
    scene.positions[1] = scene.positions[2] = {-1e20, 1e9, 0};
    expect_edges(scene, {.cutoff = 1.5});
  }
}

// Rows are then not split, a GPU sorts by keys, and one large structure may go by a list.
TEST(EdgeSearch, EnoughToFillAGpu) {
  Random random(1);
  for (const int size : {20, 40'000}) {
    Scene scene{.offsets = {0}, .is_double = false};
    while (scene.size() < 40'000) {
      const Scene one = gas(random, size);
      scene.positions.insert(scene.positions.end(), one.positions.begin(), one.positions.end());
      scene.offsets.push_back(scene.size());
      scene.cells.push_back(one.cell);
    }
    const auto listed = expect_one_order(scene, {.cutoff = 1.1, .sort_rows = true});
    expect_edges_in<float>(scene, {.cutoff = 1.1}, listed);
  }
}

TEST(EdgeSearch, OneCellOfThePlaneServesAllStructures) {
  const auto positions = to_view<float**>(std::vector{0.0, 0.0, 3.0, 0.0, 0.0, 0.0}, 3, 2);
  const auto cell = to_view<float**>(std::vector{4.0, 0.0, 0.0, 9.0}, 2, 2);
  const auto offsets = to_view<int*>(std::vector{0, 2, 3}, 3);
  const auto edges =
      find_edges(Space(), positions, {.cells = cell, .offsets = offsets}, {.cutoff = 1});
  EXPECT_EQ(to_vector_of<int>(edges.j), (std::vector{1, 0}));
  EXPECT_EQ(to_vector_of<int>(edges.shifts), (std::vector{-1, 0, 1, 0}));
  EXPECT_EQ(to_vector_of<int>(edges.vectors), (std::vector{-1, 0, 1, 0}));
}

/// A call that waits names the cause in detail, and one that does not leaves only padding.
void expect_refused(const Scene& scene, EdgeOptions options, const char* detail,
                    const char* cause) {
  const DeviceBatch<float> on(scene);
  for (const Backend backend : backends()) {
    options.backend = backend;
    options.workspace = nullptr;
    Edges<float> edges;
    const auto find = [&] { find_edges(Space(), on.positions, on.structures(), options, edges); };
    EXPECT_TRUE(fails_with(find, {"plesio::find_edges", detail}));
    if (!on_device() || !options.capacity) continue;
    Workspace workspace;
    options.workspace = &workspace;
    find();
    EXPECT_TRUE(fails_with([&] { check_status(Space(), edges.status); }, {cause}));
    EXPECT_EQ(std::ranges::count(mask_of(edges), 0), *options.capacity);
    EXPECT_TRUE(std::isnan(to_vector(edges.vectors).back()));
  }
}

TEST(EdgeSearch, RefuseBadValues) {
  const Cell cube = Cell::orthorhombic(4, 4, 4);
  const Scene good{
      .positions = {{0, 0, 0}, {1, 0, 0}, {0, 0, 0}}, .offsets = {0, 2, 3}, .cells = {cube, cube}};
  const auto expect = [&](const char* detail, const char* cause, const auto& change) {
    Scene scene = good;
    change(scene);
    expect_refused(scene, {.cutoff = 1, .capacity = 8}, detail, cause);
  };
  expect("particle 1", "finite", [](Scene& s) { s.positions[1][2] = NAN; });
  expect("cell 1 is singular", "singular", [](Scene& s) { s.cells[1].vectors[2] = {4, 4, 0}; });
  expect("fall from 4 to 3", "offsets", [](Scene& s) { s.offsets[1] = 4; });
  expect("run from 0 to 2", "offsets", [](Scene& s) { s.offsets[2] = 2; });
  expect("cells from the origin", "origin", [](Scene& s) { s.positions[0][0] = 1e9; });
  expect("periods of cell 1", "periods", [](Scene& s) { s.cells[1].vectors[0][0] = 1e-4; });
  expect_refused(good, {.cutoff = 1, .capacity = 1}, "2 edges, but the capacity is 1", "capacity");

  Random random(1);
  const Scene dense = gas(random, 5000);  // Counting these would take years.
  expect_refused(dense, {.cutoff = 5000}, "too large", "");
  expect_refused(dense, {.cutoff = 5000, .capacity = 8}, "capacity", "capacity");
}

TEST(EdgeSearch, RefuseBadArguments) {
  const DeviceBatch<float> on({.positions = {{0, 0, 0}, {1, 0, 0}}});
  const auto refuses = [&](const StructureViews& structures, const EdgeOptions& options,
                           const char* cause) {
    return fails_with([&] { (void)find_edges(Space(), on.positions, structures, options); },
                      {cause});
  };
  EXPECT_TRUE(refuses({}, {.cutoff = -1}, "cutoff is -1"));
  EXPECT_TRUE(refuses({}, {.capacity = -1}, "capacity is -1"));
  EXPECT_TRUE(refuses({}, {.max_neighbors = 2, .half = true}, "half"));
  EXPECT_TRUE(refuses({}, {.tie_tolerance = 0.1}, "only with max_neighbors"));
  EXPECT_TRUE(refuses({.offsets = on.offsets, .batch = on.batch}, {}, "not both"));
  EXPECT_TRUE(refuses({.batch = on.batch}, {}, "count of structures"));
  EXPECT_TRUE(refuses({.cells = on.positions}, {}, "cells has shape 2 x 3"));
  EXPECT_TRUE(refuses({.periodic = on.periodic}, {}, "need cells"));
  assign(on.batch, std::vector{1, 0});
  EXPECT_TRUE(refuses({.batch = on.batch, .count = 2}, {}, "sorted"));
}

TEST(EdgeSearch, ARepeatedCallAllocatesNothing) {
  Random random(1);
  const DeviceBatch<double> on(gas(random, 50));
  Workspace workspace;
  Edges<double> edges;
  const auto find = [&] {
    find_edges(Space(), on.positions, on.structures(),
               {.cutoff = 1, .capacity = 500, .workspace = &workspace}, edges);
  };
  find();
  EXPECT_EQ(allocations_in(find), 0);
}

#if defined(KOKKOS_ENABLE_CUDA)
TEST(EdgeSearch, AGraphFollowsNewCellsAndOffsets) {
  const Stream stream;
  const Space on_stream(stream);
  Random random(1);
  const auto draw = [&](int atoms) {
    Scene scene{.offsets = {0, 1 + static_cast<int>(random.below(atoms - 1)), atoms},
                .is_double = false};
    for (const int s : {0, 1}) {
      const auto size = static_cast<int>(scene.offsets[s + 1] - scene.offsets[s]);
      scene.cells.push_back(random_cell(random, 3 * std::cbrt(size), 3));
      add_particles(random, scene.cells.back(), size, scene);
    }
    return scene;
  };
  for (const Backend backend : backends()) {
    if (!can_capture(backend)) continue;
    for (const int atoms : {60, 5000}) {
      Workspace workspace;
      EdgeOptions options{
          .cutoff = 1, .capacity = 100 * atoms, .backend = backend, .workspace = &workspace};
      if (atoms == 60) options.max_neighbors = 3;
      const DeviceBatch<float> on(draw(atoms));
      Edges<float> edges;
      const auto find = [&] {
        find_edges(on_stream, on.positions, on.structures(), options, edges);
      };
      find();
      on_stream.fence();
      const Graph graph = capture(stream, find);
      ASSERT_NE(graph, nullptr);
      const Scene next = draw(atoms);
      on.load(next);
      ASSERT_EQ(cudaGraphLaunch(graph.get(), stream), cudaSuccess);
      on_stream.fence();
      EXPECT_TRUE(same_pairs(sorted(real_edges(edges, 1)), reference_edges(next, options)));
    }
  }
}
#endif

}  // namespace
}  // namespace plesio::test
