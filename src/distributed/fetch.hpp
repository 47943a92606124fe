// Brings the values of neighbors from their owners. A point's row travels once, however many
// queries have it as a neighbor.
#pragma once

#include <plesio/distributed/detail/calls.hpp>
#include "distributed/call.hpp"
#include "distributed/fields.hpp"
#include "distributed/steps.hpp"
#include "runtime/arrays.hpp"

namespace plesio::detail::mpi {

struct Wanted {
  PLESIO_INLINE Address operator[](int64_t entry) const { return {ranks[entry], indices[entry]}; }
  PLESIO_INLINE bool is_remote(int64_t entry) const {
    return ranks[entry] >= 0 && ranks[entry] != own_rank;
  }

  const int32_t* ranks;
  const int32_t* indices;
  int32_t own_rank;
};

struct WantedCounts {
  int64_t remote;
  int64_t unknown;
};

struct CountWanted {
  using Value = WantedCounts;

  PLESIO_INLINE static Value identity() { return {}; }
  PLESIO_INLINE static Value join(const Value& a, const Value& b) {
    return {a.remote + b.remote, a.unknown + b.unknown};
  }

  PLESIO_INLINE Value operator()(int64_t entry) const {
    const Address point = wanted[entry];
    if (point.rank < 0) return {};
    const bool exists = point.rank < ranks && point.number >= 0 &&
                        point.number < offsets[point.rank + 1] - offsets[point.rank];
    return {wanted.is_remote(entry) ? 1 : 0, exists ? 0 : 1};
  }

  Wanted wanted;
  const int64_t* offsets;
  int ranks;
};

template <class Atomics>
struct ListWanted {
  PLESIO_INLINE void operator()(int64_t entry) const {
    if (wanted.is_remote(entry)) keys[Atomics::add(count, 1)] = wanted[entry].key();
  }

  Wanted wanted;
  int32_t* count;
  uint64_t* keys;
};

/// A first pass marks the first of equal keys. After a scan of the marks, a second keeps those.
struct KeepDistinct {
  PLESIO_INLINE void operator()(int64_t i) const {
    const bool is_first = i == 0 || sorted[i] != sorted[i - 1];
    if (keys == nullptr) {
      places[i] = is_first ? 1 : 0;
    } else if (is_first) {
      keys[places[i]] = sorted[i];
      indices[places[i]] = Address::of(sorted[i]).number;
    }
  }

  const uint64_t* sorted;
  int64_t* places;
  uint64_t* keys = nullptr;
  int32_t* indices = nullptr;
};

/// The distinct points of other ranks, in order.
struct RemotePoints {
  const uint64_t* keys = nullptr;
  const int32_t* indices = nullptr;
  int32_t count = 0;
};

template <class Word>
struct GatherValues {
  PLESIO_INLINE void operator()(int64_t i) const {
    const int64_t entry = i / own.width();
    const int64_t word = i % own.width();
    const Address point = wanted[entry];
    if (!wanted.is_remote(entry)) {
      fetched[i] = point.rank < 0 ? Word{0} : own(point.number, word);
      return;
    }
    const int32_t place =
        partition_point(0, remote.count, [&](int32_t j) { return remote.keys[j] < point.key(); });
    fetched[i] = delivered[place * own.width() + word];
  }

