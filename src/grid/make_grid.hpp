// Cuts a frame into bins, and bounds the rounding of the filter that runs on them. It runs on a
// host or a device, with the same bits.
#pragma once

#include "grid/frame.hpp"

namespace plesio::detail::pairs {

/// What the filter meets on its way from a particle to an image within `reach`.
struct Travel {
  /// An Image has room for this many.
  static constexpr int period_limit = image_bias - 2;

  PLESIO_INLINE Travel(const Frame& frame, double reach) {
    double spans[3] = {reach, reach, reach};
    // Both sites are rounded. A period or a tilt is too, as are its multiple and their difference.
    double roundings[3] = {2, 2, 2};
    const auto tilt = [&](int k, double step, double periods) {
      spans[k] += product(periods, std::fabs(step));
      roundings[k] += step != 0 ? 3 : 0;
    };
    PLESIO_UNROLL
    for (int k = 2; k >= 0; --k) {
      if (frame.cell_axes[k] != Frame::open) {
        const double periods = std::floor(spans[k] / frame.extent[k]) + 1;
        most_periods = larger(most_periods, periods);
        roundings[k] += 3;
        if (k == 2) tilt(1, frame.zy, periods);
        if (k >= 1) tilt(0, k == 2 ? frame.zx : frame.yx, periods);
      }
      farthest = larger(farthest, frame.extent[k] + spans[k]);
      roundings[k] = product(roundings[k], frame.extent[k] + spans[k]);
    }
    const Vector3<double> shares = divided({roundings[0], roundings[1], roundings[2]}, farthest);
    error = product(farthest, length(shares)) + product(reach_roundings, reach);
  }

  /// Of a reach and a squared distance, in the filter and in the contract.
  static constexpr double reach_roundings = 12;

  double most_periods = 0;
  /// The largest coordinate.
  double farthest = 0;
  /// Bounds the error of a distance, in unit roundoffs.
  double error;
};

/// As in Grid.
struct Margins {
  /// `rounding` is the plan's at that reach, and `unit` the roundoff of the filter.
  PLESIO_INLINE Margins(const Frame& frame, const Travel& travel, double reach, double rounding,
                        double unit)
      : filter(rounding + product(unit, travel.error)),
        // Binning a site and finding the gap to its bin take fewer than 8 roundings on each axis.
        bins(filter + product(16 * unit, travel.farthest)) {
    if (frame.is_folded()) filter += reach;
  }

  double filter;
  double bins;
};

/// Bounds the entries of a full list from below. Two particles are a pair if the whole system is
/// within `reach`, and once for each brick that fits in it.
PLESIO_INLINE double fewest_pairs(const Frame& frame, const Bounds& bounds, double reach,
                                  double particles) {
  const double* brick = frame.extent;
  double images = length(minus(bounds.upper, bounds.lower)) < reach ? 1 : 0;
  if (frame.cell_axes[2] >= 0 && reach > brick[0]) {
    const double inner = reach - length({brick[0], brick[1], brick[2]});
    constexpr double unit_ball = 4.188;
    images =
        larger(images, unit_ball * (inner / brick[0]) * (inner / brick[1]) * (inner / brick[2]));
  }
  return larger(0.0, particles * (product(particles, images) - 1));
}

template <class Real>
PLESIO_INLINE Axis<Real> make_axis(const Frame& frame, int k, double width, double most_bins) {
  const double extent = frame.extent[k];
  const int cell_axis = frame.cell_axes[k];
  const bool is_open = cell_axis == Frame::open;
  const double bins = clamp(std::floor(extent / width) + (is_open ? 1 : 0), 1.0, most_bins);
  const double bin = is_open ? larger(width, extent / bins) : extent / bins;
  return {.period = static_cast<Real>(is_open ? 0 : extent),
          .inverse_period = static_cast<Real>(is_open ? 0 : 1 / extent),
          .width = static_cast<Real>(bin),
          .inverse_width = static_cast<Real>(1 / bin),
          .last_bin = static_cast<Real>(bins - 1),
          .bins = static_cast<int32_t>(bins),
          .image_step = cell_axis < 0 ? 0 : Image{1} << image_bits * (2 - cell_axis)};
}

/// Pencils are at least `width` wide, and at most `most_bins` across. It still lacks its directory.
template <class Real>
PLESIO_INLINE Grid<Real> make_grid(const Frame& frame, const Margins& margins, double width,
                                   double most_bins, uint64_t first_key) {
  constexpr int finer = tuning::bins_per_width;
  const double wider = width + margins.bins;
  return {.x = make_axis<Real>(frame, 0, wider / finer, most_bins * finer),
          .y = make_axis<Real>(frame, 1, wider, most_bins),
          .z = make_axis<Real>(frame, 2, wider, most_bins),
          .yx = static_cast<Real>(frame.yx),
          .zx = static_cast<Real>(frame.zx),
          .zy = static_cast<Real>(frame.zy),
          .margin = static_cast<Real>(margins.filter),
          .bin_margin = static_cast<Real>(margins.bins),
          .first_key = first_key};
}

}  // namespace plesio::detail::pairs
