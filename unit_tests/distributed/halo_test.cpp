// A NeighborList with a halo's ghosts, against a brute force over all particles.
#include <algorithm>
#include <functional>

#include "distributed/harness/cells.hpp"
#include "distributed/harness/runner.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/reference.hpp"
#include "points/harness/skew.hpp"
#include "support/environment.hpp"

namespace plesio::test {
namespace {

std::vector<NumberedPair> own_pairs(const Divided& divided, double cutoff) {
  Problem own = divided.whole;
  own.queries = own_rows(own.points, divided.points);
  std::vector<NumberedPair> pairs;
  for (const Expected& row : brute_force(own, {.kind = Kind::radius_search, .radius = cutoff})) {
    const int64_t i = own_span(divided.points).begin + row.query;
    for (const auto& [squared_distance, j, shift] : row.neighbors) {
      if (i != j || shift != std::array{0, 0, 0}) pairs.push_back({i, j, shift, squared_distance});
    }
  }
  return pairs;
}

/// Returns the ghosts.
std::vector<int64_t> expect_exact(const Divided& divided, double cutoff,
                                  const Settings& settings = {}) {
  SCOPED_TRACE(testing::Message() << divided.whole << ", cutoff " << cutoff);
  const HaloAnswer answer = exchange_halo(divided, cutoff, settings);
  EXPECT_TRUE(answer.pairs == own_pairs(divided, cutoff));
  EXPECT_EQ(std::ranges::adjacent_find(answer.ghosts, std::greater_equal()), answer.ghosts.end());

  std::vector<int32_t> copies(divided.whole.points.size());
  for (const int64_t ghost : answer.ghosts) copies.at(ghost) = 1 << own_rank();
  MPI_Allreduce(MPI_IN_PLACE, copies.data(), static_cast<int>(copies.size()), MPI_INT32_T, MPI_SUM,
                MPI_COMM_WORLD);
  EXPECT_EQ(answer.copies, own_part(copies, divided.points));
  return answer.ghosts;
}

TEST(Halo, EveryPartition) {
  Problem problem = Generator(Shape::uniform, Precision::float64).self_problem(200);
  for (const Partition partition : all_partitions) {
    for (const Cell& cell : {Cell::open(), periodic_cells[1]}) {
      problem.cell = cell;
      expect_exact({problem, partition}, 0.2);
    }
  }
}

TEST(Halo, RandomCells) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(16); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed + 1000 * world_size());
    const Precision precision = random.pick({Precision::float32, Precision::float64});
    const int64_t particles = random.pick({0, 1, 9, 150, 150});
    Problem problem = Generator(Shape::uniform, precision, 3, seed).self_problem(particles);
    problem.cell = periodic_cells[seed % periodic_cells.size()];
    Divided divided(problem, random.pick(all_partitions));
    unwrap(divided.whole.points, problem.cell, random.pick({0, 1, 1000}), random);
    const double cutoff = random.pick({0.1, 0.25, particles < 100 ? 1.7 : 0.5});
    expect_exact(divided, cutoff, Settings::random(random));
    if (has_failed_anywhere()) return;
  }
}

TEST(Halo, HoldsOnlyWhatIsInReachOfASlab) {
  const int64_t each = 50;
  const int64_t all = each * world_size();
  Problem ring{"ring", Precision::float32, {.dimensions = 2}};
  for (int64_t i = 0; i < all; ++i)
    ring.points.values.insert(ring.points.values.end(), {1. * i, 0});
  ring.cell = Cell::rectangular(static_cast<double>(all), 0, {true, false});

  std::vector<int64_t> expected;
  if (world_size() > 1) {
    for (const int64_t step : {int64_t{-2}, int64_t{-1}, each, each + 1}) {
      expected.push_back((own_rank() * each + step + all) % all);
    }
  }
  std::ranges::sort(expected);
  EXPECT_EQ(expect_exact({ring, Partition::slabs}, 2), expected);
}

TEST(Halo, ASkewedCellNeedsNoMoreGhostsThanItsCube) {
  Problem cube = Generator(Shape::uniform, Precision::float64).self_problem(300);
  cube.cell = Cell::orthorhombic(1, 1, 1);
  Divided divided(cube, Partition::slabs);
  const std::vector<int64_t> usual = expect_exact(divided, 0.05);
  shear(divided.whole, 2, 1, 19);
  shear(divided.whole, 1, 0, 19);
  EXPECT_EQ(expect_exact(divided, 0.05), usual);
}

TEST(HaloErrors, BadArgumentOnOneRank) {
  Divided divided(Generator(Shape::uniform, Precision::float32).self_problem(40), Partition::slabs);
  const auto build = [&](double on_last_rank) {
    return [&, on_last_rank] { exchange_halo(divided, is_last_rank() ? on_last_rank : 0.25, {}); };
  };
  EXPECT_TRUE(fails_alike(build(-1), {"plesio::distributed::Halo::build", "cutoff is -1"}));
  EXPECT_TRUE(fails_alike(build(1e-23), {"Halo::build", "cutoff is 1e-23", "underflow in float"}));
  if (world_size() > 1) {
    EXPECT_TRUE(fails_alike(build(0.5), {"cutoff is 0.25 on one rank and 0.5 on another"}));
  }
  divided.whole.points.at(divided.points[world_size() - 1] + 3, 1) = infinity;
  EXPECT_TRUE(fails_alike(build(0.25), {"particle 3 is not finite"}));
}

}  // namespace
}  // namespace plesio::test
