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

double check_length(const PairProblem& problem, const std::string& name, double length) {
  if (!(length >= 0 && is_finite(length))) {
    fail(problem.call, name, " is ", length, "; it must be finite, and 0 or more");
  }
  require_in_range(problem.call, problem.precision, name, length);
  return problem.is_double() ? length : static_cast<float>(length);
}

/// A table is checked on every call, so an entry is named only if it is refused.
double check_type_cutoff(const PairProblem& problem, size_t a, size_t b, double cutoff) {
  const bool is_fine = cutoff == 0 || (cutoff >= shortest_length(problem.precision) &&
                                       cutoff <= longest_length(problem.precision));
  return check_length(
      problem, is_fine ? "" : "type_cutoffs[" + std::to_string(a) + "][" + std::to_string(b) + "]",
      cutoff);
}

void check_type_cutoffs(const std::vector<std::vector<double>>& table, PairProblem& problem) {
  constexpr size_t most_types = 1 << 15;
  if (table.size() > most_types) {
    fail(problem.call, "type_cutoffs has ", table.size(), " types; at most ", most_types, " fit");
  }
  problem.types = static_cast<int>(table.size());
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

void check_per_particle(const DeviceTraits& device, const Extent& extent, const Array& array,
                        const char* name) {
  if (!array.given()) fail(device.call, "the options need ", name, ", but the system has none");
  if (!has_shape(array, {extent.count})) {
    fail(device.call, name, " has shape ", shape_of(array), "; it needs one value for each of ",
         extent.count, " particles");
  }
  require_readable(device, array, name);
}

void check_labels(const DeviceTraits& device, const Extent& extent, const Array& array,
                  const char* name) {
  check_per_particle(device, extent, array, name);
  require_integers(device, array, name);
}

void check_radii(const DeviceTraits& device, const Extent& extent, const Array& radii) {
  check_per_particle(device, extent, radii, "radii");
  if (radii.element != extent.precision) {
    fail(device.call, "radii must hold ", name_of(extent.precision), ", as the positions do");
  }
}

void refuse_unused(const char* call, const Array& array, const char* name, const char* option) {
  if (!array.given()) return;
  fail(call, "the system has ", name, ", which count only with the option ", option,
       "; set that, or leave the ", name, " out");
}

void check_reach(const PairOptions& options, PairProblem& problem) {
  problem.cutoff = check_length(problem, "cutoff", options.cutoff);
  // A skin changes no pair, so one that is too thin to square can do without an error.
  const bool is_slight = options.skin > 0 && options.skin < shortest_length(problem.precision);
  problem.skin = is_slight ? 0 : check_length(problem, "skin", options.skin);
  problem.radii = options.radii;
  check_type_cutoffs(options.type_cutoffs, problem);
  if (int{options.cutoff != 0} + int{options.radii != Radii::none} + int{problem.types != 0} > 1) {
    fail(problem.call, "give only one of the options cutoff, radii and type_cutoffs");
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
  count = owned;
  for (int32_t& start : starts) start = std::min(start, owned);
}

double longest_length(Element precision) {
  return precision == Element::float32 ? 1e18 : 1e140;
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

double roundoff(Element precision) {
  return precision == Element::float32 ? 0x1p-24 : 0x1p-53;
}

Extent check_extent(const char* call, const Array& positions, const ParticleSystem& system) {
  if (positions.rank != 2 || positions.extent[1] < 1 || positions.extent[1] > 3) {
    fail(call, "positions have shape ", shape_of(positions),
         "; they must be [particle][coordinate], with 1 to 3 coordinates");
  }
  const int64_t count = positions.extent[0];
  if (count < 0 || count > max_rows) {
    fail(call, "there are ", count, " particles; there may be from 0 to ", max_rows);
  }
  const int64_t owned = system.owned.value_or(count);
  if (owned < 0 || owned > count) {
    fail(call, "owned is ", owned, "; it must be from 0 to the number of particles, ", count);
  }
  const Array& excluded = system.excluded;
  if (excluded.given() &&
      (excluded.rank != 2 || excluded.extent[1] != 2 || excluded.extent[0] > max_rows / 2)) {
    fail(call, "excluded has shape ", shape_of(excluded), "; it must be [pair][2], with at most ",
         max_rows / 2, " pairs");
  }
  Extent extent{.count = static_cast<int32_t>(count),
                .owned = static_cast<int32_t>(owned),
                .excluded_pairs = static_cast<int32_t>(excluded.extent[0]),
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
  if (options.radii == Radii::none) {
    refuse_unused(device.call, system.radii, "radii", "radii in place of a cutoff");
  } else {
    check_radii(device, extent, system.radii);
  }
  if (options.type_cutoffs.empty()) {
    refuse_unused(device.call, system.types, "types", "type_cutoffs in place of a cutoff");
  } else {
    check_labels(device, extent, system.types, "types");
  }
  if (!options.newton) {
    refuse_unused(device.call, system.ids, "ids", "newton");
  } else if (system.ids.given() || extent.owned < extent.count) {
    check_labels(device, extent, system.ids, "ids");
  }
  if (system.excluded.given()) {
    require_integers(device, system.excluded, "excluded");
    require_readable(device, system.excluded, "excluded");
  }
}

PairProblem check_problem(const DeviceTraits& device, const PointSet& positions,
                          const ParticleSystem& system, const PairOptions& options) {
  if (positions.lengths.given() || positions.offsets.given()) {
    fail(device.call, "positions are a batch of clouds; give plain positions, and the batch as ",
         "ParticleSystem::structures");
  }
  PairProblem problem{check_extent(device.call, positions.coordinates, system)};
  problem.call = device.call;
  problem.positions = positions;
  problem.half = options.half;
  problem.strict = options.strict;
  if (positions.packer.pack == nullptr) {
    require_readable(device, positions.coordinates, "positions");
  }
  check_reach(options, problem);
  if (options.newton && !options.half) {
    fail(device.call, "newton keeps a pair once, so it needs half as well");
  }
  check_arrays(device, problem, system, options);
  problem.sizes = problem.types != 0 ? system.types : system.radii;
  if (problem.owned < problem.count) problem.ids = system.ids;
  problem.excluded = system.excluded;
  return problem;
}

}  // namespace plesio::detail::pairs
