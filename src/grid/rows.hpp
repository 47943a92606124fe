// What the kernels that count, fill and sort rows have in common. Each back end declares them in
// its own rows.hpp.
#pragma once

#include <plesio/detail/grid/walk.hpp>
#include <plesio/detail/list_state.hpp>
#include <plesio/detail/numeric.hpp>
#include "grid/cached_masks.hpp"
#include "runtime/scratch.hpp"

namespace plesio::detail::pairs {

/// A row with this count has overflowed.
inline constexpr int32_t too_many = largest<int32_t>;

PLESIO_INLINE int32_t saturated(int64_t count) {
  return static_cast<int32_t>(smaller<int64_t>(count, too_many));
}

/// Where a task's entries go. Those past `room` are counted and dropped.
struct Slot {
  PLESIO_INLINE void store(int64_t entry, int32_t index, Image image) const {
    if (entry >= room) return;
    indices[entry * step] = index;
    if (images != nullptr) images[entry * step] = image;
  }

  PLESIO_INLINE void pad(int64_t first, int stride = 1) const {
    if (!pads) return;
    for (int64_t entry = first; entry < room; entry += stride) indices[entry * step] = -1;
  }

  int32_t* indices;
  Image* images;
  int64_t step;
  int32_t room;
  /// Whether to fill the rest of the room with -1.
  bool pads;
};

/// The entries that a CPU found while it counted. Tasks that did not fit are searched again.
struct Recording {
  static constexpr int64_t missing = -1;

  /// By task. Null if nothing is recorded.
  int64_t* starts = nullptr;
  int32_t* indices = nullptr;
  Image* images = nullptr;
  int64_t capacity = 0;
};

inline Recording carve_recording(Carver& carver, int64_t tasks, int64_t entries, bool has_images) {
  if (entries == 0) return {};
  return {carver.take<int64_t>(tasks), carver.take<int32_t>(entries),
          carver.take<Image>(has_images ? entries : 0), entries};
}

struct RowJob {
  /// Compressed rows also put it in the offsets, for a scan that runs one past the rows.
  PLESIO_INLINE void set_count(int32_t row, int32_t count) const {
    rows.counts[row] = count;
    if (rows.is_padded()) return;
    rows.offsets[row] = count;
    if (row + 1 == rows.count) rows.offsets[rows.count] = 0;
  }

  PLESIO_INLINE void set_part(int64_t task, int64_t count) const {
    parts[task] = count;
    if (task == last_part) parts[task + 1] = 0;
  }

  /// Each whole group of `width` rows of a column-major list makes a square. Warps write its rows
  /// where its columns belong, which is contiguous, and it is then transposed and padded.
  PLESIO_INLINE bool has_squares() const { return left_behind != nullptr && rows.step != 1; }

  PLESIO_INLINE bool is_in_square(int32_t row) const {
    return has_squares() && row < rows.count - rows.count % rows.width;
  }

  /// The part of a row after its first `before` entries.
  template <bool Plain>
  PLESIO_INLINE Slot slot(int32_t row, int32_t before = 0, bool is_last = true) const {
    if (Plain && is_in_square(row)) {
      const int32_t line = row % rows.width;
      return {rows.indices + line * rows.step + (row - line), nullptr, 1, rows.width, false};
    }
    const int64_t start = rows.start(row) + before * rows.step;
    return {.indices = rows.indices + start,
            .images = !Plain && rows.images != nullptr ? rows.images + start : nullptr,
            .step = rows.step,
            .room = rows.is_padded() ? rows.width - before
                                     : saturated(larger<int64_t>(capacity - start, 0)),
            .pads = rows.is_padded() && is_last};
  }

  Rows rows;
  /// Only if rows are split. By task: its count, and later the entries of all earlier tasks.
  int64_t* parts = nullptr;
  int64_t last_part = 0;
  /// If given, tasks go by row instead of by place, and this is each row's place.
  const int32_t* places = nullptr;
  /// The entries that compressed rows have room for.
  int64_t capacity = 0;
  /// What counting leaves for filling, on a GPU and on a CPU.
  CachedMasks cached;
  Recording recording;
  /// If given, native warps search together. A bit for each place marks those that they leave out.
  uint32_t* left_behind = nullptr;
};

/// A sink whose task is one thread's alone.
struct SingleLane {
  static constexpr int lanes = 1;
};

struct PairCounter : SingleLane {
  PLESIO_INLINE explicit PairCounter(const MaskRecorder& recorder) : recorder(recorder) {}

