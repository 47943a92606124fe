#include "grid/problem.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <utility>

#include "runtime/errors.hpp"

namespace plesio::detail::pairs {
namespace {

const char* name_of(Element precision) {
  return precision == Element::float32 ? "float" : "double";
}

void check_structures(const char* call, const ParticleSystem& system, Extent& extent) {
  const auto& [offsets, cells] = system.structures;
  if (offsets.size() != cells.size() + 1 || cells.size() > static_cast<size_t>(max_rows)) {
    fail(call, "structures has ", offsets.size(), " offsets and ", cells.size(),
         " cells; it needs one offset more than cells");
  }
  if (system.cell.is_periodic()) fail(call, "give either a periodic cell or structures, not both");
  if (offsets.front() != 0 || offsets.back() != extent.count) {
    fail(call, "the offsets of structures run from ", offsets.front(), " to ", offsets.back(),
         "; they must run from 0 to the number of particles, ", extent.count);
  }
  extent.unchecked_cells = cells;
  extent.starts.reserve(cells.size());
  for (size_t s = 0; s < cells.size(); ++s) {
    if (offsets[s + 1] < offsets[s]) {
      fail(call, "the offsets of structures fall from ", offsets[s], " to ", offsets[s + 1],
           " at structure ", s, "; they must never fall");
    }
    extent.starts.push_back(static_cast<int32_t>(offsets[s]));
  }
}

/// A table is checked on every call, so an entry is named only if it is refused.
double check_type_cutoff(const PairProblem& problem, size_t a, size_t b, double cutoff) {
  const bool is_fine = cutoff == 0 || (cutoff >= shortest_length(problem.precision) &&
                                       cutoff <= longest_length(problem.precision));
  return check_length(
      problem.call, problem.precision,
      is_fine ? "" : "type_cutoffs[" + std::to_string(a) + "][" + std::to_string(b) + "]", cutoff);
}

void check_type_cutoffs(const std::vector<std::vector<double>>& table, PairProblem& problem) {
  if (std::ssize(table) > most_types) {
    fail(problem.call, "type_cutoffs has ", table.size(), " types; at most ", most_types, " fit");
  }
  problem.reach.types = static_cast<int>(table.size());
  for (size_t a = 0; a < table.size(); ++a) {
    if (table[a].size() != table.size()) {
      fail(problem.call, "row ", a, " of type_cutoffs has ", table[a].size(),
           " entries; each of its rows needs ", table.size());
    }
    for (size_t b = 0; b < table.size(); ++b) {
      problem.type_cutoffs.push_back(check_type_cutoff(problem, a, b, table[a][b]));
      if (b < a && table[a][b] != table[b][a]) {
        fail(problem.call, "type_cutoffs[", a, "][", b, "] is ", table[a][b], " but [", b, "][", a,
             "] is ", table[b][a], "; the table must be symmetric");
      }
    }
  }
}

/// What a system's Views must hold for each particle.
struct PerParticle {
  void check(const Array& array, const char* name) const {
    if (!array.given()) fail(device.call, "the options need ", name, ", but the system has none");
    const bool is_longer = array.rank == 1 && array.extent[0] > extent.count;
    if (!has_shape(array, {extent.count}) && !(is_longer && may_be_longer)) {
      fail(device.call, name, " has shape ", shape_of(array), "; it needs one value for each of ",
           extent.count, " particles", is_longer ? ", or more if the system states its count" : "");
    }
    require_readable(device, array, name);
  }

  void check_labels(const Array& array, const char* name) const {
    check(array, name);
    require_integers(device, array, name);
  }

  void check_radii(const Array& radii) const {
    check(radii, "radii");
    if (radii.element != extent.precision) {
      fail(device.call, "radii must hold ", name_of(extent.precision), ", as the positions do");
    }
  }

