// Starting points for the molecular dynamics example.
#pragma once

#include <array>
#include <vector>

#include <plesio/cell.hpp>

struct Configuration {
  std::vector<std::array<double, 3>> positions;
  plesio::Cell cell;
};

/// The first frame of an extended XYZ file that has a `Lattice`, and positions after the names.
Configuration read_configuration(const char* path);

/// `cells`³ face-centered cubic cells at a liquid's density, with each atom moved off its site.
Configuration shaken_crystal(int cells);
