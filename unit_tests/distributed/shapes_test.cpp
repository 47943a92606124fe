// A distributed ShapeIndex against one index of all shapes.
#include <algorithm>
#include <optional>

#include <plesio/distributed/shape_index.hpp>
#include "distributed/harness/world.hpp"
#include "shapes/harness/meshes.hpp"
#include "shapes/harness/sets.hpp"
#include "support/environment.hpp"

namespace plesio::test::shapes {

namespace {

/// This rank's rows, of uneven parts that may be empty.
std::pair<int, int> own_part(int count, Random& random) {
  std::vector<int> cuts{0, count};
  for (int rank = 1; rank < world_size(); ++rank)
    cuts.push_back(random.one_in(6) ? 0 : static_cast<int>(random.below(count + 1)));
  std::ranges::sort(cuts);
  return {cuts[own_rank()], cuts[own_rank() + 1]};
}

template <class T>
std::vector<T> slice(const std::vector<T>& all, int count, std::pair<int, int> part) {
  const size_t width = count == 0 ? 0 : all.size() / count;
  return {all.begin() + width * part.first, all.begin() + width * part.second};
}

Set slice(const Set& set, int dimensions, std::pair<int, int> part) {
  const int count = set.count(dimensions);
  return {set.kind, set.corners.empty() ? slice(set.first, count, part) : set.first,
          slice(set.second, count, part), slice(set.corners, count, part)};
}

Rows slice_lists(const Rows& all, std::pair<int, int> part) {
  Rows own{.indices = {all.indices.begin() + all.offsets[part.first],
                       all.indices.begin() + all.offsets[part.second]}};
  for (int row = part.first; row <= part.second; ++row)
    own.offsets.push_back(all.offsets[row] - all.offsets[part.first]);
  return own;
}

template <class Scalar>
void expect_as_one_index(const Scene& scene, Random& random) {
  const Space exec;
  const int dimensions = scene.dimensions;
  const Settings settings = Settings::random(random);
  const Backend backend = settings.backend;
  const auto own_shapes = own_part(scene.shapes.count(dimensions), random);
  const auto own_queries = own_part(scene.queries(), random);
  ShapeIndex<Scalar> whole;
  std::optional<distributed::ShapeIndex<Scalar>> index;
  with_shapes<Scalar>(scene.shapes, dimensions, [&](const auto& all) { whole.rebuild(exec, all); });
  with_shapes<Scalar>(slice(scene.shapes, dimensions, own_shapes), dimensions,
                      [&](const auto& own) {
                        index.emplace(settings.communicator(), exec, own, ShapeOptions{backend});
                      });

  Answers found;
  Answers expected;
  const auto numbered = [&](const auto& results) {
    Rows rows = to_rows<Scalar>(results);
    const std::vector<int> ranks = to_vector(results.ranks);
    for (size_t i = 0; i < ranks.size(); ++i)
      rows.indices[i] += ranks[i] < 0 ? 0 : static_cast<int>(index->offsets()[ranks[i]]);
    return rows;
  };
  const auto points =
      view_of<Scalar>(slice(scene.points, scene.queries(), own_queries), dimensions);
  found["closest"] = numbered(index->closest(exec, points, {scene.max_radius, backend}));
  expected["closest"] = to_rows(whole.closest(exec, points, {scene.max_radius}));
  found["locate"] = numbered(index->locate(exec, points, {backend}));
  expected["locate"] = to_rows(whole.locate(exec, points));
  found["points"] = numbered(index->overlaps(exec, points, {.backend = backend}));
  expected["points"] = to_rows(whole.overlaps(exec, points));
  with_shapes<Scalar>(
      slice(scene.probes, dimensions, own_queries), dimensions, [&](const auto& probes) {
        found["probes"] = numbered(index->overlaps(exec, probes, {.backend = backend}));
        expected["probes"] = to_rows(whole.overlaps(exec, probes));
      });
  const OverlapOptions options{
      .exclude_self = random.one_in(2), .half = random.one_in(2), .backend = backend};
  found["self"] = numbered(index->overlaps(exec, self, options));
  expected["self"] = slice_lists(to_rows(whole.overlaps(exec, self, options)), own_shapes);
  EXPECT_EQ(first_difference(found, expected), "");
}

TEST(DistributedShapes, AnswerAsOneIndex) {
  for (int seed = first_seed(); seed < first_seed() + random_cases(60) && !has_failed_anywhere();
       ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const Scene scene = random_scene(seed);
    Random random(seed);
    scene.is_double ? expect_as_one_index<double>(scene, random)
                    : expect_as_one_index<float>(scene, random);
  }
}

TEST(DistributedShapes, OnlyQueriesThatLeaveTheirDomainTravel) {
  const double x = 10 * own_rank();
  const double next = 10 * ((own_rank() + 1) % world_size());
  const distributed::ShapeIndex index(MPI_COMM_WORLD, Space(),
                                      boxes(rows_of({x}, 1), rows_of({x + 1}, 1)));
  const auto found = index.closest(Space(), rows_of({x + 0.5, x + 2, next + 3}, 1));
  EXPECT_EQ(index.traffic().query_copies, world_size() > 1 ? 1 : 0);
  EXPECT_EQ(to_vector(index.fetch(Space(), found, to_view<double*>(std::vector{x}, 1))),
            (std::vector{x, x, next}));
}

TEST(DistributedShapes, AFailureOnOneRankThrowsOnAllAndKeepsTheIndex) {
  const auto low = rows_of({0}, 1);
  distributed::ShapeIndex index(MPI_COMM_WORLD, Space(), boxes(low, rows_of({1}, 1)));
  const auto high = rows_of({is_last_rank() ? -1.0 : 2.0}, 1);
  EXPECT_TRUE(
      fails_alike([&] { index.rebuild(Space(), boxes(low, high)); }, {"box 0 is inverted"}));
  const auto odd = is_last_rank() ? rows_of({0, 0}, 2) : low;
  EXPECT_TRUE(fails_alike([&] { (void)index.locate(Space(), odd); }, {"2 coordinates"}));
  EXPECT_TRUE(fails_alike([&] { (void)index.overlaps(Space(), odd); }, {"2 coordinates"}));
  EXPECT_EQ(to_vector(index.closest(Space(), rows_of({4}, 1)).squared_distances)[0], 9);
}

}  // namespace

}  // namespace plesio::test::shapes
