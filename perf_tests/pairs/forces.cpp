// Times a force loop through the list's calls, beside one that is written by hand. This file has a
// user's compiler flags, under which the contract's arithmetic must shield itself.
#include <stdexcept>

#include <plesio/neighbor_list.hpp>

#include "pairs/cases.hpp"
#include "pairs/drawn.hpp"

namespace plesio::perf {
namespace {

constexpr double force_cutoff = 2.5;

template <class Scalar>
using Triples = Kokkos::View<Scalar* [3], Kokkos::LayoutRight, Space>;

/// The force on i, over the displacement to j.
template <class Scalar>
KOKKOS_INLINE_FUNCTION Scalar lennard_jones(Scalar squared_distance) {
  const Scalar inverse = 1 / squared_distance;
  const Scalar sixth = inverse * inverse * inverse;
  return (24 - 48 * sixth) * sixth * inverse;
}

template <class Scalar>
struct AddForce {
  KOKKOS_INLINE_FUNCTION void operator()(const Pair<Scalar>& pair) const {
    const Scalar scale = lennard_jones(pair.squared_distance);
    for (int c = 0; c < 3; ++c) f(pair.i, c) += scale * pair.displacement[c];
  }

  Triples<Scalar> f;
};

template <class Scalar, class View>
struct SumRow {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    Scalar sum[3] = {};
    list.for_each_neighbor(static_cast<int>(i), [&](const Pair<Scalar>& pair) {
      const Scalar scale = lennard_jones(pair.squared_distance);
      for (int c = 0; c < 3; ++c) sum[c] += scale * pair.displacement[c];
    });
    for (int c = 0; c < 3; ++c) f(i, c) += sum[c];
  }

  View list;
  Triples<Scalar> f;
};

/// It sums in registers, and knows at compile time whether there is a box, and that it is a cube.
template <class Scalar, bool Periodic>
struct SumRowByHand {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const Scalar from[3] = {x(i, 0), x(i, 1), x(i, 2)};
    const std::int32_t* row = indices + (offsets != nullptr ? offsets[i] : i);
    const std::int32_t size = counts[i];
    Scalar sum[3] = {};
    for (std::int32_t k = 0; k < size; ++k) {
      const std::int32_t j = row[k * step];
      Scalar d[3];
      for (int c = 0; c < 3; ++c) {
        d[c] = x(j, c) - from[c];
        if (Periodic && d[c] > side / 2) d[c] -= side;
        if (Periodic && d[c] < -side / 2) d[c] += side;
      }
      const Scalar squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
      if (squared > static_cast<Scalar>(force_cutoff * force_cutoff)) continue;
      const Scalar scale = lennard_jones(squared);
      for (int c = 0; c < 3; ++c) sum[c] += scale * d[c];
    }
    for (int c = 0; c < 3; ++c) f(i, c) += sum[c];
  }

  Triples<Scalar> x, f;
  const std::int32_t* indices;
  const std::int32_t* counts;
  const std::int64_t* offsets;
  std::int64_t step;
  Scalar side;
};

template <class Scalar>
struct CountMismatches {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, std::int64_t& count) const {
    const auto sizes = [&](const Triples<Scalar>& f) {
      return std::fabs(f(i, 0)) + std::fabs(f(i, 1)) + std::fabs(f(i, 2));
    };
    // One pair on the cutoff, which the hand-written loop may round the other way, adds 0.04.
    const Scalar tolerance = (20 + sizes(b)) / 100;
    for (int c = 0; c < 3; ++c) count += std::fabs(a(i, c) - b(i, c)) <= tolerance ? 0 : 1;
  }

  Triples<Scalar> a, b;
};

template <class Scalar>
Measurement measure_forces_in(const PairCase& c, ForceLoop timed, const Timer& timer) {
  const Space exec;
  const Drawn<Scalar> drawn(c.particles);
  const auto& x = drawn.positions;
  const ParticleSystem system = drawn.system(c.periodic);
  NeighborList<Scalar> list(
      {.cutoff = force_cutoff, .skin = liquid_cutoff - force_cutoff, .layout = c.layout});
  list.build(exec, x, system);

  const Range rows(0, list.rows());
  const auto by_hand = [&](auto periodic, const Triples<Scalar>& f) {
    const bool is_padded = c.layout != RowLayout::compressed;
    Kokkos::parallel_for("perf::by_hand", rows,
                         SumRowByHand<Scalar, decltype(periodic)::value>{
                             x, f, is_padded ? list.padded_indices().data() : list.indices().data(),
                             list.counts().data(), is_padded ? nullptr : list.offsets().data(),
                             is_padded ? list.rows() : 1, static_cast<Scalar>(drawn.side)});
  };
  const auto add_forces = [&](ForceLoop loop, const Triples<Scalar>& f) {
    if (loop == ForceLoop::for_each_pair) {
      list.for_each_pair(exec, x, system, AddForce<Scalar>{f});
    } else if (loop == ForceLoop::for_each_neighbor) {
      const auto view = list.view(x, system);
      Kokkos::parallel_for("perf::sum_rows", rows, SumRow<Scalar, decltype(view)>{view, f});
    } else {
      c.periodic ? by_hand(std::true_type(), f) : by_hand(std::false_type(), f);
    }
  };

  const Triples<Scalar> forces("perf::forces", x.extent(0)), other("perf::other", x.extent(0));
  add_forces(timed, forces);
  add_forces(timed == ForceLoop::by_hand ? ForceLoop::for_each_pair : ForceLoop::by_hand, other);
  std::int64_t mismatches = 0;
  Kokkos::parallel_reduce("perf::compare_forces", rows, CountMismatches<Scalar>{forces, other},
                          mismatches);
  if (mismatches != 0) throw std::runtime_error("the forces differ between the loops");
  return {.milliseconds = timer([&] { add_forces(timed, forces); }),
          .items = static_cast<double>(c.particles.count)};
}

}  // namespace

Measurement measure_forces(const PairCase& c, ForceLoop loop, const Timer& timer) {
  return c.is_double ? measure_forces_in<double>(c, loop, timer)
                     : measure_forces_in<float>(c, loop, timer);
}

}  // namespace plesio::perf
