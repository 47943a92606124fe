// Each rank owns one block of a grid, filled with uniform points that search themselves.
#include "scaling/cases.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <exception>
#include <memory>
#include <numeric>
#include <span>
#include <stdexcept>
#include <vector>

#include <plesio/distributed/clusters.hpp>
#include <plesio/distributed/point_index.hpp>
#include <plesio/workspace.hpp>

#include "support/check.hpp"

namespace plesio::perf {
namespace {

constexpr int k = 16;

using Points = Kokkos::View<float* [3], Kokkos::LayoutRight, Space>;
using Nearest = distributed::Neighbors<float>;

enum class TimedCall { knn, friends, dbscan, histogram };

struct ScalingCase {
  int ranks;
  std::int64_t points_each;
  /// Whether blocks are unit cubes. Otherwise they divide one.
  bool is_weak;
  TimedCall call = TimedCall::knn;
};

struct FillBlock {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    Random random(seed, i);
    for (int c = 0; c < 3; ++c) points(i, c) = (corner[c] + random.uniform<float>()) * side[c];
  }

  Points points;
  std::uint64_t seed;
  float corner[3] = {};
  float side[3] = {};
};

Points draw_block(const ScalingCase& c, int rank) {
  FillBlock fill{Points("perf::block", c.points_each), static_cast<std::uint64_t>(rank) + 1};
  int blocks[3] = {};
  MPI_Dims_create(c.ranks, 3, blocks);
  for (int axis = 0; axis < 3; rank /= blocks[axis++]) {
    fill.corner[axis] = static_cast<float>(rank % blocks[axis]);
    fill.side[axis] = c.is_weak ? 1 : 1 / static_cast<float>(blocks[axis]);
  }
  Kokkos::parallel_for("perf::fill_block", Range(0, c.points_each), fill);
  return fill.points;
}

template <class T>
std::vector<T> download(const T* from, std::int64_t count) {
  std::vector<T> copy(count);
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(copy.data(), count),
                    Kokkos::View<const T*, Space>(from, count));
  return copy;
}

/// Some rows of the answer, with indices that count through all ranks.
struct Sample {
  float queries[checked_rows][3];
  std::int64_t indices[checked_rows][k];
  float squared_distances[checked_rows][k];
  std::int32_t counts[checked_rows];
};

/// Most rows never leave their rank, so this takes from a stretch the row that reaches out most.
void take_row(const Points& points, const Nearest& nearest, std::span<const std::int64_t> offsets,
              int rank, std::int64_t slot, Sample& sample) {
  const std::int64_t stretch = std::min(1024, points.extent_int(0));
  const std::int64_t first = checked_row(slot, points.extent_int(0) - stretch + 1);
  const auto owners = download(nearest.ranks.data() + first * k, stretch * k);
  const auto own = [&](std::int64_t r) {
    return std::count(&owners[r * k], &owners[r * k] + k, rank);
  };
  std::int64_t chosen = 0;
  for (std::int64_t r = 1; r < stretch; ++r) chosen = own(r) < own(chosen) ? r : chosen;

  const std::int64_t row = first + chosen;
  const auto indices = download(nearest.indices.data() + row * k, k);
  for (int j = 0; j < k; ++j) {
    const int owner = owners[chosen * k + j];
    sample.indices[slot][j] =
        owner >= 0 && owner < std::ssize(offsets) ? offsets[owner] + indices[j] : -1;
  }
  std::ranges::copy(download(points.data() + row * 3, 3), sample.queries[slot]);
  std::ranges::copy(download(nearest.squared_distances.data() + row * k, k),
                    sample.squared_distances[slot]);
  sample.counts[slot] = download(nearest.counts.data() + row, 1).front();
}

/// Every rank checks every sampled row against its own points.
void check(MPI_Comm comm, const distributed::PointIndex<float>& index, const Points& points,
           const Nearest& nearest) {
  const int rank = index.communicator().rank();
  Sample sample{};
  for (std::int64_t slot = 0; slot < checked_rows; ++slot) {
    const auto owner = static_cast<int>(checked_row(slot, index.communicator().size()));
    if (owner == rank) take_row(points, nearest, index.offsets(), rank, slot, sample);
    MPI_Bcast(&sample, sizeof sample, MPI_BYTE, owner, comm);
  }
  const Kokkos::View<Sample, Space> uploaded("perf::sample");
  Kokkos::deep_copy(uploaded, sample);
  const Sample* there = uploaded.data();
  check_sample<float, std::int64_t>(
      {.points = points.data(),
       .point_count = points.extent_int(0),
       .queries = there->queries[0],
       .query_count = checked_rows,
       .k = k,
       .first_index = index.offsets()[rank],
       .index_end = index.size()},
      {there->indices[0], there->squared_distances[0], there->counts});
}

double reduced(MPI_Comm comm, MPI_Op how, double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, how, comm);
  return value;
}