  Wanted wanted;
  FieldWords<Word> own;
  RemotePoints remote;
  const Word* delivered;
  Word* fetched;
};

template <class Device>
RemotePoints list_remote_points(const Device& device, Scratch& scratch, const Wanted& wanted,
                                int64_t entries, const std::vector<int64_t>& offsets,
                                const std::string& noun) {
  const int ranks = static_cast<int>(offsets.size()) - 1;
  const auto [remote, unknown] =
      total_of(device, scratch, "plesio::count_wanted", entries,
               CountWanted{wanted, upload_array(device, scratch, offsets), ranks});
  if (unknown != 0) {
    fail(device.traits().call, unknown, " of the results name no ", noun,
         " of this index; search again after a rebuild");
  }
  if (remote > max_rows) {
    fail(device.traits().call, remote, " of the results belong to other ranks; at most ", max_rows,
         " are allowed, so search fewer queries at a time");
  }
  if (remote == 0) return {};

  auto* count = carve_array<int32_t>(scratch, 1);
  auto* keys = carve_array<uint64_t>(scratch, 2 * remote);
  device.clear(count, sizeof *count);
  device.for_each("plesio::list_wanted", entries,
                  ListWanted<typename Device::Atomics>{wanted, count, keys});
  const uint64_t* sorted =
      device.sort(keys, keys + remote, static_cast<int32_t>(remote), 0, 32 + bit_width(ranks - 1),
                  carve_spare(device, scratch, remote));

  KeepDistinct keep{sorted, carve_array<int64_t>(scratch, remote + 1)};
  device.for_each("plesio::mark_distinct", remote, keep);
  counts_to_offsets(device, scratch, keep.places, remote);
  keep.keys = sorted == keys ? keys + remote : keys;
  keep.indices = carve_array<int32_t>(scratch, remote);
  device.for_each("plesio::keep_distinct", remote, keep);
  return {keep.keys, keep.indices, static_cast<int32_t>(device.read(keep.places + remote))};
}

/// Collective. `offsets` are the index's, and `noun` is what it holds.
template <class ExecutionSpace>
void fetch_values(Call<ExecutionSpace>& call, Workspace& workspace, const FetchRequest& request,
                  const std::vector<int64_t>& offsets, const std::string& noun) {
  const auto& device = call.device;
  Collective& ranks = call.ranks;
  Scratch scratch(device, &workspace);
  const Wanted wanted{request.ranks, request.indices, ranks.rank()};
  const int64_t width = row_bytes(request.values);

  void* fetched = nullptr;
  RemotePoints remote;
  Shares owners;
  ranks.attempt([&] {
    require_rows(ranks.call(), request.values, offsets[ranks.rank() + 1] - offsets[ranks.rank()],
                 (noun + "s").c_str());
    // The caller's code makes the View; going through the device words a failure as all others.
    const auto allocate = [&](size_t, const char*) {
      fetched = request.allocate();
      return std::shared_ptr<void>(&fetched, [](void*) {});
    };
    device.allocate(allocate, request.entries * width, "plesio::fetched");
    remote = list_remote_points(device, scratch, wanted, request.entries, offsets, noun);
    if (remote.count != 0)
      owners = shares_of(device, scratch, remote.keys, remote.count, ranks.size());
  });
  ranks.agree({{"the size of a row of values", static_cast<double>(width)}});

  const Shares askers = ranks.announce(owners);
  int32_t* asked = nullptr;
  std::byte* packed = nullptr;
  std::byte* delivered = nullptr;
  ranks.attempt([&] {
    asked = carve_array<int32_t>(scratch, end_of(askers));
    packed = carve_array<std::byte>(scratch, end_of(askers) * width);
    delivered = carve_array<std::byte>(scratch, remote.count * width);
  });
  call.exchange.run({{remote.indices, owners, asked, askers, sizeof(int32_t)}});
  ranks.attempt([&] {
    pack_field(device, request.values, ChosenRows{.list = asked, .count = end_of(askers)}, packed);
  });
  call.exchange.run({{packed, askers, delivered, owners, static_cast<size_t>(width)}});
  ranks.finish([&] {
    with_word_of(request.values, [&]<class Word>(Word) {
      const FieldWords<Word> own(request.values);
      device.for_each("plesio::gather_values", request.entries * own.width(),
                      GatherValues<Word>{wanted, own, remote, reinterpret_cast<Word*>(delivered),
                                         static_cast<Word*>(fetched)});
    });
  });
}

}  // namespace plesio::detail::mpi
