#include "configuration.hpp"

#include <cmath>
#include <random>

#include "tool/io/structure_file.hpp"

Configuration read_configuration(const char* path) {
  const plesio::io::Structure structure = plesio::io::read_structure(path);
  const std::size_t columns = structure.points.columns;
  const std::vector<double> values = structure.points.values_as<double>();
  Configuration configuration{.cell = {structure.vectors, structure.periodic}};
  configuration.positions.resize(structure.points.rows);
  for (std::size_t k = 0; k < values.size(); ++k) {
    configuration.positions[k / columns].at(k % columns) = values[k];
  }
  return configuration;
}

Configuration shaken_crystal(int cells) {
  const double spacing = std::cbrt(4 / 0.8442);
  const double side = cells * spacing;
  Configuration crystal{.cell = plesio::Cell::orthorhombic(side, side, side)};
  std::mt19937 random(1);
  const auto near = [&](int half_steps) {
    return half_steps * spacing / 2 + 0.3 * (static_cast<double>(random()) * 0x1p-32 - 0.5);
  };
  for (int x = 0; x < 2 * cells; ++x) {
    for (int y = 0; y < 2 * cells; ++y) {
      for (int z = (x + y) % 2; z < 2 * cells; z += 2) {
        crystal.positions.push_back({near(x), near(y), near(z)});
      }
    }
  }
  return crystal;
}
