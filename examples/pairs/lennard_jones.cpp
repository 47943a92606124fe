// Molecular dynamics of a Lennard-Jones liquid, on a half list with a skin.
//
//     example_lennard_jones                  melts a crystal and checks that energy is conserved
//     example_lennard_jones FILE [CUTOFF]    prints U and W for an extended XYZ file
#include <Kokkos_Core.hpp>
#include <cmath>
#include <exception>
#include <iostream>
#include <string>

#include <plesio/plesio.hpp>

#include "configuration.hpp"

using Vectors = Kokkos::View<double* [3]>;
using List = plesio::NeighborList<double>;
using Pair = plesio::Pair<double>;

KOKKOS_INLINE_FUNCTION double energy(double squared_distance) {
  const double r6 = 1 / (squared_distance * squared_distance * squared_distance);
  return 4 * r6 * (r6 - 1);
}

/// r·F
KOKKOS_INLINE_FUNCTION double virial(double squared_distance) {
  const double r6 = 1 / (squared_distance * squared_distance * squared_distance);
  return 24 * r6 * (2 * r6 - 1);
}

struct Simulation {
  Simulation(const Configuration& start, double cutoff)
      : x("x", start.positions.size()),
        v("v", start.positions.size()),
        f("f", start.positions.size()),
        system{.cell = start.cell},
        list({.cutoff = cutoff, .skin = 0.3, .half = true}) {
    const auto host = Kokkos::create_mirror_view(x);
    for (std::size_t i = 0; i < x.extent(0); ++i) {
      for (int c = 0; c < 3; ++c) host(i, c) = start.positions[i][c];
    }
    Kokkos::deep_copy(x, host);
    compute_forces();
  }

  void compute_forces() {
    list.update(exec, x, system);
    const Vectors force = f;
    Kokkos::deep_copy(exec, force, 0);
    list.for_each_pair(
        exec, x, system, KOKKOS_LAMBDA(const Pair& pair) {
          const double scale = virial(pair.squared_distance) / pair.squared_distance;
          for (int c = 0; c < 3; ++c) {
            Kokkos::atomic_add(&force(pair.i, c), -scale * pair.displacement[c]);
            Kokkos::atomic_add(&force(pair.j, c), scale * pair.displacement[c]);
          }
        });
  }

  /// With `offset` taken from each pair's energy.
  double potential_energy(double offset = 0) const {
    double total = 0;
    list.reduce_pairs(
        exec, x, system,
        KOKKOS_LAMBDA(const Pair& pair, double& u) { u += energy(pair.squared_distance) - offset; },
        total);
    return total;
  }

  double total_virial() const {
    double total = 0;
    list.reduce_pairs(
        exec, x, system,
        KOKKOS_LAMBDA(const Pair& pair, double& w) { w += virial(pair.squared_distance); }, total);
    return total;
  }

  /// Per atom. The potential is shifted to zero at the cutoff, which makes this a constant.
  double total_energy() const {
    const Vectors velocity = v;
    double kinetic = 0;
    Kokkos::parallel_reduce(
        "kinetic energy", v.extent(0),
        KOKKOS_LAMBDA(int i, double& sum) {
          for (int c = 0; c < 3; ++c) sum += velocity(i, c) * velocity(i, c) / 2;
        },
        kinetic);
    const double cutoff = list.options().cutoff;
    return (kinetic + potential_energy(energy(cutoff * cutoff))) / v.extent_int(0);
  }

  /// Velocity Verlet. Positions are never wrapped: Plesio does not need it.
  void step(double dt) {
    advance(v, f, dt / 2);
    advance(x, v, dt);
    compute_forces();
    advance(v, f, dt / 2);
  }

  static void advance(const Vectors& value, const Vectors& rate, double dt) {
    Kokkos::parallel_for(
        "advance", value.extent(0), KOKKOS_LAMBDA(int i) {
          for (int c = 0; c < 3; ++c) value(i, c) += dt * rate(i, c);
        });
  }

  Kokkos::DefaultExecutionSpace exec;
  Vectors x, v, f;
  plesio::ParticleSystem system;
  List list;
};

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  std::cout.precision(8);
  if (argc > 1) {
    const Simulation simulation(read_configuration(argv[1]), argc > 2 ? std::stod(argv[2]) : 3);
    std::cout << "U = " << simulation.potential_energy() << "\nW = " << simulation.total_virial()
              << '\n';
    return 0;
  }

  Simulation simulation(shaken_crystal(5), 2.5);
  const double start = simulation.total_energy();
  for (int step = 1; step <= 500; ++step) {
    simulation.step(0.002);
    if (step % 100 != 0) continue;
    std::cout << "step " << step << ": energy per atom " << simulation.total_energy() << ", "
              << simulation.list.builds() << " builds\n";
  }
  const double drift = simulation.total_energy() - start;
  std::cout << "drift per atom: " << drift << '\n';
  return std::abs(drift) < 2e-3 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
