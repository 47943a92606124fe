// The C calls when memory runs out, and with sizes that they must refuse before they use them.
#include <gmock/gmock.h>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

#include <plesio.h>
#include <plesio/error.hpp>
#include "c/status.hpp"
#include "limits/failing_allocations.hpp"
#include "support/random.hpp"

namespace plesio::test {
namespace {

using std::int32_t;
using testing::HasSubstr;

constexpr int count = 300;
constexpr int flags = PLESIO_FROM_1;  // It needs copies of its own.
constexpr plesio_cell cube{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {true, true, true}};

void require_ok(plesio_status status) {
  if (status == PLESIO_OUT_OF_MEMORY) throw Error(plesio_message());
  if (status != PLESIO_OK) throw std::logic_error(plesio_message());
}

/// Handles that have been built, and arrays for results.
struct Caller {
  Caller() {
    Random random(0);
    for (float& value : x) value = static_cast<float>(random.uniform());
    std::iota(corners.begin(), corners.end(), 1);
    const plesio_pair_options options{.cutoff = 0.1, .skin = 0.02};
    require_ok(plesio_neighbor_list_create(&options, flags, &list));
    require_ok(plesio_point_index_create(flags, &index));
    require_ok(plesio_point_index_build(index, &few, &cube));
    require_ok(plesio_shape_index_create(flags, &shapes));
  }

  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;

  ~Caller() {
    plesio_matches_free(&matches);
    plesio_shape_index_destroy(shapes);
    plesio_point_index_destroy(index);
    plesio_neighbor_list_destroy(list);
  }

  plesio_shapes simplices(int kind, std::int64_t how_many) const {
    return {.kind = kind, .points = points, .corners = corners.data(), .count = how_many};
  }

  std::vector<double> results() const {
    std::vector<double> all(integers.begin(), integers.end());
    all.insert(all.end(), shifts.begin(), shifts.end());
    all.insert(all.end(), reals.begin(), reals.end());
    all.insert(all.end(), matches.indices, matches.indices + matches.count);
    for (const std::int64_t value : {rows.count, pairs.count, bin, std::int64_t{groups}})
      all.push_back(static_cast<double>(value));
    return all;
  }

  std::vector<float> x = std::vector<float>(size_t{3} * count);
  std::vector<int32_t> corners = std::vector<int32_t>(count);
  plesio_points points{x.data(), count, 3, PLESIO_FLOAT, 0};
  plesio_points few{x.data(), 40, 3, PLESIO_FLOAT, 0};
  plesio_particles particles{.positions = points, .cell = &cube, .molecules = corners.data()};

  plesio_point_index* index = nullptr;
  plesio_shape_index* shapes = nullptr;
  plesio_neighbor_list* list = nullptr;

