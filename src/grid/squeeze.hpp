// Takes the empty space out of a vast system, so that an escaped atom or a huge box costs neither
// bins nor precision.
//
// Each axis is cut into slabs that are thicker than the reach, and every long run of empty slabs is
// shortened. Particles on one side of such a gap all move alike, along that axis's vector, and so
// does the end of the cell. No pair spans a gap, before or after: each keeps its displacement and
// its shift, and no other comes near.
#pragma once

#include <algorithm>
#include <vector>

#include "grid/grid_plan.hpp"
#include "grid/survey.hpp"

namespace plesio::detail::pairs {

/// Where the particles are in the smaller domain, and the cell vectors that were taken off first.
struct Squeezed {
  Vector3<double>* positions = nullptr;
  Shift* wraps = nullptr;
};

/// One axis of one structure. Its coordinate is a distance at right angles to the other two.
struct Ruler {
  static Ruler along(const CellGeometry& cell, int axis) {
    const Vector3<double>& direction = cell.frame[cell.frame_axis(axis)];
    if (!cell.is_periodic(axis)) return {direction, direction, 0};
    const double width = cell.widths[axis];
    return {cell.lattice.inverse[axis], divided(cell.lattice.vectors[axis], width), width};
  }

  Vector3<double> measure;  // Gives cells, or along an open axis the coordinate.
  Vector3<double> step;     // What a unit of the coordinate adds to a position.
  double width;             // Zero if the axis is open.
};

/// The items are the particles, and then the two ends of each structure's ruler.
struct Slabs {
  struct Reading {
    double coordinate;
    int32_t wraps;
    int structure;
  };

  PLESIO_INLINE Reading read(int64_t item) const {
    if (item >= particles) {
      const auto structure = static_cast<int>((item - particles) / 2);
      return {(item - particles) % 2 == 0 ? 0 : rulers[structure].width, 0, structure};
    }
    const int structure = lower_bound(starts, 1, structures, static_cast<int32_t>(item) + 1) - 1;
    const Ruler& ruler = rulers[structure];
    const double measured = dot(input.position(item), ruler.measure);
    if (ruler.width == 0) return {measured, 0, structure};
    const double wraps = std::floor(measured);
    return {product(measured - wraps, ruler.width), static_cast<int32_t>(wraps), structure};
  }

  /// Where a coordinate's slab starts. It is exact, and never -0.
  PLESIO_INLINE double start_of(double coordinate) const {
    if (std::fabs(coordinate) >= 0x1p53 * thickness) return coordinate;
    return product(std::floor(coordinate / thickness), thickness) + 0.0;
  }

  /// Keys order as their numbers do.
  PLESIO_INLINE static uint64_t key_of(double start) {
    return bit_cast<uint64_t>(start) ^ (start < 0 ? ~uint64_t{0} : sign_bit);
  }

  PLESIO_INLINE static double start_in(uint64_t key) {
    return bit_cast<double>(key ^ (key < sign_bit ? ~uint64_t{0} : sign_bit));
  }

  static constexpr uint64_t sign_bit = uint64_t{1} << 63;

  ParticleInput input;
  const Ruler* rulers;
  const int32_t* starts;
  int structures;
  int32_t particles;
  int32_t items;
  double thickness;  // A power of two.
};

struct KeySlabs {
  PLESIO_INLINE void operator()(int64_t item) const {
    keys[item] = Slabs::key_of(slabs.start_of(slabs.read(item).coordinate));
  }

  Slabs slabs;
  uint64_t* keys;
};

/// The slabs that are kept from each sorted key to the next.
struct MeasureGaps {
  PLESIO_INLINE void operator()(int64_t place) const {
    const int64_t next = smaller<int64_t>(place + 1, slabs.items - 1);
    const double gap = Slabs::start_in(keys[next]) - Slabs::start_in(keys[place]);
    kept[place] = static_cast<int64_t>(smaller(longest_gap, gap / slabs.thickness));
  }

  Slabs slabs;
  const uint64_t* keys;
  double longest_gap;
  int64_t* kept;
};

struct CloseGaps {
  PLESIO_INLINE void operator()(int64_t item) const {
    const Slabs::Reading reading = slabs.read(item);
    const double start = slabs.start_of(reading.coordinate);
    const int64_t slab = kept_before[lower_bound(keys, 0, slabs.items, Slabs::key_of(start))];
    const double moved =
        product(static_cast<double>(slab), slabs.thickness) + (reading.coordinate - start);
    if (item >= slabs.particles) {
      ends[item - slabs.particles] = moved;
      return;
    }
    const Vector3<double> step = times(moved, slabs.rulers[reading.structure].step);
    const int32_t wraps = reading.wraps;
    out.positions[item] = plus(out.positions[item], step);
    out.wraps[item] = plus(out.wraps[item],
                           {axis == 0 ? wraps : 0, axis == 1 ? wraps : 0, axis == 2 ? wraps : 0});
  }

