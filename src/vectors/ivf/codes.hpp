// How codes lie in memory. A code has one symbol of 4 to 8 bits for each subquantizer.
#pragma once

#include <plesio/detail/ivf_store.hpp>
#include <plesio/detail/numeric.hpp>

namespace plesio::detail::ivf {

inline constexpr int block_slots = 32;

PLESIO_INLINE int32_t blocks_for(int64_t vectors) {
  return static_cast<int32_t>(divide_up(vectors, block_slots));
}

/// Symbol j of symbols that are packed into `unit(0)`, `unit(1)`, ... from the lowest bit up.
template <int UnitBits, class Units>
PLESIO_INLINE uint32_t unpack(const Units& unit, int j, int bits) {
  const int first = j * bits / UnitBits;
  const int shift = j * bits % UnitBits;
  uint32_t symbol = unit(first) >> shift;
  if (shift + bits > UnitBits) symbol |= unit(first + 1) << (UnitBits - shift);
  return symbol & ((1U << bits) - 1);
}

/// The inverse: one unit of `count` packed symbols, with the next one's bits above it.
template <int UnitBits, class Symbols>
PLESIO_INLINE uint32_t pack(const Symbols& symbol, int count, int bits, int unit) {
  uint32_t packed = 0;
  for (int j = unit * UnitBits / bits; j < count && j * bits < (unit + 1) * UnitBits; ++j) {
    const int shift = j * bits - unit * UnitBits;
    packed |= shift >= 0 ? symbol(j) << shift : symbol(j) >> -shift;
  }
  return packed;
}

/// Vectors in slots, 32 slots to a block. A block holds the first word of all its codes, then the
/// second and so on, then the precomputed terms if there are any, then the ids.
///
/// On a GPU, a code's j-th symbol is that of subquantizer j ^ (slot & swizzle). The 32 lanes that
/// scan a block then read different columns of a look-up table, which are different memory banks.
struct Blocks {
  Blocks(const IvfStore& store, const IvfContents& contents, bool is_host)
      : memory(static_cast<uint32_t*>(contents.blocks.memory.get())),
        symbols(store.shape.subquantizers),
        bits(store.shape.bits),
        code_words(static_cast<int>(divide_up(store.shape.code_bytes(), sizeof(uint32_t)))),
        slot_words(code_words + (store.has_terms() ? 3 : 2)),
        swizzle(is_host ? 0 : smaller(symbols & -symbols, block_slots) - 1) {}

  size_t block_bytes() const { return block_slots * sizeof(uint32_t) * slot_words; }

  PLESIO_INLINE bool has_terms() const { return slot_words == code_words + 3; }

  PLESIO_INLINE uint32_t* row(int32_t block, int word) const {
    return memory + (int64_t{block} * slot_words + word) * block_slots;
  }

  PLESIO_INLINE float* terms(int32_t block) const {
    return reinterpret_cast<float*>(row(block, code_words));
  }

  PLESIO_INLINE int64_t* ids(int32_t block) const {
    return reinterpret_cast<int64_t*>(row(block, slot_words - 2));
  }

  PLESIO_INLINE uint32_t symbol(int32_t block, int slot, int subquantizer) const {
    const uint32_t* words = row(block, 0) + slot;
    return unpack<32>([&](int word) { return words[word * block_slots]; },
                      subquantizer ^ (slot & swizzle), bits);
  }

  uint32_t* memory;
  int symbols;
  int bits;
  int code_words;
  int slot_words;
  int swizzle;
};

/// The product quantizer's codewords.
struct Codebooks {
  Codebooks(const IvfShape& shape, const float* values)
      : values(values), width(shape.width()), bits(shape.bits) {}

  PLESIO_INLINE const float* codeword(int subquantizer, uint32_t symbol) const {
    return values + ((subquantizer << bits) + symbol) * width;
  }

  /// One component of the residual for which `symbol(subquantizer)` is the code.
  template <class Symbols>
  PLESIO_INLINE float decode(const Symbols& symbol, int component) const {
    const int subquantizer = component / width;
    return codeword(subquantizer, symbol(subquantizer))[component - subquantizer * width];
  }

  const float* values;
  int width;
  int bits;
};

}  // namespace plesio::detail::ivf
