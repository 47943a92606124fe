// An IVF-PQ index's memory, and the host's part in growing it.
#pragma once

#include <span>
#include <vector>

#include "vectors/ivf/ivf.hpp"
#include "vectors/ivf/lists.hpp"

namespace plesio::detail::ivf {

/// An index with the same training and contents in memory of its own. It waits.
IvfStore copy_of(const Device& device, const IvfStore& store);

/// Uninitialized.
IvfQuantizers allocate_quantizers(const Device& device, const IvfStore& store);

/// The length of the longest residual that host codebooks can express, rounded up.
float longest_residual(const IvfShape& shape, std::span<const float> codebooks);

/// `contents` with blocks for `size` vectors, however they fall into lists: the same, or a copy.
IvfContents with_blocks_for(const Device& device, const IvfStore& store, IvfContents contents,
                            int64_t size);

/// Lets the device see the lists of `contents`, and makes them the store's.
void commit(const Device& device, IvfStore& store, IvfContents contents);

/// The number of vectors before each list, and then their total.
std::vector<int32_t> list_offsets(const IvfContents& contents);

}  // namespace plesio::detail::ivf
