// Defines search_edges. A file that instantiates it must include its back end's rows and lanes.
#pragma once

#include "api/edges/crowds.hpp"
#include "api/edges/finish.hpp"
#include "api/edges/on_host.hpp"
#include "api/pairs/write_pairs.hpp"
#include "grid/device_sort.hpp"
#include "grid/nearest_rows.hpp"
#include "grid/split_rows.hpp"

namespace plesio::detail::pairs {

/// Filled rows, as `write_pairs` reads them. After a fault they are all empty.
template <class Scalar>
struct FoundRows {
  struct Row {
    PLESIO_INLINE int32_t size() const { return count; }
    PLESIO_INLINE Pair<Scalar> pair(int32_t k) const {
      return snapshot.pair<Scalar>(structure, i, indices[k], images[k]);
    }

    const Snapshot& snapshot;
    const int32_t* indices;
    const Image* images;
    int structure;
    int32_t i;
    int32_t count;
  };

  PLESIO_INLINE Row row(int32_t i) const {
    const int64_t start = rows.offsets[i];
    return {snapshot,
            rows.indices + start,
            rows.images + start,
            snapshot.structure_of(i),
            i,
            totals->faults(capacity) == 0 ? rows.counts[i] : 0};
  }

  Snapshot snapshot;
  Rows rows;
  const EdgeTotals* totals;
  int64_t capacity;
};

template <class Scalar, class AnyDevice>
class EdgeSearch {
  using Atomics = typename AnyDevice::Atomics;

 public:
  EdgeSearch(const AnyDevice& device, const EdgeRequest& request, const CheckedEdges& checked,
             const ReserveEdges& reserve)
      : device_(device),
        request_(request),
        options_(request.options),
        checked_(checked),
        reserve_(reserve),
        atoms_(checked.structures.atoms),
        scratch_(device, options_.workspace),
        positions_(read_positions(request.positions, scratch_)) {}

  void run() {
    const bool may_use_list = !options_.capacity && !options_.max_neighbors;
    const DeviceStructures& structures = checked_.structures;
    if (may_use_list && atoms_ >= tuning::fewest_planned_on_host && structures.count == 1 &&
        structures.batch.data == nullptr) {
      return run_as_list();
    }
    const bool waits = AnyDevice::is_host || !options_.capacity || scratch_.may_wait();
    if (!waits && request_.reporting == Reporting::next_call) {
      report_.marks.letter = scratch_.mailbox().letter();
    }
    report_.asserts = !waits && request_.reporting == Reporting::assertion;

    count();
    int64_t capacity = options_.capacity.value_or(0);
    if (waits) {
      const EdgeTotals totals = device_.read(totals_);
      require_no_fault(totals);
      if (!options_.capacity && totals.report.is_cramped != 0) {
        return may_use_list ? run_as_list() : run_nearest_by_host_plan();
      }
      capacity = options_.capacity.value_or(totals.edges);
    }
    fill(capacity);
  }

 private:
  void count() {
    const bool splits = options_.capacity && !options_.max_neighbors && atoms_ != 0 &&
                        atoms_ <= tuning::most_split_for_latency;
    const int split_bits = splits ? 2 : 0;
    const int64_t tasks = int64_t{atoms_} << 2 * split_bits;
    const size_t spare_bytes =
        device_.spare_bytes(larger(tasks + 1, checked_.structures.entries()));
    const PairRules rules{
        .reach = {.cutoff = checked_.cutoff}, .half = options_.half, .strict = options_.strict};
    auto sort = scratch_.carve([&](Carver& carver) {
      spare_ = {carver, spare_bytes};
      job_.rows.count = atoms_;
      job_.rows.counts = carver.take<int32_t>(atoms_);
      job_.rows.offsets =
          carver.take<int64_t>(atoms_ + int64_t{sizeof(EdgeTotals) / sizeof(int64_t)});
      job_.parts = carver.take<int64_t>(splits ? tasks + 1 : 0);
      job_.last_part = tasks - 1;
      if (options_.max_neighbors) {
        carve_heaps(carver);
      } else if (AnyDevice::is_host) {
        job_.recording = carve_recording(carver, tasks, options_.capacity.value_or(0), true);
      }
      return DeviceSort<Scalar, AnyDevice>(carver, checked_.structures, rules, split_bits);
    });
    totals_ = reinterpret_cast<EdgeTotals*>(job_.rows.offsets + atoms_);
    if (atoms_ == 0) device_.clear(&totals_->edges, sizeof(int64_t));
    const double nearest = options_.max_neighbors ? nearest_.most : infinity<double>;
    const SortedParticles<Scalar> sorted =
        sort.run(device_, ParticleInput(positions_), spare_,
                 {most_pairs(), !options_.capacity, nearest}, &totals_->report);
    sorted_ = sorted;

    if (options_.max_neighbors) {
      nearest_.first_reaches = sort.first_reaches();
      run_nearest(false);
    } else if (splits) {
      count_split_rows(device_, sorted, job_, spare_.memory);
    } else {
      count_rows(device_, sorted_, job_);
    }
    device_.scan(job_.rows.offsets, atoms_ + int64_t{1}, spare_.memory);
  }

  double most_pairs() const {
    if (options_.max_neighbors) return infinity<double>;
    return larger(tuning::most_counted_in_vain,
                  2.0 * static_cast<double>(options_.capacity.value_or(0)));
  }

