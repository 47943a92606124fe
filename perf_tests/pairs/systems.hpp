// The particle systems of the benchmarks. Most have about 75 neighbors per particle.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include <plesio/pair_options.hpp>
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
  mixed_radii,   ///< Uniform, by the larger radius. Seven radii are from 1/3 to 1/192 of the rest.
  adaptive,      ///< A Plummer sphere, by the larger radius: each the 16th neighbor's distance.
  rare_type,     ///< The liquid, where one atom in 1,000 has 5 times the cutoff to the others.
  huge_box,      ///< The liquid, wrapped around a corner of a periodic cube of side 10⁷.
  tiny_cube,     ///< Uniform in a periodic cube of side 4, with a cutoff of 5.
  skewed,        ///< The same lattice, from the vectors (4, 0, 0), (76, 4, 0) and (0, 76, 4).
};

inline constexpr double liquid_density = 0.8442;
inline constexpr int atoms_per_structure = 50;
inline constexpr double liquid_cutoff = 2.8;
inline constexpr double huge_side = 1e7;
inline constexpr int rare_type_reach = 5;

struct Particles {
  bool is_tiny() const { return system == System::tiny_cube || system == System::skewed; }

  Radii radii() const {
    if (system == System::polydisperse) return Radii::sum;
    return system == System::mixed_radii || system == System::adaptive ? Radii::larger
                                                                       : Radii::none;
  }

  /// The side of the cube that they fill, or of each structure's.
  double side() const {
    if (system == System::clustered) return 1;
    if (is_tiny()) return 4;
    const double density = system == System::polydisperse ? 0.36 : liquid_density;
    return std::cbrt((system == System::batched ? atoms_per_structure : count) / density);
  }

  double cutoff() const {
    if (system == System::clustered) return 0.00105 * std::cbrt(4e6 / count);
    return is_tiny() ? 5 : liquid_cutoff;
  }

  Cell cell(std::int64_t structure) const {
    const double l = system == System::huge_box ? huge_side : side();
    if (system == System::skewed) return Cell::triclinic({l, 0, 0}, {19 * l, l, 0}, {0, 19 * l, l});
    if (system != System::batched) return Cell::orthorhombic(l, l, l);
    Random random(2, structure);
    const auto tilt = [&] { return l * 0.4 * (random.uniform() - 0.5); };
    return Cell::triclinic({l, 0, 0}, {tilt(), l, 0}, {tilt(), tilt(), l});
  }

  System system;
  int count;
};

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
  if (system == System::adaptive) {
    Random random(1, i);
    const Position p = on_sphere(random, plummer_radius(random, 1e6));
    position[0] = p.x;
    position[1] = p.y;
    position[2] = p.z;
    return;
  }
  if (system == System::polydisperse || system == System::batched ||
      system == System::mixed_radii || system == System::tiny_cube || system == System::skewed) {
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
    if (system == System::huge_box)
      position[c] += (position[c] < side / 2 ? huge_side : 0) - side / 2;
  }
}

/// The quantiles of a density that falls as r⁻⁴, from exactly 100 down to 1.
PLESIO_INLINE double polydisperse_radius(std::int64_t i, int count) {
  return 1 / std::cbrt(1e-6 + (1 - 1e-6) * static_cast<double>(i) / (count - 1));
}

}  // namespace plesio::perf
