#include "grid/grid_plan.hpp"

#include <algorithm>
#include <numbers>

#include "grid/level_plan.hpp"
#include "runtime/errors.hpp"

namespace plesio::detail::pairs {
namespace {

using namespace tuning;

Vector3<double> absolute(const Vector3<double>& v) {
  return {std::abs(v.x), std::abs(v.y), std::abs(v.z)};
}

/// What the filter meets on its way from a particle to an image within `reach`.
struct Travel {
  Travel(const Frame& frame, double reach) {
    double spans[3] = {reach, reach, reach};
    // Both sites are rounded. A period or a tilt is too, as are its multiple and their difference.
    std::ranges::fill(roundings, 2);
    const auto tilt = [&](int k, double step, double periods) {
      spans[k] += periods * std::abs(step);
      roundings[k] += step != 0 ? 3 : 0;
    };
    for (int k = 2; k >= 0; --k) {
      if (frame.cell_axes[k] != Frame::open) {
        const double periods = std::floor(spans[k] / frame.extent[k]) + 1;
        most_periods = std::max(most_periods, periods);
        roundings[k] += 3;
        if (k == 2) tilt(1, frame.zy, periods);
        if (k >= 1) tilt(0, k == 2 ? frame.zx : frame.yx, periods);
      }
      farthest = std::max(farthest, frame.extent[k] + spans[k]);
      roundings[k] *= frame.extent[k] + spans[k];
    }
  }

  double most_periods = 0;
  /// The largest coordinate.
  double farthest = 0;
  /// Bound the error of each coordinate difference, in unit roundoffs.
  double roundings[3] = {};
};

class Planner {
 public:
  Planner(const PairProblem& problem, const Survey& survey)
      : problem_(problem), survey_(survey), span_(minus(survey.upper, survey.lower)) {
    const Vector3<double> low = absolute(survey.lower);
    const Vector3<double> high = absolute(survey.upper);
    magnitude_ = {std::max(low.x, high.x), std::max(low.y, high.y), std::max(low.z, high.z)};
  }

  GridPlan plan() && {
    const LevelPlanner levels(problem_, survey_, plan_);
    narrowest_ = levels.narrowest();
    for (const CellGeometry& cell : problem_.cells) bound_rounding(cell);
    plan_.frames.reserve(problem_.cells.size());
    for (const CellGeometry& cell : problem_.cells) plan_.frames.push_back(make_frame(cell));
    choose_filter();
    check_images();
    make_grids(levels);
    levels.split_rows();
    count_fewest_pairs();
    return std::move(plan_);
  }

 private:
  /// The contract rounds the difference of two positions and three multiples of cell vectors.
  /// Placing a particle rounds its turned coordinates and the multiples that wrap them.
  void bound_rounding(const CellGeometry& cell) {
    double shifted = plan_.largest_reach;
    double placed = 0;
    for (int k = 0; k < 3; ++k) {
      const Vector3<double> direction = absolute(cell.frame[k]);
      if (direction.x + direction.y + direction.z != 1 || squared_norm(direction) != 1) {
        placed += dot(direction, magnitude_);
      }
      if (!cell.is_periodic(k)) continue;
      const double period = length(cell.lattice.vectors[k]);
      const double cells_away = dot(absolute(cell.lattice.inverse[k]), magnitude_);
      const double most_cells = problem_.is_double() ? 0x1p27 : 0x1p18;
      if (!(cells_away <= most_cells)) {
        fail(problem_.call, "positions lie up to ", cells_away, " cells from the origin; in this ",
             "precision they must be within ", most_cells, ", so wrap them into the cell");
      }
      const double cells_apart = periods_between(cell, k);
      most_cells_apart_ = std::max(most_cells_apart_, cells_apart);
      shifted += cells_apart * period;
      placed += (cells_away + 2) * period;
    }
    // Below this, squares are no longer normal numbers.
    const double underflow = problem_.is_double() ? 0x1p-500 : 0x1p-62;
    plan_.rounding =
        std::max(plan_.rounding, 6 * roundoff(problem_.precision) * shifted +
                                     16 * roundoff(Element::float64) * placed + underflow);
    if (!(plan_.rounding <= longest_length(Element::float64))) {
      fail(problem_.call, "positions lie too far from the origin to be turned into this cell's ",
           "axes; their rounding would be ", plan_.rounding);
    }
  }

