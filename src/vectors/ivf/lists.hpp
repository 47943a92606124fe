// The host's part in growing and searching the lists of an inverted index.
#pragma once

#include <span>
#include <vector>

#include <plesio/detail/ivf_lists.hpp>
#include <plesio/detail/numeric.hpp>
#include "runtime/scratch.hpp"

namespace plesio::detail::ivf {

/// Runs `layout(Carver&)` on new memory, which `owner` keeps. An empty allocator means the
/// device's.
template <class Layout>
auto allocate_layout(const Device& device, const Allocator& allocator, const char* label,
                     Allocation& owner, const Layout& layout) {
  const size_t bytes = measure(layout);
  owner = {device.allocate(allocator, bytes, label), bytes};
  Carver carver(owner.memory.get());
  return layout(carver);
}

struct Growth {
  IvfList before;
  IvfList after;
  int32_t first_new_block;
  int32_t first_new_vector;  // Among all new vectors, in the order of their lists.
};

/// Gives list i `starts[i + 1] - starts[i]` more vectors, in blocks of `slots`. This may replace
/// the directory by an unwritten one; in the old one, it takes only entries that no list uses.
std::vector<Growth> grow_lists(const Device& device, const Allocator& allocator, IvfLists& lists,
                               int slots, std::span<const int32_t> starts);

/// Lets the device see what they have grown to. It is the last step that may fail.
void publish(const Device& device, const IvfLists& lists);

/// Gives a copy of `lists` memory of its own. The original must live until the device is done.
void detach(const Device& device, const Allocator& allocator, IvfLists& lists);

/// At least 1.
int64_t usual_list(const IvfLists& lists);

/// No query meets more vectors.
int64_t most_probed(const IvfLists& lists, int32_t probes);

/// A filter learns its threshold from one in so many of a query's lists, and so may expect up to as
/// many survivors for each neighbor.
int64_t probes_per_seed(int32_t probes);

/// From how many of a query's first vectors a filter learns its threshold. None if k is 0.
int32_t seed_rows(const IvfLists& lists, int32_t probes, int32_t k);

}  // namespace plesio::detail::ivf
