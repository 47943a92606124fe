// The distributed calls on Views of many kinds, and what they leave after a failure.
#include <gtest/gtest.h>
#include <algorithm>
#include <limits>

#include <plesio/distributed.hpp>
#include "distributed/harness/partition.hpp"
#include "distributed/harness/world.hpp"
#include "points/harness/clouds.hpp"
#include "points/harness/results.hpp"
#include "support/errors.hpp"
#include "support/runtime.hpp"

namespace plesio::test {

/// Three bytes, so that rows are no whole number of words.
struct Color {
  bool operator==(const Color&) const = default;

  std::uint8_t red, green, blue;
};

namespace {

/// A number for each value of each point, never zero.
int64_t value_of(int64_t point, int64_t column = 0) {
  return 100 * point + column + 1;
}

Color color_of(int64_t point) {
  return {static_cast<std::uint8_t>(point), static_cast<std::uint8_t>(point >> 8), 255};
}

class Views : public testing::Test {
 protected:
  static constexpr int k = 6;

  /// `rows` rows of a column-major View [point][2][3], of which the owned ones are set.
  auto tensors(int64_t rows) const {
    const Kokkos::View<double* [2][3], Kokkos::LayoutLeft, Memory> view("tensors", rows);
    std::vector<double> values(rows * 6);
    for (int64_t i = 0; i < owned; ++i) {
      for (int c = 0; c < 6; ++c) values[i + rows * (c / 3 + 2 * (c % 3))] = value_of(first + i, c);
    }
    assign(view, values);
    return view;
  }

  auto colors(int64_t rows) const {
    std::vector<Color> values(rows);
    for (int64_t i = 0; i < owned; ++i) values[i] = color_of(first + i);
    return to_view<Color*>(values, rows);
  }

  /// Each entry's number among all points, or -1.
  template <class Results>
  std::vector<int64_t> numbers_of(const Results& results) const {
    const std::vector<int32_t> ranks = to_vector(results.ranks);
    std::vector<int64_t> numbers = to_vector_of<int64_t>(results.indices);
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      if (ranks[i] >= 0) numbers[i] += divided.points[ranks[i]];
    }
    return numbers;
  }

  template <class Results>
  void expect_fetches(const distributed::PointIndex<float>& index, const Results& results) const {
    std::vector<double> expected_tensors;
    std::vector<double> expected_corners;
    std::vector<Color> expected_colors;
    for (const int64_t point : numbers_of(results)) {
      for (int c = 0; c < 6; ++c) expected_tensors.push_back(point < 0 ? 0 : value_of(point, c));
      expected_corners.push_back(expected_tensors.back());
      expected_colors.push_back(point < 0 ? Color{} : color_of(point));
    }
    const auto values = tensors(owned);
    const auto fetched = index.fetch(exec, results, values);
    EXPECT_EQ(fetched.extent(0), results.indices.extent(0));
    EXPECT_EQ(to_vector(fetched), expected_tensors);
    const Kokkos::View<const double*, Kokkos::LayoutStride, Memory> corners =
        Kokkos::subview(values, Kokkos::ALL(), 1, 2);
    EXPECT_EQ(to_vector(index.fetch(exec, results, corners)), expected_corners);
    EXPECT_TRUE(to_vector(index.fetch(exec, results, colors(owned))) == expected_colors);
  }

