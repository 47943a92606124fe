// The execution space that benchmarks run on, and points drawn there.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "runtime/portable/kokkos.hpp"
#include "support/distributions.hpp"

namespace plesio::perf {

using Space = Kokkos::DefaultExecutionSpace;
using Range = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;

inline constexpr bool on_host = detail::is_host_space<Space>;

template <class View>
auto host_copy(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

/// [cloud][point][coordinate]
template <class Scalar>
using Clouds = Kokkos::View<Scalar***, Kokkos::LayoutRight, Space>;

template <class Scalar>
struct DrawPoints {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    draw_point(distribution, seed, i, dimensions, points + i * dimensions);
  }

  Distribution distribution;
  std::uint64_t seed;
  int dimensions;
  Scalar* points;
};

template <class Scalar>
Clouds<Scalar> draw_clouds(Distribution distribution, std::uint64_t seed, std::int64_t clouds,
                           std::int64_t points_each, int dimensions) {
  Clouds<Scalar> drawn("perf::clouds", clouds, points_each, dimensions);
  Kokkos::parallel_for("perf::draw_clouds", Range(0, clouds * points_each),
                       DrawPoints<Scalar>{distribution, seed, dimensions, drawn.data()});
  return drawn;
}

template <class Scalar>
auto first_cloud(const Clouds<Scalar>& clouds) {
  return Kokkos::subview(clouds, 0, Kokkos::ALL, Kokkos::ALL);
}

}  // namespace plesio::perf
