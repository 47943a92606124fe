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

/// The place of a grid cell along the Hilbert curve; each coordinate has `bits` bits.
template <int Dimensions>
PLESIO_INLINE uint64_t hilbert_place(uint32_t (&cell)[3], int bits) {
  // Each bit turns the lower bits into the frame of its octant: a set bit reflects the first axis,
  // and a clear one swaps its own axis with the first.
  for (uint32_t bit = 1U << bits >> 1; bit > 1; bit /= 2) {
    const uint32_t lower = bit - 1;
    for (int c = 0; c < Dimensions; ++c) {
      const uint32_t swapped = (cell[c] & bit) != 0 ? 0 : lower;
      const uint32_t first = cell[0];
      cell[0] = ((first ^ lower) & ~swapped) | (cell[c] & swapped);
      if (c != 0) cell[c] = (cell[c] & ~swapped) | (first & swapped);
    }
  }
  // Interleaved, the bits are the Gray code of the place. Decoding them first is cheaper.
  for (int c = 1; c < Dimensions; ++c) cell[c] ^= cell[c - 1];
  uint32_t parity = cell[Dimensions - 1] >> 1;
  for (int shift = 1; shift < 32; shift *= 2) parity ^= parity >> shift;
  uint64_t place = 0;
  for (int c = 0; c < Dimensions; ++c)
    place = 2 * place + spread_bits<Dimensions>(cell[c] ^ parity);
  return place;
}

/// How a 64-bit sort word is divided: [cloud | cell | row]. The first two are the key.
struct Curve {
  Curve() = default;

  explicit Curve(const CloudShape& shape) : dimensions(shape.dimensions) {
    // Uniform points need no spare bits; 8 keep the cores of most clusters apart.
    constexpr int spare_bits = 8;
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

  /// Cells are cubes that tile `frame`; a point outside it takes the nearest.
  template <class Scalar>
  PLESIO_INLINE uint64_t key(const Box<Scalar>& frame, int32_t cloud,
                             const Point<Scalar>& p) const {
    const uint64_t cloud_part = static_cast<uint64_t>(cloud) << cell_bits;
    if (!p.is_present()) return cloud_part | last_cell();

    Scalar half_side = 0;  // Halves cannot overflow.
    for (int c = 0; c < 3; ++c) half_side = larger(half_side, frame.high[c] / 2 - frame.low[c] / 2);
    const uint32_t cells = 1U << axis_bits;
    const Scalar scale = static_cast<Scalar>(cells) / half_side;
    const auto quantize = [&](Scalar x, int c) {
      const Scalar place = (x / 2 - frame.low[c] / 2) * scale;
      return smaller(static_cast<uint32_t>(clamp<Scalar>(place, 0, cells)), cells - 1);
    };
    uint32_t cell[3] = {quantize(p.x, 0), quantize(p.y, 1), quantize(p.z, 2)};
    const uint64_t place = dimensions == 3   ? hilbert_place<3>(cell, axis_bits)
                           : dimensions == 2 ? hilbert_place<2>(cell, axis_bits)
                                             : cell[0];
    return cloud_part | smaller(place >> dropped_bits, last_cell() - 1);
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