  const DeviceTraits& device;
  const Extent& extent;
  bool may_be_longer;
};

void refuse_unused(const char* call, const Array& array, const char* name, const char* option) {
  if (!array.given()) return;
  fail(call, "the system has ", name, ", which count only with the option ", option,
       "; set that, or leave the ", name, " out");
}

void check_reach(const PairOptions& options, PairProblem& problem) {
  PairReach& reach = problem.reach;
  reach.cutoff = check_length(problem.call, problem.precision, "cutoff", options.cutoff);
  // A skin changes no pair, so one that is too thin to square can do without an error.
  const bool is_slight = options.skin > 0 && options.skin < shortest_length(problem.precision);
  reach.skin = is_slight ? 0 : check_length(problem.call, problem.precision, "skin", options.skin);
  reach.radii = options.radii;
  check_type_cutoffs(options.type_cutoffs, problem);
  if (int{options.cutoff != 0} + int{options.radii != Radii::none} + int{reach.types != 0} > 1) {
    fail(problem.call, "give only one of the options cutoff, radii and type_cutoffs");
  }

  constexpr double thickest = 4;  // With the largest radii, a thicker one would overflow squares.
  const double share = options.relative_skin;
  if (!(share >= 0 && share <= thickest)) {
    fail(problem.call, "relative_skin is ", share, "; it is a share of a radius, from 0 to ",
         thickest);
  }
  if (share != 0 && options.radii == Radii::none) {
    fail(problem.call, "relative_skin needs the option radii; with cutoffs, give a skin");
  }
  reach.relative_skin = problem.is_double() ? share : static_cast<float>(share);
  if (options.radii == Radii::own && options.half) {
    fail(problem.call, "with a particle's own radius, pairs are not mutual, so half would lose ",
         "some; clear it, or use the larger radius");
  }
}

void check_excluded(const char* call, const Array& excluded) {
  if (!excluded.given()) return;
  const int64_t columns = excluded.extent[1];
  if (excluded.rank != 2 || columns < 2 || columns > 5 || excluded.extent[0] > max_rows / 2) {
    fail(call, "excluded has shape ", shape_of(excluded), "; it must be [pair][2], with at most ",
         max_rows / 2, " pairs, and up to 3 more columns for a shift");
  }
}

}  // namespace

bool Extent::is_periodic() const {
  return std::ranges::any_of(cells, [](const CellGeometry& c) { return c.periodic_axes != 0; });
}

int32_t Extent::largest_structure() const {
  int32_t largest = 0;
  for (int s = 0; s < structures(); ++s) largest = std::max(largest, size_of(s));
  return largest;
}

void Extent::check_cells(const char* call) {
  cells.reserve(starts.size());
  for (const Cell& cell : std::exchange(unchecked_cells, {})) {
    char name[32] = "cell ";
    std::to_chars(name + std::strlen(name), std::end(name) - 1, cells.size());
    cells.push_back(check_cell(call, cell, precision, dimensions, name));
  }
}

void Extent::leave_out_ghosts() {
  count = end_row = owned;
  for (int32_t& start : starts) start = std::min(start, owned);
}

double shortest_length(Element precision) {
  return precision == Element::float32 ? 1e-18 : 1e-140;
}

void require_in_range(const char* call, Element precision, const std::string& name, double length) {
  const double shortest = shortest_length(precision);
  const double longest = longest_length(precision);
  if (length == 0 || (length >= shortest && length <= longest)) return;
  fail(call, name, " is ", length, ", and at that scale squared distances ",
       length < shortest ? "underflow" : "overflow", " in ", name_of(precision),
       "; scale all lengths so that it is from ", shortest, " to ", longest,
       precision == Element::float32 ? ", or use double" : "");
}

double check_length(const char* call, Element precision, const std::string& name, double length) {
  if (!(length >= 0 && is_finite(length))) {
    fail(call, name, " is ", length, "; it must be finite, and 0 or more");
  }
  require_in_range(call, precision, name, length);
  return precision == Element::float64 ? length : static_cast<float>(length);
}

void check_positions(const DeviceTraits& device, const PointSet& positions) {
  if (positions.lengths.given() || positions.offsets.given()) {
    fail(device.call, "positions are a batch of clouds; give plain positions, and the batch as ",
         "structures");
  }
  if (positions.packer.pack == nullptr) {
    require_readable(device, positions.coordinates, "positions");
  }
}

int64_t check_count(const char* call, const Array& positions, const ParticleSystem& system) {
  if (positions.rank != 2 || positions.extent[1] < 1 || positions.extent[1] > 3) {
    fail(call, "positions have shape ", shape_of(positions),
         "; they must be [particle][coordinate], with 1 to 3 coordinates");
  }
  const int64_t count = system.count.value_or(positions.extent[0]);
  if (count < 0 || count > max_rows) {
    fail(call, "there are ", count, " particles; there may be from 0 to ", max_rows);
  }
  if (count > positions.extent[0]) {
    fail(call, "count is ", count, ", but there are only ", positions.extent[0], " positions");
  }
  return count;
}

Extent check_extent(const char* call, const Array& positions, const ParticleSystem& system) {
  const int64_t count = check_count(call, positions, system);
  const int64_t owned = system.owned.value_or(count);
  if (owned < 0 || owned > count) {
    fail(call, "owned is ", owned, "; it must be from 0 to the number of particles, ", count);
  }
  const RowRange rows = system.rows.value_or(RowRange{0, owned});
  if (rows.begin < 0 || rows.end < rows.begin || rows.end > owned) {
    fail(call, "rows run from ", rows.begin, " to ", rows.end,
         "; they must ascend, from 0 to at most the number of owned particles, ", owned);
  }
  const Array& excluded = system.excluded;
  check_excluded(call, excluded);
  Extent extent{.count = static_cast<int32_t>(count),
                .owned = static_cast<int32_t>(owned),
                .first_row = static_cast<int32_t>(rows.begin),
                .end_row = static_cast<int32_t>(rows.end),
                .excluded_pairs = static_cast<int32_t>(excluded.extent[0]),
                .excludes_shifts = excluded.extent[1] > 2,
                .has_molecules = system.molecules.given(),
                .dimensions = static_cast<int>(positions.extent[1]),
                .precision = positions.element};
  if (!system.structures.offsets.empty() || !system.structures.cells.empty()) {
    check_structures(call, system, extent);
  }
  if (extent.starts.empty()) {
    extent.cells = {check_cell(call, system.cell, extent.precision, extent.dimensions)};
    extent.starts = {0};
  }
  return extent;
}

void check_arrays(const DeviceTraits& device, const Extent& extent, const ParticleSystem& system,
                  const PairOptions& options) {
  const PerParticle each{device, extent, system.count.has_value()};
  if (options.radii == Radii::none) {
    refuse_unused(device.call, system.radii, "radii", "radii in place of a cutoff");
  } else {
    each.check_radii(system.radii);
  }
  if (options.type_cutoffs.empty()) {
    refuse_unused(device.call, system.types, "types", "type_cutoffs in place of a cutoff");
  } else {
    each.check_labels(system.types, "types");
  }
  if (!options.newton) {
    refuse_unused(device.call, system.ids, "ids", "newton");
  } else if (system.ids.given() || extent.owned < extent.count) {
    each.check_labels(system.ids, "ids");
  }
  if (system.molecules.given()) each.check_labels(system.molecules, "molecules");
  if (system.excluded.given()) {
    require_integers(device, system.excluded, "excluded");
    require_readable(device, system.excluded, "excluded");
  }
}

PairProblem check_problem(const DeviceTraits& device, const PointSet& positions,
                          const ParticleSystem& system, const PairOptions& options) {
  check_positions(device, positions);
  PairProblem problem{check_extent(device.call, positions.coordinates, system)};
  problem.call = device.call;
  problem.positions = positions;
  problem.half = options.half;
  problem.strict = options.strict;
  check_reach(options, problem);
  if (options.newton && !options.half) {
    fail(device.call, "newton keeps a pair once, so it needs half as well");
  }
  check_arrays(device, problem, system, options);
  problem.sizes = problem.reach.types != 0 ? system.types : system.radii;
  if (problem.owned < problem.count) problem.ids = system.ids;
  problem.molecules = system.molecules;
  problem.excluded = system.excluded;
  return problem;
}

}  // namespace plesio::detail::pairs
