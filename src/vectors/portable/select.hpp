// The portable kernels that measure pairs. One thread on a host, or one team on a device, takes one
// query and one part of the tile's rows, and keeps a heap for that part.
#pragma once

#include "runtime/portable/device.hpp"
#include "select/heap.hpp"
#include "vectors/sketch.hpp"

namespace plesio::detail::vectors {

/// The products of a tile's sketches. A host stores none, and a direct scan has no bounds either.
struct Products {
  const float* values = nullptr;  // [slot][stride]
  int64_t stride = 0;
  const float* upper_biases = nullptr;
  const QueryBound* bounds = nullptr;
  // In place of all that, a bit for each row that passed.
  const uint32_t* marks = nullptr;  // [slot][stride]
};

/// The first part of each query keeps its heap in `pairs.best`, and the others here.
template <class Scalar>
struct Parts {
  PLESIO_INLINE Entry<Scalar>* extra(int64_t slot, int64_t part, int32_t k) const {
    return heaps + (slot * (count - 1) + part - 1) * k;
  }

  int64_t count = 1;
  Entry<Scalar>* heaps = nullptr;
};

/// The work of one thread or team.
template <class Value>
class Task {
 public:
  using Scalar = Widened<Value>;

  PLESIO_INLINE Task(const Pairs<Value>& pairs, const Parts<Scalar>& parts,
                     const Products& products, int64_t item)
      : pairs_(pairs),
        products_(products),
        slot_(item / parts.count),
        query_(pairs.prepared[slot_]) {
    const int64_t part = item % parts.count;
    rows = query_.rows.within(pairs.rows.span).part(part, parts.count);
    heap = {part == 0 ? pairs.best + slot_ * pairs.k : parts.extra(slot_, part, pairs.k), pairs.k};
  }

  PLESIO_INLINE bool filters() const { return products_.bounds != nullptr; }

  /// Only rows whose product and bias are above this can still count.
  PLESIO_INLINE float threshold() const {
    if (!filters()) return 0;
    const Scalar key = pairs_.collects() ? query_.limit : smaller(query_.limit, heap.worst().key);
    return products_.bounds[slot_].threshold_for_key(key);
  }

  PLESIO_INLINE bool passes(int64_t number, float threshold) const {
    if (products_.marks != nullptr) {
      return (products_.marks[slot_ * products_.stride + number / 32] >> number % 32 & 1) != 0;
    }
    if (!filters()) return true;
    const int64_t column = number - pairs_.rows.span.begin;
    return products_.values[slot_ * products_.stride + column] + products_.upper_biases[column] >
           threshold;
  }

  PLESIO_INLINE int32_t row_at(int64_t number) const {
    return pairs_.row_at(slot_, static_cast<int32_t>(number));
  }

  /// Returns the row's entry if the heap should be offered it, else padding.
  PLESIO_INLINE Entry<Scalar> measure(int32_t row) const {
    const auto q = static_cast<int32_t>(pairs_.queries.span.begin + slot_);
    if (!pairs_.admits(query_, row)) return Entry<Scalar>::none();
    const Entry<Scalar> entry = pairs_.entry(query_, row, pairs_.key_of(q, row));
    if (!pairs_.collects()) return entry < heap.worst() ? entry : Entry<Scalar>::none();
    if (entry.is_real()) pairs_.template collect<PortableAtomics>(q, row, entry.key);
    return Entry<Scalar>::none();
  }

  PLESIO_INLINE void offer(int32_t row) const {
    if (const Entry<Scalar> entry = measure(row); entry.is_real()) heap.offer(entry);
  }

  RowRange rows;
  Heap<Entry<Scalar>> heap;

 private:
  const Pairs<Value>& pairs_;
  const Products& products_;
  int64_t slot_;
  Query<Scalar> query_;
};

template <class Value>
struct ScanOnHost {
  void operator()(int64_t item) const {
    const Products none{};
    const Task<Value> task(pairs, parts, none, item);
    for (int32_t row = task.rows.begin; row < task.rows.end; ++row) task.offer(row);
  }

  Pairs<Value> pairs;
  Parts<Widened<Value>> parts;
};

/// The team measures a run of rows against one threshold, and then one thread updates the heap.
/// Runs start short, because the first threshold lets everything pass.
template <class Value, class Team>
struct SelectInTeams {
  using Scalar = Widened<Value>;

  static constexpr int shortest_run = 128;
  static constexpr int longest_run = 1024;

  struct Shared {
    Entry<Scalar> entries[longest_run];
    int count;
  };

  static constexpr size_t scratch_bytes = sizeof(Shared) + alignof(Shared);

  PLESIO_INLINE void operator()(const Team& team) const {
    auto& shared =
        *static_cast<Shared*>(team.team_shmem().get_shmem_aligned(sizeof(Shared), alignof(Shared)));
    const Task<Value> task(pairs, parts, products, team.league_rank());
    if (team.team_rank() == 0) shared.count = 0;
    team.team_barrier();
    for (int64_t done = 0; done < task.rows.size();) {
      const RowRange rows = task.rows.slice(done, clamp<int64_t>(done, shortest_run, longest_run));
      const float threshold = task.threshold();
      for (int64_t row = int64_t{rows.begin} + team.team_rank(); row < rows.end;
           row += team.team_size()) {
        if (!task.passes(row, threshold)) continue;
        const Entry<Scalar> entry = task.measure(task.row_at(row));
        if (entry.is_real()) shared.entries[PortableAtomics::add(&shared.count, 1)] = entry;
      }
      team.team_barrier();
      if (team.team_rank() == 0) {
        for (; shared.count > 0; --shared.count) task.heap.offer(shared.entries[shared.count - 1]);
      }
      team.team_barrier();
      done += rows.size();
    }
  }

  Pairs<Value> pairs;
  Parts<Scalar> parts;
  Products products;
};

template <class Space, class Value>
void select_in_teams(const PortableDevice<Space>& device, const Pairs<Value>& pairs,
                     const Parts<Widened<Value>>& parts, const Products& products) {
  using Kernel = SelectInTeams<Value, typename PortableDevice<Space>::Team>;
  const int64_t tasks = pairs.queries.span.size() * parts.count;
  typename PortableDevice<Space>::Teams teams(device.exec(), static_cast<int>(tasks),
                                              Kernel::shortest_run);
  teams.set_scratch_size(0, Kokkos::PerTeam(Kernel::scratch_bytes));
  Kokkos::parallel_for("plesio::select", teams, Kernel{pairs, parts, products});
}

template <class Scalar>
struct ClearHeaps {
  PLESIO_INLINE void operator()(int64_t i) const { entries[i] = Entry<Scalar>::none(); }

  Entry<Scalar>* entries;
};

template <class Scalar>
struct JoinHeaps {
  PLESIO_INLINE void operator()(int64_t slot) const {
    const Heap<Entry<Scalar>> heap{best + slot * k, k};
    const int64_t others = (parts.count - 1) * k;
    for (int64_t i = 0; i < others; ++i) heap.offer(parts.extra(slot, 1, k)[i]);
    heap.sort();
  }

  Entry<Scalar>* best;
  Parts<Scalar> parts;
  int32_t k;
};

}  // namespace plesio::detail::vectors
