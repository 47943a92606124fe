// The part of planning that follows the particles' sizes.
#pragma once

#include <array>

#include "grid/grid_plan.hpp"

namespace plesio::detail::pairs {

class LevelPlanner {
 public:
  /// Sets the plan's classes, levels and reaches.
  LevelPlanner(const PairProblem& problem, const Survey& survey, GridPlan& plan);

  int count() const { return static_cast<int>(plan_.levels.size()); }
  /// Of a level's pencils.
  double width(int level) const { return widths_[level]; }
  double narrowest() const;

  /// Sets the plan's tasks, once it has its grids.
  void split_rows() const;

 private:
  void choose_levels(const Survey& survey);
  void tabulate_reaches();
  void tabulate_type_reaches();
  void choose_widths();

  const PairProblem& problem_;
  GridPlan& plan_;
  // By level.
  std::array<int32_t, tuning::most_levels> particles_ = {};
  std::array<double, tuning::most_levels> widths_ = {};
  double reaches_[tuning::most_levels][tuning::most_levels] = {};
};

}  // namespace plesio::detail::pairs
