// Plans a grid for each structure on the device, so that nothing waits and a graph can be replayed
// with other cells. The host knows only the counts. So each structure gets a fixed share of the
// keys and of the directory, and the filter runs in the positions' precision.
#pragma once

#include "grid/device_structures.hpp"
#include "grid/make_grid.hpp"
#include "runtime/faults.hpp"

namespace plesio::detail::pairs {

/// What the host may want to know of a plan.
struct PlanReport {
  int32_t faults;
  /// Nonzero if a plan on the host would be much better.
  int32_t is_cramped;
};

struct PlanLimits {
  /// A structure that surely has more, in both directions, is not worth the time to count them.
  double most_pairs;
  /// Whether such a structure, or a cramped one, is left to a plan on the host.
  bool gives_way;
  /// The neighbors that a row keeps, or infinity for all.
  double nearest;
};

/// A reach that holds ample `nearest` neighbors where atoms fill a frame evenly. It is the cutoff
/// unless half of that will do. It shapes the grid, so it has the same bits on every device.
PLESIO_INLINE double ample_reach(const Frame& frame, double atoms, double nearest, double cutoff,
                                 double shortest) {
  const auto is_ample = [&](double reach) {
    double neighbors = atoms;
    for (int k = 0; k < 3; ++k) {
      const double share = product(1.6, reach) / frame.extent[k];  // A cube as large as the ball.
      neighbors = product(neighbors, frame.cell_axes[k] < 0 ? smaller(share, 1.0) : share);
    }
    return reach > shortest && neighbors >= 2 * nearest + 8;
  };
  double reach = cutoff / 2;
  if (!is_ample(reach)) return cutoff;
  while (is_ample(product(0.875, reach))) reach = product(0.875, reach);
  return reach;
}

/// Each structure's part of the keys and of the directory.
struct KeyShares {
  static constexpr int spare_entries = 16;

  KeyShares(int32_t structures, int index_bits)
      : axis_bits(clamp((64 - index_bits - bit_width(structures - 1) - 3) / 3, 0,
                        tuning::most_axis_bits_on_device)) {}

  PLESIO_INLINE int key_bits() const { return 3 * axis_bits + 3; }

  PLESIO_INLINE static int64_t first_entry(int64_t structure, int32_t start) {
    return int64_t{tuning::directory_entries_per_particle} * start + spare_entries * structure;
  }

  static_assert(tuning::bins_per_width == 8);

  int axis_bits;
};

/// The step before a plan. It also clears the report, which spares a launch.
struct SurveyStructures : BoundStructures {
  PLESIO_INLINE Value operator()(int64_t k) const {
    if (k == 0) *report = {};
    return BoundStructures::operator()(k);
  }

  PlanReport* report;
};

/// An item is a structure. A structure with a fault gets a grid without bins.
template <class Real, class Atomics>
struct PlanStructures {
  static constexpr Element precision = sizeof(Real) == 4 ? Element::float32 : Element::float64;

  struct Plan {
    Lattice<double> lattice;
    Basis basis;
    Frame frame;
    Grid<Real> grid = {};
    double first_reach = infinity<double>;
  };

  PLESIO_INLINE void operator()(int64_t s) const {
    const bool is_in_order = survey->first_bad_size == nobody;
    const int32_t begin = is_in_order ? structures.start(s) : 0;
    const int32_t end = is_in_order ? structures.start(s + 1) : begin;
    int32_t faults = (is_in_order ? 0 : bad_structures) |
                     (survey->first_bad_position == nobody ? 0 : bad_positions);
    Plan plan;
    if (faults == 0) faults = make_plan(s, end - begin, plan);
    if (faults != 0) Atomics::bit_or(&report->faults, faults);

    Grid<Real>& grid = plan.grid;
    const uint64_t keys = grid.pencil_key(0, grid.z.bins);
    const auto entries = static_cast<uint64_t>(KeyShares::first_entry(1, end - begin));
    while ((keys >> grid.shift) + 2 > entries) ++grid.shift;
    grid.first_key = static_cast<uint64_t>(s) << shares.key_bits();
    grid.first_entry =
        KeyShares::first_entry(s, begin) - static_cast<int64_t>(grid.first_key >> grid.shift);

    starts[s] = begin;
    lattices[s] = plan.lattice;
    bases[s] = plan.basis;
    frames[s] = plan.frame;
    grids[s] = grid;
    first_reaches[s] = plan.first_reach;
  }

