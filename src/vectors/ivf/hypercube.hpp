// Starting codewords at the corners of a box around each subspace's mean, one axis for each bit.
// With fewer components than bits, an axis takes several bits, and the box becomes a grid.
#pragma once

#include <cmath>

#include "vectors/ivf/residuals.hpp"
#include "vectors/ivf/samples.hpp"

namespace plesio::detail::ivf {

struct Hypercubes {
  PLESIO_INLINE double* axis(double* all, int64_t subspace, int64_t a) const {
    return all + (subspace * axes + a) * width;
  }

  PLESIO_INLINE double& covariance(int64_t subspace, int64_t a, int64_t b) const {
    return covariances[(subspace * covered + a) * covered + b];
  }

  Points residuals;
  int64_t count;
  int width;
  int bits;
  int axes;
  int covered;  // The first components of a subspace, among which axes are sought.

  double* means = nullptr;        // [subspace][component]
  double* covariances = nullptr;  // [subspace][covered][covered]
  double* directions = nullptr;   // [subspace][axis][component], of unit length.
  double* images = nullptr;       // Likewise: the covariance times each direction.
  double* variances = nullptr;    // [subspace][axis]
};

struct FindMeans : Hypercubes {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t c) const {
    const double sum = lanes.sum(count, [&](int64_t i) { return double{residuals.at(i, c)}; });
    if (lanes.leads()) means[c] = sum / static_cast<double>(count);
  }
};

struct FindCovariances : Hypercubes {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t item) const {
    const int64_t first = item / covered / covered * width;
    const int64_t a = first + item / covered % covered;
    const int64_t b = first + item % covered;
    const double sum = lanes.sum(count, [&](int64_t i) {
      return product(residuals.at(i, a) - means[a], residuals.at(i, b) - means[b]);
    });
    if (lanes.leads()) covariances[item] = sum / static_cast<double>(count);
  }
};

/// The coordinate axes, or random directions from which to iterate.
struct StartAxes : Hypercubes {
  PLESIO_INLINE void operator()(int64_t item) const {
    const int64_t a = item / width % axes;
    const int64_t c = item % width;
    const double random = static_cast<double>(random_bits(seed, item) >> 40) - 0x1p23;
    directions[item] = is_random ? random : (a == c ? 1 : 0);
    if (a == c) variances[item / width] = covariance(item / width / axes, a, a);
  }

  bool is_random;
  uint64_t seed;
};

struct MultiplyAxes : Hypercubes {
  PLESIO_INLINE void operator()(int64_t item) const {
    const double* direction = directions + item / width * width;
    double sum = 0;
    for (int c = 0; c < width; ++c) {
      sum += product(covariance(item / width / axes, c, item % width), direction[c]);
    }
    images[item] = sum;
  }
};

/// Gram-Schmidt on the images. Repeated with MultiplyAxes, it leads to the principal axes.
struct OrthonormalizeAxes : Hypercubes {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t subspace) const {
    for (int a = 0; a < axes; ++a) {
      double* image = axis(images, subspace, a);
      const auto dot = [&](const double* other) {
        return lanes.sum(width, [&](int64_t c) { return product(image[c], other[c]); });
      };
      const double whole = std::sqrt(dot(image));
      for (int earlier = 0; earlier < a; ++earlier) {
        const double* other = axis(directions, subspace, earlier);
        const double along = dot(other);
        lanes.each(width, [&](int64_t c) { image[c] -= product(along, other[c]); });
      }
      // Where the residuals span fewer axes, only rounding errors are left.
      const double length = std::sqrt(dot(image));
      const double scale = length > product(whole, 0x1p-40) ? 1 / length : 0;
      double* direction = axis(directions, subspace, a);
      lanes.each(width, [&](int64_t c) { direction[c] = product(image[c], scale); });
      if (lanes.leads()) variances[subspace * axes + a] = length;
    }
  }
};

/// Along each axis, the corners cut an even spread of the same variance into equal cells.
struct PlaceCorners : Hypercubes {
  PLESIO_INLINE void operator()(int64_t item) const {
    const int64_t c = item % width;
    const int64_t subspace = item / width >> bits;
    int64_t rest = item / width;
    double value = means[subspace * width + c];
    for (int a = 0; a < axes; ++a) {
      const int cells = 1 << (bits + axes - 1 - a) / axes;
      const double place = static_cast<double>(2 * (rest % cells) + 1 - cells) / cells;
      const double reach = std::sqrt(product(3.0, variances[subspace * axes + a]));
      value += product(product(place, reach), axis(directions, subspace, a)[c]);
      rest /= cells;
    }
    codebooks[item] = static_cast<float>(value);
  }

  float* codebooks;
};

template <class AnyDevice>
void start_at_hypercubes(const AnyDevice& device, const IvfShape& shape, const Points& residuals,
                         int64_t count, bool is_principal, uint64_t seed, float* codebooks) {
  constexpr int iterations = 32;
  const int width = shape.width();
  const int axes = smaller(width, shape.bits);
  Hypercubes cubes{residuals, count, width, shape.bits, axes, is_principal ? width : axes};
  const int64_t covariances = int64_t{shape.subquantizers} * cubes.covered * cubes.covered;
  const int64_t axis_values = int64_t{shape.dimensions} * axes;
  Allocation memory;
  allocate_layout(device, {}, "plesio::hypercubes", memory, [&](Carver& carver) {
    cubes.means = carver.take<double>(shape.dimensions);
    cubes.covariances = carver.take<double>(covariances);
    cubes.directions = carver.take<double>(axis_values);
    cubes.images = carver.take<double>(axis_values);
    cubes.variances = carver.take<double>(int64_t{shape.subquantizers} * axes);
  });

  for_each_row(device, "plesio::find_means", shape.dimensions, FindMeans{cubes});
  for_each_row(device, "plesio::find_covariances", covariances, FindCovariances{cubes});
  device.for_each("plesio::start_axes", axis_values, StartAxes{cubes, is_principal, seed});
  for (int i = 0; is_principal && i < iterations; ++i) {
    device.for_each("plesio::multiply_axes", axis_values, MultiplyAxes{cubes});
    for_each_row(device, "plesio::orthonormalize_axes", shape.subquantizers,
                 OrthonormalizeAxes{cubes});
  }
  device.for_each("plesio::place_corners", int64_t{shape.dimensions} * shape.codewords(),
                  PlaceCorners{cubes, codebooks});
  device.wait();
}

}  // namespace plesio::detail::ivf
