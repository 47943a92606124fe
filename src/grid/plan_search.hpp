// Looks at the particles, and decides how they are to be searched.
#pragma once

#include <utility>

#include "grid/squeeze.hpp"
#include "grid/survey.hpp"

namespace plesio::detail::pairs {

/// The arguments of a search, surveyed and planned.
struct PlannedSearch {
  const PairProblem& problem;
  Scratch& scratch;
  ParticleInput input;
  SortScratch spare;
  Squeezed squeezed;
  GridPlan plan;
};

/// All that can find fault with the arguments happens here, before anything is overwritten.
template <class AnyDevice>
PlannedSearch plan_search(const AnyDevice& device, PairProblem& problem, Scratch& scratch,
                          bool needs_bins = false) {
  const int32_t count = problem.count;
  const int64_t with_ends = count + int64_t{2} * problem.structures();
  const SortScratch spare(device, scratch, larger(with_ends, int64_t{2} * problem.excluded_pairs));
  const ParticleInput input = read_particles(problem, scratch);
  const Survey survey = take_survey(device, problem, input, scratch, spare);

  LevelPlan levels = plan_levels(problem, survey);
  const CountMisfits misfits(problem, levels, input);
  const bool needs_tree =
      types_crowd(problem, survey, levels) ||
      (misfits.is_needed(survey.census, count) &&
       !are_few(spare.reduce(device, "plesio::pairs::count_misfits", count, misfits), count));
  GridPlanner planner(problem, survey.bounds, std::move(levels));
  if (needs_tree || (!needs_bins && count > tuning::most_unsqueezed && planner.is_blurred())) {
    return {problem, scratch, input, spare, {}, std::move(planner).plan_tree()};
  }
  Squeezed squeezed;
  if (count > tuning::most_unsqueezed && with_ends <= max_rows && planner.is_vast()) {
    squeezed = Squeezer(device, problem, input, scratch, spare, planner).run();
  }
  return {problem, scratch, input, spare, squeezed, std::move(planner).plan_grids()};
}

}  // namespace plesio::detail::pairs
