// A time loop. With one index, one workspace and reused results, Plesio stops allocating once it is
// warm, and never waits for the device.
#include <Kokkos_Core.hpp>
#include <cmath>
#include <iostream>

#include <plesio/plesio.hpp>

using Points = Kokkos::View<double* [3]>;

void place_on_helix(const Points& points, double radius) {
  Kokkos::parallel_for(
      "helix", points.extent(0), KOKKOS_LAMBDA(int i) {
        points(i, 0) = radius * std::cos(0.1 * i);
        points(i, 1) = radius * std::sin(0.1 * i);
        points(i, 2) = 0.01 * i;
      });
}

double mean_spacing(const plesio::Neighbors<double>& nearest) {
  const auto squared_distances = nearest.squared_distances;
  const int count = squared_distances.extent_int(0);
  double mean = 0;
  Kokkos::parallel_reduce(
      "spacing", count,
      KOKKOS_LAMBDA(int i, double& sum) { sum += std::sqrt(squared_distances(i, 0)) / count; },
      mean);
  return mean;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;

  const Points points("points", 10'000);
  plesio::PointIndex<double> index;
  plesio::Workspace workspace;
  plesio::Neighbors<double> nearest;

  for (int step = 1; step <= 5; ++step) {
    place_on_helix(points, step);
    index.rebuild(exec, points, {.workspace = &workspace});
    index.knn(exec, plesio::self, 8, nearest, {.exclude_self = true, .workspace = &workspace});
    std::cout << "step " << step << ": mean spacing " << mean_spacing(nearest) << '\n';
  }
}