  /// Returns any fault, and then leaves the plan empty.
  PLESIO_INLINE int32_t make_plan(int64_t s, int32_t atoms, Plan& plan) const {
    CellGeometry given;
    if (!read_cell(s, given)) return bad_cells;
    if (atoms == 0) return 0;
    const Bounds bounds{survey->lower, survey->upper};
    const ShortCell cell = cell_to_search(given, bounds, cutoff);
    const CellRounding rounding(given, cell, bounds, precision);
    if (rounding.is_too_many_cells_away() || rounding.is_too_coarse()) return far_from_cell;

    const double most_bins = 1 << shares.axis_bits;
    const double reach = cutoff + rounding.at(cutoff);
    const Frame frame = make_frame(cell.geometry, bounds, reach, reach * most_bins);
    const double width = ample_reach(frame, atoms, limits.nearest, cutoff, rounding.absolute);
    // Margins follow the longest pair, and those of a vast cutoff would make fine bins useless.
    const bool is_bounded = width < cutoff && frame.is_open();
    const double span = 2 * length({frame.extent[0], frame.extent[1], frame.extent[2]}) + width;
    const double farthest = is_bounded ? smaller(cutoff, span) : cutoff;
    const Margins margins(frame, Travel(frame, farthest + rounding.at(farthest)), farthest,
                          rounding.at(farthest), roundoff(precision));
    const double radius = cutoff + margins.bins;
    if (!(radius < 2 * longest_length(precision))) return too_wide;
    if (Travel(frame, radius).most_periods > Travel::period_limit) return too_many_periods;

    const bool is_too_full =
        fewest_pairs(frame, bounds, cutoff - margins.bins, atoms) > limits.most_pairs;
    if (is_too_full && !limits.gives_way) return over_capacity;

    const double longest = larger(frame.extent[0], larger(frame.extent[1], frame.extent[2]));
    const bool is_blurred = precision == Element::float32 && limits.nearest == infinity<double> &&
                            rounding.absolute - rounding.unshifted > cutoff;
    if (is_too_full || is_blurred || frame.is_folded() || longest > 2 * most_bins * radius ||
        cutoff == 0) {
      Atomics::bit_or(&report->is_cramped, 1);
      if (limits.gives_way) return 0;
    }
    plan = {given.lattice, cell.basis, frame, make_grid<Real>(frame, margins, width, most_bins, 0),
            larger(width, margins.bins)};
    return 0;
  }

  PLESIO_INLINE bool read_cell(int64_t s, CellGeometry& cell) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (!structures.is_periodic(s, axis)) continue;
      const Vector3<double> vector = structures.vector(s, axis);
      bool fits = axis < dimensions;
      for (int c = 0; c < 3; ++c) {
        fits &= std::fabs(vector[c]) <= (c < dimensions ? longest_cell_entry(precision) : 0);
      }
      if (!fits || !cell.add_periodic(axis, rounded_to(precision, vector), epsilon_of(precision))) {
        return false;
      }
    }
    cell.finish();
    return true;
  }

  DeviceStructures structures;
  const BoundParticles::Value* survey;
  KeyShares shares;
  double cutoff;
  int dimensions;
  PlanLimits limits;

  int32_t* starts;
  Lattice<double>* lattices;
  Basis* bases;
  Frame* frames;
  Grid<Real>* grids;
  double* first_reaches;  // See NearestRows.
  PlanReport* report;
};

/// An item is an entry of the directory.
template <class Real>
struct FillDirectories {
  PLESIO_INLINE void operator()(int64_t entry) const {
    const int32_t* starts = snapshot.starts;
    const int last = snapshot.structures - 1;
    const int s = partition_point(
        0, last, [&](int k) { return KeyShares::first_entry(k + 1, starts[k + 1]) <= entry; });
    const Grid<Real>& grid = grids[s];
    const auto within = static_cast<uint64_t>(entry - KeyShares::first_entry(s, starts[s]));
    const uint64_t keys = grid.pencil_key(0, grid.z.bins) - grid.first_key;
    if (within > (keys >> grid.shift) + 1) return;
    const int32_t end = s < last ? starts[s + 1] : count;
    directory.places[entry] =
        within > keys >> grid.shift
            ? end
            : lower_bound(directory.keys, starts[s], end, grid.first_key + (within << grid.shift));
  }

  Snapshot snapshot;
  const Grid<Real>* grids;
  Directory directory;
  int32_t count;
};

}  // namespace plesio::detail::pairs
