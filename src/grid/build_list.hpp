// Turns sorted particles into the rows of a list.
#pragma once

#include <optional>

#include "grid/list_state.hpp"
#include "grid/rows.hpp"
#include "grid/skewed_images.hpp"
#include "grid/sort_particles.hpp"
#include "grid/split_rows.hpp"
#include "runtime/errors.hpp"

namespace plesio::detail::pairs {

template <class Real>
struct FindPlaces {
  PLESIO_INLINE void operator()(int64_t place) const {
    places[sites.index_at(place)] = static_cast<int32_t>(place);
  }

  Sites<Real> sites;
  int32_t* places;
};

struct TotalRows {
  struct Value {
    int64_t pairs;
    int64_t longest;
  };

  PLESIO_INLINE static Value identity() { return {0, 0}; }

  PLESIO_INLINE static Value join(const Value& a, const Value& b) {
    return {a.pairs + b.pairs, larger(a.longest, b.longest)};
  }

  PLESIO_INLINE Value operator()(int64_t i) const { return {counts[i], counts[i]}; }

  const int32_t* counts;
};

template <class AnyDevice, class Real>
class RowBuilder {
 public:
  RowBuilder(const AnyDevice& device, const PlannedSearch& search,
             const SortedParticles<Real>& sorted, const PairOptions& options, ListState& state)
      : device_(device), search_(search), sorted_(sorted), options_(options), state_(state) {}

  void build(Scratch& kept) {
    carve(kept);
    choose_kernels();
    if (options_.layout == RowLayout::compressed) {
      build_compressed();
    } else {
      build_padded();
    }
    carve_findings();  // Now, so that the next build allocates nothing.
    if (options_.sort_rows) {
      sort_rows(device_, job_.rows);
      order_skewed_images(device_, job_.rows, sorted_.rules.snapshot);
    }
    state_.rows = job_.rows;
    state_.pairs = totals_.pairs;
  }

 private:
  void carve(Scratch& kept) {
    Rows& rows = job_.rows;
    rows.count = search_.problem.end_row;
    kept.carve([&](Carver& carver) {
      const bool is_compressed = options_.layout == RowLayout::compressed;
      rows.counts = carver.take<int32_t>(rows.count);
      rows.offsets = carver.take<int64_t>(is_compressed ? rows.count + int64_t{1} : 0);
    });
  }

  /// Both arrays are carved whichever kernels run, so that a build that switches allocates nothing.
  void choose_kernels() {
    const bool has_warps = device_.traits().backend == Backend::native &&
                           std::is_same_v<Real, float> && sorted_.is_plain &&
                           sorted_.tasks >= tuning::fewest_in_warps;
    const bool has_columns =
        options_.layout == RowLayout::column_major && !AnyDevice::is_host && !is_uneven();
    auto* left_behind = temporary<uint32_t>(has_warps ? divide_up(sorted_.tasks, 32) : 0);
    auto* places = temporary<int32_t>(has_columns ? search_.problem.count : 0);
    if (has_warps && !was_sparse()) {
      job_.left_behind = left_behind;
    } else if (has_columns) {
      go_by_row(places);
    }
  }

  /// Most candidates are then no pairs.
  bool is_uneven() const { return sorted_.splits_rows || sorted_.tree.nodes != nullptr; }

  bool was_sparse() const {
    const int64_t neighbors = state_.pairs * (state_.rules.half ? 2 : 1);
    return neighbors < int64_t{tuning::fewest_neighbors_in_warps} * state_.rows.count;
  }

  template <class T>
  T* temporary(int64_t count) {
    return search_.scratch.carve([&](Carver& carver) { return carver.take<T>(count); });
  }

  /// A small list is filled before its size is known, in the room that the last build left.
  void build_compressed() {
    count();
    int64_t* offsets = job_.rows.offsets;
    if (job_.rows.count == 0) device_.clear(offsets, sizeof(int64_t));
    device_.scan(offsets, job_.rows.count + int64_t{1}, search_.spare.memory);
    const int64_t held = held_entries();
    const bool fills_early = held != 0 && held <= tuning::most_filled_early;
    if (fills_early) fill_compressed(held);
    totals_.pairs = device_.read(offsets + job_.rows.count);
    if (totals_.pairs >= too_many) total();  // It fails if a single row is that long.
    if (!fills_early || totals_.pairs > held) fill_compressed(totals_.pairs);
  }

  void fill_compressed(int64_t capacity) {
    allocate(static_cast<double>(capacity));
    job_.capacity = capacity;
    fill_rows(device_, sorted_, job_);
  }

  int64_t held_entries() const {
    const size_t bytes = smaller(state_.entries.bytes(), options_.max_bytes);
    return static_cast<int64_t>(bytes / state_.entry_bytes());
  }