  PLESIO_INLINE void take(const Candidates<false>& batch, Image /*image*/) {
    int32_t found = 0;
    PLESIO_UNROLL
    for (int k = 0; k < Candidates<false>::size; ++k) found += batch.is_pair[k];
    count += found;
  }

  PLESIO_INLINE void add(const HitMask& pairs) {
    count += pairs.count();
    recorder.add(pairs);
  }

  PLESIO_INLINE int64_t finish() const {
    recorder.finish();
    return count;
  }

  MaskRecorder recorder;
  int64_t count = 0;
};

/// How a task finds its runs.
struct WalkAlone {
  template <class Sorted, class AnyWalk, class Sink>
  PLESIO_INLINE static void run(const Sorted& /*sorted*/, AnyWalk& walk, Sink& sink) {
    walk.run(sink);
  }
};

/// A Counter is a walk's sink, made from a MaskRecorder. Each task has `Counter::lanes` consecutive
/// threads, and `finish()` returns how many pairs they took together.
template <class Counter, bool Plain, class Route = WalkAlone, class Real>
PLESIO_INLINE void count_row(const SortedParticles<Real>& sorted, const RowJob& job,
                             int64_t thread) {
  const int64_t number = thread / Counter::lanes;
  Task task = sorted.task(number);
  task.lane = static_cast<int>(thread % Counter::lanes);
  Walk<Real, false, Plain, Counter::lanes> walk(sorted, task);
  Counter counter(MaskRecorder(job.cached, number));
  if (walk.has_row()) Route::run(sorted, walk, counter);
  const int64_t count = counter.finish();
  if (task.lane != 0) return;
  if (job.parts != nullptr) {
    job.set_part(number, count);
  } else if (walk.has_row()) {
    job.set_count(walk.row(), saturated(count));
  }
}

/// Where task `number`, which is a part of `row`, writes.
template <bool Plain>
PLESIO_INLINE Slot slot_of(const RowJob& job, int64_t number, const Task& task, int32_t row) {
  const bool is_split = !Plain && job.parts != nullptr;
  const int32_t before =
      is_split ? saturated(job.parts[number] - job.parts[number - task.part]) : 0;
  return job.slot<Plain>(row, before, task.part == task.parts() - 1);
}

/// A Writer is like a Counter, and is made from a Slot and `arguments`.
template <class Writer, bool Plain, class Route = WalkAlone, class Real, class... Arguments>
PLESIO_INLINE void fill_row(const SortedParticles<Real>& sorted, const RowJob& job, int64_t thread,
                            const Arguments&... arguments) {
  const int64_t number = thread / Writer::lanes;
  Task task = job.places != nullptr ? Task{job.places[number]} : sorted.task(number);
  task.lane = static_cast<int>(thread % Writer::lanes);
  Walk<Real, false, Plain, Writer::lanes> walk(sorted, task);
  if (!walk.has_row()) return;

  Writer writer(slot_of<Plain>(job, number, task, walk.row()), arguments...);
  Route::run(sorted, walk, writer);
  const int64_t count = writer.finish();
  const bool is_split = !Plain && job.parts != nullptr;
  if (job.rows.is_padded() && !is_split && task.lane == 0) {
    job.rows.counts[walk.row()] = saturated(count);
  }
}

/// Where a split row's task writes its cached sets. A ghost has no room.
template <class Real>
PLESIO_INLINE Slot replayed_slot(const SortedParticles<Real>& sorted, const RowJob& job,
                                 int64_t number) {
  const Task task = sorted.task(number);
  const int32_t row = sorted.sites.indices[task.place];
  return row < job.rows.count ? slot_of<false>(job, number, task, row) : Slot{};
}

template <class Real>
int64_t fill_tasks(const SortedParticles<Real>& sorted, const RowJob& job) {
  return job.places != nullptr ? job.rows.count : sorted.tasks;
}

/// Calls `body(sorted, std::bool_constant<Plain>)` with one of the three kinds that have kernels.
template <class Body>
void with_kernel_kind(const AnySortedParticles& any, const Body& body) {
  if (const auto* narrow = std::get_if<SortedParticles<float>>(&any)) {
    return narrow->is_plain ? body(*narrow, std::true_type()) : body(*narrow, std::false_type());
  }
  body(std::get<SortedParticles<double>>(any), std::false_type());
}

}  // namespace plesio::detail::pairs
