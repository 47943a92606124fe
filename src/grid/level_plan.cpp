#include "grid/level_plan.hpp"

#include <algorithm>

namespace plesio::detail::pairs {
namespace {

using namespace tuning;

/// Every particle searches every level, so a few small ones join the level above them.
void choose_levels(const Survey& survey, int32_t all, LevelPlan& plan) {
  int32_t place = 0;
  int64_t joined = 0;
  for (int size_class = 0; size_class < most_levels; ++size_class) {
    const int32_t particles = survey.census.counts[size_class];
    if (particles == 0) continue;
    if (!plan.levels.empty() && are_few(joined + particles, all) &&
        particles <= plan.particles[plan.levels.size() - 1] / 8) {
      joined += particles;
    } else {
      plan.classes.first_classes |= 1U << size_class;
      const double share = survey.census.shares[size_class] * (1 + 0x1p-22) + 0x1p-126;
      plan.levels.push_back({.largest_radius = std::min(share, 1.0) * plan.classes.largest_scale,
                             .first_place = place});
    }
    plan.particles[plan.levels.size() - 1] += particles;
    place += particles;
  }
  if (plan.levels.empty()) plan.levels.emplace_back();
}

void tabulate_reaches(const PairReach& reach, LevelPlan& plan) {
  for (size_t from = 0; from < plan.levels.size(); ++from) {
    for (size_t to = 0; to < plan.levels.size(); ++to) {
      plan.reaches[from][to] =
          reach.with_skin(plan.levels[from].largest_radius, plan.levels[to].largest_radius);
    }
  }
}

void tabulate_type_reaches(const PairProblem& problem, const Survey& survey, LevelPlan& plan) {
  const int types = problem.reach.types;
  std::vector<int> level_of(types, -1);
  for (size_t type = 0; type < survey.type_scales.size(); ++type) {
    const int size_class = plan.classes.of_scale(survey.type_scales[type]);
    if (survey.census.counts[size_class] != 0) level_of[type] = plan.classes.level_of(size_class);
  }
  const size_t columns = types + plan.levels.size();
  plan.type_reaches.resize(types * columns);
  for (int a = 0; a < types; ++a) {
    double* row = &plan.type_reaches[a * columns];
    for (int b = 0; b < types; ++b) {
      row[b] = problem.type_cutoff(a, b) + problem.reach.skin;
      if (level_of[a] < 0 || level_of[b] < 0) continue;
      for (double* most : {&row[types + level_of[b]], &plan.reaches[level_of[a]][level_of[b]]}) {
        *most = std::max(*most, row[b]);
      }
    }
  }
}

}  // namespace

LevelPlan plan_levels(const PairProblem& problem, const Survey& survey) {
  LevelPlan plan{.classes = survey.classes};
  choose_levels(survey, problem.count, plan);
  if (problem.reach.types != 0) {
    tabulate_type_reaches(problem, survey, plan);
  } else {
    tabulate_reaches(problem.reach, plan);
  }
  // A width is the level's own reach, unless others would then spend their time on empty pencils.
  for (size_t to = 0; to < plan.levels.size(); ++to) {
    double area = 0;
    for (size_t from = 0; from < plan.levels.size(); ++from) {
      plan.largest_reach = std::max(plan.largest_reach, plan.reaches[from][to]);
      area +=
          plan.particles[from] * square(2 * plan.reaches[from][to]) / std::max(problem.count, 1);
    }
    plan.widths[to] = std::max(plan.reaches[to][to], std::sqrt(area / most_pencils_per_particle));
  }
  return plan;
}

void LevelPlan::merge_levels(int types) {
  std::vector<double> merged;
  for (auto row = type_reaches.begin(); row != type_reaches.end();
       row += types + std::ssize(levels)) {
    merged.insert(merged.end(), row, row + types);
    merged.push_back(*std::max_element(row + types, row + types + std::ssize(levels)));
  }
  type_reaches = std::move(merged);
  levels.resize(1);
}

bool types_crowd(const PairProblem& problem, const Survey& survey, const LevelPlan& plan) {
  std::vector<SampledParticle> sample = survey.sample;
  if (sample.empty() || problem.largest_structure() <= 4 * most_idle_by_type) return false;
  const int types = problem.reach.types;
  const auto reach = [&](int type, int column) {
    return plan.type_reaches[type * (types + plan.levels.size()) + column];
  };
  std::vector<int> level_of(types);
  for (int type = 0; type < types; ++type) {
    level_of[type] = plan.classes.level_of(plan.classes.of_scale(survey.type_scales[type]));
  }

  std::ranges::sort(sample, {}, [](const SampledParticle& each) { return each.position.x; });
  double excess = 0;
  for (auto a = sample.begin(); a != sample.end(); ++a) {
    for (auto b = a + 1; b != sample.end() && b->position.x - a->position.x <= plan.largest_reach;
         ++b) {
      const double squared = squared_norm(minus(a->position, b->position));
      if (squared > square(plan.largest_reach) || a->index == b->index) continue;
      for (const auto& [from, to] : {std::pair{a->type, b->type}, {b->type, a->type}}) {
        const double searched =
            std::max(reach(from, types + level_of[to]), plan.widths[level_of[to]]);
        if (squared <= square(searched)) ++excess;
        if (squared <= square(reach(from, to))) excess -= most_candidates_per_pair;
      }
    }
  }
  return excess * problem.count > most_idle_by_type * square(static_cast<double>(sample.size()));
}

CountMisfits::CountMisfits(const PairProblem& problem, const LevelPlan& plan,
                           const ParticleInput& input)
    : radii(input.radii), reach(problem.reach), classes(plan.classes) {
  for (int size_class = 0; size_class < most_levels; ++size_class) {
    if (const int level = classes.level_of(size_class); level >= 0) {
      least_reach[size_class] = std::max(plan.reaches[level][level] / longest_fitting_reach,
                                         plan.widths[level] / widest_fitting_pencil);
    }
  }
}

bool CountMisfits::is_needed(const Census& census, int32_t particles) const {
  if (reach.radii == Radii::none) return false;
  int64_t suspects = census.counts[most_levels - 1];
  for (int size_class = 0; size_class < most_levels - 1; ++size_class) {
    const double largest = census.shares[size_class] * classes.largest_scale;
    if (reach.with_skin(largest, largest) / 2 < least_reach[size_class]) {
      suspects += census.counts[size_class];
    }
  }
  return !are_few(suspects, particles);
}

}  // namespace plesio::detail::pairs
