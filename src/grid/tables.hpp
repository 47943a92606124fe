// Takes a GridPlan to the device, in the precision of the filter.
#pragma once

#include <algorithm>
#include <vector>

#include "grid/grid_plan.hpp"
#include "runtime/scratch.hpp"

namespace plesio::detail::pairs {

template <class Real>
Axis<Real> in_precision(const Axis<double>& axis) {
  return {static_cast<Real>(axis.period),
          static_cast<Real>(axis.inverse_period),
          static_cast<Real>(axis.width),
          static_cast<Real>(axis.inverse_width),
          static_cast<Real>(axis.last_bin),
          axis.bins,
          axis.image_step};
}

template <class Real>
Grid<Real> in_precision(const Grid<double>& grid) {
  return {in_precision<Real>(grid.x),
          in_precision<Real>(grid.y),
          in_precision<Real>(grid.z),
          static_cast<Real>(grid.yx),
          static_cast<Real>(grid.zx),
          static_cast<Real>(grid.zy),
          static_cast<Real>(grid.margin),
          static_cast<Real>(grid.bin_margin),
          grid.shift,
          grid.first_entry,
          grid.first_key};
}

/// The plan's small arrays. They lie side by side, so that one copy takes them to the device.
template <class Real>
struct Tables {
  Tables(Carver& carver, const PairProblem& problem, const GridPlan& plan)
      : lattices(carver.take<Lattice<double>>(problem.structures())),
        bases(carver.take<Basis>(std::ssize(plan.bases))),
        starts(carver.take<int32_t>(problem.structures())),
        type_cutoffs(carver.take<double>(std::ssize(problem.type_cutoffs))),
        frames(carver.take<Frame>(problem.structures())),
        grids(carver.take<Grid<Real>>(std::ssize(plan.grids))),
        levels(carver.take<Level>(std::ssize(plan.levels))),
        type_reaches(carver.take<Real>(std::ssize(plan.type_reaches))),
        rules(carver.take<PairRules>(1)) {}

  void upload(const Device& device, const PairProblem& problem, const GridPlan& plan,
              const PairRules& given_rules) const {
    const auto layout = [&](Carver& carver) { return Tables(carver, problem, plan); };
    std::vector<std::byte> bytes(measure(layout));
    Carver carver(bytes.data());
    const Tables host = layout(carver);
    for (int s = 0; s < problem.structures(); ++s) host.lattices[s] = problem.cells[s].lattice;
    for (size_t g = 0; g < plan.grids.size(); ++g) {
      host.grids[g] = in_precision<Real>(plan.grids[g]);
    }
    std::copy(plan.bases.begin(), plan.bases.end(), host.bases);
    std::copy(problem.starts.begin(), problem.starts.end(), host.starts);
    std::copy(problem.type_cutoffs.begin(), problem.type_cutoffs.end(), host.type_cutoffs);
    std::copy(plan.frames.begin(), plan.frames.end(), host.frames);
    std::copy(plan.levels.begin(), plan.levels.end(), host.levels);
    std::copy(plan.type_reaches.begin(), plan.type_reaches.end(), host.type_reaches);
    *host.rules = given_rules;
    if (device.traits().backend == Backend::native) {
      // No need to wait: CUDA has read pageable memory by the time that the call returns.
      device.copy(lattices, bytes.data(), bytes.size());
    } else {
      device.upload(lattices, bytes.data(), bytes.size());
    }
  }

  Lattice<double>* lattices;
  Basis* bases;
  int32_t* starts;
  double* type_cutoffs;
  Frame* frames;
  Grid<Real>* grids;
  Level* levels;
  Real* type_reaches;
  PairRules* rules;
};

}  // namespace plesio::detail::pairs
