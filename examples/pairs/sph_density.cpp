// An SPH density estimate in which each particle's smoothing length follows its density.
#include <Kokkos_Core.hpp>
#include <cmath>
#include <iostream>

#include <plesio/plesio.hpp>

using Positions = Kokkos::View<double* [3]>;
using Values = Kokkos::View<double*>;

constexpr int side = 24;
constexpr int count = side * side * side;
constexpr double mass = 1.0 / count;

/// The Wendland C2 kernel, which is zero beyond `support`.
KOKKOS_INLINE_FUNCTION double kernel(double distance, double support) {
  const double q = distance / support;
  if (q >= 1) return 0;
  const double falloff = (1 - q) * (1 - q);
  return 21 / (2 * M_PI * support * support * support) * falloff * falloff * (1 + 4 * q);
}

/// A lattice in the periodic unit cube, squeezed along x into a density wave.
KOKKOS_INLINE_FUNCTION double lattice_x(int i) {
  return (i % side + 0.5) / side;
}

KOKKOS_INLINE_FUNCTION double true_density(int i) {
  return 1 / (1 + 0.3 * std::cos(2 * M_PI * lattice_x(i)));
}

void place(const Positions& x, const Values& support) {
  Kokkos::parallel_for(
      "place", count, KOKKOS_LAMBDA(int i) {
        const int row = i / side % side;
        const int layer = i / side / side;
        x(i, 0) = lattice_x(i) + 0.3 / (2 * M_PI) * std::sin(2 * M_PI * lattice_x(i));
        x(i, 1) = (row + 0.5) / side;
        x(i, 2) = (layer + 0.5) / side;
        support(i) = 2.0 / side;
      });
}

/// Sums each density over the particle's own row, then fits its support to hold 110 neighbors.
/// Returns the largest relative error of a density.
template <class Neighbors>
double estimate(const Neighbors& neighbors, const Values& support, const Values& next_support) {
  double worst = 0;
  Kokkos::parallel_reduce(
      "density", count,
      KOKKOS_LAMBDA(int i, double& error) {
        double density = mass * kernel(0, support(i));
        neighbors.for_each_neighbor(i, [&](const plesio::Pair<double>& pair) {
          density += mass * kernel(std::sqrt(pair.squared_distance), support(i));
        });
        next_support(i) = std::cbrt(110 * mass / density / (4 * M_PI / 3));
        error = std::fmax(error, std::abs(density / true_density(i) - 1));
      },
      Kokkos::Max<double>(worst));
  return worst;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;

  const Positions x("x", count);
  const Values support("support", count);
  const Values next_support("next support", count);
  place(x, support);

  // The skin lets the supports grow a little before the list must be built again.
  plesio::NeighborList<double> list({.radii = plesio::Radii::larger, .skin = 0.2 / side});
  const plesio::ParticleSystem system{.cell = plesio::Cell::orthorhombic(1, 1, 1),
                                      .radii = support};
  double error = 0;
  for (int round = 1; round <= 5; ++round) {
    const bool rebuilt = list.update(exec, x, system);
    error = estimate(list.view(x, system), support, next_support);
    Kokkos::deep_copy(exec, support, next_support);
    std::cout << "round " << round << (rebuilt ? " (new list)" : "") << ": " << list.stored_pairs()
              << " pairs, largest density error " << 100 * error << "%\n";
  }
  return error < 0.05 ? 0 : 1;
}
