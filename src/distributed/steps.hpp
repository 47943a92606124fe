// Small steps that several distributed calls share.
#pragma once

#include <vector>

#include "distributed/collective.hpp"
#include "runtime/arrays.hpp"
#include "runtime/scratch.hpp"

namespace plesio::detail::mpi {

template <class T>
T* carve_array(Scratch& scratch, int64_t count) {
  return scratch.carve([&](Carver& carver) { return carver.take<T>(count); });
}

inline void* carve_spare(const Device& device, Scratch& scratch, int64_t count) {
  return carve_array<std::byte>(scratch, static_cast<int64_t>(device.spare_bytes(count)));
}

template <class T>
T* upload_array(const Device& device, Scratch& scratch, const std::vector<T>& values) {
  T* copy = carve_array<T>(scratch, std::ssize(values));
  device.upload(copy, values.data(), values.size() * sizeof(T));
  return copy;
}

template <class T>
std::vector<T> download_array(const Device& device, const T* values, int64_t count) {
  std::vector<T> copy(count);
  device.download(copy.data(), values, count * sizeof(T));
  return copy;
}

/// Reduces, and waits for the result.
template <class Device, class Step>
typename Step::Value total_of(const Device& device, Scratch& scratch, const char* label,
                              int64_t count, const Step& step) {
  if (count == 0) return Step::identity();
  auto* result = carve_array<typename Step::Value>(scratch, 1);
  device.reduce(label, count, step, result, carve_spare(device, scratch, 1));
  return device.read(result);
}

/// Turns `count` counts into offsets, of which there is one more.
inline void counts_to_offsets(const Device& device, Scratch& scratch, int64_t* values,
                              int64_t count) {
  device.clear(values + count, sizeof *values);
  device.scan(values, count + 1, carve_spare(device, scratch, count + 1));
}

/// How many copies a wave can hold within `cap` bytes; at least one.
inline int64_t copies_within(size_t cap, double bytes_each) {
  return static_cast<int64_t>(clamp(static_cast<double>(cap) / bytes_each, 1.0, max_rows / 2.0));
}

/// Sorts as (rank, number) does.
struct Address {
  PLESIO_INLINE static Address of(uint64_t key) {
    return {static_cast<int32_t>(key >> 32), static_cast<int32_t>(key & ~0U)};
  }

  PLESIO_INLINE uint64_t key() const {
    return static_cast<uint64_t>(rank) << 32 | static_cast<uint32_t>(number);
  }

  int32_t rank;
  int32_t number;
};

struct FindRanks {
  PLESIO_INLINE void operator()(int64_t rank) const {
    starts[rank] =
        partition_point(0, count, [&](int32_t i) { return Address::of(keys[i]).rank < rank; });
  }

  const uint64_t* keys;
  int32_t count;
  int32_t* starts;
};

/// The run of each rank in sorted addresses. It waits.
template <class Device>
Shares shares_of(const Device& device, Scratch& scratch, const uint64_t* keys, int32_t count,
                 int ranks) {
  auto* found = carve_array<int32_t>(scratch, ranks + 1);
  device.for_each("plesio::find_ranks", ranks + 1, FindRanks{keys, count, found});
  const std::vector<int32_t> starts = download_array(device, found, ranks + 1);
  Shares shares;
  for (int rank = 0; rank < ranks; ++rank) {
    const int32_t length = starts[rank + 1] - starts[rank];
    if (length != 0) shares.push_back({rank, starts[rank], length});
  }
  return shares;
}

/// Gives real entries this rank, and padding rank -1. It writes as much as a search does of
/// indices, so a thread stores several at once.
struct MarkOwner {
  static constexpr int width = 4;

  struct alignas(width * sizeof(int32_t)) Group {
    int32_t ranks[width];
  };

  PLESIO_INLINE int32_t owner(int64_t row, int64_t column) const {
    return counts == nullptr || column < counts[row] ? rank : -1;
  }

  PLESIO_INLINE void operator()(int64_t group) const {
    const int64_t first = group * width;
    if (first + width > entries) {
      for (int64_t i = first; i < entries; ++i) ranks[i] = owner(i / k, i % k);
      return;
    }
    int64_t row = first / k;
    int64_t column = first - row * k;
    Group marked;
    for (int32_t& mark : marked.ranks) {
      mark = owner(row, column);
      if (++column == k) {
        column = 0;
        ++row;
      }
    }
    reinterpret_cast<Group*>(ranks)[group] = marked;
  }

  int32_t* ranks;  // The start of an allocation.
  int64_t entries;
  int32_t rank;
  const int32_t* counts = nullptr;  // Of rows of k entries. Null if there is no padding.
  int64_t k = 1;
};

template <class Device>
void mark_owner(const Device& device, const MarkOwner& step) {
  device.for_each("plesio::mark_owner", divide_up(step.entries, MarkOwner::width), step);
}

/// Merges a sorted list into a sorted row with room for k, from the back so that it needs no other
/// memory. Returns the row's new length.
template <class Row, class List, class Before>
PLESIO_INLINE int32_t merge_into(const Row& row, int32_t held, const List& list, int32_t added,
                                 int32_t k, const Before& before) {
  const int64_t all = int64_t{held} + added;
  for (int64_t place = all - 1; added > 0; --place) {
    const bool is_held = held > 0 && before(list[added - 1], row[held - 1]);
    const auto entry = is_held ? row[--held] : list[--added];
    if (place < k) row.set(place, entry);
  }
  return static_cast<int32_t>(smaller<int64_t>(all, k));
}

}  // namespace plesio::detail::mpi