  Slabs slabs;
  const uint64_t* keys;
  const int64_t* kept_before;
  int axis;
  Squeezed out;
  double* ends;
};

template <class AnyDevice>
class Squeezer {
 public:
  /// `spare` must serve two more items than the particles for each structure.
  Squeezer(const AnyDevice& device, const PairProblem& problem, const ParticleInput& input,
           Scratch& scratch, const SortScratch& spare, GridPlanner& planner)
      : device_(device),
        planner_(planner),
        cells_(planner.domain().cells),
        slabs_{.input = input,
               .structures = problem.structures(),
               .particles = problem.count,
               .items = problem.count + 2 * problem.structures(),
               .thickness = std::ldexp(1.0, std::ilogb(planner.reach()) + 2)},
        spare_(spare),
        scales_(3 * cells_.size(), 1.0) {
    int32_t* starts = scratch.carve([&](Carver& carver) {
      out_ = {carver.take<Vector3<double>>(problem.count), carver.take<Shift>(problem.count)};
      keys_ = carver.take<uint64_t>(int64_t{2} * slabs_.items);
      kept_ = carver.take<int64_t>(slabs_.items);
      ends_ = carver.take<double>(int64_t{2} * slabs_.structures);
      slabs_.rulers = rulers_ = carver.take<Ruler>(slabs_.structures);
      return carver.take<int32_t>(slabs_.structures);
    });
    device.upload(starts, problem.starts.data(), cells_.size() * sizeof(int32_t));
    slabs_.starts = starts;
  }

  /// Gives the planner its smaller domain.
  Squeezed run() {
    device_.clear(out_.positions, sizeof(Vector3<double>) * slabs_.particles);
    device_.clear(out_.wraps, sizeof(Shift) * slabs_.particles);
    for (int axis = 2; axis >= 0; --axis) squeeze(axis);

    ParticleInput moved;
    moved.dimensions = 3;
    for (int c = 0; c < 3; ++c) {
      moved.axes[c].data = reinterpret_cast<const double*>(out_.positions) + c;
      moved.axes[c].stride = 3;
      moved.axes[c].wide = true;
    }
    const auto bounds =
        spare_.reduce(device_, "plesio::pairs::bound", slabs_.particles, BoundParticles{moved});
    planner_.shrink_to({scaled_cells(), {bounds.lower, bounds.upper}});
    return out_;
  }

 private:
  void squeeze(int axis) {
    std::vector<Ruler> rulers;
    rulers.reserve(cells_.size());
    for (const CellGeometry& cell : cells_) rulers.push_back(Ruler::along(cell, axis));
    device_.upload(rulers_, rulers.data(), rulers.size() * sizeof(Ruler));

    const int32_t items = slabs_.items;
    device_.for_each("plesio::pairs::key_slabs", items, KeySlabs{slabs_, keys_});
    const uint64_t* keys =
        device_.sort(keys_, keys_ + items, items, first_key_bit(rulers), 64, spare_.memory);
    device_.for_each("plesio::pairs::measure_gaps", items,
                     MeasureGaps{slabs_, keys, longest_gap(axis), kept_});
    device_.scan(kept_, items, spare_.memory);
    device_.for_each("plesio::pairs::close_gaps", items,
                     CloseGaps{slabs_, keys, kept_, axis, out_, ends_});

    std::vector<double> ends(2 * cells_.size());
    device_.download(ends.data(), ends_, ends.size() * sizeof(double));
    for (size_t s = 0; s < cells_.size(); ++s) {
      if (rulers[s].width == 0) continue;
      scales_[3 * s + axis] = (ends[2 * s + 1] - ends[2 * s]) / rulers[s].width;
    }
  }

  /// The start of a slab is a whole multiple of the thickness, so its last bits are all alike.
  int first_key_bit(const std::vector<Ruler>& rulers) const {
    const Vector3<double> magnitude = planner_.domain().bounds.magnitude();
    double farthest = magnitude.x + magnitude.y + magnitude.z;
    for (const Ruler& ruler : rulers) farthest = std::max(farthest, ruler.width);
    const double slabs = std::min(farthest / slabs_.thickness + 2, 0x1p52);
    return std::max(51 - std::ilogb(slabs), 0);
  }

  /// In slabs. A period stays within a few times the tilts along it, or Images would overflow.
  double longest_gap(int axis) const {
    double tilt = 0;
    for (size_t s = 0; s < cells_.size(); ++s) {
      const CellGeometry& cell = cells_[s];
      const int k = cell.frame_axis(axis);
      for (int later = k + 1; later < cell.periodic_axes; ++later) {
        tilt =
            std::max(tilt, std::abs(cell.triangle[later][k]) * scales_[3 * s + cell.axes[later]]);
      }
    }
    return std::clamp(std::ceil(tilt / 4 / slabs_.thickness), 2.0, 0x1p30);
  }

  std::vector<CellGeometry> scaled_cells() const {
    std::vector<CellGeometry> scaled(cells_.size());
    for (size_t s = 0; s < cells_.size(); ++s) {
      for (int axis = 0; axis < 3; ++axis) {
        if (!cells_[s].is_periodic(axis)) continue;
        scaled[s].add_periodic(axis, times(scales_[3 * s + axis], cells_[s].lattice.vectors[axis]),
                               0);
      }
      scaled[s].finish();
    }
    return scaled;
  }

  const AnyDevice& device_;
  GridPlanner& planner_;
  const std::vector<CellGeometry>& cells_;
  Slabs slabs_;
  SortScratch spare_;
  std::vector<double> scales_;  // [structure][axis]
  Squeezed out_;
  uint64_t* keys_ = nullptr;
  int64_t* kept_ = nullptr;
  double* ends_ = nullptr;
  Ruler* rulers_ = nullptr;
};

}  // namespace plesio::detail::pairs
