// A benchmark's particles on the device, with the options and the system that go with them.
#pragma once

#include <plesio/search.hpp>

#include "pairs/systems.hpp"
#include "support/space.hpp"

namespace plesio::perf {

template <class Scalar>
struct Drawn {
  explicit Drawn(const Particles& what)
      : particles(what),
        side(what.side()),
        positions("perf::positions", what.count),
        radii("perf::radii", what.radii() != Radii::none ? what.count : 0),
        types("perf::types", what.system == System::rare_type ? what.count : 0) {
    Kokkos::parallel_for("perf::draw_particles", Range(0, what.count), *this);
    if (what.system == System::adaptive) adapt_radii();
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    double position[3];
    draw_particle(particles, side, i, position);
    for (int c = 0; c < 3; ++c) positions(i, c) = static_cast<Scalar>(position[c]);
    if (types.size() != 0) types(i) = i % 1000 == 5 ? 1 : 0;
    if (particles.system == System::polydisperse) {
      radii(i) = static_cast<Scalar>(polydisperse_radius(i, particles.count));
    } else if (radii.size() != 0) {
      radii(i) = static_cast<Scalar>(liquid_cutoff / (i < 7 ? 3 << i : 1));
    }
  }

  void adapt_radii() const {
    constexpr int neighbors = 16;
    const auto squares = knn(Space(), positions, self, neighbors + 1).squared_distances;
    const auto out = radii;
    Kokkos::parallel_for(
        "perf::adapt_radii", Range(0, particles.count),
        KOKKOS_LAMBDA(std::int64_t i) { out(i) = std::sqrt(squares(i, neighbors)); });
  }

  PairOptions options() const {
    const double cutoff = particles.cutoff();
    if (radii.size() != 0) return {.radii = particles.radii()};
    if (types.size() == 0) return {.cutoff = cutoff};
    return {
        .type_cutoffs = {{cutoff, rare_type_reach * cutoff}, {rare_type_reach * cutoff, cutoff}}};
  }

  ParticleSystem system(bool is_periodic) const {
    ParticleSystem made;
    if (radii.size() != 0) made.radii = radii;
    if (types.size() != 0) made.types = types;
    if (particles.system == System::batched) {
      auto& [offsets, cells] = made.structures;
      for (offsets = {0}; offsets.back() < particles.count;) {
        cells.push_back(particles.cell(std::ssize(cells)));
        offsets.push_back(offsets.back() + atoms_per_structure);
      }
    } else if (is_periodic) {
      made.cell = particles.cell(0);
    }
    return made;
  }

  Particles particles;
  double side;
  Kokkos::View<Scalar* [3], Kokkos::LayoutRight, Space> positions;
  Kokkos::View<Scalar*, Space> radii;
  Kokkos::View<int*, Space> types;
};

}  // namespace plesio::perf
