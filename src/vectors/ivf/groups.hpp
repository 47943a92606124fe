// Grouping items by a small number: a stable sort of keys that hold both.
#pragma once

#include <plesio/detail/numeric.hpp>
#include "runtime/scratch.hpp"

namespace plesio::detail::ivf {

/// Items in the order of their groups, and in rising order within each.
struct Groups {
  PLESIO_INLINE static uint64_t key(int64_t group, int64_t item) {
    return static_cast<uint64_t>(group) << 32 | static_cast<uint64_t>(item);
  }

  PLESIO_INLINE int32_t group(int64_t place) const {
    return static_cast<int32_t>(keys[place] >> 32);
  }

  PLESIO_INLINE int32_t item(int64_t place) const {
    return static_cast<int32_t>(keys[place] & 0xffffffff);
  }

  /// The first place of `wanted` or, if it has no items, of a later group.
  PLESIO_INLINE int32_t start(int64_t wanted) const {
    return partition_point(0, count, [&](int32_t place) { return group(place) < wanted; });
  }

  const uint64_t* keys;
  int32_t count;
};

struct FindStarts {
  PLESIO_INLINE void operator()(int64_t group) const { starts[group] = groups.start(group); }

  Groups groups;
  int32_t* starts;
};

template <class GroupOf>
struct MakeKeys {
  PLESIO_INLINE void operator()(int64_t item) const {
    keys[item] = Groups::key(group_of(item), item);
  }

  GroupOf group_of;
  uint64_t* keys;
};

/// Sorts up to `items` items into groups from 0 to `groups`. That last one is for items to drop.
class Grouper {
 public:
  Grouper(Carver& carver, const Device& device, int64_t items, int64_t groups)
      : groups_(groups),
        keys_(carver.take<uint64_t>(items)),
        other_keys_(carver.take<uint64_t>(items)),
        spare_(carver.take<std::byte>(
            items == 0 ? 0 : static_cast<int64_t>(device.spare_bytes(items)))),
        starts_(carver.take<int32_t>(items == 0 ? 0 : groups + 1)) {}

  template <class AnyDevice, class GroupOf>
  Groups sort(const AnyDevice& device, int64_t items, const GroupOf& group_of) const {
    const auto count = static_cast<int32_t>(items);
    device.for_each("plesio::make_keys", count, MakeKeys<GroupOf>{group_of, keys_});
    const Groups groups{device.sort(keys_, other_keys_, count, 32, 32 + bit_width(groups_), spare_),
                        count};
    device.for_each("plesio::find_starts", groups_ + 1, FindStarts{groups, starts_});
    return groups;
  }

  /// On the device: `Groups::start` of each group, after `sort`.
  const int32_t* starts() const { return starts_; }

 private:
  int64_t groups_;
  uint64_t* keys_;
  uint64_t* other_keys_;
  void* spare_;
  int32_t* starts_;
};

}  // namespace plesio::detail::ivf
