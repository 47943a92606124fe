// The portable filter over lists on a GPU. A team multiplies the sketches of a tile's rows and
// queries, a few components at a time from its scratch memory, and marks the pairs that pass.
#pragma once

#include "runtime/portable/device.hpp"
#include "vectors/ivf/list_tiles.hpp"
#include "vectors/sketch.hpp"

namespace plesio::detail::ivf {

template <class Value, class Team>
struct MarkSurvivors {
  static constexpr int threads = 128;
  static constexpr int rows = threads;
  static constexpr int queries = 64;
  static constexpr int depth = 32;
  /// A thread holds the sums of this many rows and as many queries.
  static constexpr int side = 8;
  static constexpr int columns = rows / side;

  struct alignas(16) Quad {
    float values[4];
  };

  /// The spare quad spreads the lines over all banks.
  struct Line {
    PLESIO_INLINE float& at(int c) { return quads[c / 4].values[c % 4]; }

    Quad quads[depth / 4 + 1];
  };

  using Placed = Sketcher<float, float>::Placed<Value>;

  struct Shared {
    Line row_lines[rows];
    Line query_lines[queries];
    Placed placed[rows];
    float biases[rows];
    int32_t slots[queries];
  };

  static constexpr size_t scratch_bytes = sizeof(Shared) + alignof(Shared);

  /// Only the device knows how many tiles there are, so a team takes one after another.
  PLESIO_INLINE void operator()(const Team& team) const {
    auto& shared =
        *static_cast<Shared*>(team.team_shmem().get_shmem_aligned(sizeof(Shared), alignof(Shared)));
    for (int64_t i = team.league_rank(); i < *grouped.all.count; i += team.league_size())
      filter(team, shared, ListTile(grouped.all.tiles[i]));
  }

  /// A tile with fewer rows or queries repeats its last.
  PLESIO_INLINE void filter(const Team& team, Shared& shared, const ListTile& tile) const {
    const int thread = team.team_rank();
    const int32_t position = tile.positions.begin + smaller(thread, tile.positions.size() - 1);
    const int32_t row = pairs.probed.directory[tile.first_entry + position];
    shared.placed[thread] = sketcher.placed(pairs.rows[row], pairs.squared_norm_of(row));
    if (thread < queries) {
      const int32_t place = tile.places.begin + smaller(thread, tile.places.size() - 1);
      shared.slots[thread] = pairs.probed.slot_of(grouped.items[place]);
    }

    const bool has_queries = first_query(thread) < tile.places.size();
    float sums[side][side] = {};
    float length = 0;
    for (int first = 0; first < pairs.dimensions; first += depth) {
      team.team_barrier();
      load(shared, thread, first);
      team.team_barrier();
      for (int q = 0; q < depth / 4; ++q) {
        const Quad own = shared.row_lines[thread].quads[q];
        add_products(own, own, length);
        if (has_queries) multiply(shared, thread, q, sums);
      }
    }
    shared.biases[thread] = sketcher.biases_of(length, pairs.squared_norm_of(row)).upper;
    team.team_barrier();
    mark(shared, thread, tile, sums);
    team.team_barrier();
  }

  PLESIO_INLINE static int first_query(int thread) { return thread / columns * side; }
  PLESIO_INLINE static int row_of(int thread, int j) { return j * columns + thread % columns; }

  /// Neighboring threads read neighboring components.
  PLESIO_INLINE void load(Shared& shared, int thread, int first) const {
    const int lane = thread % depth;
    const int c = smaller(first + lane, pairs.dimensions - 1);
    const bool is_past = c != first + lane;
    const float middle = sketcher.frame[c];
    fill_lines<rows>(thread, shared.row_lines, [&](int i) {
      const Placed& placed = shared.placed[i];
      const float component = placed.at(placed.values[c], middle);
      return is_past ? 0 : component;
    });
    fill_lines<queries>(thread, shared.query_lines, [&](int i) {
      const float component = sketches.at(shared.slots[i], c);
      return is_past ? 0 : component;
    });
  }

  /// Many loads come before their stores, which the compiler would not dare to move them past.
  template <int Count, class Component>
  PLESIO_INLINE static void fill_lines(int thread, Line* lines, const Component& component) {
    constexpr int bundle = 16;
    for (int first = thread / depth * bundle; first < Count; first += threads / depth * bundle) {
      float loaded[bundle];
      PLESIO_UNROLL
      for (int i = 0; i < bundle; ++i) loaded[i] = component(first + i);
      PLESIO_UNROLL
      for (int i = 0; i < bundle; ++i) lines[first + i].at(thread % depth) = loaded[i];
    }
  }

  PLESIO_INLINE static void add_products(const Quad& a, const Quad& b, float& sum) {
    PLESIO_UNROLL
    for (int c = 0; c < 4; ++c) sum = std::fma(a.values[c], b.values[c], sum);
  }

  PLESIO_INLINE static void multiply(const Shared& shared, int thread, int q,
                                     float (&sums)[side][side]) {
    Quad own[side];
    PLESIO_UNROLL
    for (int j = 0; j < side; ++j) own[j] = shared.row_lines[row_of(thread, j)].quads[q];
    PLESIO_UNROLL
    for (int i = 0; i < side; ++i) {
      const Quad query = shared.query_lines[first_query(thread) + i].quads[q];
      PLESIO_UNROLL
      for (int j = 0; j < side; ++j) add_products(query, own[j], sums[i][j]);
    }
  }

  PLESIO_INLINE void mark(const Shared& shared, int thread, const ListTile& tile,
                          const float (&sums)[side][side]) const {
    PLESIO_UNROLL
    for (int i = 0; i < side; ++i) {
      const int query = first_query(thread) + i;
      if (query >= tile.places.size()) break;
      const int64_t slot = shared.slots[query];
      const float threshold = thresholds[slot];
      PLESIO_UNROLL
      for (int j = 0; j < side; ++j) {
        const int row = row_of(thread, j);
        // A wild row's sum may be NaN.
        if (sums[i][j] + shared.biases[row] <= threshold || row >= tile.positions.size()) continue;
        const int32_t item = grouped.items[tile.places.begin + query];
        const int64_t number = pairs.probed.starts[item] + tile.positions.begin + row;
        PortableAtomics::bit_or(marks + slot * words + number / 32, 1U << number % 32);
      }
    }
  }

  Pairs<Value> pairs;
  GroupedProbes grouped;
  Sketcher<float, float> sketcher;
  Sketches<float> sketches;
  const float* thresholds;
  uint32_t* marks;  // [slot][words]
  int64_t words;
};

}  // namespace plesio::detail::ivf
