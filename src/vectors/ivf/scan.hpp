// What a code's key is, for every kernel. For a query q, a list's centroid c and the residual r
// that a code stands for, the key is
//
//     inner product:   -q·c                               + sum of (-q)·r
//     L2 with terms:   |q - c|² + r·(r + 2(c - center))   + sum of -2(q - center)·r
//     L2 without:      0                                  + sum of |(q - c) - r|²
//
// that is: a base for each probe, perhaps a stored term, and a sum over the subquantizers, whose
// parts a look-up table holds. The center keeps data far from the origin from cancelling.
#pragma once

#include <bit>

#include "vectors/ivf/codes.hpp"
#include "vectors/ivf/ivf.hpp"
#include "vectors/pairs.hpp"

namespace plesio::detail::ivf {

using Neighbor = vectors::Entry<float>;

/// Symbols are adjacent on a host, for vector instructions, and subquantizers on a GPU, for lanes.
template <bool IsHost>
struct TableOrder {
  PLESIO_INLINE explicit TableOrder(const IvfShape& shape)
      : subquantizers(shape.subquantizers), bits(shape.bits) {}

  PLESIO_INLINE int entry(int m, int symbol) const {
    return IsHost ? (m << bits) + symbol : symbol * subquantizers + m;
  }

  /// Of component c of a codeword, in IvfQuantizers::table_codebooks.
  PLESIO_INLINE int value(int m, int symbol, int c) const {
    return c * (subquantizers << bits) + entry(m, symbol);
  }

  int subquantizers;
  int bits;
};

/// Sums `look_up(j)` for the `Count` values of j from `First` on, as a balanced tree. Exchanging
/// each j for j ^ s only swaps the operands of some additions, so a swizzle keeps the bits.
template <int First, int Count, class LookUp>
PLESIO_INLINE float sum_tree(const LookUp& look_up) {
  if constexpr (Count == 1) {
    return look_up(First);
  } else {
    return sum_tree<First, Count / 2>(look_up) + sum_tree<First + Count / 2, Count / 2>(look_up);
  }
}

/// The same for j below `end` only, which is above `First` and below `First + Count`.
template <int First, int Count, class LookUp>
PLESIO_INLINE float sum_part_of_tree(int end, const LookUp& look_up) {
  constexpr int half = Count / 2;
  if constexpr (Count == 2) {
    return look_up(First);
  } else {
    if (end < First + half) return sum_part_of_tree<First, half>(end, look_up);
    const float left = sum_tree<First, half>(look_up);
    return end == First + half ? left : left + sum_part_of_tree<First + half, half>(end, look_up);
  }
}

/// A tile of queries and their probes.
struct Scan {
  /// Subquantizers are summed in runs of this many: each run as a tree, and the runs in order.
  static constexpr int run = 32;
  /// Tables are filled in pieces of this many symbols of one subquantizer.
  static constexpr int piece = 16;

  PLESIO_INLINE bool has_table_per_probe() const {
    return shape.metric == Metric::squared_l2 && !blocks.has_terms();
  }

  PLESIO_INLINE int table_pieces() const { return (shape.subquantizers << shape.bits) / piece; }

  /// One component of what codewords are compared with.
  PLESIO_INLINE float target(int64_t query, int32_t list, int component) const {
    if (!has_table_per_probe()) return shared_target(query, component);
    return queries.data[query * queries.stride + component] -
           centroids[int64_t{list} * shape.dimensions + component];
  }

  /// The same where one table serves all probes.
  PLESIO_INLINE float shared_target(int64_t query, int component) const {
    const float value = queries.data[query * queries.stride + component];
    return product(shape.metric == Metric::squared_l2 ? -2.0F : -1.0F, value - center[component]);
  }

  template <bool IsHost>
  PLESIO_INLINE void fill_piece(float* table, int64_t query, int32_t list, int which) const {
    const TableOrder<IsHost> order(shape);
    const int m = which % shape.subquantizers;
    const int first = which / shape.subquantizers * piece;
    const int step = order.entry(0, 1);
    const int width = shape.width();
    float sums[piece] = {};
    for (int c = 0; c < width; ++c) {
#if defined(__SYCL_DEVICE_ONLY__)  // See unit_tests/toolchains/intel_cpu_sums.cpp.
      const volatile float wanted = target(query, list, m * width + c);
#else
      const float wanted = target(query, list, m * width + c);
#endif
      const float* values = table_codebooks + order.value(m, first, c);
      if (has_table_per_probe()) {
        for (int i = 0; i < piece; ++i) sums[i] += square(wanted - values[i * step]);
      } else {
        for (int i = 0; i < piece; ++i) sums[i] += product(wanted, values[i * step]);
      }
    }
    for (int i = 0; i < piece; ++i) table[order.entry(m, first) + i * step] = sums[i];
  }