  Space exec;
  Divided divided{Generator(Shape::uniform, Precision::float32).problem(400, 80),
                  Partition::overlapping, Partition::scattered};
  int64_t first = own_span(divided.points).begin;
  int64_t owned = own_span(divided.points).end - first;
  RowMajor<float**> points = to_points<float>(own_rows(divided.whole.points, divided.points));
  RowMajor<float**> queries = to_points<float>(own_rows(*divided.whole.queries, divided.queries));
};

TEST_F(Views, FetchBringsRowsOfAnyTypeAndLayout) {
  const Settings staged_in_pieces{distributed::Transport::staged, 1001};
  for (const Settings& settings : {Settings{}, staged_in_pieces}) {
    const distributed::PointIndex index(settings.communicator(), exec, points);
    expect_fetches(index, index.knn(exec, queries, k));
    expect_fetches(index, index.ball_query(exec, queries, 0.12, k));
    expect_fetches(index, index.radius_search(exec, queries, 0.2));
    expect_fetches(index, index.radius_search(exec, queries, 0.0));
  }
}

TEST_F(Views, FetchSendsEachPointOnce) {
  const distributed::PointIndex index(MPI_COMM_WORLD, exec, points);
  const auto nearest = index.knn(exec, queries, 100);
  std::vector<int64_t> remote = numbers_of(nearest);
  std::erase_if(remote, [&](int64_t point) { return point >= first && point < first + owned; });
  std::ranges::sort(remote);
  const int64_t distinct = std::unique(remote.begin(), remote.end()) - remote.begin();

  const auto bytes_for = [&](const auto& values) {
    static_cast<void>(index.fetch(exec, nearest, values));
    return sum_over_ranks(index.traffic().bytes_sent);
  };
  const int64_t for_tensors = bytes_for(tensors(owned));
  EXPECT_EQ(for_tensors - bytes_for(colors(owned)), sum_over_ranks(distinct) * (48 - 3));
}

TEST_F(Views, SeparateArraysAndAnyCommunicator) {
  const auto columns = [](const RowMajor<float**>& view) {
    const auto column = [&](int c) { return Kokkos::subview(view, Kokkos::ALL(), c); };
    return plesio::points(column(0), column(1), column(2));
  };
  const distributed::PointIndex packed(MPI_COMM_WORLD, exec, points);
  const distributed::PointIndex separate(packed.communicator(), exec, columns(points));
  const auto expected = numbers_of(packed.knn(exec, queries, k));
  EXPECT_EQ(numbers_of(separate.knn(exec, columns(queries), k)), expected);

  const distributed::PointIndex alone(MPI_COMM_SELF, exec, points);
  EXPECT_EQ(to_answer(alone.knn(exec, queries, k)), to_answer(knn(exec, points, queries, k)));
  EXPECT_TRUE(fails_with([] { distributed::Communicator(MPI_COMM_NULL).size(); }, {"NULL"}));
}

TEST_F(Views, ARankMayGiveViewsThatWereNeverAllocated) {
  const RowMajor<float**> none;
  const distributed::PointIndex index(MPI_COMM_WORLD, exec, is_last_rank() ? points : none);
  const auto nearest = index.knn(exec, own_rank() == 0 ? queries : none, k);
  EXPECT_EQ(index.dimensions(), 3);
  EXPECT_EQ(to_vector(nearest.ranks),
            std::vector(own_rank() == 0 ? queries.extent(0) * k : 0, world_size() - 1));
}

TEST_F(Views, ATimeLoopAllocatesNothing) {
  distributed::PointIndex index(MPI_COMM_WORLD, exec, points);
  distributed::Neighbors<float> nearest;
  distributed::Halo halo(index.communicator());
  const auto values = tensors(divided.points.back());
  const auto step = [&] {
    index.rebuild(exec, points);
    index.knn(exec, queries, k, nearest);
    halo.build(exec, points, Cell::open(), 0.1);
    halo.forward(exec, values);
    halo.reverse_sum(exec, values);
  };
  step();
  step();
  EXPECT_EQ(allocations_in(step), 0);
}

static_assert(!std::is_copy_constructible_v<distributed::Halo<>> &&
                  !std::is_copy_assignable_v<distributed::Halo<>>,
              "a copy would share its routes");

TEST_F(Views, HaloForwardsAndSumsRowsOfAnyLayout) {
  distributed::Halo halo(Settings{.largest_message = 1001}.communicator());
  halo.build(exec, points, Cell::open(), std::numeric_limits<double>::infinity());
  const int64_t all = divided.points.back();
  EXPECT_EQ(halo.size(), all);

  const int64_t rows = all + 1;  // The last is none of the halo's business.
  const auto values = tensors(rows);
  const auto painted = colors(rows);
  halo.forward(exec, values);
  halo.forward(exec, painted);
  halo.reverse_sum(exec, values);

  std::vector<double> expected(rows * 6);
  std::vector<Color> expected_colors(rows);
  for (int64_t i = 0; i < all; ++i) {
    const int64_t point = i < owned ? first + i : i - owned < first ? i - owned : i;
    expected_colors[i] = color_of(point);
    for (int c = 0; c < 6; ++c) {
      expected[i + rows * (c / 3 + 2 * (c % 3))] =
          value_of(point, c) * (i < owned ? world_size() : 1);
    }
  }
  EXPECT_EQ(to_vector(values), expected);
  EXPECT_TRUE(to_vector(painted) == expected_colors);
}

TEST_F(Views, HaloSumsInTheOrderOfTheRanks) {
  distributed::Halo halo(MPI_COMM_WORLD);
  halo.build(exec, points, Cell::open(), 2);
  const auto term = [](int rank) { return std::array{1.F, 1e8F, -1e8F, 0.3F}[rank % 4]; };
  const auto sums = to_view<float*>(std::vector(halo.size(), term(own_rank())), halo.size());
  halo.reverse_sum(exec, sums);

  float sum = term(own_rank());
  for (int rank = 0; rank < world_size(); ++rank) sum += rank == own_rank() ? 0 : term(rank);
  std::vector<float> expected(owned, sum);
  expected.resize(halo.size(), term(own_rank()));
  EXPECT_EQ(to_vector(sums), expected);
}

TEST_F(Views, BadArgumentsLeaveTheIndexAndTheResults) {
  distributed::PointIndex index(MPI_COMM_WORLD, exec, points);
  auto nearest = index.knn(exec, queries, k);
  const std::vector<int64_t> before = numbers_of(nearest);
  const RowMajor<float**> flat("flat", 5, is_last_rank() ? 2 : 3);
  const Cell cell = Cell::orthorhombic(1, is_last_rank() ? 0 : 1, 1);

  EXPECT_TRUE(fails_alike([&] { index.knn(exec, flat, k, nearest); }, {"have 2 coordinates"}));
  EXPECT_TRUE(fails_alike([&] { index.rebuild(exec, queries, cell); }, {"rebuild", "singular"}));
  const auto values = colors(owned);
  const auto too_few =
      Kokkos::subview(values, Kokkos::pair<int64_t, int64_t>(is_last_rank(), owned));
  EXPECT_TRUE(fails_alike([&] { static_cast<void>(index.fetch(exec, nearest, too_few)); },
                          {"fetch", "values has"}));
  const RowMajor<float*> x("x", 5);
  const auto uneven = plesio::points(x, x, RowMajor<float*>("z", is_last_rank() ? 4 : 5));
  EXPECT_TRUE(fails_alike([&] { index.knn(exec, uneven, k, nearest); }, {"hold 5 and 4"}));
  EXPECT_TRUE(fails_alike([&] { index.rebuild(exec, uneven); }, {"hold 5 and 4"}));
  distributed::Halo halo(MPI_COMM_WORLD);
  EXPECT_TRUE(fails_alike([&] { halo.build(exec, uneven, Cell::open(), 1); }, {"hold 5 and 4"}));
  EXPECT_EQ(numbers_of(nearest), before);
  EXPECT_EQ(numbers_of(index.knn(exec, queries, k)), before);

  index.rebuild(exec, RowMajor<float**>("one", 1, 3));
  EXPECT_TRUE(fails_alike([&] { static_cast<void>(index.fetch(exec, nearest, values)); },
                          {"name no point"}));
}

TEST_F(Views, RunningOutOfMemoryOnOneRank) {
  Workspace exhausted([](std::size_t, const char*) { return std::shared_ptr<void>(); });
  Workspace* workspace = is_last_rank() ? &exhausted : nullptr;
  distributed::PointIndex index(MPI_COMM_WORLD, exec, points);
  const std::vector<int64_t> before = numbers_of(index.knn(exec, queries, k));

  distributed::Matches<float> matches;
  EXPECT_TRUE(fails_alike(
      [&] { index.radius_search(exec, queries, 0.2, matches, {.workspace = workspace}); },
      {"out of memory"}));
  EXPECT_TRUE(fails_alike([&] { index.rebuild(exec, points, {.workspace = workspace}); },
                          {"out of memory"}));
  EXPECT_TRUE(fails_alike([&] { index.radius_search(exec, queries, 0.2, matches); },
                          {"call rebuild first"}));
  index.rebuild(exec, points);
  EXPECT_EQ(numbers_of(index.knn(exec, queries, k)), before);
}

TEST_F(Views, HaloRefusesViewsThatDoNotFit) {
  distributed::Halo halo(MPI_COMM_WORLD);
  const RowMajor<float**> enough("enough", divided.points.back(), 2);
  EXPECT_TRUE(fails_alike([&] { halo.forward(exec, enough); }, {"call build first"}));
  halo.build(exec, points, Cell::open(), 0.1);
  const RowMajor<float**> too_few("too few", halo.size() - (is_last_rank() ? 1 : 0), 2);
  EXPECT_TRUE(fails_alike([&] { halo.forward(exec, too_few); }, {"forward", "values has"}));
  EXPECT_TRUE(fails_alike([&] { halo.reverse_sum(exec, too_few); }, {"reverse_sum", "values has"}));
  EXPECT_TRUE(fails_alike([&] { halo.build(exec, points, Cell::open(), -1); }, {"cutoff"}));
  const auto with_radii = [&](const auto& radii) {
    return [&, radii] { halo.build(exec, points, Cell::open(), radii, {.radii = Radii::sum}); };
  };
  EXPECT_TRUE(fails_alike(with_radii(RowMajor<float*>("radii", owned - (is_last_rank() ? 1 : 0))),
                          {"Halo::build", "radii has shape", "one value for each"}));
  EXPECT_TRUE(fails_alike(with_radii(RowMajor<double*>("radii", owned)), {"must hold float"}));
  if (world_size() > 1) {
    const RowMajor<float**> uneven("uneven", halo.size(), is_last_rank() ? 3 : 2);
    EXPECT_TRUE(fails_alike([&] { halo.forward(exec, uneven); }, {"is 8 on one rank and 12"}));
  }
  EXPECT_TRUE(halo.is_built());
  EXPECT_NO_THROW(halo.forward(exec, enough));
}

}  // namespace
}  // namespace plesio::test
