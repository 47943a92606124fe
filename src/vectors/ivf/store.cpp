#include "vectors/ivf/store.hpp"

#include <cmath>
#include <utility>

#include "runtime/arrays.hpp"
#include "vectors/block_copy.hpp"
#include "vectors/ivf/codes.hpp"

namespace plesio::detail {

IvfStore::IvfStore(int64_t dimensions, int64_t lists, int64_t subquantizers,
                   IvfPqIndexOptions options)
    : shape{static_cast<int>(dimensions), static_cast<int>(lists), static_cast<int>(subquantizers),
            options.bits, options.metric},
      options(std::move(options)) {
  ivf::check_shape("plesio::IvfPqIndex", dimensions, lists, subquantizers, this->options);
}

IvfStore::IvfStore(IvfStore&& other) noexcept
    : shape(other.shape),
      options(std::move(other.options)),
      quantizers(std::exchange(other.quantizers, {})),
      contents(std::exchange(other.contents, {})) {}

IvfStore& IvfStore::operator=(IvfStore&& other) noexcept {
  shape = other.shape;
  quantizers = std::exchange(other.quantizers, {});
  contents = std::exchange(other.contents, {});
  std::swap(options, other.options);
  return *this;
}

bool IvfStore::has_terms() const {
  if (shape.metric != Metric::squared_l2) return false;
  if (options.precomputed_terms == PrecomputedTerms::automatic) return shape.code_bytes() >= 8;
  return options.precomputed_terms == PrecomputedTerms::always;
}

size_t IvfStore::bytes() const {
  return quantizers.allocation.bytes + contents.blocks.bytes + contents.index.bytes;
}

}  // namespace plesio::detail

namespace plesio::detail::ivf {
namespace {

constexpr const char* label = "plesio::ivf_pq_index";

/// An index takes at most this much besides a code for each vector, and half a byte for the
/// directory. What a slot leaves of it is the room to grow.
constexpr double most_extra_bytes = 15.5;

}  // namespace

IvfStore copy_of(const Device& device, const IvfStore& store) {
  const IvfShape& shape = store.shape;
  IvfStore copy(shape.dimensions, shape.lists, shape.subquantizers, store.options);
  const auto copy_own = [&](Allocation& block, auto&... arrays) {
    copy_block(device, store.options.allocator, label, block.memory, block.bytes, arrays...);
  };
  IvfQuantizers& quantizers = copy.quantizers = store.quantizers;
  IvfContents& contents = copy.contents = store.contents;
  copy_own(quantizers.allocation, quantizers.centroids, quantizers.codebooks,
           quantizers.table_codebooks, quantizers.center);
  copy_own(contents.blocks);
  detach(device, store.options.allocator, contents);
  device.wait();
  return copy;
}

IvfQuantizers allocate_quantizers(const Device& device, const IvfStore& store) {
  const int64_t dimensions = store.shape.dimensions;
  IvfQuantizers made;
  allocate_layout(device, store.options.allocator, label, made.allocation, [&](Carver& carver) {
    made.centroids = carver.take<float>(dimensions * store.shape.lists);
    made.codebooks = carver.take<float>(dimensions * store.shape.codewords());
    made.table_codebooks = carver.take<float>(dimensions * store.shape.codewords());
    made.center = carver.take<float>(dimensions);
  });
  return made;
}

float longest_residual(const IvfShape& shape, std::span<const float> codebooks) {
  const Codebooks books(shape, codebooks.data());
  double total = 0;
  for (int m = 0; m < shape.subquantizers; ++m) {
    double longest = 0;
    for (int symbol = 0; symbol < shape.codewords(); ++symbol) {
      double length = 0;
      for (int c = 0; c < books.width; ++c) length += square<double>(books.codeword(m, symbol)[c]);
      longest = larger(longest, length);
    }
    total += longest;
  }
  const double length = smaller<double>(std::sqrt(total), largest<float>);
  return std::nextafter(static_cast<float>(length), infinity<float>);
}

IvfContents with_blocks_for(const Device& device, const IvfStore& store, IvfContents contents,
                            int64_t size) {
  if (size <= contents.capacity) return contents;
  const size_t block_bytes = Blocks(store, contents, true).block_bytes();
  const double growth = (store.shape.code_bytes() + most_extra_bytes) * block_slots /
                        static_cast<double>(block_bytes);
  // The lists' partly filled blocks use up room, but a quarter stays so that growth is geometric.
  const auto room = static_cast<int64_t>((growth - 1) * static_cast<double>(contents.size));
  const int64_t spare = larger(room - int64_t{block_slots} * store.shape.lists, room / 4);
  contents.capacity = clamp(contents.size + spare, size, max_rows);

  // Only the last block of a list can have free slots.
  const int64_t blocks =
      contents.capacity / block_slots + smaller<int64_t>(contents.capacity, store.shape.lists);
  const Allocation old = contents.blocks;
  std::byte* memory =
      allocate_layout(device, store.options.allocator, label, contents.blocks, [&](Carver& carver) {
        return carver.take<std::byte>(blocks * static_cast<int64_t>(block_bytes));
      });
  const size_t used = contents.blocks_used * block_bytes;
  device.copy(memory, old.memory.get(), used);
  device.clear(memory + used, contents.blocks.bytes - used);  // Scans read whole blocks.
  return contents;
}

void commit(const Device& device, IvfStore& store, IvfContents contents) {
  publish(device, contents);
  store.contents = std::move(contents);
}

std::vector<int32_t> list_offsets(const IvfContents& contents) {
  std::vector<int32_t> offsets{0};
  for (const IvfList& list : contents.lists) offsets.push_back(offsets.back() + list.size);
  return offsets;
}

}  // namespace plesio::detail::ivf
