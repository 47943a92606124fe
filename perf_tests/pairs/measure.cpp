// Times one neighbor list, and checks a sample of its rows against brute force.
#include <stdexcept>
#include <string>

#include <plesio/neighbor_list.hpp>
#include <plesio/pair_search.hpp>
#include <plesio/workspace.hpp>

#include "pairs/cases.hpp"
#include "pairs/drawn.hpp"

namespace plesio::perf {
namespace {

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
    const Scalar reach = reach_to(j);
    const int across = 2 * images + 1;
    for (int k = 0; k < across * across * across; ++k) {
      const Shift s = basis.to_given(
          {k / across / across - images, k / across % across - images, k % across - images});
      const int order = j != i ? static_cast<int>(j - i) : 2 * k + 1 - across * across * across;
      if (order == 0 || (half && order < 0)) continue;
      const auto d = cell.displacement(position(i), position(j), s);
      if (detail::squared_norm(d) <= detail::square(reach)) sum += fingerprint(j, s);
    }
  }

  KOKKOS_INLINE_FUNCTION Scalar reach_to(std::int64_t j) const {
    if (drawn.types.size() != 0 && drawn.types(i) != drawn.types(j)) {
      return static_cast<Scalar>(rare_type_reach * liquid_cutoff);
    }
    if (drawn.radii.size() == 0) return cutoff;
    const Scalar a = drawn.radii(i), b = drawn.radii(j);
    return drawn.particles.system == System::polydisperse ? a + b : detail::larger(a, b);
  }

  KOKKOS_INLINE_FUNCTION Vector3<Scalar> position(std::int64_t p) const {
    return {drawn.positions(p, 0), drawn.positions(p, 1), drawn.positions(p, 2)};
  }

  Drawn<Scalar> drawn;
  View list;
  detail::Lattice<Scalar> cell;
  detail::Basis basis;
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
  for (const int i : {0, 5, count / 3, (count / 2 + 11) % count, count - 1}) {
    detail::Lattice<Scalar> cell;
    for (int k = 0; k < 3; ++k) {
      const Cell::Vector v = c.particles.cell(i / size).vectors[k];
      cell.vectors[k] = detail::vector_cast<Scalar>(Vector3<double>{v[0], v[1], v[2]});
    }
    const auto basis = c.particles.system == System::skewed
                           ? detail::Basis{{{1, 0, 0}, {-19, 1, 0}, {361, -19, 1}}}
                           : detail::Basis{};
    const int images = is_batch || c.particles.is_tiny() ? 3 : c.periodic;
    const CompareRow<Scalar, View> compare{
        drawn, list, cell, basis, static_cast<Scalar>(c.particles.cutoff()), i, images, c.half};
    const std::int64_t first = i - i % size;
    std::int64_t difference = 0;
    Kokkos::parallel_reduce("perf::check_row", Range(first, first + size), compare, difference);
    if (difference != 0) throw std::runtime_error("row " + std::to_string(i) + " is wrong");
  }
}

template <class Scalar>
struct CountPairs {
  KOKKOS_INLINE_FUNCTION void operator()(const Pair<Scalar>& /*pair*/, std::int64_t& count) const {
    ++count;
  }
};

template <class Scalar>
Measurement measure_in(const PairCase& c, const Timer& timer) {
  const MemoryWatch watch;
  const Space exec;
  const Particles& particles = c.particles;
  const Drawn<Scalar> drawn(particles);
  const auto& x = drawn.positions;

  Workspace workspace;
  PairOptions options = drawn.options();
  options.half = c.half;
  options.layout = c.layout;
  options.sort_rows = c.sort_rows;
  options.backend = c.backend;
  options.workspace = &workspace;
  const ParticleSystem system = drawn.system(c.periodic);

  NeighborList<Scalar> list(options);
  list.build(exec, x, system);
  bool is_stale = false;
  std::int64_t counted =
      c.timed == Timed::build || c.timed == Timed::needs_rebuild ? list.stored_pairs() : 0;
  const auto call = [&] {
    switch (c.timed) {
      case Timed::build: list.build(exec, x, system); break;
      case Timed::needs_rebuild: is_stale = list.needs_rebuild(exec, x, system); break;
      case Timed::reduce_listed:
        list.reduce_pairs(exec, x, system, CountPairs<Scalar>{}, counted);
        break;
      case Timed::reduce_unlisted:
        reduce_pairs(exec, x, system, options, CountPairs<Scalar>{}, counted);
    }
  };
  call();
  const double milliseconds = timer(call);
  check_rows(c, drawn, list.view(x, system));
  if (is_stale) throw std::runtime_error("the list is stale though nothing moved");
  if (counted != list.stored_pairs()) throw std::runtime_error("the pairs differ from the list's");

  const double count = particles.count;
  const auto pairs = static_cast<double>(list.stored_pairs());
  const bool touches_rows = c.timed == Timed::build || c.timed == Timed::reduce_listed;
  return {.milliseconds = milliseconds,
          .items = count,
          .traffic = 3 * sizeof(Scalar) * count + (touches_rows ? sizeof(std::int32_t) * pairs : 0),
          .peak_bytes = watch.peak(),
          .counters = {{"points", count},
                       {"neighbors", pairs / count},
                       {"pair_ps", 1e9 * milliseconds / pairs}}};
}

}  // namespace

Measurement measure(const PairCase& c, const Timer& timer) {
  return c.is_double ? measure_in<double>(c, timer) : measure_in<float>(c, timer);
}

}  // namespace plesio::perf
