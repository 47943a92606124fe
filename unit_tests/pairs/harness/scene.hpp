// Particles on the host, and the pairs between them.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <ostream>
#include <vector>

#include <plesio/pair_options.hpp>
#include "support/random.hpp"

namespace plesio::test {

using Triple = std::array<double, 3>;

/// As ParticleSystem. Values are rounded to the precision when they are used.
struct Scene {
  int size() const { return static_cast<int>(positions.size()); }

  std::vector<Triple> positions = {};
  Cell cell = {};
  std::vector<double> radii = {};
  std::vector<int> types = {};
  std::optional<std::int64_t> owned = {};
  std::vector<std::int64_t> ids = {};
  std::vector<std::array<int, 2>> excluded = {};
  std::vector<std::int64_t> offsets = {};
  std::vector<Cell> cells = {};
  int dimensions = 3;
  bool is_double = true;
};

struct Found {
  auto operator<=>(const Found&) const = default;

  int i = 0;
  int j = 0;
  std::array<int, 3> shift = {};
  Triple displacement = {};
  double squared_distance = 0;
};

std::ostream& operator<<(std::ostream& out, const Found& pair);

inline double between(Random& random, double low, double high) {
  return low + (high - low) * random.uniform();
}

/// f[0]*a + f[1]*b + f[2]*c
Triple in_cell(const Cell& cell, const Triple& f);

/// Uniform in a periodic cube, at unit density.
Scene gas(Random& random, int count);

/// Of about that side: upright, tilted, or rotated and perhaps left-handed; periodic on any axes.
Cell random_cell(Random& random, double side, int dimensions);

}  // namespace plesio::test
