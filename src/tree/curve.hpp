// The order in which points are sorted: by cloud, by Hilbert cell, and inside a crowded cell by an
// exact Morton order. It decides how fast a search is, never what it finds.
#pragma once

#include <plesio/detail/search/clouds.hpp>

namespace plesio::detail {

/// Moves bit i to bit `Stride` * i, for up to 64 / `Stride` bits.
template <int Stride>
PLESIO_INLINE uint64_t spread_bits(uint64_t bits) {
  constexpr bool by_two = Stride == 2;
  bits = (bits | bits << 16 * (Stride - 1)) & (by_two ? 0x0000ffff0000ffff : 0x001f00000000ffff);
  bits = (bits | bits << 8 * (Stride - 1)) & (by_two ? 0x00ff00ff00ff00ff : 0x001f0000ff0000ff);
  bits = (bits | bits << 4 * (Stride - 1)) & (by_two ? 0x0f0f0f0f0f0f0f0f : 0x100f00f00f00f00f);
  bits = (bits | bits << 2 * (Stride - 1)) & (by_two ? 0x3333333333333333 : 0x10c30c30c30c30c3);
  return (bits | bits << (Stride - 1)) & (by_two ? 0x5555555555555555 : 0x1249249249249249);
}

/// The places of some grid cells along the Hilbert curve; each coordinate has `bits` bits.
template <int Dimensions, int Count>
PLESIO_INLINE void hilbert_places(uint32_t (&cells)[3][Count], int bits,
                                  uint64_t (&places)[Count]) {
  // Each bit turns the lower bits into the frame of its octant: a set bit reflects the first axis,
  // and a clear one swaps its own axis with the first.
  for (uint32_t bit = 1U << bits >> 1; bit > 1; bit /= 2) {
    const uint32_t lower = bit - 1;
    for (int i = 0; i < Count; ++i) {
      for (int c = 0; c < Dimensions; ++c) {
        const uint32_t swapped = (cells[c][i] & bit) != 0 ? 0 : lower;
        const uint32_t first = cells[0][i];
        cells[0][i] = ((first ^ lower) & ~swapped) | (cells[c][i] & swapped);
        if (c != 0) cells[c][i] = (cells[c][i] & ~swapped) | (first & swapped);
      }
    }
  }
  // Interleaved, the bits are the Gray code of the place. Decoding them first is cheaper.
  for (int i = 0; i < Count; ++i) {
    for (int c = 1; c < Dimensions; ++c) cells[c][i] ^= cells[c - 1][i];
    uint32_t parity = cells[Dimensions - 1][i] >> 1;
    for (int shift = 0; shift < 5; ++shift) parity ^= parity >> (1 << shift);
    places[i] = 0;
    for (int c = 0; c < Dimensions; ++c) {
      places[i] = 2 * places[i] + spread_bits<Dimensions>(cells[c][i] ^ parity);
    }
  }
}

/// How a 64-bit sort word is divided: [cloud | cell | row]. The first two are the key.
struct Curve {
  Curve() = default;

  explicit Curve(const CloudShape& shape) : dimensions(shape.dimensions) {
    // Uniform points need no spare bits; 7 keep the cores of most clusters apart.
    constexpr int spare_bits = 7;
    constexpr int bits_per_sort_pass = 8;
    const int cloud_bits = bits_for(shape.count);
    const int wanted = cloud_bits + bits_for(shape.likely_size) + spare_bits;
    row_bits = bits_for(shape.rows);
    key_bits = static_cast<int>(divide_up(wanted, bits_per_sort_pass)) * bits_per_sort_pass;
    key_bits = smaller(key_bits, 64 - row_bits);
    cell_bits = key_bits - cloud_bits;
    axis_bits = smaller(static_cast<int>(divide_up(cell_bits, larger(dimensions, 1))), 30);
    dropped_bits = larger(axis_bits * dimensions - cell_bits, 0);
  }

  static int bits_for(int32_t count) { return bit_width(larger(count, 1) - 1); }

  /// The cell of absent points, which therefore end their cloud.
  PLESIO_INLINE uint64_t last_cell() const { return (uint64_t{1} << cell_bits) - 1; }

