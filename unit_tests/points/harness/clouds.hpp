// Seeded clouds, ordinary and awkward.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "points/harness/problem.hpp"
#include "support/random.hpp"

namespace plesio::test {

enum class Shape {
  uniform,           ///< In the unit cube.
  lattice,           ///< Small integers: coincident points, and ties everywhere.
  identical,         ///< One position.
  line,              ///< Along the cube's diagonal.
  plane,             ///< The last coordinate is constant.
  tight_clusters,    ///< A few clusters, a hundred or so rounding steps wide.
  outlier,           ///< The unit cube, and one point at 1e9.
  extreme_outlier,   ///< The same at 1e30, whose squared distance overflows in float.
  distant_clusters,  ///< Unit cubes 1e12 apart, each on an axis of its own.
  geometric,         ///< Scales from 2^10 down to 2^-50.
  denormal,          ///< In a third of the points, squared distances are denormal or zero.
  overflowing,       ///< In a third, many overflow, as does the cloud's extent.
  far_from_origin,   ///< So far that coordinates have few bits left.
  non_finite,        ///< The unit cube, with NaN or infinity in a fifth of the points.
};

inline constexpr std::array all_shapes = {Shape::uniform,
                                          Shape::lattice,
                                          Shape::identical,
                                          Shape::line,
                                          Shape::plane,
                                          Shape::tight_clusters,
                                          Shape::outlier,
                                          Shape::extreme_outlier,
                                          Shape::distant_clusters,
                                          Shape::geometric,
                                          Shape::denormal,
                                          Shape::overflowing,
                                          Shape::far_from_origin,
                                          Shape::non_finite};

/// Those that stay within about a thousand unit cells. A geometric cloud has too many images for
/// brute force, and wrapped into a box it is so narrow that a search may refuse it.
inline constexpr std::array periodic_shapes = {
    Shape::uniform, Shape::lattice,        Shape::identical, Shape::line,
    Shape::plane,   Shape::tight_clusters, Shape::non_finite};

std::string name_of(Shape shape);

class Generator {
 public:
  Generator(Shape shape, Precision precision, int dimensions = 3, std::uint64_t seed = 0)
      : shape_(shape), precision_(precision), dimensions_(dimensions), seed_(seed), random_(seed) {}

  Rows cloud(int64_t count);

  /// Clouds of the given sizes. Rows that belong to no cloud hold points too, which would be found
  /// if a search looked at them. Stacked clouds all get the largest size.
  Rows batch(const std::vector<int64_t>& sizes, Packing packing, bool wide_bounds = false);

  Problem problem(Rows points, std::optional<Rows> queries = {}) const;
  Problem problem(int64_t points, int64_t queries);
  Problem self_problem(int64_t points) { return problem(cloud(points)); }

 private:
  void place(double* point, int64_t row, int64_t count);

  Shape shape_;
  Precision precision_;
  int dimensions_;
  std::uint64_t seed_;
  Random random_;
};

}  // namespace plesio::test
