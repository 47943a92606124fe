// Times a build and a search that runs a user's code, and checks it against a radius search.
#include <cmath>
#include <cstdint>
#include <stdexcept>

#include <plesio/point_index.hpp>
#include <plesio/workspace.hpp>

#include "points/cases.hpp"
#include "support/check.hpp"

namespace plesio::perf {

using Sums = Kokkos::View<float*, Space::memory_space>;

/// (1 - d²/r²)³
struct Weight {
  KOKKOS_INLINE_FUNCTION float operator()(float squared_distance) const {
    const float rest = 1 - squared_distance * inverse_square;
    return rest * rest * rest;
  }

  float inverse_square;
};

struct AddWeight {
  KOKKOS_INLINE_FUNCTION void operator()(const Match<float>& match) const {
    sums(match.query) += weight(match.squared_distance);
  }

  Weight weight;
  Sums sums;
};

template <class Points>
struct SumByView {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t q) const {
    float sum = 0;
    tree.for_each_match(
        {points(q, 0), points(q, 1), points(q, 2)}, radius,
        [&](const Match<float>& match) { sum += add.weight(match.squared_distance); });
    add.sums(q) = sum;
  }

  PointIndexView<float> tree;
  Points points;
  double radius;
  AddWeight add;
};

Measurement measure_user_code(const PointCase& c, const Timer& timer) {
  const MemoryWatch watch;
  const Space exec;
  const auto clouds = draw_clouds<float>(c.distribution, 1, 1, c.points, 3);
  const auto points = first_cloud(clouds);
  const Kokkos::View<std::int32_t*, Space::memory_space> counts("perf::counts", c.points);
  const AddWeight add{{static_cast<float>(1 / (c.radius * c.radius))},
                      Sums("perf::sums", c.points)};
  Workspace workspace;
  PointIndex<float> index;
  const auto call = [&] {
    index.rebuild(exec, points, c.is_periodic ? Cell::orthorhombic(1, 1, 1) : Cell::open(),
                  {.backend = c.backend, .workspace = &workspace});
    if (c.task == Task::count) {
      index.count(exec, self, c.radius, counts, {.backend = c.backend, .workspace = &workspace});
    } else if (c.task == Task::view) {
      Kokkos::parallel_for("perf::view", Range(0, c.points),
                           SumByView<decltype(points)>{index.view(), points, c.radius, add});
    } else {
      Kokkos::deep_copy(exec, add.sums, 0);
      index.for_each_match(exec, self, c.radius, add,
                           {.backend = c.backend, .workspace = &workspace});
    }
  };
  call();
  const double milliseconds = timer(call);

  const std::int64_t sample = std::min<std::int64_t>(c.points, c.radius < 1 ? 200 : 2);
  const auto matches = index.radius_search(
      exec, Kokkos::subview(points, Kokkos::make_pair(std::int64_t{0}, sample), Kokkos::ALL()),
      c.radius, {.with_distances = true});
  const auto offsets = host_copy(matches.offsets);
  const auto distances = host_copy(matches.squared_distances);
  const auto sums = host_copy(add.sums);
  const auto counted = host_copy(counts);
  for (std::int64_t q = 0; q < sample; ++q) {
    double sum = 0;
    for (std::int64_t j = offsets(q); j < offsets(q + 1); ++j) sum += add.weight(distances(j));
    const bool is_right = c.task == Task::count ? counted(q) == offsets(q + 1) - offsets(q)
                                                : std::abs(sums(q) - sum) <= 1e-5 * sum;
    if (!is_right)
      throw std::runtime_error("query " + std::to_string(q) + " differs from a radius search");
  }
  return {.milliseconds = milliseconds,
          .items = static_cast<double>(c.points),
          .peak_bytes = watch.peak()};
}

}  // namespace plesio::perf
