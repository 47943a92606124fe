// The particle systems of the benchmarks. Each has about 75 neighbors per particle.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include <plesio/cell.hpp>
#include "support/distributions.hpp"

namespace plesio::perf {

enum class System {
  liquid,        ///< Jittered fcc in lattice order, z fastest.
  shuffled,      ///< The same atoms in a scattered order.
  escaped,       ///< The liquid with its first atom at 10⁹ on each axis.
  droplets,      ///< The liquid with its second half moved by 10⁴ on each axis.
  clustered,     ///< Distribution::clustered.
  polydisperse,  ///< Uniform, with radii from 1 to 100 and equal volume in each octave.
  batched,       ///< Sheared periodic cells of 50 uniform atoms at the liquid's density.
};

inline constexpr double liquid_density = 0.8442;
inline constexpr int atoms_per_structure = 50;

struct Particles {
  /// The side of the cube that they fill, or of each structure's.
  double side() const {
    if (system == System::clustered) return 1;
    const double density = system == System::polydisperse ? 0.36 : liquid_density;
    return std::cbrt((system == System::batched ? atoms_per_structure : count) / density);
  }

  double cutoff() const {
    if (system == System::clustered) return 0.00105 * std::cbrt(4e6 / count);
    return system == System::polydisperse ? 0 : 2.8;
  }

  Cell cell(std::int64_t structure) const {
    const double l = side();
    if (system != System::batched) return Cell::orthorhombic(l, l, l);
    Random random(2, structure);
    const auto tilt = [&] { return l * 0.4 * (random.uniform() - 0.5); };
    return Cell::triclinic({l, 0, 0}, {tilt(), l, 0}, {tilt(), tilt(), l});
  }

  System system;
  int count;
};

PLESIO_INLINE double gaussian(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return radius * std::cos(2 * M_PI * random.uniform());
}

PLESIO_INLINE void draw_atom(std::int64_t atom, int count, double side, double* position) {
  const auto cells = static_cast<std::int64_t>(std::rint(std::cbrt(count / 4.0)));
  const std::int64_t cell = atom / 4;
  const std::int64_t corner[3] = {cell / cells / cells, cell / cells % cells, cell % cells};
  Random random(1, atom);
  for (int c = 0; c < 3; ++c) {
    const double face = atom % 4 == 3 || atom % 4 == c ? 0 : 0.5;
    position[c] = (static_cast<double>(corner[c]) + face) * side / static_cast<double>(cells) +
                  0.1 * gaussian(random);
  }
}

PLESIO_INLINE void draw_particle(const Particles& particles, double side, std::int64_t i,
                                 double* position) {
  const System system = particles.system;
  if (system == System::clustered) return draw_point(Distribution::clustered, 1, i, 3, position);
  if (system == System::polydisperse || system == System::batched) {
    Random random(1, i);
    for (int c = 0; c < 3; ++c) position[c] = side * random.uniform();
    return;
  }
  constexpr std::int64_t prime = 2'654'435'761;
  draw_atom(system == System::shuffled ? i * prime % particles.count : i, particles.count, side,
            position);
  for (int c = 0; c < 3; ++c) {
    if (system == System::escaped && i == 0) position[c] = 1e9;
    if (system == System::droplets && 2 * i >= particles.count) position[c] += 1e4;
  }
}

/// The quantiles of a density that falls as r⁻⁴, from exactly 100 down to 1.
PLESIO_INLINE double polydisperse_radius(std::int64_t i, int count) {
  return 1 / std::cbrt(1e-6 + (1 - 1e-6) * static_cast<double>(i) / (count - 1));
}

}  // namespace plesio::perf
