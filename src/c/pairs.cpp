// Neighbor lists.
#include "api/pairs/api.hpp"
#include "api/pairs/table.hpp"
#include "c/call.hpp"

using namespace plesio;
using namespace plesio::c;
using namespace plesio::detail::pairs;

struct plesio_neighbor_list : Handle {
  using Handle::Handle;

  PairOptions options;
  ListState state;
  Workspace table;
  Workspace renumbered_memory;
  plesio_rows renumbered = {};  // The rows of an earlier or the latest build, counting from 1.
};

namespace {

PairOptions options_of(const char* call, const plesio_pair_options& given, int flags) {
  static_assert(static_cast<int>(Radii::own) == PLESIO_RADII_OWN);
  if (given.radii < 0 || given.radii > PLESIO_RADII_OWN)
    fail(call, "radii is ", given.radii, "; it must be 0, or PLESIO_RADII_SUM, _LARGER or _OWN");
  const int64_t types = given.type_count;
  if (types < 0 || (types == 0) != (given.type_cutoffs == nullptr))
    fail(call, "type_count is ", types, "; give a positive one with type_cutoffs, or neither");
  // A build would refuse more, but after this copy.
  if (types > most_types) fail(call, "type_count is ", types, "; it may be at most ", most_types);
  PairOptions options{.cutoff = given.cutoff,
                      .radii = static_cast<Radii>(given.radii),
                      .skin = given.skin,
                      .relative_skin = given.relative_skin,
                      .half = has(flags, PLESIO_HALF),
                      .strict = has(flags, PLESIO_STRICT),
                      .newton = has(flags, PLESIO_NEWTON),
                      .sort_rows = has(flags, PLESIO_SORT_ROWS)};
  for (int64_t type = 0; type < types; ++type) {
    const double* row = given.type_cutoffs + type * types;
    options.type_cutoffs.emplace_back(row, row + types);
  }
  return options;
}

struct Particles {
  Particles(Call& call, const plesio_particles& given, const PairOptions& options)
      : precision(precision_of(call.name(), &given.positions, "positions")),
        positions(call.points(&given.positions, "positions", precision)) {
    const int64_t count = given.positions.count;
    if (given.ghosts < 0 || given.ghosts > count)
      fail(call.name(), "ghosts is ", given.ghosts, "; it must be from 0 to all ", count,
           " particles");
    system.cell = cell_of(given.cell);
    system.owned = count - given.ghosts;
    // Without particles, an array that the options need may be null.
    const auto each = [&](const auto* values, const char* name, bool is_needed) {
      return is_needed ? call.required(values, name, {count})
                       : call.optional(values, name, {count});
    };
    in_precision(precision, [&]<class Scalar>(Scalar) {
      system.radii = HeldArray(
          each(static_cast<const Scalar*>(given.radii), "radii", options.radii != Radii::none));
    });
    system.ids = HeldArray(each(given.ids, "ids", options.newton));
    system.types =
        HeldArray(call.from_zero(each(given.types, "types", !options.type_cutoffs.empty())));
    system.molecules = HeldArray(call.from_zero(each(given.molecules, "molecules", false)));
    if (given.excluded_count != 0) {
      system.excluded = HeldArray(
          call.from_zero(call.required(given.excluded, "excluded", {given.excluded_count, 2})));
    }
  }

  int precision;
  PointSet positions;
  ParticleSystem system;
};

/// Returns whether it built.
template <class AnyDevice>
bool update(const AnyDevice& device, plesio_neighbor_list& list, const Particles& particles) {
  const PairRequest request{particles.positions, particles.system, list.options};
  if (!PairApi<AnyDevice>::needs_rebuild(device, request, &list.state)) return false;
  PairApi<AnyDevice>::build(device, request, list.state);
  return true;
}

plesio_rows rows_of(const ListState& state) {
  return {state.rows.count, state.pairs, state.rows.offsets, state.rows.indices, state.builds};
}

/// The list itself goes on counting from 0, so this is a copy.
plesio_rows renumbered(const Call& call, plesio_rows rows, Workspace& memory) {
  const Device& device = call.device();
  const auto [offsets, indices] = Scratch(device, &memory).carve([&](Carver& carver) {
    return std::pair{carver.take<int64_t>(rows.rows + 1), carver.take<int32_t>(rows.count + 1)};
  });
  device.copy(offsets, rows.offsets, (rows.rows + 1) * sizeof(int64_t));
  device.copy(indices, rows.indices, rows.count * sizeof(int32_t));
  call.renumber(offsets, rows.rows + 1);
  call.renumber(indices, rows.count);
  rows.offsets = offsets;
  rows.indices = indices;
  return rows;
}

PairTable reserve_table(const Device& device, Workspace& memory, int64_t pairs,
                        const plesio_points& positions) {
  const int64_t room = larger<int64_t>(pairs, 1);  // Fortran cannot point at null.
  const int axes = positions.dimensions;
  return Scratch(device, &memory).carve([&](Carver& carver) {
    return PairTable{carver.take<int64_t>(room),
                     carver.take<int64_t>(room),
                     carver.take<int64_t>(room * axes),
                     carver.take<std::byte>(room * axes * positions.precision),
                     carver.take<std::byte>(room * positions.precision),
                     axes};
  });
}

}  // namespace

plesio_status plesio_neighbor_list_create(const plesio_pair_options* options, int flags,
                                          plesio_neighbor_list** list) {
  constexpr const char* call = "plesio_neighbor_list_create";
  constexpr int allowed =
      place_flags | PLESIO_HALF | PLESIO_STRICT | PLESIO_NEWTON | PLESIO_SORT_ROWS;
  return create(call, flags, allowed, list, [&](plesio_neighbor_list& made) {
    made.options = options_of(call, *require_given(call, options, "options"), flags);
  });
}

void plesio_neighbor_list_destroy(plesio_neighbor_list* list) {
  destroy(list);
}

plesio_status plesio_neighbor_rows(plesio_neighbor_list* list, const plesio_particles* particles,
                                   plesio_rows* rows) {
  return run(__func__, list, [&](Call& call, const auto& device) {
    *require_given(call.name(), rows, "rows") = {};
    update(device, *list,
           {call, *require_given(call.name(), particles, "particles"), list->options});
    const bool is_from_zero = list->first_index() == 0;
    if (!is_from_zero && list->renumbered.builds != list->state.builds)
      list->renumbered = renumbered(call, rows_of(list->state), list->renumbered_memory);
    *rows = is_from_zero ? rows_of(list->state) : list->renumbered;
  });
}

plesio_status plesio_neighbor_pairs(plesio_neighbor_list* list, const plesio_particles* particles,
                                    plesio_pairs* pairs) {
  return run(__func__, list, [&](Call& call, const auto& device) {
    *require_given(call.name(), pairs, "pairs") = {};
    const PairOptions& options = list->options;
    const Particles now(call, *require_given(call.name(), particles, "particles"), options);
    const bool is_exact =
        update(device, *list, now) && options.skin == 0 && options.relative_skin == 0;
    PairTable table{};
    int64_t count = 0;
    const auto reserve = [&](int64_t found) {
      count = found;
      return table = reserve_table(device, list->table, found, particles->positions);
    };
    write_table(device, {list->state, now.positions.coordinates, now.system, options, !is_exact,
                         &list->state.temporaries, reserve});
    call.renumber(table.i, count);
    call.renumber(table.j, count);
    *pairs = {count, table.i, table.j, table.shifts, table.displacements, table.squared_distances};
  });
}
