// Making room for new vectors at the ends of their lists, for any device.
#pragma once

#include "vectors/ivf/groups.hpp"
#include "vectors/ivf/ivf.hpp"
#include "vectors/ivf/lists.hpp"
#include "vectors/lanes.hpp"

namespace plesio::detail::ivf {

struct ListOf {
  PLESIO_INLINE int64_t operator()(int64_t i) const { return lists[i]; }

  const int32_t* lists;
};

struct ExtendDirectory {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t list) const {
    const Growth grown = growth[list];
    const int32_t* from = old_directory + grown.before.first_entry;
    int32_t* to = directory + grown.after.first_entry;
    const int64_t kept = divide_up(grown.before.size, slots);
    if (from != to) lanes.each(kept, [&](int64_t i) { to[i] = from[i]; });
    lanes.each(divide_up(grown.after.size, slots) - kept, [&](int64_t i) {
      to[kept + i] = slots == 1 ? first_row + groups.item(grown.first_new_vector + i)
                                : grown.first_new_block + static_cast<int32_t>(i);
    });
  }

  const Growth* growth;
  int slots;
  Groups groups;
  int32_t first_row;
  const int32_t* old_directory;
  int32_t* directory;
};

class ListGrower {
 public:
  /// For up to `rows` vectors at a time.
  ListGrower(Carver& carver, const Device& device, int32_t lists, int64_t rows)
      : lists_(lists), grouper_(carver, device, rows, lists), growth_(carver.take<Growth>(lists)) {}

  /// On the device, for each list, after `grow`.
  const Growth* growth() const { return growth_; }

  /// Puts `count` vectors into the lists that `chosen` names, returns them by list, and waits. With
  /// one slot to a block they are the next rows; else their blocks are new, and yet to be filled.
  template <class AnyDevice>
  Groups grow(const AnyDevice& device, const Allocator& allocator, IvfLists& lists, int slots,
              const int32_t* chosen, int64_t count) const {
    const Groups groups = grouper_.sort(device, count, ListOf{chosen});
    std::vector<int32_t> starts(lists_ + 1);
    device.download(starts.data(), grouper_.starts(), starts.size() * sizeof(int32_t));

    const Allocation old_index = lists.index;  // Keeps the old directory until it is copied.
    const int32_t* old_directory = lists.directory;
    const auto first_row = static_cast<int32_t>(lists.size);
    const std::vector<Growth> growth = grow_lists(device, allocator, lists, slots, starts);
    device.upload(growth_, growth.data(), growth.size() * sizeof(Growth));
    for_each_row(
        device, "plesio::extend_directory", lists_,
        ExtendDirectory{growth_, slots, groups, first_row, old_directory, lists.directory});
    device.wait();
    return groups;
  }

 private:
  int32_t lists_;
  Grouper grouper_;
  Growth* growth_;
};

}  // namespace plesio::detail::ivf
