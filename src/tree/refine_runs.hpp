// Orders points whose sort keys are equal.
//
// Clusters of very different scale put many points into one cell. Whole leaves that share a key
// form a run, and each run is merge sorted in Morton order. The host cannot know whether there are
// runs without waiting, so a GPU finds out for itself how many passes to run.
#pragma once

#include "runtime/passes.hpp"
#include "tree/keyed_tree.hpp"

namespace plesio::detail {

struct Run {
  /// One pass inside each leaf, then one for each doubling.
  PLESIO_INLINE int passes() const { return leaves == 0 ? 0 : 1 + bit_width(leaves - 1); }

  int32_t first_leaf;
  int32_t leaves;  // Zero for a leaf that is in no run.
};

template <class Scalar>
PLESIO_INLINE bool is_identical(const Point<Scalar>& a, const Point<Scalar>& b) {
  const auto differ = [](Scalar u, Scalar v) {
    return bit_cast<Bits<Scalar>>(u) ^ bit_cast<Bits<Scalar>>(v);
  };
  return (differ(a.x, b.x) | differ(a.y, b.y) | differ(a.z, b.z)) == 0;
}

/// Morton order. Points that coincide go by their rows in `finer`, if it has any.
template <class Scalar>
struct RunOrder {
  PLESIO_INLINE bool operator()(const Point<Scalar>& a, const Point<Scalar>& b) const {
    const bool is_tie = finer.data != nullptr && is_identical(a, b);
    return morton_less(is_tie ? finer.load(a.index) : a, is_tie ? finer.load(b.index) : b);
  }

  Cloud<Scalar> finer;
};

template <class Scalar>
struct RunBuffers {
  /// Passes alternate between the two buffers, starting so that a run ends in `points`.
  PLESIO_INLINE Point<Scalar>* before_pass(const Run& run, int pass) const {
    return (run.passes() - pass) % 2 == 0 ? points : spare;
  }

  PLESIO_INLINE RunOrder<Scalar> order_of(const Run& run) const {
    if (finer.data == nullptr) return {};
    return {finer[finer.cloud_of(run.first_leaf * fanout)]};
  }

  Point<Scalar>* points;
  Point<Scalar>* spare;
  Run* runs;                  // One per leaf.
  Clouds<Scalar> finer = {};  // See RunOrder.
};

inline constexpr int32_t shortest_run = 2;

template <class Atomics>
struct FindRuns {
  PLESIO_INLINE uint64_t key(int32_t leaf, int slot) const {
    return words[leaf * fanout + slot] >> curve.row_bits;
  }

  PLESIO_INLINE void operator()(int64_t item) const {
    const auto leaf = static_cast<int32_t>(item);
    const uint64_t own = key(leaf, 0);
    if (leaf_keys != nullptr) leaf_keys[leaf] = own;

    Run run{leaf, 0};
    const bool is_absent = (own & curve.last_cell()) == curve.last_cell();
    if (leaf < whole_leaves && !is_absent && key(leaf, fanout - 1) == own) {
      const int32_t first = partition_point(0, leaf, [&](int32_t l) { return key(l, 0) < own; });
      const int32_t end =
          partition_point(leaf, whole_leaves, [&](int32_t l) { return key(l, fanout - 1) == own; });
      if (end - first >= shortest_run) run = {first, end - first};
    }
    runs[leaf] = run;
    if (run.leaves != 0 && run.first_leaf == leaf) Atomics::max(most_passes, run.passes());
  }

  const uint64_t* words;
  Curve curve;
  int32_t whole_leaves;
  Run* runs;
  int32_t* most_passes;
  uint64_t* leaf_keys;
};

/// Pass 0: each point counts the points of its leaf that precede it.
template <class Scalar>
struct OrderLeaves : RunBuffers<Scalar> {
  PLESIO_INLINE void operator()(int64_t position) const {
    const Run run = this->runs[position / fanout];
    if (run.leaves == 0) return;
    const int slot = static_cast<int>(position % fanout);
    const Point<Scalar>* leaf = this->before_pass(run, 0) + (position - slot);
    const Point<Scalar> own = leaf[slot];
    const RunOrder<Scalar> less = this->order_of(run);
    bool all_coincide = mask_where<fanout>([&](int other) {
                          return !is_identical(own, Point<Scalar>(leaf[other]));
                        }) == 0;
    for (int other = 0; other < fanout && all_coincide && less.finer.data != nullptr; ++other)
      all_coincide = is_identical(less.finer.load(own.index), less.finer.load(leaf[other].index));
    int place = all_coincide ? slot : 0;
    for (int other = 0; other < fanout && !all_coincide; ++other) {
      const bool wins_ties = other < slot;
      const Point<Scalar> p = leaf[other];
      place += wins_ties ? !less(own, p) : less(p, own);
    }
    this->before_pass(run, 1)[position - slot + place] = own;
  }
};

/// A later pass: each item finds where its `Chunk` outputs start in two sorted halves, and merges.
template <class Scalar, int Chunk>
struct MergeHalves : RunBuffers<Scalar> {
  static_assert(fanout % Chunk == 0);

