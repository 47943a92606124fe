// The part of planning that follows the particles' sizes.
#pragma once

#include <vector>

#include <plesio/detail/grid/grid.hpp>
#include "grid/input.hpp"
#include "grid/size_classes.hpp"
#include "runtime/sum.hpp"

namespace plesio::detail::pairs {

/// All reaches include the skin.
struct LevelPlan {
  /// For a tree, which is one level.
  void merge_levels(int types);

  SizeClasses classes;
  // These two are as in SortedParticles, but for the tasks.
  std::vector<Level> levels;
  std::vector<double> type_reaches;
  double largest_reach = 0;

  // By level.
  int32_t particles[tuning::most_levels] = {};
  double reaches[tuning::most_levels][tuning::most_levels] = {};
  /// Of the pencils.
  double widths[tuning::most_levels] = {};
};

LevelPlan plan_levels(const PairProblem& problem, const Survey& survey);

/// Whether, by the sample, levels would test far more candidates than there are pairs. That takes a
/// crowd of types whose cutoff to each other is much shorter than their level's.
bool types_crowd(const PairProblem& problem, const Survey& survey, const LevelPlan& plan);

/// Whether some particles are too few to matter, even if each tests all the others.
inline bool are_few(int64_t some, int32_t all) {
  return some * some <= int64_t{tuning::most_idle_candidates} * all;
}

/// Counts the particles that are so much smaller than their level that, if they crowd together,
/// each of them tests far more candidates than it has pairs.
struct CountMisfits : Sum<int32_t> {
  CountMisfits(const PairProblem& problem, const LevelPlan& plan, const ParticleInput& input);

  /// Whether the census leaves room for more than a few.
  bool is_needed(const Census& census, int32_t particles) const;

  PLESIO_INLINE int32_t operator()(int64_t i) const {
    const double radius = radii[i];
    return reach.with_skin(radius, radius) < least_reach[classes.of_scale(radius)] ? 1 : 0;
  }

  Reals radii;
  PairReach reach;
  SizeClasses classes;
  /// By class.
  double least_reach[tuning::most_levels] = {};
};

}  // namespace plesio::detail::pairs
