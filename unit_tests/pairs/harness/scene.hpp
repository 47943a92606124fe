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
  std::optional<RowRange> rows = {};
  std::vector<std::int64_t> ids = {};
  std::vector<std::array<int, 2>> excluded = {};
  /// Empty, or one for each excluded pair.
  std::vector<std::array<int, 3>> excluded_shifts = {};
  std::vector<int> molecules = {};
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

/// The first `width` values of each array, one after another.
template <class Arrays>
std::vector<double> flatten(const Arrays& arrays, int width) {
  std::vector<double> flat;
  for (const auto& array : arrays) flat.insert(flat.end(), array.begin(), array.begin() + width);
  return flat;
}

inline double between(Random& random, double low, double high) {
  return low + (high - low) * random.uniform();
}

/// f[0]*a + f[1]*b + f[2]*c
Triple in_cell(const Cell& cell, const Triple& f);

/// Uniform in a periodic cube, at unit density.
Scene gas(Random& random, int count);

/// Of about that side: upright, tilted, or rotated and perhaps left-handed; periodic on any axes.
Cell random_cell(Random& random, double side, int dimensions);

/// The same lattice, after adding up to `most` times one periodic vector to another, a few times.
Cell skewed(Random& random, Cell cell, int most);

/// Up to 9 structures in random cells. Particles are inside, unwrapped, clumped or on a lattice.
Scene random_scene(Random& random);

/// May make some particles coincide, clump or lie on a line, flatten all, or send one far away. It
/// then multiplies the positions and cells by a power of two, and returns that.
double make_awkward(Random& random, Scene& scene);

/// Appends such particles.
void add_particles(Random& random, const Cell& cell, int count, Scene& scene);

}  // namespace plesio::test
