// Results with a list of any length for each query: how they travel, and how they are joined.
#pragma once

#include <vector>

#include <plesio/distributed/neighbors.hpp>
#include "distributed/call.hpp"
#include "distributed/merge_steps.hpp"
#include "runtime/access.hpp"
#include "runtime/portable/views.hpp"

namespace plesio::detail::mpi {

template <class Scalar, class MemorySpace>
EntryLists<Scalar> lists_of(const Matches<Scalar, MemorySpace>& matches, Columns columns) {
  return {
      matches.offsets.data(),
      Entries<Scalar>{.indices = matches.indices.data(),
                      .distances = columns.distances ? matches.squared_distances.data() : nullptr,
                      .shifts = columns.shifts ? matches.shifts.data() : nullptr}};
}

struct TakeLengths {
  PLESIO_INLINE void operator()(int64_t list) const {
    lengths[list] = offsets[list + 1] - offsets[list];
  }

  const int64_t* offsets;
  int64_t* lengths;
};

template <class Device>
int64_t* lengths_of(const Device& device, Scratch& scratch, const int64_t* offsets, int64_t lists) {
  auto* lengths = carve_array<int64_t>(scratch, lists);
  device.for_each("plesio::take_lengths", lists, TakeLengths{offsets, lengths});
  return lengths;
}

struct LookUp {
  PLESIO_INLINE void operator()(int64_t i) const { places[i] = values[places[i]]; }

  const int64_t* values;
  int64_t* places;
};

/// From shares of lists, which lie end to end, to shares of their entries. It waits.
template <class Device>
Shares entries_of(const Device& device, Scratch& scratch, Shares shares, const int64_t* offsets) {
  if (shares.empty()) return shares;
  std::vector<int64_t> ends;
  for (const Share& share : shares) ends.push_back(share.end());
  int64_t* places = upload_array(device, scratch, ends);
  device.for_each("plesio::look_up", std::ssize(ends), LookUp{offsets, places});
  ends = download_array(device, places, std::ssize(ends));
  for (size_t i = 0; i < shares.size(); ++i) {
    shares[i].begin = i == 0 ? 0 : ends[i - 1];
    shares[i].count = ends[i] - shares[i].begin;
  }
  return shares;
}

template <class Scalar>
struct CountMatches {
  PLESIO_INLINE void operator()(int64_t item) const {
    const int32_t row = replies.routes.wave.row(item);
    int64_t count = own.length(row);
    replies.routes.each_copy(item,
                             [&](int32_t, int32_t slot) { count += replies.lists.length(slot); });
    counts[row] = count;
  }

  Replies<Scalar> replies;
  EntryLists<Scalar> own;
  int64_t* counts;
};

/// The threads that copy one list side by side.
template <class Device>
inline constexpr int lanes_per_list = Device::is_host ? 1 : 16;

/// Lays a query's lists end to end, in the order of their ranks.
template <class Scalar>
struct JoinMatches {
  PLESIO_INLINE void operator()(int64_t thread) const {
    const int64_t item = thread / lanes;
    const int32_t row = replies.routes.wave.row(item);
    int64_t end = joined.offsets[row];
    const auto append = [&](const EntryLists<Scalar>& lists, int32_t number, int32_t owner) {
      const Entries<Scalar> list = lists.list(number, owner);
      const int64_t length = lists.length(number);
      for (int64_t j = thread % lanes; j < length; j += lanes) joined.entries.set(end + j, list[j]);
      end += length;
    };
    replies.routes.each_copy(item, [&](int32_t owner, int32_t slot) {
      if (owner < rank) append(replies.lists, slot, owner);
    });
    append(own, row, rank);
    replies.routes.each_copy(item, [&](int32_t owner, int32_t slot) {
      if (owner > rank) append(replies.lists, slot, owner);
    });
  }

  Replies<Scalar> replies;
  EntryLists<Scalar> own;
  EntryLists<Scalar> joined;
  int32_t rank;
  int lanes;
};

/// Fills `results` with this rank's `own` lists and the replies, whose waves cover all queries.
template <class ExecutionSpace, class Scalar, class Memory>
void join_lists(const Call<ExecutionSpace>& call, Scratch& scratch, int64_t queries,
                const Matches<Scalar, Memory>& own_matches,
                const std::vector<Replies<Scalar>>& waves, Columns columns,
                distributed::Matches<Scalar, Memory>& results) {
  const auto& device = call.device;
  const EntryLists<Scalar> own = lists_of(own_matches, columns);
  auto& storage = Access::storage(static_cast<Matches<Scalar, Memory>&>(results));
  const auto reuse = [&](const char* label, auto& view, int64_t size) {
    return reuse_rows(device.exec(), call.ranks.call(), label, view, size);
  };
  results.offsets = reuse("plesio::offsets", storage.offsets, queries + 1);
  int64_t* offsets = results.offsets.data();
  for (const Replies<Scalar>& wave : waves) {
    device.for_each("plesio::count_matches", wave.routes.items,
                    CountMatches<Scalar>{wave, own, offsets});
  }
  counts_to_offsets(device, scratch, offsets, queries);
  const int64_t total = device.read(offsets + queries);
  results.ranks = reuse("plesio::ranks", Access::storage(results), total);
  results.indices = reuse("plesio::indices", storage.indices, total);
  results.squared_distances =
      reuse("plesio::squared_distances", storage.squared_distances, columns.distances ? total : 0);
  results.shifts = reuse("plesio::shifts", storage.shifts, columns.shifts ? total : 0);

  EntryLists<Scalar> joined = lists_of(results, columns);
  joined.entries.ranks = results.ranks.data();
  constexpr int lanes = lanes_per_list<PortableDevice<ExecutionSpace>>;
  for (const Replies<Scalar>& wave : waves) {
    device.for_each("plesio::join_matches", int64_t{wave.routes.items} * lanes,
                    JoinMatches<Scalar>{wave, own, joined, call.ranks.rank(), lanes});
  }
}

}  // namespace plesio::detail::mpi
