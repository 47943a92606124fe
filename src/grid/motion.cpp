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

double allowed_motion(const ListState& state, const Extent& now) {
  const double skin = state.rules.skin;
  const double usable_skin = skin - 3 * state.rounding;
  if (same_vectors(state.extent.cells[0], now.cells[0])) return std::max(usable_skin, 0.0) / 2;
  const double stretch = least_stretch(state.extent.cells[0].lattice, now.cells[0].lattice);
  return (usable_skin - (1 - stretch) * state.largest_reach) / 2;
}

}  // namespace plesio::detail::pairs