  /// Bounds a pair's shift along one periodic axis.
  double periods_between(const CellGeometry& cell, int axis) const {
    const Vector3<double> rate = absolute(cell.lattice.inverse[axis]);
    double periods = plan_.largest_reach / cell.widths[axis];
    for (int c = 0; c < 3; ++c) periods += rate[c] != 0 ? rate[c] * span_[c] : 0;
    return periods;
  }

  Frame make_frame(const CellGeometry& cell) {
    Frame frame{.yx = cell.triangle[1][0], .zx = cell.triangle[2][0], .zy = cell.triangle[2][1]};
    const double longest = (narrowest_ + plan_.rounding) * (1 << most_axis_bits);
    for (int k = 0; k < 3; ++k) {
      frame.axes[k] = cell.frame[k];
      if (k < cell.periodic_axes) {
        frame.cell_axes[k] = cell.axes[k];
        frame.extent[k] = cell.triangle[k][k];
        continue;
      }
      double end = 0;
      for (int c = 0; c < 3; ++c) {
        const double low = cell.frame[k][c] * survey_.lower[c];
        const double high = cell.frame[k][c] * survey_.upper[c];
        frame.origin[k] += std::min(low, high);
        end += std::max(low, high);
      }
      frame.extent[k] = end - frame.origin[k];
      // No pair may fit twice in a fold, and no lattice of round numbers may fall on itself.
      const double fold =
          std::max(longest, 8 * (plan_.largest_reach + plan_.rounding)) / std::numbers::phi;
      if (frame.extent[k] > 2 * fold) {
        frame.cell_axes[k] = Frame::folded;
        frame.extent[k] = fold;
        plan_.is_folded = true;
      }
    }
    return frame;
  }

  void choose_filter() {
    double farthest = 0;
    double roundings[3] = {};
    const double reach = plan_.largest_reach + plan_.rounding;
    for (const Frame& frame : plan_.frames) {
      const Travel travel(frame, reach);
      most_periods_ = std::max(most_periods_, travel.most_periods);
      farthest = std::max(farthest, travel.farthest);
      for (int k = 0; k < 3; ++k) roundings[k] = std::max(roundings[k], travel.roundings[k]);
    }
    const double error = std::hypot(roundings[0], roundings[1], roundings[2]) + 8 * reach;
    plan_.filters_in_float =
        roundoff(Element::float32) * error <= largest_float_margin * narrowest_ &&
        narrowest_ > 1e-12 && farthest < 1e15;
    const double unit = roundoff(plan_.filters_in_float ? Element::float32 : Element::float64);
    plan_.margin = plan_.rounding + unit * error;
    // Binning a site and finding the gap to its bin take fewer than 8 roundings on each axis.
    plan_.bin_margin = plan_.margin + 16 * unit * farthest;
  }

  void check_periods(double reach) const {
    constexpr int limit = image_bias - 2;
    // Twice the reach of choose_filter spans at most twice the periods.
    if (reach <= 2 * plan_.largest_reach && 2 * most_periods_ <= limit) return;
    for (int s = 0; s < problem_.structures(); ++s) {
      if (const double periods = Travel(plan_.frames[s], reach).most_periods; periods > limit) {
        fail(problem_.call, "a reach of ", plan_.largest_reach, " spans ", periods, " periods of ",
             problem_.structures() == 1 ? "the cell" : "cell " + std::to_string(s), "; at most ",
             limit, " are supported");
      }
    }
  }

