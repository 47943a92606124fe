// Whether a list has outlasted the changes since it was built.
//
// Let F be the linear map that takes the old cell to the new one, and s <= 1 a bound on how much it
// shrinks any length. A particle's motion is its distance from where F takes its old position,
// modulo cell vectors, plus the growth of its radius. A pair that was farther apart than its reach
// r plus the skin is still out of reach if s * (r + skin) - r covers the motions of both. Each
// particle is allowed half of that, with its own radius in the relative skin.
#pragma once

#include "grid/input.hpp"
#include "grid/list_state.hpp"

namespace plesio::detail::pairs {

/// How far a particle may move: `base + gain * radius`, but `least` in any case.
struct Allowance {
  PLESIO_INLINE double operator()(double radius) const {
    return larger(least, base + product(gain, radius));
  }

  bool is_none() const { return least < 0 && base < 0 && gain == 0; }

  double base;
  double gain;
  double least;
};

/// By how much motion exceeds its allowance. Infinite for a change that no skin can absorb.
struct MeasureMotion {
  using Value = double;

  /// Beyond this many cells, the rounding of a jump could hide the nearest image.
  static constexpr double longest_jump = 1024;

  PLESIO_INLINE static Value identity() { return 0; }
  PLESIO_INLINE static Value join(Value a, Value b) { return larger(a, b); }

  PLESIO_INLINE Value operator()(int64_t particle) const {
    const auto i = static_cast<int32_t>(particle);
    const Vector3<double> position = input.position(i);
    const double size = input.size(i);
    const double before = snapshot.size<double>(i);
    const double growth = size - before;
    const bool has_new_type = input.types.data != nullptr && growth != 0;
    if (!input.is_valid(position) || !input.is_valid(size) || has_new_type) return infinity<double>;
    // Without a skin the stored rows are promised to be exact, so shrinking counts too.
    return distance_moved(i, position) + (has_skin ? larger(growth, 0.0) : std::abs(growth)) -
           allowed(before);
  }

  PLESIO_INLINE Lattice<double> cell_now(int structure) const {
    return snapshot.structures == 1 ? lattice : snapshot.lattices[structure];
  }

  /// The cell vectors by which the caller has wrapped a particle since, unless it has gone astray.
  PLESIO_INLINE Shift jump_of(int32_t i) const {
    if (snapshot.wraps == nullptr) return {};
    const int structure = snapshot.structure_of(i);
    const auto cells = snapshot.cells_moved(structure, i, input.position(i), cell_now(structure));
    return length(cells) < longest_jump ? snapshot.jump(structure, cells) : Shift{};
  }

  PLESIO_INLINE double distance_moved(int32_t i, const Vector3<double>& position) const {
    const Vector3<double> moved = minus(position, snapshot.positions[i]);
    if (snapshot.wraps == nullptr) return length(moved);

    const int structure = snapshot.structure_of(i);
    const Lattice<double> then = snapshot.lattices[structure];
    const Lattice<double> now = cell_now(structure);
    const Vector3<double> cells = snapshot.cells_moved(structure, i, position, now);
    if (!(length(cells) < longest_jump)) return infinity<double>;
    const Shift jump = snapshot.jump(structure, cells);

    const Vector3<double> fractions = then.fractional(snapshot.positions[i]);
    const Vector3<double> carried = minus(now.cartesian(fractions), then.cartesian(fractions));
    double jumped = 0;
    if (jump.x != 0) jumped += std::abs(jump.x) * length(now.vectors[0]);
    if (jump.y != 0) jumped += std::abs(jump.y) * length(now.vectors[1]);
    if (jump.z != 0) jumped += std::abs(jump.z) * length(now.vectors[2]);
    // A jump lengthens the shifts of the particle's pairs, and so their rounding.
    return length(minus(minus(moved, now.translation(jump)), carried)) + 8 * roundoff * jumped;
  }

  ParticleInput input;
  Snapshot snapshot;
  Lattice<double> lattice;
  Allowance allowed;
  double roundoff;
  bool has_skin;
};

/// The motion that the list survives in the cell of `now`.
Allowance allowed_motion(const ListState& state, const Extent& now);

}  // namespace plesio::detail::pairs