  PLESIO_INLINE void operator()(int64_t item) const {
    const int64_t position = item * Chunk;
    const Run run = this->runs[position / fanout];
    if (pass >= run.passes()) return;

    const int64_t half = int64_t{fanout} << (pass - 1);
    const int64_t run_start = int64_t{run.first_leaf} * fanout;
    const auto done = static_cast<int32_t>((position - run_start) & (2 * half - 1));
    const int64_t available = run_start + int64_t{run.leaves} * fanout - (position - done);
    const auto left_size = static_cast<int32_t>(smaller(half, available));
    const auto right_size = static_cast<int32_t>(smaller(half, available - left_size));
    const Point<Scalar>* left = this->before_pass(run, pass) + (position - done);
    const Point<Scalar>* right = left + left_size;

    const RunOrder<Scalar> less = this->order_of(run);
    Point<Scalar>* merged = this->before_pass(run, pass + 1) + position;
    if (right_size == 0 || !less(right[0], left[left_size - 1])) {
      for (int i = 0; i < Chunk; ++i) merged[i] = left[done + i];
      return;
    }

    int32_t l = partition_point(larger(0, done - right_size), smaller(done, left_size),
                                [&](int32_t i) { return !less(right[done - 1 - i], left[i]); });
    int32_t r = done - l;
    // A half that has run out has some other point as its head, which is never taken.
    const auto head = [&](int32_t at) { return left[smaller(at, left_size + right_size - 1)]; };
    Point<Scalar> left_head = head(l);
    Point<Scalar> right_head = head(left_size + r);
    for (int i = 0; i < Chunk; ++i) {
      const bool from_right = l == left_size || (r < right_size && less(right_head, left_head));
      merged[i] = from_right ? Point<Scalar>(right_head) : Point<Scalar>(left_head);
      const Point<Scalar> next = head(from_right ? left_size + ++r : ++l);
      if (from_right) {
        right_head = next;
      } else {
        left_head = next;
      }
    }
  }

  int pass;
};

/// One thread's share of a pass. A few threads cost little to start if no run needs it.
template <class Scalar, int Chunk>
struct RefineRuns {
  PLESIO_INLINE void operator()(int pass, int64_t thread) const {
    if (pass == 0) return share(thread, rows, OrderLeaves<Scalar>{buffers});
    share(thread, rows / Chunk, MergeHalves<Scalar, Chunk>{buffers, pass});
  }

  template <class Step>
  PLESIO_INLINE void share(int64_t thread, int64_t items, const Step& step) const {
    for (int64_t item = thread; item < items; item += threads) step(item);
  }

  RunBuffers<Scalar> buffers;
  int64_t rows;
  int64_t threads;
};

template <class Step>
struct OnePass {
  PLESIO_INLINE void operator()(int64_t thread) const {
    if (pass < passes->count) step(pass, thread);
  }

  Step step;
  int pass;
  const Passes* passes;
};

template <class Device, class Scalar>
void refine_runs(const Device& device, const CloudShape& shape, const RunBuffers<Scalar>& buffers,
                 Passes* passes) {
  constexpr const char* label = "plesio::refine_runs";
  constexpr int chunk = Device::is_host ? fanout : 8;
  const auto on_threads = [&](int64_t most, int64_t items) {
    return RefineRuns<Scalar, chunk>{buffers, shape.rows, smaller(most, items)};
  };
  const int64_t processors = device.traits().processors;
  if constexpr (requires { device.for_each_pass(label, passes, 0, on_threads(0, 0)); }) {
    const auto step = on_threads(1024 * processors, shape.rows);
    device.for_each_pass(label, passes, step.threads, step);
  } else {
    const Run longest{0, shape.cloud_rows / fanout};
    const int most = Device::is_host ? device.read(passes).count : longest.passes();
    for (int pass = 0; pass < most; ++pass) {
      const auto step = on_threads(Device::is_host ? shape.rows : 4096 * processors,
                                   pass == 0 ? shape.rows : shape.rows / chunk);
      device.for_each(label, step.threads, OnePass<RefineRuns<Scalar, chunk>>{step, pass, passes});
    }
  }
}

}  // namespace plesio::detail