  void fill(int64_t capacity) {
    job_.capacity = capacity;
    scratch_.carve([&](Carver& carver) {
      job_.rows.indices = carver.take<int32_t>(capacity);
      job_.rows.images = carver.take<Image>(capacity);
    });
    // The device is at work while the caller makes room.
    if (capacity != 0)
      options_.max_neighbors ? run_nearest(true) : fill_rows(device_, sorted_, job_);
    const EdgeArrays out = reserve_(capacity, checked_.axes);
    const Snapshot snapshot =
        std::visit([](const auto& sorted) { return sorted.rules.snapshot; }, sorted_);
    write_pairs<Scalar>(device_, FoundRows<Scalar>{snapshot, job_.rows, totals_, capacity}, atoms_,
                        job_.rows.offsets, out.table);
    finish(out, capacity, options_.capacity ? totals_ : nullptr);
  }

  void finish(const EdgeArrays& out, int64_t capacity, const EdgeTotals* totals) {
    if (totals == nullptr && out.mask == nullptr && out.count == nullptr) return;
    report_.marks.status = out.status;
    const auto padding = static_cast<Scalar>(checked_.cutoff == 0 ? 1 : 2 * checked_.cutoff);
    device_.for_each("plesio::pairs::finish_edges", capacity + 1,
                     FinishEdges<Scalar, Atomics>{totals, capacity, out, padding, report_});
  }

  void carve_heaps(Carver& carver) {
    constexpr int64_t most_entries = 1 << 23;
    nearest_.most = static_cast<int32_t>(options_.max_neighbors.value_or(0));
    nearest_.tolerance = options_.tie_tolerance.value_or(-1);
    const int64_t workers = AnyDevice::is_host ? int64_t{16} * device_.traits().processors : atoms_;
    nearest_.share = divide_up(larger(atoms_, 1),
                               clamp<int64_t>(workers, 1, most_entries / larger(nearest_.most, 1)));
    nearest_.heaps = carver.take<RankedPair>(divide_up(atoms_, nearest_.share) * nearest_.most);
    nearest_.lasts = carver.take<RankedPair>(atoms_);
    if (atoms_ >= Crowds::fewest_atoms) crowds_ = {carver, atoms_};
  }

  void run_nearest(bool fills) {
    std::visit([&](const auto& sorted) { run_nearest(sorted, fills); }, sorted_);
  }

  template <class Real>
  void run_nearest(const SortedParticles<Real>& sorted, bool fills) {
    using Plain = RowByWalk<Real, AnyDevice::is_host>;
    using Crowded = RowAmongCrowds<Real, AnyDevice::is_host>;
    const int64_t workers = divide_up(atoms_, nearest_.share);
    const int32_t* crowding = crowds_.crowding();
    if (crowding != nullptr) {
      if (!fills) order_crowds(device_, sorted, crowds_);
      device_.for_each("plesio::pairs::nearest_among_crowds", workers,
                       NearestRows<Real, Crowded>{nearest_, sorted, job_, fills, crowds_});
    }
    device_.for_each_vectorized(
        "plesio::pairs::nearest_rows", workers,
        NearestRows<Real, Plain>{nearest_, sorted, job_, fills, {crowding}});
  }

  void run_nearest_by_host_plan() {
    as_list().search([&](const AnySortedParticles& sorted) {
      sorted_ = sorted;
      nearest_.first_reaches = nullptr;
      run_nearest(false);
      device_.scan(job_.rows.offsets, atoms_ + int64_t{1}, spare_.memory);
      fill(device_.read(totals_).edges);
    });
  }

  ListOfEdges<AnyDevice> as_list() {
    return {device_, request_, positions_, checked_.structures, scratch_};
  }

  void run_as_list() {
    EdgeArrays out{};
    int64_t edges = 0;
    as_list().write(
        [&](int64_t count) { return (out = reserve_(edges = count, checked_.axes)).table; });
    finish(out, edges, nullptr);
  }

  void require_no_fault(const EdgeTotals& totals) {
    const char* call = device_.traits().call;
    if (const int32_t faults = totals.report.faults; faults != 0) {
      if ((faults & bad_structures) == 0 || checked_.structures.batch.data == nullptr)
        as_list().search([](const auto&) {});
      if ((faults & bad_structures) == 0) fail(call, cause_of(faults));
      fail(call, "batch must be sorted, and from 0 to ", checked_.structures.count - 1,
           "; if there are more structures, give their number");
    }
    if (options_.capacity && totals.edges > *options_.capacity) {
      fail(call, "there are ", totals.edges, " edges, but the capacity is ", *options_.capacity,
           "; raise it");
    }
  }

  const AnyDevice& device_;
  const EdgeRequest& request_;
  const EdgeOptions& options_;
  const CheckedEdges& checked_;
  const ReserveEdges& reserve_;
  int32_t atoms_;
  Scratch scratch_;
  Array positions_;
  Reporter<Atomics> report_ = {};
  SortScratch spare_;
  AnySortedParticles sorted_;
  RowJob job_;
  NearestHeaps nearest_ = {};
  Crowds crowds_;
  EdgeTotals* totals_ = nullptr;
};

template <class AnyDevice>
void search_edges(const AnyDevice& device, const EdgeRequest& request,
                  const ReserveEdges& reserve) {
  const CheckedEdges checked = check_edges(device.traits(), request);
  if (is_wide(request.positions.coordinates)) {
    EdgeSearch<double, AnyDevice>(device, request, checked, reserve).run();
  } else {
    EdgeSearch<float, AnyDevice>(device, request, checked, reserve).run();
  }
}

}  // namespace plesio::detail::pairs
