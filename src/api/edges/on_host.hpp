// An edge search that may wait, as a list that the host plans. That has quicker kernels for a large
// structure, copes with any extent, and names the atom or the cell that is at fault.
#pragma once

#include <vector>

#include "api/edges/checks.hpp"
#include "api/pairs/api.hpp"

namespace plesio::detail::pairs {

/// An item is a structure, and there is one more for the last offset.
struct CopyStructures {
  PLESIO_INLINE void operator()(int64_t s) const {
    offsets[s] = structures.offsets.data != nullptr ? structures.offsets[s] : structures.start(s);
    if (s == structures.count) return;
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_periodic = structures.is_periodic(s, axis);
      rows[s].periodic[axis] = is_periodic;
      rows[s].vectors[axis] = is_periodic ? structures.vector(s, axis) : Vector3<double>{};
    }
  }

  struct CellRows {
    Vector3<double> vectors[3];
    bool periodic[3];
  };

  DeviceStructures structures;
  int64_t* offsets;
  CellRows* rows;
};

template <class AnyDevice>
ParticleSystem download_system(const AnyDevice& device, const DeviceStructures& structures,
                               Scratch& scratch) {
  const auto layout = [&](Carver& carver) {
    return CopyStructures{structures, carver.take<int64_t>(structures.count + int64_t{1}),
                          carver.take<CopyStructures::CellRows>(structures.count)};
  };
  const CopyStructures step = scratch.carve(layout);
  device.for_each("plesio::pairs::copy_structures", structures.count + int64_t{1}, step);
  std::vector<std::byte> bytes(measure(layout));
  device.download(bytes.data(), step.offsets, bytes.size());
  Carver carver(bytes.data());
  const CopyStructures copy = layout(carver);

  std::vector<Cell> cells(structures.count);
  for (size_t s = 0; s < cells.size(); ++s) {
    for (int axis = 0; axis < 3; ++axis) {
      const Vector3<double>& v = copy.rows[s].vectors[axis];
      cells[s].vectors[axis] = {v.x, v.y, v.z};
      cells[s].periodic[axis] = copy.rows[s].periodic[axis];
    }
  }
  if (cells.size() == 1 && copy.offsets[0] == 0 && copy.offsets[1] == structures.atoms)
    return {.cell = cells[0]};
  return {.structures = {{copy.offsets, copy.offsets + cells.size() + 1}, std::move(cells)}};
}

/// The values of a batch must have been checked.
template <class AnyDevice>
class ListOfEdges {
 public:
  ListOfEdges(const AnyDevice& device, const EdgeRequest& request, const Array& positions,
              const DeviceStructures& structures, Scratch& scratch)
      : device_(device),
        scratch_(scratch),
        positions_{.coordinates = positions},
        system_(download_system(device, structures, scratch)),
        options_{.cutoff = request.options.cutoff,
                 .half = request.options.half,
                 .strict = request.options.strict} {}

  /// Sorts the atoms for `visit`, and builds no rows. It throws what a list would.
  void search(const std::function<void(const AnySortedParticles&)>& visit) const {
    PairApi<AnyDevice>::search(device_, {positions_, system_, options_, /*needs_bins=*/true},
                               visit);
  }

  void write(const std::function<PairTable(int64_t)>& reserve) const {
    // One block holds all but the entries, as a rule: each allocation may be a call into Python.
    constexpr size_t bytes_per_atom = 128;
    const size_t shared = (size_t{1} << 18) + bytes_per_atom * positions_.coordinates.extent[0];
    Carver block(carve_bytes(shared));
    const Allocator borrow = [&](size_t bytes, const char* /*label*/) {
      const bool fits = bytes + Carver::alignment <= shared - block.bytes();
      void* memory = fits ? block.take<std::byte>(static_cast<int64_t>(bytes)) : carve_bytes(bytes);
      return std::shared_ptr<void>(std::shared_ptr<void>(), memory);
    };
    ListState state{Workspace(borrow), Workspace(borrow), Workspace(borrow)};
    PairApi<AnyDevice>::build(device_, {positions_, system_, options_}, state);
    write_table(device_,
                {state, positions_.coordinates, system_, options_, false, nullptr, reserve});
  }

 private:
  std::byte* carve_bytes(size_t bytes) const {
    return scratch_.carve(
        [&](Carver& carver) { return carver.take<std::byte>(static_cast<int64_t>(bytes)); });
  }

  const AnyDevice& device_;
  Scratch& scratch_;
  PointSet positions_;
  ParticleSystem system_;
  PairOptions options_;
};

}  // namespace plesio::detail::pairs