  std::vector<int32_t> integers = std::vector<int32_t>(size_t{2} * count, -7);
  std::vector<int32_t> shifts = std::vector<int32_t>(size_t{3} * count, -7);
  std::vector<float> reals = std::vector<float>(size_t{4} * count + 1, -7);
  plesio_matches matches{};
  plesio_rows rows{};
  plesio_pairs pairs{};
  std::int64_t bin = -7;
  int32_t groups = -7;
};

using CallFromC = plesio_status (*)(Caller&);

plesio_status index_tetrahedra(Caller& c) {
  const plesio_shapes shapes = c.simplices(PLESIO_TETRAHEDRA, 70);
  return plesio_shape_index_build(c.shapes, &shapes, nullptr);
}

plesio_status index_a_surface(Caller& c) {
  std::ranges::copy(std::vector{1, 3, 2, 1, 2, 4, 1, 4, 3, 2, 3, 4}, c.corners.begin());
  const plesio_shapes shapes = c.simplices(PLESIO_TRIANGLES, 4);
  return plesio_shape_index_build(c.shapes, &shapes, nullptr);
}

plesio_status find_nearest(Caller& c) {
  return plesio_knn(c.index, &c.points, 1, INFINITY, 0, c.integers.data(), c.reals.data(),
                    c.shifts.data(), nullptr);
}

/// Weights that are not aligned go through a temporary, and so do the results that are left out.
plesio_status find_closest(Caller& c) {
  return plesio_closest(c.shapes, &c.points, INFINITY, c.integers.data(), nullptr, nullptr,
                        c.reals.data() + 1, c.shifts.data());
}

/// `look` brings what an index holds into the results.
testing::AssertionResult survives(CallFromC call, CallFromC prepare = nullptr,
                                  CallFromC look = nullptr) {
  return survives_each_failure([&] {
    const auto caller = std::make_shared<Caller>();
    if (prepare != nullptr) require_ok(prepare(*caller));
    const auto observe = [=] {
      if (look != nullptr) require_ok(look(*caller));
      return caller->results();
    };
    return Scenario{[=] { require_ok(call(*caller)); }, observe};
  });
}

TEST(OutOfMemoryInC, Points) {
  EXPECT_TRUE(
      survives([](Caller& c) { return plesio_point_index_build(c.index, &c.points, nullptr); },
               nullptr, find_nearest));
  EXPECT_TRUE(survives(find_nearest));
  EXPECT_TRUE(survives([](Caller& c) {
    return plesio_radius_search(c.index, &c.points, 0.2, nullptr, 0, &c.matches);
  }));
  EXPECT_TRUE(survives([](Caller& c) {
    return plesio_count(c.index, &c.points, 0.2, nullptr, 0, c.integers.data());
  }));
}

TEST(OutOfMemoryInC, Lists) {
  EXPECT_TRUE(
      survives([](Caller& c) { return plesio_neighbor_rows(c.list, &c.particles, &c.rows); }));
  EXPECT_TRUE(
      survives([](Caller& c) { return plesio_neighbor_pairs(c.list, &c.particles, &c.pairs); }));
}

TEST(OutOfMemoryInC, Shapes) {
  EXPECT_TRUE(survives(index_tetrahedra, index_a_surface, find_closest));
  EXPECT_TRUE(survives(find_closest, index_tetrahedra));
  EXPECT_TRUE(survives(
      [](Caller& c) {
        return plesio_locate(c.shapes, &c.points, c.integers.data(), c.reals.data() + 1,
                             c.shifts.data());
      },
      index_tetrahedra));
  EXPECT_TRUE(survives(
      [](Caller& c) {
        return plesio_cast(c.shapes, &c.points, &c.points, 0, 1, 0, c.integers.data(), nullptr,
                           c.reals.data() + 1);
      },
      index_tetrahedra));
  EXPECT_TRUE(survives(
      [](Caller& c) { return plesio_cast_all(c.shapes, &c.few, &c.few, 0, 1, &c.matches); },
      index_tetrahedra));
  EXPECT_TRUE(survives([](Caller& c) { return plesio_overlaps(c.shapes, nullptr, 0, &c.matches); },
                       index_tetrahedra));
  EXPECT_TRUE(survives(
      [](Caller& c) { return plesio_signed_distance(c.shapes, &c.points, c.reals.data()); },
      index_a_surface));
}

TEST(OutOfMemoryInC, Clusters) {
  EXPECT_TRUE(survives([](Caller& c) {
    return plesio_dbscan(&c.points, &cube, 0.1, 3, flags, c.integers.data(), nullptr, &c.groups);
  }));
  EXPECT_TRUE(survives([](Caller& c) {
    return plesio_hdbscan(&c.points, &cube, 5, 5, flags, c.integers.data(), c.reals.data(),
                          &c.groups);
  }));
  EXPECT_TRUE(survives([](Caller& c) {
    return plesio_spanning_tree(&c.points, &cube, 3, flags, c.integers.data(), nullptr, &c.groups);
  }));
  EXPECT_TRUE(survives([](Caller& c) {
    const double edges[] = {0, 0.2};
    return plesio_pair_histogram(&c.points, nullptr, &cube, edges, 1, flags, &c.bin);
  }));
}

TEST(StatusInC, AFailingGpuIsNoBadArgument) {
  for (const char* message : {"call: CUDA failed to find a GPU", "call: HIP failed to find a GPU"})
    EXPECT_EQ(c::guarded("call", [&] { throw Error(message); }), PLESIO_FAILED) << message;
}

// The arrays are far shorter than these sizes, so to copy one first would crash.
TEST(LimitsInC, SizesAreRefusedBeforeTheirArraysAreRead) {
  const auto refusal = [](plesio_status status) {
    return status == PLESIO_BAD_ARGUMENT ? plesio_message() : "another status";
  };
  Caller c;
  const double reals[] = {0, 1};
  const plesio_points endless{reals, INT32_MAX, INT32_MAX, PLESIO_DOUBLE, 0};
  EXPECT_THAT(refusal(plesio_point_index_build(c.index, &endless, nullptr)),
              HasSubstr("coordinates in all"));
  for (const std::int64_t bins : {(1 << 24) + 1, INT32_MAX}) {
    EXPECT_THAT(refusal(plesio_pair_histogram(&c.points, nullptr, nullptr, reals, bins, 0, &c.bin)),
                HasSubstr("for 1 to 16777216 bins"));
  }
  for (const int triangles : {INT32_MAX / 3 + 1, INT32_MAX}) {
    const plesio_shapes shapes = c.simplices(PLESIO_TRIANGLES, triangles);
    EXPECT_THAT(refusal(plesio_shape_index_build(c.shapes, &shapes, nullptr)),
                HasSubstr("at most 715827882 rows"));
  }
  c.particles.excluded = c.corners.data();
  c.particles.excluded_count = INT32_MAX / 2 + 1;
  EXPECT_THAT(refusal(plesio_neighbor_rows(c.list, &c.particles, &c.rows)),
              HasSubstr("at most 1073741823 rows"));
  for (const int types : {(1 << 15) + 1, INT32_MAX}) {
    const plesio_pair_options options{.type_count = types, .type_cutoffs = reals};
    plesio_neighbor_list* list = nullptr;
    EXPECT_THAT(refusal(plesio_neighbor_list_create(&options, 0, &list)),
                HasSubstr("at most 32768"));
  }
}

}  // namespace
}  // namespace plesio::test
