#include "pairs/harness/scene.hpp"

#include <cmath>
#include <iomanip>

namespace plesio::test {

std::ostream& operator<<(std::ostream& out, const Found& pair) {
  return out << pair.i << " -> " << pair.j << " shift (" << pair.shift[0] << ", " << pair.shift[1]
             << ", " << pair.shift[2] << ") d² " << std::setprecision(17) << pair.squared_distance;
}

Triple in_cell(const Cell& cell, const Triple& f) {
  Triple position = {};
  for (int axis = 0; axis < 3; ++axis) {
    for (int c = 0; c < 3; ++c) position[c] += f[axis] * cell.vectors[axis][c];
  }
  return position;
}

Scene gas(Random& random, int count) {
  const double side = std::cbrt(count);
  Scene scene{.cell = Cell::orthorhombic(side, side, side)};
  for (int i = 0; i < count; ++i) {
    scene.positions.push_back(
        in_cell(scene.cell, {random.uniform(), random.uniform(), random.uniform()}));
  }
  return scene;
}

Cell random_cell(Random& random, double side, int dimensions) {
  Cell cell;
  const double tilt = random.pick({0.0, 0.5, 2.0});
  const bool all_periodic = random.one_in(2);
  for (int axis = 0; axis < dimensions; ++axis) {
    cell.periodic[axis] = all_periodic || random.one_in(2);
    cell.vectors[axis][axis] = side * between(random, 0.6, 1.5) * (random.one_in(4) ? -1 : 1);
    for (int c = 0; c < axis; ++c) cell.vectors[axis][c] = side * between(random, -tilt, tilt);
  }
  if (random.one_in(2)) return cell;
  for (int c = 1; c < dimensions; ++c) {
    const double angle = between(random, 0, 2 * M_PI);
    for (Cell::Vector& v : cell.vectors) {
      const double turned = std::cos(angle) * v[0] - std::sin(angle) * v[c];
      v[c] = std::sin(angle) * v[0] + std::cos(angle) * v[c];
      v[0] = turned;
    }
  }
  return cell;
}

}  // namespace plesio::test
