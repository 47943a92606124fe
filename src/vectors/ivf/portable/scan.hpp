// The portable kernels that scan lists. A task is one part of one query's blocks; a thread on a
// host, or a team on a device, fills its look-up table and keeps a heap of its best.
#pragma once

#include "runtime/portable/device.hpp"
#include "select/heap.hpp"
#include "vectors/ivf/simd/keys.hpp"

namespace plesio::detail::ivf {

struct ScanOnHost {
  /// Each worker has a table of its own.
  void operator()(int worker, int64_t first, int64_t end) const {
    float* table = tables + int64_t{worker} * (scan.shape.subquantizers << scan.shape.bits);
    vectorized([&] {
      for (int64_t task = first; task < end; ++task) run(task, table);
    });
  }

  PLESIO_INLINE void run(int64_t task, float* table) const {
    const int64_t query = task / scan.parts;
    const Heap<Entry<float>> heap{lists + task * scan.k, scan.k};
    for (int32_t j = 0; j < scan.k; ++j) heap.items[j] = Neighbor::none();
    bool has_table = false;
    scan.for_each_stretch(query, task % scan.parts, [&](const Probe& probe, RowRange stretch) {
      for (int piece = 0; !has_table && piece < scan.table_pieces(); ++piece) {
        scan.fill_piece<true>(table, query, probe.list, piece);
      }
      has_table = !scan.has_table_per_probe();
      for (int32_t b = stretch.begin; b < stretch.end; ++b) {
        const int32_t block = scan.directory[probe.first_entry + b];
        const uint32_t slots =
            ~0U >> (block_slots - smaller(probe.size - b * block_slots, block_slots));
        alignas(64) float keys[block_slots];
        for (uint32_t rest = slots & find_keys(scan, table, probe, block, heap.worst().key, keys);
             rest != 0; rest &= rest - 1) {
          heap.offer(scan.entry(keys[lowest_bit(rest)], block, lowest_bit(rest)));
        }
      }
    });
    heap.sort();
  }

  Scan scan;
  float* tables;
  Neighbor* lists;  // [task][k]
  FindKeys find_keys = simd_keys_for(scan.shape.bits);
};

/// What a team has measured since one of its threads last updated the heap.
struct Pending {
  static constexpr int capacity = 512;

  Neighbor entries[capacity];
  int count;
};

inline constexpr int scan_team_size = 128;
inline constexpr size_t pending_bytes = sizeof(Pending) + alignof(Pending);

template <int Bits, class Team>
struct ScanInTeams {
  PLESIO_INLINE void operator()(const Team& team) const {
    const int64_t task = team.league_rank();
    const int64_t query = task / scan.parts;
    const int table_size = scan.shape.subquantizers << Bits;
    const auto& scratch = team.team_shmem();
    auto& pending =
        *static_cast<Pending*>(scratch.get_shmem_aligned(sizeof(Pending), alignof(Pending)));
    float* table = tables != nullptr
                       ? tables + task * table_size
                       : static_cast<float*>(scratch.get_shmem(table_size * sizeof(float)));
    const Heap<Entry<float>> heap{lists + task * scan.k, scan.k};
    const int rank = team.team_rank();
    for (int64_t j = rank; j < scan.k; j += team.team_size()) heap.items[j] = Neighbor::none();
    if (rank == 0) pending.count = 0;

    bool has_table = false;
    int32_t blocks = 2;  // Runs start short, because the first threshold lets everything pass.
    scan.for_each_stretch(query, task % scan.parts, [&](const Probe& probe, RowRange stretch) {
      if (!has_table) {
        for (int piece = rank; piece < scan.table_pieces(); piece += team.team_size()) {
          scan.fill_piece<false>(table, query, probe.list, piece);
        }
        team.team_barrier();
      }
      has_table = !scan.has_table_per_probe();
      while (!stretch.empty()) {
        const RowRange run = stretch.slice(0, blocks);
        measure(team, table, probe, run, heap.worst(), pending);
        team.team_barrier();
        for (; rank == 0 && pending.count > 0; --pending.count) {
          heap.offer(pending.entries[pending.count - 1]);
        }
        team.team_barrier();
        stretch.begin = run.end;
        blocks = smaller(2 * blocks, Pending::capacity / block_slots);
      }
    });
    team.team_barrier();
    if (rank == 0) heap.sort();
  }

  PLESIO_INLINE void measure(const Team& team, const float* table, const Probe& probe, RowRange run,
                             const Neighbor worst, Pending& pending) const {
    const int64_t end = smaller<int64_t>(int64_t{run.end} * block_slots, probe.size);
    for (int64_t i = run.begin * block_slots + team.team_rank(); i < end; i += team.team_size()) {
      const int32_t block = scan.directory[probe.first_entry + i / block_slots];
      const auto slot = static_cast<int>(i % block_slots);
      const float key = scan.key<false, Bits>(table, probe, block, slot);
      if (!(key <= worst.key)) continue;
      const Neighbor entry = scan.entry(key, block, slot);
      if (entry < worst) pending.entries[PortableAtomics::add(&pending.count, 1)] = entry;
    }
  }

  Scan scan;
  float* tables;    // [task], for tables that do not fit in scratch memory.
  Neighbor* lists;  // [task][k]
};

struct SelectByHeap {
  PLESIO_INLINE void operator()(int64_t query) const {
    const Heap<Entry<float>> heap{to + query * k, k};
    for (int32_t j = 0; j < k; ++j) heap.items[j] = Neighbor::none();
    for (int64_t i = 0; i < count; ++i) heap.offer(from[query * count + i]);
    heap.sort();
  }

  const Neighbor* from;
  int64_t count;
  int32_t k;
  Neighbor* to;
};

}  // namespace plesio::detail::ivf
