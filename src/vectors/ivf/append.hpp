// Appending codes to their lists, for any device. They are written past the lists' ends, and count
// only once the grown contents are committed.
#pragma once

#include "vectors/ivf/codes.hpp"
#include "vectors/ivf/list_grower.hpp"
#include "vectors/ivf/store.hpp"

namespace plesio::detail::ivf {

/// Encoded vectors outside the index.
struct Batch {
  Batch(Carver& carver, const IvfShape& shape, int bits, int64_t rows)
      : bits(bits),
        code_bytes((shape.subquantizers * bits + 7) / 8),
        lists(carver.take<int32_t>(rows)),
        ids(carver.take<int64_t>(rows)),
        codes(carver.take<std::uint8_t>(rows * code_bytes)) {}

  PLESIO_INLINE uint32_t symbol(int64_t i, int subquantizer) const {
    const std::uint8_t* code = codes + i * code_bytes;
    return unpack<8>([&](int byte) { return uint32_t{code[byte]}; }, subquantizer, bits);
  }

  int bits;  // What a symbol takes here, which may be more than in the index.
  int code_bytes;
  int32_t* lists;  // One past the last list drops a vector.
  int64_t* ids;
  std::uint8_t* codes;
};

struct StoreCodes {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t place) const {
    const int32_t i = groups.item(place);
    const int32_t list = groups.group(place);
    const Growth& grown = growth[list];
    const int64_t position = grown.before.size + place - grown.first_new_vector;
    const int32_t block = directory[grown.after.first_entry + position / block_slots];
    const auto slot = static_cast<int>(position % block_slots);

    const auto swizzled = [&](int j) { return batch.symbol(i, j ^ (slot & blocks.swizzle)); };
    lanes.each(blocks.code_words, [&](int64_t w) {
      const auto word = static_cast<int>(w);
      blocks.row(block, word)[slot] = pack<32>(swizzled, blocks.symbols, blocks.bits, word);
    });
    if (lanes.leads()) blocks.ids(block)[slot] = batch.ids[i];
    if (!blocks.has_terms()) return;

    // The part of |q - c - r|² that is left without q; see scan.hpp.
    const float* centroid = centroids + int64_t{list} * dimensions;
    const float term = lanes.sum(dimensions, [&](int64_t c) {
      const float r = books.decode([&](int m) { return batch.symbol(i, m); }, static_cast<int>(c));
      return product(r, r + product(2.0F, centroid[c] - center[c]));
    });
    if (lanes.leads()) blocks.terms(block)[slot] = term;
  }

  Batch batch;
  Groups groups;
  const Growth* growth;
  const int32_t* directory;
  Blocks blocks;
  Codebooks books;
  int dimensions;
  const float* centroids;
  const float* center;
};

class Appender {
 public:
  /// For up to `rows` vectors at a time, whose symbols take `bits` bits.
  Appender(Carver& carver, const Device& device, const IvfShape& shape, int bits, int64_t rows)
      : batch(carver, shape, bits, rows), grower_(carver, device, shape.lists, rows) {}

  /// Appends the batch's first `count` vectors, for which `contents` must have blocks, and waits.
  template <class AnyDevice>
  void append(const AnyDevice& device, const IvfStore& store, IvfContents& contents,
              int64_t count) const {
    const IvfShape& shape = store.shape;
    const int64_t size = contents.size;
    const Groups groups =
        grower_.grow(device, store.options.allocator, contents, block_slots, batch.lists, count);
    const IvfQuantizers& quantizers = store.quantizers;
    for_each_row(device, "plesio::store_codes", contents.size - size,
                 StoreCodes{batch, groups, grower_.growth(), contents.directory,
                            Blocks(store, contents, AnyDevice::is_host),
                            Codebooks(shape, quantizers.codebooks), shape.dimensions,
                            quantizers.centroids, quantizers.center});
    device.wait();
  }

  Batch batch;

 private:
  ListGrower grower_;
};

}  // namespace plesio::detail::ivf
