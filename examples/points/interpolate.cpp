// usage: example_interpolate [SCAN.ply [OTHER_SCAN.ply]]
//
// Carries a field from the points of one scan onto those of another, by a weighted mean over a
// ball. A callback takes each match as it is found, so no list of neighbors is ever in memory. The
// field here is a known wave, so that the result can be checked.
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <vector>

#include <plesio/plesio.hpp>

#include "scan.hpp"

using Points = Kokkos::View<double* [3], Kokkos::LayoutRight>;
using Field = Kokkos::View<double*>;

Points on_device(const std::vector<double>& coordinates) {
  const Points points("points", coordinates.size() / 3);
  Kokkos::deep_copy(points, Kokkos::View<const double* [3], Kokkos::LayoutRight, Kokkos::HostSpace>(
                                coordinates.data(), points.extent(0)));
  return points;
}

/// The median distance to the 16th neighbor, for a sample of the points.
double smoothing_length(const Kokkos::DefaultExecutionSpace& exec,
                        const plesio::PointIndex<double>& index, const Points& points) {
  const std::size_t step = points.extent(0) / 1000 + 1;
  const auto sample = plesio::points(
      static_cast<std::int64_t>(points.extent(0) / step),
      KOKKOS_LAMBDA(std::int64_t i, int c) { return points(i * step, c); });
  const auto nearest = Kokkos::create_mirror_view_and_copy(
      Kokkos::HostSpace(), index.knn(exec, sample, 16).squared_distances);
  std::vector<double> farthest(nearest.extent(0));
  for (std::size_t i = 0; i < farthest.size(); ++i) farthest[i] = nearest(i, 15);
  std::ranges::nth_element(farthest, farthest.begin() + std::ssize(farthest) / 2);
  return std::sqrt(farthest[farthest.size() / 2]);
}

Field wave_at(const Points& points, double wavelength) {
  const Field field("wave", points.extent(0));
  Kokkos::parallel_for(
      "wave", points.extent(0), KOKKOS_LAMBDA(int i) {
        field(i) = std::sin(6.283185 * (points(i, 0) + points(i, 1)) / wavelength);
      });
  return field;
}

/// NaN for a target that has no source within the radius.
Field interpolate(const Kokkos::DefaultExecutionSpace& exec,
                  const plesio::PointIndex<double>& sources, const Field& known,
                  const Points& targets, double radius) {
  const Field mean("mean", targets.extent(0));
  const Field weights("weights", targets.extent(0));
  // One query's calls never overlap, so these sums need no atomics.
  sources.for_each_match(
      exec, targets, radius, KOKKOS_LAMBDA(const plesio::Match<double>& match) {
        const double rest = 1 - match.squared_distance / (radius * radius);
        const double weight = rest * rest * rest;
        mean(match.query) += weight * known(match.index);
        weights(match.query) += weight;
      });
  Kokkos::parallel_for(
      "divide", targets.extent(0), KOKKOS_LAMBDA(int i) { mean(i) /= weights(i); });
  return mean;
}

int run(const Scans& scans) {
  const Kokkos::DefaultExecutionSpace exec;
  const Points sources = on_device(scans.sources);
  const Points targets = on_device(scans.targets);
  const plesio::PointIndex index(exec, sources);
  const double radius = smoothing_length(exec, index, sources);
  const double wavelength = 40 * radius;

  const auto found = Kokkos::create_mirror_view_and_copy(
      Kokkos::HostSpace(), interpolate(exec, index, wave_at(sources, wavelength), targets, radius));
  const auto right =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), wave_at(targets, wavelength));
  int reached = 0;
  double squared_error = 0;
  for (int i = 0; i < found.extent_int(0); ++i) {
    if (std::isnan(found(i))) continue;
    ++reached;
    squared_error += (found(i) - right(i)) * (found(i) - right(i));
  }
  const double error = std::sqrt(squared_error / reached);
  std::cout << "From " << sources.extent(0) << " points onto " << reached << " of "
            << targets.extent(0) << " others within " << radius
            << ", with a root mean square error of " << error << '\n';
  return error < 0.1 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run(read_scans({argv + 1, argv + argc}));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
