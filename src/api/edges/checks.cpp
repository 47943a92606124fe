#include "api/edges/checks.hpp"

#include "runtime/errors.hpp"

namespace plesio::detail::pairs {
namespace {

void check_options(const char* call, const EdgeOptions& options) {
  constexpr int64_t largest_capacity = int64_t{1} << 40;
  constexpr int64_t most_neighbors = 1 << 16;
  if (const auto capacity = options.capacity;
      capacity && (*capacity < 0 || *capacity > largest_capacity)) {
    fail(call, "capacity is ", *capacity, "; it must be from 0 to ", largest_capacity);
  }
  if (const auto most = options.max_neighbors) {
    if (*most < 0 || *most > most_neighbors) {
      fail(call, "max_neighbors is ", *most, "; it must be from 0 to ", most_neighbors);
    }
    if (options.half) {
      fail(call, "an atom's nearest are not mutual, so half would lose some; clear it, or leave ",
           "max_neighbors out");
    }
  }
  if (const auto tolerance = options.tie_tolerance) {
    if (!options.max_neighbors)
      fail(call, "tie_tolerance counts only with max_neighbors; set that");
    if (!(*tolerance >= 0 && is_finite(*tolerance))) {
      fail(call, "tie_tolerance is ", *tolerance, "; it must be finite, and 0 or more");
    }
  }
}

/// The rows of an array that has `rank` axes for each structure; 1 if it serves them all.
int64_t structures_in(const Array& array, int rank) {
  return array.rank > rank ? array.extent[0] : 1;
}

int64_t count_structures(const DeviceTraits& device, const StructureViews& given, int64_t atoms) {
  const char* call = device.call;
  const Array& offsets = given.offsets;
  if (offsets.given()) {
    if (given.batch.given()) fail(call, "give either offsets or batch, not both");
    require_integers(device, offsets, "offsets");
    require_readable(device, offsets, "offsets");
    if (offsets.rank != 1 || offsets.extent[0] == 0) {
      fail(call, "offsets has shape ", shape_of(offsets),
           "; give one more than there are structures");
    }
    return offsets.extent[0] - 1;
  }
  if (!given.batch.given()) return 1;
  require_integers(device, given.batch, "batch");
  require_readable(device, given.batch, "batch");
  if (!has_shape(given.batch, {atoms})) {
    fail(call, "batch has shape ", shape_of(given.batch), "; it needs one value for each of ",
         atoms, " atoms");
  }
  if (given.count) return *given.count;
  if (given.cells.rank != 3 && given.periodic.rank != 2) {
    fail(call, "batch needs the count of structures, or a cell for each");
  }
  return larger(structures_in(given.cells, 2), structures_in(given.periodic, 1));
}

void read_cells(const DeviceTraits& device, const Array& cells, DeviceStructures& structures) {
  const int rank = cells.rank;
  const int64_t axes = rank < 2 ? 0 : cells.extent[rank - 1];
  const int64_t count = structures_in(cells, 2);
  if (axes < 1 || axes > 3 || cells.extent[rank - 2] != axes ||
      (count != 1 && count != structures.count)) {
    fail(device.call, "cells has shape ", shape_of(cells), "; it must be up to 3 x 3 vectors as ",
         "rows, or that for each of ", structures.count, " structures");
  }
  if (!holds_reals(cells)) fail(device.call, "cells must hold float or double");
  require_readable(device, cells, "cells");
  structures.axes = static_cast<int>(axes);
  structures.cells = Reals(cells);
  structures.cells.stride = 1;
  structures.cell_strides[0] = count == 1 ? 0 : cells.stride[0];
  structures.cell_strides[1] = cells.stride[rank - 2];
  structures.cell_strides[2] = cells.stride[rank - 1];
}

void read_flags(const DeviceTraits& device, const Array& flags, DeviceStructures& structures) {
  const int axes = structures.axes;
  if (axes == 0) fail(device.call, "periodic axes need cells");
  if (!has_shape(flags, {axes}) && !has_shape(flags, {1, axes}) &&
      !has_shape(flags, {structures.count, axes})) {
    fail(device.call, "periodic has shape ", shape_of(flags), "; it needs a flag for each of ",
         axes, " vectors, or those for each of ", structures.count, " structures");
  }
  structures.flags_are_bytes = flags.element == Element::flag;
  if (!structures.flags_are_bytes) require_integers(device, flags, "periodic");
  require_readable(device, flags, "periodic");
  structures.flags = Integers(flags);
  structures.flags.stride = 1;
  structures.flag_strides[0] = structures_in(flags, 1) == 1 ? 0 : flags.stride[0];
  structures.flag_strides[1] = flags.stride[flags.rank - 1];
}

}  // namespace

CheckedEdges check_edges(const DeviceTraits& device, const EdgeRequest& request) {
  const char* call = device.call;
  const StructureViews& given = request.structures;
  const Array& positions = request.positions.coordinates;
  check_positions(device, request.positions);
  check_options(call, request.options);
  const int64_t atoms = check_count(call, positions, {});
  const int64_t count = count_structures(device, given, atoms);
  constexpr int64_t most_structures = 1 << 30;
  if (count < (atoms == 0 ? 0 : 1) || count > most_structures) {
    fail(call, "there are ", count, " structures for ", atoms, " atoms; there must be from 1 to ",
         most_structures);
  }
  if (given.count && *given.count != count) {
    fail(call, "the count of structures is ", *given.count, ", but the offsets make ", count);
  }

  DeviceStructures structures{.offsets = Integers(given.offsets),
                              .batch = Integers(given.batch),
                              .periodic_axes = request.periodic_axes,
                              .count = static_cast<int32_t>(count),
                              .atoms = static_cast<int32_t>(atoms)};
  if (given.cells.given()) read_cells(device, given.cells, structures);
  if (given.periodic.given()) read_flags(device, given.periodic, structures);
  const int axes = larger(structures.axes, static_cast<int>(positions.extent[1]));
  if (count == 0) structures = {};  // Kernels need a structure, even an empty one.
  return {structures, check_length(call, positions.element, "cutoff", request.options.cutoff),
          axes};
}

}  // namespace plesio::detail::pairs
