#include "grid/list_state.hpp"

#include <algorithm>
#include <iomanip>

#include <plesio/detail/subnormals.hpp>
#include "grid/motion.hpp"
#include "runtime/errors.hpp"
#include "runtime/scratch.hpp"

namespace plesio::detail::pairs {
namespace {

const ListState& require_built(const char* call, const ListState* state) {
  if (state == nullptr || !state->is_built) {
    fail(call, "the list is not built; call build or update first");
  }
  return *state;
}

}  // namespace

bool same_vectors(const CellGeometry& a, const CellGeometry& b) {
  for (int axis = 0; axis < 3; ++axis) {
    for (int c = 0; c < 3; ++c) {
      if (a.lattice.vectors[axis][c] != b.lattice.vectors[axis][c]) return false;
    }
  }
  return true;
}

const char* mismatch(const Extent& then, const Extent& now) {
  if (then.count != now.count) return "the number of particles";
  if (then.owned != now.owned) return "the number of owned particles";
  if (then.first_row != now.first_row || then.end_row != now.end_row) return "the range of rows";
  if (then.dimensions != now.dimensions) return "the number of coordinates";
  if (then.excluded_pairs != now.excluded_pairs) return "the number of excluded pairs";
  if (then.excludes_shifts != now.excludes_shifts) return "the columns of excluded pairs";
  if (then.has_molecules != now.has_molecules) return "the use of molecules";
  if (then.starts != now.starts) return "the offsets of structures";
  if (then.structures() > 1) {
    const bool same =
        std::equal(then.cells.begin(), then.cells.end(), now.cells.begin(), same_vectors);
    return same ? nullptr : "the cells of structures";
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (then.cells[0].is_periodic(axis) != now.cells[0].is_periodic(axis)) {
      return "the cell's periodic axes";
    }
  }
  return nullptr;
}

void allocate_entries(const Device& device, ListState& state, size_t max_bytes, double entries,
                      double pairs, bool is_exact, Rows& rows) {
  const double bytes = entries * static_cast<double>(state.entry_bytes());
  const auto refuse = [&](const auto&... cause) {
    const char* bound = is_exact ? "" : "at least ";
    fail(device.traits().call, "the list is too large: ", std::fixed, std::setprecision(0), bound,
         pairs, " pairs need ", bound, bytes, " bytes, ", cause...,
         "; lower the cutoff, or in C++ use plesio::for_each_pair, which stores no list");
  };
  if (bytes > static_cast<double>(max_bytes)) refuse("but max_bytes is ", max_bytes);
  Scratch memory(device, &state.entries);
  try {
    if (bytes < 0x1p53) {
      // One array, so that no byte of it goes to alignment.
      const auto count = static_cast<int64_t>(entries);
      const int64_t words = state.needs_images ? 2 * count : count;
      rows.indices = memory.carve([&](Carver& carver) { return carver.take<int32_t>(words); });
      rows.images = state.needs_images ? reinterpret_cast<Image*>(rows.indices + count) : nullptr;
      return;
    }
  } catch (const Error&) {
    // Reported below, with the number of pairs.
  }
  refuse("and ", device.traits().memory_space, " is out of memory");
}

const PairOptions& require_options(const char* call, const std::optional<PairOptions>& options) {
  if (!options) fail(call, "the list has no options; assign it one that was made with them");
  return *options;
}

ListSummary summarize(const ListState* state) {
  if (state == nullptr) return {};
  ListSummary summary{
      .builds = state->builds,
      .bytes = state->temporaries.bytes() + state->particles.bytes() + state->entries.bytes()};
  if (!state->is_built) return summary;
  summary.rows = state->rows;
  summary.pairs = state->pairs;
  summary.is_built = true;
  summary.stores_shifts = state->needs_images;
  return summary;
}

ListSummary require_rows(const char* call, const ListState* state, bool padded) {
  if (require_built(call, state).rows.is_padded() != padded) {
    fail(call, padded ? "the rows are compressed; use offsets and indices, or another layout"
                      : "the rows are padded; use padded_indices, or RowLayout::compressed");
  }
  return summarize(state);
}

CurrentList current_list(const char* call, const ListState* maybe_state, const Array& positions,
                         const ParticleSystem& system, const PairOptions& options) {
  const KeepSubnormals mode;
  const ListState& state = require_built(call, maybe_state);
  Extent now = check_extent(call, positions, system);
  now.check_cells(call);
  if (const char* change = mismatch(state.extent, now)) {
    fail(call, change, " changed since the list was built; give the same system, or update it");
  }
  if (allowed_motion(state, now).is_none()) {
    fail(call, "the cell changed by more than the skin allows since the list was built; give the ",
         "same cell, or update the list");
  }
  DeviceTraits device = state.device;
  device.call = call;
  check_arrays(device, now, system, options);
  return {.rows = state.rows,
          .snapshot = state.rules.snapshot,
          .reach = state.rules.reach,
          .lattice = now.cells[0].lattice,
          .surely_nearest = std::min(nearest_image_share * std::ranges::min(now.cells[0].widths),
                                     longest_length(now.precision)),
          .radii = system.radii.data,
          .radius_stride = system.radii.stride[0],
          .dimensions = now.dimensions,
          .strict = state.rules.strict};
}

const ParticleSystem& KeptSystem::system_for(const char* call, const Array& positions) const {
  const ParticleSystem& s = system_;
  const bool is_default = !s.cell.is_periodic() && !s.radii.given() && !s.types.given() &&
                          !s.owned && !s.count && !s.rows && !s.ids.given() &&
                          !s.molecules.given() && !s.excluded.given() &&
                          s.structures.offsets.empty();
  if (!is_default && positions.extent[0] != particles_) {
    fail(call, "there are ", positions.extent[0], " particles, but the list's last system was for ",
         particles_, "; give their system, which is {} for open space");
  }
  return system_;
}

}  // namespace plesio::detail::pairs
