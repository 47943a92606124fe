#include "grid/grid_plan.hpp"

#include <algorithm>

#include "runtime/errors.hpp"

namespace plesio::detail::pairs {
namespace {

using namespace tuning;

void require_near_origin(const char* call, const CellRounding& rounding, bool is_batch) {
  if (rounding.is_too_many_cells_away()) {
    fail(call, "positions lie up to ", rounding.cells_away, " cells from the origin; in this ",
         "precision they must be within ", rounding.most_cells_away, ", so wrap them into the cell",
         is_batch ? "; in a batch, the farthest of any structure counts" : "");
  }
  if (rounding.is_too_coarse()) {
    fail(call, "positions lie too far from the origin to be turned into this cell's axes; their ",
         "rounding would be ", rounding.absolute);
  }
}

/// The bins that twice `reach` spans.
double bins_across(const Axis<double>& axis, double reach) {
  const double across = 2 * reach * axis.inverse_width;
  return axis.period == 0 ? std::min<double>(across, axis.bins) : across;
}

/// Halves a task's share of the pencils until it is small enough, or a single pencil.
void split_for(const Grid<double>& grid, double reach, Level& level) {
  const double length = bins_across(grid.x, reach) / bins_per_width;
  double rows = bins_across(grid.y, reach) / (1 << level.y_bits);
  double layers = bins_across(grid.z, reach) / (1 << level.z_bits);
  while (length * rows * layers > most_cubes_per_task && std::max(rows, layers) > 1) {
    const bool halves_rows = rows >= layers;
    int& bits = halves_rows ? level.y_bits : level.z_bits;
    if (bits == most_split_bits) return;
    ++bits;
    (halves_rows ? rows : layers) /= 2;
  }
}

}  // namespace

GridPlanner::GridPlanner(const PairProblem& problem, const Bounds& bounds, LevelPlan levels)
    : problem_(problem), bounds_(bounds), domain_{.bounds = bounds}, plan_{std::move(levels)} {
  domain_.cells.reserve(problem.cells.size());
  for (const CellGeometry& given : problem.cells) {
    const ShortCell cell = cell_to_search(given, bounds, plan_.largest_reach);
    const CellRounding rounding(given, cell, bounds, problem.precision);
    require_near_origin(problem.call, rounding, problem.structures() > 1);
    plan_.rounding = {std::max(plan_.rounding.absolute, rounding.absolute),
                      std::max(plan_.rounding.relative, rounding.relative)};
    placing_ = std::max(placing_, rounding.placing);
    unshifted_ = std::max(unshifted_, rounding.unshifted);
    // In double, placing a particle rounds more than its shifts do.
    if (!problem.is_double()) per_step_ = std::max(per_step_, rounding.per_step);
    if (cell.basis.is_skewed) {
      plan_.bases.resize(problem.cells.size());
      plan_.bases[domain_.cells.size()] = cell.basis;
    }
    domain_.cells.push_back(cell.geometry);
  }
}

bool GridPlanner::is_vast() const {
  const double longest = most_reaches_unsqueezed * reach();
  const Vector3<double> span = minus(bounds_.upper, bounds_.lower);
  return std::ranges::any_of(domain_.cells, [&](const CellGeometry& cell) {
    const auto is_long = [&](int k) {
      return (k < cell.periodic_axes ? cell.triangle[k][k] : dot(absolute(cell.frame[k]), span)) >
             longest;
    };
    return is_long(0) || is_long(1) || is_long(2);
  });
}

bool GridPlanner::is_blurred() const {
  // A type that reaches none of its like is no reason to give up the grids.
  double shortest = plan_.largest_reach;
  for (const double width : plan_.widths)
    shortest = width > 0 ? std::min(shortest, width) : shortest;
  return per_step_ != 0 && plan_.rounding.absolute - unshifted_ > shortest;
}

void GridPlanner::shrink_to(Domain domain) {
  domain_ = std::move(domain);
  // Each particle is placed twice: into the smaller domain, and from there into its brick.
  double size = length(domain_.bounds.magnitude());
  for (const CellGeometry& cell : domain_.cells) {
    for (const Vector3<double>& vector : cell.lattice.vectors)
      size = std::max(size, length(vector));
  }
  plan_.rounding.absolute += placing_ + 256 * roundoff(Element::float64) * size;
}

GridPlan GridPlanner::plan_grids() && {
  const double narrowest = *std::min_element(plan_.widths, plan_.widths + plan_.levels.size());
  const double rounding = plan_.rounding.at(plan_.largest_reach);
  make_frames((narrowest + rounding) * (1 << most_axis_bits));

  std::vector<Travel> travels;
  travels.reserve(plan_.frames.size());
  for (const Frame& frame : plan_.frames) travels.emplace_back(frame, reach());
  plan_.filters_in_float =
      narrowest > 1e-12 && std::ranges::all_of(travels, [&](const Travel& t) {
        return roundoff(Element::float32) * t.error <= largest_float_margin * narrowest &&
               t.farthest < 1e15;
      });

  const double unit = roundoff(plan_.filters_in_float ? Element::float32 : Element::float64);
  std::vector<Margins> margins;
  margins.reserve(travels.size());
  double widest = 0;
  for (int s = 0; s < problem_.structures(); ++s) {
    margins.emplace_back(plan_.frames[s], travels[s], plan_.largest_reach, rounding, unit);
    widest = std::max(widest, margins[s].bins);
    // Twice the reach of a Travel spans at most twice its periods.
    if (margins[s].bins > plan_.largest_reach ||
        2 * travels[s].most_periods > Travel::period_limit) {
      check_periods(s, plan_.largest_reach + margins[s].bins);
    }
  }
  check_images(plan_.largest_reach + widest);
  make_grids(margins);
  split_rows();
  count_fewest_pairs(plan_.largest_reach - widest);
  return std::move(plan_);
}

/// Margins follow each leaf's reach. Along an open axis, a site is then an exact copy of its
/// coordinate, so no extent adds to them.
GridPlan GridPlanner::plan_tree() && {
  make_frames(infinity<double>);
  plan_.filters_in_float = !problem_.is_double() && !problem_.is_periodic();
  plan_.shift_margins.per_step = per_step_;
  const double unit = roundoff(plan_.filters_in_float ? Element::float32 : Element::float64);
  plan_.relative_margin = plan_.rounding.relative + 2 * Travel::reach_roundings * unit;
  double farthest = 0;
  for (int s = 0; s < problem_.structures(); ++s) {
    Frame& frame = plan_.frames[s];
    for (int k = domain_.cells[s].periodic_axes; k < 3; ++k) frame.origin[k] = frame.extent[k] = 0;
    const auto margins_for = [&](double rounding) {
      return Margins(frame, Travel(frame, reach()), 0, rounding,
                     domain_.cells[s].periodic_axes == 0 ? 0 : unit);
    };
    const Margins margins = margins_for(plan_.rounding.absolute);
    plan_.shift_margins.unshifted =
        std::max(plan_.shift_margins.unshifted, margins_for(unshifted_).bins);
    const double radius = plan_.largest_reach * (1 + plan_.relative_margin) + margins.bins;
    check_periods(s, radius);
    farthest = std::max(farthest, radius);
    plan_.grids.push_back(make_grid<double>(frame, margins, plan_.largest_reach, 1, 0));
  }
  check_images(farthest);
  plan_.merge_levels(problem_.reach.types);
  plan_.tasks = problem_.count;
  return std::move(plan_);
}

void GridPlanner::make_frames(double longest) {
  plan_.frames.reserve(domain_.cells.size());
  for (const CellGeometry& cell : domain_.cells) {
    plan_.frames.push_back(make_frame(cell, domain_.bounds, reach(), longest));
    plan_.is_folded |= plan_.frames.back().is_folded();
  }
}

void GridPlanner::check_periods(int structure, double reach) const {
  const double periods = Travel(plan_.frames[structure], reach).most_periods;
  if (periods <= Travel::period_limit) return;
  fail(problem_.call, "a reach of ", plan_.largest_reach, " spans ", periods, " periods of ",
       problem_.structures() == 1 ? "the cell" : "cell " + std::to_string(structure), "; at most ",
       Travel::period_limit, " are supported");
}

void GridPlanner::check_images(double reach) {
  const double unit = roundoff(problem_.precision);
  for (int s = 0; s < problem_.structures() && !plan_.needs_images; ++s) {
    const CellGeometry& given = problem_.cells[s];
    for (int axis = 0; axis < 3; ++axis) {
      const double cells = reach / std::min(given.widths[axis], domain_.cells[s].widths[axis]);
      const double error = 8 * unit * (cells + bounds_.cells_apart(given, axis));
      plan_.needs_images |= cells + error >= nearest_image_share;
    }
  }
}

void GridPlanner::make_grids(const std::vector<Margins>& margins) {
  const size_t count = plan_.levels.size() * plan_.frames.size();
  const int bits = (63 - bit_width(count * bins_per_width)) / 3;
  const double most_bins = 1 << std::min(bits, most_axis_bits);
  plan_.grids.reserve(count);
  for (size_t level = 0; level < plan_.levels.size(); ++level) {
    for (int s = 0; s < problem_.structures(); ++s) {
      const Grid<double>& grid = plan_.grids.emplace_back(make_grid<double>(
          plan_.frames[s], margins[s], plan_.widths[level], most_bins, plan_.keys));
      plan_.keys = grid.pencil_key(0, grid.z.bins);
    }
  }
  const uint64_t most_entries = uint64_t{directory_entries_per_particle} * problem_.count + 1024;
  int shift = 0;
  while (plan_.keys >> shift > most_entries) ++shift;
  for (Grid<double>& grid : plan_.grids) grid.shift = shift;
}

void GridPlanner::split_rows() {
  for (size_t from = 0; from < plan_.levels.size(); ++from) {
    Level& level = plan_.levels[from];
    const Grid<double>* grid = plan_.grids.data();
    for (size_t to = 0; to < plan_.levels.size(); ++to) {
      for (int s = 0; s < problem_.structures(); ++s) {
        split_for(*grid++, plan_.reaches[from][to], level);
      }
    }
    level.first_task = plan_.tasks;
    plan_.tasks += int64_t{plan_.particles[from]} << (level.y_bits + level.z_bits);
  }
  plan_.splits_rows = plan_.tasks != problem_.count;
}

void GridPlanner::count_fewest_pairs(double reach) {
  if (problem_.has_sizes() || problem_.excluded.given() || problem_.has_molecules ||
      problem_.end_row - problem_.first_row < problem_.count) {
    return;
  }
  for (int s = 0; s < problem_.structures(); ++s) {
    plan_.fewest_pairs += fewest_pairs(plan_.frames[s], bounds_, reach, problem_.size_of(s)) /
                          (problem_.half ? 2 : 1);
  }
}

}  // namespace plesio::detail::pairs
