#include "grid/level_plan.hpp"

#include <algorithm>

namespace plesio::detail::pairs {
namespace {

using namespace tuning;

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

LevelPlanner::LevelPlanner(const PairProblem& problem, const Survey& survey, GridPlan& plan)
    : problem_(problem), plan_(plan) {
  choose_levels(survey);
  tabulate_reaches();
  choose_widths();
}

double LevelPlanner::narrowest() const {
  return *std::min_element(widths_.begin(), widths_.begin() + count());
}

void LevelPlanner::choose_levels(const Survey& survey) {
  plan_.classes = survey.classes;
  int32_t place = 0;
  for (int size_class = 0; size_class < most_levels; ++size_class) {
    const int32_t particles = survey.census.counts[size_class];
    if (particles == 0) continue;
    plan_.classes.occupied |= 1 << size_class;
    const double share = survey.census.shares[size_class] * (1 + 0x1p-22) + 0x1p-126;
    particles_[count()] = particles;
    plan_.levels.push_back({.largest_radius = std::min(share, 1.0) * plan_.classes.largest_scale,
                            .first_place = place});
    place += particles;
  }
  if (plan_.levels.empty()) plan_.levels.emplace_back();
}

void LevelPlanner::tabulate_reaches() {
  if (problem_.types != 0) tabulate_type_reaches();
  const PairReach reach{.cutoff = problem_.cutoff, .radii = problem_.radii};
  for (int from = 0; from < count(); ++from) {
    for (int to = 0; to < count(); ++to) {
      if (problem_.types == 0) {
        reaches_[from][to] = problem_.skin + reach.between(plan_.levels[from].largest_radius,
                                                           plan_.levels[to].largest_radius);
      }
      plan_.largest_reach = std::max(plan_.largest_reach, reaches_[from][to]);
    }
  }
}

void LevelPlanner::tabulate_type_reaches() {
  const int types = problem_.types;
  std::vector<int> level_of(types, -1);
  for (int type = 0; type < types; ++type) {
    const int size_class = plan_.classes.of_scale(problem_.type_cutoff(type, type));
    if ((plan_.classes.occupied >> size_class & 1) != 0) {
      level_of[type] = plan_.classes.level_of(size_class);
    }
  }
  const size_t columns = types + count();
  plan_.type_reaches.resize(types * columns);
  for (int a = 0; a < types; ++a) {
    double* row = &plan_.type_reaches[a * columns];
    for (int b = 0; b < types; ++b) {
      row[b] = problem_.type_cutoff(a, b) + problem_.skin;
      if (level_of[a] < 0 || level_of[b] < 0) continue;
      for (double* most : {&row[types + level_of[b]], &reaches_[level_of[a]][level_of[b]]}) {
        *most = std::max(*most, row[b]);
      }
    }
  }
}

/// A level's own reach, unless larger particles would then spend their time on empty pencils.
void LevelPlanner::choose_widths() {
  for (int level = 0; level < count(); ++level) {
    double area = 0;
    for (int from = 0; from < count(); ++from) {
      area += particles_[from] * square(2 * reaches_[from][level]) / std::max(problem_.count, 1);
    }
    widths_[level] = std::max(reaches_[level][level], std::sqrt(area / most_pencils_per_particle));
  }
}

void LevelPlanner::split_rows() const {
  for (int from = 0; from < count(); ++from) {
    Level& level = plan_.levels[from];
    const Grid<double>* grid = plan_.grids.data();
    for (int to = 0; to < count(); ++to) {
      for (int s = 0; s < problem_.structures(); ++s) split_for(*grid++, reaches_[from][to], level);
    }
    level.first_task = plan_.tasks;
    plan_.tasks += int64_t{particles_[from]} << (level.y_bits + level.z_bits);
  }
  plan_.splits_rows = plan_.tasks != problem_.count;
}

}  // namespace plesio::detail::pairs
