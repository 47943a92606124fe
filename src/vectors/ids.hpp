// The caller's ids, for every kind of index: copying, checking and sorting them.
#pragma once

#include <vector>

#include "runtime/arrays.hpp"
#include "runtime/scratch.hpp"
#include "vectors/findings.hpp"
#include "vectors/tuning.hpp"

namespace plesio::detail::vectors {

struct CountIds {
  PLESIO_INLINE void operator()(int64_t i) const { ids[i] = first + i; }

  int64_t* ids;
  int64_t first;
};

struct WidenIds {
  PLESIO_INLINE void operator()(int64_t i) const { ids[i] = given[i]; }

  Integers given;
  int64_t* ids;
};

template <class Atomics>
struct InspectIds {
  PLESIO_INLINE void operator()(int64_t run) const {
    int64_t most = -1;
    int64_t least = 0;
    for (int64_t i = run; i < count; i += runs) {
      most = larger(most, ids[i]);
      least = smaller(least, ids[i]);
      if (ids[i] == -1) Atomics::min(&findings->first_padding_id, i);
    }
    if (least < 0) Atomics::min(&findings->least_id, least);
    Atomics::max(&findings->largest_id, most);
  }

  const int64_t* ids;
  int64_t count;
  int64_t runs;
  Findings* findings;
};

template <class AnyDevice>
void inspect_ids(const AnyDevice& device, const int64_t* ids, int64_t count, Findings* findings) {
  const int64_t runs = AnyDevice::is_host ? 1 : divide_up(count, 64);
  device.for_each("plesio::inspect_ids", runs,
                  InspectIds<typename AnyDevice::Atomics>{ids, count, runs, findings});
}

/// Copies ids from the host or the device to `to`, as 64-bit integers.
template <class AnyDevice>
void copy_ids(const AnyDevice& device, const Array& ids, int64_t* to) {
  const Integers given(ids);
  const int64_t count = ids.extent[0];
  if (device.traits().is_host || ids.device_accessible) {
    return device.for_each("plesio::copy_ids", count, WidenIds{given, to});
  }
  device.wait();
  std::vector<int64_t> packed(smaller<int64_t>(count, tuning::upload_chunk_bytes / 8));
  for (int64_t done = 0; done < count; done += std::ssize(packed)) {
    const int64_t size = smaller<int64_t>(std::ssize(packed), count - done);
    for (int64_t i = 0; i < size; ++i) packed[i] = given[done + i];
    device.upload(to + done, packed.data(), size * sizeof(int64_t));
  }
}

struct SortedIds {
  /// The first place of `id`, or `count`.
  PLESIO_INLINE int32_t find(int64_t id) const {
    const auto key = static_cast<uint64_t>(id);
    const int32_t place = partition_point(0, count, [&](int32_t i) { return keys[i] < key; });
    return place < count && keys[place] == key ? place : count;
  }

  const uint64_t* keys;
  int32_t count;
};

/// The caller's ids on the device, and room to sort them.
struct WantedIds {
  WantedIds(Carver& carver, const Device& device, int64_t count)
      : count(static_cast<int32_t>(count)),
        ids(carver.take<int64_t>(count)),
        keys(carver.take<uint64_t>(count)),
        other_keys(carver.take<uint64_t>(count)),
        spare(carver.take<std::byte>(static_cast<int64_t>(device.spare_bytes(count)))) {}

  SortedIds sort(const Device& device) const {
    device.copy(keys, ids, count * sizeof(int64_t));
    return {device.sort(keys, other_keys, count, 0, 64, spare), count};
  }

  int32_t count;
  int64_t* ids;
  uint64_t* keys;
  uint64_t* other_keys;
  void* spare;
};

}  // namespace plesio::detail::vectors
