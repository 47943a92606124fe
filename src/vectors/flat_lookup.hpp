// Removing and reconstructing vectors by id, for any device. The index keeps no map from ids to
// rows: the wanted ids are sorted, and each row looks for its own among them.
#pragma once

#include "runtime/errors.hpp"
#include "vectors/flat.hpp"
#include "vectors/flat_add.hpp"
#include "vectors/ids.hpp"

namespace plesio::detail::vectors {

/// Marks each row that stays with 1. There is one more mark than rows.
struct MarkKept {
  PLESIO_INLINE void operator()(int64_t row) const {
    marks[row] = row < size && removed.find(ids[row]) == removed.count ? 1 : 0;
  }

  SortedIds removed;
  const int64_t* ids;
  int64_t size;
  int64_t* marks;
};

struct MoveKept {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t row) const {
    const int64_t place = places[row];
    if (places[row + 1] == place) return;
    lanes.each(row_words, [&](int64_t c) {
      memcpy(new_values + place * row_words + c, values + row * row_words + c, sizeof(Word));
    });
    if (!lanes.leads()) return;
    new_ids[place] = ids[row];
    if (squared_norms != nullptr) new_squared_norms[place] = squared_norms[row];
    if (lists != nullptr) new_lists[place] = lists[row];
  }

  using Word = std::uint16_t;

  const int64_t* places;
  int64_t row_words;
  const Word* values;
  const int64_t* ids;
  const float* squared_norms;
  const int32_t* lists;
  Word* new_values;
  int64_t* new_ids;
  float* new_squared_norms;
  int32_t* new_lists;
};

template <class AnyDevice>
int64_t remove_vectors(const AnyDevice& device, FlatStore& store, const Array& ids,
                       Workspace* workspace) {
  check_ids(device.traits(), ids);
  const FlatContents& old = store.contents;
  if (ids.extent[0] == 0 || old.size == 0) return 0;

  Scratch scratch(device, workspace);
  const auto [wanted, places, spare, spreads] = scratch.carve([&](Carver& carver) {
    return std::tuple{
        WantedIds(carver, device, ids.extent[0]), carver.take<int64_t>(old.size + 1),
        carver.take<std::byte>(static_cast<int64_t>(device.spare_bytes(old.size + 1))),
        carver.take<double>(frame_samples)};
  });
  copy_ids(device, ids, wanted.ids);
  device.for_each("plesio::mark_kept", old.size + 1,
                  MarkKept{wanted.sort(device), old.arrays.ids, old.size, places});
  device.scan(places, old.size + 1, spare);
  const int64_t size = device.read(places + old.size);
  const int64_t removed = old.size - size;
  if (removed == 0) return 0;

  FlatContents kept{.arrays = allocate_arrays(device, store, size),
                    .size = size,
                    .largest_id = old.largest_id,
                    .least_id = old.least_id,
                    .ids_are_rows = false,
                    .scale = size == 0 ? VectorScale{} : old.scale};
  const int64_t row_words = store.dimensions * (store.options.storage == Storage::float16 ? 1 : 2);
  for_each_row(device, "plesio::move_kept", old.size,
               MoveKept{places, row_words, static_cast<const MoveKept::Word*>(old.arrays.values),
                        old.arrays.ids, old.arrays.squared_norms, old.arrays.lists,
                        static_cast<MoveKept::Word*>(kept.arrays.values), kept.arrays.ids,
                        kept.arrays.squared_norms, kept.arrays.lists});
  update_sketch(device, store, kept, spreads);
  device.wait();
  store.contents = std::move(kept);
  return removed;
}

/// Counts rows from the end, so that zeroed memory means none and the largest is the first added.
template <class Atomics>
struct FindRows {
  PLESIO_INLINE void operator()(int64_t row) const {
    const int32_t place = wanted.find(ids[row]);
    if (place != wanted.count) Atomics::max(from_end + place, size - row);
  }

  SortedIds wanted;
  const int64_t* ids;
  int64_t size;
  int64_t* from_end;
};

template <class Atomics>
struct GatherRows {
  template <class Lanes>
  PLESIO_INLINE void operator()(const Lanes& lanes, int64_t i) const {
    const int64_t row = from_end == nullptr ? ids[i] : rows.rows - from_end[sorted.find(ids[i])];
    if (row < 0 || row >= rows.rows) {
      Atomics::max(missing_from_end, sorted.count - i);
      return;
    }
    lanes.each(rows.columns, [&](int64_t c) {
      out[i * rows.columns + c] = is_half ? widen(rows.at<Half>(row, c)) : rows.at<float>(row, c);
    });
  }

  const int64_t* ids;
  SortedIds sorted;
  const int64_t* from_end;  // Null if ids are rows.
  Matrix rows;
  bool is_half;
  float* out;
  int64_t* missing_from_end;
};

template <class AnyDevice>
void reconstruct_vectors(const AnyDevice& device, const FlatStore& store, const Array& ids,
                         Workspace* workspace, const std::function<float*(int64_t)>& allocate) {
  using Atomics = typename AnyDevice::Atomics;
  check_ids(device.traits(), ids);
  const FlatContents& contents = store.contents;
  const int64_t count = ids.extent[0];
  float* out = allocate(count);
  if (count == 0) return;

  Scratch scratch(device, workspace);
  const auto [wanted, from_end] = scratch.carve([&](Carver& carver) {
    return std::tuple{WantedIds(carver, device, count), carver.take<int64_t>(count + 1)};
  });
  int64_t* missing_from_end = from_end + count;
  device.clear(from_end, (count + 1) * sizeof(int64_t));
  copy_ids(device, ids, wanted.ids);
  SortedIds sorted{nullptr, wanted.count};
  if (!contents.ids_are_rows) {
    sorted = wanted.sort(device);
    device.for_each("plesio::find_rows", contents.size,
                    FindRows<Atomics>{sorted, contents.arrays.ids, contents.size, from_end});
  }
  for_each_row(
      device, "plesio::gather_rows", count,
      GatherRows<Atomics>{wanted.ids, sorted, contents.ids_are_rows ? nullptr : from_end,
                          Matrix(stored_rows(store, contents.arrays, contents.size)),
                          store.options.storage == Storage::float16, out, missing_from_end});
  if (const int64_t missing = device.read(missing_from_end); missing != 0) {
    fail(device.traits().call, "ids(", count - missing, ") is ",
         device.read(wanted.ids + count - missing), ", which is not in the index");
  }
}

}  // namespace plesio::detail::vectors
