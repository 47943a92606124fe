// A halo of particles with a radius each, against a brute force and a single process.
#include <algorithm>
#include <cmath>
#include <set>

#include "distributed/harness/cells.hpp"
#include "distributed/harness/runner.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/reference.hpp"
#include "points/harness/skew.hpp"
#include "support/environment.hpp"

namespace plesio::test {
namespace {

double stored_reach(const PairOptions& options, double own, double other) {
  const double size = options.radii == Radii::sum ? own + other : std::max(own, other);
  return (options.radii == Radii::own ? own : size) + options.skin + options.relative_skin * size;
}

/// Other ranks' particles within `scale` times the reach of one of this rank's.
std::set<int64_t> ghosts_within(const SizedProblem& problem, double scale) {
  const Span span = own_span(problem.divided.points);
  Problem own = problem.divided.whole;
  own.queries = own_rows(own.points, problem.divided.points);
  const double most = std::ranges::max(problem.radii);
  const Question all{.kind = Kind::radius_search,
                     .radius = 1.01 * stored_reach(problem.options, most, most)};
  std::set<int64_t> ghosts;
  for (const Expected& row : brute_force(own, all)) {
    for (const auto& [squared_distance, j, shift] : row.neighbors) {
      const double reach =
          stored_reach(problem.options, problem.radii[span.begin + row.query], problem.radii[j]);
      if ((j < span.begin || j >= span.end) && std::sqrt(squared_distance) <= scale * reach)
        ghosts.insert(j);
    }
  }
  return ghosts;
}

void expect_exact(const SizedProblem& problem, const Settings& settings = {}) {
  SCOPED_TRACE(testing::Message() << problem.divided.whole << ", rule "
                                  << static_cast<int>(problem.options.radii));
  const HaloAnswer answer = exchange_halo(problem, settings);
  EXPECT_TRUE(answer.pairs == pairs_alone(problem));
  EXPECT_TRUE(std::ranges::includes(answer.ghosts, ghosts_within(problem, 1 + 1e-6)));
  EXPECT_TRUE(std::ranges::includes(ghosts_within(problem, 1 + 1e-5), answer.ghosts));
}

/// Most are small, and some are zero or many times larger.
std::vector<double> mixed_radii(int64_t count, double most, Random& random) {
  std::vector<double> radii(count);
  for (double& radius : radii)
    radius = random.one_in(10) ? 0 : most * std::pow(0.02, std::sqrt(random.uniform()));
  return radii;
}

TEST(HaloRadii, EveryPartitionAndRule) {
  Random random(1);
  Problem problem = Generator(Shape::uniform, Precision::float64).self_problem(200);
  for (const Partition partition : all_partitions) {
    for (const Radii rule : {Radii::sum, Radii::larger, Radii::own}) {
      problem.cell = random.pick({Cell::open(), periodic_cells[1]});
      expect_exact({{problem, partition}, mixed_radii(200, 0.4, random), {.radii = rule}});
    }
  }
}

TEST(HaloRadii, RandomCellsAndSkins) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(30); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed + 1000 * world_size());
    const Precision precision = random.pick({Precision::float32, Precision::float64});
    const int64_t particles = random.pick({1, 9, 150, 150});
    const bool is_flat = random.one_in(5);
    Problem problem =
        Generator(Shape::uniform, precision, is_flat ? 2 : 3, seed).self_problem(particles);
    if (!random.one_in(4))
      problem.cell = is_flat ? Cell::oblique({1, 0}, {0.5, 1}) : random.pick(periodic_cells);
    Divided divided(problem, random.pick(all_partitions));
    unwrap(divided.whole.points, problem.cell, random.pick({0, 1, 100}), random);
    skew(divided.whole, random.pick({1, 1, 8}), random);
    const PairOptions options{.radii = random.pick({Radii::sum, Radii::larger, Radii::own}),
                              .skin = random.pick({0.0, 0.05}),
                              .relative_skin = random.pick({0.0, 0.3})};
    const std::vector<double> radii = mixed_radii(particles, particles < 100 ? 2 : 0.4, random);
    expect_exact({divided, radii, options}, Settings::random(random));
    if (has_failed_anywhere()) return;
  }
}

TEST(HaloRadii, HoldsPairsAtExactlyTheirReach) {
  const Problem problem = Generator(Shape::lattice, Precision::float32).self_problem(60);
  Random random(2);
  std::vector<double> radii(60);
  for (double& radius : radii) radius = random.pick({0.0, 0.0, 0.0, 1.0});
  for (const Radii rule : {Radii::sum, Radii::larger, Radii::own})
    expect_exact({{problem, Partition::slabs}, radii, {.radii = rule}});
}

TEST(HaloErrors, BadRadiusOrOptionOnOneRank) {
  const SizedProblem good{
      {Generator(Shape::uniform, Precision::float32).self_problem(40), Partition::slabs},
      std::vector(40, 0.1),
      {.radii = Radii::sum}};
  const auto with_radius = [&](double radius) {
    return [problem = good, radius]() mutable {
      problem.radii[problem.divided.points[world_size() - 1] + 3] = radius;
      exchange_halo(problem, {});
    };
  };
  EXPECT_TRUE(fails_alike(with_radius(-1), {"Halo::build", "particle 3 has radius -1"}));
  EXPECT_TRUE(fails_alike(with_radius(not_a_number), {"particle 3 has radius nan"}));
  EXPECT_TRUE(fails_alike(with_radius(infinity), {"particle 3 has radius inf"}));
  EXPECT_TRUE(fails_alike(with_radius(1e30), {"radius of particle 3", "overflow in float"}));

  const auto with_options = [&](const PairOptions& options) {
    return [problem = good, options]() mutable {
      if (is_last_rank()) problem.options = options;
      exchange_halo(problem, {});
    };
  };
  EXPECT_TRUE(fails_alike(with_options({.cutoff = 1}), {"need the option radii"}));
  EXPECT_TRUE(fails_alike(with_options({.radii = Radii::sum, .skin = -1}), {"skin is -1"}));
  if (world_size() == 1) return;
  EXPECT_TRUE(fails_alike(with_options({.radii = Radii::own}), {"option radii is", "on another"}));
  EXPECT_TRUE(fails_alike(with_options({.radii = Radii::sum, .relative_skin = 0.5}),
                          {"relative_skin is 0 on one rank and 0.5 on another"}));
}

}  // namespace
}  // namespace plesio::test
