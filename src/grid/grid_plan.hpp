// Chooses the grids of a search, on the host.
#pragma once

#include <vector>

#include "grid/level_plan.hpp"
#include "grid/make_grid.hpp"

namespace plesio::detail::pairs {

struct GridPlan : LevelPlan {
  // By structure. There are no bases unless a cell is skewed.
  std::vector<Frame> frames;
  std::vector<Basis> bases;
  // These are as in SortedParticles.
  std::vector<Grid<double>> grids;
  int64_t tasks = 0;
  bool splits_rows = false;

  bool filters_in_float = false;
  bool is_folded = false;
  uint64_t keys = 0;
  /// If not zero, the sites are to form a tree with this margin.
  double relative_margin = 0;
  /// For that tree. They still lack their bounds.
  ShiftMargins shift_margins;

  Rounding rounding;
  /// Some pair may not be its nearest image.
  bool needs_images = false;
  /// No list of these particles has fewer entries.
  double fewest_pairs = 0;

  bool has_tree() const { return relative_margin != 0; }
};

/// The space that the grids cover.
struct Domain {
  std::vector<CellGeometry> cells;
  Bounds bounds;
};

/// Any of its calls throws Error if the shifts of these particles cannot be stored.
class GridPlanner {
 public:
  GridPlanner(const PairProblem& problem, const Bounds& bounds, LevelPlan levels);

  const Domain& domain() const { return domain_; }
  /// The largest, with its skin and its rounding.
  double reach() const { return plan_.largest_reach + plan_.rounding.at(plan_.largest_reach); }
  /// Whether it is worth looking for empty space to leave out.
  bool is_vast() const;
  /// Whether the rounding of shifts exceeds a level's reach, so that only a tree can serve.
  bool is_blurred() const;
  /// Takes a domain that has less empty space, and the same pairs.
  void shrink_to(Domain domain);

  GridPlan plan_grids() &&;
  GridPlan plan_tree() &&;

 private:
  void make_frames(double longest);
  void check_periods(int structure, double reach) const;
  void check_images(double reach);
  void make_grids(const std::vector<Margins>& margins);
  void split_rows();
  void count_fewest_pairs(double reach);

  const PairProblem& problem_;
  Bounds bounds_;
  Domain domain_;
  double placing_ = 0;
  double unshifted_ = 0;
  double per_step_ = 0;
  GridPlan plan_;
};

}  // namespace plesio::detail::pairs
