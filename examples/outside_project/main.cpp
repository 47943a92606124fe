// Exits with 0 if Plesio finds the nearest other point to each of x = 0, 1 and 4, and refuses a
// particle at NaN, whatever flags this project has.
#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include <plesio/plesio.hpp>

namespace {

bool refuses_nan(const Kokkos::DefaultExecutionSpace& exec) {
  const Kokkos::View<std::uint32_t*> bits("bits", 3);
  Kokkos::deep_copy(bits, 0x7fc00000);
  plesio::NeighborList<float> list({.cutoff = 1});
  try {
    list.build(exec, Kokkos::View<float* [3]>(reinterpret_cast<float*>(bits.data()), 1));
  } catch (const plesio::Error&) {
    return true;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;

  const Kokkos::View<float* [3]> points("points", 3);
  Kokkos::parallel_for(
      "place", 3, KOKKOS_LAMBDA(int i) { points(i, 0) = i * i; });

  const auto nearest = plesio::knn(exec, points, plesio::self, 1, {.exclude_self = true});
  const auto indices = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), nearest.indices);

  const bool is_right =
      indices(0, 0) == 1 && indices(1, 0) == 0 && indices(2, 0) == 1 && refuses_nan(exec);
  std::cout << "Plesio " << plesio::version() << (is_right ? " works\n" : " gave a wrong answer\n");
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
