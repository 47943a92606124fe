// Range search, for any device: matches are collected in no order, then sorted by query and row.
#pragma once

#include "runtime/errors.hpp"
#include "vectors/flat.hpp"
#include "vectors/tuning.hpp"

namespace plesio::detail::vectors {

struct SortedMatches {
  PLESIO_INLINE int64_t place_of(uint64_t pair) const {
    return partition_point(int64_t{0}, count, [&](int64_t i) { return pairs[i] < pair; });
  }

  const uint64_t* pairs;
  int64_t count;
};

struct WriteOffsets {
  PLESIO_INLINE void operator()(int64_t q) const {
    offsets[q] = sorted.place_of(static_cast<uint64_t>(q) << 32);
  }

  SortedMatches sorted;
  int64_t* offsets;
};

struct WriteMatches {
  PLESIO_INLINE void operator()(int64_t i) const {
    const int64_t place = sorted.place_of(matched.pairs[i]);
    out.ids[place] = ids[static_cast<uint32_t>(matched.pairs[i])];
    out.values[place] = are_scores ? -matched.keys[i] : matched.keys[i];
  }

  Matched matched;
  SortedMatches sorted;
  const int64_t* ids;
  bool are_scores;
  MatchArrays out;
};

struct MatchBuffers {
  MatchBuffers(Carver& carver, const Device& device, int64_t capacity)
      : matched{carver.take<uint64_t>(capacity), carver.take<float>(capacity),
                carver.take<int64_t>(1), capacity},
        keys(carver.take<uint64_t>(capacity)),
        other_keys(carver.take<uint64_t>(capacity)),
        spare(carver.take<std::byte>(static_cast<int64_t>(device.spare_bytes(capacity)))) {}

  Matched matched;
  uint64_t* keys;
  uint64_t* other_keys;
  void* spare;
};

template <class AnyDevice>
Method search_range(const AnyDevice& device, size_t budget, const VectorSearch& search,
                    const std::function<Method(const VectorSearch&)>& collect,
                    const std::function<MatchArrays(int64_t)>& allocate) {
  const int64_t queries = search.queries.extent[0];
  VectorSearch collecting = search;
  Method method = Method::automatic;
  // The buffers grow with the results, so they are not the workspace's.
  std::shared_ptr<void> memory;
  const auto collect_up_to = [&](int64_t capacity) {
    const auto layout = [&](Carver& carver) { return MatchBuffers(carver, device, capacity); };
    memory = nullptr;
    memory = device.allocate(measure(layout), "plesio::matches");
    Carver carver(memory.get());
    const MatchBuffers buffers = layout(carver);
    collecting.matched = buffers.matched;
    device.clear(buffers.matched.count, sizeof(int64_t));
    method = collect(collecting);
    return buffers;
  };

  // A guess usually saves the second pass.
  constexpr int64_t bytes_per_match = 28;
  const int64_t rows = search.rows.extent[0];
  const int64_t guess = queries * smaller<int64_t>(tuning::guessed_matches_per_query, rows);
  const auto affordable = static_cast<int64_t>(budget / bytes_per_match);
  MatchBuffers buffers =
      collect_up_to(smaller(guess, smaller(affordable, tuning::most_guessed_matches)));
  const int64_t count = device.read(buffers.matched.count);
  if (count > max_rows) {
    fail(device.traits().call, "there are ", count, " matches but one call can return ", max_rows,
         "; tighten the bound or search fewer queries at a time");
  }
  const MatchArrays out = allocate(count);
  if (count > buffers.matched.capacity) buffers = collect_up_to(count);

  SortedMatches sorted{nullptr, count};
  if (count > 0) {
    device.copy(buffers.keys, buffers.matched.pairs, count * sizeof(uint64_t));
    sorted.pairs = device.sort(buffers.keys, buffers.other_keys, static_cast<int32_t>(count), 0,
                               32 + bit_width(queries), buffers.spare);
  }
  device.for_each("plesio::write_offsets", queries + 1, WriteOffsets{sorted, out.offsets});
  device.for_each(
      "plesio::write_matches", count,
      WriteMatches{buffers.matched, sorted, search.ids, search.metric != Metric::squared_l2, out});
  device.wait();
  return method;
}

}  // namespace plesio::detail::vectors