  void check_images() {
    const double reach = plan_.largest_reach + plan_.bin_margin;
    check_periods(reach);
    double thinnest = infinity<double>;
    for (const CellGeometry& cell : problem_.cells) {
      thinnest = std::min(thinnest, std::ranges::min(cell.widths));
    }
    // Rounding a fractional displacement finds the nearest image only well short of half a cell.
    const double error = 8 * roundoff(problem_.precision) * most_cells_apart_;
    plan_.needs_images = reach / thinnest + error >= 0.49;
  }

  static Axis<double> make_axis(const Frame& frame, int k, double width, double most_bins) {
    const double extent = frame.extent[k];
    const int cell_axis = frame.cell_axes[k];
    Axis<double> axis{};
    double bins = std::floor(extent / width);
    if (cell_axis == Frame::open) {
      bins = std::min(bins + 1, most_bins);
      axis.width = std::max(width, extent / bins);
    } else {
      bins = std::clamp(bins, 1.0, most_bins);
      axis.width = extent / bins;
      axis.period = extent;
      axis.inverse_period = 1 / extent;
      if (cell_axis != Frame::folded) axis.image_step = Image{1} << image_bits * (2 - cell_axis);
    }
    axis.inverse_width = 1 / axis.width;
    axis.last_bin = bins - 1;
    axis.bins = static_cast<int32_t>(bins);
    return axis;
  }

  void make_grids(const LevelPlanner& levels) {
    const size_t count = plan_.levels.size() * plan_.frames.size();
    const int bits = (63 - bit_width(count * bins_per_width)) / 3;
    const double most_bins = 1 << std::min(bits, most_axis_bits);
    plan_.grids.reserve(count);
    for (int level = 0; level < levels.count(); ++level) {
      const double width = levels.width(level) + plan_.bin_margin;
      for (const Frame& frame : plan_.frames) {
        const Grid<double> grid{
            .x = make_axis(frame, 0, width / bins_per_width, most_bins * bins_per_width),
            .y = make_axis(frame, 1, width, most_bins),
            .z = make_axis(frame, 2, width, most_bins),
            .yx = frame.yx,
            .zx = frame.zx,
            .zy = frame.zy,
            .first_key = plan_.keys};
        plan_.keys = grid.pencil_key(0, grid.z.bins);
        plan_.grids.push_back(grid);
      }
    }
    const uint64_t most_entries = uint64_t{directory_entries_per_particle} * problem_.count + 1024;
    while (plan_.keys >> plan_.directory_shift > most_entries) ++plan_.directory_shift;
  }

  /// Two particles are a pair if the whole system is in reach, and once for each brick that fits.
  void count_fewest_pairs() {
    if (problem_.has_sizes() || problem_.excluded.given() || problem_.owned < problem_.count) {
      return;
    }
    const double reach = plan_.largest_reach - plan_.margin;
    const bool is_all_in_reach = length(span_) < reach;
    for (int s = 0; s < problem_.structures(); ++s) {
      const double* brick = plan_.frames[s].extent;
      double images = is_all_in_reach ? 1 : 0;
      if (problem_.cells[s].periodic_axes == 3 && reach > brick[0]) {
        const double inner = reach - length({brick[0], brick[1], brick[2]});
        const double bricks = (inner / brick[0]) * (inner / brick[1]) * (inner / brick[2]);
        images = std::max(images, 4 * std::numbers::pi / 3 * bricks);
      }
      const double count = problem_.size_of(s);
      plan_.fewest_pairs += std::max(0.0, count * (count * images - 1)) / (problem_.half ? 2 : 1);
    }
  }

  const PairProblem& problem_;
  const Survey& survey_;
  Vector3<double> span_;
  Vector3<double> magnitude_;
  double most_cells_apart_ = 0;
  double most_periods_ = 0;
  double narrowest_ = 0;
  GridPlan plan_;
};

}  // namespace

GridPlan plan_grids(const PairProblem& problem, const Survey& survey) {
  return Planner(problem, survey).plan();
}

}  // namespace plesio::detail::pairs
