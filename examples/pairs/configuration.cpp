#include "configuration.hpp"

#include <cmath>
#include <fstream>
#include <iomanip>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>

namespace {

/// The value of `key=value` or `key="a value"`, or else `otherwise`.
std::string value_of(const std::string& line, const std::string& key, std::string otherwise) {
  const std::size_t at = (' ' + line).find(' ' + key + '=');
  if (at != std::string::npos) {
    std::istringstream(line.substr(at + key.size() + 1)) >> std::quoted(otherwise);
  }
  return otherwise;
}

}  // namespace

Configuration read_configuration(const char* path) {
  const auto expect = [&](bool holds, const std::string& what) {
    if (!holds) throw std::runtime_error(std::string(path) + ": expected " + what);
  };
  std::ifstream file(path);
  expect(file.is_open(), "a file that can be read");
  int atoms = 0;
  std::string line;
  file >> atoms;
  expect(atoms > 0 && std::getline(file, line) && std::getline(file, line),
         "the number of atoms, and then a line of keys");

  Configuration configuration;
  std::istringstream lattice(value_of(line, "Lattice", ""));
  for (auto& [x, y, z] : configuration.cell.vectors) {
    expect(!(lattice >> x >> y >> z).fail(), "nine numbers in Lattice=\"...\"");
  }
  std::istringstream pbc(value_of(line, "pbc", "T T T"));
  for (bool& periodic : configuration.cell.periodic) {
    std::string flag;
    expect(pbc >> flag && (flag == "T" || flag == "F"), "three of T and F in pbc=\"...\"");
    periodic = flag == "T";
  }
  const std::string columns = "species:S:1:pos:R:3";
  expect(value_of(line, "Properties", columns).starts_with(columns), "Properties=" + columns);

  for (int i = 0; i < atoms; ++i) {
    std::string name;
    auto& [x, y, z] = configuration.positions.emplace_back();
    expect(std::getline(file, line) && std::istringstream(line) >> name >> x >> y >> z,
           "a name, x, y and z in line " + std::to_string(i + 3));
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
