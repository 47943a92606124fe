// Rows that keep only each particle's nearest neighbors. Counting finds the last one to keep, and
// filling takes all up to it, in the order of the walk.
//
// A row first tries a shorter reach than the cutoff, and lengthens it until it covers that last
// one. A walk of any reach finds all pairs within it, none beyond the cutoff, and keeps their
// order.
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
  RankedPair* lasts;            // By row.
  const double* first_reaches;  // By structure, or null for the cutoff.
  int64_t share;
  int32_t most;
  double tolerance;  // Negative for none.
};

/// How NearestRows finds one row's pairs: all that are within reach, by the walk.
template <class Real, bool OnHost>
class RowByWalk {
 public:
  struct Shared {
    PLESIO_INLINE bool serves() const { return crowding == nullptr || *crowding == 0; }

    /// Optional. Another kernel takes the rows if it is not zero.
    const int32_t* crowding;
  };

  PLESIO_INLINE RowByWalk(const Shared& /*shared*/, const SortedParticles<Real>& near,
                          int32_t place)
      : walk_(near, {place}) {}

  PLESIO_INLINE int32_t row() const { return walk_.row(); }
  PLESIO_INLINE int structure() const { return walk_.structure(); }
  PLESIO_INLINE static Real first_reach(Real usual) { return usual; }

  /// Calls `visit(j, image)` for each pair. It need not for those that come after `worst()`.
  template <class Worst, class Visit>
  PLESIO_INLINE void for_each(const Worst& /*worst*/, const Visit& visit) {
    walk_.for_each(visit);
  }

 private:
  Walk<Real, OnHost> walk_;
};

/// An item is a worker, which has a heap and takes `share` consecutive places. Rows are not split.
template <class Real, class Row>
struct NearestRows : NearestHeaps {
  enum class Pass { select, count, fill };

  PLESIO_INLINE void operator()(int64_t worker) const {
    if (!shared.serves()) return;
    const int64_t end = smaller((worker + 1) * share, int64_t{job.rows.count});
    SortedParticles<Real> near = sorted;
    for (int64_t place = worker * share; place < end; ++place) {
      search(near, static_cast<int32_t>(place), heaps + worker * most);
    }
  }

  /// One loop runs each pass, so that a kernel holds one copy of the walk.
  /// The cutoff of `near` is the reach of the pass.
  PLESIO_INLINE void search(SortedParticles<Real>& near, int32_t place, RankedPair* heap) const {
    Row walk(shared, near, place);
    const int32_t i = walk.row();
    const Slot slot = fills ? job.slot<false>(i) : Slot{};
    RankedPair last = fills ? lasts[i] : RankedPair{};
    near.cutoff = fills ? reach_to(last) : walk.first_reach(first_reach(walk.structure()));
    for (Pass pass = fills ? Pass::fill : Pass::select;;) {
      int64_t count = 0;
      const auto worst = [&] {
        if (pass != Pass::select) return last;
        return most == 0 ? all_up_to(-1) : count > most ? heap[0] : all_up_to(infinity<double>);
      };
      walk.for_each(worst, [&](int32_t j, Image image) {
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
        const bool is_short = count <= most && most != 0;
        lasts[i] = last = is_short ? all_up_to(infinity<double>) : last_of(heap);
        const Real tried = near.cutoff;
        near.cutoff =
            is_short ? larger(capped(2.0 * tried), first_reach(walk.structure())) : reach_to(last);
        if (near.cutoff > tried) continue;
        pass = Pass::count;
        if (count > most && tolerance >= 0) continue;
        count = smaller<int64_t>(count, most);
      }
      return job.set_count(i, saturated(count));
    }
  }

  PLESIO_INLINE Real capped(double reach) const {
    return static_cast<Real>(smaller<double>(reach, sorted.cutoff));
  }

  PLESIO_INLINE Real first_reach(int structure) const {
    return first_reaches != nullptr ? capped(first_reaches[structure]) : sorted.cutoff;
  }

  /// With room for the rounding of the root, of the reach and of its square.
  PLESIO_INLINE Real reach_to(const RankedPair& last) const {
    return capped(std::sqrt(larger(last.squared_distance, 0.0)) * (1 + 0x1p-16));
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
  typename Row::Shared shared;
};

}  // namespace plesio::detail::pairs
