// Shapes and queries as plain numbers, which the scene's precision holds exactly.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <plesio/cell.hpp>
#include <plesio/detail/shapes/shape.hpp>
#include <plesio/options.hpp>

namespace plesio::test::shapes {

using detail::shapes::Kind;
using Numbers = std::vector<double>;

struct Set {
  int count(int dimensions) const;

  Kind kind = Kind::boxes;
  Numbers first;
  Numbers second;  // High corners, or radii.
  std::vector<int> corners;
};

struct Scene {
  int queries() const { return static_cast<int>(points.size()) / dimensions; }

  bool is_double = false;
  int dimensions = 3;
  Set shapes;
  Set probes;                   // Queries for overlaps.
  bool overlaps_itself = true;  // False where that would take too long.
  Numbers points;
  Numbers directions;
  Cell cell;
  int shear = 0;  // The cell's b is a short vector plus this many of a.
  double t_min = 0;
  double t_max = detail::infinity<double>;
  double max_radius = detail::infinity<double>;
};

Scene random_scene(std::uint64_t seed);

/// The results of one call. What it does not have is empty.
struct Rows {
  std::vector<std::int64_t> offsets;
  std::vector<int> indices;
  std::vector<Shift> shifts;
  Numbers keys;
  Numbers points;
  Numbers weights;
};

/// By the name of the call.
using Answers = std::map<std::string, Rows>;

/// Tries each shape in turn, with neither a tree nor a filter.
Answers brute_force(const Scene& scene);

enum class Way {
  built,
  refitted,    // From an index of other shapes.
  in_kernels,  // Through callbacks and a view.
};

Answers search(const Scene& scene, Backend backend, Way way);

/// Empty if all of `found` has the expected bits.
std::string first_difference(const Answers& found, const Answers& expected);

}  // namespace plesio::test::shapes
