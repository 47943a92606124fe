// The lists of an inverted index, whatever they hold. It needs no Kokkos header.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace plesio::detail {

struct Allocation {
  std::shared_ptr<void> memory;
  std::size_t bytes = 0;
};

/// A list's vectors lie in blocks, whose numbers are consecutive entries of the directory. A block
/// is 32 codes, or one row of whole vectors.
struct IvfList {
  std::int32_t size = 0;
  std::int32_t first_entry = 0;
  std::int32_t entries = 0;  // Those that are set aside for it.
};

struct IvfLists {
  std::vector<std::int64_t> sizes(int count) const {
    std::vector<std::int64_t> all(count);
    for (std::size_t i = 0; i < lists.size(); ++i) all[i] = lists[i].size;
    return all;
  }

  Allocation index;  // Holds the next two.
  IvfList* device_lists = nullptr;
  std::int32_t* directory = nullptr;
  std::int32_t entries = 0;
  std::int32_t entries_used = 0;
  std::int32_t blocks_used = 0;

  std::vector<IvfList> lists;  // Empty until the first vector comes.
  std::int32_t longest_list = 0;
  std::int64_t size = 0;
};

}  // namespace plesio::detail
