// Times one neighbor list, and checks a sample of its rows against brute force.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include <plesio/plesio.hpp>
#include "pairs/systems.hpp"
#include "support/space.hpp"

namespace plesio::perf {

enum class Timed { build, needs_rebuild, reduce_listed, reduce_unlisted };

struct PairCase {
  Particles particles;
  bool periodic = false;
  bool half = false;
  RowLayout layout = RowLayout::compressed;
  bool sort_rows = false;
  Timed timed = Timed::build;
};

template <class Scalar>
struct Drawn {
  explicit Drawn(const Particles& what)
      : particles(what),
        side(what.side()),
        positions("perf::positions", what.count),
        radii("perf::radii", what.system == System::polydisperse ? what.count : 0) {
    Kokkos::parallel_for("perf::draw_particles", Range(0, what.count), *this);
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    double position[3];
    draw_particle(particles, side, i, position);
    for (int c = 0; c < 3; ++c) positions(i, c) = static_cast<Scalar>(position[c]);
    if (radii.size() != 0) radii(i) = static_cast<Scalar>(polydisperse_radius(i, particles.count));
  }

  Particles particles;
  double side;
  Kokkos::View<Scalar* [3], Kokkos::LayoutRight, Space> positions;
  Kokkos::View<Scalar*, Space> radii;
};

KOKKOS_INLINE_FUNCTION std::int64_t fingerprint(std::int64_t j, const Shift& s) {
  return (j + 1) * (1000 + 49 * s.x + 7 * s.y + s.z);
}

/// Sums the fingerprints of row i: by brute force, less those in the list.
template <class Scalar, class View>
struct CompareRow {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t j, std::int64_t& sum) const {
    if (j == i) {
      list.for_each_neighbor(i, [&](const Pair<Scalar>& p) { sum -= fingerprint(p.j, p.shift); });
    }
    const Scalar reach = drawn.radii.size() != 0 ? drawn.radii(i) + drawn.radii(j) : cutoff;
    const int across = 2 * images + 1;
    for (int k = 0; k < across * across * across; ++k) {
      const Shift s{k / across / across - images, k / across % across - images,
                    k % across - images};
      const int order = j != i ? static_cast<int>(j - i) : 2 * k + 1 - across * across * across;
      if (order == 0 || (half && order < 0)) continue;
      const auto d = cell.displacement(position(i), position(j), s);
      if (detail::squared_norm(d) <= detail::square(reach)) sum += fingerprint(j, s);
    }
  }

  KOKKOS_INLINE_FUNCTION Vector3<Scalar> position(std::int64_t p) const {
    return {drawn.positions(p, 0), drawn.positions(p, 1), drawn.positions(p, 2)};
  }

  Drawn<Scalar> drawn;
  View list;
  detail::Lattice<Scalar> cell;
  Scalar cutoff;
  int i;
  int images;
  bool half;
};

template <class Scalar, class View>
void check_rows(const PairCase& c, const Drawn<Scalar>& drawn, const View& list) {
  const int count = c.particles.count;
  const bool is_batch = c.particles.system == System::batched;
  const int size = is_batch ? atoms_per_structure : count;
  for (const int i : {0, 5, count / 3, count / 2 + 11, count - 1}) {
    detail::Lattice<Scalar> cell;
    for (int k = 0; k < 3; ++k) {
      const Cell::Vector v = c.particles.cell(i / size).vectors[k];
      cell.vectors[k] = detail::vector_cast<Scalar>(Vector3<double>{v[0], v[1], v[2]});
    }
    const CompareRow<Scalar, View> compare{
        drawn, list, cell, static_cast<Scalar>(c.particles.cutoff()), i, is_batch ? 3 : c.periodic,
        c.half};
    const std::int64_t first = i - i % size;
    std::int64_t difference = 0;
    Kokkos::parallel_reduce("perf::check_row", Range(first, first + size), compare, difference);
    if (difference != 0) throw std::runtime_error("row " + std::to_string(i) + " is wrong");
  }
}

template <class Scalar>
struct SumDistances {
  KOKKOS_INLINE_FUNCTION void operator()(const Pair<Scalar>& pair, Scalar& sum) const {
    sum += pair.squared_distance;
  }
};

template <class Scalar>
Measurement measure(const PairCase& c, Backend backend) {
  const Space exec;
  const Particles& particles = c.particles;
  const Drawn<Scalar> drawn(particles);
  const auto& x = drawn.positions;

  Workspace workspace;
  PairOptions options{.cutoff = particles.cutoff(),
                      .half = c.half,
                      .layout = c.layout,
                      .sort_rows = c.sort_rows,
                      .backend = backend,
                      .workspace = &workspace};
  ParticleSystem system;
  std::vector<std::int64_t> offsets = {0};
  std::vector<Cell> cells;
  if (particles.system == System::batched) {
    while (offsets.back() < particles.count) {
      cells.push_back(particles.cell(std::ssize(cells)));
      offsets.push_back(offsets.back() + atoms_per_structure);
    }
    system.structures = {offsets, cells};
  } else if (c.periodic) {
    system.cell = particles.cell(0);
  }
  if (particles.system == System::polydisperse) {
    options.radii = Radii::sum;
    system.radii = drawn.radii;
  }

  NeighborList<Scalar> list(options);
  list.build(exec, x, system);
  Scalar sum = 0;
  const auto call = [&] {
    switch (c.timed) {
      case Timed::build: return list.build(exec, x, system);
      case Timed::needs_rebuild: return static_cast<void>(list.needs_rebuild(exec, x, system));
      case Timed::reduce_listed:
        return list.reduce_pairs(exec, x, system, SumDistances<Scalar>{}, sum);
      case Timed::reduce_unlisted:
        return reduce_pairs(exec, x, system, options, SumDistances<Scalar>{}, sum);
    }
  };
  call();
  const double milliseconds = time_call(exec, call);
  check_rows(c, drawn, list.view(x, system));
  return {.milliseconds = milliseconds,
          .counters = {{"pairs each", static_cast<double>(list.stored_pairs()) / particles.count}}};
}

}  // namespace plesio::perf
