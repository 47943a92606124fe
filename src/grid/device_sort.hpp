// Sorts a batch into the grids that device_plan.hpp makes, without waiting.
#pragma once

#include "grid/device_plan.hpp"
#include "grid/sort_particles.hpp"

namespace plesio::detail::pairs {

/// The plan, with what kernels read of the host's choices. That spares a copy to the device.
template <LaneModel Lanes, class Real, class Atomics>
struct WriteTables {
  struct Storage {};

  /// A plan takes all the registers that it can get.
  static constexpr Occupancy occupancy{.resident_warps = 1, .loops = false};

  PLESIO_INLINE int64_t items() const { return divide_up(plan.structures.count, busy_lanes); }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& /*storage*/, std::byte* /*memory*/,
                                int64_t item) const {
    lanes.each([&](int lane) {
      const int64_t s = item * busy_lanes + lane;
      if (lane >= busy_lanes || s >= plan.structures.count) return;
      plan(s);
      if (s != 0) return;
      *stored_rules = rules;
      *level = {.y_bits = split_bits, .z_bits = split_bits};
    });
  }

  PlanStructures<Real, Atomics> plan;
  PairRules rules;
  PairRules* stored_rules;
  Level* level;
  int split_bits;
  /// Each lane writes far from the next, so few plans are best spread over many warps.
  int busy_lanes = 1;
};

/// The steps after the plan. As a kernel, one set of lanes runs them all: a tiny system takes less
/// time than their launches.
template <LaneModel Lanes, class Real>
struct SortSteps {
  struct Storage {};

  static constexpr Occupancy occupancy{.loops = false};

  PLESIO_INLINE int64_t items() const { return 1; }

  PLESIO_INLINE void operator()(const Lanes& lanes, Storage& /*storage*/, std::byte* /*memory*/,
                                int64_t /*item*/) const {
    const int32_t count = gather.count;
    const uint64_t* unsorted = take_snapshot.items;
    for_range(lanes, count, take_snapshot);
    for_range(lanes, count, [&](int32_t i) {
      int32_t place = 0;  // Keys ascend with the structure.
      for (int32_t k = 0; k < count; ++k) place += unsorted[k] < unsorted[i] ? 1 : 0;
      gather.items[place] = unsorted[i];
    });
    for_range(lanes, count + Sites<Real>::padding, gather);
    for_range(lanes, entries, fill_directories);
  }

  TakeSnapshot<Real> take_snapshot;
  GatherSites<Real> gather;
  FillDirectories<Real> fill_directories;
  int64_t entries;
};

template <class Real, class AnyDevice>
class DeviceSort {
 public:
  /// Of `rules`, the reach, `half` and `strict` count. Each row gets 4^`split_bits` tasks.
  DeviceSort(Carver& carver, const DeviceStructures& structures, const PairRules& rules,
             int split_bits)
      : tables_{.plan = {.structures = structures,
                         .shares = {structures.count, index_bits(structures.atoms)},
                         .cutoff = rules.reach.cutoff,
                         .starts = carver.take<int32_t>(structures.count),
                         .lattices = carver.take<Lattice<double>>(structures.count),
                         .bases = carver.take<Basis>(structures.count),
                         .frames = carver.take<Frame>(structures.count),
                         .grids = carver.take<Grid<Real>>(structures.count),
                         .first_reaches = carver.take<double>(structures.count)},
                .rules = rules,
                .stored_rules = carver.take<PairRules>(1),
                .level = carver.take<Level>(1),
                .split_bits = split_bits},
        count_(structures.atoms),
        entries_(KeyShares::first_entry(structures.count, count_)),
        sites_(carve_sites<Real>(carver, count_, false, AnyDevice::is_host)),
        places_(carver.take<int32_t>(entries_)),
        items_(carver.take<uint64_t>(count_)),
        other_(carver.take<uint64_t>(count_)) {
    PairRules& all = tables_.rules;
    all.snapshot = Snapshot{.positions = carver.take<Vector3<double>>(count_),
                            .wraps = carver.take<Shift>(structures.axes != 0 ? count_ : 0),
                            .lattices = tables_.plan.lattices,
                            .bases = tables_.plan.bases,
                            .starts = tables_.plan.starts,
                            .structures = structures.count};
    all.owned = all.end_row = count_;
    all.is_double = std::is_same_v<Real, double>;
  }

  SortedParticles<Real> run(const AnyDevice& device, const ParticleInput& input,
                            const SortScratch& spare, const PlanLimits& limits,
                            PlanReport* report) {
    auto& plan = tables_.plan;
    const DeviceStructures& structures = plan.structures;
    plan.survey = spare.start_reduce(device, "plesio::pairs::bound", structures.entries(),
                                     SurveyStructures{{{input}, structures}, report});
    plan.dimensions = input.dimensions;
    plan.limits = limits;
    plan.report = report;
    tables_.busy_lanes = clamp(structures.count / (4 * device.traits().processors), 1, lane_count);
    launch_lanes(device, "plesio::pairs::plan", tables_, Workers{tables_.items()});

    const Snapshot& snapshot = tables_.rules.snapshot;
    const Locator<Real> locate{snapshot, {}, plan.frames, plan.grids, index_bits(count_), false};
    SortSteps<typename AnyDevice::Lanes, Real> steps{
        {locate, input, items_},
        {locate, sites_, other_, count_},
        {snapshot, plan.grids, {places_, other_}, count_},
        entries_};
    if (entries_ <= tuning::most_entries_in_one_launch) {
      launch_lanes(device, "plesio::pairs::sort_tiny", steps, Workers{1});
    } else {
      device.for_each("plesio::pairs::take_snapshot", count_, steps.take_snapshot);
      steps.fill_directories.directory.keys = steps.gather.items = sort(device, spare);
      device.for_each("plesio::pairs::gather_sites", int64_t{count_} + Sites<Real>::padding,
                      steps.gather);
      device.for_each("plesio::pairs::fill_directory", entries_, steps.fill_directories);
    }
    return {.sites = sites_,
            .directory = steps.fill_directories.directory,
            .grids = plan.grids,
            .levels = tables_.level,
            .tasks = int64_t{count_} << 2 * tables_.split_bits,
            .cutoff = static_cast<Real>(plan.cutoff),
            .level_count = 1,
            .splits_rows = tables_.split_bits != 0,
            .rules = tables_.rules,
            .stored_rules = tables_.stored_rules};
  }

  /// By structure.
  const double* first_reaches() const { return tables_.plan.first_reaches; }

 private:
  uint64_t* sort(const AnyDevice& device, const SortScratch& spare) const {
    const Snapshot& snapshot = tables_.rules.snapshot;
    if (!AnyDevice::is_host && count_ <= tuning::most_ranked_in_all &&
        count_ <= int64_t{tuning::most_ranked} * larger(snapshot.structures, 4)) {
      return rank_sort(device, snapshot, items_, other_, count_);
    }
    const int low = index_bits(count_);
    const int bits = tables_.plan.shares.key_bits() + bit_width(snapshot.structures - 1);
    return device.sort(items_, other_, count_, low, low + bits, spare.memory);
  }

  WriteTables<typename AnyDevice::Lanes, Real, typename AnyDevice::Atomics> tables_;
  int32_t count_;
  int64_t entries_;
  Sites<Real> sites_;
  int32_t* places_;
  uint64_t* items_;
  uint64_t* other_;
};

}  // namespace plesio::detail::pairs
