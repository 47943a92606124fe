// An index's memory, and the host's part in growing it.
#pragma once

#include <span>
#include <vector>

#include "runtime/scratch.hpp"
#include "vectors/ivf/ivf.hpp"

namespace plesio::detail::ivf {

/// Runs `layout(Carver&)` on new memory, which `owner` keeps. An empty allocator means the
/// device's.
template <class Layout>
auto allocate_layout(const Device& device, const Allocator& allocator, const char* label,
                     Allocation& owner, const Layout& layout) {
  const size_t bytes = measure(layout);
  owner = {allocator ? device.allocate(allocator, bytes, label) : device.allocate(bytes, label),
           bytes};
  Carver carver(owner.memory.get());
  return layout(carver);
}

/// An index with the same training and contents in memory of its own. It waits.
IvfStore copy_of(const Device& device, const IvfStore& store);

/// Uninitialized.
IvfQuantizers allocate_quantizers(const Device& device, const IvfStore& store);

/// The length of the longest residual that host codebooks can express, rounded up.
float longest_residual(const IvfShape& shape, std::span<const float> codebooks);

/// `contents` with blocks for `size` vectors, however they fall into lists: the same, or a copy.
IvfContents with_blocks_for(const Device& device, const IvfStore& store, IvfContents contents,
                            int64_t size);

struct Growth {
  IvfList before;
  IvfList after;
  int32_t first_new_block;
  int32_t first_new_vector;  // Among all new vectors, in the order of their lists.
};

/// Gives list i `starts[i + 1] - starts[i]` more slots. This may replace the directory by an
/// unwritten one; in the old one, it takes only entries that no list uses.
std::vector<Growth> grow_lists(const Device& device, const IvfStore& store, IvfContents& contents,
                               std::span<const int32_t> starts);

/// Lets the device see the lists of `contents`, and makes them the store's.
void commit(const Device& device, IvfStore& store, IvfContents contents);

/// The number of vectors before each list, and then their total.
std::vector<int32_t> list_offsets(const IvfContents& contents);

}  // namespace plesio::detail::ivf
