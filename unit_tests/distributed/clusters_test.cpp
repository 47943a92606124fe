// Distributed clusters against a brute force over the points of all ranks.
#include <numeric>

#include <plesio/distributed/clusters.hpp>
#include "clusters/harness/study.hpp"
#include "distributed/harness/partition.hpp"
#include "distributed/harness/world.hpp"
#include "support/environment.hpp"
#include "support/views.hpp"

namespace plesio::test::clusters {
namespace {

template <class Scalar>
auto own_view(const Rows& rows, const Offsets& offsets) {
  const Rows own = own_rows(rows, offsets);
  return to_view<Scalar**>(own.values, own.size(), own.dimensions);
}

void expect_own_part(const distributed::Groups<Memory>& groups, const Findings& whole,
                     const std::string& call, const Offsets& offsets) {
  SCOPED_TRACE(call);
  EXPECT_EQ(to_vector_of<double>(groups.labels), own_part(whole.at(call + " labels"), offsets));
  if (call == "dbscan") {
    EXPECT_EQ(to_vector_of<double>(groups.is_core), own_part(whole.at("dbscan cores"), offsets));
  }
  const std::vector<double>& firsts = whole.at(call + " first points");
  const auto groups_before = [&](int64_t row) {
    return std::ranges::lower_bound(firsts, static_cast<double>(row)) - firsts.begin();
  };
  const auto sizes = whole.at(call + " sizes").begin();
  const Span own = own_span(offsets);
  EXPECT_EQ(groups.count, std::ssize(firsts));
  EXPECT_EQ(groups.first_kept, groups_before(own.begin));
  EXPECT_EQ(to_vector_of<double>(groups.sizes),
            std::vector(sizes + groups_before(own.begin), sizes + groups_before(own.end)));
}

template <class Scalar>
void expect_as_one_process(Study study, Partition partition, const Settings& settings) {
  const Divided divided(study.problem, partition);
  const Problem& problem = study.problem = divided.whole;
  const Findings whole = brute_force(study);

  const Space exec;
  const distributed::Communicator world = settings.communicator();
  const auto points = own_view<Scalar>(problem.points, divided.points);
  const ClusterOptions options{problem.cell, problem.box, settings.backend};
  const DeviceRadius radius = study.is_squared ? DeviceRadius(squared(study.radius)) : study.radius;
  const BinEdges edges = study.is_squared ? BinEdges(squared(study.edges)) : study.edges;
  expect_own_part(distributed::friends_of_friends(world, exec, points, radius, options), whole,
                  "friends", divided.points);
  expect_own_part(distributed::dbscan(world, exec, points, radius, study.min_points, options),
                  whole, "dbscan", divided.points);
  EXPECT_EQ(
      to_vector_of<double>(distributed::pair_histogram(world, exec, points, self, edges, options)),
      whole.at("self pairs"));
  if (!problem.queries) return;
  const auto queries = own_view<Scalar>(*problem.queries, divided.queries);
  EXPECT_EQ(to_vector_of<double>(
                distributed::pair_histogram(world, exec, points, queries, edges, options)),
            whole.at("cross pairs"));
}

/// Points on the x axis, `step` apart from `first` on.
auto along_x(double first, double step, int count) {
  std::vector<double> values;
  for (int i = 0; i < count; ++i) values.insert(values.end(), {first + step * i, 0, 0});
  return to_view<double**>(values, count, 3);
}

TEST(DistributedClusters, AreThoseOfOneProcess) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(100) && !has_failed_anywhere();
       ++seed) {
    const Study study = random_study(seed, 300);
    // A rank that gets mostly the extreme points of these would refuse their scale.
    if (study.problem.name.starts_with("denormal") || study.problem.name.starts_with("overflowing"))
      continue;
    Random random(seed);
    const Partition partition = random.pick(all_partitions);
    SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << partition);
    const Settings settings = Settings::random(random);
    study.problem.precision == Precision::float32
        ? expect_as_one_process<float>(study, partition, settings)
        : expect_as_one_process<double>(study, partition, settings);
  }
}

TEST(DistributedClusters, FriendsMeetAcrossTheCellOnAnyRanks) {
  Problem problem{.precision = Precision::float64};
  problem.points.values = {-0.1, 0, 0, 9.7, 0, 0, 10.2, 0, 0, 5, 0, 0};
  Offsets offsets;
  for (int rank = 0; rank <= world_size(); ++rank) offsets.push_back(4 * rank / world_size());
  const auto groups = distributed::friends_of_friends(
      MPI_COMM_WORLD, Space(), own_view<double>(problem.points, offsets), 0.35,
      {.cell = Cell::orthorhombic(10, 0, 0, {true, false, false})});
  EXPECT_EQ(to_vector(groups.labels), own_part(std::vector<int64_t>{0, 0, 0, 1}, offsets));
}

TEST(DistributedClusters, AChainThatChangesRankAtEveryStepTakesFewRounds) {
  const distributed::Communicator world(MPI_COMM_WORLD);
  for (const int each : {20, 3000}) {
    const auto groups =
        distributed::friends_of_friends(world, Space(), along_x(own_rank(), world_size(), each), 1);
    EXPECT_EQ(groups.count, 1);
    EXPECT_EQ(to_vector(groups.labels), std::vector<int64_t>(each, 0));
    EXPECT_EQ(to_vector(groups.sizes),
              std::vector<int64_t>(own_rank() == 0 ? 1 : 0, int64_t{each} * world_size()));
    EXPECT_LE(world.traffic().collectives, 18);
  }
}

TEST(DistributedClusters, OnlyPointsAtTheEdgeOfADomainTravel) {
  const distributed::Communicator world(MPI_COMM_WORLD);
  const auto points = along_x(100 * own_rank(), 1, 100);
  EXPECT_EQ(distributed::dbscan(world, Space(), points, 1.5, 3).count, 1);
  EXPECT_EQ(world.traffic().query_copies, (own_rank() > 0) + !is_last_rank());
  EXPECT_EQ(to_vector(distributed::pair_histogram(world, Space(), points, self, {0.0, 1.5})),
            std::vector<int64_t>{100 * world_size() - 1});
  EXPECT_EQ(world.traffic().query_copies, own_rank() > 0 ? 1 : 0);
}

TEST(DistributedClusters, AFailureOnOneRankThrowsOnAll) {
  const distributed::Communicator world(MPI_COMM_WORLD);
  const auto points = along_x(100 * own_rank(), 1, 100);
  const auto dense = [&](double radius, const ClusterOptions& options) {
    return [=] { (void)distributed::dbscan(world, Space(), points, radius, 3, options); };
  };
  EXPECT_TRUE(fails_alike(dense(is_last_rank() ? -1 : 1, {}), {"radius is -1"}));
  for (const std::string stage : {"counting", "linking", "borders"}) {
    const auto cancel = [&](const Progress& now) {
      if (is_last_rank() && now.stage == stage) throw std::runtime_error("enough");
    };
    EXPECT_TRUE(fails_alike(dense(1, {.progress = cancel}), {"enough"})) << stage;
  }
  if (world_size() == 1) return;
  EXPECT_TRUE(fails_alike(dense(1 + own_rank(), {}), {"the squared radius is 1 on one rank"}));
  EXPECT_TRUE(fails_alike(
      [&] {
        (void)distributed::pair_histogram(world, Space(), points, self, {0, 1.0 + own_rank(), 9});
      },
      {"checksum of the edges"}));
}

}  // namespace
}  // namespace plesio::test::clusters