  /// One pass is enough while the rows fit the width that the last build left.
  void build_padded() {
    if (state_.next_width != 0 && !sorted_.splits_rows &&
        int64_t{state_.next_width} * job_.rows.count <= held_entries()) {
      fill_padded(state_.next_width);
    } else {
      count();
    }
    total();

    const int64_t longest = totals_.longest;
    const int64_t roomy = divide_up(longest + longest / 16 + 1, tuning::row_alignment);
    const bool overflowed = job_.rows.width == 0 || longest > job_.rows.width;
    if (overflowed || 2 * longest < job_.rows.width) {
      state_.next_width = saturated(roomy * tuning::row_alignment);
    }
    if (overflowed) fill_padded(state_.next_width);
  }

  /// Neighboring threads then write neighboring entries of a column.
  void go_by_row(int32_t* places) {
    device_.for_each("plesio::pairs::find_places", search_.problem.count,
                     FindPlaces<Real>{sorted_.sites, places});
    job_.places = places;
  }

  void fill_padded(int32_t width) {
    Rows& rows = job_.rows;
    allocate(static_cast<double>(width) * rows.count);
    const bool by_rows = options_.layout == RowLayout::row_major;
    rows.width = width;
    rows.row_stride = by_rows ? width : 1;
    rows.step = by_rows ? 1 : rows.count;
    fill_rows(device_, sorted_, job_);
  }

  void count() {
    // A list that cannot fit fails now, before the time that counting it would take.
    if (const double fewest = search_.plan.fewest_pairs; fewest > tuning::most_counted_in_vain) {
      allocate(fewest, fewest, false);
    }
    if (sorted_.splits_rows) {
      count_parts();
    } else {
      carve_findings();
      count_rows(device_, sorted_, job_);
    }
  }

  void count_parts() {
    const int64_t tasks = sorted_.tasks;
    job_.parts = temporary<int64_t>(tasks + 1);
    job_.last_part = tasks - 1;
    const SortScratch spare(device_, search_.scratch, tasks + 1);
    carve_findings();
    count_split_rows(device_, sorted_, job_, spare.memory);
  }

  /// Room for what counting finds, which spares filling a second search. It takes at most 1.5 times
  /// the memory of the list and 64 bytes a task, and the build does without if there is none.
  void carve_findings() {
    drop_findings();
    findings_mark_ = search_.scratch.mark();
    const int64_t tasks = larger<int64_t>(sorted_.tasks, 1);
    const int64_t mean = held_entries() / tasks;
    try {
      if (AnyDevice::is_host && (sorted_.splits_rows || !job_.rows.is_padded())) {
        job_.recording = search_.scratch.carve([&](Carver& carver) {
          return carve_recording(carver, tasks, held_entries(), state_.needs_images);
        });
      } else if (is_uneven() && sorted_.sites.sized != nullptr && !state_.needs_images) {
        const auto depth = static_cast<int>(
            mean == 0 ? 0 : smaller<int64_t>(mean * 3 / 4 + 8, tuning::most_cached_masks));
        job_.cached = search_.scratch.carve([&](Carver& carver) {
          return CachedMasks{carver.take<HitMask>(depth * tasks),
                             carver.take<int32_t>(depth != 0 ? tasks : 0), depth};
        });
      }
    } catch (const Error&) {
      return;
    }
  }

  /// They are always the last thing carved.
  void drop_findings() {
    if (findings_mark_) search_.scratch.rewind(*findings_mark_);
    job_.cached = {};
    job_.recording = {};
  }

  void total() {
    totals_ = search_.spare.reduce(device_, "plesio::pairs::total", job_.rows.count,
                                   TotalRows{job_.rows.counts});
    if (totals_.longest == too_many) {
      fail(search_.problem.call, "the list is too large: a particle has ", too_many,
           " neighbors or more; a row must have fewer");
    }
  }

  void allocate(double entries) { allocate(entries, static_cast<double>(totals_.pairs), true); }

  /// The findings give way to the rows, except in a caller's workspace: a graph may rely on that.
  void allocate(double entries, double pairs, bool is_exact) {
    const auto attempt = [&] {
      allocate_entries(device_, state_, options_.max_bytes, entries, pairs, is_exact, job_.rows);
    };
    try {
      return attempt();
    } catch (const Error&) {
      if (options_.workspace != nullptr) throw;
    }
    drop_findings();
    search_.scratch.trim();
    attempt();
  }

  const AnyDevice& device_;
  const PlannedSearch& search_;
  const SortedParticles<Real>& sorted_;
  const PairOptions& options_;
  ListState& state_;
  RowJob job_;
  std::optional<size_t> findings_mark_;
  TotalRows::Value totals_ = {};
};

}  // namespace plesio::detail::pairs
