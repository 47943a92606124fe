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

Cell skewed(Random& random, Cell cell, int most) {
  for (int step = 0; step < 4; ++step) {
    const auto to = random.below(3);
    const auto from = (to + 1 + random.below(2)) % 3;
    const double times = static_cast<double>(random.below(2 * most + 1)) - most;
    if (!cell.periodic[to] || !cell.periodic[from]) continue;
    for (int c = 0; c < 3; ++c) cell.vectors[to][c] += times * cell.vectors[from][c];
  }
  return cell;
}

void add_particles(Random& random, const Cell& cell, int count, Scene& scene) {
  const int wraps = random.pick({0, 0, 2, 300});
  const double spread = random.pick({1.0, 1.0, 0.3});
  const bool on_lattice = random.one_in(5);
  for (int i = 0; i < count; ++i) {
    Triple f = {};
    for (int axis = 0; axis < scene.dimensions; ++axis) {
      f[axis] = spread * between(random, -0.5, 0.5);
      if (cell.periodic[axis]) f[axis] += static_cast<double>(random.below(2 * wraps + 1) - wraps);
    }
    Triple position = in_cell(cell, f);
    for (double& x : position) x = on_lattice ? std::round(2 * x) / 2 : x;
    scene.positions.push_back(position);
  }
}

double make_awkward(Random& random, Scene& scene) {
  std::vector<Triple>& positions = scene.positions;
  if (!positions.empty() && random.one_in(2)) {
    // Only a few, since each of them pairs with all the others.
    const Triple center = random.pick(positions);
    const double width = random.pick({0.0, 0.0, 1e-12, 1e-6, 1e-3, 2.0});
    const int axes = random.pick({1, scene.dimensions});
    for (int left = random.pick({2, 10, 40}); left > 0; --left) {
      Triple& position = positions[random.below(scene.size())] = center;
      for (int c = 0; c < axes; ++c) position[c] += width * random.uniform();
    }
  }
  if (scene.dimensions > 1 && scene.size() < 200 && random.one_in(6)) {
    for (Triple& position : positions) position[scene.dimensions - 1] = 0.25;
  }
  if (!positions.empty() && scene.cells.empty() && !scene.cell.is_periodic() && random.one_in(2)) {
    const double far = random.pick({-1e4, 1e9, 1e12});
    positions[random.below(scene.size())][0] = far;
  }

  const double scale = random.pick({1.0, 1.0, 0x1p-30, 0x1p-10, 0x1p20});
  const auto rescale = [&](auto& vectors) {
    for (auto& vector : vectors) {
      for (double& x : vector) x *= scale;
    }
  };
  rescale(positions);
  rescale(scene.cell.vectors);
  for (Cell& cell : scene.cells) rescale(cell.vectors);
  return scale;
}

Scene random_scene(Random& random) {
  Scene scene{.dimensions = random.pick({1, 2, 2, 3, 3, 3, 3}), .is_double = random.one_in(2)};
  const bool is_batch = random.one_in(4);
  if (is_batch) scene.offsets = {0};
  for (int left = is_batch ? random.pick({1, 2, 9}) : 1; left > 0; --left) {
    const int count = is_batch ? random.pick({0, 1, 7, 40}) : random.pick({1, 3, 33, 129, 400});
    const double side = std::pow(count + 1, 1.0 / scene.dimensions) * random.pick({0.8, 1.0, 3.0});
    const Cell cell = random_cell(random, side, scene.dimensions);
    add_particles(random, cell, count, scene);
    if (is_batch) {
      scene.offsets.push_back(scene.size());
      scene.cells.push_back(cell);
    } else {
      scene.cell = cell;
    }
  }
  return scene;
}

}  // namespace plesio::test
