// NeighborList.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "api/pairs/api.hpp"
#include "api/pairs/table.hpp"
#include "python/call.hpp"

namespace plesio::python {
namespace {

using namespace pairs;

/// The positions and a ParticleSystem, with all that they refer to.
struct Particles {
  /// `offsets` is empty for a single structure.
  Particles(const Borrowed& positions, std::vector<Cell> cells, std::vector<int64_t> offsets,
            const Borrowed& radii, const Borrowed& types, int64_t owned,
            const std::optional<std::pair<int64_t, int64_t>>& rows, const Borrowed& excluded,
            const Borrowed& molecules)
      : positions(positions),
        borrowed{radii, types, excluded, molecules},
        system{.radii = HeldArray(radii),
               .types = HeldArray(types),
               .owned = owned,
               .excluded = HeldArray(excluded),
               .molecules = HeldArray(molecules)} {
    if (rows) system.rows = {rows->first, rows->second};
    if (offsets.empty()) {
      system.cell = cells.at(0);
    } else {
      system.structures = {std::move(offsets), std::move(cells)};
    }
  }

  Borrowed positions;
  Borrowed borrowed[4];
  ParticleSystem system;
};

struct List {
  template <class On>
  bool needs_rebuild(const On& on, const Particles& particles) {
    return PairApi<DeviceOf<On>>::needs_rebuild(
        on.device, {{.coordinates = particles.positions}, particles.system, options}, &state);
  }

  /// Returns whether it built.
  template <class On>
  bool update(const On& on, const Particles& particles, bool always) {
    if (!always && !needs_rebuild(on, particles)) return false;
    PairApi<DeviceOf<On>>::build(
        on.device, {{.coordinates = particles.positions}, particles.system, options}, state);
    return true;
  }

  PairOptions options;
  ListState state;
};

using SharedList = Shared<List>;

void construct(SharedList* list, double cutoff, Radii radii,
               const std::vector<std::vector<double>>& type_cutoffs, double skin,
               double relative_skin, bool half, bool strict, bool sort_rows) {
  new (list) SharedList(List{.options = {.cutoff = cutoff,
                                         .radii = radii,
                                         .type_cutoffs = type_cutoffs,
                                         .skin = skin,
                                         .relative_skin = relative_skin,
                                         .half = half,
                                         .strict = strict,
                                         .sort_rows = sort_rows}});
}

bool needs_rebuild(SharedList& self, const Place& place, const Particles& particles) {
  bool is_stale = true;
  self.change(place, "plesio.NeighborList.needs_rebuild",
              [&](const auto& on, List& list) { is_stale = list.needs_rebuild(on, particles); });
  return is_stale;
}

bool update(SharedList& self, const Place& place, const Particles& particles, bool always) {
  bool built = false;
  self.change(place, always ? "plesio.NeighborList.build" : "plesio.NeighborList.update",
              [&](const auto& on, List& list) { built = list.update(on, particles, always); });
  return built;
}

void list_pairs(SharedList& self, const Place& place, const char* call, const Particles& particles,
                int axes, const nb::callable& reserve) {
  const auto reserve_table = [&](int64_t count) {
    const std::vector<void*> arrays = reserve_arrays(reserve, count);
    return PairTable{static_cast<int64_t*>(arrays.at(0)),
                     static_cast<int64_t*>(arrays.at(1)),
                     static_cast<int64_t*>(arrays.at(2)),
                     arrays.at(3),
                     arrays.at(4),
                     axes};
  };
  self.change(place, call, [&](const auto& on, List& list) {
    const bool has_skin = list.options.skin != 0 || list.options.relative_skin != 0;
    list.update(on, particles, !has_skin);
    write_table(on.device, {list.state, particles.positions, particles.system, list.options,
                            has_skin, &list.state.temporaries, reserve_table});
  });
}

}  // namespace

void define_pairs(nb::module_& module) {
  nb::enum_<Radii>(module, "Radii")
      .value("none", Radii::none)
      .value("sum", Radii::sum)
      .value("larger", Radii::larger)
      .value("own", Radii::own);
  using ArrayRef = const Borrowed&;
  nb::class_<Particles>(module, "Particles")
      .def(nb::init<ArrayRef, std::vector<Cell>, std::vector<int64_t>, ArrayRef, ArrayRef, int64_t,
                    const std::optional<std::pair<int64_t, int64_t>>&, ArrayRef, ArrayRef>());

  nb::class_<SharedList> list(module, "NeighborList");
  list.def("__init__", construct)
      .def("needs_rebuild", needs_rebuild)
      .def("update", update)
      .def("pairs", list_pairs);
  define_property(list, "builds", [](const List& self) { return summarize(&self.state).builds; });
  define_property(list, "bytes", [](const List& self) { return summarize(&self.state).bytes; });
}

}  // namespace plesio::python
