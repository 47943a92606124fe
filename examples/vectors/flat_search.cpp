// Exact search among 1,000 vectors of 64 components, before and after removing the best match.
#include <Kokkos_Core.hpp>
#include <cstdint>
#include <iostream>

#include <plesio/plesio.hpp>

void print_first_row(const char* title, const plesio::VectorNeighbors<>& best) {
  const Kokkos::HostSpace host;
  const auto ids = Kokkos::create_mirror_view_and_copy(host, best.ids);
  const auto distances = Kokkos::create_mirror_view_and_copy(host, best.squared_distances);
  std::cout << title << '\n';
  for (std::size_t j = 0; j < ids.extent(1); ++j) {
    std::cout << "  vector " << ids(0, j) << ", squared distance " << distances(0, j) << '\n';
  }
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  constexpr int dimensions = 64;

  // Far from the origin, where |q|² + |x|² - 2 q·x would have no correct digit left.
  const Kokkos::View<float**> vectors("vectors", 1000, dimensions);
  Kokkos::parallel_for(
      "diagonal", 1000, KOKKOS_LAMBDA(int i) {
        for (int c = 0; c < dimensions; ++c) vectors(i, c) = 4'000'000 + 4 * i;
      });
  const Kokkos::View<float**> queries("queries", 1, dimensions);
  Kokkos::deep_copy(queries, 4'000'041.0F);

  plesio::FlatIndex index(exec, dimensions);
  index.add(exec, vectors);
  print_first_row("The 3 nearest:", index.search(exec, queries, 3));

  const Kokkos::View<std::int64_t*, Kokkos::HostSpace> unwanted("unwanted", 1);
  unwanted(0) = 10;
  index.remove(exec, unwanted);
  print_first_row("Without vector 10:", index.search(exec, queries, 3));
}