/// The link is a fifth of the spacing, and the histogram reaches 100 neighbors.
Measurement measure_clusters(MPI_Comm comm, const ScalingCase& c, const Points& points,
                             const Timer& timer) {
  const distributed::Communicator world(comm);
  const Space exec;
  Workspace workspace;
  const ClusterOptions options{.workspace = &workspace};
  const auto each = static_cast<double>(c.points_each);
  const double spacing = 1 / std::cbrt(each);
  distributed::Groups<> groups;
  const double milliseconds = timer([&] {
    if (c.call == TimedCall::friends) {
      groups = distributed::friends_of_friends(world, exec, points, 0.2 * spacing, options);
    } else if (c.call == TimedCall::dbscan) {
      groups = distributed::dbscan(world, exec, points, 0.2 * spacing, 2, options);
    } else {
      (void)distributed::pair_histogram(world, exec, points, self, {0, spacing, 2.88 * spacing},
                                        options);
    }
  });
  const auto sizes = download(groups.sizes.data(), groups.sizes.extent_int(0));
  const auto labels = download(groups.labels.data(), groups.labels.extent_int(0));
  const std::int64_t surplus = std::reduce(sizes.begin(), sizes.end()) -
                               std::ranges::count_if(labels, [](auto label) { return label >= 0; });
  if (reduced(comm, MPI_SUM, static_cast<double>(surplus)) != 0)
    throw std::runtime_error("the sizes of the groups do not add up to their points");
  const distributed::Traffic sent = world.traffic();
  const auto largest = [&](auto value) {
    return reduced(comm, MPI_MAX, static_cast<double>(value));
  };
  return {.milliseconds = milliseconds,
          .items = each * c.ranks,
          .counters = {{"ranks", c.ranks},
                       {"bytes_sent", largest(sent.bytes_sent)},
                       {"messages", largest(sent.messages)},
                       {"forwarded_share", largest(sent.queries_sent) / each}}};
}

Measurement measure_on(MPI_Comm comm, const ScalingCase& c, int rank, Timer timer) {
  const auto largest = [comm](double value) { return reduced(comm, MPI_MAX, value); };
  timer.agree = largest;

  const MemoryWatch watch;
  const Space exec;
  Points points;
  try {
    points = draw_block(c, rank);
  } catch (const std::exception&) {
    largest(1);  // Or the others would wait for this rank.
    throw;
  }
  if (largest(0) > 0) return {};
  if (c.call != TimedCall::knn) return measure_clusters(comm, c, points, timer);

  Workspace workspace;
  Nearest nearest;
  distributed::PointIndex<float> index(comm, exec, points, {.workspace = &workspace});
  const auto build = [&] { index.rebuild(exec, points, {.workspace = &workspace}); };
  const auto query = [&] { index.knn(exec, self, k, nearest, {.workspace = &workspace}); };
  query();
  Kokkos::deep_copy(exec, nearest.indices, -1);  // Only timed calls can now pass the check.

  const double build_ms = timer(build);
  const distributed::Traffic building = index.traffic();
  const double query_ms = timer(query);
  const distributed::Traffic querying = index.traffic();
  const auto each = static_cast<double>(c.points_each);
  Measurement measured{
      .milliseconds = build_ms + query_ms,
      .items = each * c.ranks,
      .traffic = each * (3 * sizeof(float) + k * (sizeof(float) + 2 * sizeof(std::int32_t))),
      .peak_bytes = largest(watch.peak()),
      .counters = {{"ranks", c.ranks},
                   {"points", each * c.ranks},
                   {"k", k},
                   {"build_ms", build_ms},
                   {"query_ms", query_ms},
                   {"bytes_sent", largest(building.bytes_sent + querying.bytes_sent)},
                   {"messages", largest(building.messages + querying.messages)},
                   {"forwarded_share", largest(querying.queries_sent) / each}}};
  check(comm, index, points, nearest);
  return measured;
}

Measurement measure(const ScalingCase& c, int rank, const Timer& timer) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank < c.ranks ? 0 : MPI_UNDEFINED, rank, &comm);
  if (comm == MPI_COMM_NULL) return {};
  const std::unique_ptr<MPI_Comm, int (*)(MPI_Comm*)> owner(&comm, MPI_Comm_free);
  return measure_on(comm, c, rank, timer);
}

}  // namespace

void add_scaling_cases(const Suite& suite) {
  constexpr double bytes_per_point = 400;
  const std::int64_t weak_each = suite.size(3000, million, 10 * million);
  const std::int64_t strong_total = 10 * weak_each;
  for (const bool is_weak : {true, false}) {
    const std::string table =
        sweep_name(is_weak ? "weak scaling" : "strong scaling", "ranks", suite.backends().front());
    for (int doubled = 1; doubled < 2 * suite.ranks.size(); doubled *= 2) {
      const int ranks = std::min(doubled, suite.ranks.size());
      const std::int64_t each =
          is_weak ? weak_each : std::max<std::int64_t>(strong_total / ranks, k);
      suite.add(table, count_name(ranks), "automatic", bytes_per_point * static_cast<double>(each),
                [c = ScalingCase{ranks, each, is_weak}, rank = suite.ranks.rank()](
                    const Timer& timer) { return measure(c, rank, timer); });
    }
  }
  for (const auto& [row, call] :
       {std::pair{"friends of friends", TimedCall::friends}, std::pair{"DBSCAN", TimedCall::dbscan},
        std::pair{"histogram", TimedCall::histogram}}) {
    suite.add("scaling of clusters", row, "automatic",
              bytes_per_point * static_cast<double>(weak_each),
              [c = ScalingCase{suite.ranks.size(), weak_each, true, call},
               rank = suite.ranks.rank()](const Timer& timer) { return measure(c, rank, timer); });
  }
}

}  // namespace plesio::perf
