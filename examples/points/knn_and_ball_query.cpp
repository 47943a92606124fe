// Both searches, each in one call, on a lattice of 10 x 10 x 10 points.
#include <Kokkos_Core.hpp>
#include <iostream>

#include <plesio/plesio.hpp>

void print_first_row(const char* title, const plesio::Neighbors<float>& neighbors) {
  const Kokkos::HostSpace host;
  const auto indices = Kokkos::create_mirror_view_and_copy(host, neighbors.indices);
  const auto distances = Kokkos::create_mirror_view_and_copy(host, neighbors.squared_distances);
  const auto counts = Kokkos::create_mirror_view_and_copy(host, neighbors.counts);
  std::cout << title << '\n';
  for (int j = 0; j < counts(0); ++j) {
    std::cout << "  point " << indices(0, j) << ", squared distance " << distances(0, j) << '\n';
  }
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;

  const Kokkos::View<float* [3]> points("points", 1000);
  Kokkos::parallel_for(
      "lattice", 1000, KOKKOS_LAMBDA(int i) {
        for (int c = 0, rest = i; c < 3; ++c, rest /= 10) points(i, c) = rest % 10;
      });
  const Kokkos::View<float* [3]> queries("queries", 1);
  Kokkos::deep_copy(queries, 4.25F);

  const auto nearest = plesio::knn(exec, points, queries, 4);
  const auto inside = plesio::ball_query(exec, points, queries, 1.1, 32);
  exec.fence();

  print_first_row("The 4 nearest to (4.25, 4.25, 4.25), nearest first:", nearest);
  print_first_row("Those within 1.1 of it, in index order:", inside);
}
