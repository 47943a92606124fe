// Rows that keep only each particle's nearest neighbors. Counting finds the last one to keep, and
// filling takes all up to it, in the order of the walk.
#pragma once

#include "grid/rows.hpp"
#include "select/heap.hpp"

namespace plesio::detail::pairs {

struct RankedPair {
  PLESIO_INLINE bool operator<(const RankedPair& other) const {
    if (squared_distance != other.squared_distance)
      return squared_distance < other.squared_distance;
    return j != other.j ? j < other.j : precedes(shift, other.shift);
  }

  double squared_distance;
  int32_t j;
  Shift shift;
};

struct NearestHeaps {
  RankedPair* heaps;
  RankedPair* lasts;  // By row.
  int64_t share;
  int32_t most;
  double tolerance;  // Negative for none.
};

/// An item is a worker, which has a heap and takes `share` consecutive places. Rows are not split.
template <class Real, bool OnHost>
struct NearestRows : NearestHeaps {
  enum class Pass { select, count, fill };

  PLESIO_INLINE void operator()(int64_t worker) const {
    const int64_t end = smaller((worker + 1) * share, int64_t{job.rows.count});
    for (int64_t place = worker * share; place < end; ++place) {
      search(static_cast<int32_t>(place), heaps + worker * most);
    }
  }

  /// One loop runs each pass, so that a kernel holds one copy of the walk.
  PLESIO_INLINE void search(int32_t place, RankedPair* heap) const {
    Walk<Real, OnHost> walk(sorted, {place});
    const int32_t i = walk.row();
    const Slot slot = fills ? job.slot<false>(i) : Slot{};
    RankedPair last = fills ? lasts[i] : RankedPair{};
    for (Pass pass = fills ? Pass::fill : Pass::select;; pass = Pass::count) {
      int64_t count = 0;
      walk.for_each([&](int32_t j, Image image) {
        const RankedPair pair = sorted.rules.is_double
                                    ? measure<double>(walk.structure(), i, j, image)
                                    : measure<float>(walk.structure(), i, j, image);
        if (pass == Pass::select) {
          offer(heap, count++, pair);
        } else if (!(last < pair)) {
          slot.store(count++, j, image);
        }
      });
      if (pass == Pass::fill) return;
      if (pass == Pass::select) {
        lasts[i] = last = count <= most ? all_up_to(infinity<double>) : last_of(heap);
        if (count > most && tolerance >= 0) continue;
        count = smaller<int64_t>(count, most);
      }
      return job.set_count(i, saturated(count));
    }
  }

  template <class Scalar>
  PLESIO_INLINE RankedPair measure(int structure, int32_t i, int32_t j, Image image) const {
    const auto pair = sorted.rules.snapshot.template pair<Scalar>(structure, i, j, image);
    return {pair.squared_distance, j, pair.shift};
  }

  PLESIO_INLINE void offer(RankedPair* heap, int64_t earlier, const RankedPair& pair) const {
    if (earlier < most) {
      heap[earlier] = pair;
    } else if (most != 0) {
      if (earlier == most) make_heap(heap, most);
      Heap<RankedPair>{heap, most}.offer(pair);
    }
  }

  PLESIO_INLINE RankedPair last_of(const RankedPair* heap) const {
    if (most == 0) return all_up_to(-1);
    if (tolerance < 0) return heap[0];
    const double key = heap[0].squared_distance;
    return all_up_to(tolerance == 0 ? key : larger(key, square(std::sqrt(key) + tolerance)));
  }

  PLESIO_INLINE static RankedPair all_up_to(double squared_distance) {
    return {squared_distance, largest<int32_t>, {}};
  }

  SortedParticles<Real> sorted;
  RowJob job;
  bool fills;
};

}  // namespace plesio::detail::pairs
