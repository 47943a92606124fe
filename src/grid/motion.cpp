#include "grid/motion.hpp"

#include <algorithm>

namespace plesio::detail::pairs {
namespace {

/// A lower bound on the least singular value of F, by Gershgorin's circles. It is exact for a
/// stretch along the coordinate axes, and for a rotation.
double least_stretch(const Lattice<double>& then, const Lattice<double>& now) {
  Vector3<double> images[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  for (Vector3<double>& image : images) {
    const Vector3<double> fractions = then.fractional(image);
    image = plus(image, minus(now.cartesian(fractions), then.cartesian(fractions)));
  }
  double least = 1;
  for (int k = 0; k < 3; ++k) {
    least =
        std::min(least, squared_norm(images[k]) - std::abs(dot(images[k], images[(k + 1) % 3])) -
                            std::abs(dot(images[k], images[(k + 2) % 3])));
  }
  return std::sqrt(std::max(least, 0.0));
}

}  // namespace

Allowance allowed_motion(const ListState& state, const Extent& now) {
  const PairReach& reach = state.rules.reach;
  const bool is_same_cell = same_vectors(state.extent.cells[0], now.cells[0]);
  const double stretch =
      is_same_cell ? 1 : least_stretch(state.extent.cells[0].lattice, now.cells[0].lattice);
  // Rounding that grows with a distance acts as a strain does.
  const double loss = 1 - stretch + 3 * state.rounding.relative;
  const double skin = reach.skin - 3 * state.rounding.absolute;
  // A particle that has not moved is never at fault.
  const double least = is_same_cell ? 0 : -infinity<double>;

  const double gain = reach.relative_skin - loss * (1 + reach.relative_skin);
  if (gain <= 0) return {(skin - loss * state.largest_reach) / 2, 0, least};
  // A deficit goes to both particles in full, since `least` may excuse one of them.
  const double rest = skin - loss * reach.skin;
  return {rest < 0 ? rest : rest / 2, reach.radii == Radii::sum ? gain : gain / 2, least};
}

}  // namespace plesio::detail::pairs
