// Seeded point clouds in random order, drawn one point at a time on the host or on a device.
#pragma once

#include <cmath>
#include <cstdint>

#include "support/random.hpp"

namespace plesio::perf {

enum class Distribution {
  uniform,  ///< The unit cube. It and the next three may have any number of dimensions.
  curved,   ///< Its coordinates are smooth functions of three numbers.
  unequal,  ///< Each axis is a third as long as the one before.
  apart,    ///< Each 1,024 points lie in a unit cube of their own, 100 from the last on each axis.
  surface,  ///< The unit sphere.
  clustered,     ///< 20% uniform, 80% in 1,000 Plummer spheres, wrapped into the unit cube.
  identical,     ///< The center of the unit cube, over and over.
  line,          ///< The unit cube's diagonal.
  plane,         ///< The unit square at z = 0.5.
  outlier,       ///< Uniform, but with the first point at 10⁹ on each axis.
  distant,       ///< The sphere of radius 100, far outside all the others.
  center,        ///< The sphere of radius 10⁻⁴.
  tilted,        ///< A unit square whose normal is the cube's diagonal.
  above_tilted,  ///< The same, 100 along that normal.
};

/// Of a ball that holds k of so many uniform points on average, away from the cube's faces.
inline double radius_holding(double k, std::int64_t points) {
  return std::cbrt(k / (static_cast<double>(points) * 4 / 3 * M_PI));
}

struct Position {
  double x, y, z;
};

PLESIO_INLINE double gaussian(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return radius * std::cos(2 * M_PI * random.uniform());
}

PLESIO_INLINE Position on_sphere(Random& random, double radius) {
  const double z = 2 * random.uniform() - 1;
  const double angle = 2 * M_PI * random.uniform();
  const double ring = radius * std::sqrt(1 - z * z);
  return {ring * std::cos(angle), ring * std::sin(angle), radius * z};
}

/// One of 1 to `count`, where i has weight 1/i. The floor of a log-uniform number has weight
/// log(1 + 1/i) instead, which rejection corrects.
PLESIO_INLINE double harmonic_choice(Random& random, double count) {
  while (true) {
    const double i = std::floor(std::pow(count + 1, random.uniform()));
    if (random.uniform() * i * std::log(1 + 1 / i) < M_LN2) return i;
  }
}

/// A distance from the center of a Plummer sphere of scale 1 that is cut at `cut`.
PLESIO_INLINE double plummer_radius(Random& random, double cut) {
  const double mass = random.uniform() * std::pow(cut * cut / (1 + cut * cut), 1.5);
  const double share = std::pow(mass, 2.0 / 3);
  return std::sqrt(share / (1 - share));
}

/// Sphere i has weight 1/i, scale 0.01 / cbrt(i) and a uniform center that no seed changes.
PLESIO_INLINE Position in_cluster(Random& random) {
  const double sphere = harmonic_choice(random, 1000);
  const double radius = 0.01 / std::cbrt(sphere) * plummer_radius(random, 10);
  const Position offset = on_sphere(random, radius);
  Random center(0, static_cast<std::uint64_t>(sphere));
  const double x = center.uniform() + offset.x;
  const double y = center.uniform() + offset.y;
  const double z = center.uniform() + offset.z;
  return {x - std::floor(x), y - std::floor(y), z - std::floor(z)};
}

PLESIO_INLINE Position on_tilted_plane(const Position& uniform, double height) {
  const double u = uniform.x / std::sqrt(2.0);
  const double v = uniform.y / std::sqrt(6.0);
  const double w = height / std::sqrt(3.0);
  return {w + u + v, w - u + v, w - 2 * v};
}

/// From a uniform point.
template <class Scalar>
PLESIO_INLINE void reshape(Distribution distribution, std::int64_t i, int dimensions,
                           Scalar* point) {
  if (distribution == Distribution::uniform) return;
  const double hidden[3] = {point[0], point[1], point[2]};
  for (int c = 0; c < dimensions; ++c) {
    Random weights(0, c);
    double x = point[c];
    if (distribution == Distribution::unequal) x *= std::pow(3.0, -c);
    if (distribution == Distribution::apart) x += 100 * static_cast<double>(i >> 10);
    if (distribution == Distribution::curved) {
      x = 6 * weights.uniform();
      for (const double along : hidden) x += (4 * weights.uniform() - 2) * along;
      x = std::sin(x);
    }
    point[c] = static_cast<Scalar>(x);
  }
}

template <class Scalar>
PLESIO_INLINE void draw_point(Distribution distribution, std::uint64_t seed, std::int64_t i,
                              int dimensions, Scalar* point) {
  Random random(seed, i);
  for (int c = 0; c < dimensions; ++c) point[c] = random.uniform<Scalar>();
  if (distribution <= Distribution::apart) return reshape(distribution, i, dimensions, point);

  Position position{point[0], point[1], point[2]};
  switch (distribution) {
    case Distribution::surface: position = on_sphere(random, 1); break;
    case Distribution::clustered:
      if (random.uniform() < 0.8) position = in_cluster(random);
      break;
    case Distribution::identical: position = {0.5, 0.5, 0.5}; break;
    case Distribution::line: position.y = position.z = position.x; break;
    case Distribution::plane: position.z = 0.5; break;
    case Distribution::outlier:
      if (i == 0) position = {1e9, 1e9, 1e9};
      break;
    case Distribution::distant: position = on_sphere(random, 100); break;
    case Distribution::center: position = on_sphere(random, 1e-4); break;
    case Distribution::tilted: position = on_tilted_plane(position, 0); break;
    case Distribution::above_tilted: position = on_tilted_plane(position, 100); break;
    default: break;
  }
  point[0] = static_cast<Scalar>(position.x);
  point[1] = static_cast<Scalar>(position.y);
  point[2] = static_cast<Scalar>(position.z);
}

}  // namespace plesio::perf