  template <class Scalar>
  PLESIO_INLINE uint64_t key(const Box<Scalar>& frame, int32_t cloud,
                             const Point<Scalar>& p) const {
    uint64_t cell[1];
    find_cells(frame, {p}, cell);
    return key(cloud, cell[0]);
  }

  PLESIO_INLINE uint64_t key(int32_t cloud, uint64_t cell) const {
    return static_cast<uint64_t>(cloud) << cell_bits | cell;
  }

  /// Cells are cubes that tile `frame`; a point outside it takes the nearest.
  template <class Scalar, int Count>
  PLESIO_INLINE void find_cells(const Box<Scalar> frame, const Point<Scalar> (&points)[Count],
                                uint64_t (&found)[Count]) const {
    Scalar half_side = 0;  // Halves cannot overflow.
    for (int c = 0; c < 3; ++c) half_side = larger(half_side, frame.high[c] / 2 - frame.low[c] / 2);
    const int32_t side = 1 << axis_bits;
    const Scalar scale = static_cast<Scalar>(side) / half_side;
    Scalar places[3][Count];
    for (int i = 0; i < Count; ++i) {
      const Scalar position[3] = {points[i].x, points[i].y, points[i].z};
      for (int c = 0; c < 3; ++c) {
        places[c][i] = larger<Scalar>(0, (position[c] / 2 - frame.low[c] / 2) * scale);
      }
    }
    uint32_t cells[3][Count];
    for (int c = 0; c < 3; ++c) {
      for (int i = 0; i < Count; ++i) places[c][i] = smaller<Scalar>(side, places[c][i]);
      for (int i = 0; i < Count; ++i)
        cells[c][i] = smaller(static_cast<int32_t>(places[c][i]), side - 1);
    }

    if (dimensions == 3) {
      hilbert_places<3>(cells, axis_bits, found);
    } else if (dimensions == 2) {
      hilbert_places<2>(cells, axis_bits, found);
    } else {
      for (int i = 0; i < Count; ++i) found[i] = cells[0][i];
    }
    for (int i = 0; i < Count; ++i) {
      const uint64_t cell = smaller(found[i] >> dropped_bits, last_cell() - 1);
      found[i] = points[i].is_present() ? cell : last_cell();
    }
  }

  int dimensions = 0;
  int row_bits = 0;
  int key_bits = 0;
  int cell_bits = 0;
  int axis_bits = 0;
  int dropped_bits = 0;  // Of a place on the curve, for which a key has no room.
};

/// The weight of the highest bit in which two numbers differ, were they written in fixed point:
/// 0 for equal numbers, and the most for opposite signs.
template <class Scalar>
PLESIO_INLINE int highest_difference(Scalar a, Scalar b) {
  constexpr int fraction_bits = std::numeric_limits<Scalar>::digits - 1;
  const auto x = bit_cast<Bits<Scalar>>(a);
  const auto y = bit_cast<Bits<Scalar>>(b);
  if (x == y) return 0;
  const int width = bit_width(x ^ y);
  if (width == 8 * sizeof(Scalar)) return largest<int>;
  const int exponent = static_cast<int>(larger(x, y) << 1 >> (fraction_bits + 1));
  return larger(exponent, 1) + smaller(width, fraction_bits + 1);
}

/// Morton order at unlimited resolution: no spread of scales can crowd it.
template <class Scalar>
PLESIO_INLINE bool morton_less(Point<Scalar> a, Point<Scalar> b) {
  const auto below = [](Scalar u, Scalar v) {  // As <, but -0 comes before +0.
    using Signed = std::make_signed_t<Bits<Scalar>>;
    return u < v || (u == v && bit_cast<Signed>(u) < bit_cast<Signed>(v));
  };
  const int x = highest_difference(a.x, b.x);
  const int y = highest_difference(a.y, b.y);
  const int z = highest_difference(a.z, b.z);
  const bool by_x = x >= larger(y, z);
  return below(by_x ? a.x : y >= z ? a.y : a.z, by_x ? b.x : y >= z ? b.y : b.z);
}

}  // namespace plesio::detail
