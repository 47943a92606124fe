// On a GPU, a team measures a run of its task's rows against one threshold, and then one thread
// updates the heap. Runs start short, because the first threshold lets everything pass.
#pragma once

#include "vectors/portable/select.hpp"

namespace plesio::detail::vectors {

template <class Value, class Team>
struct SelectInTeams {
  using Scalar = Widened<Value>;

  static constexpr int threads = 128;
  static constexpr int longest_run = 1024;
  /// Threads that each read a longer row would touch a cache line apiece with every load.
  static constexpr int most_dimensions_alone = 16;
  /// The rows that a team measures together, and those of them that a thread loads at once.
  static constexpr int batch = 64;
  static constexpr int bundle = 8;

  struct Shared {
    Entry<Scalar> entries[longest_run];
    int32_t passed[longest_run];
    Scalar partial[partial_sums][batch + 1];  // The odd length spreads a column over all banks.
    int entry_count;
    int passed_count;
  };

  static constexpr size_t scratch_bytes = sizeof(Shared) + alignof(Shared);

  PLESIO_INLINE void operator()(const Team& team) const {
    auto& shared =
        *static_cast<Shared*>(team.team_shmem().get_shmem_aligned(sizeof(Shared), alignof(Shared)));
    const Task<Value> task(pairs, parts, products, team.league_rank());
    if (team.team_rank() == 0) shared.entry_count = shared.passed_count = 0;
    team.team_barrier();
    for (int64_t done = 0; done < task.rows.size();) {
      const RowRange run = task.rows.slice(done, clamp<int64_t>(done, threads, longest_run));
      const float threshold = task.threshold();
      for (int64_t number = int64_t{run.begin} + team.team_rank(); number < run.end;
           number += threads) {
        if (task.passes(number, threshold)) take(task, shared, task.row_at(number));
      }
      team.team_barrier();
      measure_passed(team, task, shared);
      if (team.team_rank() == 0) {
        while (shared.entry_count > 0) task.heap.offer(shared.entries[--shared.entry_count]);
        if (shared.passed_count > 0) shared.passed_count = 0;  // Others may yet read a zero.
      }
      team.team_barrier();
      done += run.size();
    }
  }

  PLESIO_INLINE void take(const Task<Value>& task, Shared& shared, int32_t row) const {
    if (!task.admits(row)) return;
    if (pairs.dimensions <= most_dimensions_alone) {
      keep(shared, task.judge(row, pairs.key_of(task.query(), row)));
    } else {
      shared.passed[PortableAtomics::add(&shared.passed_count, 1)] = row;
    }
  }

  PLESIO_INLINE static void keep(Shared& shared, const Entry<Scalar>& entry) {
    if (entry.is_real()) shared.entries[PortableAtomics::add(&shared.entry_count, 1)] = entry;
  }

  /// Neighboring threads take the contract's partial sums of a row, and one adds those up.
  PLESIO_INLINE void measure_passed(const Team& team, const Task<Value>& task,
                                    Shared& shared) const {
    const int thread = team.team_rank();
    const int passed = shared.passed_count;
    for (int first = 0; first < passed; first += batch) {
      const int count = smaller(passed - first, +batch);
      const int32_t* rows = shared.passed + first;
      for (int i = thread / partial_sums * bundle; i < count;
           i += threads / partial_sums * bundle) {
        const int lane = thread % partial_sums;
        sum_bundle(task.query(), rows + i, count - i, lane, shared.partial[lane] + i);
      }
      team.team_barrier();
      if (thread < count) {
        Scalar partial[partial_sums];
        PLESIO_UNROLL
        for (int lane = 0; lane < partial_sums; ++lane)
          partial[lane] = shared.partial[lane][thread];
        const Scalar key = pairs.key_from(add_partial_sums(partial), task.query(), rows[thread]);
        keep(shared, task.judge(rows[thread], key));
      }
      team.team_barrier();
    }
  }

  /// A bundle of fewer rows repeats its last.
  PLESIO_INLINE void sum_bundle(int32_t query, const int32_t* rows, int count, int lane,
                                Scalar* to) const {
    const Value* values[bundle];
    PLESIO_UNROLL
    for (int i = 0; i < bundle; ++i) values[i] = pairs.rows[rows[smaller(i, count - 1)]];
    Scalar sums[bundle] = {};
    for (int64_t c = lane; c < pairs.dimensions; c += partial_sums) {
      const Scalar own = pairs.queries[query][c];
      PLESIO_UNROLL
      for (int i = 0; i < bundle; ++i) {
        const Scalar other = widen(values[i][c]);
        sums[i] += pairs.metric == Metric::squared_l2 ? square(own - other) : product(own, other);
      }
    }
    PLESIO_UNROLL
    for (int i = 0; i < bundle; ++i) to[i] = sums[i];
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
                                              Kernel::threads);
  teams.set_scratch_size(0, Kokkos::PerTeam(Kernel::scratch_bytes));
  Kokkos::parallel_for("plesio::select", teams, Kernel{pairs, parts, products});
}

}  // namespace plesio::detail::vectors