  /// The key of one slot's code, before `entry` has judged it.
  template <bool IsHost, int Bits>
  PLESIO_INLINE float key(const float* table, const Probe& probe, int32_t block, int slot) const {
    TableOrder<IsHost> order(shape);
    order.bits = Bits;
    const int swizzle = IsHost ? 0 : slot & blocks.swizzle;
    const float base = base_of(probe, block, slot);
    const uint32_t* code = blocks.row(block, 0) + slot;
    float sum = 0;
    for (int left = shape.subquantizers; left > 0; left -= run) {
      uint32_t words[Bits] = {};
      const auto look_up = [&](int j) {
        uint32_t symbol = unpack<32>([&](int w) { return words[w]; }, j, Bits);
        if (!IsHost) return table[order.entry(j ^ swizzle, static_cast<int>(symbol))];
        // A CPU spends less on loading a byte than on shifting it out, and nothing on a row's start
        // that stays out of the index.
        if (Bits == 8 && std::endian::native == std::endian::little) {
          symbol = reinterpret_cast<const unsigned char*>(code + j / 4 * block_slots)[j % 4];
        }
        return (table + order.entry(j, 0))[symbol];
      };
      if (left >= run) {
        for (int w = 0; w < Bits; ++w) words[w] = code[w * block_slots];
        sum += sum_tree<0, run>(look_up);
      } else {
        for (int w = 0; w < Bits; ++w) words[w] = 32 * w < left * Bits ? code[w * block_slots] : 0;
        sum += sum_part_of_tree<0, run>(left, look_up);
      }
      code += Bits * block_slots;
      table += order.entry(run, 0);
    }
    return base + sum;
  }

  /// What a key has besides the table's sum.
  PLESIO_INLINE float base_of(const Probe& probe, int32_t block, int slot) const {
    if (blocks.has_terms()) return probe.base + blocks.terms(block)[slot];
    return has_table_per_probe() ? 0 : probe.base;
  }

  /// Padding if the key overflowed or the id is not allowed. No distance is below zero.
  PLESIO_INLINE Neighbor entry(float key, int32_t block, int slot) const {
    const int64_t id = blocks.ids(block)[slot];
    if (!is_finite(key) || !allowed.contains(id)) return Neighbor::none();
    return {id, shape.metric == Metric::squared_l2 ? larger(0.0F, key) : key};
  }

  /// Calls `visit(probe, blocks of its list)` for one part of a query's blocks. Parts are equal
  /// stretches of all its lists end to end, so the lists' own lengths do not matter.
  template <class Visit>
  PLESIO_INLINE void for_each_stretch(int64_t query, int part, const Visit& visit) const {
    const Probe* own = probes + query * probe_stride;
    RowRange share{0, largest<int32_t>};
    if (parts > 1) {
      int32_t total = 0;
      for (int p = 0; p < probe_count; ++p) total += blocks_for(own[p].size);
      const int64_t each = larger<int64_t>(divide_up(total, parts), fewest_part_blocks);
      share = RowRange{0, total}.slice(part * each, each);
      if (share.empty()) return;
    }
    for (int p = 0; p < probe_count && share.end > 0; ++p) {
      const Probe probe = own[p];
      const int32_t count = blocks_for(probe.size);
      if (const RowRange stretch = share.within({0, count}); !stretch.empty())
        visit(probe, stretch);
      share = RowRange{share.begin - count, share.end - count};
    }
  }

  IvfShape shape;
  Blocks blocks;
  const int32_t* directory;
  const float* centroids;
  const float* center;
  const float* table_codebooks;
  AllowedIds allowed;

  Rows<float> queries;  // Numbered from the tile's first.
  const Probe* probes;  // [query][probe_stride], best first.
  int32_t probe_stride;
  int32_t probe_count;
  int32_t k;
  int parts;
  int32_t fewest_part_blocks;
};

/// Calls `body(bits)` with the number of bits as a constant.
template <class Body>
void with_bits(int bits, const Body& body) {
  switch (bits) {
    case 4: return body(std::integral_constant<int, 4>{});
    case 5: return body(std::integral_constant<int, 5>{});
    case 6: return body(std::integral_constant<int, 6>{});
    case 7: return body(std::integral_constant<int, 7>{});
    default: return body(std::integral_constant<int, 8>{});
  }
}

}  // namespace plesio::detail::ivf
